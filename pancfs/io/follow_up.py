"""Finding the follow-up time and the event among a clinical table's columns."""

import re

import numpy as np
import pandas as pd

from pancfs._utils.errors import InputError, some, warn
from pancfs._utils.progress import log
from pancfs.data.events import could_be_events, parse_events
from pancfs.data.names import columns_named, header_key
from pancfs.data.outcomes import DAYS_PER_YEAR
from pancfs.io.numbers import to_numbers

DAYS = {"days": 1.0, "weeks": 7.0, "months": DAYS_PER_YEAR / 12, "years": DAYS_PER_YEAR}
_UNIT_WORDS = {
    **dict.fromkeys(["day", "days", "d"], "days"),
    **dict.fromkeys(["week", "weeks", "wks"], "weeks"),
    **dict.fromkeys(["month", "months", "mo", "mos", "mths", "m"], "months"),
    **dict.fromkeys(["year", "years", "yr", "yrs", "y"], "years"),
}
# A name is an endpoint, such as "os", and words that say which half of it the column holds.
_TIME_WORDS = {"time", "futime", "duration", "in", "to", *_UNIT_WORDS}
_EVENT_WORDS = {"event", "status", "fustat", "ind", "indicator"}
_OVERALL = (
    "os",
    "overall_survival",
    "survival",
    "surv",
    "vital",
    "death",
    "dead",
    "deceased",
    "donor_survival",
)
_GENERAL = ("donor_vital", "", "follow_up", "followup", "fu")
_OTHER = ("dss", "pfi", "pfs", "dfi", "dfs", "rfs", "efs")
_DEATH = ("days_to_death", "death_days_to")
_LAST_SEEN = (
    *("days_to_last_follow_up", "days_to_last_followup", "last_contact_days_to", "days_last_followup"),
    "days_to_last_known_alive",
)
_GDC_TABLES = re.compile(r"^(demographic|diagnoses)_|_(demographic|diagnoses)$")


def add_outcome(
    table: pd.DataFrame, source: str, time: str | None, event: str | None, unit: str | None
) -> tuple[pd.DataFrame, dict[str, str]]:
    """The table with ``time`` (days) and ``event`` (1 or 0) if it has follow-up, and where they came from."""
    time, event = _column(table, time, "time", source), _column(table, event, "event", source)
    asked = time or event
    endpoint = _endpoint(asked) if asked else None
    overall = (*_OVERALL, *_GENERAL)
    endpoints = overall if endpoint is None or endpoint in overall else (endpoint,)
    times, events = _times(table, endpoints), _events(table, endpoints)
    death, last_seen = _gdc(table, _DEATH), _gdc(table, _LAST_SEEN)
    two_columns = bool(death and last_seen) and (
        time in (*death, *last_seen) or (time is None and not times and (endpoints == overall))
    )
    if not asked and not times and not two_columns:
        times, events = _only_other_endpoint(table, source)
    time = time or next(iter(times), None)
    paired = [
        name for name in events if time and _endpoint(name) == _endpoint(time) and name.lower() != "status"
    ]
    event = event or next(iter(paired + events), None)
    if two_columns:
        died, seen = _numbers(table[death[0]], source), _numbers(table[last_seen[0]], source)
        for name in last_seen[1:]:
            seen = np.fmax(seen, _numbers(table[name], source))
        status = _status(table[event], source) if event else np.where(np.isnan(died), 0.0, 1.0)
        days = np.where(status == 1, died, seen)
        time, event, unit = (
            f"{death[0]} or {last_seen[0]}",
            event or death[0],
            _unit(table, death[0], unit, source),
        )
    elif time and event:
        unit = _unit(table, time, unit, source)
        days, status = _numbers(table[time], source) * DAYS[unit], _status(table[event], source)
    elif asked:
        lacking = "event" if time else "time"
        raise InputError(
            f"{source}: no {lacking} column goes with {asked!r}. Name it with {lacking}= (--{lacking}). "
            f"The columns are: {some(table.columns, 20)}."
        )
    else:
        return table, {}
    if (bad := (days < 0) | np.isinf(days)).any():
        raise InputError(
            f"{source}: {time!r} is negative or infinite for {some(table.index[bad].unique())}. "
            "Correct it, or write NA to leave these patients out."
        )
    if (status == 0).any() and np.isnan(days[status == 0]).all() and not np.isnan(days).all():
        warn(
            f"{source}: no patient without an event has a follow-up time in {time!r}, so only those with an "
            "event can be used, and survival will look far worse than it is. Add the last follow-up's time."
        )
    log.info("Follow-up: %s (%s), with the events in %s.", time, unit, event)
    others = {name: f"{name}_original" for name in ("time", "event") if name not in (time, event)}
    return table.rename(columns=others).assign(time=days, event=status), {
        "time": time,
        "event": event,
        "unit": unit,
    }


def _column(table: pd.DataFrame, name: str | None, option: str, source: str) -> str | None:
    if name is None or name in table:
        return name
    alike = columns_named(table, [header_key(name)])
    if len(alike) != 1:
        raise InputError(
            f"{source} has no column {name!r} ({option}). Its columns are: {some(table.columns, 20)}."
        )
    return alike[0]


def _words(name: str) -> list[str]:
    return _GDC_TABLES.sub("", header_key(re.sub(r"(?<=[a-z])(?=[A-Z][a-z])", "_", name))).split("_")


def _endpoint(name: str) -> str:
    return "_".join(word for word in _words(name) if word not in _TIME_WORDS | _EVENT_WORDS)


def _gdc(table: pd.DataFrame, keys: tuple[str, ...]) -> list[str]:
    return [name for key in keys for name in table if "_".join(_words(name)) == key]


def _of_endpoints(table: pd.DataFrame, endpoints: tuple[str, ...]) -> list[str]:
    known = [(_endpoint(name), name) for name in table]
    return [name for wanted in endpoints for endpoint, name in known if endpoint == wanted]


def _times(table: pd.DataFrame, endpoints: tuple[str, ...]) -> list[str]:
    """The time columns of these endpoints, best first: one that names its unit, and days before months."""
    names = [name for name in _of_endpoints(table, endpoints) if _is_time(table[name], name)]
    units = [*DAYS, None]
    return sorted(names, key=lambda name: (endpoints.index(_endpoint(name)), units.index(_named_unit(name))))


def _is_time(column: pd.Series, name: str) -> bool:
    words = set(_words(name))
    if _endpoint(name) in ("vital", "death", "dead", "deceased"):  # says nothing of the living
        return False
    if words & _TIME_WORDS:
        return bool(_endpoint(name) or words & {"time", "futime", "days", "months", "years"})
    return bool(_endpoint(name)) and not words & _EVENT_WORDS and column.nunique() > 3


def _events(table: pd.DataFrame, endpoints: tuple[str, ...]) -> list[str]:
    """The event columns of these endpoints, best first: "event" before "status"."""
    names = [
        name
        for name in _of_endpoints(table, endpoints)
        if not set(_words(name)) & _TIME_WORDS
        and not _is_time(table[name], name)
        and (_endpoint(name) not in _GENERAL or could_be_events(table[name]))
    ]
    return sorted(names, key=lambda name: (endpoints.index(_endpoint(name)), "event" not in _words(name)))


def _only_other_endpoint(table: pd.DataFrame, source: str) -> tuple[list[str], list[str]]:
    pairs = [(_times(table, (endpoint,)), _events(table, (endpoint,))) for endpoint in _OTHER]
    pairs = [pair for pair in pairs if all(pair)]
    if len(pairs) > 1:
        raise InputError(
            f"{source} has no overall survival, but several other endpoints: "
            f"{some(times[0] for times, _ in pairs)}. Choose one with time= (--time)."
        )
    return pairs[0] if pairs else ([], [])


def _named_unit(name: str) -> str | None:
    return next((_UNIT_WORDS[word] for word in _words(name) if word in _UNIT_WORDS), None)


def check_unit(unit: str | None) -> str | None:
    """``time_unit`` in its usual spelling."""
    if unit is not None and str(unit).lower() not in _UNIT_WORDS:
        raise InputError(f"time_unit must be one of {', '.join(DAYS)}, not {unit!r}.")
    return unit and _UNIT_WORDS[unit.lower()]


def _unit(table: pd.DataFrame, name: str, given: str | None, source: str) -> str:
    named = "days" if table[name].dtype.kind == "m" else _named_unit(name)
    if named and given and named != given:
        raise InputError(
            f"{source}: {name!r} is in {named}, but time_unit says {given}. Leave the option out."
        )
    if unit := named or given:
        return unit
    # Xena's OS.time is in days, but tables made from it often keep the name for months or years.
    if re.fullmatch(r"(OS|DSS|DFI|PFI)\.time", name, re.IGNORECASE):
        times = _numbers(table[name], source)
        if not (times % 1 > 0).any() and (columns_named(table, ["patient"]) or (times > 365).any()):
            return "days"
    raise InputError(
        f"{source}: {name!r} does not say whether it is in days, months or years. "
        "Say which with time_unit= (--time-unit), or in the column's name."
    )


def _numbers(column: pd.Series, source: str) -> np.ndarray:
    if column.dtype.kind == "m":
        return (column / pd.Timedelta(days=1)).to_numpy(np.float64)
    values, text = to_numbers(column.to_numpy(object), f"{source}, column {column.name!r}")
    if text.any():
        raise InputError(
            f"{source}: {column.name!r} must hold numbers, not {some(map(repr, column[text].unique()))} "
            f"for {some(column.index[text])}. Correct them, or write NA if they are missing."
        )
    return values


def _status(column: pd.Series, source: str) -> np.ndarray:
    if "censor" in header_key(column.name):
        warn(f"{source}: 1 or TRUE in {column.name!r} is taken as an event. If it means censored, invert it.")
    try:
        return parse_events(column).to_numpy()
    except InputError as error:
        raise InputError(f"{source}: {error}") from None
