"""Harrell's and Uno's C, as ``survival::concordance`` gives them, in n log n time."""

from typing import NamedTuple

import numpy as np

from pancfs.data.outcomes import Survival
from pancfs.survival.risk_sets import RiskSets


class Estimate(NamedTuple):
    """A figure and its standard error. Both are NaN where the data can't give it."""

    value: float
    se: float


UNDEFINED = Estimate(np.nan, np.nan)


def harrell_c(score: np.ndarray, outcome: Survival, tau: float | None = None) -> Estimate:
    """The share of comparable pairs in which the higher score has the earlier event; a tie counts half.

    Pairs are formed within strata. Events after ``tau`` days are not counted.
    """
    sets = RiskSets(outcome)
    return _concordance(score, sets, sets.event.astype(np.float64), tau)


def uno_c(score: np.ndarray, outcome: Survival, tau: float | None = None) -> Estimate:
    """``harrell_c`` with each pair weighted by 1 / G², G being the chance of still being followed."""
    sets = RiskSets(outcome)
    events = np.concatenate([[0], np.cumsum(sets.event)])
    lone = events[sets.stratum_stop] - events[sets.stratum_start] < 2  # left unweighted, as in R
    return _concordance(score, sets, sets.event / np.where(lone, 1, sets.uncensored()) ** 2, tau)


def _concordance(score: np.ndarray, sets: RiskSets, weights: np.ndarray, tau: float | None) -> Estimate:
    """C for ``weights`` on each event's pairs, with the infinitesimal jackknife's standard error."""
    score = np.asarray(score, dtype=np.float64)[sets.order]
    if tau is not None:
        weights = weights * (sets.time <= tau)
    outlasting = weights * (sets.tie_start - sets.stratum_start)
    if not outlasting.any() or np.isnan(score).any():
        return UNDEFINED
    ranks = np.searchsorted(np.sort(score), score)
    # Each patient meets those who outlast their event, and the events that they outlast.
    starts = np.stack([sets.stratum_start, sets.tie_stop])
    stops = np.stack([sets.tie_start, sets.stratum_stop])
    lower, tied, met = _compare(ranks, np.stack([np.ones(len(ranks)), weights]), starts, stops)
    beaten = lower + tied / 2
    concordant, pairs = weights * beaten[0] + met[1] - beaten[1], outlasting + met[1]
    value = concordant.sum() / pairs.sum()
    return Estimate(float(value), float(np.linalg.norm(concordant - value * pairs) / outlasting.sum()))


def _compare(
    ranks: np.ndarray, weights: np.ndarray, starts: np.ndarray, stops: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each row of ``weights`` and each i: the weight in ``starts[i]:stops[i]`` ranked below i, level
    with i, and in all.

    This is a wavelet matrix. Patients are split stably by each bit of their rank, from the highest, and each
    range follows the patients whose ranks agree with i's so far. What it leaves for a 0 bit ranks lower.
    """
    running, zeros = np.zeros((len(weights), len(ranks) + 1)), np.zeros(len(ranks) + 1, int)
    rows, bounds = np.arange(len(weights))[:, None], np.stack([starts, stops])

    def within(values: np.ndarray) -> np.ndarray:
        np.cumsum(values, axis=1, out=running[:, 1:])
        before, through = running[rows, bounds]
        return through - before

    total, lower, arranged = within(weights), np.zeros(weights.shape), ranks
    for bit in reversed(range(int(ranks.max()).bit_length())):
        clear, own = arranged & (1 << bit) == 0, ranks & (1 << bit) != 0
        lower += own * within(weights * clear)
        np.cumsum(clear, out=zeros[1:])
        bounds = np.where(own, zeros[-1] + bounds - zeros[bounds], zeros[bounds])
        split = np.argsort(~clear, kind="stable")
        arranged, weights = arranged[split], weights[:, split]
    return lower, within(weights), total
