from typing import Unpack

from anndata import AnnData

from pancfs._utils.errors import InputError
from pancfs._utils.options import takes
from pancfs._utils.progress import log
from pancfs.data.cohort import cohort_of
from pancfs.data.design import DataOptions, Design
from pancfs.results.fingerprint import Fingerprint
from pancfs.results.kinds import (
    CohortCheck,
)
from pancfs.results.storage import writable
from pancfs.validation.cohort_check import check_cohort


@takes(DataOptions)
def cohort_check(
    adata: AnnData,
    *,
    n_genes: int = 10,
    groupby: str | None = None,
    key_added: str = "cohort_check",
    copy: bool = False,
    **options: Unpack[DataOptions],
) -> AnnData | None:
    """Look for what silently ruins a signature study. Nothing is removed: that is the user's decision.

    The checks are: too few events for the number of genes; a small, distinct subgroup, and whether it drives
    the survival signal; outlying samples; and one sample under two patients' names. They use the expression
    values and the outcome, and no other clinical column.

    Parameters
    ----------
    adata
        Samples × genes.
    n_genes
        The size of the intended signature.
    groupby
        The ``obs`` column of class labels. Without it, the outcome is survival.
    {DataOptions}
    key_added
        Where in ``uns`` the result goes.
    copy
        Return a changed copy, and leave ``adata`` as it is.

    Returns
    -------
    The copy, if ``copy``. Writes ``uns[key_added]``:

    ``"table"``
        The findings, gravest first (``pf.get.cohort_check``): ``check``, ``level`` ("warning", "note" or
        "ok"), ``message``, and the ``samples`` concerned, joined by ", ".
    ``"samples"``
        Each sample's principal components ``PC1``, ``PC2``, …, and the check that names it, as ``flag``.
    ``"explained"``
        Each component's share of the variance.

    Examples
    --------
    >>> adata = pf.datasets.simulate(n_tumors=100, n_genes=200)
    >>> pf.tl.cohort_check(adata)
    >>> pf.get.cohort_check(adata)
    """
    if n_genes < 1:
        raise InputError(f"n_genes must be 1 or more, not {n_genes}.")
    adata = writable(adata, copy=copy)
    cohort = cohort_of(adata, Design.resolve(adata, groupby=groupby, **options))
    findings, samples, explained = check_cohort(cohort, n_genes)
    for message in findings["message"][findings["level"] == "warning"]:
        log.warning("%s", message)
    CohortCheck(
        params={"n_genes": n_genes},
        design=cohort.design,
        fingerprint=Fingerprint.of(cohort),
        table=findings,
        samples=samples,
        explained=explained,
    ).store(adata, key_added)
    return adata if copy else None
