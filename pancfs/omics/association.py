"""Tests of whether a clinical variable differs between groups, as R's ``stats`` package runs them."""

import numpy as np
from scipy import stats
from scipy.special import gammaln

_MOST_TABLES = 1_000_000
_RANDOM_TABLES, _RANDOM_BATCH = 100_000, 5_000
_SAME_PROBABILITY = 1e-7  # in log units
_LEAST_FOR_NORMAL = 50


def rank_test(groups: list[np.ndarray]) -> tuple[str, float]:
    """The name and p of Mann–Whitney's test, or Kruskal–Wallis's for 3+ groups; NaN if untestable."""
    groups = [group for group in groups if len(group)]
    name = "Kruskal–Wallis" if len(groups) > 2 else "Mann–Whitney"
    if len(groups) < 2 or (distinct := len(np.unique(np.concatenate(groups)))) < 2:
        return name, np.nan
    if len(groups) > 2:
        return name, float(stats.kruskal(*groups).pvalue)
    exact = distinct == sum(map(len, groups)) and max(map(len, groups)) < _LEAST_FOR_NORMAL
    return name, float(stats.mannwhitneyu(*groups, method="exact" if exact else "asymptotic").pvalue)


def fisher_test(counts: np.ndarray) -> tuple[str, float]:
    """The name and two-sided p of Fisher's exact test on an r × c table; NaN if untestable.

    When over a million tables share its margins, p comes from 100,000 of them, drawn with a fixed seed.
    """
    name = "Fisher's exact"
    counts = counts[counts.any(axis=1)][:, counts.any(axis=0)]
    if min(counts.shape) < 2:
        return name, np.nan
    counts = counts if counts.shape[0] >= counts.shape[1] else counts.T
    if counts.shape == (2, 2):
        return name, float(stats.fisher_exact(counts).pvalue)
    # In the order of the margins, so that the order of the levels changes no draw.
    counts = counts[np.argsort(counts.sum(axis=1))][:, np.argsort(counts.sum(axis=0))]
    rows, columns = counts.sum(axis=1), counts.sum(axis=0)
    log_factorial = gammaln(np.arange(counts.sum() + 1) + 1)
    # Given the margins, a table's probability is proportional to exp(-rarity).
    observed = log_factorial[counts].sum() - _SAME_PROBABILITY
    rarities = _all_rarities(rows, columns, log_factorial)
    if rarities is not None:
        chances = np.exp(rarities.min() - rarities)
        return name, float(chances[rarities >= observed].sum() / chances.sum())
    method = stats.MonteCarloMethod(n_resamples=_RANDOM_TABLES, batch=_RANDOM_BATCH, rng=0)
    return f"{name} (Monte Carlo)", np.asarray(stats.fisher_exact(counts, method=method).pvalue).item()


def _all_rarities(rows: np.ndarray, columns: np.ndarray, log_factorial: np.ndarray) -> np.ndarray | None:
    """The sum of log factorials of every table with these margins, filled cell by cell; None if too many.

    SciPy's test is exact only for 2 × 2.
    """
    columns_left, rarities = columns[None, :].astype(np.int32), np.zeros(1)
    for total in rows[:-1]:
        row_left = np.full(len(rarities), total)
        for column in range(len(columns)):
            least = np.maximum(row_left - columns_left[:, column + 1 :].sum(axis=1), 0)
            choices = np.minimum(row_left, columns_left[:, column]) - least + 1
            if choices.sum() > _MOST_TABLES:
                return None
            parent = np.repeat(np.arange(len(choices)), choices)
            cell = np.arange(len(parent)) + (least + choices - np.cumsum(choices))[parent]
            columns_left, row_left = columns_left[parent], row_left[parent] - cell
            columns_left[:, column] -= cell
            rarities = rarities[parent] + log_factorial[cell]
    return rarities + log_factorial[columns_left].sum(axis=1)
