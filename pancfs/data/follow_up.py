"""Finding the follow-up among clinical columns, by one set of rules for files and for an AnnData."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from pancfs._utils.errors import InputError, some
from pancfs.data.dates import DATE_ORDERS, holds_dates, refuse_dates_alone
from pancfs.data.endpoints import (
    DAYS,
    DEATH,
    LAST_SEEN,
    OVERALL,
    STEMS,
    UNNAMED,
    Endpoint,
    check_unit,
    endpoint_of,
    full_name,
    horizon_of,
    stem_of,
    unit_of,
)
from pancfs.data.events import EventValue, event_labels, labels_of
from pancfs.data.names import columns_named, header_key
from pancfs.data.outcome_columns import (
    blanks_are_alive,
    event_columns,
    other_times,
    time_columns,
    timing_columns,
    vital_columns,
)
from pancfs.data.outcome_values import is_possible, same_times, times_in

_USUAL = (*STEMS[OVERALL], *STEMS[UNNAMED])
_TOO_LONG_FOR_MONTHS = 365
_FEWEST_TO_AGREE = 5


@dataclass(frozen=True)
class Request:
    """What the user said of the follow-up, and how to speak of their table in an error.

    Attributes
    ----------
    in_memory
        In an AnnData or in R, a time that names no unit is by custom in days, where the values allow that.
    own_endpoint
        The endpoint of the columns ``time`` and ``event``, where ``pf.read`` made them.
    settled
        The columns were checked when they were read, and are taken as they are.
    """

    source: str
    time: str | Sequence[str] | None = None
    event: str | None = None
    unit: str | None = None
    endpoint: str | None = None
    event_value: EventValue | None = None
    in_memory: bool = False
    own_endpoint: str = UNNAMED
    settled: bool = False

    def endpoint_of(self, column: str) -> str:
        return self.own_endpoint if column in ("time", "event") else endpoint_of(column)


def find_endpoint(table: pd.DataFrame, request: Request) -> Endpoint | None:
    """The columns of the endpoint that was asked for, or else of overall survival, or of the only other."""
    found = _find_columns(table, request)
    if found is None:
        return None
    if request.event_value is None:
        if found.event and not request.settled and blanks_are_alive(table, found.event):
            return replace(found, event_value=tuple(labels_of(table[found.event])))
        return found
    if found.event is None:
        raise InputError(
            f"{request.source}: event_value needs an event column. Name it with event= (--event)."
        )
    return replace(found, event_value=event_labels(table[found.event], request.event_value))


def _find_columns(table: pd.DataFrame, request: Request) -> Endpoint | None:
    parts = _time_parts(table, request.time)
    event = _column(table, request.event, "event", request.source)
    if len(parts) > 1:
        return _from_several(table, parts, event, request)
    time = _column(table, next(iter(parts), None), "time", request.source)
    asked = time or event
    stems = _wanted_stems(table, asked, request)
    times, events = time_columns(table, stems), event_columns(table, stems)
    if not events and stems == _USUAL:
        events = vital_columns(table)
    death, last_seen = timing_columns(table, DEATH), timing_columns(table, LAST_SEEN)
    halves = {*death, *last_seen}
    if death and last_seen and (time in halves or (not time and stems == _USUAL and set(times) <= halves)):
        event = event or next(iter(event_columns(table, _USUAL)), None)
        return Endpoint(OVERALL, death[0], event, _unit(table, death[0], request), tuple(last_seen))
    if not asked and not times and request.endpoint is None:
        times, events = _only_other_endpoint(table, request.source)

    time = time or next(iter(times), None)
    if time and (event := event or _event_for(time, events)):
        return Endpoint(_name(time, event, request), time, event, _unit(table, time, request))
    if not time and stems == _USUAL:
        refuse_dates_alone(table, request.source, has_status=bool(event or events))
    if asked:
        raise _lacking("event" if time else "time", asked, table, request.source)
    return None


def _lacking(half: str, asked: str, table: pd.DataFrame, source: str) -> InputError:
    return InputError(
        f"{source}: no {half} column goes with {asked!r}. Name it with {half}= "
        f"(--{half}; {half}_key= in pf.tl). The columns are: {some(table.columns, 20)}."
    )


def _event_for(time: str, events: list[str]) -> str | None:
    alike = [name for name in events if horizon_of(name) == horizon_of(time)]
    paired = [name for name in alike if stem_of(name) == stem_of(time) and name.lower() != "status"]
    return next(iter(paired + alike + (events if horizon_of(time) else [])), None)


def _time_parts(table: pd.DataFrame, time: str | Sequence[str] | None) -> list[str]:
    if not isinstance(time, str):
        return list(time or ())
    if "," not in time or columns_named(table, [header_key(time)]):
        return [time]
    return [part.strip() for part in time.split(",")]


def _from_several(table: pd.DataFrame, parts: list[str], event: str | None, request: Request) -> Endpoint:
    """Dates of the start, the last contact and perhaps death; or the times of the dead and of the living."""
    order = parts[-1] if parts[-1] in DATE_ORDERS else None
    first, *rest = (str(_column(table, part, "time", request.source)) for part in parts if part != order)
    name = full_name(request.endpoint or (endpoint_of(event) if event else OVERALL))
    if event is None and name == OVERALL:
        event = next(iter(event_columns(table, _USUAL)), None)
    if not holds_dates(table[first]):
        return Endpoint(name, first, event, _unit(table, first, request), tuple(rest))
    if len(rest) not in (1, 2):
        raise InputError("time= takes the dates of diagnosis, of last contact and, if it is apart, of death.")
    if len(rest) == 1 and event is None:
        raise _lacking("event", rest[0], table, request.source)
    return Endpoint(name, rest[-1], event, "days", tuple(rest[:-1]), start=first, date_order=order)


def has_endpoint(table: pd.DataFrame, name: str) -> bool:
    """Whether columns are named after this endpoint."""
    stems = STEMS.get(name, (stem_of(name),))
    return bool(time_columns(table, stems) and event_columns(table, stems))


def _wanted_stems(table: pd.DataFrame, asked: str | None, request: Request) -> tuple[str, ...]:
    if asked is not None:
        name = endpoint_of(asked)
        unpaired = asked in vital_columns(table[[asked]]) and not time_columns(table, (stem_of(asked),))
        if stem_of(asked) in _USUAL or unpaired:
            return _USUAL
        return (stem_of(asked),) if name == UNNAMED else (stem_of(asked), *STEMS[name])
    name = full_name(request.endpoint or OVERALL)
    if name in (OVERALL, UNNAMED):
        return _USUAL
    return STEMS.get(name, (stem_of(name),)) if has_endpoint(table, name) else STEMS[UNNAMED]


def _name(time: str, event: str, request: Request) -> str:
    of_time, of_event = request.endpoint_of(time), request.endpoint_of(event)
    named = {of_time, of_event} - {UNNAMED}
    if (wanted := full_name(request.endpoint or UNNAMED)) != UNNAMED:
        if named - {wanted} and not (request.time and request.event):
            raise InputError(
                f"{request.source} has no columns of {wanted}: {time!r} and {event!r} hold {some(named)}. "
                "Name the columns with time= and event= (--time, --event)."
            )
        return wanted
    if len(named) > 1:
        raise InputError(
            f"{request.source}: the time {time!r} is of {of_time}, but the event {event!r} is of {of_event}. "
            "Name two columns of one endpoint or, if these belong together, name theirs with endpoint= "
            "(--endpoint)."
        )
    return next(iter(named), UNNAMED)


def _column(table: pd.DataFrame, name: str | None, option: str, source: str) -> str | None:
    if name is None or name in table:
        return name
    alike = columns_named(table, [header_key(name)])
    if len(alike) != 1:
        raise InputError(
            f"{source} has no column {name!r} ({option}). Its columns are: {some(table.columns, 20)}."
        )
    return alike[0]


def _only_other_endpoint(table: pd.DataFrame, source: str) -> tuple[list[str], list[str]]:
    found = [name for name in STEMS if name not in (OVERALL, UNNAMED) and has_endpoint(table, name)]
    if len(found) > 1:
        times = (time_columns(table, STEMS[name])[0] for name in found)
        raise InputError(
            f"{source} has no overall survival, but several other endpoints: {some(times)}. "
            "Choose one with time= (--time)."
        )
    return (
        (time_columns(table, STEMS[found[0]]), event_columns(table, STEMS[found[0]])) if found else ([], [])
    )


def _unit(table: pd.DataFrame, name: str, request: Request) -> str:
    given = check_unit(request.unit)
    named = "days" if table[name].dtype.kind == "m" else unit_of(name)
    times = times_in(table, name, request.source)
    if named and given and named != given:
        if _is_misnamed(table, name, times * DAYS[named]):
            return given
        raise InputError(
            f"{request.source}: {name!r} is in {named}, but time_unit says {given}. Leave the option out."
        )
    if unit := named or given or _unit_by_agreement(table, name, times):
        return unit
    long = (times > _TOO_LONG_FOR_MONTHS).any()
    if request.in_memory and (long or np.isnan(times).all()):
        return "days"
    # Xena's OS.time is in days, but tables made from it often keep the name for months or years.
    from_xena = re.fullmatch(r"(OS|DSS|DFI|PFI)\.time", name, re.IGNORECASE) and not (times % 1 > 0).any()
    if from_xena and (long or (columns_named(table, ["patient"]) and not request.in_memory)):
        return "days"
    raise InputError(
        f"{request.source}: {name!r} does not say whether it is in days, months or years. "
        "Say which with time_unit= (--time-unit), or in the column's name."
    )


def _is_misnamed(table: pd.DataFrame, name: str, days: np.ndarray) -> bool:
    """Whether the unit in a column's name gives impossible times, or ends long before another column does."""
    stems = [stem for stems in STEMS.values() for stem in stems] + list(LAST_SEEN)
    others = other_times(table, stems, but=[name]).values()
    return not is_possible(days) or any(
        (other > 2 * days).sum() > (other <= 2 * days).sum() for other in others
    )


def _unit_by_agreement(table: pd.DataFrame, name: str, times: np.ndarray) -> str | None:
    """The unit in which most times equal those of a column that names its own."""
    for days in other_times(table, (*_USUAL, *LAST_SEEN, stem_of(name)), but=[name]).values():
        both = (times > 0) & (days > 0)
        for unit, length in DAYS.items():
            if both.sum() >= _FEWEST_TO_AGREE and same_times(times[both] * length, days[both]).mean() > 0.5:
                return unit
    return None
