"""The Python end of the R package: one call by name, with values in the plain form of ``rvalues.py``."""

import atexit
import inspect
import io
import logging
import sys
import threading
import warnings
from logging.handlers import BufferingHandler
from operator import attrgetter
from typing import Any

import numpy as np
import pandas as pd
from anndata import AnnData

import pancfs as pf
from pancfs._utils.errors import InputError
from pancfs._utils.progress import log
from pancfs.data.normalization import dense
from pancfs.r.values import decode, encode, lent_matrices
from pancfs.results.storage import stored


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
            reply["value"] = encode(function(**decode(arguments)), lent=lent_matrices(arguments))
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
        adata = function(adata, **options)
        return r_result(adata, "validation") | {"cohort": adata}
    function(adata, **options)
    usual = _default(function, "key_added")
    return (r_result(adata, options.get("key_added", usual)) if usual else {}) | {"cohort": adata}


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
    return parts | {"key": key}


def r_signature(json: str | None = None, path: str | None = None) -> dict[str, Any]:
    """What R keeps of a signature, given as text or as a file."""
    it = pf.Signature.load(path) if path else pf.Signature.from_json(json or "")
    facts = {"json": it.to_json(), "text": repr(it), "cutoff": it.cutoff, "usable": it.usable}
    return {"table": it.coefficients.to_frame(), "signature": facts | {"coefficients": it.coefficients}}


def r_method(target: Any, name: str, options: dict[str, Any]) -> Any:
    """Call a method of a signature or of an AnnData."""
    return getattr(target, name)(**options)


def r_values(adata: AnnData, layer: str | None) -> bytearray:
    return bytearray(np.ascontiguousarray(dense(adata, layer)).data)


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
    figure.savefig(image, format="png", dpi=300, bbox_inches="tight", pil_kwargs={"compress_level": 0})
    plt.close(figure)
    return bytearray(image.getvalue())


def _default(function: Any, option: str) -> Any:
    parameter = inspect.signature(function).parameters.get(option)
    return "" if parameter is None else parameter.default
