"""How far to trust each gene: its q-value, how often it is chosen, and which genes could stand in for it."""

import numpy as np
import pandas as pd
from sklearn.base import clone

from pancfs._utils.parallel import spread
from pancfs._utils.seeds import derive_seed
from pancfs.data.cohort import Cohort
from pancfs.data.filtering import usable_genes
from pancfs.data.folds import FEWEST_IN_CLASS, Fold, random_folds
from pancfs.data.scaling import moments, standardize
from pancfs.selectors.base import Selector
from pancfs.signature.recipe import Recipe
from pancfs.validation.nulls import shuffled_rows

LEAST_CORRELATION, MOST_STAND_INS = 0.6, 5


def q_values(fitted: Recipe, cohort: Cohort, count: int) -> pd.Series:
    """Each gene's false-discovery rate: how many reach its score on shuffled outcomes, over how many do."""
    selector = fitted.selector_
    seeds = [derive_seed(fitted.seed, "q-value", number) for number in range(count)]
    shared = (clone(selector), fitted.training_data(cohort), selector.prior_, selector.scores_)
    false = (1 + sum(spread(_null_counts, shared, seeds, "Shuffling outcomes"))) / count
    rates = (false / _at_least(selector.scores_, selector.scores_))[selector.order_]
    return pd.Series(np.minimum.accumulate(rates[::-1])[::-1].clip(max=1), selector.genes_[selector.order_])


def _null_counts(shared: tuple[Selector, Cohort, pd.DataFrame | None, np.ndarray], seed: int) -> np.ndarray:
    selector, cohort, prior, observed = shared
    null = clone(selector).set_params(seed=seed)
    null.fit_arrays(
        cohort.values, cohort.genes, cohort.outcome[shuffled_rows(cohort, seed)], cohort.patients, prior
    )
    return _at_least(null.scores_, observed)


def _at_least(scores: np.ndarray, thresholds: np.ndarray) -> np.ndarray:
    return len(scores) - np.searchsorted(np.sort(scores), thresholds)


def selection_frequency(recipe: Recipe, cohort: Cohort, count: int) -> pd.Series:
    """The share of ``count`` refits, each on a random four fifths of the patients, that choose each gene."""
    folds = random_folds(cohort, derive_seed(recipe.seed, "resample"), -(-count // FEWEST_IN_CLASS))[:count]
    plain = clone(recipe).set_params(calibrate=False, sizes=())
    chosen = spread(_chosen, (plain, cohort), folds, "Resampling patients")
    return pd.Series(np.concatenate(chosen)).value_counts() / count


def _chosen(shared: tuple[Recipe, Cohort], fold: Fold) -> np.ndarray:
    recipe, cohort = shared
    return recipe.for_fold("resample", fold.number).fit(cohort[fold.train]).model_.genes.to_numpy(object)


def stand_ins(cohort: Cohort, genes: pd.Index) -> pd.DataFrame:
    """For each of ``genes``, up to five others whose correlation with it is 0.6 or more in size."""
    columns, x, _ = usable_genes(cohort)
    names = cohort.genes[columns]
    own = names.get_indexer(genes)
    z = standardize(x[:, own])
    mean, sd = moments(x)
    correlations = (z.T @ x - np.outer(z.sum(axis=0), mean)) / (len(x) * sd)
    correlations[:, own] = 0
    rows = [
        (gene, names[other], row[other])
        for gene, row in zip(genes, correlations.clip(-1, 1), strict=True)
        for other in np.argsort(-np.abs(row), kind="stable")[:MOST_STAND_INS]
        if abs(row[other]) >= LEAST_CORRELATION
    ]
    return pd.DataFrame(rows, columns=["gene", "stand_in", "correlation"]).astype({"correlation": float})
