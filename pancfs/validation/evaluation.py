"""One whole validation: the recipe and its rivals, in folds, on other cohorts and against chance."""

from collections.abc import Mapping, Sequence
from typing import TypedDict

import numpy as np
import pandas as pd
from sklearn.base import clone

from pancfs._utils.parallel import spread
from pancfs.data.cohort import Cohort
from pancfs.data.folds import Fold
from pancfs.signature.linear import Calibration, RiskModel
from pancfs.signature.recipe import Recipe
from pancfs.validation import nulls
from pancfs.validation.batches import batch_effects
from pancfs.validation.crossval import Job, cross_validate, stack
from pancfs.validation.external import external_predictions
from pancfs.validation.measures import discrimination
from pancfs.validation.predictions import APPARENT, CLINICAL, COMBINED, HELD_OUT, predictions
from pancfs.validation.summary import Summary

Final = tuple[RiskModel, Calibration | None]


class Null(TypedDict):
    """The held-out estimate, and what chance gives."""

    observed: float
    draws: np.ndarray
    pvalue: float


class Evidence(TypedDict):
    """The tables of a validation."""

    table: pd.DataFrame
    differences: pd.DataFrame
    scores: pd.DataFrame
    chosen: pd.DataFrame
    sizes: pd.DataFrame
    genes: pd.DataFrame
    batches: pd.DataFrame
    nulls: dict[str, Null]


def final_models(recipes: Mapping[str, Recipe], cohort: Cohort) -> dict[str, Final]:
    """Each recipe, fitted on all the patients."""
    if len(recipes) == 1:  # so that its own trials can be spread
        return {name: _final(cohort, recipe) for name, recipe in recipes.items()}
    return dict(zip(recipes, spread(_final, cohort, list(recipes.values()), "Fitting"), strict=True))


def _final(cohort: Cohort, recipe: Recipe) -> Final:
    fitted = clone(recipe).set_params(sizes=()).fit(cohort)
    return fitted.model_, getattr(fitted, "calibration_", None)


def evaluate(
    jobs: Sequence[Job],
    finals: Mapping[str, Final],
    cohort: Cohort,
    folds: list[Fold],
    *,
    external: Mapping[str, Cohort],
    left_out: Sequence[str],
    n_random: int,
    n_permutations: int,
    seed: int,
) -> Evidence:
    """The first job is the recipe under test, and the others are its comparators."""
    tables = []
    for method, (model, calibration) in finals.items():
        each = {name: external_predictions(other, model, calibration) for name, other in external.items()}
        each[APPARENT] = predictions(cohort, model, cohort.of_genes(model.genes))
        tables += [rows.assign(method=method, cohort=name, repeat=0, fold=0) for name, rows in each.items()]
    held = cross_validate(jobs, cohort, folds)
    scores = stack([held.scores.assign(cohort=HELD_OUT), *tables])
    summary = Summary(scores, folds, left_out, seed)

    ours = jobs[0]
    pairs = [(ours.name, job.name) for job in jobs[1:]]
    if ours.covariates:
        pairs += [(ours.name, CLINICAL), (COMBINED, CLINICAL), (COMBINED, ours.name)]
    draws = {}
    if n_random:
        size = len(finals[ours.name][0].genes) or 10
        draws["random_genes"] = nulls.random_signatures(cohort, folds, size=size, count=n_random, seed=seed)
    if n_permutations:
        draws["permutations"] = nulls.permuted_recipes(
            ours.recipe, cohort, folds, count=n_permutations, seed=seed
        )
    own = held.scores[held.scores["method"] == ours.name]
    observed = pd.Series([discrimination(rows).value for _, rows in own.groupby("fold")]).mean()
    return {
        "table": summary.estimates(),
        "differences": summary.differences(pairs),
        "scores": scores,
        "chosen": held.chosen,
        "sizes": summary.by_size(held.sizes),
        "genes": stack(
            [pd.DataFrame({"method": name, "gene": final[0].genes}) for name, final in finals.items()]
        ),
        "batches": batch_effects(cohort.obs, own, folds) if "time" in own else pd.DataFrame(),
        "nulls": {
            name: {"observed": observed, "draws": values, "pvalue": nulls.p_value(observed, values)}
            for name, values in draws.items()
        },
    }
