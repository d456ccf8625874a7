"""What ``select``, ``signature`` and ``validate`` share: their options, and a recipe in a result."""

from collections.abc import Mapping, Sequence
from typing import cast

import numpy as np
import pandas as pd
from anndata import AnnData

from pancfs._utils.errors import InputError
from pancfs.data.cohort import Cohort, cohort_of
from pancfs.data.covariates import as_list
from pancfs.data.design import DataOptions, Design
from pancfs.data.flow import flow_table
from pancfs.data.genes import match_genes
from pancfs.data.outcomes import Classes
from pancfs.io.prior import Prior, read_prior
from pancfs.omics.gene_matching import spelled_as
from pancfs.results.fingerprint import Fingerprint
from pancfs.results.kinds import FittedSignature, Ranking
from pancfs.results.origin import with_origin
from pancfs.results.storage import Parts
from pancfs.signature.file import to_json
from pancfs.signature.methods import method_named
from pancfs.signature.recipe import Recipe
from pancfs.validation.clinical import check_covariates
from pancfs.validation.outside import evidence_for
from pancfs.validation.stability import q_values, selection_frequency
from pancfs.wavelets.order import GeneOrder, order_from_var


def split_options(adata: AnnData, keywords: Mapping[str, object]) -> tuple[DataOptions, dict[str, object]]:
    """The data options, and the method's settings. A ``gene_order`` in ``var`` becomes a list of genes."""
    options = {name: value for name, value in keywords.items() if name in DataOptions.__annotations__}
    settings = {name: value for name, value in keywords.items() if name not in options}
    if "gene_order" in settings:
        settings["gene_order"] = order_from_var(adata.var, cast(GeneOrder, settings["gene_order"]))
    if isinstance(listed := settings.get("genes"), list | tuple | pd.Index | pd.Series | np.ndarray):
        settings["genes"] = spelled_as(pd.Index(listed), adata.var).tolist()
    return cast(DataOptions, options), settings


def check_counts(**counts: int) -> None:
    for name, count in counts.items():
        if not isinstance(count, int | np.integer) or count < 0:
            raise InputError(f"{name} must be a whole number from 0 up, not {count!r}.")


def recipe_params(recipe: Recipe) -> Parts:
    """A recipe in a form for ``uns``. The settings are JSON, which keeps None and lists as they are."""
    settings = to_json(dict(recipe.settings or {}))
    params = {"method": recipe.method, "n_genes": recipe.n_genes, "seed": recipe.seed, "settings": settings}
    return params | _further_params(recipe)


def _further_params(recipe: Recipe) -> Parts:
    sources = None if recipe.prior is None else list(recipe.prior)
    return {"prior": sources, "adjust_for": list(recipe.adjust_for) or None}


def stored_recipe(saved: FittedSignature) -> Recipe:
    params, retired = saved.params, method_named(saved.params["method"]).retired
    size = params.get("n_genes")
    return Recipe(
        params["method"],
        n_genes=size if size in (None, "auto") else int(params["n_genes"]),
        seed=int(params["seed"]),
        settings={name: value for name, value in saved.settings.items() if name not in retired},
        prior=saved.prior,
        adjust_for=list(params.get("adjust_for", ())),
    )


def offered_genes(recipe: Recipe, cohort: Cohort) -> pd.Index:
    """The genes that the recipe chooses from."""
    setting = method_named(recipe.method).given_genes
    if setting is None:
        return cohort.genes
    places = match_genes(pd.Index(as_list(getattr(recipe.selector(), setting))), cohort.genes)
    return cohort.genes[places[places >= 0]]


def cohort_for(recipe: Recipe, adata: AnnData, design: Design) -> Cohort:
    """The design's cohort, which knows where the recipe's genes came from."""
    cohort = cohort_of(adata, design)
    return with_origin(adata, cohort, offered_genes(recipe, cohort))


def complete(
    recipe: Recipe, cohort: Cohort, prior: Prior | None, adjust_for: str | Sequence[str] | None
) -> None:
    """Give the recipe the outside evidence and the covariates that were asked for, once both are checked."""
    if adjust_for is not None:
        check_covariates(cohort, as_list(adjust_for))
        recipe.set_params(adjust_for=as_list(adjust_for))
    if prior is not None:
        if isinstance(cohort.outcome, Classes):
            raise InputError("A prior is evidence on survival, so it can't be used with groupby.")
        sources = read_prior(prior)
        recipe.set_params(prior=evidence_for(cohort, sources) if sources else None)
    recipe.selector()


def ranking_of(fitted: Recipe, cohort: Cohort, n_permutations: int, n_resamples: int) -> Ranking:
    """A fitted recipe's ranking, with the error control that was asked for."""
    table = fitted.ranking()
    table["in_signature"] = table.index.isin(fitted.model_.genes)
    if n_permutations:
        table["qvalue"] = q_values(fitted, cohort, n_permutations)
    if n_resamples:
        table["frequency"] = selection_frequency(fitted, cohort, n_resamples).reindex(
            table.index, fill_value=0
        )
    counts = {"n_permutations": n_permutations, "n_resamples": n_resamples}
    return Ranking(
        params={
            "method": fitted.method,
            **fitted.selector_.get_params(),
            **_further_params(fitted),
            **counts,
        },
        design=cohort.design,
        fingerprint=Fingerprint.of(cohort, fitted.adjust_for),
        table=table,
        flow=flow_table(fitted.flow_),
        classes=cohort.outcome.names if isinstance(cohort.outcome, Classes) else None,
        details=fitted.selector_.details_,
    )
