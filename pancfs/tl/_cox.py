from collections.abc import Sequence
from dataclasses import replace
from typing import Unpack

import numpy as np
import pandas as pd
from anndata import AnnData

from pancfs import r
from pancfs._utils.errors import InputError, some
from pancfs._utils.options import takes
from pancfs.data.cohort import Cohort, cohort_of
from pancfs.data.covariates import as_list, covariate, merged_levels
from pancfs.data.design import GENE_OPTIONS, DataOptions, Design
from pancfs.data.flow import Step, flow_table
from pancfs.data.genes import match_genes
from pancfs.data.names import column
from pancfs.data.outcomes import Survival
from pancfs.results.fingerprint import Fingerprint
from pancfs.results.kinds import (
    CoxModels,
    FittedSignature,
)
from pancfs.results.origin import is_apparent
from pancfs.results.storage import writable
from pancfs.survival.reported import cox_models

MOST_VARIABLES = 1000


@takes(DataOptions, without=[*GENE_OPTIONS])
def cox(
    adata: AnnData,
    genes: str | Sequence[str] | None = None,
    *,
    covariates: str | Sequence[str] | None = None,
    strata: str | None = None,
    apparent: bool | None = None,
    key_added: str = "cox",
    copy: bool = False,
    **options: Unpack[DataOptions],
) -> AnnData | None:
    """Univariate and multivariable Cox models, by R's ``survival``, with Efron's rule for ties.

    The data options default to those of the stored signature.

    Parameters
    ----------
    adata
        Samples × genes, with follow-up in ``obs``.
    genes
        Genes, whose hazard ratios are per standard deviation of log expression. A name that is no gene may
        be a column of ``obs``, such as a risk score. By default, the signature's genes; ``[]`` for none.
    covariates
        Columns of ``obs``. Numbers count per unit; each level of a category is compared with the commonest.
        A level of under 5 patients is merged with another, as its term's name shows.
    strata
        A column of ``obs`` whose groups each get a baseline hazard of their own.
    apparent
        Whether these patients' outcomes chose or shaped a term, which makes the estimates too good. By
        default, True if a term is a stored signature's gene, or its score under any name.
    {DataOptions}
    key_added
        Where the result goes in ``uns``.
    copy
        Return a changed copy, and leave ``adata`` as it is.

    Returns
    -------
    The copy, if ``copy``. Writes to ``uns[key_added]``:

    ``table``
        A row for each ``model`` ("univariate" or "multivariable") and ``term``: ``coef``, ``se``,
        ``hazard_ratio`` with its 95% interval from ``low`` to ``high``, the Wald ``pvalue``, the
        proportional-hazards tests of the term (``ph_pvalue``) and of the model (``ph_global``), ``n``,
        ``events``, the patients left out for a ``missing`` value, the term's ``variable``, ``apparent`` and
        ``flag``. A term that can't be estimated has a flag and no estimates.
    ``flow``
        The samples left out of every model, with the reason.

    Examples
    --------
    This needs R with survival.

    >>> adata = pf.datasets.simulate(n_tumors=100, n_genes=200)
    >>> pf.tl.cox(adata, list(adata.var_names[:2]), covariates=["age", "stage"])
    >>> pf.get.cox(adata)
    """
    adata = writable(adata, copy=copy)
    saved = FittedSignature.load(adata, "signature") if FittedSignature.is_in(adata, "signature") else None
    signed = [] if saved is None else saved.signature.genes
    if genes is None and saved is None:
        raise InputError("Name the genes (genes=[] for covariates alone), or run pf.tl.signature first.")
    if genes is None and not signed and not covariates:
        raise InputError("The stored signature has no genes, so there is no model to fit.")
    names, clinical = signed if genes is None else as_list(genes), as_list(covariates)
    if not 0 < len(names) + len(clinical) <= MOST_VARIABLES:
        count = len(names) + len(clinical)
        raise InputError(f"Give from 1 to {MOST_VARIABLES:,} genes and covariates, not {count:,}.")
    found = match_genes(pd.Index(names), adata.var_names)
    # An exact name in obs goes before a gene that is only spelled alike.
    found[[name in adata.obs and name not in adata.var_names for name in names]] = -1
    others = [name for name, position in zip(names, found, strict=True) if position < 0]
    if unknown := [name for name in others if name not in adata.obs]:
        raise InputError(f"These are neither genes nor columns of obs: {some(unknown)}.")
    clinical = as_list(others + clinical)
    measured = adata.var_names[pd.unique(found[found >= 0])]
    design = Design.resolve(adata, saved.design if saved else None, **options).of_genes(measured)
    outcome_columns = (design.params()["time_key"], design.params()["event_key"], strata)
    if misused := [name for name in clinical if name in outcome_columns]:
        raise InputError(f"The outcome and the strata can't also be terms: {some(misused)}.")

    whole = cohort_of(adata, design)
    cohort = whole if strata is None else _stratified(whole, strata)
    values = pd.DataFrame(cohort.of_genes(measured).astype(np.float64), cohort.obs.index, measured)
    variables = [gene / (gene.std() if gene.nunique() > 1 else 1) for _, gene in values.items()]
    variables += [covariate(cohort.obs, name) for name in clinical]
    r.require("survival", purpose="pf.tl.cox")
    if apparent is None:
        apparent = is_apparent(adata, variables)

    params = {
        "genes": names,
        "covariates": clinical,
        "strata": strata or design.batch_key,
        "apparent": apparent,
    }
    params |= {"merged_levels": merged_levels(cohort.obs, clinical), "survival": r.versions()["survival"]}
    CoxModels(
        params=params,
        design=cohort.design,
        fingerprint=Fingerprint.of(whole, [*clinical, *as_list(strata)]),
        table=cox_models(variables, cohort.survival).assign(apparent=apparent),
        flow=flow_table(cohort.steps("samples")),
    ).store(adata, key_added)
    return adata if copy else None


def _stratified(cohort: Cohort, name: str) -> Cohort:
    """The patients who have a value of ``name``, with a stratum for each value within each batch."""
    known = column(cohort.obs, name, "strata").notna().to_numpy()
    if not known.all():
        step = Step("samples", f"no {name}", int((~known).sum()), int(known.sum()))
        cohort = replace(cohort[known], flow=[*cohort.flow, step])
    outcome = cohort.survival
    levels = pd.factorize(cohort.obs[name])[0]
    return replace(
        cohort, outcome=Survival.of(outcome.time, outcome.event, outcome.strata * len(levels) + levels)
    )
