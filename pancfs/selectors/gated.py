"""The default selector: genes ranked by their link to the outcome, and to a model of all genes."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.utils.validation import check_is_fitted, validate_data

from pancfs._utils.errors import InputError
from pancfs.data.outcomes import Classes, Outcome, Survival
from pancfs.data.scaling import standardize
from pancfs.selectors._borrowing import borrowed
from pancfs.selectors._teacher import (
    CLIP,
    OWN_SHARE,
    SPARSE_WEIGHT,
    ridge_duals,
    standing_out,
    winsorized,
)
from pancfs.selectors.base import Selector
from pancfs.survival.cox import martingale_residuals

# A gene that varies more is measured better against the same technical noise. Its ``spread`` is its standard
# deviation over the median gene's, and counts at this power in its score.
MOST_SPREAD, SPREAD_IN_SCORE = 3.0, 0.3
#: The teacher's share in a gene's score. The rest is the gene's own association with the outcome.
TEACHER_SHARE = 0.5
_MOST_SQUARE = 9.0  # 3 standard deviations


class GatedSelector(Selector):
    """Rank genes with a gated ridge model of all of them, the *teacher*, for survival or class labels.

    This is the default method. One model is fitted to all genes at once, with a penalty that keeps every
    weight small (ridge). Each gene enters through a *gate*, a factor that sets how much say it has.

    Parameters
    ----------
    n_genes
        How many genes ``transform`` keeps.
    seed
        Unused, as nothing in the fit is random.
    nonlinear
        Give each gene's square as a second input, to find effects such as U shapes.

    Attributes
    ----------
    table_
        ``score`` (on the scale of a z statistic), ``direction``, ``gate`` and ``spread``.
    teacher_
        Samples × outputs: the teacher's prediction for each training sample, with extreme values damped. The
        short signature is fitted to imitate it.

    Examples
    --------
    With ``X`` and ``y`` from the example of :class:`pancfs.selectors.Selector`:

    >>> selector = pf.selectors.GatedSelector(n_genes=5).fit(X, y)
    >>> selector.table_.nlargest(5, "score")
    """

    def __init__(self, *, n_genes: int = 10, seed: int = 0, nonlinear: bool = False) -> None:
        self.n_genes = n_genes
        self.seed = seed
        self.nonlinear = nonlinear

    def _rank(self, x: np.ndarray, outcome: Outcome) -> pd.DataFrame:
        samples, genes = x.shape
        z = np.empty((samples, 2 * genes if self.nonlinear else genes), np.float32)
        self.mean_, self.sd_, self.plain_sd_ = winsorized(x, z[:, :genes])
        if not self.sd_.any():
            raise InputError(f"Each of the {genes:,} genes has the same value in every sample.")
        if self.nonlinear:
            z[:, genes:] = _squares(x, self.mean_, self.plain_sd_)
        spread = np.minimum(self.plain_sd_ / np.median(self.plain_sd_[self.sd_ > 0]), MOST_SPREAD)

        residuals, curvature = _null_model(outcome)
        lengths = np.maximum(np.linalg.norm(residuals, axis=0), 1e-30)
        outside = np.zeros((1, z.shape[1]), np.float32)
        if self.prior_ is not None and isinstance(outcome, Survival):
            events = int(outcome.event.sum())
            outside[0, :genes], self.details_["borrowed"] = borrowed(
                self.prior_, z[:, :genes], residuals[:, 0], events
            )
        direct = (residuals / lengths).T.astype(np.float32) @ z + outside

        # A gene's gate scales its input, so the ridge shrinks it less the more is known for it.
        gates = np.tile(spread, z.shape[1] // genes) * (1 + np.linalg.norm(direct, axis=0))
        gates = np.sqrt(np.maximum(gates / gates.mean(), 1e-12))
        z *= gates
        self.teacher_ = self._teach(z, gates, residuals, curvature, direct, outside * lengths[0])

        centred = self.teacher_ - self.teacher_.mean(axis=0)
        taught = (
            (centred / np.maximum(np.linalg.norm(centred, axis=0), 1e-30)).T.astype(np.float32) @ z / gates
        )
        taught *= np.linalg.norm(direct) / (np.linalg.norm(taught) + 1e-30)
        evidence = ((1 - TEACHER_SHARE) * direct + TEACHER_SHARE * taught).astype(np.float64)
        evidence = evidence.reshape(len(evidence), -1, genes)
        return pd.DataFrame(
            {
                "score": np.sqrt((evidence**2).sum(axis=(0, 1))) * spread**SPREAD_IN_SCORE,
                "direction": np.where(evidence[min(1, len(evidence) - 1), 0] > 0, 1, -1),
                "gate": gates[:genes],
                "spread": spread,
            }
        )

    def _teach(
        self,
        z: np.ndarray,
        gates: np.ndarray,
        residuals: np.ndarray,
        curvature: np.ndarray,
        direct: np.ndarray,
        outside: np.ndarray,
    ) -> np.ndarray:
        """The sum of a ridge model for many weak genes and a sparse one for a few strong ones, squashed.

        ``z`` holds the gated inputs, and ``outside`` what outside evidence adds to the likelihood's gradient.
        """
        inputs = z.shape[1]
        start = (outside * gates / inputs).astype(np.float32)
        duals = ridge_duals(z, residuals - curvature[:, None] * (z @ start.T), curvature)
        dense = duals.T.astype(np.float32) @ z / inputs + start
        own = duals * np.einsum("ij,ij->i", z, z)[:, None] / inputs
        many = z @ dense.T - OWN_SHARE * own
        scale = np.maximum(many.std(axis=0), 1e-30)
        sparse = (SPARSE_WEIGHT * standing_out(direct) / gates).astype(np.float32)
        self.weights_ = (dense + scale[:, None] * sparse) * gates
        # Squashed, so that the order of the many patients counts for more than the distance of a few.
        return np.tanh(standardize(many / scale + z @ sparse.T))

    def predict(self, X: ArrayLike) -> np.ndarray:
        """The teacher's output from all genes. Higher means worse survival, or more like a class."""
        check_is_fitted(self)
        x = validate_data(self, X, dtype=np.float32, reset=False)
        z = ((x - self.mean_) / np.where(self.sd_ > 0, self.sd_, np.inf)).clip(-CLIP, CLIP)
        if self.nonlinear:
            z = np.hstack([z, _squares(x, self.mean_, self.plain_sd_)])
        output = z @ self.weights_.T
        return output[:, 0] if output.shape[1] == 1 else output


def _squares(x: np.ndarray, mean: np.ndarray, sd: np.ndarray) -> np.ndarray:
    """Of mean 0 and variance 1 for a gene that is normal."""
    z = (x - mean) / np.where(sd > 0, sd, np.inf)
    return (np.minimum(z**2, _MOST_SQUARE) - 1) / np.float32(np.sqrt(2))


def _null_model(outcome: Outcome) -> tuple[np.ndarray, np.ndarray]:
    """The residuals (samples × outputs) and the curvature of the model with no gene."""
    if isinstance(outcome, Classes):
        residuals = np.eye(len(outcome.names))[outcome.codes] - outcome.sizes / len(outcome)
        curvature = np.full(len(outcome), residuals.var(axis=0).mean())
        return residuals[:, 1:] if len(outcome.names) == 2 else residuals, curvature
    residuals = martingale_residuals(np.zeros(len(outcome)), outcome)
    return residuals[:, None], outcome.event - residuals
