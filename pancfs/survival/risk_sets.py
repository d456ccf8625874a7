"""Sums over the patients at risk at each event, which every Cox statistic is made of."""

from functools import cached_property
from itertools import pairwise

import numpy as np
from scipy import sparse

from pancfs.data.outcomes import Survival

_LEAST_LOG_HAZARD = -600.0  # relative to the highest; keeps every risk set's total above zero
_MOST_PATIENTS_FOR_MATRIX = 400  # up to here one matrix product beats running sums


class RiskSets:
    """The risk sets of an outcome, with Efron's weights for tied events, or else Breslow's.

    Patients are sorted by stratum and then from the longest follow-up down, censored before dead, so a
    risk set is the start of a stratum. The methods take and give patients in that ``order``.

    Attributes
    ----------
    stratum_start, stratum_stop
        The range of positions of each patient's stratum.
    tie_start, tie_stop
        The range of those in it with the same time and status.
    """

    def __init__(self, outcome: Survival, *, pooled: bool = False, efron: bool = True) -> None:
        strata = np.zeros_like(outcome.strata) if pooled else outcome.strata
        self.order = np.lexsort((outcome.event, -outcome.time, strata))
        self.time, self.event = outcome.time[self.order], outcome.event[self.order]
        strata = strata[self.order]
        opens = np.ones(len(strata) + 1, bool)
        opens[1:-1] = strata[1:] != strata[:-1]
        changes = opens.copy()
        changes[1:-1] |= (self.time[1:] != self.time[:-1]) | (self.event[1:] != self.event[:-1])
        self.stratum_start, self.stratum_stop = _runs(opens)
        self.tie_start, self.tie_stop = _runs(changes)
        self._strata = [slice(*pair) for pair in pairwise(np.flatnonzero(opens))]

        # Efron's sum blends the running sums with and without the tied events. Position 0 holds a zero.
        rows = np.flatnonzero(self.event)
        first, stop = self.tie_start[rows], self.tie_stop[rows]
        self._with, self._without = stop, np.where(opens[first], 0, first)
        self._blend = efron * (rows - first) / (stop - first)
        self.event_times = self.time[rows]

    def uncensored(self) -> np.ndarray:
        """The Kaplan–Meier chance of not being censored before each patient; a tied event comes first."""
        outlasting = np.arange(len(self.order)) - self.stratum_start
        factors = np.where(self.event, 1, outlasting / (outlasting + 1))
        chance = np.ones(len(factors))
        for stratum in self._strata:
            chance[stratum][:-1] = np.cumprod(factors[stratum][:0:-1])[::-1]
        return chance

    def sums(self, values: np.ndarray) -> np.ndarray:
        """``values`` (patients, or patients × columns) summed over each event's risk set."""
        running = np.zeros((len(values) + 1, *values.shape[1:]))
        for stratum in self._strata:
            np.cumsum(values[stratum], axis=0, out=running[1:][stratum])
        blend = self._blend if values.ndim == 1 else self._blend[:, None]
        return (1 - blend) * running[self._with] + blend * running[self._without]

    def wide_sums(self, values: np.ndarray) -> np.ndarray:
        """``sums``, for callers that bring many columns in all."""
        size, width = values.shape
        if size <= _MOST_PATIENTS_FOR_MATRIX:
            return self._matrix @ values
        running = np.zeros((size + 1, width + width % 2))
        running[1:, :width] = values
        for stratum in self._strata:
            pairs = running[1:][stratum].view(np.complex128)  # so that NumPy adds two columns at once
            np.cumsum(pairs, axis=0, out=pairs)
        return (self._blending @ running)[:, :width]

    @cached_property
    def _matrix(self) -> np.ndarray:
        return self.sums(np.eye(len(self.order)))

    @cached_property
    def _blending(self) -> sparse.csr_array:
        """From running sums to each event's."""
        events = np.tile(np.arange(len(self._blend)), 2)
        entries = (np.r_[1 - self._blend, self._blend], (events, np.r_[self._with, self._without]))
        return sparse.csr_array(entries, shape=(len(self._blend), len(self.order) + 1))

    def spread(self, per_event: np.ndarray) -> np.ndarray:
        """For each patient, ``per_event`` summed over the risk sets they are in: ``sums`` transposed."""
        size = len(self.order) + 1
        if per_event.ndim == 1:
            total = np.zeros(size - 1)
            total += np.bincount(self._with, (1 - self._blend) * per_event, size)[1:]
            total += np.bincount(self._without, self._blend * per_event, size)[1:]
        else:
            total = (self._blending.T @ per_event)[1:]
        for stratum in self._strata:
            total[stratum] = np.cumsum(total[stratum][::-1], axis=0)[::-1]
        return total

    def hazards(self, score: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Each patient's hazard relative to the highest, each risk set's total, and the expected events.

        ``score`` may have a column for each of several models.
        """
        hazard = np.exp(np.maximum(score - score.max(axis=0, initial=-np.inf), _LEAST_LOG_HAZARD))
        totals = self.sums(hazard)
        return hazard, totals, hazard * self.spread(1 / totals)


def _runs(opens: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Where each position's run starts and stops, from flags that mark each start and the very end."""
    bounds, run = np.flatnonzero(opens), np.cumsum(opens[:-1])
    return bounds[run - 1], bounds[run]
