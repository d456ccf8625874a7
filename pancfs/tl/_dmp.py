from dataclasses import replace
from functools import partial
from typing import Literal, Unpack

import numpy as np
import pandas as pd
from anndata import AnnData

from pancfs import r
from pancfs._utils.errors import InputError, RError, some
from pancfs._utils.files import PathLike
from pancfs._utils.options import takes
from pancfs._utils.progress import log
from pancfs.data.cohort import cohort_of
from pancfs.data.design import SURVIVAL_OPTIONS, DataOptions, Design, gene_mask
from pancfs.data.flow import flow_table
from pancfs.data.normalization import dense
from pancfs.io.probes import read_probes
from pancfs.omics.comparison import called, check_thresholds, compare
from pancfs.omics.dmp import UnknownProbesError, complete_samples, find_dmps
from pancfs.omics.probes import annotate
from pancfs.results.fingerprint import Fingerprint
from pancfs.results.kinds import (
    Dmp,
)
from pancfs.results.storage import writable

MOST_450K_PROBES = 490_000


@takes(DataOptions, without=[*SURVIVAL_OPTIONS, "batch_key", "min_expression", "protein_coding"])
def dmp(
    adata: AnnData,
    *,
    groupby: str = "tissue",
    reference: str = "normal",
    group: str | None = None,
    annotation: PathLike | pd.DataFrame | None = None,
    array: Literal["450K", "EPIC"] | None = None,
    engine: Literal["ChAMP", "limma"] | None = None,
    min_delta_beta: float = 0.2,
    alpha: float = 0.05,
    filter_probes: bool = False,
    max_missing_sample: float = 0.1,
    max_missing_probe: float = 0.2,
    key_added: str = "dmp",
    copy: bool = False,
    **options: Unpack[DataOptions],
) -> AnnData | None:
    """Differentially methylated probes (DMPs), by ``champ.DMP`` or by the same model in limma.

    Parameters
    ----------
    adata
        Samples × probes, of beta values.
    groupby, reference, group
        The column of ``obs`` with the classes, the class to compare with, and, if there are more than two,
        the class to compare.
    annotation
        A table or file of each probe's genes and regions: an Illumina manifest, Xena's probeMap, or the
        columns ``probe``, ``gene`` and ``feature``. By default those columns of ``var``, or else ChAMP's.
    array
        Which of its annotations ChAMP uses. By default "EPIC" if there are too many probes for "450K".
    engine
        By default ChAMP if it is installed and knows the probes, else limma.
    min_delta_beta, alpha
        A DMP has an absolute difference above ``min_delta_beta`` and an adjusted p-value below ``alpha``.
    filter_probes
        Leave out non-CpG, X/Y, SNP-masked and multi-hit probes, as far as ChAMP or the annotation knows
        them. This is ChAMP's separate filtering step; ``champ.DMP`` itself tests every probe.
    max_missing_sample, max_missing_probe
        Samples, then probes, with this share of missing values or more are left out. No gap is imputed.
    {DataOptions}
    key_added
        Where the result goes in ``uns``.
    copy
        Return a changed copy, and leave ``adata`` as it is.

    Returns
    -------
    The copy, if ``copy``. Writes to ``uns[key_added]``:

    ``table``
        Each tested probe, by p-value: ``delta_beta`` (``mean_group`` minus ``mean_reference``), ``t``,
        ``pvalue``, ``padj`` (Benjamini–Hochberg), ``significant`` and, if known, ``gene`` and ``feature``.
    ``flow``
        The samples and probes left out, with the reason.
    ``params``
        The settings, with the ``engine`` that ran and its ``version``.

    Examples
    --------
    Compare tumours with normal samples. This needs R with limma.

    >>> adata = pf.datasets.simulate(n_tumors=30, n_normals=10, n_genes=200)
    >>> betas = pf.datasets.simulate_methylation(adata, n_probes=500)
    >>> pf.tl.dmp(betas, engine="limma")
    >>> pf.get.dmp(betas).head()
    """
    adata = writable(adata, copy=copy)
    check_thresholds(alpha, min_delta_beta, "min_delta_beta", 1)
    for name, value, choices in (("array", array, ("450K", "EPIC")), ("engine", engine, ("ChAMP", "limma"))):
        if value not in (None, *choices):
            raise InputError(f"{name} must be one of {some(choices)}, not {value!r}.")
    if not (0 <= max_missing_sample <= 1 and 0 <= max_missing_probe <= 1):
        raise InputError("max_missing_sample and max_missing_probe are shares, from 0 to 1.")
    probes = adata.var_names.rename("probe")
    if probes.has_duplicates:
        raise InputError(
            f"Probe names must be unique, but these repeat: {some(probes[probes.duplicated()])}."
        )
    design = Design.resolve(adata, groupby=groupby, reference=reference, group=group, **options)
    cohort = cohort_of(adata, replace(design, units="beta"))
    betas, wanted = _betas(adata, design.layer), gene_mask(adata, options.get("mask_var"))
    comparison, design, fingerprint = compare(cohort), cohort.design, Fingerprint.of(cohort)
    del cohort  # a second copy of the betas
    asked = engine is not None
    engine = engine or ("ChAMP" if r.has("ChAMP") else "limma")
    r.require(engine, purpose="pf.tl.dmp")
    array = array or ("EPIC" if adata.n_vars > MOST_450K_PROBES else "450K")
    given = adata.var if annotation is None else read_probes(annotation)

    comparison = complete_samples(betas, comparison, max_missing_sample)
    find = partial(
        find_dmps,
        betas,
        annotate(probes, given, strict=annotation is not None),
        comparison,
        array=array,
        wanted=wanted,
        filter_probes=filter_probes,
        most_missing=max_missing_probe,
        insist=asked,
    )
    try:
        table, steps = find(engine=engine)
    except (UnknownProbesError, RError) as problem:  # ChAMP stops if it knows no probe at all
        if asked or engine == "limma":
            raise
        log.info("Using limma, which fits the same model. %s", problem)
        engine = "limma"
        r.require(engine, purpose="pf.tl.dmp")
        table, steps = find(engine=engine)
    table = called(table, "delta_beta", min_delta_beta, alpha)
    log.info("%s: %d of %d tested probes are DMPs.", engine, table["significant"].sum(), len(table))
    params = {**comparison.described(), "min_delta_beta": min_delta_beta, "alpha": alpha}
    params |= {"max_missing_sample": max_missing_sample, "max_missing_probe": max_missing_probe}
    params |= {"filter_probes": filter_probes, "array": array if engine == "ChAMP" else None}
    params |= {"engine": engine, "version": r.versions()[engine]}
    flow = flow_table([*comparison.steps, *steps])
    Dmp(params=params, design=design, fingerprint=fingerprint, table=table, flow=flow).store(adata, key_added)
    return adata if copy else None


def _betas(adata: AnnData, layer: str | None) -> np.ndarray:
    values = dense(adata, layer)
    low, high = np.fmin.reduce(values, axis=None, initial=1), np.fmax.reduce(values, axis=None, initial=0)
    if low < 0 or high > 1:
        raise InputError(
            f"Beta values lie from 0 to 1, but these reach {low if low < 0 else high:.4g}. Convert M-values "
            "with 2 ** m / (2 ** m + 1), and percentages with x / 100."
        )
    return values
