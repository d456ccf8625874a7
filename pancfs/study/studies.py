"""Whole studies, from a cohort to a folder of results: what the command line runs."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from anndata import AnnData

from pancfs import datasets, get, pp, r, tl
from pancfs._utils.errors import InputError, RUnavailableError
from pancfs._utils.files import PathLike
from pancfs._utils.options import takes
from pancfs._utils.parallel import calm_blas, workers
from pancfs._utils.progress import log
from pancfs._utils.seeds import Rng, resolve_seed
from pancfs.data.design import Design
from pancfs.data.folds import require_events
from pancfs.data.tissue import are_tumours
from pancfs.io.gene_sets import GO, check_source
from pancfs.io.options import ReadOptions
from pancfs.io.prior import Prior
from pancfs.reporting.names import Names
from pancfs.reporting.submission import FILES
from pancfs.results.base import already_checked
from pancfs.results.kinds import Ranking
from pancfs.results.validation import Validation
from pancfs.signature.methods import DEFAULT_BASELINE, DEFAULT_METHOD, method_named
from pancfs.signature.recipe import Recipe, Size
from pancfs.study.cohorts import (
    NAMELESS,
    Others,
    Table,
    columns_meant,
    for_others,
    load,
    load_others,
    name_of,
    note_batches,
    require_survival,
    split_reading,
    start_afresh,
)
from pancfs.study.folder import check_folder, write_folder
from pancfs.tl._questions import questions_for
from pancfs.validation.external import external_cohorts
from pancfs.validation.predictions import APPARENT, HELD_OUT
from pancfs.validation.rivals import BUILT_IN, GeneList

if TYPE_CHECKING:
    from distributed import Client


@takes(ReadOptions)
def run(
    expression: Table,
    clinical: PathLike | pd.DataFrame | None = None,
    *,
    out: PathLike,
    name: str | None = None,
    title: str | None = None,
    method: str = DEFAULT_METHOD,
    n_genes: Size = None,
    prior: Prior | None = None,
    adjust_for: str | Sequence[str] | None = None,
    external: Others | None = None,
    pool: Others | None = None,
    min_expression: float | None = None,
    protein_coding: bool = False,
    batch: str | None = None,
    mix_endpoints: bool = False,
    methylation: Table | None = None,
    annotation: PathLike | pd.DataFrame | None = None,
    deg: bool = False,
    promoter_only: bool = False,
    gene_sets: Sequence[str] | None = None,
    baselines: Sequence[str] | None = None,
    gene_lists: Mapping[str, GeneList] | None = None,
    covariates: Sequence[str] = (),
    subgroups: Sequence[str] | None = None,
    programs: Sequence[str] | None = None,
    horizons: Sequence[float] | None = None,
    n_repeats: int | None = None,
    n_random: int = 100,
    n_permutations: int = 0,
    n_resamples: int = 0,
    read_others: ReadOptions | None = None,
    rng: Rng = 0,
    n_jobs: int | None = None,
    client: "Client | None" = None,
    checkpoint: PathLike | None = None,
    overwrite: bool = False,
    **settings: object,
) -> AnnData:
    """Fit a signature, validate it, and write it with its report to the folder ``out``.

    The options not listed here are those of :func:`pancfs.read`, :func:`pancfs.tl.signature` and
    :func:`pancfs.tl.validate`.

    Parameters
    ----------
    expression, clinical
        The expression values and the clinical table, as files or DataFrames, or one AnnData: see
        :func:`pancfs.read`.
    out
        The folder to write to.
    name, title
        What to call this cohort (by default, after its file) and the signature. The title heads the report,
        the calculator and the tables.
    external, pool
        Cohorts to validate on, and cohorts to train on as well. Each is an AnnData or a pair of expression
        and clinical files; a dict names them.
    read_others
        Options of ``pf.read`` for those files, where they differ. Those of the follow-up carry over, so that
        all cohorts use one endpoint.
    batch
        A clinical column of batches or centres, each of which gets its own scaling and baseline hazard.
    mix_endpoints
        Allow other cohorts whose endpoint is another one.
    deg, methylation, annotation, promoter_only
        With ``deg``, keep to genes that differ between tumours and normals. Given ``methylation`` (beta
        values), they must also carry a differentially methylated probe. :func:`pancfs.tl.key_genes` explains
        the other two.
    gene_sets
        Test the top of the ranking for enrichment in these. ``wavelet_cnn`` uses GO by default.
    baselines
        The comparators, as in :func:`pancfs.tl.validate`. By default LASSO where R has it and, for
        ``wavelet_cnn``, its paper's other baseline ``swt_cnn``.
    n_permutations
        How many times to refit on shuffled outcomes, for a permutation p and for the genes' q-values.
    {ReadOptions}
    overwrite
        Whether the files may replace those of an earlier run.

    Returns
    -------
    A new AnnData with every result, as written to ``results.h5ad``.

    Examples
    --------
    A quick run, with no comparator and one repeat; for a paper, keep the defaults. With your own files, write
    ``pf.run("counts.csv", "clinical.csv", out="study")``. Then open ``study/report.html``.

    >>> adata = pf.datasets.simulate(n_tumors=100, n_genes=200)
    >>> results = pf.run(adata, out="study", baselines=[], n_repeats=1, n_random=0)
    >>> pf.get.validation(results)
    """
    seed, filtered = resolve_seed(rng), deg or methylation is not None
    written = ["signature.json", "validation.tsv", "differences.tsv", "scores.tsv", *FILES]
    check_folder(
        out, overwrite=overwrite, names=[*written, "deg.tsv", "key_genes.tsv"] if filtered else written
    )
    if baselines is None:
        r.prepare(*method_named(DEFAULT_BASELINE).selector_class.r_packages)
    reading, method_settings = split_reading(settings)
    for baseline in {*(baselines or ())} - {*BUILT_IN}:
        Recipe(baseline).selector()
    Recipe(method, n_genes=n_genes, settings=method_settings).selector()
    if filtered:
        r.require("edgeR", "limma", purpose="Keeping to differentially expressed genes")
    for source in gene_sets or ():
        check_source(source)
    if filtered and pool:
        raise InputError(
            "The DEG and DMP filter needs one cohort's counts, so it can't be used with pooling."
        )
    if baselines is None and (further := method_named(method).baselines):
        baselines = list(further)
        if r.has(*method_named(DEFAULT_BASELINE).selector_class.r_packages):
            baselines.append(DEFAULT_BASELINE)

    adata = load(expression, clinical, reading)
    require_survival(adata, "the cohort")
    others = load_others(external, for_others(reading, read_others))
    pooled = load_others(pool, for_others(reading, read_others))
    if name in (*others, *pooled):
        raise InputError(f"Two cohorts are named {name!r}. Give each its own name.")
    first = name or name_of(expression)
    if pooled:
        adata = pp.combine(
            {f"{first} 0" if first in pooled else first: adata, **pooled}, mix_endpoints=mix_endpoints
        )
    if batch is not None:
        note_batches(adata, batch)
    covariates = columns_meant(adata.obs, covariates)
    subgroups = None if subgroups is None else columns_meant(adata.obs, subgroups)
    cohort = start_afresh(adata, Design.resolve(adata))
    # What validation would refuse, before the signature's long fit.
    require_events(cohort)
    questions_for(cohort, horizons, covariates, subgroups, programs)
    external_cohorts(cohort, others, mix_endpoints=mix_endpoints)
    del cohort

    tables: dict[str, pd.DataFrame] = {}
    if filtered:
        betas = None if methylation is None else load(methylation, clinical, for_others(reading))
        tables |= _key_genes(adata, betas, annotation, promoter_only)

    with workers(n_jobs, client=client, checkpoint=checkpoint), calm_blas(adata.n_obs * adata.n_vars):
        tl.cohort_check(adata, n_genes=n_genes if isinstance(n_genes, int) else 10)
        log.info("Fitting the signature (%s).", method)
        tl.signature(
            adata,
            method=method,
            n_genes=n_genes,
            prior=prior,
            adjust_for=columns_meant(adata.obs, adjust_for) or None,
            covariates=covariates or None,
            measurable_in=list(others.values()),
            min_expression=min_expression,
            protein_coding=protein_coding,
            mask_var="key_gene" if filtered else None,
            n_permutations=n_permutations,
            n_resamples=n_resamples,
            rng=seed,
            **method_settings,
        )
        if gene_sets:
            tl.enrich(adata, gene_sets=gene_sets)
        elif gene_sets is None and method_named(method).enrichment:
            _enrich_if_possible(adata)
        log.info("Validating the whole recipe.")
        tl.validate(
            adata,
            baselines=baselines,
            gene_lists=gene_lists,
            covariates=covariates,
            subgroups=subgroups,
            programs=programs,
            horizons=horizons,
            n_repeats=n_repeats,
            external=others,
            mix_endpoints=mix_endpoints,
            n_random=n_random,
            n_permutations=n_permutations,
            rng=seed,
        )
    if get.signature(adata).genes and r.has("survival"):
        tl.cox(adata, covariates=covariates)
    Names(None if pooled or first == NAMELESS else first, title).store(adata)
    with already_checked():
        tables |= {"differences": get.differences(adata), **_scores(adata, list(others))}
        if "bases" in (details := Ranking.load(adata, "ranking").details):
            tables["bases"] = details["bases"]
        write_folder(out, adata, tables, overwrite=overwrite, paper=True)
    return adata


def demo(out: PathLike, *, rng: Rng = 0, n_jobs: int | None = None, overwrite: bool = False) -> AnnData:
    """Try pancfs without data of your own.

    This is :func:`run` on a simulated cohort of 178 tumours × 3,000 genes, with a second as the external one.

    Parameters
    ----------
    out
        The folder to write to.
    rng
        The seed of the random numbers. The same seed gives the same result.
    n_jobs
        How many processes to use; -1 is one for each core.
    overwrite
        Whether the files may replace those of an earlier run.

    Returns
    -------
    A new AnnData with every result, as written to ``results.h5ad``.

    Examples
    --------
    Afterwards, open ``demo/report.html``.

    >>> results = pf.demo("demo")
    >>> pf.get.signature(results).formula()
    """
    seed = resolve_seed(rng)
    return run(
        datasets.simulate(rng=seed),
        external={"second simulated cohort": datasets.simulate(150, 0, rng=seed + 1)},
        covariates=["age", "stage"],
        out=out,
        rng=seed,
        n_jobs=n_jobs,
        overwrite=overwrite,
    )


def _key_genes(
    adata: AnnData, betas: AnnData | None, annotation: PathLike | pd.DataFrame | None, promoter_only: bool
) -> dict[str, pd.DataFrame]:
    for kind, data in {"expression": adata, "methylation": betas}.items():
        if data is not None:
            normal = ~are_tumours(data)
            if normal.sum() < 2:
                raise InputError(
                    f"Comparing tumours with normals needs 2 normal samples, and the {kind} data have "
                    f"{normal.sum()}. Name the column that marks them with tissue= (--tissue)."
                )
            data.obs["tumor_or_normal"] = pd.Categorical(np.where(normal, "normal", "tumor"))
    log.info("Comparing tumours with normals.")
    tl.deg(adata, groupby="tumor_or_normal")
    if betas is not None:
        tl.dmp(betas, groupby="tumor_or_normal", annotation=annotation, filter_probes=True)
    tl.key_genes(adata, betas, promoter_only=promoter_only)
    return {} if betas is None else {"dmp": get.dmp(betas)}


def _enrich_if_possible(adata: AnnData) -> None:
    """The paper's GO step. Nobody asked for it, so unknown gene names or a missing package end only it."""
    try:
        tl.enrich(adata, gene_sets=GO)
    except (InputError, RUnavailableError) as error:
        log.warning("No GO enrichment. %s", error)


def _scores(adata: AnnData, external: list[str]) -> dict[str, pd.DataFrame]:
    """Each training patient's held-out and apparent scores, and each external patient's."""
    signature = get.signature(adata)
    scores = Validation.load(adata, "validation").scores
    scores = scores[scores["method"] == signature.method].set_index("sample")
    apparent = scores[scores["cohort"] == APPARENT]
    held_out = scores[scores["cohort"] == HELD_OUT].groupby("sample")["score"].mean()
    own = apparent[["time", "event"]].astype({"event": int}).assign(held_out_score=held_out)
    tables = {"scores": own.join(signature.outlook(apparent["risk"]).add_prefix("apparent_"))}
    if external:
        rows = scores[scores["cohort"].isin(external)]
        facts = rows[["cohort", "time", "event"]].astype({"event": int})
        tables["external_scores"] = pd.concat([facts, signature.outlook(rows["risk"])], axis=1)
    return tables
