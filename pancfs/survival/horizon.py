"""Accuracy at a horizon, as ``riskRegression::Score`` gives it with a Kaplan–Meier censoring model.

Cases had the event by the horizon and controls were followed past it. Each is weighted by the inverse of the
chance of not being censored so far, and stands in for the patients who were. Strata are pooled.
"""

import numpy as np

from pancfs.data.outcomes import Survival
from pancfs.survival.concordance import UNDEFINED, Estimate
from pancfs.survival.risk_sets import RiskSets

LEAST_AT_RISK = 10
LEAST_EVENTS = 5


def withheld(outcome: Survival, days: float) -> str | None:
    """Why these patients can't give a trustworthy AUC at ``days``, or None if they can."""
    followed, events = int((outcome.time > days).sum()), int((outcome.event & (outcome.time <= days)).sum())
    if not followed:
        return f"no patient was followed that long (the longest is {outcome.time.max(initial=0):,.0f} days)"
    if followed < LEAST_AT_RISK:
        patients = "1 patient was" if followed == 1 else f"{followed} patients were"
        return f"only {patients} still at risk by then, and {LEAST_AT_RISK} are needed"
    if events < LEAST_EVENTS:
        seen = {0: "no event", 1: "only 1 event"}.get(events, f"only {events} events")
        return f"{seen} had happened by then, and {LEAST_EVENTS} are needed"
    return None


class _Weighted:
    """The patients' scores and their weights as cases and as controls, longest follow-up first."""

    def __init__(self, score: np.ndarray, outcome: Survival, days: float) -> None:
        sets = RiskSets(outcome, pooled=True)
        self.time, self.score = sets.time, np.asarray(score, dtype=np.float64)[sets.order]
        past, uncensored = sets.time > days, sets.uncensored()
        self.lost = ~past & ~sets.event
        self.cases = (~past & sets.event) / uncensored
        self.controls = past / uncensored[past].max() if past.any() else np.zeros(len(past))
        #: Every score is known, and so is someone's fate at the horizon in place of each censored patient's.
        self.defined = bool(len(past) > 1 and not self.lost[0] and not np.isnan(self.score).any())
        self.comparable = bool(self.defined and self.cases.any() and past.any())

    def by_score(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Each patient's score level, highest first, and each level's share of cases and of controls."""
        level = np.unique(-self.score, return_inverse=True)[1]
        cases, controls = np.bincount(level, self.cases), np.bincount(level, self.controls)
        return level, cases / cases.sum(), controls / controls.sum()

    def standard_error(self, terms: np.ndarray) -> float:
        """The standard error of the mean of weighted ``terms``, allowing for the weights being estimates."""
        size = len(terms)
        later = np.searchsorted(-self.time, -self.time, side="left")
        at_risk = np.searchsorted(-self.time, -self.time, side="right")
        jumps = self.lost * np.append(0, np.cumsum(terms))[later] / at_risk
        expected = np.cumsum((jumps / at_risk)[::-1])[::-1][later]
        return float(np.std(terms + jumps - expected, ddof=1) / np.sqrt(size))


def time_auc(score: np.ndarray, outcome: Survival, days: float) -> Estimate:
    """The chance that a case has a higher score than a control. NaN without a case or without a control."""
    patients = _Weighted(score, outcome, days)
    if not patients.comparable:
        return UNDEFINED
    level, cases, controls = patients.by_score()
    controls_below, cases_above = 1 - np.cumsum(controls) + controls / 2, np.cumsum(cases) - cases / 2
    auc = float(np.clip(controls @ cases_above, 0, 1))
    terms = patients.cases / patients.cases.mean() * (controls_below[level] - auc)
    terms += patients.controls / patients.controls.mean() * (cases_above[level] - auc)
    return Estimate(auc, patients.standard_error(terms))


def roc_curve(score: np.ndarray, outcome: Survival, days: float) -> tuple[np.ndarray, np.ndarray]:
    """False and true positive rates from (0, 0) to (1, 1), enclosing ``time_auc``. Empty if it is NaN."""
    patients = _Weighted(score, outcome, days)
    if not patients.comparable:
        return np.empty(0), np.empty(0)
    _, cases, controls = patients.by_score()
    return np.append(0, np.cumsum(controls)).clip(max=1), np.append(0, np.cumsum(cases)).clip(max=1)


def brier(risk: np.ndarray, outcome: Survival, days: float) -> Estimate:
    """The mean squared error of ``risk``, the chance of the event by ``days``. NaN past follow-up."""
    patients = _Weighted(risk, outcome, days)
    if not patients.defined:
        return UNDEFINED
    errors = patients.cases * (1 - patients.score) ** 2 + patients.controls * patients.score**2
    return Estimate(float(errors.mean()), patients.standard_error(errors))


def net_benefit(risk: np.ndarray, outcome: Survival, days: float, thresholds: np.ndarray) -> np.ndarray:
    """For each threshold below 1, the net benefit of treating the patients whose ``risk`` is at least that.

    It is the true positives less the false ones at the threshold's odds, per patient. A risk of 1 for
    everyone gives the curve for treating all.
    """
    patients, thresholds = _Weighted(risk, outcome, days), np.asarray(thresholds, dtype=np.float64)
    if not patients.defined:
        return np.full(thresholds.shape, np.nan)
    order = np.argsort(-patients.score)
    treated = np.searchsorted(-patients.score[order], -thresholds, side="right")
    true, false = (
        np.append(0, np.cumsum(part[order]))[treated] for part in (patients.cases, patients.controls)
    )
    return (true - false * thresholds / np.where(thresholds < 1, 1 - thresholds, np.nan)) / len(order)
