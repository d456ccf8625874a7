"""Values as they cross to and from the R package. ``r/R/convert.R`` is the other half.

Old versions of reticulate can't convert NumPy 2 arrays, so only bytes, strings, numbers, lists and dicts
cross. Anything else is a dict whose ``"type"`` says what it holds.

A cohort is its two tables, its dense float32 ``matrices`` as bare bytes, and the rest as h5ad, its ``state``.
The matrices are nearly all of its size, so one that a call leaves as it was is not sent back.
"""

from collections import UserDict
from collections.abc import Mapping, Sequence
from pathlib import PurePath
from typing import Any

import anndata
import h5py
import numpy as np
import pandas as pd
from anndata import AnnData

import pancfs as pf
from pancfs._utils.errors import InputError

#: A value in its plain form. What it holds depends on its ``"type"``.
Node = dict[str, Any]

_X = "/"  # the name of X among the matrices, which no layer of an h5ad file can have


class _Results(UserDict[str, object]):
    """A cohort's ``uns``, each result read when first used. A call needs few, and the rest go back unread."""

    def __getitem__(self, key: str) -> object:
        if isinstance(self.data[key], h5py.HLObject):
            self.data[key] = anndata.io.read_elem(self.data[key])
        return self.data[key]

    def __reduce__(self) -> tuple[type, tuple[dict[str, object]]]:
        """A deep copy is a plain dict."""
        return dict, (dict(self),)


def decode(node: object) -> Any:
    """An R value as Python's."""
    if not isinstance(node, dict):
        return node
    match node["type"]:
        case "list":
            values = [decode(item) for item in node["values"]]
            return values if node["names"] is None else dict(zip(node["names"], values, strict=True))
        case "numbers":
            numbers = _doubles(node)
            if node["mode"] == "double" or np.isnan(numbers).any():
                return numbers
            return numbers.astype(bool if node["mode"] == "logical" else np.int64)
        case "text":
            codes = np.frombuffer(node["bytes"], np.int32)
            text = pd.Categorical.from_codes(codes, list(node["levels"]), ordered=node["mode"] == "ordered")
            return np.asarray(text, object) if node["mode"] == "character" else text
        case "matrix":
            rows, columns = decode(node["rows"]), decode(node["columns"])
            return pd.DataFrame(_doubles(node).reshape(len(columns), len(rows)).T, rows, columns)
        case "frame":
            frame = pd.DataFrame(dict(enumerate(map(decode, node["columns"]))), decode(node["rows"]))
            return frame.set_axis(list(node["names"]), axis=1)
        case "named":
            return pd.Series(decode(node["values"]), decode(node["names"]))
        case "signature":
            return pf.Signature.from_json(node["json"])
    return _cohort(node)


def _doubles(node: Node) -> np.ndarray:
    """R's NA is a signalling NaN, on which NumPy's arithmetic warns. It becomes a plain one."""
    numbers = np.frombuffer(node["bytes"])
    numbers[np.isnan(numbers)] = np.nan
    return numbers


def _cohort(node: Node) -> AnnData:
    """The stored AnnData, under the two tables as the R user has since edited or shortened them."""
    file = h5py.File.in_memory(node["state"])  # a copy, which closes with the last result that needs it
    file.move("cohort/uns", "uns")
    adata = anndata.io.read_elem(file["cohort"])
    adata.uns = _Results(file["uns"].items())
    for name, cells in zip(node["names"], node["matrices"], strict=True):
        matrix = np.frombuffer(cells, np.float32).reshape(adata.shape)
        matrix.flags.writeable = False  # so that the same memory means the same values
        if name == _X:
            adata.X = matrix
        else:
            adata.layers[name] = matrix
    obs, var = decode(node["samples"]), decode(node["genes"])
    if not (obs.index.equals(adata.obs_names) and var.index.equals(adata.var_names)):
        if not (obs.index.isin(adata.obs_names).all() and var.index.isin(adata.var_names).all()):
            raise InputError("The row names of $samples or $genes have changed. Rename before pf_read().")
        adata = adata[obs.index, var.index].copy()
    adata.obs, adata.var = obs, var
    return adata


def lent_matrices(arguments: Node) -> list[bytearray]:
    """The matrices of a call's ``adata``, which R still holds."""
    adata = dict(zip(arguments["names"], arguments["values"], strict=True)).get("adata")
    return adata.get("matrices", []) if isinstance(adata, dict) else []


def encode(value: object, lent: Sequence[bytearray] = ()) -> Node | bytearray | None:
    """A Python value for R. A matrix that is among ``lent`` goes as its position there, from 1."""
    if isinstance(value, AnnData):
        return _encode_cohort(value, lent)
    if isinstance(value, pd.DataFrame):
        numbered = isinstance(value.index, pd.RangeIndex) or value.index.equals(pd.RangeIndex(len(value)))
        rows = None if numbered else _vector(value.index.astype(str))
        columns = [_vector(column) for _, column in value.items()]
        names = list(map(str, value.columns))
        return {"type": "frame", "columns": columns, "names": names, "rows": rows, "length": len(value)}
    if isinstance(value, pd.Series):
        return _vector(value) | {"names": _vector(value.index.astype(str))}
    if isinstance(value, Mapping):
        values = [encode(item, lent) for item in value.values()]
        return {"type": "list", "values": values, "names": list(map(str, value))}
    if isinstance(value, list | tuple) and not all(map(np.isscalar, value)):
        return {"type": "list", "values": list(map(encode, value)), "names": None}
    if value is None or isinstance(value, bytearray):
        return value
    if isinstance(value, PurePath):
        value = str(value)
    array = np.asarray(value)
    return _vector(array.ravel("F")) | {"dim": list(array.shape) if array.ndim > 1 else None}


def _encode_cohort(adata: AnnData, lent: Sequence[bytearray]) -> Node:
    rest = {_X: adata.X} | {name: layer for name, layer in adata.layers.items() if name is not None}
    names = [
        name for name, layer in rest.items() if isinstance(layer, np.ndarray) and layer.dtype == np.float32
    ]
    matrices = [_encode_matrix(rest.pop(name), lent) for name in names]
    results = adata.uns.data if isinstance(adata.uns, _Results) else adata.uns
    with h5py.File.in_memory() as file, anndata.settings.override(allow_write_nullable_strings=True):
        bare = {name: getattr(adata, name)[[]] for name in ("obs", "var")}  # R keeps the columns
        parts = {name: dict(getattr(adata, name)) for name in ("obsm", "varm", "obsp", "varp")}
        anndata.io.write_elem(file, "cohort", AnnData(rest.pop(_X, None), layers=rest, **bare, **parts))
        for key, result in results.items():
            if isinstance(result, h5py.HLObject):
                file["cohort/uns"].copy(result, key)
            else:
                anndata.io.write_elem(file["cohort/uns"], key, result)
        file.flush()
        state = bytearray(file.id.get_file_image())
    tables = {"samples": encode(adata.obs), "genes": encode(adata.var)}
    return {"type": "cohort", "state": state, "matrices": matrices, "names": names, **tables}


def _encode_matrix(matrix: np.ndarray, lent: Sequence[bytearray]) -> int | bytearray:
    matrix = np.ascontiguousarray(matrix)
    for position, cells in enumerate(lent, 1):
        if (matrix.ctypes.data, matrix.nbytes) == (np.frombuffer(cells, np.uint8).ctypes.data, len(cells)):
            return position
    return bytearray(matrix.data)


def _vector(values: pd.Series | pd.Index | np.ndarray) -> Node:
    column = pd.Series(values).infer_objects()
    if column.dtype.kind in "fiub":
        whole = column.dtype.kind in "iu" and not (column.abs() >= 2**31).any()
        mode = "logical" if column.dtype.kind == "b" else "integer" if whole else "double"
        return {"type": "numbers", "mode": mode, "bytes": bytearray(column.to_numpy(float, na_value=np.nan))}
    if column.dtype == "category":
        codes, levels = column.cat.codes, column.cat.categories
        mode = "ordered" if column.cat.ordered else "factor"
    else:
        (codes, levels), mode = pd.factorize(column), "character"
    positions = bytearray(np.asarray(codes, np.int32))
    return {"type": "text", "mode": mode, "bytes": positions, "levels": list(map(str, levels.tolist()))}
