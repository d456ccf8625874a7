"""What a matrix measures: counts, linear or log expression, z-scores or methylation betas."""

from typing import Literal, get_args

import numpy as np
from anndata import AnnData

from pancfs._utils.blocks import memory_blocks
from pancfs._utils.errors import InputError
from pancfs.data.record import Record

Units = Literal["counts", "linear", "log", "zscore", "beta"]
UNITS: tuple[Units, ...] = get_args(Units)
DESCRIPTIONS: dict[Units, str] = {
    "counts": "read counts",
    "linear": "linear expression values (such as TPM, FPKM or RSEM)",
    "log": "log-scale values",
    "zscore": "z-scores",
    "beta": "methylation beta values",
}
HIGHEST_LOG = 30  # 2 ** 30 reads of one gene
LOWEST_LINEAR = 100  # some gene of any linear profile passes this


def units_of(adata: AnnData, values: np.ndarray, layer: str | None = None) -> Units:
    """The units of ``values``, which are ``adata``'s ``X`` or ``layer``.

    Units noted by :func:`record_units` hold for as long as the values are the ones noted, or a part of them.
    Otherwise the values decide.
    """
    if not values.size:
        raise InputError(f"There is nothing to analyse: {len(values)} samples × {values.shape[1]} genes.")
    ranges = _ranges(values)
    for noted in reversed(UNITS):
        if _is_noted(adata, values, ranges, noted):
            return noted
    units = _guess(values, ranges)
    if layer == "counts" and units in ("linear", None) and np.nanmin(ranges) >= 0:
        return "counts"
    if units == "beta" and ("log1p" in adata.uns or Record.of(adata).normalization):
        return "log"
    if units is None:
        raise InputError(
            f"The values run from {np.nanmin(ranges):.4g} to {np.nanmax(ranges):.4g}, which could be a log "
            f"or a linear scale. Say which with pf.read(..., units=) or --units: {', '.join(UNITS)}, or ct "
            "for qPCR."
        )
    return units


def record_units(adata: AnnData, values: np.ndarray, units: Units) -> None:
    """Note that ``values`` are in ``units``, with each gene's range, by which they are known again."""
    if units not in UNITS:
        raise InputError(f"units must be one of {', '.join(UNITS)}, not {units!r}.")
    ranges = _ranges(values)
    low, high = np.nanmin(ranges), np.nanmax(ranges)
    if (low < 0 and units in ("counts", "linear", "beta")) or (high > 1 and units == "beta"):
        raise InputError(
            f"The values run from {low:.4g} to {high:.4g}, so they are not {DESCRIPTIONS[units]}. "
            "Choose other units."
        )
    for other in UNITS:
        if _is_noted(adata, values, ranges, other):
            del adata.varm[_key(other)]
    facts = np.broadcast_to(np.array([len(values), _all_whole(values)], np.float32), ranges.shape)
    adata.varm[_key(units)] = np.hstack([ranges, facts])


def noted_as(adata: AnnData, values: np.ndarray, units: Units) -> bool:
    """Whether these very values, and not another matrix of ``adata``, were noted to be in ``units``."""
    return _is_noted(adata, values, _ranges(values), units)


def _is_noted(adata: AnnData, values: np.ndarray, ranges: np.ndarray, units: Units) -> bool:
    return _key(units) in adata.varm and _unchanged(values, ranges, np.asarray(adata.varm[_key(units)]))


def _key(units: Units) -> str:
    return f"pancfs_{units}"


def _ranges(values: np.ndarray) -> np.ndarray:
    ranges = np.column_stack([np.fmin.reduce(values, axis=0), np.fmax.reduce(values, axis=0)])
    if np.isnan(ranges).all():
        raise InputError("Every expression value is missing.")
    return ranges


def _unchanged(values: np.ndarray, ranges: np.ndarray, noted: np.ndarray) -> bool:
    """Whether ``values`` can be some of the samples whose genes had the ``noted`` ranges."""
    low, high, samples, whole = noted.T
    if (ranges[:, 0] < low).any() or (ranges[:, 1] > high).any() or (whole[0] and not _all_whole(values)):
        return False
    # A logarithm can stay within the ranges, but then no gene reaches its highest value any more.
    varied = high > low
    expected = varied.sum() * len(values) / samples[0]
    few = len(values) < samples[0] and expected < 20
    return bool(few or not varied.any() or (ranges[varied, 1] == high[varied]).mean() > 0.002)


def _all_whole(values: np.ndarray) -> bool:
    return not any((np.floor(block) < block).any() for block in memory_blocks(values))


def _guess(values: np.ndarray, ranges: np.ndarray) -> Units | None:
    low, high = np.nanmin(ranges), np.nanmax(ranges)
    if low < 0:
        if _standardized(values, ranges):
            return "zscore"
        return "log" if max(high, -low) <= LOWEST_LINEAR else None
    if _all_whole(values):
        return "counts"
    if high <= HIGHEST_LOG:
        return "beta" if high <= 1 else "log"
    # RSEM and Salmon share out only the reads that fit several genes, so many expected counts stay whole.
    small = whole = 0
    for block in memory_blocks(values):
        chosen = (block > 0) & (block < LOWEST_LINEAR)
        small += int(np.count_nonzero(chosen))
        whole += int(np.count_nonzero(chosen & (np.floor(block) == block)))
    if whole > 0.3 * small:
        return "counts"
    return "linear" if high > LOWEST_LINEAR else None


def _standardized(values: np.ndarray, ranges: np.ndarray) -> bool:
    """Whether the typical gene has a mean near 0 and a standard deviation near 1."""
    varied = ranges[:, 1] > ranges[:, 0]
    if not varied.any() or np.mean((ranges[varied, 0] < 0) & (ranges[varied, 1] > 0)) < 0.9:
        return False
    count, total, squares = np.zeros((3, values.shape[1]))
    for start in range(0, len(values), 32):
        block = values[start : start + 32]
        seen = ~np.isnan(block)
        block = np.where(seen, block, 0).astype(np.float64)
        count += seen.sum(axis=0)
        total += block.sum(axis=0)
        squares += np.einsum("ij,ij->j", block, block)
    mean = total[varied] / count[varied]
    variance = squares[varied] / count[varied] - mean**2
    return bool(np.median(np.abs(mean)) < 0.5 and 0.6 < np.median(variance) < 2.5)
