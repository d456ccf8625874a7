"""The p of a scan over cut-offs, by the maximally selected rank statistic (Lausen and Schumacher 1992).

At each cut-off the low group's log-rank scores are summed and divided by that sum's standard deviation under
permutation; the statistic is the largest in size. Its null distribution depends on a gene only through where
its ties allow a cut-off, so all genes share one set of permutations.
"""

import numpy as np

_MOST_CELLS = 256  # of neighbouring cut-offs, for which only the largest null statistic is kept
_BLOCK_VALUES = 2**18
_LEAST_COUNT = 50  # with fewer permutations beyond a statistic, its p is extrapolated
_TAIL_COUNT = 200  # the largest permutations, which give the slope


def standard_deviations(scores: np.ndarray, min_group: int) -> np.ndarray:
    """Of the sum of ``min_group``, ``min_group + 1``, … of ``scores``, drawn without replacement."""
    size = len(scores)
    drawn = np.arange(min_group, size - min_group + 1)
    return np.sqrt(drawn * (size - drawn) / size * scores.var(ddof=1))


def corrected_pvalues(
    statistics: np.ndarray,
    first: np.ndarray,
    last: np.ndarray,
    scores: np.ndarray,
    min_group: int,
    permutations: int,
    seed: int,
) -> np.ndarray:
    """The chance of each statistic or a larger one, in a scan of the cut-offs from ``first`` to ``last``.

    The null takes in every cut-off of that range, so ties inside it make a p a little too large.
    """
    cuts = len(scores) - 2 * min_group + 1
    cell = np.arange(cuts) * min(cuts, _MOST_CELLS) // cuts
    null = _permuted(scores, min_group, np.flatnonzero(np.diff(cell, prepend=-1)), permutations, seed)
    pvalues = np.empty(len(statistics))
    first, last = cell[first], cell[last]
    for end in np.unique(last):
        ending = np.flatnonzero(last == end)
        largest, reached = null[end], end
        for start in np.unique(first[ending])[::-1]:
            largest, reached = np.maximum(largest, null[start : reached + 1].max(axis=0)), start
            genes = ending[first[ending] == start]
            pvalues[genes] = _tail(statistics[genes], np.sort(largest).astype(np.float64))
    return pvalues


def _permuted(scores: np.ndarray, min_group: int, cells: np.ndarray, count: int, seed: int) -> np.ndarray:
    """Cells × permutations: the largest statistic among the cut-offs of each cell."""
    rng, spread = np.random.default_rng(seed), standard_deviations(scores, min_group)
    scores = np.sort(scores)  # the patients' order then changes nothing
    null = np.empty((len(cells), count), np.float32)
    step = max(_BLOCK_VALUES // len(scores), 1)
    for start in range(0, count, step):
        shuffled = rng.permuted(np.tile(scores, (min(step, count - start), 1)), axis=1)
        sums = np.cumsum(shuffled, axis=1)[:, min_group - 1 : -min_group]
        null[:, start : start + step] = np.maximum.reduceat(np.abs(sums) / spread, cells, axis=1).T
    return null


def _tail(statistics: np.ndarray, null: np.ndarray) -> np.ndarray:
    """The share of the sorted ``null`` at or above each statistic, continued as an exponential far out.

    The true tail falls ever faster, so the exponential errs towards large p-values.
    """
    count = len(null) - np.searchsorted(null, statistics * (1 - 1e-6))
    scale = null[-_TAIL_COUNT:].mean() - null[-_TAIL_COUNT - 1]
    beyond = np.maximum(statistics - null[-_LEAST_COUNT], 0)
    extrapolated = (_LEAST_COUNT + 1) * np.exp(-beyond / scale) if scale > 0 else 1
    return np.where(count >= _LEAST_COUNT, count + 1, np.maximum(count, extrapolated)) / (len(null) + 1)
