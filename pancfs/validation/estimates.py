"""An estimate with its uncertainty, and the ways of combining several."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from scipy.special import stdtrit

from pancfs.data.folds import Fold


class Estimate(NamedTuple):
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


def over_folds(values: Iterable[float], folds: list[Fold]) -> Estimate:
    """The mean of one value for each fold."""
    known = np.array([value for value in values if not np.isnan(value)])
    if len(known) < 2:
        return Estimate(
            known[0] if len(known) else np.nan, note="an interval needs two folds with an estimate"
        )
    return Estimate(known.mean(), np.sqrt(overlap_factor(folds) * known.var(ddof=1)), len(known) - 1)


def over_repeats(estimates: list[Estimate], folds: list[Fold]) -> Estimate:
    """The mean of estimates that each pooled one repeat's folds, with the same allowance for overlap."""
    if withheld := [estimate for estimate in estimates if np.isnan(estimate.value)]:
        return withheld[0]
    fold_variance = np.mean([estimate.se**2 for estimate in estimates]) * len(folds) / len(estimates)
    return Estimate(
        float(np.mean([estimate.value for estimate in estimates])),
        np.sqrt(overlap_factor(folds) * fold_variance),
    )


def over_cohorts(estimates: list[Estimate]) -> Estimate:
    """DerSimonian and Laird's random-effects mean of independent cohorts' estimates."""
    known = [estimate for estimate in estimates if not np.isnan(estimate.value)]
    if len(known) < 2:
        reasons = [estimate.note for estimate in estimates if estimate.note]
        return Estimate(
            note=f"under two cohorts have this estimate ({reasons[0] if reasons else 'no pairs'})"
        )
    values, variances = np.array([(estimate.value, max(estimate.se**2, 1e-8)) for estimate in known]).T
    weights = 1 / variances
    disagreement = weights @ (values - np.average(values, weights=weights)) ** 2
    between = max(0, (disagreement - len(known) + 1) / (weights.sum() - weights @ weights / weights.sum()))
    weights = 1 / (variances + between)
    return Estimate(float(np.average(values, weights=weights)), weights.sum() ** -0.5)
