"""What chance gives: random genes, and the whole recipe on shuffled outcomes."""

from dataclasses import replace

import numpy as np
from sklearn.base import clone

from pancfs._utils.parallel import spread
from pancfs._utils.seeds import derive_seed
from pancfs.data.cohort import Cohort
from pancfs.data.filtering import usable_genes
from pancfs.data.folds import Fold
from pancfs.data.outcomes import Survival
from pancfs.signature.recipe import Recipe
from pancfs.survival.concordance import harrell_c
from pancfs.survival.cox import ridge_cox
from pancfs.validation.crossval import Job, refit
from pancfs.validation.measures import discrimination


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


def random_signatures(cohort: Cohort, folds: list[Fold], *, size: int, count: int, seed: int) -> np.ndarray:
    """The held-out C of ``count`` random sets of usable genes, each refitted by ridge Cox in every fold."""
    x, outcome = usable_genes(cohort)[1], cohort.survival
    random = np.random.default_rng(derive_seed(seed, "random genes"))
    sets = [x[:, random.choice(x.shape[1], min(size, x.shape[1]), replace=False)] for _ in range(count)]
    return np.array(spread(_refit_genes, (outcome, folds), sets, "Trying random genes"))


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
