"""What chance gives: random genes, and the whole recipe on shuffled outcomes."""

from collections.abc import Mapping
from dataclasses import replace
from typing import TypedDict

import numpy as np
import pandas as pd
from sklearn.base import clone

from pancfs._utils.parallel import spread
from pancfs._utils.seeds import derive_seed
from pancfs.data.cohort import Cohort
from pancfs.data.filtering import usable_genes
from pancfs.data.folds import Fold
from pancfs.data.genes import match_genes
from pancfs.data.outcomes import Survival
from pancfs.data.scaling import observed_moments
from pancfs.signature.formula import Formula
from pancfs.signature.recipe import Recipe
from pancfs.survival.concordance import harrell_c
from pancfs.survival.cox import ridge_cox
from pancfs.validation.crossval import Job, refit
from pancfs.validation.measures import discrimination


class Null(TypedDict):
    """An estimate, and what chance gives."""

    observed: float
    draws: np.ndarray
    pvalue: float


def null_of(observed: float, draws: np.ndarray) -> Null:
    return {"observed": observed, "draws": draws, "pvalue": p_value(observed, draws)}


def p_value(observed: float, null: np.ndarray) -> float:
    """The share of the null at least as high as ``observed``, which counts as one of them."""
    return float((1 + (null >= observed).sum()) / (1 + len(null)))


def shuffled_rows(cohort: Cohort, seed: int) -> np.ndarray:
    """A permutation of the samples, within each pooled cohort."""
    strata = cohort.outcome.strata if isinstance(cohort.outcome, Survival) else np.zeros(len(cohort))
    rows = np.empty(len(cohort), int)
    rows[np.argsort(strata, kind="stable")] = np.lexsort(
        (np.random.default_rng(seed).random(len(rows)), strata)
    )
    return rows


def _random_sets(cohort: Cohort, size: int, count: int) -> list[pd.Index]:
    """The same sets whatever a study's seed, so that no verdict turns on it."""
    genes, random = (
        cohort.genes[usable_genes(cohort)[0]],
        np.random.default_rng(derive_seed(0, "random genes")),
    )
    return [genes[random.choice(len(genes), min(size, len(genes)), replace=False)] for _ in range(count)]


def _filled(cohort: Cohort, genes: pd.Index) -> np.ndarray:
    values = cohort.of_genes(genes)
    return np.where(np.isnan(values), observed_moments(values)[0], values)


def random_signatures(cohort: Cohort, folds: list[Fold], *, size: int, count: int) -> np.ndarray:
    """The held-out C of ``count`` random sets of usable genes, each refitted by ridge Cox in every fold."""
    sets = [_filled(cohort, genes) for genes in _random_sets(cohort, size, count)]
    return np.array(spread(_refit_genes, (cohort.survival, folds), sets, "Trying random genes"))


def random_signatures_in(
    others: Mapping[str, Cohort], training: Cohort, *, size: int, count: int
) -> dict[str, np.ndarray]:
    """The C in each other cohort of random sets fitted on ``training``, whose genes they all have."""
    draws: dict[str, list[float]] = {name: [] for name in others}
    columns = {
        name: pd.Series(match_genes(training.genes, other.genes), training.genes)
        for name, other in others.items()
    }
    for genes in _random_sets(training, size, count) if others else ():
        x = _filled(training, genes)
        weights = ridge_cox(x, training.survival) * x.std(axis=0)
        for name, other in others.items():
            draws[name].append(_concordance(other, other.genes[columns[name][genes]], weights))
    return {name: np.array(values) for name, values in draws.items()}


def random_formulas(cohort: Cohort, weights: np.ndarray, count: int) -> np.ndarray:
    """The C of random genes under a formula's ``weights`` per SD, for want of training patients."""
    sets = _random_sets(cohort, len(weights), count)
    return np.array([_concordance(cohort, genes, weights[: len(genes)]) for genes in sets])


def _concordance(cohort: Cohort, genes: pd.Index, weights: np.ndarray) -> float:
    values = cohort.of_genes(genes)
    risk = Formula(pd.Series(weights, genes), standardized=True).model(values).risk(values)
    return harrell_c(risk, cohort.survival).value


def _refit_genes(shared: tuple[Survival, list[Fold]], x: np.ndarray) -> float:
    outcome, folds = shared
    scores = [x[fold.test] @ ridge_cox(x[fold.train], outcome[fold.train]) for fold in folds]
    return float(
        np.nanmean(
            [harrell_c(score, outcome[fold.test]).value for score, fold in zip(scores, folds, strict=True)]
        )
    )


def permuted_recipes(
    recipe: Recipe, cohort: Cohort, folds: list[Fold], *, count: int, seed: int
) -> np.ndarray:
    """The held-out C of the whole recipe, ``count`` times, with profiles shuffled between the patients."""
    job = Job(recipe.method, clone(recipe).set_params(calibrate=False, sizes=()))
    seeds = [derive_seed(seed, "permutation", number) for number in range(count)]
    return np.array(spread(_permuted, (job, cohort, folds), seeds, "Shuffling outcomes"))


def _permuted(shared: tuple[Job, Cohort, list[Fold]], seed: int) -> float:
    job, cohort, folds = shared
    shuffled = replace(cohort, positions=cohort.positions[shuffled_rows(cohort, seed)])
    return float(np.nanmean([discrimination(refit(shuffled, (job, fold)).scores).value for fold in folds]))
