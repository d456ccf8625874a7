"""Per-gene standardisation."""

import numpy as np

#: The fewest samples whose own means and deviations may set a cohort's scale.
FEWEST_TO_RESCALE = 20


def moments(x: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each column's mean and standard deviation, in float64. A constant column gets a deviation of 1."""
    mean = x.mean(axis=0, dtype=np.float64)
    centre = mean.astype(x.dtype)
    squares = np.zeros(x.shape[1])
    for start in range(0, len(x), 32):  # in blocks, which stay in the cache and need no second matrix
        block = x[start : start + 32] - centre
        squares += np.einsum("ij,ij->j", block, block)
    sd = np.sqrt(squares / len(x))
    return mean, np.where(sd > 1e-6 * np.abs(mean), sd, 1.0)


def standardize(x: np.ndarray) -> np.ndarray:
    """Columns of mean 0 and standard deviation 1, in ``x``'s precision."""
    mean, sd = moments(x)
    z = x - mean.astype(x.dtype)
    z /= sd.astype(x.dtype)
    return z


def observed_moments(x: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each column's mean and standard deviation over its known values. A constant column's is 0."""
    known = ~np.isnan(x)
    count = np.where(known.any(axis=0), known.sum(axis=0), np.nan)
    mean = x.sum(axis=0, dtype=np.float64, where=known) / count
    return mean, np.sqrt(np.sum((x - mean) ** 2, axis=0, where=known) / count)
