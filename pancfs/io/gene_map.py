"""``gene_map=``: a table of IDs and symbols, in any order of columns, or a GEO platform table."""

from pathlib import Path

import pandas as pd

from pancfs._utils.errors import InputError, some
from pancfs._utils.files import PathLike
from pancfs.data.gene_ids import (
    SEVERAL,
    SYMBOLS,
    TYPE_HEADERS,
    cells_of,
    hold_symbols,
    id_kind,
    symbol_column,
)
from pancfs.data.genes import gene_keys
from pancfs.data.limits import check_text_cells
from pancfs.data.names import as_names, columns_named
from pancfs.io.tables import PARQUET, WORKBOOKS, existing, read_table
from pancfs.io.text import next_line, open_text, split

_LONGEST_ID = 60
_ASSIGNMENT = "gene_assignment"  # Affymetrix: "transcript // symbol // title /// transcript // ..."


def mapped_genes(names: pd.Index, gene_map: PathLike | pd.DataFrame, source: str) -> pd.DataFrame | None:
    """For each name: its ``symbol`` or "", whether it has ``several``, and any ``gene_type``.

    None if the names are symbols that the map has nothing to add to: one map may serve several cohorts.
    """
    table = _table(gene_map)
    keys = gene_keys(names)
    column_keys = {name: gene_keys(pd.Index(table[name])) for name in table}
    shared = pd.Series({name: keys.isin(known).sum() for name, known in column_keys.items()})
    symbols = symbol_column(table)
    are_symbols = id_kind(names) == SYMBOLS
    if symbols is not None and len(table.columns) > 2:
        ids = shared.drop(symbols).idxmax()
        if are_symbols and shared[ids] <= shared[symbols]:
            return None
    else:
        ids = shared.idxmax()
        others = [name for name in table if name != ids and hold_symbols(table[name])]
        if are_symbols and not (shared[ids] and others):
            return None
        symbols = max(others, key=lambda name: table[name].nunique(), default=None)
    if symbols is None or not shared[ids]:
        examples = "; ".join(some(table[name][1:3]) for name in table.columns[:4])
        raise InputError(
            f"gene_map= needs a column of the {id_kind(names)} of {source} ({some(names[:3])}) and a column "
            f"of gene symbols. Its columns hold: {examples}."
        )
    pairs = pd.DataFrame({"id": column_keys[ids], "symbol": [SEVERAL.split(cell) for cell in table[symbols]]})
    pairs = pairs.explode("symbol").drop_duplicates()
    genes = pairs[pairs["symbol"] != ""].groupby("id")["symbol"]
    several = genes.size().reindex(keys, fill_value=0) > 1
    mapped = pd.DataFrame({"symbol": genes.first().reindex(keys, fill_value=""), "several": several})
    for name in columns_named(table, TYPE_HEADERS)[:1]:
        mapped["gene_type"] = table[name].groupby(column_keys[ids]).first().reindex(keys, fill_value="")
    return mapped


def _table(gene_map: PathLike | pd.DataFrame) -> pd.DataFrame:
    """The map as text. Its header is also its first row, as it may have none."""
    if isinstance(gene_map, pd.DataFrame):
        table = (
            gene_map
            if isinstance(gene_map.index, pd.RangeIndex)
            else gene_map.reset_index(allow_duplicates=True)
        )
    else:
        path = existing(gene_map)
        table = read_table(path) if path.suffix.lower() in (*WORKBOOKS, *PARQUET) else _text_table(path)
    if table.shape[1] < 2 or table.empty:
        raise InputError("gene_map= needs a table with two columns or more: the IDs, and their gene symbols.")
    table = table.set_axis(as_names(table.columns), axis=1)
    table = table.loc[:, ~table.columns.duplicated()]
    if not isinstance(gene_map, pd.DataFrame):
        table = pd.concat([table.columns.to_frame().T, table])
    table = table.reset_index(drop=True).apply(cells_of)
    for name in columns_named(table, [_ASSIGNMENT]):
        table["symbol"] = table[name].str.findall(r"(?:^|/// )[^/]+ // ([^/ ]+)").str.join(" /// ")
    return table.loc[:, table.head(1000).map(len).median() <= _LONGEST_ID]  # without sequences and GO terms


def _text_table(path: Path) -> pd.DataFrame:
    """The lines that are not GEO's notes (``^``, ``!``, ``#name = meaning``), up to the table's end."""
    lines: list[str] = []
    characters = 0
    with open_text(path) as text:
        for line in iter(lambda: next_line(text, path), ""):
            if line.startswith("!platform_table_end"):
                break
            is_note = line.startswith(("^", "!")) or (line.startswith("#") and "\t" not in line.strip())
            if line.strip() and not is_note:
                lines.append(line)
                characters += len(line)
                check_text_cells(str(path), len(lines) + characters // _LONGEST_ID)
        separator = next((mark for mark in "\t,;" if lines and mark in lines[0]), " ")
        header, *rows = list(split(lines, separator)) or [[]]
    table = pd.DataFrame(rows, dtype=object)
    if table.shape[1] == len(header) + 1:  # R's row names
        header = ["", *header]
    return table.reindex(columns=range(len(header))).set_axis(header, axis=1)
