from collections.abc import Iterable
from typing import Unpack

import numpy as np
import pandas as pd
from anndata import AnnData
from statsmodels.stats.multitest import fdrcorrection

from pancfs._utils.errors import InputError, some, warn
from pancfs._utils.options import takes
from pancfs._utils.seeds import Rng, resolve_seed
from pancfs.data.cohort import Cohort, cohort_of
from pancfs.data.design import DataOptions, Design
from pancfs.data.flow import Step, flow_table
from pancfs.data.gene_ids import differing_kinds
from pancfs.omics.gene_matching import gene_owners
from pancfs.results.fingerprint import Fingerprint
from pancfs.results.kinds import (
    KmScan,
)
from pancfs.results.storage import writable
from pancfs.survival.cutoffs import scan_cutoffs

ALPHA = 0.05


@takes(DataOptions)
def km_scan(
    adata: AnnData,
    genes: str | Iterable[str] | None = None,
    *,
    min_group: int = 8,
    n_random: int = 2000,
    rng: Rng = 0,
    key_added: str = "km_scan",
    copy: bool = False,
    **options: Unpack[DataOptions],
) -> AnnData | None:
    """Find each gene's best Kaplan–Meier cut-off, with a p that allows for the search.

    Every expression value is tried as the cut-off, and the one with the smallest log-rank p is kept. That p
    is far too small: read ``pvalue``. Above 500 patients, the exact test is run at a gene's 8 most promising
    cut-offs. A gene with missing values is scanned on the patients who have it. Pooled
    cohorts are put on one scale, and the test is stratified by them.

    Parameters
    ----------
    adata
        Samples × genes with follow-up. One tumour sample of each patient is used.
    genes
        The genes to check, in any usual spelling. By default, all.
    min_group
        The fewest patients on each side of a cut-off.
    n_random
        How many other genes, drawn at random, a gene list is compared with.
    {DataOptions}
    rng
        Seeds the permutations and the random genes.
    key_added, copy
        Where in ``uns`` the result goes, and whether to write to a copy and return that.

    Returns
    -------
    ``None``, or the copy. ``uns[key_added]`` holds:

    ``table``
        By gene, best first: ``pvalue`` (corrected for the scan), ``padj`` (Benjamini–Hochberg across the
        table), ``cutoff`` (log2 scale; low is at or below it), ``n_low``, ``n_high``, ``direction`` (1 if the
        high group does worse, else -1), ``pvalue_uncorrected`` (log-rank, at the cut-off) and
        ``pvalue_bonferroni`` (that times the number of cut-offs).
    ``rates``
        For a gene list, the rows ``"list"`` and ``"random"``: ``n_genes``, and the share with p < 0.05,
        ``uncorrected`` and ``corrected``. The shares are NaN if there is no other gene.
    ``absent``, ``untestable``
        The genes that are not in the data, and those with no cut-off that leaves ``min_group`` a side.
    ``flow``, ``params``
        The samples and genes left out, and the settings.

    Examples
    --------
    >>> adata = pf.datasets.simulate(n_tumors=100, n_genes=200)
    >>> pf.tl.km_scan(adata, adata.var_names[:3], n_random=20)
    >>> pf.get.km_scan(adata)
    """
    adata = writable(adata, copy=copy)
    for name, value, least in (("min_group", min_group, 1), ("n_random", n_random, 0)):
        if not isinstance(value, int | np.integer) or value < least:
            raise InputError(f"{name} must be a whole number from {least} up, not {value!r}.")
    seed = resolve_seed(rng)
    cohort = cohort_of(adata, Design.resolve(adata, **options))
    if len(cohort) < 2 * min_group:
        raise InputError(
            f"A cut-off with {min_group} patients a side needs {2 * min_group} patients, but there are "
            f"{len(cohort)}. Lower min_group."
        )

    absent: list[str] = []
    if genes is None:
        asked, x, names = cohort.genes, cohort.values, cohort.genes
    else:
        listed, absent = _find(genes, adata.var.loc[cohort.genes])
        if absent:
            warn(f"Left out, as they are not in the data: {some(absent)}.")
        columns = np.concatenate([listed, _random_others(cohort, listed, n_random, seed)])
        asked, x, names = cohort.genes[listed], cohort.columns(columns), cohort.genes[columns]
    scanned = scan_cutoffs(x, cohort.survival, min_group=min_group, seed=seed)
    scanned.index = names[scanned.index.to_numpy(int)]
    is_asked = scanned.index.isin(asked)
    table = scanned[is_asked].sort_values(["pvalue", "pvalue_uncorrected"], kind="stable")

    untestable = asked.difference(table.index)
    reason = f"no cut-off with {min_group} patients at risk on each side"
    if table.empty:
        raise InputError(f"These genes have {reason}: {some(untestable)}. Lower min_group.")
    if len(untestable) and genes is not None:
        warn(f"Left out, with {reason}: {some(untestable)}.")
    table.insert(1, "padj", fdrcorrection(table["pvalue"].to_numpy())[1])
    steps = [Step("genes", reason, len(untestable), len(table))] if len(untestable) else []
    KmScan(
        params={"min_group": min_group, "n_random": n_random, "seed": seed},
        design=cohort.design,
        fingerprint=Fingerprint.of(cohort),
        table=table,
        rates=None if genes is None else _rates({"list": table, "random": scanned[~is_asked]}),
        absent=absent,
        untestable=list(untestable),
        flow=flow_table([*cohort.flow, *steps]),
    ).store(adata, key_added)
    return adata if copy else None


def _find(genes: str | Iterable[str], var: pd.DataFrame) -> tuple[np.ndarray, list[str]]:
    """The listed genes' columns, and the names that are absent."""
    wanted = pd.Index([genes] if isinstance(genes, str) else list(genes)).astype(str).unique()
    if wanted.empty:
        raise InputError("The gene list is empty. Leave out genes to scan them all.")
    owners = gene_owners(wanted, var)
    absent = wanted.delete(owners[owners >= 0]).tolist()
    if len(absent) == len(wanted):
        raise InputError(
            f"None of these genes is in the data: {some(absent)}. It has "
            f"{some(var.index)}.{differing_kinds(wanted, var.index)}"
        )
    return np.flatnonzero(owners >= 0), absent


def _random_others(cohort: Cohort, listed: np.ndarray, count: int, seed: int) -> np.ndarray:
    """Columns of genes outside the list that vary and have no missing value."""
    others = np.setdiff1d(np.flatnonzero(np.ptp(cohort.values, axis=0) > 0), listed)
    return np.sort(np.random.default_rng(seed).permutation(others)[:count])


def _rates(tables: dict[str, pd.DataFrame]) -> pd.DataFrame:
    rows = [
        (len(table), (table["pvalue_uncorrected"] < ALPHA).mean(), (table["pvalue"] < ALPHA).mean())
        for table in tables.values()
    ]
    return pd.DataFrame(rows, pd.Index(list(tables), name="genes"), ["n_genes", "uncorrected", "corrected"])
