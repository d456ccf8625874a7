"""qPCR results: an instrument's export with a row for each well, or a table of samples and genes."""

import re
from dataclasses import replace
from pathlib import Path

import pandas as pd
from anndata import AnnData

from pancfs._utils.errors import InputError, some
from pancfs._utils.files import PathLike
from pancfs.data.names import as_names, header_key
from pancfs.data.numbers import to_numbers
from pancfs.data.reference import LAST_CYCLE, UNDETERMINED, with_last_cycle
from pancfs.io.matrix import Matrix
from pancfs.io.tables import existing, read_table
from pancfs.io.workbooks import WORKBOOKS, read_sheets

_COLUMNS = {
    "sample": r"sample(_?(name|id))?",
    "gene": r"(target|detector|gene|assay)(_?name)?",
    "ct": r"c[tqpт]?(_?value)?",
}
_BLANK_WELL = r"(?i)(ntc|nrt|no[ _-]?(rt|template.*)|blank|water|h2o)([ _-]?\d+)?|"


def from_wells(expression: PathLike | pd.DataFrame | AnnData, sheet: str | None) -> pd.DataFrame | None:
    """Genes × samples, if the input has a row for each well. Wells without a template are left out.

    Replicates give the mean of the wells with a signal, or ``LAST_CYCLE`` if none has one.
    """
    for table in _tables(expression, sheet):
        columns = {
            role: name
            for role, pattern in _COLUMNS.items()
            for name in table.columns[::-1]
            if re.fullmatch(pattern, header_key(name))
        }
        if len(columns) == len(_COLUMNS):
            return _mean_cycles(*(table[name] for name in columns.values()))
    return None


def _tables(expression: PathLike | pd.DataFrame | AnnData, sheet: str | None) -> list[pd.DataFrame]:
    if isinstance(expression, AnnData | pd.DataFrame):
        return [expression] if isinstance(expression, pd.DataFrame) else []
    path: Path = existing(expression)
    if path.suffix.lower() in WORKBOOKS:
        return [table for name, table in read_sheets(path).items() if sheet in (None, name)]
    return [] if path.is_dir() or path.suffix.lower() == ".h5ad" else [read_table(path)]


def _mean_cycles(samples: pd.Series, genes: pd.Series, cells: pd.Series) -> pd.DataFrame:
    wells = pd.DataFrame({"sample": as_names(samples.fillna("")), "gene": as_names(genes.fillna(""))})
    wells["ct"] = with_last_cycle(cells.to_frame()).to_numpy(object)[:, 0]
    wells = wells[~wells["sample"].str.fullmatch(_BLANK_WELL) & (wells["gene"] != "")]
    cycles, text = to_numbers(wells["ct"].to_numpy(object), "The Ct column")
    if text.any():
        raise InputError(f'The Ct column holds {some(wells["ct"][text])}. Write a number or "Undetermined".')
    wells = wells.assign(ct=cycles, detected=pd.Series(cycles, wells.index).where(cycles < LAST_CYCLE))
    means = wells.groupby(["gene", "sample"], sort=False)[["detected", "ct"]].mean()
    return means["detected"].fillna(means["ct"].clip(upper=LAST_CYCLE)).unstack().rename_axis(columns=None)


def with_undetermined(matrix: Matrix) -> Matrix:
    """A table of samples and genes, with ``LAST_CYCLE`` in the cells that say there was no signal."""
    silent = matrix.words["text"].astype(str).str.match(UNDETERMINED).to_numpy(bool)
    for word in matrix.words[silent].itertuples():
        matrix.adata.X[word.row, word.column] = LAST_CYCLE
    return replace(matrix, words=matrix.words[~silent])
