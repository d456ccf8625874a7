"""From predictions to figures."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from pancfs.core.folds import Fold
from pancfs.core.outcomes import Survival
from pancfs.survival.concordance import harrell_c, uno_c
from pancfs.survival.cox import fit_cox
from pancfs.survival.horizon import brier, time_auc, withheld
from pancfs.validation.figures import Figure, over_folds, over_repeats
from pancfs.validation.predictions import HORIZONS, outcome_of

Figures = dict[str, Figure]
#: Uno's C counts events up to this quantile of follow-up. Later ones would get huge weights.
UNO_QUANTILE = 0.9
_RESAMPLES = 400


def in_one_cohort(rows: pd.DataFrame) -> Figures:
    """Every figure for the predictions of one model on one set of patients."""
    return {**_concordances(rows, _tau(rows)), **_pooled(rows)}


def cross_validated(rows: pd.DataFrame, folds: list[Fold]) -> Figures:
    """C and class AUC are averaged over folds. The rest need more patients, so each repeat is pooled."""
    tau = _tau(rows)
    each = [_concordances(part, tau) for _, part in rows.groupby("fold")]
    figures = {name: over_folds((fold[name].value for fold in each), folds) for name in each[0]}
    if "auc" in figures:
        return {"auc": _never_certain(figures["auc"], rows)}
    each = [_pooled(part) for _, part in rows.groupby("repeat")]
    return figures | {name: over_repeats([repeat[name] for repeat in each], folds) for name in each[0]}


def discrimination(rows: pd.DataFrame) -> Figure:
    """The headline figure of one set of predictions: Harrell's C, or AUC for class labels."""
    if "label" in rows:
        return _class_auc(rows)
    return Figure(*harrell_c(rows["score"].to_numpy(), outcome_of(rows)))


def paired_over_folds(ours: pd.DataFrame, theirs: pd.DataFrame, folds: list[Fold]) -> Figure:
    pairs = zip(ours.groupby("fold"), theirs.groupby("fold"), strict=True)
    return over_folds((discrimination(a).value - discrimination(b).value for (_, a), (_, b) in pairs), folds)


def paired_in_cohort(ours: pd.DataFrame, theirs: pd.DataFrame, seed: int) -> Figure:
    """The difference in C between two frozen models on the same patients, with a bootstrap's error."""
    a, b, outcome = ours["score"].to_numpy(), theirs["score"].to_numpy(), outcome_of(ours)

    def difference(rows: np.ndarray) -> float:
        return harrell_c(a[rows], outcome[rows]).value - harrell_c(b[rows], outcome[rows]).value

    draws = np.random.default_rng(seed).integers(len(a), size=(_RESAMPLES, len(a)))
    return Figure(difference(np.arange(len(a))), float(np.nanstd([difference(rows) for rows in draws])))


def table_row(metric: str, figure: Figure) -> dict[str, object]:
    """A figure on the scale that it is reported on."""
    values = figure.interval()
    if metric == "hazard_ratio":
        values = np.exp(values)
    elif metric != "calibration_slope" and not metric.endswith("difference"):
        values = values.clip(0, 1)
    return {
        "metric": metric,
        **dict(zip(("estimate", "low", "high"), values, strict=True)),
        "note": figure.note,
    }


def _tau(rows: pd.DataFrame) -> float | None:
    return rows["time"].quantile(UNO_QUANTILE) if "time" in rows else None


def _concordances(rows: pd.DataFrame, tau: float | None) -> Figures:
    if "label" in rows:
        return {"auc": _class_auc(rows)}
    score, outcome = rows["score"].to_numpy(), outcome_of(rows)
    return {"c_index": Figure(*harrell_c(score, outcome)), "uno_c": Figure(*uno_c(score, outcome, tau))}


def _pooled(rows: pd.DataFrame) -> Figures:
    if "label" in rows:
        return {}
    outcome = outcome_of(rows)
    figures = _at_horizons("auc", time_auc, lambda _: rows["score"], outcome)
    figures["hazard_ratio"] = _cox(rows["high"], outcome, "all patients are in one risk group")
    if "log_hazard" in rows and rows["log_hazard"].notna().all():
        figures["calibration_slope"] = _cox(rows["log_hazard"], outcome, "no usable signal in training")
        figures |= _at_horizons("brier", brier, lambda name: rows[f"risk_{name}"], outcome)
    return figures


def _at_horizons(
    metric: str, measure: Callable, column: Callable[[str], pd.Series], outcome: Survival
) -> Figures:
    figures = {}
    for name, days in HORIZONS.items():
        reason = withheld(outcome, days)
        if reason is None and column(name).isna().any():
            reason = "the training patients were not followed that long"
        figures[f"{metric}_{name}"] = (
            Figure(note=reason) if reason else Figure(*measure(column(name).to_numpy(), outcome, days))
        )
    return figures


def _cox(values: pd.Series, outcome: Survival, if_constant: str) -> Figure:
    if values.nunique() < 2:
        return Figure(note=if_constant)
    fit = fit_cox(values.to_numpy(float), outcome)
    if not fit.converged:
        return Figure(note="the score separates the events perfectly, so no finite estimate exists")
    return Figure(fit.coef[0], fit.se[0])


def _class_auc(rows: pd.DataFrame) -> Figure:
    """Each class against the rest, averaged. AUC is the C of a class whose "events" all come first."""
    labels = rows["label"].to_numpy()
    present = np.unique(labels)
    if len(present) < 2:
        return Figure(note="only one class is present")
    each = [
        harrell_c(
            rows[f"score_{code}"].to_numpy(), Survival(2.0 - (labels == code), labels == code, 0 * labels)
        )
        for code in present
    ]
    return _never_certain(Figure(*np.mean(each, axis=0)), rows)


def _never_certain(auc: Figure, rows: pd.DataFrame) -> Figure:
    """A perfect AUC shows no variance. It gets the exact binomial bound for the smallest class instead."""
    if auc.value != 1:
        return auc
    smallest = rows.drop_duplicates("sample")["label"].value_counts().min()
    return Figure(1.0, (1 - 0.025 ** (1 / smallest)) / 1.96)
