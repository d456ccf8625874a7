"""One Cox model or test for each gene, a cache-sized block of genes at a time."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy.special import ndtr

from pancfs._utils.blocks import row_blocks
from pancfs.data.outcomes import Survival
from pancfs.survival.cox import NO_INFORMATION, likelihood, standardized
from pancfs.survival.risk_sets import RiskSets

_BLOCK_VALUES = 2**15
_LEAST_BLOCK_GENES = 16  # one cache line of float32
_USUAL_STEPS, _MOST_STEPS = 6, 50
_SETTLED = 1e-7  # a step this small, in standard errors, ends a gene's fit
_MOST_LOG_HAZARD = 600.0  # between a gene's extremes; exp overflows not far beyond


def score_test(x: np.ndarray, outcome: Survival) -> np.ndarray:
    """The signed Cox score statistic z of each column of ``x``; 0 for a constant one."""
    return added_score_test(x, np.empty((len(x), 0)), np.empty(0), outcome)


def added_score_test(
    x_candidates: np.ndarray, x_model: np.ndarray, coef: np.ndarray, outcome: Survival
) -> np.ndarray:
    """The score statistic z for adding each candidate column to the model ``x_model @ coef``.

    It allows for the model's coefficients having been estimated. A candidate that the model's columns
    already span gets 0.
    """
    sets = RiskSets(outcome)
    model, scale = standardized(x_model, sets)
    hazard, totals, expected = sets.hazards(model @ (coef * scale))
    fitted = likelihood(model, coef * scale, sets)
    inverse = np.linalg.pinv(fitted.information, rtol=NO_INFORMATION, hermitian=True)
    model_means = sets.sums(hazard[:, None] * model) / totals[:, None]
    weighted_model = model.T * expected
    residuals = sets.event - expected

    z = np.zeros(x_candidates.shape[1])
    for columns, block in _blocks(x_candidates, sets):
        means = sets.wide_sums(hazard[:, None] * block if len(coef) else block)
        means /= totals[:, None]
        shared = weighted_model @ block - model_means.T @ means
        explained = inverse @ shared
        gradient = residuals @ block - fitted.gradient @ explained
        squares = expected @ np.square(block, out=block)
        information = squares - _column_dots(means, means) - _column_dots(shared, explained)
        usable = information > NO_INFORMATION * squares
        z[columns] = np.where(usable, gradient, 0) / np.sqrt(np.where(usable, information, 1))
    return z


def screen_cox(x: np.ndarray, outcome: Survival) -> pd.DataFrame:
    """Fit each column of ``x`` (patients × genes, no missing value) alone.

    Returns ``coef``, ``se``, and Wald's ``z`` and ``pvalue``. A constant gene has ``coef`` and ``z`` 0 and an
    infinite ``se``. As in ``coxph``, a coefficient that grows without bound ends with a ``z`` near 0.
    """
    sets = RiskSets(outcome)
    coef, se, settled = np.zeros(x.shape[1]), np.zeros(x.shape[1]), np.zeros(x.shape[1], bool)
    for columns, block in _blocks(x, sets):
        coef[columns], se[columns], settled[columns] = _newton(block, sets, _USUAL_STEPS)
    slow = np.flatnonzero(~settled)  # gathered, so that one slow gene doesn't hold up every block
    for columns, block in _blocks(x, sets, slow):
        coef[columns], se[columns], _ = _newton(block, sets, _MOST_STEPS)
    z = coef / se
    return pd.DataFrame({"coef": coef, "se": se, "z": z, "pvalue": 2 * ndtr(-np.abs(z))})


def _blocks(
    x: np.ndarray, sets: RiskSets, only: np.ndarray | None = None
) -> Iterator[tuple[slice | np.ndarray, np.ndarray]]:
    """Float64 copies of a few columns, in the order of ``sets``, shifted so that a constant is exactly 0."""
    genes = x.shape[1] if only is None else len(only)
    for some in row_blocks(genes, len(x), values=_BLOCK_VALUES, least=_LEAST_BLOCK_GENES):
        columns = some if only is None else only[some]
        block = x[:, columns][sets.order].astype(np.float64, copy=False)
        block -= block[:1].copy()
        yield columns, block


def _column_dots(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    return np.einsum("ij,ij->j", a, b)


def _newton(x: np.ndarray, sets: RiskSets, steps: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each column's coefficient, its standard error, and whether it settled within ``steps``.

    The gradient falls as the coefficient rises, so its signs bracket the answer. A step that would leave
    the bracket goes to its middle instead.
    """
    least, most = x.min(axis=0), x.max(axis=0)
    span = np.where(most > least, most - least, 1)
    x -= (least + most) / 2
    x /= span
    observed = sets.event @ x
    coef, se, settled = np.zeros(len(span)), np.full(len(span), np.inf), np.zeros(len(span), bool)
    low, high = np.full(len(span), -_MOST_LOG_HAZARD), np.full(len(span), _MOST_LOG_HAZARD)
    active = np.arange(len(span))
    for count in range(steps):
        now = coef[active]
        weighted = np.exp(x * now) if count else np.ones((len(x), 1))
        totals = sets.wide_sums(weighted)
        weighted = weighted * x
        means = sets.wide_sums(weighted) / totals
        weighted *= x
        squares = (sets.wide_sums(weighted) / totals).sum(axis=0)
        gradient, information = observed[active] - means.sum(axis=0), squares - _column_dots(means, means)

        usable = information > 1e-4 * NO_INFORMATION * squares
        information = np.where(usable, information, 1)
        se[active] = np.where(usable, information**-0.5, np.inf)
        done = ~usable | (gradient**2 < _SETTLED**2 * information)
        low, high = np.where(gradient > 0, now, low), np.where(gradient < 0, now, high)
        reach = 5 + np.abs(now)
        moved = now + np.clip(usable * gradient / information, -reach, reach)
        coef[active] = np.where(done | ((low < moved) & (moved < high)), moved, (low + high) / 2)
        settled[active] = done
        if done.all():
            break
        if done.any():
            active, x, low, high = active[~done], x[:, ~done], low[~done], high[~done]
    return coef / span, se / span, settled
