"""The two inputs of ``pf.read``, opened: the measurements, and the clinical table if there is one."""

from dataclasses import dataclass
from pathlib import Path

import pandas as pd
from anndata import AnnData

from pancfs._utils.errors import InputError, some
from pancfs._utils.files import PathLike
from pancfs.io import gdc
from pancfs.io.clinical import patients_in_rows, with_plain_columns
from pancfs.io.expression import from_table, load
from pancfs.io.geo import unpack_characteristics
from pancfs.io.matrix import Matrix
from pancfs.io.sources import recognise
from pancfs.io.tables import existing
from pancfs.io.workbooks import WORKBOOKS, choose_sheet, clinical_sheets, expression_sheets, read_sheets


@dataclass(frozen=True)
class Inputs:
    """``source`` and ``origin`` are how errors speak of the ``matrix`` and of the clinical ``table``."""

    matrix: Matrix
    source: str
    table: pd.DataFrame | None
    origin: str

    @property
    def recognised(self) -> str | None:
        """The names of the sources that the files are known to come from."""
        sources = (self.matrix.known, None if self.table is None else recognise(self.table.columns))
        return " and ".join(dict.fromkeys(known.name for known in sources if known)) or None


def open_inputs(
    expression: PathLike | pd.DataFrame | AnnData, clinical: PathLike | pd.DataFrame | None, sheet: str | None
) -> Inputs:
    first = expression if isinstance(expression, pd.DataFrame | AnnData) else existing(expression)
    second = clinical if clinical is None or isinstance(clinical, pd.DataFrame) else existing(clinical)
    if isinstance(first, Path) and isinstance(second, Path) and first.is_file() and first.samefile(second):
        second = None
    source = str(expression) if isinstance(first, Path) else "The expression table"
    origin = str(clinical) if isinstance(second, Path) else "The clinical table"
    ours, theirs = _sheets(first), _sheets(second)
    wanted = _wanted_sheets(sheet, [*ours, *theirs])

    table = None
    if isinstance(second, pd.DataFrame):
        table = second
    elif second is not None and theirs:
        named = [name for name in theirs if name in wanted and name not in ours]
        candidates = named or clinical_sheets(theirs) or list(theirs)
        table = theirs[choose_sheet(candidates, wanted, "the clinical table", second)]
    elif second is not None:
        table = gdc.read_clinical(second)

    if isinstance(first, Path) and ours:
        candidates = expression_sheets(ours) or list(ours)
        if second is not None:
            candidates = [name for name in ours if name in wanted and name not in theirs] or candidates
        chosen = choose_sheet(candidates, wanted, "the measurements", first)
        matrix = from_table(ours.pop(chosen), source, first.stem, labelled=False)
        others = [name for name in ours if name in wanted]
        others = others or [name for name in clinical_sheets(ours) if name not in candidates]
        if second is None and others:
            name = choose_sheet(others, wanted, "the clinical table", first)
            table, origin = ours[name], f"{source}, sheet {name!r}"
    else:
        matrix = load(first, source)
    if table is None:
        return Inputs(matrix, source, None, source)
    table = patients_in_rows(with_plain_columns(table, origin), matrix.adata, origin)
    return Inputs(matrix, source, unpack_characteristics(table), origin)


def _sheets(given: object) -> dict[str, pd.DataFrame]:
    return read_sheets(given) if isinstance(given, Path) and given.suffix.lower() in WORKBOOKS else {}


def _wanted_sheets(sheet: str | None, names: list[str]) -> list[str]:
    if sheet is None:
        return []
    wanted = [sheet] if sheet in names else [name.strip() for name in str(sheet).split(",")]
    if not set(wanted) <= set(names):
        found = f"The sheets with a table are: {some(names, 20)}" if names else "Neither file is a workbook"
        raise InputError(f"There is no sheet {sheet!r}. {found}.")
    return wanted
