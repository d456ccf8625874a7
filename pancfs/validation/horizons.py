"""The times at which survival is judged. Each goes by a name such as ``"0.5y"``."""

from collections.abc import Sequence
from numbers import Real

import numpy as np

from pancfs._utils.errors import InputError
from pancfs.data.outcomes import DAYS_PER_YEAR, Survival
from pancfs.survival.curves import kaplan_meier
from pancfs.survival.horizon import LEAST_AT_RISK

MOST_HORIZONS, _MOST_YEARS = 12, 100
_LONG = ((3, 5, 10), (1, 3, 5), (1, 2, 3))
_SHORT, _SHORTEST = (0.5, 1, 2), (0.25, 0.5, 1)
#: A long horizon needs this share of the patients still followed, and this chance of no event.
_FOLLOWED, _SURVIVING = 0.15, 0.3


def horizons_for(outcome: Survival, years: float | Sequence[float] | None) -> list[str]:
    """The given years, or else the longest usual three that the disease and the follow-up reach."""
    if years is None:
        years = _usual(outcome)
    given = np.atleast_1d(np.array(years, dtype=object))
    if not 0 < len(given) <= MOST_HORIZONS or not all(map(_is_time, given)):
        raise InputError(f"horizons must be 1 to {MOST_HORIZONS} times in years, such as 0.5, not {years!r}.")
    longest = outcome.time.max() / DAYS_PER_YEAR
    if given.min() > longest or given.max() > _MOST_YEARS:
        raise InputError(f"horizons are in years, and the longest follow-up is {longest:.1f} years.")
    return list(dict.fromkeys(map(horizon_name, np.sort(given))))


def _is_time(years: object) -> bool:
    return isinstance(years, Real) and not isinstance(years, bool) and 0.01 <= float(years) < np.inf


def _usual(outcome: Survival) -> Sequence[float]:
    curve = kaplan_meier(outcome)
    for years in _LONG:
        later = curve[curve["time"] > years[-1] * DAYS_PER_YEAR]
        enough = max(LEAST_AT_RISK, _FOLLOWED * len(outcome))
        if len(later) and later["at_risk"].iloc[0] >= enough and later["survival"].iloc[0] >= _SURVIVING:
            return years
    return _SHORT if (outcome.time > _SHORT[-1] * DAYS_PER_YEAR).sum() >= LEAST_AT_RISK else _SHORTEST


def horizon_name(years: float) -> str:
    return f"{years:g}y"


def horizon_years(horizon: str) -> float:
    return float(horizon.removesuffix("y"))


def horizon_days(horizon: str) -> float:
    return horizon_years(horizon) * DAYS_PER_YEAR


def horizon_label(horizon: str) -> str:
    years = horizon_years(horizon)
    number, unit = (years, "year") if years.is_integer() else (round(12 * years, 1), "month")
    return f"{number:g} {unit}{'' if number == 1 else 's'}"
