"""Whether the genes on offer were already chosen by the outcome that is to validate them.

Real signal spreads the genes' statistics out, but leaves them densest around 0. Choosing genes by the outcome
leaves a hole there, or empties one side of it.

This can miss one or two chosen genes. It can't see chosen genes mixed with many others, or a choice that
leaves weak genes in, such as a model's with many small weights. And it takes for chosen any list whose genes
are all prognostic, or that all move together, even if the list came from other patients.
"""

import numpy as np
from scipy.special import bdtr, ndtr
from sklearn.feature_selection import f_classif

from pancfs.data.outcomes import Classes, Outcome, Survival
from pancfs.survival.screen import score_test

#: A hole has to be this unlikely by chance. Many widths of hole are tried, so it is well below 0.05.
LEVEL = 0.001
#: It also holds at most this share of an even spread. Genes are correlated, so shallow dips are common.
MOST_FILLED = 0.25
#: And it reaches at least this far from 0. A filter at p < 0.5 leaves a hole that reaches 0.67.
NARROWEST = 0.4
#: One side of 0 counts as empty if it has at most this share of the genes within 1 of it.
MOST_ON_EMPTY_SIDE = 0.1
#: Fewer genes than this can't outline a hole, so they are compared with the z of an ordinary cohort's genes.
FEW_GENES, ORDINARY_Z_DEVIATION, FEW_GENES_LEVEL = 10, 1.5, 0.01
#: No search of a genome finds a p this small in noise. Classes that differ so much also shift the other
#: genes.
_BEYOND_SELECTION = 1e-10
_MOST_GENES = 2_000
_WIDTHS = 12


def looks_preselected(x: np.ndarray, outcome: Outcome) -> bool:
    """Whether the columns of ``x`` (samples × genes, finite) look filtered by their link with ``outcome``."""
    if x.shape[1] > _MOST_GENES:
        x = x[:, np.sort(np.random.default_rng(0).choice(x.shape[1], _MOST_GENES, replace=False))]
    x = x[:, np.ptp(x, axis=0) > 0]
    if not x.shape[1]:
        return False
    return _by_survival(x, outcome) if isinstance(outcome, Survival) else _by_class(x, outcome)


def _by_survival(x: np.ndarray, outcome: Survival) -> bool:
    """Genes are commonly filtered by a Cox model, or by the log-rank test of a split at the median."""
    high = x > np.median(x, axis=0)
    cox, split = score_test(x, outcome), score_test(high[:, high.mean(axis=0) > 0.25], outcome)
    return (
        _has_hole(np.abs(cox)) or _has_hole(np.abs(split)) or _is_one_sided(cox) or _are_few_and_strong(cox)
    )


def _by_class(x: np.ndarray, outcome: Classes) -> bool:
    present = np.flatnonzero(outcome.sizes)
    if not 1 < len(present) < len(x):
        return False
    with np.errstate(divide="ignore", invalid="ignore"):  # a gene may be constant within each class
        ratios, pvalues = f_classif(x.astype(np.float64), outcome.codes)
    if (pvalues < _BEYOND_SELECTION).any():
        return False
    distance = np.sqrt(np.abs(ratios))
    # k classes differ in k - 1 dimensions, where an even spread is even in volume. An empty side says
    # nothing here: where many genes rise in one class, scaling by library size lowers all the others.
    return _has_hole(distance, dimensions=len(present) - 1)


def _has_hole(sizes: np.ndarray, dimensions: int = 1) -> bool:
    """Whether, of the ``sizes`` below some outer one, too few are below an inner one for an even spread."""
    sizes = np.unique(sizes[np.isfinite(sizes) & (sizes > 0)])
    if len(sizes) < 2:
        return False
    from_either_end = np.geomspace(1, len(sizes), _WIDTHS).round().astype(int)
    ranks = np.union1d(from_either_end - 1, len(sizes) - from_either_end)
    inner, outer = (ranks[side] for side in np.triu_indices(len(ranks), 1))
    even_share = (sizes[inner] / sizes[outer]) ** dimensions
    deep = (inner <= MOST_FILLED * even_share * outer) & (sizes[inner] >= NARROWEST)
    return bool((deep & (bdtr(inner, outer, even_share) < LEVEL)).any())


def _are_few_and_strong(z: np.ndarray) -> bool:
    as_strong = 2 * ndtr(-np.abs(z).min() / ORDINARY_Z_DEVIATION)
    return bool(len(z) < FEW_GENES and as_strong ** len(z) < FEW_GENES_LEVEL)


def _is_one_sided(z: np.ndarray) -> bool:
    """Whether the weak genes, whose directions should be close to a coin's tosses, nearly all agree."""
    weak = z[(np.abs(z) < 1) & (z != 0)]
    fewer = min((weak > 0).sum(), (weak < 0).sum())
    return bool(fewer <= MOST_ON_EMPTY_SIDE * len(weak) and 2 * bdtr(fewer, len(weak), 0.5) < LEVEL)
