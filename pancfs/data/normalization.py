"""From measured values to the log scale, by steps that need one sample alone."""

from dataclasses import dataclass
from typing import cast

import numpy as np
import pandas as pd
from anndata import AnnData
from scipy import sparse

from pancfs._utils.blocks import memory_blocks
from pancfs._utils.errors import InputError, some
from pancfs.data.record import Record
from pancfs.data.units import HIGHEST_LOG, Units, noted_as, units_of

_SAMPLES_LOOKED_AT = 20


@dataclass(frozen=True, eq=False)
class Normalization:
    """How values came to the log scale.

    Attributes
    ----------
    units
        What was measured. Counts become log2(CPM + 1) and linear values log2(x + 1); the rest stay.
    library
        For counts, the genes that were summed to a library size, with each one's mean share of it.
    pooled
        Whether several cohorts were scaled one by one, so that no fixed scale exists.
    """

    units: Units = "log"
    library: pd.Series | None = None
    pooled: bool = False


def matrix_of(adata: AnnData, layer: str | None = None) -> np.ndarray | sparse.spmatrix:
    """``X`` or a layer. ``scanpy.get.aggregate`` leaves ``X`` empty: its sums, or a lone layer, stand in."""
    if layer is not None and layer not in adata.layers:
        raise InputError(f"There is no layer {layer!r}. The layers are: {some(adata.layers) or 'none'}.")
    if layer is not None:
        return adata.layers[layer]
    if (matrix := adata.X) is not None:
        return matrix
    layers = ["sum"] if "sum" in adata.layers else list(adata.layers)
    if len(layers) != 1:
        raise InputError(f"adata.X is empty. Choose one of its layers with layer=: {some(layers) or 'none'}.")
    return adata.layers[layers[0]]


def has_values(adata: AnnData, layer: str | None = None) -> bool:
    """False for an AnnData that holds a clinical table alone."""
    return adata.n_vars > 0 and (layer is not None or adata.X is not None or len(adata.layers) > 0)


def dense(adata: AnnData, layer: str | None = None) -> np.ndarray:
    """``X`` or a layer as a float32 array in memory. It may be the user's own: never write to it."""
    matrix = matrix_of(adata, layer)
    if hasattr(matrix, "to_memory"):
        matrix = matrix.to_memory()
    if isinstance(matrix, sparse.spmatrix | sparse.sparray):
        return matrix.astype(np.float32).toarray()
    return np.asarray(matrix, dtype=np.float32)


def finite(adata: AnnData, layer: str | None = None) -> np.ndarray:
    """``dense``, once no value is infinite."""
    values = dense(adata, layer)
    if any(np.isinf(block).any() for block in memory_blocks(values)):
        row, column = np.argwhere(np.isinf(values))[0]
        raise InputError(f"Gene {adata.var_names[column]} is infinite in sample {adata.obs_names[row]}.")
    return values


def _totals(counts: np.ndarray, axis: int) -> np.ndarray:
    """Sums of the known values. Masking is slow, so it waits until a gap shows."""
    totals = counts.sum(axis=axis, dtype=np.float64)
    if np.isnan(totals).any():
        totals = counts.sum(axis=axis, dtype=np.float64, where=~np.isnan(counts))
    return totals


def library_sizes(counts: np.ndarray, samples: pd.Index) -> np.ndarray:
    sizes = _totals(counts, axis=1)
    if (sizes <= 0).any():
        raise InputError(f"These samples have no reads: {some(samples[sizes <= 0])}. Remove them.")
    return sizes


def log_cpm(counts: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    return _logged(counts * (1e6 / sizes[:, None]).astype(np.float32))


def _logged(values: np.ndarray) -> np.ndarray:
    """log2(x + 1), in place."""
    for block in memory_blocks(values):
        block += 1
        np.log2(block, out=block)
    return values


def log_values(adata: AnnData, layer: str | None = None) -> tuple[np.ndarray, Normalization]:
    """The values on the log2 scale, whatever their units, and how they got there. Nothing is logged twice."""
    values = finite(adata, layer)
    units = units_of(adata, values, layer)
    if units == "counts":
        sizes = library_sizes(values, adata.obs_names)
        shares = _totals(values, axis=0) / sizes.sum()
        by_name = np.argsort(adata.var_names.to_numpy(str), kind="stable")
        return log_cpm(values, sizes), Normalization(units, pd.Series(shares, adata.var_names).iloc[by_name])
    if units == "linear":
        return _logged(values.copy("K")), Normalization(units)
    if units != "log":
        return values, Normalization(units)
    if (base := log_base(adata, values, layer)) != 2:
        return values * np.float32(np.log2(base)), Normalization(units)
    done = Record.of(adata).normalization
    if done is not None and noted_as(adata, values, "log"):
        library = pd.DataFrame(done["library"])["share"] if "library" in done else None
        return values, Normalization(cast(Units, done["units"]), library)
    return values, Normalization(units)


def log_base(adata: AnnData, values: np.ndarray, layer: str | None) -> float:
    """The base of one log-scale matrix. scanpy notes a base in ``uns``, but not which matrix it logged."""
    if "log1p" not in adata.uns:
        return 2
    base = adata.uns["log1p"].get("base") or np.e
    if shown := _shown_base(values, {base, 2, np.e}):
        return shown
    if base == 2 or noted_as(adata, values, "log"):
        return 2
    if layer is None:
        return base
    # A layer has scanpy's base if it is a copy of X, or if no other matrix can be the one that was logged.
    if adata.X is not None and _could_be_log1p(main := dense(adata)):
        return base if np.array_equal(main, values, equal_nan=True) else 2
    others = (dense(adata, name) for name in adata.layers if name not in (layer, None))
    taken = any(_could_be_log1p(other) and _shown_base(other, {base}) for other in others)
    return base if _could_be_log1p(values) and not taken else 2


def _could_be_log1p(values: np.ndarray) -> bool:
    return bool(np.nanmin(values) >= 0 and np.nanmax(values) <= HIGHEST_LOG)


def _shown_base(values: np.ndarray, bases: set[float]) -> float | None:
    """The base under which the values undo to whole counts, or to the same total in every sample."""
    for base in sorted(bases):
        linear = np.expm1(values[:_SAMPLES_LOOKED_AT].astype(np.float64) * np.log(base))
        small = linear[(linear > 1.5) & (linear < 1000)]
        if len(np.unique(small)) > 20 and np.abs(small - small.round()).max() < 0.01:
            return base
        totals = np.nansum(linear, axis=1)
        if len(totals) > 2 and np.ptp(totals) < 1e-4 * totals.mean():
            return base
    return None
