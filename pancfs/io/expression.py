"""Measurements from any source, turned so that the samples are in rows."""

import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from anndata import AnnData

from pancfs._utils.errors import InputError, some
from pancfs.data.endpoints import EVENT_WORDS, TIME_WORDS, words_of
from pancfs.data.genes import gene_keys
from pancfs.data.limits import check_size
from pancfs.data.names import as_names, header_key
from pancfs.data.numbers import is_number
from pancfs.io import gdc
from pancfs.io.clinical_names import are_clinical
from pancfs.io.geo import geo_samples
from pancfs.io.h5ad import read_h5ad
from pancfs.io.joining import count_known
from pancfs.io.long import MOST_LONG_COLUMNS, long_columns, pivot, read_long
from pancfs.io.matrix import Matrix, from_frame, from_text
from pancfs.io.options import Axis
from pancfs.io.single import from_sample_files, one_sample, sample_files, sample_name
from pancfs.io.sources import STAR, Source, recognise
from pancfs.io.tables import PARQUET, read_table
from pancfs.io.text import Layout, fit, frame_of, layout_of

_SAMPLE = re.compile(r"TCGA[-._]\w\w[-._]\w{4}|GSM\d+$|[SED]RR\d+$", re.IGNORECASE)
_FEATURE = re.compile(r"ENS[A-Z]*G\d{11}|cg\d{8}$")
_DECIMAL = re.compile(r"-?\d+[.,]\d+|0")
_SAMPLE_TITLES = {"sample", "samples", "sample_id", "sampleid", "patient", "patient_id", "barcode"}


def load(expression: Path | pd.DataFrame | AnnData, source: str) -> Matrix:
    """New measurements, the way round that the source is. Workbooks come through ``from_table``."""
    if isinstance(expression, AnnData):
        check_size(source, *expression.shape)
        return Matrix(expression.to_memory(copy=True), "rows")
    if isinstance(expression, pd.DataFrame):
        return from_table(expression, source, "sample")
    if expression.is_dir():
        return _from_folder(expression)
    if expression.suffix.lower() == ".h5ad":
        return Matrix(read_h5ad(expression), "rows")
    if expression.suffix.lower() in PARQUET:
        return from_table(read_table(expression), source, sample_name(expression))
    return _from_file(expression, source)


def from_table(table: pd.DataFrame, source: str, name: str, *, labelled: bool = True) -> Matrix:
    """A whole table's measurements. ``name`` is that of its sample, should it hold only one."""
    known = None
    if table.columns.nlevels == 1:
        header = as_names(table.columns)
        known = recognise(header)
        if columns := long_columns(table.head(100).set_axis(header, axis=1), known, source):
            return Matrix(
                pivot(table.set_axis(header, axis=1), columns, source), "columns", known, certain=True
            )
    return one_sample(replace(from_frame(table, source, labelled=labelled), known=known), name, source)


def _from_folder(folder: Path) -> Matrix:
    if not gdc.has_star_files(folder) and (files := sample_files(folder)):
        return from_sample_files(files)
    return Matrix(gdc.from_star_folder(folder), "columns", STAR, certain=True)


def _from_file(path: Path, source: str) -> Matrix:
    layout = layout_of(path)
    known = recognise(layout.header, "".join(layout.above[0][:1]) if layout.above else "")
    if known is STAR:
        sample = pd.DataFrame(index=[path.name.partition(".")[0]])
        return Matrix(gdc.from_star_files([path], sample), "columns", known)
    if known and known.shape == "gct":
        return replace(_from_gct(path, layout), known=known)
    if (
        known
        and known.shape == "two headers"
        and layout.first_rows
        and not any(map(is_number, layout.first_rows[0]))
    ):
        return _from_two_headers(path, layout, known)
    if (samples := geo_samples(layout)) is not None:
        return replace(_from_series(path, layout, samples, source), known=known)
    if _FEATURE.match(layout.header[0]) or all(map(_DECIMAL.fullmatch, layout.header[1:])):
        raise InputError(f"{source} has no header: add a first line that names the samples.")
    if len(layout.header) <= MOST_LONG_COLUMNS:
        head = frame_of(layout.header, layout.first_rows, path)
        if columns := long_columns(head, known, source):
            adata = pivot(read_long(path, layout, columns), columns, source)
            return Matrix(adata, "columns", known, certain=True)
    return one_sample(replace(from_text(path, layout), known=known), sample_name(path), source)


def _from_gct(path: Path, layout: Layout) -> Matrix:
    """Line 2 counts the genes, the samples and, from version 1.3, the describing columns and rows."""
    lines = [*layout.above, layout.header, *layout.first_rows]
    if len(lines) < 4:
        raise InputError(f"{path} holds no measurements.")
    counts, header, rows = lines[1], lines[2], lines[3:]
    sizes = [int(cell) for cell in counts if cell.isdecimal()]
    columns, facts = sizes[2:] if len(sizes) == 4 else (1, 0)
    layout = Layout(layout.separator, [], header, 3, [row for row in rows if row])
    matrix = from_text(path, layout, np.arange(len(header)) <= columns)
    return replace(matrix, samples_in="columns", facts=facts)


def _from_two_headers(path: Path, layout: Layout, known: Source) -> Matrix:
    """The second header row says what each of a sample's columns measures."""
    second, *rows = layout.first_rows
    keys = np.array([header_key(cell) for cell in fit(second, len(layout.header), str(path), pad=True)])
    wanted = next((key for key in known.values if key in keys), keys[1])
    described = keys != wanted
    described[0] = True
    header = [layout.header[0], *np.where(described, "", layout.header)[1:].tolist()]
    matrix = from_text(
        path, replace(layout, header=header, lines=layout.lines + 1, first_rows=rows), described
    )
    return replace(matrix, samples_in="columns", known=known)


def _from_series(path: Path, layout: Layout, samples: pd.DataFrame, source: str) -> Matrix:
    if not layout.first_rows:
        raise InputError(
            f"{source} describes {len(samples)} samples but holds no measurements, as is usual for RNA-seq. "
            "Give the series' count table as the expression, and this file as the clinical table."
        )
    matrix = from_text(path, layout)
    matrix.adata.var = samples.reindex(matrix.adata.var_names)
    return replace(matrix, samples_in="columns")


def find_samples(matrix: Matrix, ids: pd.DataFrame | None, genes: pd.Index | None, source: str) -> Axis:
    """Where the samples are: by the clinical ``ids``, the ``genes`` to expect, the format, or the names."""
    rows, columns, usual = matrix.adata.obs_names, matrix.adata.var_names, matrix.samples_in
    if ids is not None and not matrix.certain:
        in_rows, in_columns = _known_on_each(rows, columns, ids)
        if not in_rows and not in_columns:
            raise InputError(
                f"No ID of the clinical table is in {source}. Its columns are {some(columns, 3)}; "
                f"its rows are {some(rows, 3)}; the clinical IDs are {some(ids.iloc[:, 0], 3)}. "
                "Use the same IDs in both."
            )
        if min(in_rows, in_columns) < 0.8 * max(in_rows, in_columns):
            return "rows" if in_rows > in_columns else "columns"
        if usual is None:
            raise InputError(
                f"The clinical IDs match both the rows ({in_rows:,}) and the columns ({in_columns:,}) of "
                f"{source}. Say where the samples are with samples_in='rows' or 'columns', or rename them."
            )
    elif genes is not None and not matrix.certain:
        in_rows, in_columns = (gene_keys(genes).isin(gene_keys(names)).sum() for names in (rows, columns))
        if in_rows != in_columns:
            return "rows" if in_columns > in_rows else "columns"
    if usual is not None:
        return usual
    if _are(_SAMPLE, columns) or _are(_FEATURE, rows):
        return "columns"
    in_rows, in_columns = (
        are_clinical(names).mean() for names in (rows, columns.append(matrix.adata.obs.columns))
    )
    if not in_rows and 0 < in_columns < 0.5 and _has_outcome(columns.append(matrix.adata.obs.columns)):
        return "rows"
    titled = header_key(rows.name) in _SAMPLE_TITLES and len(rows) <= len(columns)
    return "rows" if titled or _are(_SAMPLE, rows) or _are(_FEATURE, columns) else "columns"


def _known_on_each(rows: pd.Index, columns: pd.Index, ids: pd.DataFrame) -> list[int]:
    """How many names of each axis are clinical IDs. Thousands of genes are ruled out by a sample of them."""
    likely = [count_known(names[:: 1 + len(names) // 1000], ids) > 0 for names in (rows, columns)]
    return [
        count_known(names, ids) if own or not any(likely) else 0
        for names, own in zip((rows, columns), likely, strict=True)
    ]


def _are(pattern: re.Pattern[str], names: pd.Index) -> bool:
    return 2 * sum(pattern.match(name) is not None for name in names[:200]) > len(names[:200])


def _has_outcome(names: pd.Index) -> bool:
    return any((TIME_WORDS | EVENT_WORDS | {"os", "survival"}) & set(words_of(name)) for name in names)
