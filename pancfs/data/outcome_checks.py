"""The reading of an outcome, checked against the rest of its table."""

import numpy as np
import pandas as pd

from pancfs._utils.errors import InputError, some
from pancfs.data.endpoints import (
    DAYS,
    LAST_SEEN,
    OVERALL,
    STEMS,
    UNNAMED,
    Endpoint,
    endpoint_of,
    horizon_of,
    stem_of,
    unit_of,
)
from pancfs.data.events import is_blank, labels_of, state_of
from pancfs.data.follow_up import Request
from pancfs.data.outcome_columns import (
    event_columns,
    may_mark_the_living,
    other_times,
    time_columns,
    who_died,
)
from pancfs.data.outcome_values import as_written, is_invalid, is_possible, same_times

_OTHER_STEMS = tuple(stem for name in STEMS if name not in (OVERALL, UNNAMED) for stem in STEMS[name])
_EVENT_OPTIONS = "event= and event_value= (--event, --event-value; event_key= in pf.tl)"
_TIME_OPTIONS = "time= and time_unit= (--time, --time-unit; time_key= in pf.tl)"


def check_outcome(table: pd.DataFrame, endpoint: Endpoint, request: Request) -> None:
    """Stop at a conflict, unless the request has settled it by naming a column and how to read it."""
    if request.settled:
        return
    days, status = as_written(table, endpoint, request.source)
    of_death = _is_of_death(table, endpoint)
    deaths = _other_accounts(table, endpoint, status) if of_death else {}
    event_given = bool(request.event) and request.event_value is not None
    try:
        _check_possible(table, endpoint, days)
        if endpoint.event and not event_given:
            _check_against_deaths(endpoint, status, deaths)
            _check_coding(table, endpoint, days, status, deaths)
            _check_endpoint(table, endpoint, status, deaths)
        if not (event_given and request.time):
            _check_missing(endpoint, days, status, deaths)
        if not (request.time and request.unit):
            _check_horizon(endpoint, days, status)
            if of_death:
                _check_against_times(table, endpoint, days, status)
    except InputError as error:
        raise InputError(f"{request.source}: {error}") from None


def _is_of_death(table: pd.DataFrame, endpoint: Endpoint) -> bool:
    """Plain ``time`` and ``event`` are of death, unless overall survival has a time of its own."""
    if horizon_of(endpoint.event or ""):
        return False
    plain = endpoint.name == UNNAMED and stem_of(endpoint.event or "") in STEMS[UNNAMED]
    return endpoint.name == OVERALL or (plain and not time_columns(table, STEMS[OVERALL]))


def _other_accounts(table: pd.DataFrame, endpoint: Endpoint, status: np.ndarray) -> dict[str, np.ndarray]:
    """``who_died``. A column that may run either way, such as ``censored``, is turned to fit ``status``."""
    deaths = who_died(table, but=[endpoint.event])
    for name, died in deaths.items():
        if may_mark_the_living(table[name]) and (died == 1 - status).sum() > (died == status).sum():
            deaths[name] = 1 - died
    return deaths


def _many(wrong: int, among: int, share: float) -> bool:
    """Real tables have a few discordant rows."""
    return wrong > max(2, share * among)


def _check_possible(table: pd.DataFrame, endpoint: Endpoint, days: np.ndarray) -> None:
    if not is_possible(days):
        median = np.median(days[np.isfinite(days) & (days > 0)])
        length = f"{median / DAYS['years']:,.0f} years" if median > DAYS["years"] else f"{median:.2g} days"
        raise InputError(
            f"read in {endpoint.unit}, {endpoint.time!r} gives a median follow-up of {length}, which no "
            f"cohort of patients has. It is in another unit, or is an age or a date. Use {_TIME_OPTIONS}."
        )
    invalid = is_invalid(days)
    if _many(invalid.sum(), (~np.isnan(days)).sum(), 0.05):
        raise InputError(
            f"{endpoint.time!r} is negative or infinite, or over 100 years, for {invalid.sum():,} patients, "
            f"too many to leave out: {some(table.index[invalid].unique())}. Name the follow-up and its unit "
            f"with {_TIME_OPTIONS}."
        )


def _check_against_deaths(endpoint: Endpoint, status: np.ndarray, deaths: dict[str, np.ndarray]) -> None:
    for name, died in deaths.items():
        both = ~np.isnan(status + died)
        wrong, among = (status != died)[both].sum(), both.sum()
        if _many(wrong, among, 0.1) or wrong == among > 1:
            raise InputError(
                f"{endpoint.event!r} and {name!r} disagree on who died, for {wrong:,} of {among:,} patients. "
                f"Name the column to use and its value for a death, with {_EVENT_OPTIONS}. If the event is "
                "not death, name it with endpoint= (--endpoint)."
            )


def _check_coding(
    table: pd.DataFrame,
    endpoint: Endpoint,
    days: np.ndarray,
    status: np.ndarray,
    deaths: dict[str, np.ndarray],
) -> None:
    column = table[endpoint.event]
    if endpoint.event_value:
        return
    plain = [died for name, died in deaths.items() if not may_mark_the_living(table[name])]
    confirmed = any(((died == 1) & (status == 1)).sum() > 2 for died in plain)
    if may_mark_the_living(column) and not confirmed:
        raise InputError(
            f"by its name, {endpoint.event!r} may mark the patients without an event, not those with one. "
            f"Say which of {some(labels_of(column))} is the event with event_value= (--event-value)."
        )
    blank = is_blank(column) & (days > 0)
    if blank.any() and (status == 1).any() and not (status == 0).any():
        raise InputError(
            f"{endpoint.event!r} holds only events, and is blank for {blank.sum():,} patients with a time in "
            f"{endpoint.time!r}. If a blank means no event, pass "
            f"event_value={','.join(labels_of(column))!r} (--event-value)."
        )


def _check_endpoint(
    table: pd.DataFrame, endpoint: Endpoint, status: np.ndarray, deaths: dict[str, np.ndarray]
) -> None:
    """Overall survival's event is not a relapse, and the living did not die of their cancer."""
    column = table[endpoint.event]
    if endpoint.name == "disease-specific survival":
        events = np.where(status == 1, 1.0, np.nan)
        _check_against_deaths(endpoint, events, _other_accounts(table, endpoint, events))
    if endpoint.name != OVERALL or deaths:
        return
    relapses = [repr(label) for label in labels_of(column) if state_of(label) == "relapsed"]
    if endpoint_of(str(endpoint.event)) == UNNAMED and column.nunique() > 1:
        others = [name for name in event_columns(table, _OTHER_STEMS) if table[name].equals(column)]
        relapses += [f"the values of {name!r}" for name in others if stem_of(name) not in ("dss", "css")]
    if relapses:
        raise InputError(
            f"{endpoint.time!r} is of overall survival, but {endpoint.event!r} holds {some(relapses)}. "
            f"Name the column of deaths and its value for a death, with {_EVENT_OPTIONS}, or choose "
            "another endpoint with endpoint= (--endpoint)."
        )


def _check_missing(
    endpoint: Endpoint, days: np.ndarray, status: np.ndarray, deaths: dict[str, np.ndarray]
) -> None:
    missing = np.isnan(days + status)
    for name, events in {endpoint.event or endpoint.time: status, **deaths}.items():
        had, had_not = missing[events == 1], missing[events == 0]
        if _differ(had, had_not):
            raise InputError(
                f"{had_not.sum():,} of the {len(had_not):,} patients without an event in {name!r} lack a "
                f"time ({endpoint.time!r}) or status, but {had.sum():,} of the {len(had):,} with one. "
                "Leaving them out would distort survival. If another column times them, name both: "
                "time='time of death,time of last follow-up' (--time; time_key= in pf.tl). To accept the "
                f"distortion, give time= with {_EVENT_OPTIONS}."
            )


def _differ(first: np.ndarray, second: np.ndarray) -> bool:
    """Whether two shares differ by much, and by more than three standard errors."""
    if not len(first) or not len(second):
        return False
    gap, pooled = abs(first.mean() - second.mean()), np.append(first, second).mean()
    error = np.sqrt(pooled * (1 - pooled) * (1 / len(first) + 1 / len(second)))
    return bool(gap > max(0.2, 3 * error) or (gap == 1 and min(len(first), len(second)) > 1))


def _check_horizon(endpoint: Endpoint, days: np.ndarray, status: np.ndarray) -> None:
    if horizon_of(endpoint.time) and not horizon_of(endpoint.event or ""):
        late = ((days == np.fmax.reduce(days)) & (status == 1)).sum()
        if late > 1:
            raise InputError(
                f"{endpoint.time!r} stops at a horizon, but {endpoint.event!r} has {late} events there, "
                f"which may have come later. Name the time that goes with it, with {_TIME_OPTIONS}."
            )


def _check_against_times(
    table: pd.DataFrame, endpoint: Endpoint, days: np.ndarray, status: np.ndarray
) -> None:
    if horizon_of(endpoint.time):
        return
    used = [endpoint.time, *endpoint.last_seen]
    for name, other in other_times(table, (*STEMS[OVERALL], *LAST_SEEN, *_OTHER_STEMS), but=used).items():
        both = (days > 0) & (other > 0)
        if endpoint_of(name) == OVERALL:
            if not time_columns(table[[name]], STEMS[OVERALL]):  # a time of death
                both &= status == 1
            rounding = max(DAYS[endpoint.unit], DAYS[str(unit_of(name))], DAYS["months"])
            wrong, share = ~same_times(days, other, rounding), 0.25
        else:  # a visit or a relapse may come earlier, but not long after the end
            wrong, share = other > 2 * days, 0.75
        if _many(wrong[both].sum(), both.sum(), share):
            raise InputError(
                f"{endpoint.time!r}, read in {endpoint.unit}, and {name!r} disagree on the follow-up of "
                f"{wrong[both].sum():,} of {both.sum():,} patients. Name the right column and its unit with "
                f"{_TIME_OPTIONS}. Two columns are joined by time='time of death,time of last follow-up'."
            )
