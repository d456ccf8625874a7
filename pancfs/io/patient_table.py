"""New patients' covariates, which need no follow-up."""

from pathlib import Path

import pandas as pd

from pancfs.io import gdc
from pancfs.io.clinical import find_rows, merge_repeats, typed, with_plain_columns
from pancfs.io.joining import choose_ids, id_columns, join_names
from pancfs.io.tables import existing


def covariates_for(obs: pd.DataFrame, path: Path, id_column: str | None) -> pd.DataFrame:
    """A clinical file's rows under the names of the samples in ``obs``, joined as ``pf.read`` joins them."""
    source = str(path)
    table = with_plain_columns(gdc.read_clinical(existing(path)), source)
    ids = id_columns(table, id_column)
    names = join_names(obs, ids)
    table = table.set_axis(pd.Index(ids[choose_ids(names, ids, source)]).rename(None))
    rows = find_rows(names, table.index)[0]
    table = merge_repeats(typed(table[table.index.isin(rows[rows != ""])], source), source)
    return table.reindex(rows).set_axis(obs.index)
