"""The days of follow-up and the events that an endpoint's columns hold."""

import numpy as np
import pandas as pd

from pancfs._utils.errors import InputError, some
from pancfs.data.dates import days_since, holds_dates
from pancfs.data.endpoints import DAYS, OVERALL, UNNAMED, Endpoint, unit_of
from pancfs.data.events import Kind, parse_events
from pancfs.data.names import column as named_column
from pancfs.data.numbers import to_numbers

_KINDS: dict[str, Kind] = {OVERALL: "death", UNNAMED: "death", "disease-specific survival": "cancer death"}
_SHORTEST_MEDIAN, _LONGEST_MEDIAN, _LONGEST = 14, 25 * DAYS["years"], 100 * DAYS["years"]
_FEWEST_FOR_A_MEDIAN = 10


def follow_up(table: pd.DataFrame, endpoint: Endpoint, source: str) -> tuple[np.ndarray, np.ndarray]:
    """Each row's days of follow-up, and 1 or 0 for its event. What is missing, or is no time, is NaN."""
    days, status = as_written(table, endpoint, source)
    return np.where(is_invalid(days), np.nan, days), status


def as_written(table: pd.DataFrame, endpoint: Endpoint, source: str) -> tuple[np.ndarray, np.ndarray]:
    """``follow_up``, with the invalid times still in it."""
    if endpoint.start:
        columns = [endpoint.start, *endpoint.last_seen, endpoint.time]
        *seen, days = days_since(table, columns, endpoint.date_order, source)
    else:
        days = times_in(table, endpoint.time, source) * DAYS[endpoint.unit]
        seen = [
            times_in(table, name, source) * DAYS[unit_of(name) or endpoint.unit]
            for name in endpoint.last_seen
        ]
    if endpoint.event is None:
        status = np.where(np.isnan(days), 0.0, 1.0)
    else:
        column = named_column(table, endpoint.event, "the event status")
        try:
            status = parse_events(column, _KINDS.get(endpoint.name, "other"), endpoint.event_value).to_numpy()
        except InputError as error:
            raise InputError(f"{source}: {error}") from None
    latest: np.ndarray = np.fmax.reduce([days, *seen])
    return np.where(status == 1, days, latest), status


def is_invalid(days: np.ndarray) -> np.ndarray:
    """Negative, infinite, or longer than a life."""
    return (days < 0) | (days > _LONGEST)


def is_possible(days: np.ndarray) -> bool:
    """Whether a cohort of people can have this median follow-up."""
    days = days[np.isfinite(days) & (days > 0)]
    if len(days) < _FEWEST_FOR_A_MEDIAN:
        return not (len(days) and np.median(days) > _LONGEST)
    return bool(_SHORTEST_MEDIAN <= np.median(days) <= _LONGEST_MEDIAN)


def same_times(first: np.ndarray, second: np.ndarray, rounding: float = 2) -> np.ndarray:
    return np.isclose(first, second, rtol=0.05, atol=rounding)


def times_in(table: pd.DataFrame, name: str, source: str) -> np.ndarray:
    """A time column as numbers, in its own unit."""
    column = named_column(table, name, "the follow-up time")
    if column.dtype.kind == "m":
        return (column / pd.Timedelta(days=1)).to_numpy(np.float64)
    if column.dtype.kind in "fiu":
        return column.to_numpy(np.float64, na_value=np.nan)
    if holds_dates(column):
        raise InputError(
            f"{source}: {name!r} holds dates. Name the date that follow-up starts from too: "
            f"time='diagnosis date,{name}' (--time; time_key= in pf.tl)."
        )
    values, text = to_numbers(column.to_numpy(object), f"{source}, column {name!r}")
    if text.any():
        raise InputError(
            f"{source}: {name!r} must hold numbers, not {some(map(repr, column[text].unique()))} "
            f"for {some(column.index[text])}. Correct them, or write NA if they are missing."
        )
    return values
