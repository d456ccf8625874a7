"""Whether the predicted chances are right, and whether acting on them would help."""

import numpy as np
import pandas as pd
from anndata import AnnData
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from pancfs._utils.files import PathLike
from pancfs.pl._legend import legend_below
from pancfs.pl._style import GREY, LOW, Size, capital, panels
from pancfs.results.validation import Validation, method_label
from pancfs.survival.curves import kaplan_meier
from pancfs.survival.horizon import net_benefit
from pancfs.validation.horizons import horizon_days, horizon_label
from pancfs.validation.predictions import (
    outcome_of,
)

PATIENTS_IN_GROUP, MOST_GROUPS = 30, 10
_THRESHOLDS = np.linspace(0.01, 0.95, 95)


def calibration(
    adata: AnnData,
    *,
    cohort: str | None = None,
    years: float | None = None,
    key: str = "validation",
    figsize: Size | None = None,
    save: PathLike | None = None,
) -> Figure:
    """The observed against the predicted chance of the event, with a panel for each horizon.

    Each point is about 30 patients (a tenth, in a large cohort) with similar predictions, and their
    Kaplan–Meier estimate with its 95% interval. Held-out predictions are those of the first repeat.

    Parameters
    ----------
    adata
        Holds the result of ``tl.validate`` with ``calibration``, which is the default for ``gated``.
    cohort
        ``"held-out"``, or an external or left-out cohort's name.
    years
        Draw this one of the validation's horizons alone.
    key
        The result's ``key_added``.
    figsize, save
        The figure's size in inches, and a file to write it to.
    """
    validated = Validation.current(adata, key)
    cohort = cohort or validated.main
    validated.require_survival("Calibration")
    rows, horizons = validated.first_repeat(cohort), validated.drawable("brier", cohort, years)
    with panels(len(horizons), figsize, save, each=(3.4, 3.4)) as (figure, axes):
        for ax, horizon in zip(axes, horizons, strict=True):
            predicted, observed, low, high = _groups(rows, horizon).T
            ax.axline((0, 0), (1, 1), color=GREY, linewidth=0.8, linestyle="--")
            ax.plot(predicted, observed, "o-", color=LOW, linewidth=0.8, markersize=5, clip_on=False)
            ax.vlines(predicted, low, high, color=LOW, linewidth=1.2)
            ax.set(xlim=(0, 1), ylim=(0, 1), ylabel="Observed (95% CI)")
            ax.set_xlabel(f"Predicted chance of the event by {horizon_label(horizon)}")
            ax.set_title(
                f"{validated.once_label(cohort)}\n{capital(validated.endpoint_in(cohort))}", loc="left"
            )
            for axis in (ax.xaxis, ax.yaxis):
                axis.set_major_formatter(PercentFormatter(1, decimals=0))
    return figure


def _groups(rows: pd.DataFrame, horizon: str) -> np.ndarray:
    """Each group's mean prediction, and its observed chance and interval if it was followed that long."""
    risk, days = rows[f"risk_{horizon}"], horizon_days(horizon)
    count = np.clip(len(rows) // PATIENTS_IN_GROUP, 2, MOST_GROUPS)
    points = []
    for _, group in rows.groupby(np.ceil(risk.rank(pct=True) * count)):
        curve = kaplan_meier(outcome_of(group))
        if curve["time"].iloc[-1] >= days or curve["survival"].iloc[-1] == 0:
            steps = np.vstack([np.ones(3), curve[["survival", "high", "low"]]])
            points.append([group[risk.name].mean(), *(1 - steps[(curve["time"] <= days).sum()])])
    return np.reshape(points, (-1, 4))


def decision_curve(
    adata: AnnData,
    *,
    cohort: str | None = None,
    years: float | None = None,
    key: str = "validation",
    figsize: Size | None = None,
    save: PathLike | None = None,
) -> Figure:
    """The net benefit of acting on patients whose predicted chance reaches a threshold, for each horizon.

    The model helps where its curve is above both acting on all and acting on none. Repeats are averaged.

    Parameters
    ----------
    adata, cohort, years, key, figsize, save
        As in :func:`calibration`.
    """
    validated = Validation.current(adata, key)
    cohort = cohort or validated.main
    validated.require_survival("A decision curve")
    rows, horizons = validated.rows(cohort), validated.drawable("brier", cohort, years)
    with panels(len(horizons), figsize, save, each=(3.4, 3.5)) as (figure, axes):
        for ax, horizon in zip(axes, horizons, strict=True):
            known = rows.dropna(subset=f"risk_{horizon}").assign(everyone=1.0)
            model, everyone = (_benefit(known, name, horizon) for name in (f"risk_{horizon}", "everyone"))
            ax.plot(_THRESHOLDS, model, color=LOW, lw=2, label=method_label(validated.method), zorder=3)
            ax.plot(_THRESHOLDS, everyone, color=GREY, linewidth=1.1, label="Act on all")
            ax.axhline(0, color="black", linewidth=0.8, linestyle=":", label="Act on none")
            top = 1.1 * np.nanmax([*model, *everyone, 0.05])
            ax.set(xlim=(0, 1), ylim=(-0.2 * top, top), ylabel="Net benefit")
            ax.set_xlabel("Threshold chance of the event")
            ax.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
            when = f"{capital(validated.endpoint_in(cohort))}, {horizon_label(horizon)}"
            ax.set_title(f"{validated.cohort_label(cohort)}\n{when}", loc="left")
            legend_below(ax, ax.get_lines(), columns=3)
    return figure


def _benefit(rows: pd.DataFrame, column: str, horizon: str) -> np.ndarray:
    each = [
        net_benefit(part[column].to_numpy(), outcome_of(part), horizon_days(horizon), _THRESHOLDS)
        for _, part in rows.groupby("repeat")
    ]
    return np.mean(each, axis=0)
