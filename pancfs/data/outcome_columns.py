"""Which clinical columns hold a time, which an event, and which say who died."""

from collections.abc import Collection
from contextlib import suppress

import numpy as np
import pandas as pd

from pancfs._utils.errors import InputError
from pancfs.data.dates import DIED, END, date_columns, holds_dates
from pancfs.data.endpoints import (
    CENSOR_WORDS,
    DAYS,
    EVENT_WORDS,
    OVERALL,
    STEMS,
    TIME_WORDS,
    UNNAMED,
    endpoint_of,
    horizon_of,
    stem_of,
    unit_of,
    words_of,
)
from pancfs.data.events import (
    could_be_events,
    is_blank,
    is_missing,
    labels_of,
    parse_events,
    state_of,
    stated_coding,
)
from pancfs.data.outcome_values import times_in

_OF_THE_LIVING = {"alive", "living", "survived", "survivor", *CENSOR_WORDS}
_MOST_LABELS = 8


def time_columns(table: pd.DataFrame, stems: tuple[str, ...]) -> list[str]:
    """The time columns with these stems, best first: one that names its unit, and days before months."""
    names = [name for name in table if stem_of(name) in stems and _is_time(table[name], name)]
    units = [*DAYS, None]
    return sorted(
        names,
        key=lambda name: (bool(horizon_of(name)), stems.index(stem_of(name)), units.index(unit_of(name))),
    )


def _is_time(column: pd.Series, name: str) -> bool:
    words, stem = set(words_of(name)), stem_of(name)
    if stem in ("vital", "death", "dead", "deceased", "died") or stem.startswith("last"):  # times only some
        return False
    if words & TIME_WORDS:
        return bool(stem or words & {"time", "futime", "days", "months", "years"})
    if not stem or words & EVENT_WORDS or holds_dates(column):
        return False
    return column.nunique() > 3 and not any(map(state_of, column.dropna().unique()[:_MOST_LABELS]))


def timing_columns(table: pd.DataFrame, stems: tuple[str, ...]) -> list[str]:
    """Columns such as ``days_to_death``, by their names. ``death_year`` is a date."""
    timed = (TIME_WORDS | {"interval"}) - {"year", "month", "day", "in"}
    names = [name for name in table if stem_of(name) in stems and timed.intersection(words_of(name))]
    return sorted(names, key=lambda name: stems.index(stem_of(name)))


def event_columns(table: pd.DataFrame, stems: tuple[str, ...]) -> list[str]:
    """The event columns with these stems, best first: a plain coding, and "event" before "status"."""
    names = [
        name
        for name in table
        if stem_of(name) in stems
        and not set(words_of(name)) & TIME_WORDS
        and not _is_time(table[name], name)
        and not holds_dates(table[name])
        and (stem_of(name) not in STEMS[UNNAMED] or _is_status(table[name], name))
    ]
    return sorted(
        names,
        key=lambda name: (
            may_mark_the_living(table[name]),
            stems.index(stem_of(name)),
            "event" not in words_of(name),
        ),
    )


def vital_columns(table: pd.DataFrame) -> list[str]:
    """The columns whose words, such as NED and DOD, tell the dead from the living, whatever their names."""
    names = [name for name in table if endpoint_of(name) in (OVERALL, UNNAMED) and not horizon_of(name)]
    return [name for name in names if _tells_dead_from_alive(table[name])]


def _is_status(column: pd.Series, name: str) -> bool:
    return bool(EVENT_WORDS.intersection(words_of(name))) and could_be_events(column)


def may_mark_the_living(column: pd.Series) -> bool:
    """Whether 1 or "yes" could mean no event, as under ``censored`` or ``Survival``, and no word tells."""
    name = str(column.name)
    words, coding = words_of(name), stated_coding(name)
    of_survival = words[-1] in ("survival", "overallsurvival", "surv", "free") and not EVENT_WORDS & set(
        words
    )
    unread_coding = "=" in name and not coding
    if not (of_survival or unread_coding or _OF_THE_LIVING.intersection(words)):
        return False
    return {*coding.values(), *map(state_of, labels_of(column))} <= {None, "yes", "no"}


def other_times(table: pd.DataFrame, stems: Collection[str], but: Collection[str]) -> dict[str, np.ndarray]:
    """The days in the further columns with these stems that name their unit."""
    found = {}
    for name in timing_columns(table, tuple(stems)):
        if name not in but and (unit := unit_of(name)) and not horizon_of(name):
            with suppress(InputError):  # text is no evidence
                found[name] = times_in(table, name, "") * DAYS[unit]
    return found


def who_died(table: pd.DataFrame, but: Collection[str | None]) -> dict[str, np.ndarray]:
    """What each further column says of death: 1, 0, or NaN where it does not say."""
    found = {}
    statuses = [
        name
        for name in event_columns(table, (*STEMS[OVERALL], ""))
        if stem_of(name) or CENSOR_WORDS.intersection(words_of(name))
    ]
    for name in dict.fromkeys(statuses + vital_columns(table)):
        if name not in but and not horizon_of(name):
            with suppress(InputError):  # an unknown coding is no evidence
                found[name] = parse_events(table[name]).to_numpy()
    dated = {name: days > 0 for name, days in other_times(table, ("death",), but=()).items()}
    for name in set(date_columns(table, DIED)) - set(date_columns(table, END)):
        dated[name] = (table[name].notna() & ~table[name].astype(object).map(is_missing)).to_numpy(bool)
    return found | {name: np.where(known, 1.0, np.nan) for name, known in dated.items() if not known.all()}


def blanks_are_alive(table: pd.DataFrame, event: str) -> bool:
    """Whether a status has one value, which is there for just those who are dead by another column."""
    if len(labels_of(table[event])) != 1:
        return False
    filled = ~is_blank(table[event])
    accounts = who_died(table, but=[event])
    return any(
        np.array_equal(died == 1, filled) and not filled.all() and not may_mark_the_living(table[name])
        for name, died in accounts.items()
    )


def _tells_dead_from_alive(column: pd.Series) -> bool:
    if column.dtype.kind != "O" or column.nunique() > _MOST_LABELS:
        return False
    states = [str(state_of(label)) for label in labels_of(column)]
    if not all(state.startswith(("dead", "alive")) for state in states):
        return False
    return any(state.startswith("dead") for state in states)
