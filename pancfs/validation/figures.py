"""A figure with its uncertainty, and the ways of combining several."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from scipy.special import stdtrit

from pancfs.core.folds import Fold


class Figure(NamedTuple):
    """An estimate, its standard error and degrees of freedom; or NaN, and a ``note`` that says why."""

    value: float = np.nan
    se: float = np.nan
    dof: float = 1e9
    note: str = ""

    def interval(self) -> np.ndarray:
        """The estimate and the ends of its 95% interval."""
        half = stdtrit(self.dof, 0.975) * self.se
        return self.value + np.array([0, -half, half])


def overlap_factor(folds: list[Fold]) -> float:
    """Nadeau and Bengio's factor from the variance between folds to the variance of their mean.

    Training sets overlap, so folds are not independent and 1 / len(folds) alone would be far too small.
    """
    return 1 / len(folds) + sum(len(it.test) for it in folds) / sum(len(it.train) for it in folds)


def over_folds(values: Iterable[float], folds: list[Fold]) -> Figure:
    """The mean of one value for each fold."""
    known = np.array([value for value in values if not np.isnan(value)])
    if len(known) < 2:
        return Figure(known[0] if len(known) else np.nan, note="an interval needs two folds with a figure")
    return Figure(known.mean(), np.sqrt(overlap_factor(folds) * known.var(ddof=1)), len(known) - 1)


def over_repeats(figures: list[Figure], folds: list[Fold]) -> Figure:
    """The mean of figures that each pooled one repeat's folds, with the same allowance for overlap."""
    if withheld := [figure for figure in figures if np.isnan(figure.value)]:
        return withheld[0]
    fold_variance = np.mean([figure.se**2 for figure in figures]) * len(folds) / len(figures)
    return Figure(
        float(np.mean([figure.value for figure in figures])), np.sqrt(overlap_factor(folds) * fold_variance)
    )


def over_cohorts(figures: list[Figure]) -> Figure:
    """DerSimonian and Laird's random-effects mean of independent cohorts' figures."""
    known = [figure for figure in figures if not np.isnan(figure.value)]
    if len(known) < 2:
        reasons = [figure.note for figure in figures if figure.note]
        return Figure(note=f"under two cohorts have this figure ({reasons[0] if reasons else 'no pairs'})")
    values, variances = np.array([(figure.value, max(figure.se**2, 1e-8)) for figure in known]).T
    weights = 1 / variances
    disagreement = weights @ (values - np.average(values, weights=weights)) ** 2
    between = max(0, (disagreement - len(known) + 1) / (weights.sum() - weights @ weights / weights.sum()))
    weights = 1 / (variances + between)
    return Figure(float(np.average(values, weights=weights)), weights.sum() ** -0.5)
