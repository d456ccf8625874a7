"""glmnet's LASSO path over all genes, from fits on the few that can enter it.

A gene stays out at a lambda exactly when the likelihood's gradient in it is smaller than that lambda. So R
fits a working set, one matrix product checks every other gene, and the set grows until none fails.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import log_softmax, softmax

from pancfs import r
from pancfs._utils.blocks import gather, row_blocks
from pancfs._utils.progress import log
from pancfs.data.outcomes import Classes, Outcome, Survival
from pancfs.data.scaling import moments
from pancfs.survival.cox import martingale_residuals
from pancfs.survival.risk_sets import RiskSets

LAMBDAS = 100  # glmnet's default
#: Each lambda over the one before. With no more genes than samples, glmnet's steps are twice as long.
STEP = 0.01 ** (1 / (LAMBDAS - 1))
_FIRST_GENES = 300
_BLOCK_GENES, _BLOCK_ROWS = 2000, 128  # read at a time, so that no fold copies the whole matrix
_SPARE = 2  # a start for similar data holds this many genes for each that entered
#: A gene's gradient over lambda. Above the first it fails, with room for rounding. Above the second it is
#: likely to fail in the next fit, and is taken along.
_FAILS, _NEAR = 0.999, 0.9
_LEAST_CHANCE = 1e-5  # as in cv.glmnet


@dataclass(frozen=True, eq=False)
class Path:
    """The models at falling ``lambdas``: ``coef`` is ``genes`` × lambdas × outputs, and others have 0.

    Attributes
    ----------
    near
        The genes that entered or came close, which are a good start for similar data.
    complete
        Whether glmnet's default path ends here too.
    """

    lambdas: np.ndarray
    genes: np.ndarray
    coef: np.ndarray
    intercept: np.ndarray
    near: np.ndarray
    complete: bool

    def predict(self, x: np.ndarray, lambdas: np.ndarray) -> np.ndarray:
        """Samples × lambdas × outputs, interpolated between this path's own lambdas as glmnet does."""
        used = self.coef.any(axis=(1, 2))
        own = np.tensordot(x.take(self.genes[used], axis=1), self.coef[used], 1) + self.intercept
        shares = [np.interp(-lambdas, -self.lambdas, unit) for unit in np.eye(len(self.lambdas))]
        return np.moveaxis(np.tensordot(own, shares, (1, 0)), 1, 2)


class Lasso:
    """Fits paths on some ``rows`` of a matrix, which it never copies whole."""

    def __init__(self, x: np.ndarray, rows: np.ndarray, outcome: Outcome) -> None:
        self._x, self._rows, self._everyone, self._outcome = x, rows, outcome, outcome[rows]
        blocks = row_blocks(x.shape[1], len(rows), least=_BLOCK_GENES)
        self._mean, self._sd = np.hstack([moments(x[rows, genes]) for genes in blocks], dtype=x.dtype)
        pull = self._gradients(_null_output(self._outcome))[0]
        self._strongest = _highest(pull, _FIRST_GENES)
        self.first_lambda = float(pull.max())

    def path(self, *, down_to: float, start: np.ndarray) -> Path:
        """glmnet's default path, until it passes the lambda ``down_to``. ``start`` guesses its genes."""
        x, rows = self._x, self._rows
        step = STEP if len(rows) < x.shape[1] else STEP**2
        wanted = np.log(max(down_to, 1e-30) / max(self.first_lambda, 1e-30)) / np.log(step)
        count = int(np.clip(np.ceil(wanted - 1e-6) + 1, 5, LAMBDAS))
        genes = np.union1d(start, self._strongest)
        options = {"count": count, "ratio": step ** (count - 1), **_response(self._outcome)}
        while True:
            # Centring changes no model, but without it glmnet 5's Cox solver is slow and stops short.
            centred = np.subtract(gather(x, rows, genes), self._mean[genes], dtype=float, order="F")
            fit = r.call("lasso_path", x=centred, **options)
            for message in fit["warnings"]:
                log.debug("glmnet: %s", message)
            lambdas = fit["lambda"]
            intercept = fit["intercept"].T - np.tensordot(self._mean[genes], fit["coef"], 1)
            parts = (lambdas, genes, fit["coef"], intercept)
            gradients = self._gradients(Path(*parts, genes, False).predict(x, lambdas)[rows])
            excess = np.divide(gradients, lambdas[:, None].astype("f4"), out=gradients).max(axis=0)
            others = np.setdiff1d(_highest(excess, (excess > _NEAR).sum()), genes, assume_unique=True)
            if not (excess[others] > _FAILS).any():
                near = _highest(excess, _SPARE * fit["coef"].any(axis=(1, 2)).sum())
                return Path(*parts, near, complete=count == LAMBDAS or len(lambdas) < count)
            genes = np.union1d(genes, others[: len(genes)])

    def held_out_fit(self, whole: Path) -> np.ndarray:
        """What the other rows add to the log likelihood of these rows' path, at ``whole``'s lambdas."""
        path = self.path(down_to=0.0 if whole.complete else whole.lambdas[-1], start=whole.near)
        output = path.predict(self._x, whole.lambdas)
        return _log_likelihood(output, self._everyone) - _log_likelihood(output[self._rows], self._outcome)

    def _gradients(self, output: np.ndarray) -> np.ndarray:
        """Lambdas × genes: the size of the mean log likelihood's gradient, the largest over the classes."""
        weights = (_residuals(output, self._outcome).reshape(len(output), -1).T / len(output)).astype("f4")
        gradients = np.zeros((len(weights), len(self._mean)), "f4")
        for some in row_blocks(len(output), len(self._mean), least=_BLOCK_ROWS):
            block = self._x[self._rows[some]]
            gradients += weights[:, some] @ np.subtract(block, self._mean, out=block)
        sizes = np.abs(gradients, out=gradients)
        if output.shape[2] > 1:
            sizes = sizes.reshape(*output.shape[1:], -1).max(axis=1)
        return np.divide(sizes, self._sd, out=sizes)


def _highest(values: np.ndarray, count: int) -> np.ndarray:
    """The positions of the ``count`` highest values, from the top, without sorting the rest."""
    least = -np.partition(-values, place := min(count, len(values) - 1))[place]
    top = np.flatnonzero(~(values < least))
    return top[np.argsort(-values[top], kind="stable")][:count]


def _null_output(outcome: Outcome) -> np.ndarray:
    """Samples × 1 × outputs: what the model with no gene predicts."""
    if isinstance(outcome, Survival):
        return np.zeros((len(outcome), 1, 1))
    logits = np.log(outcome.sizes)
    return np.tile(np.diff(logits) if len(logits) == 2 else logits, (len(outcome), 1, 1))


def _log_likelihood(output: np.ndarray, outcome: Outcome) -> np.ndarray:
    """For each lambda of ``output``, which is samples × lambdas × outputs. Cox's is Breslow's."""
    if isinstance(outcome, Classes):
        chances = log_softmax(_logits(output), axis=2)[np.arange(len(outcome)), :, outcome.codes]
        return chances.clip(np.log(_LEAST_CHANCE), np.log1p(-_LEAST_CHANCE)).sum(axis=0)
    sets = RiskSets(outcome, efron=False)
    hazard, totals, _ = sets.hazards(output[sets.order, :, 0])
    return np.log(hazard[sets.event] / totals).sum(axis=0)


def _residuals(output: np.ndarray, outcome: Outcome) -> np.ndarray:
    """The log likelihood's gradient in ``output``."""
    if isinstance(outcome, Survival):
        return martingale_residuals(output, outcome, efron=False)
    residuals = np.eye(len(outcome.names))[outcome.codes][:, None] - softmax(_logits(output), axis=2)
    return residuals[..., -output.shape[2] :]


def _logits(output: np.ndarray) -> np.ndarray:
    return np.concatenate([np.zeros_like(output), output], axis=2) if output.shape[2] == 1 else output


def _response(outcome: Outcome) -> dict[str, object]:
    if isinstance(outcome, Classes):
        return {"y": outcome.codes, "family": "binomial" if len(outcome.names) == 2 else "multinomial"}
    return {
        "y": outcome.event,
        # Only the order of the times counts in a Cox model, and glmnet refuses a time of 0. Half a step
        # keeps the censored at risk at a tied event; glmnet 4's own nudge is lost in times above 256.
        "time": np.unique(outcome.time, return_inverse=True)[1] + 1.5 - outcome.event / 2,
        "strata": np.unique(outcome.strata, return_inverse=True)[1],
        "family": "cox",
    }
