"""Whole tables, as they are in a file or a DataFrame: text, Excel, Parquet and GEO's sample lines."""

from pathlib import Path

import pandas as pd

from pancfs._utils.errors import InputError, some
from pancfs.data.limits import check_expansion, check_size
from pancfs.io.geo import geo_samples
from pancfs.io.text import frame_of, layout_of, opening, rows_of
from pancfs.io.workbooks import WORKBOOKS, read_sheets

PARQUET = (".parquet", ".pq")
_UNREADABLE = (".rds", ".rdata", ".rda", ".zip")


def existing(path: object) -> Path:
    """A user's path, which must exist and be of a kind that can be read."""
    if not isinstance(path, str) and not hasattr(path, "__fspath__"):
        raise InputError(f"Expected a path or a DataFrame, not a {type(path).__name__}.")
    file = Path(path).expanduser()
    if not file.exists():
        raise InputError(f"There is no file {path}.")
    if file.suffix.lower() in _UNREADABLE:
        raise InputError(f"{path}: {file.suffix} files can't be read. Save it as text.")
    return file


def read_table(path: Path) -> pd.DataFrame:
    """A file's table. Text stays text, so that IDs keep their leading zeros."""
    if path.suffix.lower() in WORKBOOKS:
        sheets = read_sheets(path)
        if len(sheets) > 1:
            raise InputError(f"{path} has several sheets with a table: {some(list(sheets))}. Keep one.")
        return next(iter(sheets.values()))
    if path.suffix.lower() in PARQUET:
        return _parquet(path)
    layout = layout_of(path)
    samples = geo_samples(layout)
    return frame_of(layout.header, rows_of(path, layout), path) if samples is None else samples.reset_index()


def _parquet(path: Path) -> pd.DataFrame:
    import pyarrow.parquet as pq

    with opening(path, "Parquet"):
        metadata = pq.read_metadata(path)
        check_size(str(path), metadata.num_rows, metadata.num_columns)
        check_expansion(str(path), 4 * metadata.num_rows * metadata.num_columns, path.stat().st_size)
        return pd.read_parquet(path)


def is_row_numbers(names: pd.Index) -> bool:
    """Whether names just count the rows, from 0 or from 1."""
    return len(names) > 0 and names[0] in ("0", "1") and names.equals(_count(int(names[0]), len(names)))


def _count(first: int, length: int) -> pd.Index:
    return pd.Index([str(number) for number in range(first, first + length)], dtype=object)
