"""The wavelet bases and their low-pass filters."""

from functools import cache

import numpy as np
import pywt

from pancfs._utils.errors import InputError

_SPLINE_ORDERS = (1.1, 1.3, 1.5, 2.2, 2.4, 2.6, 2.8, 3.1, 3.3, 3.5, 3.7, 3.9, 4.4, 5.5, 6.8)

#: The 56 bases that the paper compares.
BASES = (
    *(f"db{order}" for order in range(2, 9)),
    *(f"sym{order}" for order in range(2, 9)),
    *(f"coif{order}" for order in range(2, 6)),
    *(f"{family}{order}" for family in ("bior", "rbio") for order in _SPLINE_ORDERS),
    "haar",
    "dmey",
    *(f"fk{length}" for length in (4, 6, 8, 14, 18, 22)),
)


def check_basis(wavelet: object) -> None:
    if wavelet not in BASES:
        raise InputError(f"There is no wavelet {wavelet!r}. Choose one of: {', '.join(BASES)}.")


def lowpass(wavelet: str) -> np.ndarray:
    """The weights with which a wavelet blends neighbouring genes: its decomposition low-pass filter.

    They sum to √2.

    Parameters
    ----------
    wavelet
        The name of a wavelet, one of ``pf.wavelets.BASES``.

    Returns
    -------
    The filter, as an array.

    Examples
    --------
    >>> pf.wavelets.lowpass("db2").round(3).tolist()
    [-0.129, 0.224, 0.837, 0.483]
    """
    check_basis(wavelet)
    if wavelet.startswith("fk"):
        return _fejer_korovkin(int(wavelet[2:]))[::-1].copy()
    return np.array(pywt.Wavelet(wavelet).dec_lo)


@cache
def distinct_bases() -> dict[str, str]:
    """For each basis, the first of ``BASES`` with the same low-pass filter, and so the same approximation."""
    first: dict[tuple[float, ...], str] = {}
    return {name: first.setdefault(tuple(np.trim_zeros(lowpass(name)).round(9)), name) for name in BASES}


def _fejer_korovkin(length: int) -> np.ndarray:
    """The reconstruction filter: the minimum-phase factor of the Fejér–Korovkin kernel's autocorrelation."""
    n = 3 if length == 4 else length
    angle, lags = np.pi / (n + 2), np.arange(1, length, 2)
    theta = (n - lags + 3) * np.sin((lags + 1) * angle) - (n - lags + 1) * np.sin((lags - 1) * angle)
    odd = (-1) ** (lags // 2) * theta / lags
    half = np.zeros(length)
    half[0], half[lags] = 1, odd / (2 * odd.sum())
    # The double root at -1 is divided out, as a root finder would split it.
    quotient, _ = np.polydiv(np.concatenate([half[:0:-1], half]), [1, 2, 1])
    inner = sorted(np.roots(quotient), key=abs)[: length - 2]
    taps = np.poly([*inner, -1]).real
    return taps * np.sqrt(2) / taps.sum()
