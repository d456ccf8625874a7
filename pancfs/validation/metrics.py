"""The metrics. Each is one record here, from which the tables, the plots and the report take it."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from pancfs.validation import measures
from pancfs.validation.estimates import Estimate
from pancfs.validation.horizons import horizon_label
from pancfs.validation.measures import Context


@dataclass(frozen=True, kw_only=True)
class Metric:
    """One way to judge a model's predictions.

    Attributes
    ----------
    name, label
        Its names for programs and for readers. With ``{horizon}`` in them, it is measured at each horizon.
    measure
        None for one that needs the clinical data too, and so comes from the score's Cox models.
    sentence, citation
        The end of the Methods section's sentence "Performance was measured by …", and what to cite.
    scale
        A "share" lies from 0 to 1, a "ratio" is measured as its logarithm, and a "number" is neither.
    by_fold
        Whether it is averaged over folds. Others need more patients, so each repeat's folds are pooled.
    settle
        Corrects the mean over folds, given all the predictions.
    needs
        The column of the predictions without which it does not apply.
    of_chances
        Whether it judges the predicted chances of survival, and not the order of the patients.
    brief
        Whether the command line prints it.
    """

    name: str
    label: str
    measure: Callable[[pd.DataFrame, Context], Estimate] | None
    sentence: str
    citation: str = ""
    scale: Literal["share", "ratio", "number"] = "share"
    decimals: int = 2
    by_fold: bool = False
    settle: Callable[[Estimate, pd.DataFrame], Estimate] | None = None
    needs: str = "time"
    of_chances: bool = False
    brief: bool = False

    def of(self, rows: pd.DataFrame, context: Context) -> Estimate:
        assert self.measure is not None
        return self.measure(rows, context)

    def reported(self, estimate: Estimate) -> np.ndarray:
        """The estimate and the ends of its 95% interval, on the scale that readers see."""
        values = estimate.interval()
        if self.scale == "ratio":
            return np.exp(values)
        return values.clip(0, 1) if self.scale == "share" else values


METRICS: dict[str, Metric] = {}
_TIMED = re.compile(r"(?<=_)[\d.]+y$")


def register(metric: Metric) -> None:
    METRICS[metric.name] = metric


def metrics_for(rows: pd.DataFrame, horizons: Sequence[str]) -> Iterator[tuple[str, Metric, Context]]:
    """Each metric that applies to any of these predictions, by its name in the table, with those ones."""
    for metric in METRICS.values():
        if metric.measure and metric.needs in rows and len(known := rows[rows[metric.needs].notna()]):
            for horizon in horizons if "{horizon}" in metric.name else [""]:
                yield metric.name.format(horizon=horizon), metric, Context(known, horizon)


def metric_named(name: str) -> Metric | None:
    """The record behind a name in a table. A stored table may name one that is not registered here."""
    return METRICS.get(_TIMED.sub("{horizon}", name))


def metric_label(name: str) -> str:
    metric, horizon = metric_named(name), _TIMED.search(name)
    if metric is None:
        return name
    return metric.label.format(horizon=horizon_label(horizon[0])) if horizon else metric.label


register(
    Metric(
        name="c_index",
        label="Harrell's C",
        measure=measures.discrimination,
        sentence="Harrell's C",
        by_fold=True,
        brief=True,
    )
)
register(
    Metric(
        name="auc",
        label="AUC",
        measure=measures.discrimination,
        sentence="the AUC of a linear model of the top genes",
        by_fold=True,
        settle=measures.never_certain,
        needs="label",
        brief=True,
    )
)
register(
    Metric(
        name="uno_c", label="Uno's C", measure=measures.weighted_concordance, sentence="Uno's C", by_fold=True
    )
)
register(
    Metric(
        name="auc_{horizon}",
        label="AUC at {horizon}",
        measure=measures.auc_at_horizon,
        sentence="time-dependent AUC weighted for censoring",
    )
)
register(
    Metric(
        name="hazard_ratio",
        label="Hazard ratio, high against low risk",
        measure=measures.group_log_ratio,
        sentence="the hazard ratio between the risk groups",
        scale="ratio",
    )
)
ADJUSTED = Metric(
    name="adjusted_hazard_ratio",
    label="Hazard ratio per SD, after the covariates",
    measure=None,
    sentence="the score's hazard ratio after the covariates",
    scale="ratio",
)
register(ADJUSTED)
register(
    Metric(
        name="calibration_slope",
        label="Calibration slope",
        measure=measures.calibration_slope,
        sentence="the calibration slope",
        scale="number",
        needs="log_hazard",
        of_chances=True,
    )
)
register(
    Metric(
        name="brier_{horizon}",
        label="Brier score at {horizon}",
        measure=measures.brier_score,
        sentence="the Brier score",
        decimals=3,
        needs="log_hazard",
        of_chances=True,
    )
)
