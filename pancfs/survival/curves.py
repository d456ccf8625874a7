"""Kaplan–Meier curves and the log-rank test."""

import numpy as np
import pandas as pd
from scipy.special import chdtrc, ndtri
from statsmodels.duration.survfunc import SurvfuncRight

from pancfs.data.outcomes import Survival
from pancfs.survival.risk_sets import RiskSets


def kaplan_meier(outcome: Survival) -> pd.DataFrame:
    """The survival curve, with one row for each distinct time, censored or not. Strata are pooled.

    ``low`` and ``high`` are ``survfit``'s default 95% interval: Greenwood's variance on the log scale. They
    are NaN once the curve is at 0.
    """
    times, position, leaving = np.unique(outcome.time, return_inverse=True, return_counts=True)
    events = np.bincount(position[outcome.event], minlength=len(times))
    survival, spread = np.ones(len(times)), np.ones(len(times))
    if events.any():
        curve = SurvfuncRight(outcome.time, outcome.event.astype(int))
        steps = np.cumsum(events > 0)
        survival, se = np.append(1, curve.surv_prob)[steps], np.append(0, curve.surv_prob_se)[steps]
        survival[events == at_risk(outcome, times)] = 0  # statsmodels stops just short
        spread = np.exp(ndtri(0.975) * se / np.where(survival > 0, survival, np.nan))
    return pd.DataFrame(
        {
            "time": times,
            "survival": survival,
            "low": survival / spread,
            "high": np.minimum(survival * spread, 1),
            "at_risk": at_risk(outcome, times),
            "events": events,
            "censored": leaving - events,
        }
    )


def at_risk(outcome: Survival, days: np.ndarray) -> np.ndarray:
    """How many patients are followed for at least each of ``days``."""
    return len(outcome) - np.searchsorted(np.sort(outcome.time), days)


def log_rank(groups: np.ndarray, outcome: Survival) -> float:
    """The log-rank p of any number of groups, within strata. It is NaN if no event has two groups at risk.

    Groups that never meet in a stratum cost no degree of freedom. statsmodels can't test those, as their
    covariance matrix is singular.
    """
    sets = RiskSets(outcome, efron=False)
    codes, names = pd.factorize(np.asarray(groups)[sets.order])
    members = np.equal.outer(codes, np.arange(len(names))).astype(np.float64)
    counts = sets.sums(members)
    followed, tied = counts.sum(axis=1), (sets.tie_stop - sets.tie_start)[sets.event]
    shares, weights = counts / followed[:, None], (followed - tied) / np.maximum(followed - 1, 1)
    excess = (members[sets.event] - shares).sum(axis=0)
    variances, contrasts = np.linalg.eigh(np.diag(weights @ shares) - (shares.T * weights) @ shares)
    varies = variances > 1e-9
    if not varies.any():
        return np.nan
    return float(chdtrc(varies.sum(), np.sum((excess @ contrasts[:, varies]) ** 2 / variances[varies])))


def median_time(outcome: Survival) -> float:
    """The first day on which Kaplan and Meier's curve is at or below one half; NaN if it never is."""
    curve = kaplan_meier(outcome)
    reached = curve[curve["survival"] <= 0.5 + 1e-9]
    if reached.empty:
        return np.nan
    below = reached["time"][reached["survival"] < 0.5 - 1e-9]
    # As in R's survival: where the curve lies at exactly one half, the middle of that stretch.
    return float((reached["time"].iloc[0] + (below.iloc[0] if len(below) else reached["time"].iloc[0])) / 2)


def median_follow_up(outcome: Survival) -> float:
    """By the reverse Kaplan–Meier curve, in which censoring is the event."""
    return median_time(Survival(outcome.time, ~outcome.event, outcome.strata))
