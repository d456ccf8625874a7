"""What ``select``, ``signature`` and ``validate`` share: a recipe and its cohort."""

import hashlib
import json
from typing import Any

import numpy as np
import pandas as pd
from anndata import AnnData

from pancfs._utils.errors import InputError
from pancfs.data.cohort import Cohort, unpack
from pancfs.data.flow import flow_table
from pancfs.results.storage import store
from pancfs.signature.file import to_json
from pancfs.signature.recipe import Recipe
from pancfs.validation.stability import q_values, selection_frequency
from pancfs.wavelets.order import order_from_var


def cohort_of(adata: AnnData, *, mask_var: Any, **source: Any) -> tuple[Cohort, dict[str, Any]]:
    """The cohort, and the options that ``unpack`` took, with ``pp.combine``'s ``batch_key`` filled in."""
    if source.get("groupby") is None and source.get("batch_key") is None:
        source["batch_key"] = adata.uns.get("pancfs", {}).get("batch_key")
    if source.get("groupby") is not None and source.get("batch_key") is not None:
        raise InputError("batch_key is for survival. It can't be used with groupby.")
    return unpack(adata, mask_var=mask_var, **source), source


def with_gene_order(adata: AnnData, settings: dict[str, Any]) -> dict[str, Any]:
    """``settings``, where a ``gene_order`` that names a ``var`` column has become the genes in that order."""
    if "gene_order" not in settings:
        return settings
    return {**settings, "gene_order": order_from_var(adata.var, settings["gene_order"])}


def check_counts(**counts: Any) -> None:
    for name, count in counts.items():
        if not isinstance(count, int | np.integer) or count < 0:
            raise InputError(f"{name} must be a whole number from 0 up, not {count!r}.")


def recipe_params(recipe: Recipe) -> dict[str, Any]:
    """A recipe in a form for ``uns``. The settings are JSON, which keeps None and lists as they are."""
    settings = to_json(dict(recipe.settings or {}))
    return {"method": recipe.method, "n_genes": recipe.n_genes, "seed": recipe.seed, "settings": settings}


def stored_recipe(params: dict[str, Any]) -> Recipe:
    size: Any = params.get("n_genes")
    return Recipe(
        params["method"],
        n_genes=size if size in (None, "auto") else int(size),
        seed=int(params["seed"]),
        settings=json.loads(params["settings"]),
    )


def fingerprint(cohort: Cohort) -> str:
    """Changes with any value, gene or outcome that a fit sees."""
    parts = (cohort.values, cohort.genes.to_numpy(str), cohort.survival.time, cohort.survival.labels)
    total = hashlib.sha256()
    for part in parts:
        total.update(np.ascontiguousarray(part).data)
    return total.hexdigest()


def store_ranking(
    adata: AnnData, key: str, fitted: Recipe, cohort: Cohort, source: dict[str, Any], **counts: int
) -> pd.DataFrame:
    """Write a fitted recipe's ranking, with the error control that the ``counts`` ask for."""
    table = fitted.ranking()
    table["in_signature"] = table.index.isin(fitted.model_.genes)
    if counts["n_permutations"]:
        table["qvalue"] = q_values(fitted, cohort, counts["n_permutations"])
    if counts["n_resamples"]:
        table["frequency"] = selection_frequency(fitted, cohort, counts["n_resamples"]).reindex(
            table.index, fill_value=0
        )
    params = {"method": fitted.method, **fitted.selector_.get_params(), **source, **counts}
    classes = getattr(cohort.outcome, "names", None)
    details = fitted.selector_.details_
    store(adata, key, params=params, table=table, flow=flow_table(fitted.flow_), classes=classes, **details)
    return table
