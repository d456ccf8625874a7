"""The stationary wavelet transform along the genes, in the 56 bases of Tang et al. (2021)."""

from pancfs.wavelets.bases import BASES, lowpass
from pancfs.wavelets.transform import approximation, distortion

__all__ = ["BASES", "approximation", "distortion", "lowpass"]
