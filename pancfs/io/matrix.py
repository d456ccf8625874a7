"""A table of measurements as an AnnData, the way round that it is written. Text files are streamed."""

import io
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv
from anndata import AnnData

from pancfs.core.errors import InputError, some
from pancfs.core.events import is_missing
from pancfs.core.limits import check_size
from pancfs.core.names import as_names, header_key
from pancfs.io.numbers import decimal_mark, is_number, to_numbers
from pancfs.io.tables import is_row_numbers
from pancfs.io.text import Layout, fit, is_comment, next_line, open_text, split

# Columns that describe a row, though they may hold numbers.
_DESCRIPTIVE = {
    *("", "id", "id_ref", "name", "gene", "geneid", "gene_id", "gene_name", "symbol", "gene_symbol"),
    *("hugo_symbol", "entrez", "entrezid", "entrez_id", "entrez_gene_id", "description", "probe", "probe_id"),
    *("chr", "chrom", "chromosome", "start", "end", "strand", "length", "gene_length", "effective_length"),
    *("genomic_coordinate", "sample", "sample_id", "sampleid", "patient", "patient_id"),
}
_BLOCK = 4_000_000  # characters parsed at a time
_MISSING = ["", "NA", "N/A", "#N/A", "NaN", "nan", "null", "NULL", "."]


def from_frame(frame: pd.DataFrame, source: str, *, labelled: bool = True) -> AnnData:
    """A DataFrame's numbers. Its rows are named by its index if ``labelled``, else by its first column."""
    check_size(source, *frame.shape)
    if labelled:
        names = as_names(frame.index)
        frame = pd.concat(
            [pd.Series(names, name=frame.index.name or ""), frame.reset_index(drop=True)], axis=1
        )
    header = as_names(frame.columns).tolist()
    if isinstance(frame.columns[0], tuple):
        raise InputError(f"{source} has several levels of column names. Keep one.")
    is_text = np.array([kind.kind not in "fiu" for kind in frame.dtypes])
    head = np.full((min(len(frame), 100), len(header)), "0", object)
    head[:, is_text] = frame.iloc[:100, is_text].astype(str).to_numpy()
    described = _described(header, head.tolist())
    notes, cells = frame.iloc[:, described], frame.iloc[:, ~described]
    if is_text[~described].any():
        values = _checked(cells.to_numpy(object), as_names(notes.iloc[:, 0]), cells.columns, source)
    else:
        values = cells.to_numpy(np.float32, na_value=np.nan, copy=True)
    return _assemble(values, notes, header, described, source)


def from_text(path: Path, layout: Layout) -> AnnData:
    """A delimited file's numbers, parsed straight to float32 a block at a time."""
    source, header = str(path), layout.header
    head = [fit(row, len(header), source, pad=True) for row in layout.first_rows]
    described = _described(header, head)
    if not head or described.all():
        raise InputError(f"{source} holds no measurements, only the columns {some(header)}.")
    cells = np.array(head, object)[:, ~described].ravel()
    mark = decimal_mark(cells[:: 1 + len(cells) // 5000], source)
    lines = pa.input_stream(path, compression=None).size() // (2 * len(layout.separator.join(head[-1])) + 2)
    check_size(source, lines, len(header) - 1)  # a low estimate, to refuse a huge file at once
    blocks, notes, rows = [], [], 0
    for block in _blocks(path, layout):
        try:
            values, text = _parse_quickly(block, layout.separator, described, mark)
        except pa.ArrowInvalid:
            values, text = _parse_carefully(block, layout, described, source)
        check_size(source, rows := rows + len(values), values.shape[1])
        blocks.append(values)
        notes.append(text)
    return _assemble(_join(blocks), pd.DataFrame(np.concatenate(notes)), header, described, source)


def _described(header: list[str], head: list[list[str]]) -> np.ndarray:
    """Which columns describe the rows instead of measuring them."""
    described = np.ones(len(header), bool)
    for position, name in enumerate(header[1:], 1):
        cells = [row[position] for row in head]
        measured = any(map(is_number, cells))
        if measured and not name and position > 1:
            continue  # a sample without a name, which is an error later
        described[position] = header_key(name) in _DESCRIPTIVE or not (
            measured or all(map(is_missing, cells))
        )
    return described


def _blocks(path: Path, layout: Layout) -> Iterator[str]:
    size = max(_BLOCK, 500 * len(layout.header))  # many rows at a time, even if they are very long
    with open_text(path) as text:
        for _ in range(layout.lines):
            next_line(text, path)
        while block := text.read(size):
            yield block + next_line(text, path)


def _parse_quickly(
    block: str, separator: str, described: np.ndarray, mark: str
) -> tuple[np.ndarray, np.ndarray]:
    data = block.encode()
    names = np.arange(len(described)).astype(str)
    types = dict.fromkeys(names.tolist(), pa.float32()) | dict.fromkeys(
        names[described].tolist(), pa.string()
    )
    table = pyarrow.csv.read_csv(
        pa.py_buffer(data),
        pyarrow.csv.ReadOptions(column_names=names.tolist(), use_threads=False, block_size=len(data) + 1),
        pyarrow.csv.ParseOptions(delimiter=separator),
        pyarrow.csv.ConvertOptions(column_types=types, null_values=_MISSING, decimal_point=mark),
    )
    numbers = table.select(np.flatnonzero(~described).tolist()).combine_chunks().to_batches()
    if not numbers:
        raise pa.ArrowInvalid("no rows")
    text = np.column_stack([table[name].to_numpy() for name in names[described].tolist()])
    return numbers[0].to_tensor(null_to_nan=True, row_major=False).to_numpy(), text


def _parse_carefully(
    block: str, layout: Layout, described: np.ndarray, source: str
) -> tuple[np.ndarray, np.ndarray]:
    """A block with comments, rare spellings or mistakes in it."""
    rows = [
        fit(row, len(described), source, pad=not any(layout.header[len(row) :]))
        for row in split(io.StringIO(block), layout.separator)
        if not is_comment(row) and row != layout.header
    ]
    cells = np.array(rows, object).reshape(len(rows), len(described))
    columns = pd.Index(layout.header)[~described]
    return _checked(cells[:, ~described], pd.Index(cells[:, 0]), columns, source), cells[:, described]


def _checked(cells: np.ndarray, rows: pd.Index, columns: pd.Index, source: str) -> np.ndarray:
    values, text = to_numbers(cells, source)
    if text.any():
        row, column = np.argwhere(text)[0]
        raise InputError(
            f"{source}: row {rows[row]!r}, column {columns[column]!r} holds {str(cells[row, column])[:60]!r}, "
            "which is not a number. Correct it, or write NA if the value is missing."
        )
    with np.errstate(over="ignore"):  # infinite values are reported later, by name
        return values.astype(np.float32)


def _join(blocks: list[np.ndarray]) -> np.ndarray:
    """The blocks as one matrix, column by column in memory, so that its transpose needs no copy."""
    stop = sum(map(len, blocks))
    values = np.empty((stop, blocks[0].shape[1]), np.float32, order="F")
    while blocks:
        block = blocks.pop()
        values[stop - len(block) : stop] = block
        stop -= len(block)
    pa.default_memory_pool().release_unused()
    return values


def _assemble(
    values: np.ndarray, notes: pd.DataFrame, header: list[str], described: np.ndarray, source: str
) -> AnnData:
    """The values under their names, with the other describing columns in ``obs``."""
    if not values.size:
        raise InputError(f"{source} holds no measurements, only the columns {some(header)}.")
    titles = [name for name, flag in zip(header, described, strict=True) if flag]
    names = as_names(notes.iloc[:, 0])
    first = int(len(titles) > 1 and header_key(titles[0]) in ("", "x", "unnamed_0") and is_row_numbers(names))
    rest = {title: notes.iloc[:, at].to_numpy() for at, title in enumerate(titles) if at > first and title}
    adata = AnnData(values)
    adata.obs = pd.DataFrame(rest, adata.obs_names)
    rows = as_names(notes.iloc[:, 1]) if first else names
    return named(adata, rows.rename(titles[first] or None), pd.Index(header, dtype=object)[~described])


def named(adata: AnnData, rows: pd.Index, columns: pd.Index) -> AnnData:
    """``adata`` under these names, which may repeat."""
    adata.obs.index, adata.var.index = rows, columns
    return adata
