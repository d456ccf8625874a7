"""The Python end of the R package: one call by name, with values in the plain form of ``values.py``."""

import atexit
import inspect
import io
import logging
import sys
import warnings
from collections.abc import Callable
from logging.handlers import BufferingHandler
from operator import attrgetter

import numpy as np
import pandas as pd
from anndata import AnnData

import pancfs as pf
from pancfs._utils.errors import InputError
from pancfs._utils.files import PathLike
from pancfs._utils.keywords import Keywords
from pancfs._utils.lifetime import end_workers
from pancfs._utils.options import UnknownOptionError
from pancfs._utils.progress import log
from pancfs.data.follow_up import Request, find_endpoint
from pancfs.data.normalization import dense
from pancfs.r.process import stop
from pancfs.r.values import Node, decode, encode, lent_matrices


def call(name: str, arguments: Node) -> dict[str, object]:
    """Run a function of this module, or else of pancfs. Its log, warnings and error go back as data."""
    lines, level = BufferingHandler(sys.maxsize), log.level
    log.addHandler(lines)
    log.setLevel(logging.INFO)
    reply: dict[str, object] = {}
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", pf.PancfsWarning)
        try:
            function = globals().get(f"r_{name}") or attrgetter(name)(pf)
            reply["value"] = encode(function(**decode(arguments)), lent=lent_matrices(arguments))
        except Exception as error:
            reply |= {"error": str(error), "kinds": [kind.__name__ for kind in type(error).__mro__]}
        finally:
            log.removeHandler(lines)
            log.setLevel(level)
    reply["messages"] = [line.getMessage() for line in lines.buffer if line.levelno < logging.WARNING]
    serious = [line.getMessage() for line in lines.buffer if line.levelno >= logging.WARNING]
    reply["warnings"] = list(dict.fromkeys(serious + [str(warning.message) for warning in caught]))
    return reply


def finish() -> None:
    """End the workers and the child R. R exits without running Python's own exit handlers."""
    end_workers()
    stop()
    atexit._run_exitfuncs()  # joblib has no other way to release its temporary folders


def r_read(
    expression: PathLike | pd.DataFrame | AnnData,
    clinical: PathLike | pd.DataFrame | None,
    samples: pd.DataFrame | None,
    genes: pd.DataFrame | None,
    options: Keywords,
) -> AnnData:
    """``pf.read``. ``samples`` and ``genes`` annotate a container's matrix. Factors keep their order."""
    if samples is not None and isinstance(expression, pd.DataFrame):
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", ".* names are not unique")  # pf.read deals with them
            expression = AnnData(expression.to_numpy(np.float32).T, obs=samples, var=genes)
    if options.pop("times_from_r", False) and isinstance(clinical, pd.DataFrame):
        request = Request("time", options["time"], options["event"], options.get("time_unit"), in_memory=True)
        if endpoint := find_endpoint(clinical, request):
            options["time_unit"] = endpoint.unit
    adata = pf.read(expression, clinical, **options)
    rows = expression.index if isinstance(expression, pd.DataFrame) else None
    if isinstance(rows, pd.RangeIndex) and adata.var_names.isin(rows.astype(str)).all():
        raise InputError("x has no gene names. Put them in its row names, or in its first column.")
    for table in (samples, clinical):
        for name, column in table.items() if isinstance(table, pd.DataFrame) else ():
            if column.dtype == "category" and name in adata.obs and adata.obs[name].dtype == "category":
                found = adata.obs[name].cat.categories
                order = column.cat.categories.intersection(found, sort=False).union(found, sort=False)
                adata.obs[name] = adata.obs[name].cat.reorder_categories(order)
    return adata


def r_analyse(name: str, adata: AnnData, options: Keywords) -> dict[str, object]:
    """Run a ``pp`` or ``tl`` function, and fetch what it stored."""
    function = attrgetter(name)(pf)
    function(adata, **options)
    usual = _default(function, "key_added")
    return (r_result(adata, options.get("key_added", usual)) if usual else {}) | {"cohort": adata}


def r_study(name: str, adata: AnnData, options: Keywords, key: str) -> dict[str, object]:
    """Run a whole study, and fetch its main result."""
    adata = getattr(pf, name)(expression=adata, **options)
    return r_result(adata, key) | {"cohort": adata}


def r_get(name: str, adata: AnnData, keys: dict[str, str], options: Keywords) -> object:
    function = attrgetter(name)(pf)
    value = function(adata, **_key_for(function, keys) | options)
    return r_signature(value.to_json()) if isinstance(value, pf.Signature) else value


def r_refuse_option(name: str, known: list[str], owner: str) -> None:
    raise UnknownOptionError(name, known, owner)


def r_result(adata: AnnData, key: str) -> dict[str, object]:
    """A stored result, with its signature if it has one. One with no table gets its columns of ``obs``."""
    if key not in adata.uns:
        raise InputError(f"There is no result under uns[{key!r}]. Run the analysis that makes it first.")
    parts = {name: part for name, part in adata.uns[key].items() if name != "record"}
    if "json" in parts:
        parts = r_signature(parts.pop("json")) | parts
        if ranking_key := adata.uns[key]["params"].get("ranking_key"):  # an evaluated signature has none
            parts["ranking"] = adata.uns[ranking_key]["table"]
    elif "signature_key" in parts.get("params", ()):
        parts["signature"] = r_signature(adata.uns[parts["params"]["signature_key"]]["json"])["signature"]
    elif "table" not in parts:
        parts["table"] = adata.obs[[name for name in adata.obs if name == key or name.startswith(f"{key}_")]]
    return parts | {"key": key}


def r_signature(json: str | None = None, path: str | None = None) -> dict[str, object]:
    """What R keeps of a signature, given as text or as a file."""
    model = pf.Signature.load(path) if path else pf.Signature.from_json(json or "")
    facts = {"json": model.to_json(), "text": repr(model), "cutoff": model.cutoff, "usable": model.usable}
    if model.assay is not None:  # the options with which new samples are read
        facts["assay"] = {
            "units": model.assay.units,
            "reference_genes": ",".join(model.assay.reference_genes),
        }
    return {"table": model.coefficients.to_frame(), "signature": facts | {"coefficients": model.coefficients}}


def r_from_formula(options: Keywords) -> dict[str, object]:
    return r_signature(pf.Signature.from_formula(**options).to_json())


def r_adapt(signature: "pf.Signature", tumours: AnnData, options: Keywords) -> dict[str, object]:
    return r_signature(signature.adapt(tumours, **options).to_json())


def r_method(target: object, name: str, options: Keywords) -> object:
    """Call a method of a signature or of an AnnData."""
    return getattr(target, name)(**options)


def r_values(adata: AnnData, layer: str | None) -> bytearray:
    return bytearray(np.ascontiguousarray(dense(adata, layer)).data)


def r_doctor() -> pd.DataFrame:
    return pd.DataFrame(pf.doctor())


def r_help(name: str) -> str:
    function = attrgetter(name)(pf)
    options = inspect.signature(function).parameters.values()
    defaults = ", ".join(
        f"{option.name}={option.default!r}" for option in options if option.default is not option.empty
    )
    return f"{inspect.getdoc(function)}\n\nDefaults\n--------\n{defaults}"


def r_plot(
    name: str, adata: AnnData, keys: dict[str, str], options: Keywords, vector: bool
) -> dict[str, object]:
    """A plot as a PNG and, for a ``vector`` device, as the shapes that R draws."""
    import matplotlib.pyplot as plt

    from pancfs.r.drawing import DPI, drawing_of

    function, image = attrgetter(name)(pf), io.BytesIO()
    plt.switch_backend("agg")  # R owns the screen
    figure = function(adata, **_key_for(function, keys) | options).figure
    figure.savefig(image, format="png", dpi=DPI, bbox_inches="tight", pil_kwargs={"compress_level": 0})
    drawing = drawing_of(figure) if vector else None
    plt.close(figure)
    return {"png": bytearray(image.getvalue()), "drawing": drawing}


def _key_for(function: Callable[..., object], keys: dict[str, str]) -> Keywords:
    """``keys`` gives, by its usual key, where each result at hand is stored."""
    usual = _default(function, "key")
    key = keys.get("deg", keys.get("dmp")) if usual is None else keys.get(usual)
    return {"key": key} if key else {}


def _default(function: Callable[..., object], option: str) -> str | None:
    parameter = inspect.signature(function).parameters.get(option)
    return "" if parameter is None else parameter.default
