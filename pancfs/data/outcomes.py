"""The two kinds of outcome: survival and class labels."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from pancfs._utils.errors import InputError, some
from pancfs.data.events import parse_events

DAYS_PER_YEAR = 365.25


@dataclass(frozen=True, eq=False)
class Survival:
    """Right-censored follow-up.

    Parameters
    ----------
    time
        Days to the event or to the last follow-up.
    event
        True where the event was seen.
    strata
        A code from 0 up for each patient. Patients are compared within a stratum only, so each cohort
        of a pooled study keeps its own baseline hazard.

    Examples
    --------
    >>> outcome = pf.Survival.of([120, 480, 300], ["dead", "alive", "dead"])
    >>> outcome.event.tolist()
    [True, False, True]
    """

    time: np.ndarray
    event: np.ndarray
    strata: np.ndarray

    @classmethod
    def of(cls, time: ArrayLike, event: ArrayLike, strata: ArrayLike | None = None) -> Self:
        """Survival from any array-likes. Events may be coded in any usual way, and strata by any labels."""
        days = np.asarray(time, dtype=np.float64)
        seen = parse_events(pd.Series(np.asarray(event), name="event")).to_numpy(np.float64)
        if days.shape != seen.shape or not (np.isfinite(days + seen) & (days >= 0)).all():
            raise InputError("Each patient needs one finite, non-negative time and one event status.")
        codes = np.zeros(len(days), int) if strata is None else pd.factorize(np.asarray(strata), sort=True)[0]
        return cls(days, seen == 1, codes)

    def __len__(self) -> int:
        return len(self.time)

    def __getitem__(self, rows: np.ndarray | slice) -> "Survival":
        return Survival(self.time[rows], self.event[rows], self.strata[rows])

    @property
    def labels(self) -> np.ndarray:
        """What folds are stratified by."""
        return self.event * (self.strata.max() + 1) + self.strata


@dataclass(frozen=True, eq=False)
class Classes:
    """Class labels: ``names[codes[i]]`` is sample i's class. Of two classes, the second is the positive."""

    codes: np.ndarray
    names: tuple[str, ...]

    @classmethod
    def of(cls, labels: ArrayLike, reference: str | None = None) -> Self:
        """Classes in alphabetical order, except that ``reference`` comes first."""
        text = np.asarray(labels).astype(str)
        names = sorted(set(text.tolist()), key=lambda name: (name != reference, name))
        if reference is not None and reference not in names:
            raise InputError(f"The reference {reference!r} is not among the classes: {some(names)}.")
        if len(names) < 2:
            raise InputError(f"Two or more classes are needed, but the labels hold only: {some(names)}.")
        return cls(pd.Index(names).get_indexer(text), tuple(names))

    def __len__(self) -> int:
        return len(self.codes)

    def __getitem__(self, rows: np.ndarray | slice) -> "Classes":
        return Classes(self.codes[rows], self.names)

    @property
    def labels(self) -> np.ndarray:
        """What folds are stratified by."""
        return self.codes

    @property
    def sizes(self) -> np.ndarray:
        return np.bincount(self.codes, minlength=len(self.names))


Outcome = Survival | Classes


def as_outcome(y: Outcome | pd.DataFrame | ArrayLike) -> Outcome:
    """An estimator's ``y``: an outcome, a table with ``time`` and ``event`` columns, or class labels."""
    if isinstance(y, Survival | Classes):
        return y
    if isinstance(y, pd.DataFrame) and {"time", "event"} <= set(y.columns):
        return Survival.of(y["time"], y["event"])
    array = np.asarray(y)
    if array.ndim != 1:
        raise InputError("y must be class labels, or a DataFrame with the columns 'time' and 'event'.")
    if fields := array.dtype.names:  # scikit-survival's (event, time)
        return Survival.of(array[fields[1]], array[fields[0]])
    return Classes.of(array)


def horizon_labels(outcome: Survival, days: float) -> np.ndarray:
    """1 for an event by ``days``, 0 for follow-up past it, and -1 for a patient censored earlier."""
    died = outcome.event & (outcome.time <= days)
    return np.where(died, 1, np.where(outcome.time >= days, 0, -1))
