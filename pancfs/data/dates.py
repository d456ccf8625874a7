"""Follow-up that is given as calendar dates."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from pancfs._utils.errors import InputError, some
from pancfs.data.events import is_missing
from pancfs.data.names import header_key

DATE_ORDERS = {"day-first": "%d/%m/%Y", "month-first": "%m/%d/%Y"}
_YEAR_FIRST = r"^(\d{4})[-/.](\d\d?)[-/.](\d\d?)(?:[ T].*)?$"
_YEAR_LAST = r"^(\d\d?)[-/.](\d\d?)[-/.](\d{4}|\d\d)(?: .*)?$"
_NAMED_MONTH = r"^(\d\d?)[- ]([A-Za-z]{3})[a-z]*[- ](\d{4})$"
_ANY_DATE = re.compile(f"{_YEAR_FIRST}|{_YEAR_LAST}|{_NAMED_MONTH}")
#: What a date column's name holds, for the start, the last contact and death.
START, END, DIED = "diagnos|dx|surgery|operation|enrol|randomi|start", "last|follow|contact", "death|died|dod"


def holds_dates(column: pd.Series) -> bool:
    cells = (str(cell).strip() for cell in column.dropna() if not is_missing(cell))
    return _ANY_DATE.fullmatch(next(cells, "")) is not None


def date_columns(table: pd.DataFrame, words: str) -> list[str]:
    return [name for name in table if re.search(words, header_key(name)) and holds_dates(table[name])]


def refuse_dates_alone(table: pd.DataFrame, source: str, *, has_status: bool) -> None:
    """Which date starts the follow-up is the user's to say."""
    start, end, died = (date_columns(table, words)[:1] for words in (START, END, DIED))
    if start and end and (died or has_status):
        columns = ",".join(dict.fromkeys(start + end + died))
        raise InputError(
            f"{source} has dates, but no follow-up time. Name the dates of the start, of last contact and, "
            f"if it is apart, of death: time={columns!r} (--time; time_key= in pf.tl)."
        )


def days_since(table: pd.DataFrame, columns: Sequence[str], order: str | None, source: str) -> np.ndarray:
    """The days from the first column's date to each other's, with a row for each of those columns."""
    cells = pd.Series(table[list(columns)].to_numpy(object).T.ravel()).map(str).str.strip()
    cells = cells[~cells.map(lambda cell: cell == "NaT" or is_missing(cell))]
    readings = {name: _dates(cells, DATE_ORDERS[name]) for name in ([order] if order else DATE_ORDERS)}
    dates, *others = sorted(readings.values(), key=lambda reading: reading.isna().sum())
    if dates.isna().any():
        raise InputError(
            f"{source}: {some(map(repr, cells[dates.isna()].unique()))} in {some(columns)} can't be read as "
            "dates in the order of the rest. Write them like 2020-12-31."
        )
    if others and others[0].notna().all() and not others[0].equals(dates):
        raise InputError(
            f"{source}: in {some(columns)}, {cells[dates != others[0]].iloc[0]!r} could have the day or the "
            f"month first. Say which: time='{','.join(columns)},day-first', or month-first (--time)."
        )
    days = ((dates - pd.Timestamp(0)) / pd.Timedelta(days=1)).reindex(range(len(table) * len(columns)))
    start, *ends = days.to_numpy(float).reshape(len(columns), -1)
    return np.array(ends) - start


def _dates(cells: pd.Series, year_last: str) -> pd.Series:
    dates = pd.Series(pd.NaT, cells.index, "datetime64[ns]")
    forms = [(_YEAR_FIRST, "%Y/%m/%d"), (_NAMED_MONTH, "%d/%b/%Y"), (_YEAR_LAST, year_last)]
    for pattern, form in [*forms, (_YEAR_LAST, year_last.replace("Y", "y"))]:
        text = cells[cells.str.match(pattern)].str.replace(pattern, r"\1/\2/\3", regex=True)
        dates = dates.fillna(pd.to_datetime(text, format=form, errors="coerce"))
    return dates
