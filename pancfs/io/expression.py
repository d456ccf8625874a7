"""Measurements from any source, turned so that the samples are in rows."""

import re
from pathlib import Path

import anndata
import pandas as pd
from anndata import AnnData

from pancfs._utils.errors import InputError, some
from pancfs.data.genes import gene_keys
from pancfs.data.limits import MOST_SAMPLES, check_size
from pancfs.data.names import header_key
from pancfs.io import gdc
from pancfs.io.joining import count_known
from pancfs.io.matrix import from_frame, from_text
from pancfs.io.options import Axis
from pancfs.io.tables import PARQUET, WORKBOOKS, geo_samples, opening, read_table
from pancfs.io.text import layout_of

_SAMPLE = re.compile(r"TCGA[-._]\w\w[-._]\w{4}|GSM\d+$|[SED]RR\d+$", re.IGNORECASE)
_FEATURE = re.compile(r"ENS[A-Z]*G\d{11}|cg\d{8}$")
_DECIMAL = re.compile(r"-?\d+[.,]\d+|0")
_SAMPLE_TITLES = {"sample", "samples", "sample_id", "sampleid", "patient", "patient_id", "barcode"}


def load(expression: Path | pd.DataFrame | AnnData, source: str) -> tuple[AnnData, Axis | None]:
    """A new AnnData the way round that the source is, and where its format puts the samples, if it does."""
    if isinstance(expression, AnnData):
        check_size(source, *expression.shape)
        return expression.to_memory(copy=True), "rows"
    if isinstance(expression, pd.DataFrame):
        return from_frame(expression, source), None
    suffix = expression.suffix.lower()
    if expression.is_dir():
        return gdc.from_star_folder(expression), "columns"
    if suffix == ".h5ad":
        with opening(expression, "an h5ad file"):
            backed = anndata.read_h5ad(expression, backed="r")
            shape = backed.shape
            backed.file.close()
            check_size(source, *shape)
            return anndata.read_h5ad(expression), "rows"
    if suffix in (*WORKBOOKS, *PARQUET):
        return from_frame(read_table(expression), source, labelled=suffix in PARQUET), None
    layout = layout_of(expression)
    if gdc.is_star(layout.header):
        sample = pd.DataFrame(index=[expression.name.partition(".")[0]])
        return gdc.from_star_files([expression], sample), "columns"
    samples = geo_samples(layout)
    if samples is None:
        if _FEATURE.match(layout.header[0]) or all(map(_DECIMAL.fullmatch, layout.header[1:])):
            raise InputError(f"{source} has no header: add a first line that names the samples.")
        return from_text(expression, layout), None
    if not layout.first_rows:
        raise InputError(
            f"{source} describes {len(samples)} samples but holds no measurements, as is usual for RNA-seq. "
            "Give the series' count table as the expression, and this file as the clinical table."
        )
    adata = from_text(expression, layout)
    adata.var = samples.reindex(adata.var_names)
    return adata, "columns"


def find_samples(
    adata: AnnData, usual: Axis | None, ids: pd.DataFrame | None, genes: pd.Index | None, source: str
) -> Axis:
    """Where the samples are: by the clinical ``ids``, the ``genes`` to expect, the format, or the names."""
    rows, columns = adata.obs_names, adata.var_names
    if ids is not None:
        in_rows, in_columns = (
            count_known(names, ids) * (len(names) <= MOST_SAMPLES) for names in (rows, columns)
        )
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
    elif genes is not None:
        in_rows, in_columns = (gene_keys(genes).isin(gene_keys(names)).sum() for names in (rows, columns))
        if in_rows != in_columns:
            return "rows" if in_columns > in_rows else "columns"
    if usual is not None:
        return usual
    if _are(_SAMPLE, columns) or _are(_FEATURE, rows):
        return "columns"
    titled = header_key(rows.name) in _SAMPLE_TITLES and len(rows) <= len(columns)
    return "rows" if titled or _are(_SAMPLE, rows) or _are(_FEATURE, columns) else "columns"


def _are(pattern: re.Pattern[str], names: pd.Index) -> bool:
    return 2 * sum(pattern.match(name) is not None for name in names[:200]) > len(names[:200])
