"""Work on a large matrix a few rows at a time: each block stays in the cache, and needs no second matrix."""

from collections.abc import Iterator

import numpy as np

_BLOCK_VALUES = 2**17


def row_blocks(rows: int, columns: int, *, values: int | None = None, least: int = 1) -> Iterator[slice]:
    """Runs of at ``least`` so many rows, with about ``values`` in each. Swap the sizes to cut columns."""
    step = max(least, (values or _BLOCK_VALUES) // max(columns, 1))
    return (slice(start, start + step) for start in range(0, rows, step))


def memory_blocks(values: np.ndarray) -> Iterator[np.ndarray]:
    """Views that cover ``values``, cut along the axis that is slow in memory."""
    lines = values.T if values.flags.f_contiguous else values
    return (lines[block] for block in row_blocks(*lines.shape))


def gather(values: np.ndarray, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """``values[np.ix_(rows, columns)]`` row by row in memory, several times as fast."""
    if 8 * len(columns) < values.shape[1]:
        return np.ascontiguousarray(values[np.ix_(rows, columns)])
    out = np.empty((len(rows), len(columns)), values.dtype)
    if values.flags.f_contiguous:
        for block in row_blocks(len(columns), len(values)):
            out[:, block] = values.T[columns[block]].take(rows, axis=1).T
    else:
        for block in row_blocks(len(rows), values.shape[1]):
            values[rows[block]].take(columns, axis=1, out=out[block], mode="wrap")  # "raise" would buffer
    return out
