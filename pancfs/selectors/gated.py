"""The default selector: genes ranked by their association with a gated ensemble's output."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils.validation import check_is_fitted, validate_data

from pancfs._utils.blocks import row_blocks
from pancfs._utils.errors import InputError
from pancfs.data.outcomes import Classes, Outcome
from pancfs.data.scaling import moments, standardize
from pancfs.selectors.base import Selector
from pancfs.survival.cox import martingale_residuals

# A gene that varies more is measured better against the same technical noise. Its ``spread`` is its standard
# deviation over the median gene's, and counts at these powers in its gate's start and in its score.
MOST_SPREAD, SPREAD_IN_GATE, SPREAD_IN_SCORE = 3.0, 0.5, 0.3
#: The share of a patient's own outcome that is taken out of the teacher's output for that patient.
OWN_SHARE = 0.3
#: The teacher's share in a gene's score. The rest is the gene's own association with the outcome.
TEACHER_SHARE = 0.35
_MOST_SQUARE = 9.0  # 3 standard deviations


class GatedSelector(Selector):
    """Rank genes with an ensemble of gated networks, the *teacher*, for survival or class labels.

    Parameters
    ----------
    members, hidden, dropout
        The number of networks, and each one's hidden units and their dropout. ``hidden=0`` is linear.
    epochs, step_size
        Full-batch gradient steps and their size. Their product plays the part of an inverse ridge penalty.
    gate_step
        How fast the gates learn. 0 leaves them at their start.
    nonlinear
        Give each gene's square as a second input, to find effects such as U shapes.

    Attributes
    ----------
    table_
        ``score`` (on the scale of a z statistic), ``direction``, the mean ``gate`` and ``spread``.
    teacher_
        Samples × outputs: the ensemble's squashed output on the training samples, which is distilled.
    """

    def __init__(
        self,
        *,
        n_genes: int = 10,
        seed: int = 0,
        members: int = 3,
        hidden: int = 4,
        dropout: float = 0.1,
        epochs: int = 20,
        step_size: float = 0.04,
        gate_step: float = 0.025,
        nonlinear: bool = False,
    ) -> None:
        self.n_genes = n_genes
        self.seed = seed
        self.members = members
        self.hidden = hidden
        self.dropout = dropout
        self.epochs = epochs
        self.step_size = step_size
        self.gate_step = gate_step
        self.nonlinear = nonlinear

    def _rank(self, x: np.ndarray, outcome: Outcome) -> pd.DataFrame:
        from pancfs.nn.gated_net import GatedNet, gated_data
        from pancfs.nn.trainer import padded_size, train, zeros

        if min(self.members, self.epochs) < 1 or self.hidden < 0 or self.step_size <= 0:
            raise InputError("members, epochs and step_size must be above 0, and hidden at least 0.")
        if not (0 <= self.dropout < 1 and 0 <= self.gate_step < 1):
            raise InputError("dropout and gate_step must be at least 0 and below 1.")
        n, p = x.shape
        self.mean_, self.sd_ = moments(x)
        varies = self.sd_ != 1  # which is what a constant gets
        varies[~varies] = np.ptp(x[:, ~varies], axis=0) > 0
        if not varies.any():
            raise InputError(f"Each of the {p:,} genes has the same value in every sample.")
        spread = varies * np.minimum(self.sd_ / np.median(self.sd_[varies]), MOST_SPREAD)
        prior = np.tile(spread**SPREAD_IN_GATE, 1 + self.nonlinear)
        padded = zeros((padded_size(n), padded_size(len(prior))))
        z = self._inputs(x, out=padded[:n, : len(prior)])

        residuals = _residuals(outcome)
        self.network_ = GatedNet(
            self.members, self.hidden, residuals.shape[1], self.dropout, self.step_size, self.gate_step
        )
        data = gated_data(padded, prior, outcome, residuals[:, 0])
        fit = train(self.network_, data, seed=self.seed, epochs=self.epochs)
        self.rows_ = fit["rows"][:, : len(prior)]
        # Squashed, so that the order of the many patients counts for more than the distance of a few.
        self.teacher_ = np.tanh(standardize((fit["output"] - OWN_SHARE * fit["own"])[:n].astype(np.float64)))

        evidence = _evidence(z, residuals, self.teacher_).reshape(residuals.shape[1], -1, p)
        return pd.DataFrame(
            {
                "score": np.sqrt((evidence**2).sum(axis=(0, 1))) * spread**SPREAD_IN_SCORE,
                "direction": np.where(evidence[min(1, len(evidence) - 1), 0] > 0, 1, -1),
                "gate": fit["gate"][:p],
                "spread": spread,
            }
        )

    def predict(self, X: Any) -> np.ndarray:
        """The teacher's output from all genes: a log hazard, a logit, or a logit for each class."""
        check_is_fitted(self)
        x = validate_data(self, X, dtype=np.float32, reset=False)
        z = self._inputs(x, out=np.empty((len(x), self.rows_.shape[1]), np.float32))
        output = self.network_.output(z @ self.rows_.T).numpy()
        return output[:, 0] if output.shape[1] == 1 else output

    def _inputs(self, x: np.ndarray, out: np.ndarray) -> np.ndarray:
        mean, sd = self.mean_.astype(np.float32), self.sd_.astype(np.float32)
        for rows in row_blocks(*x.shape):
            z = np.subtract(x[rows], mean, out=out[rows, : len(sd)])
            z /= sd
            if self.nonlinear:  # of mean 0 and variance 1 where z is normal
                out[rows, len(sd) :] = (np.minimum(z**2, _MOST_SQUARE) - 1) / np.sqrt(2)
        return out


def _residuals(outcome: Outcome) -> np.ndarray:
    """Samples × outputs: what was observed, less what a model with no gene expects."""
    if not isinstance(outcome, Classes):
        return martingale_residuals(np.zeros(len(outcome)), outcome)[:, None]
    residuals = np.eye(len(outcome.names))[outcome.codes] - outcome.sizes / len(outcome)
    return residuals[:, 1:] if len(outcome.names) == 2 else residuals


def _evidence(z: np.ndarray, residuals: np.ndarray, teacher: np.ndarray) -> np.ndarray:
    """Outputs × inputs: each input's z statistic with the outcome, blended with that with the teacher."""
    targets = np.stack([residuals.T, teacher.T - teacher.T.mean(axis=1, keepdims=True)])
    targets /= np.maximum(np.linalg.norm(targets, axis=2, keepdims=True), 1e-30)
    direct, taught = (targets.reshape(-1, len(z)).astype(np.float32) @ z).reshape(2, -1, z.shape[1])
    taught *= np.linalg.norm(direct) / (np.linalg.norm(taught) + 1e-30)
    return ((1 - TEACHER_SHARE) * direct + TEACHER_SHARE * taught).astype(np.float64)
