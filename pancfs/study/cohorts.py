"""A study's inputs, from files or from memory."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, TypeAlias

import pandas as pd
from anndata import AnnData

from pancfs._utils.errors import InputError, some
from pancfs._utils.files import PathLike
from pancfs.data.names import columns_named, header_key
from pancfs.io import read

Table: TypeAlias = PathLike | pd.DataFrame | AnnData
Other: TypeAlias = AnnData | tuple[Table, Any]
Others: TypeAlias = Mapping[str, Other] | Sequence[Other]
_GENERIC = ("expression", "counts", "data", "matrix", "expr", "results")
_RESULTS = ("signature", "ranking", "validation", "cox", "deg", "key_genes", "enrich", "table_one", "km_scan")


def load(expression: Table, clinical: Any = None, **options: Any) -> AnnData:
    """``pf.read``, without the results of any earlier study. An AnnData that it made is only copied."""
    settled = clinical is None and not any(options.values())
    if settled and isinstance(expression, AnnData) and "pancfs" in expression.uns:
        adata = expression.to_memory(copy=True)
    else:
        adata = read(expression, clinical, **options)
    for key in _RESULTS:
        adata.uns.pop(key, None)
    return adata


def load_others(others: Others | None, **options: Any) -> dict[str, AnnData]:
    """Other cohorts by name. One given without a name is called after its file, or that file's folder."""
    named = others.items() if isinstance(others, Mapping) else [(name_of(it), it) for it in others or ()]
    cohorts: dict[str, AnnData] = {}
    for name, other in named:
        unique = f"{name} {len(cohorts) + 1}" if name in cohorts else name
        cohorts[unique] = load(other) if isinstance(other, AnnData) else load(*other, **options)
        require_survival(cohorts[unique], unique)
    return cohorts


def name_of(cohort: Any) -> str:
    source = cohort[0] if isinstance(cohort, tuple | list) else cohort
    if not isinstance(source, str | Path):
        return "cohort"
    path = Path(source).absolute()
    stem = path.name.partition(".")[0]
    return path.parent.name if stem.lower() in _GENERIC else stem


def require_survival(adata: AnnData, name: str) -> None:
    if not {"time", "event"} <= set(adata.obs):
        raise InputError(
            f"No follow-up was found for {name}. Give a clinical table (--clinical), and name its "
            f"columns with --time and --event if need be. Its columns are: {some(adata.obs.columns, 30)}."
        )


def column_named(obs: pd.DataFrame, name: str) -> str:
    """The clinical column meant by ``name``, in any letter case."""
    return name if name in obs else next(iter(columns_named(obs, [header_key(name)])), name)
