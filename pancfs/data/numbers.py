"""Numbers in table cells, with a decimal point or a decimal comma."""

import re
import unicodedata
from collections.abc import Iterable

import numpy as np
import pandas as pd

from pancfs._utils.errors import InputError
from pancfs.data.events import is_missing

_MARKED = re.compile(r"[+-]?\d*[.,][\d.,]+(?:[eE][+-]?\d+)?")
_ONE_GROUP = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")
_GROUPED = {
    ".": re.compile(r"[+-]?[1-9]\d{0,2}(?:[,'’\s]\d{3})+(?:\.\d*)?"),
    ",": re.compile(r"[+-]?[1-9]\d{0,2}(?:[.'’\s]\d{3})+(?:,\d*)?"),
}
_NUMBER = {
    mark: re.compile(rf"[+-]?(?:(?:\d+[{mark}]?\d*|[{mark}]\d+)(?:e[+-]?\d+)?|inf|infinity)", re.IGNORECASE)
    for mark in ".,"
}


def is_number(cell: str) -> bool:
    """Whether a cell is a number under either decimal mark."""
    return not (np.isnan(_number(cell, ".")) and np.isnan(_number(cell, ",")))


def decimal_mark(cells: Iterable[str], source: str) -> str:
    """The decimal mark of these cells. It is an error if ``1,234`` could as well be a thousand and more."""
    cells = list(cells)
    marked = [cell for cell in cells if _MARKED.fullmatch(cell)]
    telling = [cell for cell in marked if not _ONE_GROUP.fullmatch(cell)]
    if telling:
        commas = sum(np.isnan(_number(cell, ".")) and not np.isnan(_number(cell, ",")) for cell in telling)
        return "," if 2 * commas > len(telling) else "."
    if marked and max((len(cell) for cell in cells if cell.isdigit()), default=0) == 3:
        raise InputError(
            f"{source}: {marked[0]!r} could hold a decimal mark or a thousands separator. "
            "Save the numbers without thousands separators."
        )
    return "," if marked and "," in marked[0] else "."


def to_numbers(cells: np.ndarray, source: str, mark: str | None = None) -> tuple[np.ndarray, np.ndarray]:
    """The cells as float64, with NaN where missing, and a mask of the cells that hold other text."""
    codes, labels = pd.factorize(cells.ravel())
    texts = [label.strip() for label in labels if isinstance(label, str)]
    mark = mark or decimal_mark(texts, source)
    values = np.array([*(_number(label, mark) for label in labels), np.nan])
    text = np.zeros(len(values), bool)
    unread = np.flatnonzero(np.isnan(values[:-1]))
    text[unread] = [not is_missing(labels[position]) for position in unread]
    return values[codes].reshape(cells.shape), text[codes].reshape(cells.shape)


def _number(cell: object, mark: str) -> float:
    if isinstance(cell, int | float | np.integer | np.floating):
        return float(cell)
    text = unicodedata.normalize("NFKC", str(cell)).strip().replace("−", "-")
    if _GROUPED[mark].fullmatch(text):
        text = re.sub(rf"[^\d{mark}+-]", "", text)
    return float(text.replace(",", ".")) if _NUMBER[mark].fullmatch(text) else np.nan
