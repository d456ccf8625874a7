"""Values whose range suggests the wrong units."""

import numpy as np
import pandas as pd

from pancfs._utils.blocks import memory_blocks
from pancfs._utils.errors import some
from pancfs.data.units import HIGHEST_LOG, Units

_SAMPLES_LOOKED_AT = 200
_TWO_DECIMALS, _FLOAT32 = 0.00501, 2e-6  # how far rounding moves a logarithm
_LEAST_EVIDENCE = 20  # minus the natural log of the chance that other values fit as well
_FEWEST_VALUES, _FEWEST_SAMPLES, _FEWEST_BETAS = 200, 8, 20
CT_ADVICE = (
    'If they are, say units="ct" and name the reference_genes (--units ct --reference-genes ACTB,TBP). '
    "If not, name their units"
)


def look_like_ct(values: np.ndarray) -> bool:
    """Whether the values lie where qPCR cycles do: too high for logs, and too close together for the rest."""
    if not 8 < np.fmin.reduce(values, axis=None) <= np.fmax.reduce(values, axis=None) <= 50:
        return False
    return bool(np.nanmedian(values) > 18)


def are_logged_counts(values: np.ndarray) -> bool:
    """Whether every value is log2(count + 1), to two decimals or more, and not by chance."""
    error, distinct = _FLOAT32, np.empty(0)
    for block in memory_blocks(values):
        logs = np.unique(block[~np.isnan(block)]).astype(np.float64)
        if not len(logs):
            continue
        if logs[0] < 0 or logs[-1] > HIGHEST_LOG:
            return False
        error = max(error, np.abs(np.log2(np.rint(np.exp2(logs))) - logs).max())
        if error > _TWO_DECIMALS:
            return False
        if len(distinct) < 10_000:
            distinct = np.union1d(distinct, logs)
    # Any large value is near the log of some count, and any whole value is one.
    gaps = np.log2(1 + np.exp2(-distinct[distinct % 1 > 0]))
    return bool(np.log(gaps / (2 * error)).clip(0).sum() > _LEAST_EVIDENCE)


def undo_log(values: np.ndarray) -> None:
    """From log2(count + 1) to counts, in place."""
    for row in values:
        row[:] = np.rint(np.exp2(row, dtype=np.float64) - 1)


def doubt_about(values: np.ndarray, genes: pd.Index, units: Units) -> str | None:
    """Why the ``units`` that the values suggest may be wrong, ending in a request to name them."""
    if units in ("beta", "zscore"):
        return None
    values = values[:: 1 + len(values) // _SAMPLES_LOOKED_AT]
    if look_like_ct(values):
        return f"the values look like Ct values. {CT_ADVICE}"
    low, high = np.fmin.reduce(values, axis=0), np.fmax.reduce(values, axis=0)
    if len(betas := _stacked_betas(genes, low, high, len(values))):
        return (
            f"{len(betas):,} rows look like methylation betas ({some(betas, 3)}), and the rest like "
            "expression. Put the two in separate files. If all are expression, name their units"
        )
    if np.nanmin(low) < 0 or np.nanmax(high) > HIGHEST_LOG:
        return None
    if units == "counts" and values.size >= _FEWEST_VALUES and np.median(values[values > 0]) >= 3:
        return (
            f"the values are whole numbers up to {np.nanmax(high):.0f}, which could be rounded logs or very "
            "low counts. Say which (log or counts)"
        )
    if units == "log" and len(values) >= _FEWEST_SAMPLES and _skewed(values[:, high > low]):
        return (
            f"the values stay under {HIGHEST_LOG} as logs do, but are skewed as linear values such as FPKM "
            "are. Say which (log or linear)"
        )
    return None


def _stacked_betas(genes: pd.Index, low: np.ndarray, high: np.ndarray, samples: int) -> pd.Index:
    """Rows from 0 to 1 that have the names of CpG probes, or that stand together and never reach 0."""
    within = (low >= 0) & (high <= 1)
    named = genes[within][genes[within].str.fullmatch(r"cg\d{8}")]
    if len(named) or samples < _FEWEST_SAMPLES:
        return named
    inside = within & (high > 0.05) & (high > low)
    edges = np.flatnonzero(np.diff(np.r_[0, inside, 0])).reshape(-1, 2)
    for start, end in edges[edges[:, 1] - edges[:, 0] >= _FEWEST_BETAS]:
        if np.mean(low[start:end] > 0) > 0.9:
            return genes[start:end]
    return genes[:0]


def _skewed(values: np.ndarray) -> bool:
    """Whether the highest quarter of the genes vary widely, with a long upper tail. Logs of them do not."""
    if not values.size:
        return False
    means = np.nanmean(values, axis=0)
    top = pd.DataFrame(values[:, means >= np.quantile(means, 0.75)], dtype=np.float64)
    return bool((top.std() / top.mean()).median() > 0.3 and top.skew().median() > 0.6)
