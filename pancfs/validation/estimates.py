"""An estimate with its uncertainty, and the ways of combining several."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from scipy.special import stdtrit
from statsmodels.stats.meta_analysis import combine_effects

from pancfs.data.folds import Fold

#: The assumed correlation of two cohorts' estimates, when each is scored by a model trained on the other.
MUTUAL_CORRELATION = 2 / 3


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


def over_folds(values: Iterable[float], folds: list[Fold], errors: Iterable[float] = ()) -> Estimate:
    """The mean of one value for each fold.

    The variance between folds turns on how the patients happened to be dealt. In Nadeau and Bengio's model
    its expectation is a fold's own variance times the share of patients in training. So the folds' own
    standard ``errors``, which hardly change with the deal, give it a floor.
    """
    known = np.array([value for value in values if not np.isnan(value)])
    if len(known) < 2:
        return Estimate(
            known[0] if len(known) else np.nan, note="an interval needs two folds with an estimate"
        )
    variance = known.var(ddof=1)
    if own := [error**2 for error in errors if not np.isnan(error)]:
        in_training = np.mean([len(fold.train) / (len(fold.train) + len(fold.test)) for fold in folds])
        variance = max(variance, in_training * np.mean(own))
    return Estimate(known.mean(), np.sqrt(overlap_factor(folds) * variance), len(known) - 1)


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
    return _random_effects(estimates, mutual_correlation=0)


def over_left_out_cohorts(estimates: list[Estimate]) -> Estimate:
    """The mean of ``over_cohorts``, for cohorts that were each scored by a model trained on all the others.

    A chance likeness between cohorts i and j raises both estimates, as each trains the other's model. If j
    is a share s(j, i) of what trains i's model, that likeness makes up the same share of the variance of i's
    estimate. The two estimates then correlate at r √(s(j, i) s(i, j)), which is r / (k - 1) for k cohorts of
    one size. These covariances are added to the variance of the mean, with precision standing for size.

    r is 1 if training and testing play the same part, as for a sum of all genes weighted by their
    statistics on pure noise, and 0 if the model does not depend on its training patients. On noise, models of
    ten among thousands of correlated genes give about 0.4 to 0.6, and models of all genes 0.6 to 0.8. r is
    fixed at ``MUTUAL_CORRELATION``, because one set of estimates can't measure it.
    """
    return _random_effects(estimates, mutual_correlation=MUTUAL_CORRELATION)


def _random_effects(estimates: list[Estimate], mutual_correlation: float) -> Estimate:
    known = [estimate for estimate in estimates if not np.isnan(estimate.value)]
    if len(known) < 2:
        reasons = [estimate.note for estimate in estimates if estimate.note]
        return Estimate(
            note=f"under two cohorts have this estimate ({reasons[0] if reasons else 'no pairs'})"
        )
    values, variances = np.array([(estimate.value, max(estimate.se**2, 1e-8)) for estimate in known]).T
    with np.errstate(invalid="ignore", divide="ignore"):  # statsmodels goes on with a negative tau²
        between = max(combine_effects(values, variances, method_re="dl").tau2, 0)
    weights = 1 / (variances + between)
    precisions = 1 / variances
    shared = weights / weights.sum() / np.sqrt(precisions.sum() - precisions)
    covariance = mutual_correlation * (shared.sum() ** 2 - shared @ shared)
    return Estimate(float(np.average(values, weights=weights)), np.sqrt(1 / weights.sum() + covariance))
