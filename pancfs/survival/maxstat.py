"""The p of a scan over cut-offs, by the maximally selected rank statistic (Lausen and Schumacher 1992).

At each cut-off the low group's log-rank scores are summed and divided by that sum's standard deviation under
permutation; the statistic is the largest in size. Its null distribution depends on a gene only through where
its ties allow a cut-off, so all genes share one set of permutations.

With strata, scores are permuted within each, and this statistic cuts every stratum at the same quantile of
the gene. The null then does not depend on how a gene's level differs between strata, and is still shared.
"""

from itertools import groupby

import numpy as np

NO_VARIANCE = 1e-9
_MOST_CELLS = 256  # of neighbouring cut-offs, for which only the largest null statistic is kept
_BLOCK_VALUES = 2**18
_LEAST_COUNT = 50  # with fewer permutations beyond a statistic, its p is extrapolated
_TAIL_COUNT = 200  # the largest permutations, which give the slope


class RankScan:
    """The sums of ``scores``, which add up to 0 in each stratum, from the lowest quantile of a gene upwards.

    Cut-off k has ``min_group + k`` patients at or below it.

    Attributes
    ----------
    deviations
        The standard deviation of the sum at each cut-off. It is infinite where the sum can't vary.
    """

    def __init__(self, scores: np.ndarray, strata: list[np.ndarray], min_group: int) -> None:
        """``strata`` holds the patients of each stratum, from the smallest stratum to the largest."""
        self.scores, self.strata = scores, strata
        self.cuts = slice(min_group - 1, len(scores) - min_group)
        quantiles, added = [], []
        for patients in strata:
            size = len(patients)
            drawn = np.arange(size + 1)
            quantiles.append((drawn[1:] - 0.5) / size)
            added.append(np.diff(drawn * (size - drawn)) * scores[patients].var() / max(size - 1, 1))
        self.by_quantile = np.argsort(np.concatenate(quantiles), kind="stable")
        variances = np.cumsum(np.concatenate(added)[self.by_quantile])[self.cuts]
        self.deviations = np.sqrt(np.where(variances > NO_VARIANCE, variances, np.inf))

    def sums(self, x: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """For each row of ``x`` (genes × patients), the sum at each cut-off and whether ties allow it.

        A cut-off of one stratum can fall among the tied patients of another, so those share their scores.
        """
        order = np.hstack([patients[np.argsort(x[:, patients], axis=1)] for patients in self.strata])
        values = np.take_along_axis(x, order, axis=1)
        ends_tie = values != np.roll(values, -1, axis=1)
        ends_tie[:, np.cumsum([len(patients) for patients in self.strata]) - 1] = True
        tie = np.cumsum(ends_tie) - ends_tie.ravel()
        shared = (np.bincount(tie, self.scores[order].ravel()) / np.bincount(tie))[tie].reshape(x.shape)
        sums = np.cumsum(shared[:, self.by_quantile], axis=1)
        return sums[:, self.cuts], ends_tie[:, self.by_quantile[self.cuts]]

    def permuted(self, cells: np.ndarray, count: int, seed: int) -> np.ndarray:
        """Cells × permutations: the largest statistic among the cut-offs of each cell."""
        rng = np.random.default_rng(seed)
        alike = [  # sorted, so that the patients' order changes nothing
            np.sort(self.scores[np.array(list(strata))]) for _, strata in groupby(self.strata, key=len)
        ]
        null = np.empty((len(cells), count), np.float32)
        step = max(_BLOCK_VALUES // len(self.scores), 1)
        for start in range(0, count, step):
            rows = min(step, count - start)
            shuffled = np.hstack(
                [rng.permuted(np.tile(scores, (rows, 1, 1)), axis=2).reshape(rows, -1) for scores in alike]
            )
            sums = np.cumsum(shuffled.take(self.by_quantile, axis=1), axis=1)[:, self.cuts]
            null[:, start : start + step] = np.maximum.reduceat(
                np.abs(sums) / self.deviations, cells, axis=1
            ).T
        return null


def corrected_pvalues(
    statistics: np.ndarray,
    first: np.ndarray,
    last: np.ndarray,
    scan: RankScan,
    permutations: int,
    seed: int,
) -> np.ndarray:
    """The chance of each statistic or a larger one, in a scan of the cut-offs from ``first`` to ``last``.

    The null takes in every cut-off of that range, so ties inside it make a p a little too large.
    """
    cuts = len(scan.deviations)
    cell = np.arange(cuts) * min(cuts, _MOST_CELLS) // cuts
    null = scan.permuted(np.flatnonzero(np.diff(cell, prepend=-1)), permutations, seed)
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


def _tail(statistics: np.ndarray, null: np.ndarray) -> np.ndarray:
    """The share of the sorted ``null`` at or above each statistic, continued as an exponential far out.

    The true tail falls ever faster, so the exponential errs towards large p-values.
    """
    count = len(null) - np.searchsorted(null, statistics * (1 - 1e-6))
    scale = null[-_TAIL_COUNT:].mean() - null[-_TAIL_COUNT - 1]
    beyond = np.maximum(statistics - null[-_LEAST_COUNT], 0)
    extrapolated = (_LEAST_COUNT + 1) * np.exp(-beyond / scale) if scale > 0 else 1
    return np.where(count >= _LEAST_COUNT, count + 1, np.maximum(count, extrapolated)) / (len(null) + 1)
