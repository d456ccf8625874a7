"""The plainest ranking: each gene tested alone."""

import numpy as np
import pandas as pd
from scipy import stats
from statsmodels.stats.multitest import fdrcorrection

from pancfs._utils.blocks import row_blocks
from pancfs._utils.errors import InputError
from pancfs.data.outcomes import Classes, Outcome, Survival
from pancfs.selectors.base import Selector
from pancfs.survival.screen import screen_cox

_BLOCK_VALUES = 2**20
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

    Examples
    --------
    With ``X`` and ``y`` from the example of :class:`pancfs.selectors.Selector`:

    >>> selector = pf.selectors.UnivariateSelector(n_genes=5).fit(X, y)
    >>> selector.table_.nlargest(5, "score")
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
    if len(present) < 2 or len(present) == len(x):
        raise InputError("Comparing classes needs at least two of them, and more samples than classes.")
    test = _welch if len(present) == 2 else _anova
    second = outcome.codes == present[1]
    score, pvalue, log2fc = np.empty((3, x.shape[1]))
    for genes in row_blocks(x.shape[1], len(x), values=_BLOCK_VALUES):
        values = x[:, genes].astype(np.float64)
        score[genes], pvalue[genes] = test([values[outcome.codes == code] for code in present])
        log2fc[genes] = values[second].mean(axis=0) - values[~second].mean(axis=0)
    return _table(score, pvalue, log2fc, log2fc=log2fc)


def _welch(classes: list[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    summaries = []
    for values in classes:
        size = max(len(values), 2)  # a lone sample counts as a class without variance
        variance = np.maximum(values.var(axis=0) * size / (size - 1), _LEAST_VARIANCE)
        summaries += [values.mean(axis=0), np.sqrt(variance), size]
    t, pvalue = stats.ttest_ind_from_stats(*summaries, equal_var=False)
    return np.abs(t), pvalue


def _anova(classes: list[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    """A gene that varies within no class has no F. It comes first if the classes differ, and else last."""
    gap = np.ptp([values[0] for values in classes], axis=0)
    score, pvalue = gap**2 / _LEAST_VARIANCE, np.where(gap > 0, 0.0, 1.0)
    varies = np.any([np.ptp(values, axis=0) > 0 for values in classes], axis=0)
    if varies.any():
        score[varies], pvalue[varies] = stats.f_oneway(*(values[:, varies] for values in classes))
    # Where the means are equal, rounding can leave F just below 0, which has no p.
    return np.maximum(score, 0), np.where(score > 0, pvalue, 1.0)
