"""From predictions to estimates."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from pancfs.data.folds import Fold
from pancfs.data.outcomes import Survival
from pancfs.survival.concordance import harrell_c, uno_c
from pancfs.survival.cox import fit_cox
from pancfs.survival.horizon import brier, time_auc, withheld
from pancfs.validation.estimates import Estimate, over_folds, over_repeats
from pancfs.validation.predictions import HORIZONS, outcome_of

Estimates = dict[str, Estimate]
#: Uno's C counts events up to this quantile of follow-up. Later ones would get huge weights.
UNO_QUANTILE = 0.9
_RESAMPLES = 400


def in_one_cohort(rows: pd.DataFrame) -> Estimates:
    """Every estimate for the predictions of one model on one set of patients."""
    return {**_concordances(rows, _tau(rows)), **_pooled(rows)}


def cross_validated(rows: pd.DataFrame, folds: list[Fold]) -> Estimates:
    """C and class AUC are averaged over folds. The rest need more patients, so each repeat is pooled."""
    tau = _tau(rows)
    each = [_concordances(part, tau) for _, part in rows.groupby("fold")]
    estimates = {name: over_folds((fold[name].value for fold in each), folds) for name in each[0]}
    if "auc" in estimates:
        return {"auc": _never_certain(estimates["auc"], rows)}
    each = [_pooled(part) for _, part in rows.groupby("repeat")]
    return estimates | {name: over_repeats([repeat[name] for repeat in each], folds) for name in each[0]}


def discrimination(rows: pd.DataFrame) -> Estimate:
    """The headline estimate of one set of predictions: Harrell's C, or AUC for class labels."""
    if "label" in rows:
        return _class_auc(rows)
    return Estimate(*harrell_c(rows["score"].to_numpy(), outcome_of(rows)))


def paired_over_folds(ours: pd.DataFrame, theirs: pd.DataFrame, folds: list[Fold]) -> Estimate:
    pairs = zip(ours.groupby("fold"), theirs.groupby("fold"), strict=True)
    return over_folds((discrimination(a).value - discrimination(b).value for (_, a), (_, b) in pairs), folds)


def paired_in_cohort(ours: pd.DataFrame, theirs: pd.DataFrame, seed: int) -> Estimate:
    """The difference in C between two frozen models on the same patients, with a bootstrap's error."""
    a, b, outcome = ours["score"].to_numpy(), theirs["score"].to_numpy(), outcome_of(ours)

    def difference(rows: np.ndarray) -> float:
        return harrell_c(a[rows], outcome[rows]).value - harrell_c(b[rows], outcome[rows]).value

    draws = np.random.default_rng(seed).integers(len(a), size=(_RESAMPLES, len(a)))
    return Estimate(difference(np.arange(len(a))), float(np.nanstd([difference(rows) for rows in draws])))


def table_row(metric: str, estimate: Estimate) -> dict[str, object]:
    """An estimate on the scale that it is reported on."""
    values = estimate.interval()
    if metric == "hazard_ratio":
        values = np.exp(values)
    elif metric != "calibration_slope" and not metric.endswith("difference"):
        values = values.clip(0, 1)
    return {
        "metric": metric,
        **dict(zip(("estimate", "low", "high"), values, strict=True)),
        "note": estimate.note,
    }


def _tau(rows: pd.DataFrame) -> float | None:
    return rows["time"].quantile(UNO_QUANTILE) if "time" in rows else None


def _concordances(rows: pd.DataFrame, tau: float | None) -> Estimates:
    if "label" in rows:
        return {"auc": _class_auc(rows)}
    score, outcome = rows["score"].to_numpy(), outcome_of(rows)
    return {"c_index": Estimate(*harrell_c(score, outcome)), "uno_c": Estimate(*uno_c(score, outcome, tau))}


def _pooled(rows: pd.DataFrame) -> Estimates:
    if "label" in rows:
        return {}
    outcome = outcome_of(rows)
    estimates = _at_horizons("auc", time_auc, lambda _: rows["score"], outcome)
    estimates["hazard_ratio"] = _cox(rows["high"], outcome, "all patients are in one risk group")
    if "log_hazard" in rows and rows["log_hazard"].notna().all():
        estimates["calibration_slope"] = _cox(rows["log_hazard"], outcome, "no usable signal in training")
        estimates |= _at_horizons("brier", brier, lambda name: rows[f"risk_{name}"], outcome)
    return estimates


def _at_horizons(
    metric: str, measure: Callable, column: Callable[[str], pd.Series], outcome: Survival
) -> Estimates:
    estimates = {}
    for name, days in HORIZONS.items():
        reason = withheld(outcome, days)
        if reason is None and column(name).isna().any():
            reason = "the training patients were not followed that long"
        estimates[f"{metric}_{name}"] = (
            Estimate(note=reason) if reason else Estimate(*measure(column(name).to_numpy(), outcome, days))
        )
    return estimates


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
    each = [
        harrell_c(
            rows[f"score_{code}"].to_numpy(), Survival(2.0 - (labels == code), labels == code, 0 * labels)
        )
        for code in present
    ]
    return _never_certain(Estimate(*np.mean(each, axis=0)), rows)


def _never_certain(auc: Estimate, rows: pd.DataFrame) -> Estimate:
    """A perfect AUC shows no variance. It gets the exact binomial bound for the smallest class instead."""
    if auc.value != 1:
        return auc
    smallest = rows.drop_duplicates("sample")["label"].value_counts().min()
    return Estimate(1.0, (1 - 0.025 ** (1 / smallest)) / 1.96)
