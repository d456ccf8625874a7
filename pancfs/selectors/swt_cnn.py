"""SWT-CNN of Zhao et al. 2020 (BMC Bioinformatics 21:195), the baseline of the wavelet CNN."""

import numpy as np
import pandas as pd
from sklearn.linear_model import ridge_regression

from pancfs.data.outcomes import Outcome
from pancfs.selectors._cnn_repeats import THREE_YEARS, Repeats, effects
from pancfs.selectors.base import Selector
from pancfs.wavelets.order import GeneOrder, arrange
from pancfs.wavelets.transform import approximation

PASSES = 3
_ROUNDING = 1e-6  # of P's size: smaller singular values are float32's noise


class SwtCnnSelector(Selector):
    """Smooths each profile three times, trains a small convolutional network (CNN), and scores genes from it.

    The network's pooling layer is a compressed summary of each patient. With X the network's input and P that
    summary, averaged over the filters, the ``score`` is the row mean of X P⁺ (P⁺ is the pseudo-inverse).
    The outcome enters it only through P, so it largely follows the smoothed level of expression.

    Parameters
    ----------
    n_genes
        How many genes ``transform`` keeps.
    seed, repeats, epochs, filters, horizon, gene_order, min_class_size
        As in :class:`WaveletCnnSelector`.
    wavelet
        One of ``pf.wavelets.BASES``, for the one-level transform.

    Attributes
    ----------
    details_
        ``repeats`` (each one's ``test_auc``) and ``labels`` (the class sizes).

    Examples
    --------
    The settings are tiny, so that it ends in seconds. For real work, keep the defaults. With ``X`` and ``y``
    from the example of :class:`pancfs.selectors.Selector`:

    >>> selector = pf.selectors.SwtCnnSelector(repeats=1, epochs=1, filters=2).fit(X, y)
    >>> selector.table_.nlargest(5, "score")
    """

    def __init__(
        self,
        n_genes: int = 10,
        seed: int = 0,
        wavelet: str = "sym4",
        repeats: int = 100,
        epochs: int = 200,
        filters: int = 64,
        horizon: float = THREE_YEARS,
        gene_order: GeneOrder = "name",
        min_class_size: int = 5,
    ) -> None:
        self.n_genes = n_genes
        self.seed = seed
        self.wavelet = wavelet
        self.repeats = repeats
        self.epochs = epochs
        self.filters = filters
        self.horizon = horizon
        self.gene_order = gene_order
        self.min_class_size = min_class_size

    def _rank(self, x: np.ndarray, outcome: Outcome) -> pd.DataFrame:
        repeats = Repeats.of(self, outcome, blocks=1)
        order = arrange(self.genes_, self.gene_order, self.seed)
        signal = approximation(x.take(order, axis=1), self.wavelet, level=1, passes=PASSES)
        lengths = np.linalg.norm(signal, axis=1, keepdims=True)
        signal /= np.where(lengths > 0, lengths, 1)
        best = repeats.best(signal)
        self.details_.update(repeats.details(best))
        position = np.argsort(order)
        return pd.DataFrame(
            {
                "score": (_row_mean_of_inverse(best.pooled) @ signal)[position],
                "direction": np.where(effects(x, outcome) > 0, 1, -1),
                "position": position,
            }
        )


def _row_mean_of_inverse(pooled: np.ndarray) -> np.ndarray:
    """P⁺'s row mean, for Pᵀ (samples × positions). A tiny ridge gives it much faster than an SVD."""
    p = pooled.T.astype(np.float64)
    ridge = (_ROUNDING * np.linalg.norm(p)) ** 2 or 1.0
    return ridge_regression(p, np.full(len(p), 1 / len(p)), ridge, solver="cholesky")
