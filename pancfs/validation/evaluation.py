"""One whole validation: the recipe and its rivals, in folds, on other cohorts and against chance."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from pancfs.data.cohort import Cohort
from pancfs.data.folds import Fold, first_repeats
from pancfs.signature.recipe import Recipe
from pancfs.validation import nulls
from pancfs.validation.batches import batch_effects
from pancfs.validation.crossval import Job, cross_validate, stack
from pancfs.validation.finished import Final
from pancfs.validation.independence import with_adjusted_ratios
from pancfs.validation.measures import discrimination
from pancfs.validation.nulls import Null
from pancfs.validation.predictions import APPARENT, CLINICAL, COMBINED, FROZEN, HELD_OUT, predictions, risk_in
from pancfs.validation.scrutiny import Questions, Scrutiny, scrutinize
from pancfs.validation.summary import Summary


class Evidence(Scrutiny):
    """The tables of a validation."""

    table: pd.DataFrame
    differences: pd.DataFrame
    scores: pd.DataFrame
    chosen: pd.DataFrame
    sizes: pd.DataFrame
    genes: pd.DataFrame
    batches: pd.DataFrame
    nulls: dict[str, Null]
    external_nulls: pd.DataFrame


@dataclass(frozen=True, kw_only=True)
class Others:
    """The external cohorts.

    Attributes
    ----------
    frozen
        The signature's risks without rescaling, in the cohorts that are on its scale.
    shared
        The training cohort, with only the genes that all of them measure.
    """

    cohorts: Mapping[str, Cohort]
    frozen: Mapping[str, np.ndarray]
    shared: Cohort


def evaluate(
    jobs: Sequence[Job],
    finals: Mapping[str, Final],
    cohort: Cohort,
    folds: list[Fold],
    others: Others,
    questions: Questions,
    *,
    left_out: Sequence[str],
    n_random: int,
    n_permutations: int,
    seed: int,
) -> Evidence:
    """The first job is the recipe under test, and the others are its comparators."""
    ours, horizons = jobs[0], questions.horizons
    final, tables = finals[ours.name], []
    for method, each in finals.items():
        for name, other in others.cohorts.items():
            tables += labelled(each.tables(method, other, each.rescaled_risk(other), horizons), name)
        tables += labelled({method: predictions(cohort, each.model, risk_in(cohort, each.model))}, APPARENT)
    for name, risk in others.frozen.items():
        rows = predictions(others.cohorts[name], final.model, risk, final.calibration, horizons)
        tables += labelled({FROZEN: rows}, name)
    held = cross_validate(jobs, cohort, folds)
    scores = stack([held.scores.assign(cohort=HELD_OUT), *tables])
    summary = Summary(scores, horizons, seed, folds, left_out)

    own = scores[scores["method"] == ours.name]
    own_held = own[own["cohort"] == HELD_OUT]
    by_fold = pd.Series([discrimination(rows).value for _, rows in own_held.groupby("fold")])
    few, found, outside = first_repeats(folds), {}, {}
    if n_random:
        size = len(final.model.genes) or 10
        draws = nulls.random_signatures(cohort, few, size=size, count=n_random)
        found["random_genes"] = nulls.null_of(by_fold.mean(), draws)
        outside = nulls.random_signatures_in(others.cohorts, others.shared, size=size, count=n_random)
    if n_permutations:
        assert isinstance(ours.recipe, Recipe)
        draws = nulls.permuted_recipes(ours.recipe, cohort, few, count=n_permutations, seed=seed)
        found["permutations"] = nulls.null_of(by_fold[: len(few)].mean(), draws)
    survival = "time" in own
    scrutiny = scrutinize({HELD_OUT: cohort, **others.cohorts}, own, folds, questions) if survival else {}
    return {
        **scrutiny,
        "table": with_adjusted_ratios(summary.estimates(), scrutiny.get("independence"), ours.name),
        "differences": summary.differences(pairs_of(ours.name, [job.name for job in jobs[1:]])),
        "scores": scores,
        "chosen": held.chosen,
        "sizes": summary.by_size(held.sizes),
        "genes": genes_of(finals),
        "batches": batch_effects(cohort.obs, own_held, folds) if survival else pd.DataFrame(),
        "nulls": found,
        "external_nulls": draws_table(outside),
    }


def labelled(tables: Mapping[str, pd.DataFrame], cohort: str) -> list[pd.DataFrame]:
    """Finished models' predictions, by method, as rows of the table of scores."""
    return [rows.assign(method=method, cohort=cohort, repeat=0, fold=0) for method, rows in tables.items()]


def pairs_of(method: str, rivals: Sequence[str]) -> list[tuple[str, str]]:
    """The comparisons to make, wherever both sides have predictions."""
    return [*((method, rival) for rival in (*rivals, CLINICAL)), (COMBINED, CLINICAL), (COMBINED, method)]


def genes_of(finals: Mapping[str, Final]) -> pd.DataFrame:
    return stack([pd.DataFrame({"method": name, "gene": each.model.genes}) for name, each in finals.items()])


def draws_table(draws: Mapping[str, np.ndarray]) -> pd.DataFrame:
    rows = [(cohort, value) for cohort, values in draws.items() for value in values]
    return pd.DataFrame(rows, columns=["cohort", "c_index"]).astype({"c_index": float})
