from collections.abc import Sequence
from typing import Literal, Unpack

import numpy as np
from anndata import AnnData

from pancfs import r
from pancfs._utils.errors import InputError, some
from pancfs._utils.options import takes
from pancfs._utils.progress import log
from pancfs.data.cohort import cohort_of
from pancfs.data.covariates import as_list
from pancfs.data.design import SURVIVAL_OPTIONS, DataOptions, Design, gene_mask
from pancfs.data.flow import flow_table
from pancfs.data.normalization import finite, library_sizes
from pancfs.data.units import DESCRIPTIONS, units_of
from pancfs.omics.comparison import called, check_thresholds, compare
from pancfs.omics.deg import TESTS, edger, terms_of
from pancfs.results.fingerprint import Fingerprint
from pancfs.results.kinds import (
    Deg,
)
from pancfs.results.storage import writable


@takes(DataOptions, without=[*SURVIVAL_OPTIONS, "batch_key", "min_expression", "protein_coding"])
def deg(
    adata: AnnData,
    *,
    groupby: str = "tissue",
    reference: str = "normal",
    group: str | None = None,
    covariates: str | Sequence[str] | None = None,
    pair_key: str | None = None,
    test: Literal["qlf", "lrt", "exact"] = "qlf",
    min_log2fc: float = 1.0,
    alpha: float = 0.05,
    key_added: str = "deg",
    copy: bool = False,
    **options: Unpack[DataOptions],
) -> AnnData | None:
    """Differentially expressed genes (DEGs), by edgeR: ``filterByExpr``, TMM scaling, then the test.

    Parameters
    ----------
    adata
        Samples × genes, with raw counts in ``layers["counts"]`` or in ``X``.
    groupby, reference, group
        The column of ``obs`` with the classes, the class to compare with, and, if there are more than two,
        the class to compare.
    covariates
        Columns of ``obs`` to adjust for. Samples that lack one are left out.
    pair_key
        A column of ``obs``, such as "patient", to compare within. Samples with no partner are left out.
    test
        The quasi-likelihood F-test, the likelihood-ratio test, or the exact test, which adjusts for nothing.
    min_log2fc, alpha
        A DEG has an absolute log2 fold change above ``min_log2fc`` and an adjusted p-value below ``alpha``.
    {DataOptions}
    key_added
        Where the result goes in ``uns``.
    copy
        Return a changed copy, and leave ``adata`` as it is.

    Returns
    -------
    The copy, if ``copy``. Writes to ``uns[key_added]``:

    ``table``
        Each tested gene, by p-value: ``log2fc`` (positive if higher in ``group``), ``log_cpm``, ``pvalue``,
        ``padj`` (Benjamini–Hochberg) and ``significant``.
    ``flow``
        The samples and genes left out, with the reason.

    Examples
    --------
    Compare tumours with normal samples. This needs R with edgeR.

    >>> adata = pf.datasets.simulate(n_tumors=30, n_normals=10, n_genes=200)
    >>> pf.tl.deg(adata)
    >>> pf.get.deg(adata).head()
    """
    adata = writable(adata, copy=copy)
    covariates = as_list(covariates)
    check_thresholds(alpha, min_log2fc, "min_log2fc")
    if test not in TESTS:
        raise InputError(f"test must be one of {some(TESTS)}, not {test!r}.")
    if test == "exact" and (covariates or pair_key):
        raise InputError("The exact test takes no covariates or pairs. Use test='qlf'.")
    if options.get("layer") is None and "counts" in adata.layers:
        options["layer"] = "counts"
    design = Design.resolve(adata, groupby=groupby, reference=reference, group=group, **options)
    counts, wanted = _counts(adata, design.layer), gene_mask(adata, options.get("mask_var"))
    cohort = cohort_of(adata, design)
    comparison, terms = terms_of(adata.obs, compare(cohort), covariates, pair_key)
    counts = counts[comparison.rows]
    library_sizes(counts, adata.obs_names[comparison.rows])  # refuses a sample with no reads
    r.require("edgeR", purpose="pf.tl.deg")

    table, steps = edger(counts, adata.var_names, terms, wanted, test)
    table = called(table, "log2fc", min_log2fc, alpha)
    log.info("edgeR: %d of %d tested genes are DEGs.", table["significant"].sum(), len(table))
    params = {**comparison.described(), "covariates": covariates, "pair_key": pair_key}
    params |= {"test": test, "min_log2fc": min_log2fc, "alpha": alpha}
    params |= {"engine": "edgeR", "version": r.versions()["edgeR"]}
    Deg(
        params=params,
        design=cohort.design,
        fingerprint=Fingerprint.of(cohort, [*covariates, *as_list(pair_key)]),
        table=table,
        flow=flow_table([*comparison.steps, *steps]),
    ).store(adata, key_added)
    return adata if copy else None


def _counts(adata: AnnData, layer: str | None) -> np.ndarray:
    values = finite(adata, layer)
    units = units_of(adata, values, layer)
    if units == "counts":
        return values
    fix = (
        "If they are log2(count + 1), as Xena's counts are, convert them with 2 ** x - 1. Logged TPM or CPM "
        "can't be turned back"
        if units == "log"
        else "Normalised values can't be converted back (expected counts can be read with units='counts')"
    )
    raise InputError(
        f"edgeR needs raw counts, but {'X' if layer is None else f'the layer {layer!r}'} holds "
        f"{DESCRIPTIONS[units]}. {fix}: put the raw counts in layers['counts']."
    )
