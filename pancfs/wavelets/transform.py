"""The low-frequency part of each sample's profile."""

from collections.abc import Iterable
from numbers import Integral

import numpy as np
import pandas as pd
from scipy import fft

from pancfs._utils.blocks import row_blocks
from pancfs._utils.errors import InputError
from pancfs.wavelets.bases import lowpass

MOST_LEVELS = 10


def check_level(level: int) -> None:
    if not isinstance(level, Integral) or not 1 <= level <= MOST_LEVELS:
        raise InputError(f"level must be a whole number from 1 to {MOST_LEVELS}, not {level!r}.")


def approximation(x: np.ndarray, wavelet: str = "bior1.5", level: int = 2, *, passes: int = 1) -> np.ndarray:
    """Smooth each sample's values along the genes: the stationary wavelet approximation.

    These are the coefficients of ``pywt.swt``, divided by 2^(level / 2) to keep the scale of ``x``, and moved
    back by the filter's delay so that each column still stands for its gene. Rows may have any length:
    each end is padded with the values from the other.

    Parameters
    ----------
    x
        Log expression values, as an array of samples × genes.
    wavelet
        The name of a wavelet, one of ``pf.wavelets.BASES``.
    level
        How strongly to smooth. Each further level blends twice as many neighbours.
    passes
        How many times to apply the smoothing.

    Returns
    -------
    The smoothed values, in the shape of ``x``.

    Examples
    --------
    >>> adata = pf.datasets.simulate(n_tumors=100, n_genes=200)
    >>> pf.pp.normalize(adata)
    >>> pf.wavelets.approximation(adata.X, "bior1.5", level=2).shape
    (104, 200)
    """
    check_level(level)
    length = x.shape[-1]
    signals = x.reshape(-1, length)
    # The FFT is several times slower at most lengths, so a row is continued until it has a good one.
    reach = passes * 2**level * len(lowpass(wavelet))
    size, margin = (fft.next_fast_len(length + 2 * reach, True), reach) if reach < length else (length, 0)
    response = _response(wavelet, level, passes, size)
    smooth = np.empty(signals.shape, np.result_type(x, np.float32))
    for rows in row_blocks(len(signals), size):
        padded = np.pad(signals[rows], ((0, 0), (margin, size - length - margin)), mode="wrap")
        smooth[rows] = fft.irfft(fft.rfft(padded) * response, size)[:, margin : margin + length]
    return smooth.reshape(x.shape)


def distortion(x: np.ndarray, wavelet: str, levels: Iterable[int]) -> pd.DataFrame:
    """How far the approximation at each level is from the rows of ``x``.

    ``rmse`` is in the units of ``x``. ``distortion`` is its square, as a share of the rows' variance.

    Parameters
    ----------
    x
        Log expression values, as an array of samples × genes.
    wavelet
        The name of a wavelet, one of ``pf.wavelets.BASES``.
    levels
        The levels of smoothing to compare.

    Returns
    -------
    A table with a row for each level.

    Examples
    --------
    >>> adata = pf.datasets.simulate(n_tumors=100, n_genes=200)
    >>> pf.pp.normalize(adata)
    >>> pf.wavelets.distortion(adata.X, "bior1.5", levels=[1, 2, 3])
    """
    index = pd.Index(levels, name="level")
    length = x.shape[-1]
    signals, power = x.reshape(-1, length), np.zeros(length // 2 + 1)
    for rows in row_blocks(*signals.shape):
        power += np.square(np.abs(fft.rfft(signals[rows] - signals[rows, :1]))).sum(axis=0)
    # By Parseval's theorem a mean square is a sum over frequencies. Most of them stand for two.
    power[0] = 0
    power[1 : (length + 1) // 2] *= 2
    power /= x.size * length
    errors = np.array([power @ np.abs(1 - _response(wavelet, k, 1, length)) ** 2 for k in index])
    variance = power.sum()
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
