"""Whole tables, as they are in a file or a DataFrame: text, Excel, Parquet and GEO's sample lines."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import zip_longest
from pathlib import Path

import pandas as pd

from pancfs._utils.errors import InputError, warn
from pancfs.data.limits import check_size, check_text_cells
from pancfs.io.text import Layout, find_header, fit, is_comment, layout_of, rows_of

WORKBOOKS, PARQUET = (".xlsx", ".xlsm"), (".parquet", ".pq")
_EXPORT = {".xls": "xlsx", ".ods": "xlsx", ".rds": "text", ".rdata": "text", ".rda": "text", ".zip": "text"}


def existing(path: object) -> Path:
    """A user's path, which must exist and be of a kind that can be read."""
    if not isinstance(path, str) and not hasattr(path, "__fspath__"):
        raise InputError(f"Expected a path or a DataFrame, not a {type(path).__name__}.")
    file = Path(path).expanduser()
    if not file.exists():
        raise InputError(f"There is no file {path}.")
    if file.suffix.lower() in _EXPORT:
        raise InputError(
            f"{path}: {file.suffix} files can't be read. Save it as {_EXPORT[file.suffix.lower()]}."
        )
    return file


@contextmanager
def opening(path: Path, kind: str) -> Iterator[None]:
    """Turn whatever a library raises about a damaged file into an error that names the file."""
    try:
        yield
    except InputError:
        raise
    except Exception as error:
        raise InputError(f"{path} can't be read as {kind}: {error}") from error


def read_table(path: Path) -> pd.DataFrame:
    """A file's table. Text stays text, so that IDs keep their leading zeros."""
    if path.suffix.lower() in WORKBOOKS:
        return _workbook(path)
    if path.suffix.lower() in PARQUET:
        return _parquet(path)
    layout = layout_of(path)
    samples = geo_samples(layout)
    return _frame(layout.header, rows_of(path, layout), path) if samples is None else samples.reset_index()


def geo_samples(layout: Layout) -> pd.DataFrame | None:
    """The titles and characteristics of the samples, if the file is a GEO series matrix."""
    lines = [row for row in layout.above if row and row[0].startswith("!Sample_")]
    accessions = next((row[1:] for row in lines if row[0] == "!Sample_geo_accession"), None)
    if accessions is None:
        return None
    samples: dict[str, dict[str, str]] = {accession: {} for accession in accessions}
    for field, *cells in lines:
        for facts, cell in zip(samples.values(), cells, strict=False):
            if field.startswith("!Sample_characteristics") and ":" in cell:
                name, _, value = cell.partition(
                    ":"
                )  # one line may hold different facts for different samples
                facts[name.strip()] = value.strip()
            elif field in ("!Sample_title", "!Sample_source_name_ch1"):
                facts[field.removeprefix("!Sample_").removesuffix("_ch1")] = cell
    return pd.DataFrame(list(samples.values()), pd.Index(list(samples), name="geo_accession"))


def _frame(header: list[str], rows: Iterable[list[str]], path: Path) -> pd.DataFrame:
    body: list[list[str]] = []
    for row in rows:
        check_text_cells(str(path), len(body) * len(header))
        if row != header:
            body.append(fit(row, len(header), str(path), pad=True))
    return pd.DataFrame(body, columns=header, dtype=object)


def _workbook(path: Path) -> pd.DataFrame:
    import openpyxl

    sheets: dict[str, list[list[str]]] = {}
    with opening(path, "an Excel workbook"), path.open("rb") as file:
        cells = 0
        for sheet in openpyxl.load_workbook(file, read_only=True, data_only=True).worksheets:
            sheet.reset_dimensions()  # some programs write wrong ones
            rows = sheets[sheet.title] = []
            for row in sheet.iter_rows(values_only=True):
                check_text_cells(str(path), cells := cells + len(row))
                rows.append(["" if cell is None else str(cell).strip() for cell in row])
    sizes = {name: sum(sum(map(bool, row)) for row in rows) for name, rows in sheets.items()}
    name = max(sizes, key=lambda name: sizes[name])
    if sum(size > sizes[name] / 10 for size in sizes.values()) > 1:
        warn(f"{path} has several sheets. The largest, {name!r}, was read.")
    columns = filter(any, zip_longest(*sheets[name], fillvalue=""))
    rows = [list(row) for row in zip(*columns, strict=True)]
    start, header = find_header(rows[:100], str(path))
    return _frame(header, (row for row in rows[start + 1 :] if not is_comment(row)), path)


def _parquet(path: Path) -> pd.DataFrame:
    import pyarrow.parquet as pq

    with opening(path, "Parquet"):
        metadata = pq.read_metadata(path)
        check_size(str(path), metadata.num_rows, metadata.num_columns)
        return pd.read_parquet(path)


def is_row_numbers(names: pd.Index) -> bool:
    """Whether names just count the rows, from 0 or from 1."""
    return len(names) > 0 and names[0] in ("0", "1") and names.equals(_count(int(names[0]), len(names)))


def _count(first: int, length: int) -> pd.Index:
    return pd.Index([str(number) for number in range(first, first + length)], dtype=object)
