"""The Cox model, with Efron's rule for ties and a baseline hazard for each stratum."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from pancfs.data.outcomes import Survival
from pancfs.data.scaling import moments
from pancfs.survival.risk_sets import RiskSets

_MOST_STEPS = 40
_SETTLED = 1e-8  # a step this small, in log hazard per standard deviation, ends the fit
#: Information below this, per event and unit of variance, is rounding error.
NO_INFORMATION = 1e-10


@dataclass(frozen=True, eq=False)
class CoxFit:
    """A fitted Cox model.

    Attributes
    ----------
    coef, se, cov
        Log hazard ratios, their standard errors and their covariance. A coefficient that the data don't
        determine has a very large standard error.
    loglik, null_loglik
        The log partial likelihood at ``coef`` and at zero, without the ridge penalty.
    converged
        False for constant or collinear columns, and for a coefficient that grows without bound.
    """

    coef: np.ndarray
    se: np.ndarray
    cov: np.ndarray
    loglik: float
    null_loglik: float
    converged: bool


class Likelihood(NamedTuple):
    """The log partial likelihood and its first two derivatives, the second negated."""

    value: float
    gradient: np.ndarray
    information: np.ndarray


def likelihood(x: np.ndarray, coef: np.ndarray, sets: RiskSets) -> Likelihood:
    """The likelihood at ``coef``, for rows of ``x`` in the order of ``sets``."""
    hazard, totals, expected = sets.hazards(x @ coef)
    means = sets.sums(hazard[:, None] * x) / totals[:, None]
    value = float(np.log(hazard[sets.event] / totals).sum())
    return Likelihood(value, (sets.event - expected) @ x, (x.T * expected) @ x - means.T @ means)


def standardized(x: np.ndarray, sets: RiskSets) -> tuple[np.ndarray, np.ndarray]:
    """``x`` in the order of ``sets`` with each column at mean 0 and variance 1, and each column's divisor."""
    x = np.asarray(x, dtype=np.float64)
    x = (x[:, None] if x.ndim == 1 else x)[sets.order]
    x -= x[:1].copy()  # makes a constant column exactly zero
    x -= x.sum(axis=0) / max(len(x), 1)
    scale = np.sqrt((x * x).sum(axis=0) / max(len(x), 1))
    scale[scale == 0] = 1
    return x / scale, scale


def fit_cox(x: np.ndarray, outcome: Survival, *, ridge: float = 0.0) -> CoxFit:
    """Fit ``x`` (patients × columns) by Newton's method, less the penalty ``ridge / 2 × Σ coef²``."""
    sets = RiskSets(outcome)
    x, scale = standardized(x, sets)
    penalty = ridge / scale**2
    floor = NO_INFORMATION * max(len(sets.event_times), 1)
    coef = np.zeros(x.shape[1])
    null = current = likelihood(x, coef, sets)
    for _ in range(_MOST_STEPS):
        values, vectors = np.linalg.eigh(current.information + np.diag(penalty))
        known = values > floor
        values = np.maximum(values, floor)
        step = vectors @ (known * ((current.gradient - penalty * coef) @ vectors) / values)
        if settled := np.abs(step).max(initial=0) < _SETTLED:
            break
        coef, current = _climb(x, coef, step, current, penalty, sets)
    cov = (vectors / values) @ vectors.T / np.outer(scale, scale)
    converged = bool(settled and known.all())
    return CoxFit(coef / scale, np.sqrt(np.diag(cov)), cov, current.value, null.value, converged)


def ridge_cox(x: np.ndarray, outcome: Survival) -> np.ndarray:
    """Coefficients that are always finite: each log hazard ratio per SD has a standard normal prior."""
    sd = moments(x)[1]
    return fit_cox(x / sd, outcome, ridge=1.0).coef / sd


def _climb(
    x: np.ndarray, coef: np.ndarray, step: np.ndarray, start: Likelihood, penalty: np.ndarray, sets: RiskSets
) -> tuple[np.ndarray, Likelihood]:
    """Take ``step``, halved until the penalised likelihood doesn't fall by more than rounding error."""
    least = start.value - penalty @ coef**2 / 2 - 1e-12 * (1 + abs(start.value))
    for _ in range(_MOST_STEPS):
        moved = coef + step
        reached = likelihood(x, moved, sets)
        if reached.value - penalty @ moved**2 / 2 >= least:
            return moved, reached
        step = step / 2
    return coef, start


def baseline_hazard(score: np.ndarray, outcome: Survival) -> tuple[np.ndarray, np.ndarray]:
    """The distinct event times, and the cumulative hazard by each for a patient whose score is 0.

    There is one curve, so strata are pooled.
    """
    sets = RiskSets(outcome, pooled=True)
    score = np.asarray(score, dtype=np.float64)[sets.order]
    _, totals, _ = sets.hazards(score)
    times, position = np.unique(sets.event_times, return_inverse=True)
    return times, np.cumsum(np.bincount(position, 1 / totals)) * np.exp(-score.max())


def martingale_residuals(score: np.ndarray, outcome: Survival, *, efron: bool = True) -> np.ndarray:
    """Each patient's observed less expected events: the gradient of the likelihood in ``score``.

    Any further axes of ``score`` hold other models.
    """
    sets = RiskSets(outcome, efron=efron)
    ordered = np.asarray(score, dtype=np.float64)[sets.order]
    residuals = np.empty(ordered.shape)
    if ordered.ndim == 1:
        residuals[sets.order] = sets.event - sets.hazards(ordered)[2]
    else:
        expected = sets.hazards(ordered.reshape(len(ordered), -1))[2]
        residuals[sets.order] = (sets.event[:, None] - expected).reshape(ordered.shape)
    return residuals
