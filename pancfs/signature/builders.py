"""From a fitted selector to a few genes and their coefficients.

Each builder takes the selector, its training data and the most genes wanted. It returns their columns, and
their coefficients on the log scale.
"""

from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np

from pancfs.data.outcomes import Classes, Outcome, Survival
from pancfs.data.scaling import moments, standardize
from pancfs.selectors._teacher import winsorized
from pancfs.selectors.base import Selector
from pancfs.survival.stepwise import CANDIDATES, stepwise_cox

if TYPE_CHECKING:
    from pancfs.selectors import GatedSelector, GeneListSelector, LassoSelector

Terms = tuple[np.ndarray, np.ndarray]
Builder = Callable[..., Terms]

CANDIDATES_PER_GENE = 20
#: Added to the diagonal of the candidates' correlations, for a gene of median spread.
DISTIL_RIDGE = 0.8


def distil(selector: "GatedSelector", x: np.ndarray, outcome: Survival, n_genes: int) -> Terms:
    """Greedy forward ridge regression of the teacher's output on the ranking's best genes.

    The teacher is far less noisy than the survival times. The ridge spreads weight over genes that agree,
    and weighs less on well-measured ones.
    """
    candidates = selector.order_[: CANDIDATES_PER_GENE * max(n_genes, 10)]
    candidates = candidates[selector.scores_[candidates] > 0]
    z = np.empty((len(x), len(candidates)), np.float32)
    _, sd, plain_sd = winsorized(x[:, candidates], z)
    gram = (z.T @ z / len(z)).astype(np.float64)
    # The formula takes a gene's values as they are, so its outliers are noise in the score.
    outliers = (plain_sd / sd) ** 2 - 1
    np.fill_diagonal(gram, 1 + DISTIL_RIDGE / selector.table_["spread"].to_numpy()[candidates] + outliers)
    target = selector.teacher_[:, 0] @ z / len(z)
    left, unexplained = gram.copy(), target.copy()
    chosen: list[int] = []
    for _ in range(min(n_genes, len(candidates))):
        gain = unexplained**2 / np.maximum(np.diag(left), 1e-12)
        gain[chosen] = -1
        best = int(gain.argmax())
        chosen.append(best)
        swept = left[best] / left[best, best]
        unexplained -= swept * unexplained[best]
        left -= np.outer(swept, left[best])
    weights = np.linalg.solve(gram[np.ix_(chosen, chosen)], target[chosen])
    return candidates[chosen], weights / sd[chosen]


def stepwise(selector: Selector, x: np.ndarray, outcome: Survival, n_genes: int) -> Terms:
    """Tang et al.'s way: the top 200, then univariate, stepwise and multivariable Cox, each at p < 0.05."""
    candidates = selector.order_[:CANDIDATES]
    columns, coefficients = stepwise_cox(x[:, candidates], outcome, most=n_genes)
    return candidates[columns], coefficients


def own(selector: "LassoSelector | GeneListSelector", x: np.ndarray, outcome: Outcome, n_genes: int) -> Terms:
    """The selector's own coefficients, for its best genes."""
    used = np.count_nonzero(selector.coef_.reshape(x.shape[1], -1), axis=1) > 0
    columns = selector.order_[used[selector.order_]][:n_genes]
    return columns, selector.coef_[columns]


def logistic(selector: Selector, x: np.ndarray, outcome: Classes, n_genes: int) -> Terms:
    """For class labels: ridge logistic regression on the best genes."""
    from sklearn.linear_model import LogisticRegression

    columns = selector.order_[:n_genes]
    values = x[:, columns].astype(np.float64)
    weights = LogisticRegression(max_iter=1000).fit(standardize(values), outcome.codes).coef_
    coefficients = (weights / moments(values)[1]).T
    return columns, coefficients[:, 0] if len(outcome.names) == 2 else coefficients
