"""Twins: samples of one patient under different names.

One rule finds them. Around a sample, the number of unrelated samples within a distance grows as a power of
that distance. The sample's further neighbours fix this curve, which gives the chance that an unrelated
sample is as close as its nearest ones. A pair are twins if the whole cohort would hardly hold one such pair
by chance. Few pairs have equal outcomes, so these need less likeness.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from pancfs._utils.blocks import gather, row_blocks
from pancfs._utils.memo import remembered
from pancfs.data.outcomes import Survival
from pancfs.data.profiles import directions, profile_scores, tie_chance, widest_genes
from pancfs.data.scaling import FEWEST_TO_RESCALE

_FEWEST_SAMPLES, _FEWEST_GENES = 4, 3
MOST_COPIES = 5  # so a sample's fifth neighbour is another patient
_FAR_NEIGHBOUR = 20
_HIGHEST_POWER = 25  # however many genes there are, real tumours can be alike in a few rare ways
_FALSE_PAIRS = 1e-3  # expected in a cohort without twins
_FALSE_SHARE = 0.02  # of the pairs with equal outcomes, in a cohort with many


@remembered
def twin_groups(values: np.ndarray, rows: np.ndarray, outcome: Survival | None) -> np.ndarray:
    """For each of ``rows``, the position within ``rows`` of the first sample of the same patient.

    ``values`` is samples × genes in any units, and ``outcome`` is that of ``rows``.
    """
    groups = np.arange(len(rows))
    pairs = twin_pairs(values, rows, outcome, None if outcome is None else outcome.strata)
    while (groups[pairs[:, 0]] != groups[pairs[:, 1]]).any():
        np.minimum.at(groups, pairs, groups[pairs[:, ::-1]])
    return groups


def twin_pairs(
    values: np.ndarray, rows: np.ndarray, outcome: Survival | None, batches: np.ndarray | None = None
) -> np.ndarray:
    """Pairs of positions within ``rows``, the lower first.

    ``batches`` are compared as they are, and also each on its own scale, since their units may differ.
    """
    found = [np.empty((0, 2), int)]
    if len(rows) < _FEWEST_SAMPLES:
        return found[0]
    most_genes = 1000 if len(rows) <= 2000 else 400  # all pairs are compared, so large cohorts use fewer
    x = gather(values, rows, widest_genes(values, rows, most_genes))
    if x.shape[1] < _FEWEST_GENES:
        return found[0]
    # Counts can agree by chance, so no distance is taken as finer than a step in one gene.
    grain = 2 * tie_chance(x[:: 1 + len(x) // 1000, :100]) / x.shape[1]
    for scores in _scales(x, batches):
        space = _Space.of(directions(scores), x.shape[1], grain)
        found.append(_by_profile(space))
        if outcome is not None:
            found.append(_by_outcome(space, outcome))
    return np.unique(np.sort(np.concatenate(found), axis=1), axis=0)


def _scales(x: np.ndarray, batches: np.ndarray | None) -> Iterator[np.ndarray]:
    scores = profile_scores(x)
    yield scores
    members = [] if batches is None else _members(batches)
    large = [rows for rows in members if FEWEST_TO_RESCALE <= len(rows) < len(x)]
    if large:
        scores = scores.copy()
        for rows in large:
            scores[rows] = profile_scores(x[rows])
        yield scores


def _members(codes: np.ndarray) -> list[np.ndarray]:
    order = np.argsort(codes, kind="stable")
    return np.split(order, np.flatnonzero(np.diff(codes[order])) + 1)


def _nearest(points: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """Each point's ``count`` nearest others, nearest first, and their squared distances, halved."""
    others, gaps = np.empty((len(points), count), int), np.empty((len(points), count))
    for block in row_blocks(len(points), len(points), least=256):
        gap = 1 - points[block] @ points.T
        np.fill_diagonal(gap[:, block], np.inf)
        near = np.argpartition(gap, count - 1, axis=1)[:, :count]
        others[block] = np.take_along_axis(near, np.take_along_axis(gap, near, 1).argsort(axis=1), 1)
        gaps[block] = np.take_along_axis(gap, others[block], 1)
    return others, np.maximum(gaps, 0)


@dataclass(frozen=True)
class _Space:
    """The samples as points. Each has its first ``rank`` ``neighbours``, and the ``gaps`` to them."""

    points: np.ndarray
    neighbours: np.ndarray
    gaps: np.ndarray
    grain: float
    rank: int
    power: float

    @classmethod
    def of(cls, points: np.ndarray, genes: int, grain: float) -> "_Space":
        rank = min(MOST_COPIES, len(points) // 2)
        far = min(_FAR_NEIGHBOUR, max(2 * rank, len(points) // 4), len(points) - 1)
        neighbours, gaps = _nearest(points, far)
        growth = np.mean(np.log((gaps[:, -1] + grain) / (gaps[:, rank - 1] + grain))) / 2
        highest = 1 / (1 / _HIGHEST_POWER + 1 / genes)  # a panel may happen to hold those few ways
        power = min(np.log(far / rank) / max(growth, 1e-9), genes - 2, highest)
        return cls(points, neighbours[:, :rank], gaps[:, :rank], grain, rank, power)

    def chances(self, rows: np.ndarray, others: np.ndarray, gaps: np.ndarray) -> np.ndarray:
        """The chance that an unrelated sample is as close to each of ``rows`` as its ``others`` are.

        The curve holds only among the nearest neighbours. Past them, a pair is not close at all.
        """
        reach = self.gaps[:, -1] + self.grain
        squared_ratio = (gaps + self.grain) / np.sqrt(reach[rows, None] * reach[others])
        chances = self.rank / (len(self.points) - 1) * squared_ratio ** (self.power / 2)
        return np.where(squared_ratio <= 1, chances, 1)


def _by_profile(space: _Space) -> np.ndarray:
    size = len(space.points)
    expected = space.chances(np.arange(size), space.neighbours, space.gaps) * size * (size - 1) / 2
    return _beyond_chance(_pairs(np.arange(size), space.neighbours), expected.ravel(), _FALSE_PAIRS)


def _by_outcome(space: _Space, outcome: Survival) -> np.ndarray:
    """Each tied patient has an equal share of the chance, so a common time counts less than a rare one."""
    ties = [rows for rows in _members(2 * np.round(outcome.time) + outcome.event) if len(rows) > 1]
    tied = sum(map(len, ties))
    pairs, expected = [np.empty((0, 2), int)], [np.empty(0)]
    for rows in ties:
        near, gaps = _nearest(space.points[rows], min(MOST_COPIES, len(rows)) - 1)
        pairs.append(_pairs(rows, rows[near]))
        expected.append(space.chances(rows, rows[near], gaps).ravel() * (len(rows) - 1) * tied / 2)
    return _beyond_chance(np.concatenate(pairs), np.concatenate(expected), _FALSE_SHARE)


def _pairs(rows: np.ndarray, others: np.ndarray) -> np.ndarray:
    return np.column_stack([np.repeat(rows, others.shape[1]), others.ravel()])


def _beyond_chance(pairs: np.ndarray, expected: np.ndarray, false_share: float) -> np.ndarray:
    """The closest pairs, as far as chance would give at most ``false_share`` of them (Benjamini-Hochberg).

    ``expected`` is how many unrelated pairs would be as close. The first few must meet a stricter bound.
    """
    pairs, first = np.unique(np.sort(pairs, axis=1), axis=0, return_index=True)
    order = np.argsort(expected[first], kind="stable")
    count = np.arange(1, len(pairs) + 1)
    passed = expected[first][order] <= count * np.minimum(_FALSE_PAIRS * count, false_share)
    return pairs[order[: count[passed].max(initial=0)]]
