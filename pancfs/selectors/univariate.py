"""The plainest ranking: each gene tested alone."""

import numpy as np
import pandas as pd
from scipy.special import fdtrc
from statsmodels.stats.multitest import fdrcorrection

from pancfs._utils.errors import InputError
from pancfs.data.outcomes import Classes, Outcome, Survival
from pancfs.selectors.base import Selector
from pancfs.survival.screen import screen_cox

_LEAST_VARIANCE = 1e-12  # a class of identical values would otherwise divide by zero


class UnivariateSelector(Selector):
    """Ranks genes by a Cox model's absolute z, by Welch's absolute t for two classes, or by the ANOVA F.

    Beside ``score`` and ``direction``, ``table_`` holds ``pvalue``, ``padj`` (Benjamini–Hochberg) and the
    effect. For survival that is ``coef``, the log hazard ratio per unit, with ``se`` and ``hazard_ratio``.
    For classes it is ``log2fc``, the mean of the second class less the mean of the other samples.

    Parameters
    ----------
    n_genes
        How many genes ``transform`` keeps.
    seed
        Unused, as the tests are deterministic.
    """

    def __init__(self, n_genes: int = 10, seed: int = 0) -> None:
        self.n_genes = n_genes
        self.seed = seed

    def _rank(self, x: np.ndarray, outcome: Outcome) -> pd.DataFrame:
        table = _cox(x, outcome) if isinstance(outcome, Survival) else _compare_classes(x, outcome)
        table.insert(3, "padj", fdrcorrection(table["pvalue"].to_numpy())[1])
        return table


def _table(score: np.ndarray, pvalue: np.ndarray, effect: np.ndarray, **columns: np.ndarray) -> pd.DataFrame:
    return pd.DataFrame(
        {"score": score, "direction": np.where(effect > 0, 1, -1), "pvalue": pvalue, **columns}
    )


def _cox(x: np.ndarray, outcome: Survival) -> pd.DataFrame:
    coef, se, z, pvalue = screen_cox(x, outcome)[["coef", "se", "z", "pvalue"]].to_numpy().T
    with np.errstate(over="ignore"):  # a coefficient without bound has an infinite ratio
        return _table(np.abs(z), pvalue, coef, coef=coef, se=se, hazard_ratio=np.exp(coef))


def _compare_classes(x: np.ndarray, outcome: Classes) -> pd.DataFrame:
    present = np.flatnonzero(outcome.sizes)
    sizes = outcome.sizes[present, None]
    if len(present) < 2 or len(present) == len(x):
        raise InputError("Comparing classes needs at least two of them, and more samples than classes.")
    means, squares = np.empty((2, len(present), x.shape[1]))
    for row, code in enumerate(present):
        members = x[outcome.codes == code]
        means[row] = members.mean(axis=0, dtype=np.float64)
        squares[row] = members.var(axis=0, dtype=np.float64) * len(members)
    overall = (sizes * means).sum(axis=0) / len(x)
    log2fc = (means[1] - overall) * len(x) / (len(x) - sizes[1])

    if len(present) == 2:
        freedom = np.maximum(sizes - 1, 1)
        variances = np.maximum(squares / freedom, _LEAST_VARIANCE) / sizes
        score = np.abs(means[1] - means[0]) / np.sqrt(variances.sum(axis=0))
        pvalue = fdtrc(1, variances.sum(axis=0) ** 2 / (variances**2 / freedom).sum(axis=0), score**2)
    else:
        between, within = len(present) - 1, len(x) - len(present)
        noise = np.maximum(squares.sum(axis=0) / within, _LEAST_VARIANCE)
        score = (sizes * (means - overall) ** 2).sum(axis=0) / between / noise
        pvalue = fdtrc(between, within, score)
    return _table(score, pvalue, log2fc, log2fc=log2fc)
