"""Workbooks: their sheets as tables, and which sheet holds what."""

import re
import zipfile
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from pancfs._utils.errors import InputError, some
from pancfs.data.limits import check_expansion, check_text_cells
from pancfs.data.numbers import is_number
from pancfs.io.clinical_names import are_clinical
from pancfs.io.text import find_header, frame_of, is_comment, opening

WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")
_FILLED_CELL = re.compile(rb'\br="([A-Z]+)(\d+)"[^<>]*(?<!/)><(?!/)')


def read_sheets(path: Path) -> dict[str, pd.DataFrame]:
    """The table of each sheet that has one, as text."""
    with opening(path, "an Excel workbook"):
        _check_extent(path)
        grids = pd.read_excel(path, None, header=None, dtype=object, na_filter=False, engine="calamine")
    sheets = {}
    for name, grid in grids.items():
        grid = grid.fillna("") if grid.isna().any(axis=None) else grid
        cells = grid.loc[(grid != "").any(axis=1), (grid != "").any()].to_numpy()
        rows = [[str(cell).strip() for cell in row] for row in cells]
        if sum(not is_comment(row) for row in rows[:100]) > 1 and len(rows[0]) > 1:
            start, header = find_header(rows[:100], str(path))
            sheets[name] = frame_of(header, (row for row in rows[start + 1 :] if not is_comment(row)), path)
    if not sheets:
        raise InputError(f"{path} holds no table.")
    return sheets


def _check_extent(path: Path) -> None:
    """A sheet is held as a full rectangle, so one far cell can ask for more memory than there is."""
    if not zipfile.is_zipfile(path):
        return
    with zipfile.ZipFile(path) as archive:
        check_expansion(str(path), sum(part.file_size for part in archive.infolist()), path.stat().st_size)
        cells = 0
        for name in filter(re.compile(r"worksheets/[^/]+\.xml$").search, archive.namelist()):
            rows = columns = 0
            with archive.open(name) as sheet:
                tail = b""
                while chunk := sheet.read(2**22):
                    found = _FILLED_CELL.findall(tail + chunk)
                    tail = chunk[-200:]
                    rows = max([rows, *map(int, {row for _, row in found})])
                    columns = max([columns, *map(_column_number, {column for column, _ in found})])
                    check_text_cells(str(path), cells + rows * columns)
            cells += rows * columns


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(letters)))


def expression_sheets(sheets: dict[str, pd.DataFrame]) -> list[str]:
    """The sheets of numbers; if only some of those also have clinical columns, the others."""
    numeric = [name for name, table in sheets.items() if _numeric_share(table) > 0.6]
    return [name for name in numeric if name not in clinical_sheets(sheets)] or numeric


def clinical_sheets(sheets: dict[str, pd.DataFrame]) -> list[str]:
    """The sheets that name clinical columns, either way round."""
    return [
        name
        for name, table in sheets.items()
        if are_clinical(table.columns).any() or (table.shape[1] > 3 and are_clinical(table.iloc[:, 0]).any())
    ]


def _numeric_share(table: pd.DataFrame) -> float:
    cells = [cell for cell in table.iloc[:50, 1:].iloc[:, -50:].to_numpy().ravel() if cell]
    return float(np.mean([is_number(cell) for cell in cells])) if cells else 0.0


def choose_sheet(candidates: Sequence[str], wanted: Sequence[str], role: str, path: Path) -> str:
    """The only candidate, or the only one that is ``wanted``."""
    names = [name for name in candidates if name in wanted] or candidates
    if len(names) != 1:
        raise InputError(
            f"{path} has several sheets that could hold {role}: {some(names, 20)}. Choose with sheet= "
            "(--sheet); name two, with a comma between them, to choose for both tables."
        )
    return names[0]
