"""What the metrics compute, each from one model's predictions for one set of patients."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pandas as pd

from pancfs.data.outcomes import Survival
from pancfs.survival import horizon
from pancfs.survival.concordance import harrell_c, uno_c
from pancfs.survival.cox import fit_cox
from pancfs.validation.estimates import Estimate
from pancfs.validation.horizons import horizon_days
from pancfs.validation.predictions import outcome_of

#: Uno's C counts events up to this quantile of follow-up. Later ones would get huge weights.
UNO_QUANTILE = 0.9


class Context(NamedTuple):
    """All the predictions that the measured ones are a part of and, for a timed metric, its horizon."""

    everyone: pd.DataFrame
    horizon: str = ""


def discrimination(rows: pd.DataFrame, _: Context | None = None) -> Estimate:
    """Harrell's C, or the AUC for class labels."""
    if "label" in rows:
        return _class_auc(rows)
    return Estimate(*harrell_c(rows["score"].to_numpy(), outcome_of(rows)))


def weighted_concordance(rows: pd.DataFrame, context: Context) -> Estimate:
    last_day = context.everyone["time"].quantile(UNO_QUANTILE)
    return Estimate(*uno_c(rows["score"].to_numpy(), outcome_of(rows), last_day))


def auc_at_horizon(rows: pd.DataFrame, context: Context) -> Estimate:
    return _at_horizon(horizon.time_auc, rows["score"], outcome_of(rows), horizon_days(context.horizon))


def brier_score(rows: pd.DataFrame, context: Context) -> Estimate:
    chances = rows[f"risk_{context.horizon}"]
    return _at_horizon(horizon.brier, chances, outcome_of(rows), horizon_days(context.horizon))


def group_log_ratio(rows: pd.DataFrame, _: Context) -> Estimate:
    return _cox(rows["high"], outcome_of(rows), "all patients are in one risk group")


def calibration_slope(rows: pd.DataFrame, _: Context) -> Estimate:
    return _cox(rows["log_hazard"], outcome_of(rows), "no usable signal in training")


def never_certain(auc: Estimate, rows: pd.DataFrame) -> Estimate:
    """A perfect AUC shows no variance. It gets the exact binomial bound for the smallest class instead."""
    if auc.value != 1:
        return auc
    smallest = rows.drop_duplicates("sample")["label"].value_counts().min()
    return Estimate(1.0, (1 - 0.025 ** (1 / smallest)) / 1.96)


def _at_horizon(
    measure: Callable[[np.ndarray, Survival, float], tuple[float, float]],
    values: pd.Series,
    outcome: Survival,
    days: float,
) -> Estimate:
    if reason := horizon.withheld(outcome, days):
        return Estimate(note=reason)
    if values.isna().any():
        return Estimate(note="the training patients were not followed that long")
    return Estimate(*measure(values.to_numpy(), outcome, days))


def _cox(values: pd.Series, outcome: Survival, if_constant: str) -> Estimate:
    if values.nunique() < 2:
        return Estimate(note=if_constant)
    fit = fit_cox(values.to_numpy(float), outcome)
    if not fit.converged:
        return Estimate(note="the score separates the events perfectly, so no finite estimate exists")
    return Estimate(fit.coef[0], fit.se[0])


def _class_auc(rows: pd.DataFrame) -> Estimate:
    """Each class against the rest, averaged. AUC is the C of a class whose "events" all come first."""
    labels = rows["label"].to_numpy()
    present = np.unique(labels)
    if len(present) < 2:
        return Estimate(note="only one class is present")
    each = []
    for code in present:
        members = Survival(2.0 - (labels == code), labels == code, np.zeros_like(labels))
        each.append(harrell_c(rows[f"score_{code}"].to_numpy(), members))
    return never_certain(Estimate(*np.mean(each, axis=0)), rows)
