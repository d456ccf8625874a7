"""Delimited text: opening it, and finding the table in it."""

import csv
import io
import re
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import TextIO

import charset_normalizer
import pandas as pd
import pyarrow as pa

from pancfs._utils.errors import InputError
from pancfs.data.events import is_missing
from pancfs.data.limits import LONGEST_LINE, check_expansion, check_text_cells
from pancfs.data.numbers import is_number

SEPARATORS = "\t;, |"
_HEAD_LINES, _HEAD_CHARACTERS, _MOST_COMMENTS = 100, 300_000, 5000
_USUAL_EXPANSION = 20  # compressed tables of measurements stay well under this


@dataclass(frozen=True)
class Layout:
    """Where a file's table is: its ``header`` follows the rows ``above``, and ends on line ``lines``."""

    separator: str
    above: list[list[str]]
    header: list[str]
    lines: int
    first_rows: list[list[str]]


@contextmanager
def opening(path: Path, kind: str) -> Iterator[None]:
    """Turn whatever a library raises about a damaged file into an error that names the file."""
    try:
        yield
    except InputError:
        raise
    except Exception as error:
        raise InputError(f"{path} can't be read as {kind}: {error}") from error


@contextmanager
def open_text(path: Path) -> Iterator[TextIO]:
    """A text file, compressed or not. What goes wrong while it is read becomes an error that names it."""
    try:
        with pa.input_stream(path) as stream:
            guess = charset_normalizer.from_bytes(
                stream.read(2**20), cp_isolation=["utf_8", "utf_16", "cp1252"]
            )
        fitting = [match.encoding for match in guess]  # nearly any bytes fit cp1252, UTF-8's among them
        encoding = "utf-8-sig" if not fitting or "utf_8" in fitting else fitting[0]
        with io.TextIOWrapper(pa.input_stream(path, buffer_size=2**20), encoding) as text:
            yield text
    except (OSError, UnicodeError, csv.Error) as error:
        raise InputError(
            f"{path} can't be read as a text table ({error}). If it is not damaged, save it as UTF-8 text."
        ) from error


def next_line(text: TextIO, path: Path) -> str:
    line = text.readline(LONGEST_LINE)
    if len(line) == LONGEST_LINE:
        raise InputError(f"{path} has a line of over {LONGEST_LINE:,} characters, which is the limit.")
    return line


def split(lines: Iterable[str], separator: str) -> Iterator[list[str]]:
    """Each row's cells, without stray spaces."""
    if separator == " ":
        lines = (line.strip() for line in lines)
    for row in csv.reader(lines, delimiter=separator, skipinitialspace=True):
        yield [cell.strip() for cell in row]


def is_comment(row: list[str]) -> bool:
    """Whether a row is empty, or starts with ``#`` or with GEO's ``!``."""
    return not any(row) or (row[0].startswith(("#", "!")) and row[0] != "#N/A")


def _check_unpacked_size(path: Path) -> None:
    """Unpack, keeping nothing, for as long as the file expands far more than measurements do."""
    with opening(path, "a text table"), pa.input_stream(path) as plain:
        unpacked, packed = 0, path.stat().st_size
        if not isinstance(plain, pa.CompressedInputStream):
            return
        while chunk := plain.read(2**20):
            check_expansion(str(path), unpacked := unpacked + len(chunk), packed)
            sample = chunk[-(2**16) :]
            if unpacked > 2**21 and len(sample) < _USUAL_EXPANSION * len(zlib.compress(sample, 1)):
                return


def layout_of(path: Path) -> Layout:
    _check_unpacked_size(path)
    lines: list[str] = []
    table: list[str] = []
    with open_text(path) as text:
        while len(table) < _HEAD_LINES and (len(table) < 6 or sum(map(len, table)) < _HEAD_CHARACTERS):
            if len(lines) > _MOST_COMMENTS or not (line := next_line(text, path)):
                break
            lines.append(line)
            if line.strip(SEPARATORS + '"\n') and not line.lstrip('"').startswith(("#", "!")):
                table.append(line)
        separator = _separator(table, path)
        rows = [next(split([line], separator)) for line in lines]
    start, header = find_header(rows, str(path))
    body = [row for row in rows[start + 1 :] if not is_comment(row)]
    return Layout(separator, rows[:start], header, start + 1, body)


def rows_of(path: Path, layout: Layout) -> Iterator[list[str]]:
    """The rows below the header."""
    with open_text(path) as text:
        lines = islice(iter(lambda: next_line(text, path), ""), layout.lines, None)
        yield from (row for row in split(lines, layout.separator) if not is_comment(row))


def _separator(table: list[str], path: Path) -> str:
    sniffer = csv.Sniffer()
    sniffer.preferred = list(SEPARATORS)
    middle = table[len(table) // 2 : -1][:10] or table[-1:]  # clear of titles and footnotes
    try:
        return sniffer.sniff(re.sub(r'"[^"\n]*"', "x", "".join(middle)), SEPARATORS).delimiter
    except csv.Error:
        raise InputError(
            f"{path} holds no table: it needs a header, and rows with the same number of cells, "
            "separated by tabs, commas or semicolons."
        ) from None


def find_header(rows: list[list[str]], source: str) -> tuple[int, list[str]]:
    """The header's position among a table's first rows, and a name for each column."""
    positions = [position for position, row in enumerate(rows) if not is_comment(row)]
    if not positions:
        raise InputError(f"{source} holds no table.")
    filled = {position: sum(map(bool, rows[position])) for position in positions}
    width = Counter(len(rows[position]) for position in reversed(positions)).most_common(1)[0][0]
    numeric = any(map(is_number, rows[positions[-1]][1:] + rows[positions[len(positions) // 2]][1:]))
    fullest = max(filled.values())
    for start, below in zip(positions, [*positions[1:], None], strict=True):
        if below is None or filled[start] == fullest:
            break
        title = filled[start] < filled[below] and numeric and _all_words(rows[below])
        title = title and len(set(rows[below])) > filled[below] / 2  # a row of labels, such as sex, repeats
        if 2 * filled[start] >= fullest and not title:
            break
    above = rows[start - 1] if start else []
    if len(above) == width and above[0].startswith("#") and _all_words(above) and not _all_words(rows[start]):
        return start - 1, [above[0].lstrip("# "), *above[1:]]
    header = rows[start]
    closed = all(not rows[position][-1] for position in positions if position > start)
    if len(header) == width - 1 and not closed:  # R's write.table has no name for the row names
        header = ["", *header]
    return start, header + [""] * (width - len(header))


def _all_words(row: list[str]) -> bool:
    cells = [cell for cell in row if cell]
    return len(cells) > 1 and not any(is_number(cell) or is_missing(cell) for cell in cells)


def fit(row: list[str], width: int, source: str, *, pad: bool) -> list[str]:
    """A row of ``width`` cells. Empty cells at its end may go, and be added if ``pad``."""
    if any(row[width:]) or (len(row) < width and not pad):
        raise InputError(
            f"{source}: the row of {row[0][:60]!r} has {len(row):,} cells, but the header has {width:,}. "
            "The file may be cut short, or a cell may hold the separator without quotes."
        )
    return row[:width] + [""] * (width - len(row))


def frame_of(header: list[str], rows: Iterable[list[str]], path: Path) -> pd.DataFrame:
    body: list[list[str]] = []
    for row in rows:
        check_text_cells(str(path), len(body) * len(header), len(body))
        if row != header:
            body.append(fit(row, len(header), str(path), pad=True))
    return pd.DataFrame(body, columns=header, dtype=object)
