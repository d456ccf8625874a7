"""Finding the follow-up among clinical columns, by one set of rules for files and for an AnnData."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

from pancfs._utils.errors import InputError, some
from pancfs.data.endpoints import (
    DAYS,
    EVENT_WORDS,
    OVERALL,
    STEMS,
    TIME_WORDS,
    UNNAMED,
    Endpoint,
    check_unit,
    endpoint_of,
    full_name,
    stem_of,
    unit_of,
    words_of,
)
from pancfs.data.events import EventValue, could_be_events, parse_events
from pancfs.data.names import columns_named, header_key
from pancfs.data.numbers import to_numbers

_USUAL = (*STEMS[OVERALL], *STEMS[UNNAMED])
_DEATH = ("days_to_death", "death_days_to")
_LAST_SEEN = (
    *("days_to_last_follow_up", "days_to_last_followup", "last_contact_days_to", "days_last_followup"),
    "days_to_last_known_alive",
)
_TOO_LONG_FOR_MONTHS = 365


@dataclass(frozen=True)
class Request:
    """What the user said of the follow-up, and how to speak of their table in an error.

    Attributes
    ----------
    in_memory
        In an AnnData or in R, a time that names no unit is by custom in days, where the values allow that.
    own_endpoint
        The endpoint of the columns ``time`` and ``event``, where ``pf.read`` made them.
    """

    source: str
    time: str | None = None
    event: str | None = None
    unit: str | None = None
    endpoint: str | None = None
    event_value: EventValue | None = None
    in_memory: bool = False
    own_endpoint: str = UNNAMED

    def endpoint_of(self, column: str) -> str:
        return self.own_endpoint if column in ("time", "event") else endpoint_of(column)


def find_endpoint(table: pd.DataFrame, request: Request) -> Endpoint | None:
    """The columns of the endpoint that was asked for, or else of overall survival, or of the only other."""
    time = _column(table, request.time, "time", request.source)
    event = _column(table, request.event, "event", request.source)
    asked = time or event
    stems = _wanted_stems(table, asked, request)
    times, events = _times(table, stems), _events(table, stems)
    death, last_seen = _gdc(table, _DEATH), _gdc(table, _LAST_SEEN)
    if death and last_seen and (time in (*death, *last_seen) or not (time or times or stems != _USUAL)):
        unit = _unit(table, death[0], request)
        return Endpoint(OVERALL, death[0], event or next(iter(events), None), unit, tuple(last_seen))
    if not asked and not times and request.endpoint is None:
        times, events = _only_other_endpoint(table, request.source)

    time = time or next(iter(times), None)
    paired = [name for name in events if time and stem_of(name) == stem_of(time) and name.lower() != "status"]
    event = event or next(iter(paired + events), None)
    if time and event:
        return Endpoint(_name(time, event, request), time, event, _unit(table, time, request))
    if asked:
        lacking = "event" if time else "time"
        raise InputError(
            f"{request.source}: no {lacking} column goes with {asked!r}. Name it with {lacking}= "
            f"(--{lacking}; {lacking}_key= in pf.tl). The columns are: {some(table.columns, 20)}."
        )
    return None


def follow_up(table: pd.DataFrame, endpoint: Endpoint, source: str) -> tuple[np.ndarray, np.ndarray]:
    """Each row's days of follow-up, and 1 or 0 for its event. What is missing is NaN."""
    days = _numbers(table, endpoint.time, source) * DAYS[endpoint.unit]
    if endpoint.event is None:
        status = np.where(np.isnan(days), 0.0, 1.0)
    else:
        status = _status(table, endpoint.event, source)
    if endpoint.last_seen:
        seen = np.fmax.reduce([_numbers(table, name, source) for name in endpoint.last_seen])
        days = np.where(status == 1, days, seen)
    if (bad := (days < 0) | np.isinf(days)).any():
        raise InputError(
            f"{source}: {endpoint.time!r} is negative or infinite for {some(table.index[bad].unique())}. "
            "Correct it, or write NA to leave these patients out."
        )
    return days, status


def has_endpoint(table: pd.DataFrame, name: str) -> bool:
    """Whether columns are named after this endpoint."""
    stems = STEMS.get(name, (stem_of(name),))
    return bool(_times(table, stems) and _events(table, stems))


def _wanted_stems(table: pd.DataFrame, asked: str | None, request: Request) -> tuple[str, ...]:
    if asked is not None:
        name = endpoint_of(asked)
        if stem_of(asked) in _USUAL:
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


def _gdc(table: pd.DataFrame, keys: tuple[str, ...]) -> list[str]:
    return [name for key in keys for name in table if "_".join(words_of(name)) == key]


def _with_stems(table: pd.DataFrame, stems: tuple[str, ...]) -> list[str]:
    return [name for name in table if stem_of(name) in stems]


def _times(table: pd.DataFrame, stems: tuple[str, ...]) -> list[str]:
    """The time columns with these stems, best first: one that names its unit, and days before months."""
    names = [name for name in _with_stems(table, stems) if _is_time(table[name], name)]
    units = [*DAYS, None]
    return sorted(names, key=lambda name: (stems.index(stem_of(name)), units.index(unit_of(name))))


def _is_time(column: pd.Series, name: str) -> bool:
    words = set(words_of(name))
    if stem_of(name) in ("vital", "death", "dead", "deceased"):  # says nothing of the living
        return False
    if words & TIME_WORDS:
        return bool(stem_of(name) or words & {"time", "futime", "days", "months", "years"})
    return bool(stem_of(name)) and not words & EVENT_WORDS and column.nunique() > 3


def _events(table: pd.DataFrame, stems: tuple[str, ...]) -> list[str]:
    """The event columns with these stems, best first: "event" before "status"."""
    names = [
        name
        for name in _with_stems(table, stems)
        if not set(words_of(name)) & TIME_WORDS
        and not _is_time(table[name], name)
        and (stem_of(name) not in STEMS[UNNAMED] or could_be_events(table[name]))
    ]
    return sorted(names, key=lambda name: (stems.index(stem_of(name)), "event" not in words_of(name)))


def _only_other_endpoint(table: pd.DataFrame, source: str) -> tuple[list[str], list[str]]:
    found = [name for name in STEMS if name not in (OVERALL, UNNAMED) and has_endpoint(table, name)]
    if len(found) > 1:
        times = (_times(table, STEMS[name])[0] for name in found)
        raise InputError(
            f"{source} has no overall survival, but several other endpoints: {some(times)}. "
            "Choose one with time= (--time)."
        )
    return (_times(table, STEMS[found[0]]), _events(table, STEMS[found[0]])) if found else ([], [])


def _unit(table: pd.DataFrame, name: str, request: Request) -> str:
    given = check_unit(request.unit)
    named = "days" if table[name].dtype.kind == "m" else unit_of(name)
    if named and given and named != given:
        raise InputError(
            f"{request.source}: {name!r} is in {named}, but time_unit says {given}. Leave the option out."
        )
    if unit := named or given:
        return unit
    times = _numbers(table, name, request.source)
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


def _numbers(table: pd.DataFrame, name: str, source: str) -> np.ndarray:
    column = table[_column(table, name, "the follow-up time", source)]
    if column.dtype.kind == "m":
        return (column / pd.Timedelta(days=1)).to_numpy(np.float64)
    if column.dtype.kind in "fiu":
        return column.to_numpy(np.float64, na_value=np.nan)
    values, text = to_numbers(column.to_numpy(object), f"{source}, column {name!r}")
    if text.any():
        raise InputError(
            f"{source}: {name!r} must hold numbers, not {some(map(repr, column[text].unique()))} "
            f"for {some(column.index[text])}. Correct them, or write NA if they are missing."
        )
    return values


def _status(table: pd.DataFrame, name: str, source: str) -> np.ndarray:
    column = table[_column(table, name, "the event status", source)]
    try:
        return parse_events(column).to_numpy()
    except InputError as error:
        raise InputError(f"{source}: {error}") from None
