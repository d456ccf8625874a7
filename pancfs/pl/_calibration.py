"""Whether the predicted chances are right, and whether acting on them would help."""

import numpy as np
import pandas as pd
from anndata import AnnData
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from pancfs._utils.files import PathLike
from pancfs.pl._legend import legend_below
from pancfs.pl._style import GREY, Size, capital, check_years, colour_of, panels
from pancfs.results.validation import Validation
from pancfs.survival.curves import kaplan_meier
from pancfs.survival.horizon import net_benefit
from pancfs.validation.horizons import horizon_days, horizon_label, horizon_name
from pancfs.validation.predictions import CLINICAL, COMBINED, outcome_of

PATIENTS_IN_GROUP, MOST_GROUPS = 30, 10
_QUARTERS = np.linspace(0, 1, 5)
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
    With covariates, the clinical model and the one of genes and clinical data are drawn too.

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

    Returns
    -------
    The matplotlib figure. With ``save``, the figure is also written to that file.

    Examples
    --------
    With ``adata`` from the example of :func:`pancfs.tl.validate`:

    >>> figure = pf.pl.calibration(adata)
    """
    validated = Validation.current(adata, key)
    cohort = cohort or validated.main
    validated.require_survival("Calibration")
    methods, horizons = _drawable(validated, cohort, years)
    rows = {method: validated.first_repeat(cohort, method) for method in methods}
    with panels(len(horizons), figsize, save, each=(3.4, 3.9)) as (figure, axes):
        for ax, horizon in zip(axes, horizons, strict=True):
            ax.axline((0, 0), (1, 1), color=GREY, linewidth=0.8, linestyle="--")
            for method, marker in zip(methods, "os^", strict=False):
                predicted, observed, low, high = _groups(rows[method], horizon).T
                style = _style(validated, method)
                ax.plot(predicted, observed, marker=marker, lw=0.8, markersize=3.5, clip_on=False, **style)
                ax.vlines(predicted, low, high, color=style["color"], linewidth=0.8, alpha=0.55)
            ax.set(xlim=(0, 1), ylim=(0, 1), ylabel="Observed risk (95% CI)")
            ax.set_xlabel(f"Predicted risk by {horizon_label(horizon)}")
            ax.set_title(
                f"{validated.once_label(cohort)}\n{capital(validated.endpoint_in(cohort))}", loc="left"
            )
            for axis in (ax.xaxis, ax.yaxis):
                axis.set_ticks(_QUARTERS)
                axis.set_major_formatter(PercentFormatter(1, decimals=0))
        legend_below(axes[0], axes[0].get_lines()[1:])
    return figure


def _drawable(validated: Validation, cohort: str, years: float | None) -> tuple[list[str], list[str]]:
    """The models that give chances, and the horizons. A bare formula gives them only with clinical data."""
    validated.rows(cohort)  # refuses an unknown cohort
    check_years(years, validated.all_horizons)
    wanted = validated.all_horizons if years is None else [horizon_name(years)]
    known = {
        method: [name for name in wanted if validated.estimate(f"brier_{name}", cohort, method).known]
        for method in (validated.method, CLINICAL, COMBINED)
    }
    methods = [method for method in known if known[method]]
    return methods, known[methods[0]] if methods else validated.drawable("brier", cohort, years)


def _style(validated: Validation, method: str) -> dict:
    order = 3 if method == validated.method else 2
    return {"color": colour_of(method, validated.methods), "label": validated.label(method), "zorder": order}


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
    The models are those of :func:`calibration`.

    Parameters
    ----------
    adata, cohort, years, key, figsize, save
        As in :func:`calibration`.

    Returns
    -------
    The matplotlib figure. With ``save``, the figure is also written to that file.

    Examples
    --------
    With ``adata`` from the example of :func:`pancfs.tl.validate`:

    >>> figure = pf.pl.decision_curve(adata)
    """
    validated = Validation.current(adata, key)
    cohort = cohort or validated.main
    validated.require_survival("A decision curve")
    methods, horizons = _drawable(validated, cohort, years)
    rows = {method: validated.rows(cohort, method) for method in methods}
    with panels(len(horizons), figsize, save, each=(3.4, 3.9)) as (figure, axes):
        for ax, horizon in zip(axes, horizons, strict=True):
            column = f"risk_{horizon}"
            known = {method: rows[method].dropna(subset=column) for method in methods}
            models = [_benefit(known[method], column, horizon) for method in methods]
            everyone = _benefit(known[methods[0]].assign(everyone=1.0), "everyone", horizon)
            for method, benefit in zip(methods, models, strict=True):
                ax.plot(_THRESHOLDS, benefit, linewidth=1.3, **_style(validated, method))
            ax.plot(_THRESHOLDS, everyone, color=GREY, linewidth=1.1, label="Act on all")
            ax.axhline(0, color="black", linewidth=0.8, linestyle=":", label="Act on none")
            top = 1.1 * np.nanmax([*np.ravel(models), *everyone, 0.05])
            ax.set(xlim=(0, 1), ylim=(-0.2 * top, top), xticks=_QUARTERS, ylabel="Net benefit")
            ax.locator_params("y", nbins=4)
            ax.set_xlabel("Threshold risk")
            ax.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
            when = f"{capital(validated.endpoint_in(cohort))}, {horizon_label(horizon)}"
            ax.set_title(f"{validated.cohort_label(cohort)}\n{when}", loc="left")
        legend_below(axes[0], axes[0].get_lines())
    return figure


def _benefit(rows: pd.DataFrame, column: str, horizon: str) -> np.ndarray:
    each = [
        net_benefit(part[column].to_numpy(), outcome_of(part), horizon_days(horizon), _THRESHOLDS)
        for _, part in rows.groupby("repeat")
    ]
    return np.mean(each, axis=0)
