"""A table of measurements as an AnnData, the way round that it is written. Text files are streamed."""

import io
import re
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv
from anndata import AnnData

from pancfs._utils.errors import InputError, some
from pancfs.data.events import is_missing
from pancfs.data.limits import check_size
from pancfs.data.names import as_names, header_key
from pancfs.data.numbers import decimal_mark, is_number, to_numbers
from pancfs.data.reference import UNDETERMINED
from pancfs.data.units import Units
from pancfs.io.options import Axis
from pancfs.io.sources import Source
from pancfs.io.tables import is_row_numbers
from pancfs.io.text import Layout, fit, is_comment, next_line, open_text, split

# Columns that describe a row, though they may hold numbers.
_DESCRIPTIVE = {
    *("", "id", "id_ref", "name", "gene", "geneid", "gene_id", "gene_name", "symbol", "gene_symbol"),
    *("hugo_symbol", "entrez", "entrezid", "entrez_id", "entrez_gene_id", "description", "probe", "probe_id"),
    *("chr", "chrom", "chromosome", "start", "end", "strand", "length", "gene_length", "effective_length"),
    *("effectivelength", "eff_length", "target_id", "transcript_id", "transcript_id_s"),
    *("genomic_coordinate", "sample", "sample_id", "sampleid", "patient", "patient_id"),
}
_NAMES_ROWS = re.compile(
    r"^(x|index|unnamed_0|rn|v1|)$|id|gene|probe|feature|entrez|name|sample|patient|case|donor"
)
_BLOCK = 4_000_000  # characters parsed at a time
_MOST_THREADS = 8
_MISSING = ["", "NA", "N/A", "#N/A", "NaN", "nan", "null", "NULL", "."]
_MOST_WORDS = 1_000_000  # cells of text among the numbers; clinical rows never need as many


def _no_words() -> pd.DataFrame:
    return pd.DataFrame(columns=["row", "column", "row_name", "column_name", "text"])


@dataclass(frozen=True)
class Matrix:
    """Measurements the way round that they are written, and what their form says about them.

    Attributes
    ----------
    samples_in, certain
        Where the format puts the samples, and whether it allows nothing else.
    words
        The cells that hold text, by position and by name. They are NaN in ``adata``.
    facts
        How many of the first rows are declared to describe the samples.
    """

    adata: AnnData
    samples_in: Axis | None = None
    known: Source | None = None
    certain: bool = False
    units: Units | None = None
    words: pd.DataFrame = field(default_factory=_no_words)
    facts: int = 0


def refuse_text(words: pd.DataFrame, source: str) -> None:
    for word in words.head(1).itertuples():
        if UNDETERMINED.match(str(word.text)):
            raise InputError(
                f'{source} holds {word.text!r}. For Ct values, say units="ct" and name the reference_genes '
                "(--units ct --reference-genes ACTB,TBP). Otherwise write NA."
            )
        raise InputError(
            f"{source}: row {word.row_name!r}, column {word.column_name!r} holds "
            f"{str(word.text)[:60]!r}, which is not a number. Correct it, or write NA if missing."
        )


def from_frame(frame: pd.DataFrame, source: str, *, labelled: bool = True) -> Matrix:
    """A DataFrame's numbers. Its rows are named by its index if ``labelled``, else by its first column."""
    check_size(source, *frame.shape)
    if frame.empty or frame.columns.nlevels > 1:
        raise InputError(f"{source} needs rows, and columns with one level of names.")
    if labelled:
        names = as_names(frame.index)
        frame = frame.copy(deep=False)
        frame.insert(0, frame.index.name or "", names.to_numpy(), allow_duplicates=True)
    header = as_names(frame.columns).tolist()
    is_text = np.array([kind.kind not in "fiu" for kind in frame.dtypes])
    head = np.full((min(len(frame), 100), len(header)), "0", object)
    head[:, is_text] = frame.iloc[:100, is_text].astype(str).to_numpy()
    described = _described(header, head.tolist(), source, labelled=labelled)
    notes = frame.iloc[:, described]
    cells = frame.iloc[:, ~described] if described[1:].any() else frame.iloc[:, 1:]  # a slice is no copy
    if is_text[~described].any():
        values, words = _numbers(cells.to_numpy(object), as_names(notes.iloc[:, 0]), cells.columns, source)
    else:
        values, words = cells.to_numpy(np.float32, na_value=np.nan, copy=True), _no_words()
    return Matrix(_assemble(values, notes, header, described, source), words=words)


def from_text(path: Path, layout: Layout, described: np.ndarray | None = None) -> Matrix:
    """A delimited file's numbers, parsed straight to float32 a block at a time.

    ``described`` marks the columns that hold no measurements, where the format says which they are.
    """
    source, header = str(path), layout.header
    head = [fit(row, len(header), source, pad=True) for row in layout.first_rows]
    if described is None:
        described = _described(header, head, source)
    if not head or described.all():
        raise InputError(f"{source} holds no measurements, only the columns {some(header)}.")
    cells = np.array(head, object)[:, ~described].ravel()
    mark = decimal_mark(cells[:: 1 + len(cells) // 5000], source)
    lines = pa.input_stream(path, compression=None).size() // (2 * len(layout.separator.join(head[-1])) + 2)
    check_size(source, lines, len(header) - 1)  # a low estimate, to refuse a huge file at once
    blocks, notes, rows = [], [], 0
    words: list[pd.DataFrame] = []
    for block, parsed in _ahead(
        lambda lines: _parse_quickly(lines, layout.separator, described, mark), _blocks(path, layout)
    ):
        try:
            values, text = parsed.result()
        except pa.ArrowInvalid:
            values, text, found = _parse_carefully(block, layout, described, source)
            if len(found):
                words.append(found.assign(row=found["row"] + rows))
            if sum(map(len, words)) > _MOST_WORDS:
                refuse_text(words[0], source)
        check_size(source, rows := rows + len(values), values.shape[1])
        blocks.append(values)
        notes.append(text)
    adata = _assemble(_join(blocks), pd.DataFrame(np.concatenate(notes)), header, described, source)
    return Matrix(adata, words=pd.concat(words, ignore_index=True) if words else _no_words())


def _described(
    header: list[str], head: list[list[str]], source: str, *, labelled: bool = False
) -> np.ndarray:
    """Which columns describe the rows instead of measuring them. The first of those names the rows."""
    described = np.zeros(len(header), bool)
    for position, name in enumerate(header):
        cells = [row[position] for row in head]
        measured = any(map(is_number, cells))
        if position == 0:  # names may be numbers, such as Entrez IDs
            described[0] = labelled or not all(map(is_number, cells)) or _NAMES_ROWS.search(header_key(name))
        elif name or not measured:  # a sample without a name is an error later
            described[position] = header_key(name) in _DESCRIPTIVE or not (
                measured or all(map(is_missing, cells))
            )
    if not described.any():
        raise InputError(
            f"{source} has no column of names: the first, {header[0]!r}, holds numbers. "
            "Add the names; if these numbers are IDs, call the column 'id'."
        )
    return described


def _blocks(path: Path, layout: Layout) -> Iterator[str]:
    size = max(_BLOCK, 500 * len(layout.header))  # many rows at a time, even if they are very long
    with open_text(path) as text:
        for _ in range(layout.lines):
            next_line(text, path)
        while block := text.read(size):
            yield block + next_line(text, path)


def _ahead(
    parse: Callable[[str], tuple[np.ndarray, np.ndarray]], blocks: Iterator[str]
) -> Iterator[tuple[str, Future]]:
    """Each block with its parsing, which threads begin a few blocks early."""
    threads = min(pa.cpu_count(), _MOST_THREADS)
    waiting: deque[tuple[str, Future]] = deque()
    with ThreadPoolExecutor(threads) as pool:
        for block in blocks:
            waiting.append((block, pool.submit(parse, block)))
            if len(waiting) > threads:
                yield waiting.popleft()
        yield from waiting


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
        pyarrow.csv.ReadOptions(column_names=names.tolist(), block_size=len(data) + 1, use_threads=False),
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
) -> tuple[np.ndarray, np.ndarray, pd.DataFrame]:
    """A block with comments, rare spellings or mistakes in it."""
    rows = [
        fit(row, len(described), source, pad=not any(layout.header[len(row) :]))
        for row in split(io.StringIO(block), layout.separator)
        if not is_comment(row) and row != layout.header
    ]
    cells = np.array(rows, object).reshape(len(rows), len(described))
    columns = pd.Index(layout.header)[~described]
    values, words = _numbers(cells[:, ~described], pd.Index(cells[:, described.argmax()]), columns, source)
    return values, cells[:, described], words


def _numbers(
    cells: np.ndarray, rows: pd.Index, columns: pd.Index, source: str
) -> tuple[np.ndarray, pd.DataFrame]:
    values, text = to_numbers(cells, source)
    row, column = np.nonzero(text)
    words = pd.DataFrame(
        {
            "row": row,
            "column": column,
            "row_name": rows[row],
            "column_name": columns[column],
            "text": cells[text],
        }
    )
    with np.errstate(over="ignore"):  # infinite values are reported later, by name
        return values.astype(np.float32), words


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
    untitled = len(titles) > 1 and header_key(titles[0]) in ("", "x", "unnamed_0")
    first = int(untitled and (is_row_numbers(names) or not names.any()))
    rest = {title: notes.iloc[:, at].to_numpy() for at, title in enumerate(titles) if at > first and title}
    adata = AnnData(values)
    adata.obs = pd.DataFrame(rest, adata.obs_names)
    rows = as_names(notes.iloc[:, 1]) if first else names
    adata.obs.index = rows.rename(titles[first] or None)  # set afterwards, since names may still repeat
    adata.var.index = pd.Index(header, dtype=object)[~described]
    return adata
