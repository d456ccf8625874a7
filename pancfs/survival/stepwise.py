"""Tang et al.'s way from a gene list to a model: univariate Cox, forward stepwise, multivariable Cox."""

import numpy as np
from scipy.special import ndtri

from pancfs.data.outcomes import Survival
from pancfs.survival.cox import fit_cox
from pancfs.survival.screen import added_score_test, screen_cox

#: How many of a ranking's best genes Tang et al. take into the Cox analyses.
CANDIDATES = 200


def stepwise_cox(
    x: np.ndarray, outcome: Survival, *, most: int, alpha: float = 0.05
) -> tuple[np.ndarray, np.ndarray]:
    """Choose up to ``most`` columns of ``x`` (patients × genes, no missing value), and fit them together.

    The candidates have a univariate Wald p below ``alpha``. At each step the one with the largest score
    statistic enters, while its p is below ``alpha``. One that would make a coefficient grow without bound
    is passed over. Last, while a gene's Wald p in the multivariable model is not below ``alpha``, the weakest
    leaves and the rest are fitted again.

    Returns
    -------
    columns
        Positions in ``x``, in order of entry. There may be none.
    coefficients
        Their log hazard ratios per unit of ``x``.
    """
    candidates = np.flatnonzero(screen_cox(x, outcome)["pvalue"].to_numpy() < alpha)
    least_z = -ndtri(alpha / 2)
    columns = _forward(x, outcome, candidates, most, least_z)
    while len(columns):
        fit = fit_cox(x[:, columns], outcome)
        z = np.abs(fit.coef / fit.se)
        if z.min() > least_z:
            return columns, fit.coef
        columns = np.delete(columns, z.argmin())
    return columns, np.empty(0)


def _forward(
    x: np.ndarray, outcome: Survival, candidates: np.ndarray, most: int, least_z: float
) -> np.ndarray:
    columns, coefficients = np.empty(0, int), np.empty(0)
    while len(candidates) and len(columns) < most:
        z = np.abs(added_score_test(x[:, candidates], x[:, columns], coefficients, outcome))
        best = z.argmax()
        if z[best] <= least_z:
            break
        widened = np.append(columns, candidates[best])
        candidates = np.delete(candidates, best)
        fit = fit_cox(x[:, widened], outcome)
        if fit.converged:
            columns, coefficients = widened, fit.coef
    return columns
