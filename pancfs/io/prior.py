"""Outside evidence, as users give it: cohorts, tables of z statistics by gene, and TCGA projects."""

import os
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TypeAlias

import numpy as np
import pandas as pd
from anndata import AnnData

import pancfs
from pancfs._utils.errors import InputError, some
from pancfs._utils.files import PathLike
from pancfs._utils.progress import quiet
from pancfs.data.names import as_names
from pancfs.data.numbers import to_numbers
from pancfs.io._read import read
from pancfs.io.tables import existing, read_table

Source: TypeAlias = (
    AnnData | pd.Series | pd.DataFrame | Mapping[str, float] | PathLike | tuple[PathLike, PathLike]
)
Prior: TypeAlias = Mapping[str, Source] | Sequence[Source] | Source
_PROJECT = re.compile(r"(TCGA-)?[A-Z]{2,4}", re.IGNORECASE)
_LARGEST_Z = 100


def read_prior(prior: Prior) -> dict[str, AnnData | pd.DataFrame]:
    """Each source by name: a cohort, or z statistics as genes × columns."""
    if isinstance(prior, Mapping) and not any(
        isinstance(value, int | float | np.number) for value in prior.values()
    ):
        named = {str(name): source for name, source in prior.items()}
    else:
        sources = prior if isinstance(prior, list) else [prior]
        names = [_name(source) for source in sources]
        named = {
            name if names.count(name) == 1 else f"{name} {place + 1}": sources[place]
            for place, name in enumerate(names)
        }
    return {name: _load(name, source) for name, source in named.items()}


def _name(source: object) -> str:
    if isinstance(source, tuple):
        return Path(source[0]).absolute().parent.name + " " + _name(source[0])
    return (
        Path(source).name.partition(".")[0] if isinstance(source, str | os.PathLike) else "outside evidence"
    )


def _load(name: str, source: object) -> AnnData | pd.DataFrame:
    if isinstance(source, AnnData):
        return source
    if isinstance(source, tuple | list) and len(source) == 2:
        with quiet():
            return read(*source)
    if isinstance(source, Mapping | pd.Series):
        return _statistics(name, pd.Series(source).to_frame("z"))
    if isinstance(source, pd.DataFrame):
        return _statistics(name, source)
    if not isinstance(source, str | os.PathLike):
        raise InputError(f"prior: {name} must be a cohort, z statistics by gene, a file or a TCGA project.")
    path, columns = str(source), ""
    if not Path(path).expanduser().exists():
        if _PROJECT.fullmatch(path):
            return pancfs.datasets.tcga(path)
        if ":" in path:
            path, _, columns = path.rpartition(":")
    if path.endswith(".h5ad"):
        return _load(name, (path, None))
    return _chosen(_statistics(name, read_table(existing(path))), columns, name)


def _statistics(name: str, table: pd.DataFrame) -> pd.DataFrame:
    """The columns of signed numbers, by gene. IDs, p-values and hazard ratios have one sign, and are left."""
    if isinstance(table.index, pd.RangeIndex) and len(table.columns):
        table = table.set_index(table.columns[0])
    columns = {}
    for title, cells in table.items():
        values, text = to_numbers(cells.to_numpy(object), f"{name}, column {title!r}")
        if text.mean() < 0.1 and (values < 0).any() and (values > 0).any():
            columns[str(title)] = np.where(np.abs(values) <= _LARGEST_Z, values, np.nan)
    if not columns:
        raise InputError(
            f"prior: {name} has no column of z statistics, which are positive for genes that go with worse "
            f"survival and negative for the others. Its columns are: {some(table.columns, 10)}. A cohort "
            "needs its clinical table too."
        )
    return pd.DataFrame(columns, as_names(table.index)).groupby(level=0).mean()


def _chosen(table: pd.DataFrame, columns: str, name: str) -> pd.DataFrame:
    """The columns of ``FILE:A,B``, or all but those of ``FILE:-A,B``."""
    wanted = [title.strip() for title in columns.removeprefix("-").split(",") if title.strip()]
    if unknown := [title for title in wanted if title not in table]:
        raise InputError(f"prior: {name} has no column {some(unknown)}. It has: {some(table.columns, 40)}.")
    return table[wanted] if wanted and not columns.startswith("-") else table.drop(columns=wanted)
