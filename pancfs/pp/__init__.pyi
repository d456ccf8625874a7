from ._combine import combine as combine
from ._label import label_survival as label_survival
from ._normalize import normalize as normalize
from ._wavelet import wavelet_denoise as wavelet_denoise
