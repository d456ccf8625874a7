"""The Python end of the R package: one call by name, with its arguments and result in a plain form.

Old versions of reticulate can't convert NumPy 2 arrays, so only bytes, strings, numbers, lists and dicts
cross. Anything else is a dict whose ``"type"`` says what it holds. ``r/R/convert.R`` is the other half.
"""

import atexit
import inspect
import io
import logging
import sys
import threading
import warnings
from collections.abc import Mapping
from logging.handlers import BufferingHandler
from operator import attrgetter
from typing import Any

import anndata
import h5py
import numpy as np
import pandas as pd
from anndata import AnnData

import pancfs as pf
from pancfs.core.errors import InputError
from pancfs.core.normalization import dense
from pancfs.core.progress import log
from pancfs.core.results import stored


def call(name: str, arguments: dict[str, Any]) -> dict[str, Any]:
    """Run a function of this module, or else of pancfs. Its log, warnings and error go back as data."""
    lines, level = BufferingHandler(sys.maxsize), log.level
    log.addHandler(lines)
    log.setLevel(logging.INFO)
    reply: dict[str, Any] = {}
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", pf.PancfsWarning)
        try:
            function = globals().get(f"r_{name}") or attrgetter(name)(pf)
            reply["value"] = encode(function(**decode(arguments)))
        except Exception as error:
            reply |= {"error": str(error), "kind": type(error).__name__}
        finally:
            log.removeHandler(lines)
            log.setLevel(level)
    reply["messages"] = [it.getMessage() for it in lines.buffer if it.levelno < logging.WARNING]
    serious = [it.getMessage() for it in lines.buffer if it.levelno >= logging.WARNING]
    reply["warnings"] = list(dict.fromkeys(serious + [str(it.message) for it in caught]))
    return reply


def finish() -> None:
    """Do what Python does on exit, which R never asks of it. Else workers and their files outlive R."""
    threading._shutdown()  # type: ignore[attr-defined]
    atexit._run_exitfuncs()


def r_read(expression: Any, clinical: Any, samples: Any, genes: Any, options: dict[str, Any]) -> AnnData:
    """``pf.read``. ``samples`` and ``genes`` annotate a container's matrix. Factors keep their order."""
    if samples is not None:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", ".* names are not unique")  # pf.read deals with them
            expression = AnnData(expression.to_numpy(np.float32).T, obs=samples, var=genes)
    adata = pf.read(expression, clinical, **options)
    numbered = isinstance(expression, pd.DataFrame) and isinstance(expression.index, pd.RangeIndex)
    if numbered and adata.var_names.isin(expression.index.astype(str)).all():
        raise InputError("x has no gene names. Put them in its row names, or in its first column.")
    for table in (samples, clinical):
        for name, column in table.items() if isinstance(table, pd.DataFrame) else ():
            if column.dtype == "category" and name in adata.obs and adata.obs[name].dtype == "category":
                found = adata.obs[name].cat.categories
                order = column.cat.categories.intersection(found, sort=False).union(found, sort=False)
                adata.obs[name] = adata.obs[name].cat.reorder_categories(order)
    return adata


def r_analyse(name: str, adata: AnnData, options: dict[str, Any]) -> dict[str, Any]:
    """Run a ``pp`` or ``tl`` function, and fetch what it stored."""
    function = attrgetter(name)(pf)
    if name == "run":
        return r_result(function(adata, **options), "validation")
    function(adata, **options)
    usual = _default(function, "key_added")
    return r_result(adata, options.get("key_added", usual)) if usual else {"cohort": adata}


def r_result(adata: AnnData, key: str) -> dict[str, Any]:
    """A stored result, with its signature if it has one. One with no table gets its columns of ``obs``."""
    parts = dict(stored(adata, key, "the analysis that makes it"))
    if "json" in parts:
        parts |= r_signature(parts.pop("json"))
        parts["ranking"] = adata.uns[parts["params"]["ranking_key"]]["table"]
    elif "signature_key" in parts.get("params", ()):
        parts["signature"] = r_signature(adata.uns[parts["params"]["signature_key"]]["json"])["signature"]
    elif "table" not in parts:
        parts["table"] = adata.obs[[it for it in adata.obs if it == key or it.startswith(f"{key}_")]]
    return parts | {"key": key, "cohort": adata}


def r_signature(json: str | None = None, path: str | None = None) -> dict[str, Any]:
    """What R keeps of a signature, given as text or as a file."""
    it = pf.Signature.load(path) if path else pf.Signature.from_json(json or "")
    facts = {"json": it.to_json(), "text": repr(it), "cutoff": it.cutoff, "usable": it.usable}
    return {"table": it.coefficients.to_frame(), "signature": facts | {"coefficients": it.coefficients}}


def r_method(target: Any, name: str, options: dict[str, Any]) -> Any:
    """Call a method of a signature or of an AnnData."""
    return getattr(target, name)(**options)


def r_values(adata: AnnData, layer: str | None) -> dict[str, Any]:
    return {"values": dense(adata, layer).ravel()}


def r_doctor() -> pd.DataFrame:
    return pd.DataFrame(pf.doctor())


def r_plots() -> list[str]:
    return dir(pf.pl)


def r_help(name: str) -> str:
    function = attrgetter(name)(pf)
    options = inspect.signature(function).parameters.values()
    defaults = ", ".join(f"{it.name}={it.default!r}" for it in options if it.default is not it.empty)
    return f"{inspect.getdoc(function)}\n\nDefaults\n--------\n{defaults}"


def r_plot(name: str, adata: AnnData, keys: dict[str, str], options: dict[str, Any]) -> bytearray:
    """A plot as a PNG. ``keys`` gives, by its usual key, where each result at hand is stored."""
    if name not in r_plots():
        raise InputError(f"There is no plot {name!r}. The plots are: {', '.join(r_plots())}.")
    import matplotlib.pyplot as plt

    function, image = getattr(pf.pl, name), io.BytesIO()
    usual = _default(function, "key")
    key = keys.get("deg", keys.get("dmp")) if usual is None else keys.get(usual)
    plt.switch_backend("agg")  # R owns the screen
    figure = function(adata, **({"key": key} if key else {}) | options).figure
    figure.savefig(image, format="png", dpi=300, bbox_inches="tight")
    plt.close(figure)
    return bytearray(image.getvalue())


def _default(function: Any, option: str) -> Any:
    parameter = inspect.signature(function).parameters.get(option)
    return "" if parameter is None else parameter.default


def decode(node: Any) -> Any:
    """An R value as Python's."""
    if not isinstance(node, dict):
        return node
    match node["type"]:
        case "list":
            values = [decode(it) for it in node["values"]]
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
        case "signature":
            return pf.Signature.from_json(node["json"])
    return _cohort(node["state"], decode(node["samples"]), decode(node["genes"]))


def _doubles(node: dict[str, Any]) -> np.ndarray:
    """R's NA is a signalling NaN, on which NumPy's arithmetic warns. It becomes a plain one."""
    numbers = np.frombuffer(node["bytes"])
    return np.where(np.isnan(numbers), np.nan, numbers)


def _cohort(state: bytes, obs: pd.DataFrame, var: pd.DataFrame) -> AnnData:
    """The stored AnnData, under the two tables as the R user has since edited or shortened them."""
    with h5py.File(io.BytesIO(state)) as file:
        adata = anndata.io.read_elem(file["cohort"])
    if not (obs.index.equals(adata.obs_names) and var.index.equals(adata.var_names)):
        if not (obs.index.isin(adata.obs_names).all() and var.index.isin(adata.var_names).all()):
            raise InputError("The row names of $samples or $genes have changed. Rename before pf_read().")
        adata = adata[obs.index, var.index].copy()
    adata.obs, adata.var = obs, var
    return adata


def encode(value: Any) -> Any:
    """A Python value for R."""
    if isinstance(value, AnnData):
        with h5py.File(state := io.BytesIO(), "w") as file:
            bare = {name: getattr(value, name)[[]] for name in ("obs", "var")}  # R keeps the columns
            parts = {name: dict(getattr(value, name)) for name in ("uns", "obsm", "varm", "obsp", "varp")}
            layers = {name: it for name, it in value.layers.items() if name is not None}
            with anndata.settings.override(allow_write_nullable_strings=True):
                anndata.io.write_elem(file, "cohort", AnnData(value.X, layers=layers, **bare, **parts))
        tables = {"samples": encode(value.obs), "genes": encode(value.var)}
        return {"type": "cohort", "state": bytearray(state.getbuffer()), **tables}
    if isinstance(value, pd.DataFrame):
        rows = None if isinstance(value.index, pd.RangeIndex) else _vector(value.index.astype(str))
        columns = [_vector(column) for _, column in value.items()]
        names = list(map(str, value.columns))
        return {"type": "frame", "columns": columns, "names": names, "rows": rows, "length": len(value)}
    if isinstance(value, pd.Series):
        return _vector(value) | {"names": _vector(value.index.astype(str))}
    if isinstance(value, Mapping):
        return {"type": "list", "values": list(map(encode, value.values())), "names": list(map(str, value))}
    if isinstance(value, list | tuple) and not all(map(np.isscalar, value)):
        return {"type": "list", "values": list(map(encode, value)), "names": None}
    if value is None or isinstance(value, bytearray):
        return value
    array = np.asarray(value)
    return _vector(array.ravel("F")) | {"dim": list(array.shape) if array.ndim > 1 else None}


def _vector(values: Any) -> dict[str, Any]:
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
