"""The low-frequency part of each sample's profile."""

from collections.abc import Iterable
from numbers import Integral

import numpy as np
import pandas as pd
from scipy import fft

from pancfs.core.errors import InputError
from pancfs.wavelets.bases import lowpass

MOST_LEVELS = 10


def check_level(level: int) -> None:
    if not isinstance(level, Integral) or not 1 <= level <= MOST_LEVELS:
        raise InputError(f"level must be a whole number from 1 to {MOST_LEVELS}, not {level!r}.")


def approximation(x: np.ndarray, wavelet: str = "bior1.5", level: int = 2, *, passes: int = 1) -> np.ndarray:
    """The stationary wavelet approximation of each row of ``x``, taken ``passes`` times over.

    These are the coefficients of ``pywt.swt``, divided by 2^(level / 2) to keep the scale of ``x``, and moved
    back by the filter's delay so that each column still stands for its gene. Rows may have any length:
    each end is padded with the values from the other.
    """
    smooth = fft.irfft(fft.rfft(x) * _response(wavelet, level, passes, x.shape[-1]), x.shape[-1])
    return smooth.astype(np.result_type(x, np.float32), copy=False)


def distortion(x: np.ndarray, wavelet: str, levels: Iterable[int]) -> pd.DataFrame:
    """How far the approximation at each level is from the rows of ``x``.

    ``rmse`` is in the units of ``x``. ``distortion`` is its square, as a share of the rows' variance.
    """
    index = pd.Index(levels, name="level")
    errors = np.array([np.square(x - approximation(x, wavelet, k)).mean(dtype=float) for k in index])
    variance = x.var(axis=-1, dtype=float).mean()
    return pd.DataFrame({"rmse": np.sqrt(errors), "distortion": errors / (variance or np.inf)}, index)


def filled(x: np.ndarray) -> np.ndarray:
    """``x`` with each gap at its gene's mean or, for a gene that is never measured, at the overall mean."""
    gaps = np.isnan(x)
    if not gaps.any():
        return x
    means = np.ma.masked_array(x, gaps).mean(axis=0).filled(np.nanmean(x))
    return np.where(gaps, means.astype(x.dtype), x)


def _response(wavelet: str, level: int, passes: int, length: int) -> np.ndarray:
    """The whole transform as one centred, circular filter, in the frequency domain."""
    check_level(level)
    taps = np.trim_zeros(lowpass(wavelet))
    taps = taps / taps.sum()
    steps = np.tile(2 ** np.arange(level), passes)  # the gap between taps doubles at each level
    positions = np.arange(len(taps))
    delay = np.ceil(round(steps.sum() * (positions @ taps), 6) - 0.5)  # the centre of mass, in whole genes
    response = np.exp(2j * np.pi * fft.rfftfreq(length) * delay)
    for step in steps:
        response *= fft.rfft(np.bincount(positions * step % length, taps, length))
    return response
