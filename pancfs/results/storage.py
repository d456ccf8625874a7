"""Results as they lie in ``uns``: in forms that survive ``write_h5ad``, and never on top of a user's own."""

from collections.abc import Iterable, Mapping
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from anndata import AnnData

from pancfs._utils.errors import InputError

#: A result's entry in ``uns``, or its settings: numbers, text, arrays and tables by name.
Parts: TypeAlias = dict[str, Any]


def writable(adata: AnnData, *, copy: bool) -> AnnData:
    """The object that a ``pp`` or ``tl`` function writes to. A view becomes an object of its own."""
    if not isinstance(adata, AnnData):
        raise InputError(f"Expected an AnnData, not a {type(adata).__name__}. pf.read makes one from files.")
    if copy:
        return adata.to_memory(copy=True)
    if adata.is_view:
        adata._init_as_actual(adata.to_memory(copy=True))
    return adata


def packed(value: object) -> object:
    """A value that h5ad can hold. ``None`` is left out of a mapping."""
    if isinstance(value, Mapping):
        return {str(key): packed(item) for key, item in value.items() if item is not None}
    if isinstance(value, pd.DataFrame):
        return value.astype(dict.fromkeys(value.select_dtypes(["object", "string"]).columns, "category"))
    if isinstance(value, tuple | list | pd.Index):
        return np.asarray(value).tolist()
    return value


def unpacked(parts: Parts) -> Parts:
    """The parts, with each table a copy whose text is plain strings."""
    return parts | {name: _plain(part) for name, part in parts.items() if isinstance(part, pd.DataFrame)}


def _plain(table: pd.DataFrame) -> pd.DataFrame:
    table = table.copy()
    for name, kind in table.dtypes.items():
        if isinstance(kind, pd.CategoricalDtype):
            table[name] = table[name].astype(object)
    return table


def exists(adata: AnnData, place: str) -> bool:
    """Whether there is a field at a place such as ``"obs/risk"``."""
    slot, _, name = place.partition("/")
    return name in getattr(adata, slot)


def remove(adata: AnnData, places: Iterable[str]) -> None:
    for place in places:
        if exists(adata, place):
            slot, _, name = place.partition("/")
            del getattr(adata, slot)[name]


def put(adata: AnnData, place: str, value: object) -> None:
    slot, _, name = place.partition("/")
    getattr(adata, slot)[name] = value
