"""Where results live in an AnnData, in forms that survive ``write_h5ad``."""

import hashlib
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from anndata import AnnData

from pancfs._utils.errors import InputError


def writable(adata: AnnData, *, copy: bool) -> AnnData:
    """The object that a ``pp`` or ``tl`` function writes to. A view becomes an object of its own."""
    if not isinstance(adata, AnnData):
        raise InputError(f"Expected an AnnData, not a {type(adata).__name__}. pf.read makes one from files.")
    if copy:
        return adata.to_memory(copy=True)
    if adata.is_view:
        adata._init_as_actual(adata.to_memory(copy=True))
    return adata


def store(adata: AnnData, key: str, *, params: Mapping[str, Any], **parts: Any) -> None:
    """Write ``uns[key]``: the settings under ``"params"``, and the result's parts. ``None`` is left out."""
    adata.uns[key] = _plain({"params": params, **parts})


def stored(adata: AnnData, key: str, made_by: str) -> dict[str, Any]:
    """Read ``uns[key]``, or say which function makes it."""
    if key not in adata.uns:
        raise InputError(f"There is no result under uns[{key!r}]. Run {made_by} first.")
    return adata.uns[key]


def digest(text: str) -> str:
    """Ties one result to the exact other that it was made from."""
    return hashlib.sha256(text.encode()).hexdigest()


def _plain(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {str(key): _plain(item) for key, item in value.items() if item is not None}
    if isinstance(value, pd.DataFrame):
        text = value.select_dtypes(["object", "string"]).columns
        return value.astype(dict.fromkeys(text, "category"))
    if isinstance(value, tuple | list | pd.Index):
        return np.asarray(value).tolist()
    return value


def table(adata: AnnData, key: str, made_by: str, part: str = "table") -> pd.DataFrame:
    """A copy of one of a result's tables, with text as plain strings."""
    result = stored(adata, key, made_by)
    if part not in result:
        raise InputError(f"uns[{key!r}] holds no {part!r} table. See the options of {made_by}.")
    frame = result[part]
    return frame.astype(dict.fromkeys(frame.select_dtypes("category").columns, object))
