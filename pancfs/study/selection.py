"""The selection study: rank genes in one cohort, and check the top ones' survival in others."""

from contextlib import AbstractContextManager, nullcontext, suppress
from typing import TYPE_CHECKING

import pandas as pd
from anndata import AnnData

from pancfs import get, pp, tl
from pancfs._utils.errors import InputError
from pancfs._utils.files import PathLike
from pancfs._utils.keywords import Keywords
from pancfs._utils.options import takes
from pancfs._utils.parallel import workers
from pancfs._utils.progress import log, one_bar
from pancfs._utils.seeds import Rng, resolve_seed
from pancfs.data.cohort import cohort_of
from pancfs.data.design import Design
from pancfs.data.folds import FEW_REPEATS, N_FOLDS
from pancfs.io.options import ReadOptions
from pancfs.omics.gene_matching import find_genes
from pancfs.results.kinds import Labels
from pancfs.signature.methods import DEFAULT_METHOD, method_named
from pancfs.signature.recipe import DEFAULT_SIZE, Recipe
from pancfs.study.cohorts import (
    Others,
    Table,
    column_named,
    for_others,
    load,
    load_others,
    require_survival,
    split_reading,
    start_afresh,
)
from pancfs.study.folder import check_folder, write_folder
from pancfs.validation.external import refuse_shared_patients

#: With fewer patients in a class, a fold's own inner splits (LASSO's, a CNN's) would have too few.
FEWEST_VALIDATED = 5

if TYPE_CHECKING:
    from distributed import Client


@takes(ReadOptions)
def select(
    expression: Table,
    clinical: PathLike | pd.DataFrame | None = None,
    *,
    out: PathLike,
    groupby: str | None = None,
    reference: str | None = None,
    horizon: float | None = None,
    method: str = DEFAULT_METHOD,
    n_genes: int = DEFAULT_SIZE,
    external: Others | None = None,
    min_expression: float | None = None,
    protein_coding: bool = False,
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
    """Rank genes by class labels, and write the ranking, its held-out AUC and a report to the folder ``out``.

    The options not listed here are those of :func:`run` and :func:`pancfs.tl.select`.

    Parameters
    ----------
    groupby, horizon
        A clinical column of labels; or days, to compare patients who died by then with those who did not.
    n_genes
        How many of the best genes count as chosen.
    external
        Cohorts with survival, in which the best ``n_genes`` that they measure get a Kaplan–Meier scan.
    {ReadOptions}

    Returns
    -------
    A new AnnData with every result, as written to ``results.h5ad``.

    Examples
    --------
    Which genes tell the patients who died within a year from the others?

    >>> adata = pf.datasets.simulate(n_tumors=100, n_genes=200)
    >>> results = pf.select(adata, out="ranked", horizon=365, method="univariate")
    >>> pf.get.ranking(results).head()
    """
    if (groupby is None) == (horizon is None):
        raise InputError("Give either --groupby or --horizon. For survival times, use pancfs run.")
    check_folder(out, overwrite=overwrite)
    seed = resolve_seed(rng)
    reading, settings = split_reading(settings)
    recipe = Recipe(method, n_genes=n_genes, settings=settings)
    recipe.selector()
    adata = load(expression, clinical, reading)
    others = load_others(external, for_others(reading, read_others))
    if horizon is not None:
        require_survival(adata, "the cohort")
        own = "prognosis" in adata.obs and not Labels.is_in(adata, "prognosis")  # a clinical column stays
        groupby = "prognosis_by_horizon" if own else "prognosis"
        pp.label_survival(adata, horizon=horizon, key_added=groupby)
    groupby = column_named(adata.obs, str(groupby))
    cohort = start_afresh(adata, Design.resolve(adata, groupby=groupby, reference=reference))
    refuse_shared_patients(
        {"the training cohort": cohort, **{name: cohort_of(other) for name, other in others.items()}}
    )

    options: Keywords = {
        "method": method,
        "groupby": groupby,
        "reference": reference,
        "rng": seed,
        **settings,
    }
    options |= {"min_expression": min_expression, "protein_coding": protein_coding}
    smallest_class = pd.Series(cohort.patients).groupby(cohort.outcome.labels).nunique().min()
    validated = smallest_class >= FEWEST_VALIDATED
    refits = n_permutations + n_resamples
    if validated:
        refits += 1 + N_FOLDS * FEW_REPEATS  # on all the patients, and in each fold
    with workers(n_jobs, client=client, checkpoint=checkpoint), _whole_bar(recipe, refits):
        tl.cohort_check(adata, groupby=groupby, n_genes=n_genes)
        log.info("Ranking the genes (%s).", method)
        tl.select(adata, n_genes=n_genes, n_permutations=n_permutations, n_resamples=n_resamples, **options)
        if validated:
            log.info("Validating the whole recipe.")
            tl.validate(adata, n_genes=n_genes, **options)
        else:
            log.warning("No held-out AUC: that needs %d patients in each class.", FEWEST_VALIDATED)
    if len(set(cohort.patients)) == len(cohort):  # else the classes are not groups of patients
        with suppress(InputError):  # there may be no clinical column to describe
            tl.table_one(adata, groupby=groupby)
    ranked = get.ranking(adata).index
    for name, other in others.items():
        measured = ranked[find_genes(adata.var.reindex(ranked), other.var) >= 0]
        if not len(measured):
            raise InputError(f"{name} measures none of the {len(ranked):,} ranked genes.")
        tl.km_scan(
            other, other.var_names[find_genes(adata.var.reindex(measured[:n_genes]), other.var)], rng=seed
        )
    scans = {name: get.km_scan(other) for name, other in others.items()}
    tables = {"km_scan": pd.concat(scans, names=["cohort", "gene"])} if scans else {}
    write_folder(out, adata, tables, overwrite=overwrite, external=others)
    return adata


def _whole_bar(recipe: Recipe, refits: int) -> AbstractContextManager[None]:
    """One bar for the ranking and its refits, where the method's work can be counted beforehand."""
    unit = method_named(recipe.method).counted
    if unit is None:
        return nullcontext()
    whole, each = (fit.selector().get_params()[unit] for fit in (recipe, recipe.for_fold()))
    return one_bar(whole + refits * each, unit.capitalize(), each=each)
