"""Kaplan–Meier curves of two groups, which every survival figure draws the same way."""

from typing import Literal

import numpy as np
from matplotlib import rcParams
from matplotlib.axes import Axes
from matplotlib.font_manager import FontProperties
from matplotlib.ticker import MaxNLocator

from pancfs.data.outcomes import DAYS_PER_YEAR, Survival
from pancfs.pl._style import HIGH, LOW, capital
from pancfs.survival import curves
from pancfs.survival.horizon import LEAST_AT_RISK

_MOST_YEARS_IN_MONTHS = 6


def draw_km(
    ax: Axes,
    outcome: Survival,
    high: np.ndarray,
    endpoint: str,
    *,
    labels: tuple[str, str] = ("Low", "High"),
    at_risk: bool = True,
) -> None:
    """Draw each group's curve with its 95% band and censor ticks, and the numbers at risk under the axis.

    The axis ends where too few patients remain.
    """
    high = np.asarray(high, dtype=bool)
    groups = [(outcome[~high], labels[0], LOW), (outcome[high], labels[1], HIGH)]
    groups = [group for group in groups if len(group[0])]
    longest = _last_day(outcome)
    if longest > _MOST_YEARS_IN_MONTHS * DAYS_PER_YEAR:
        unit, days = "Years", DAYS_PER_YEAR
        ticks = np.asarray(MaxNLocator(7, steps=[1, 2, 5, 10], integer=True).tick_values(0, longest / days))
    else:
        unit, days = "Months", DAYS_PER_YEAR / 12
        ticks = np.arange(8) * next(step for step in (1, 2, 3, 6, 12) if longest / days <= 7 * step)
    midway = [
        _draw_curve(ax, group, days, f"{label} (n = {len(group):,})", color, longest / 2)
        for group, label, color in groups
    ]
    ticks = ticks[ticks <= longest / days]
    ax.set(xticks=ticks, xlim=(-0.04 * longest / days, 1.03 * longest / days), ylim=(0, 1.03))
    ax.set(xlabel=unit, ylabel=capital(endpoint))
    stays_high = 1 - max(midway) < min(0.25, *midway)
    corner: Literal["lower left", "upper right"] = "lower left" if stays_high else "upper right"
    ax.legend(loc=corner, handlelength=1.2, fontsize="small", borderaxespad=0.2)
    if at_risk:
        _write_row(ax, 0, "Number at risk", {}, "black")
        for row, (group, label, color) in enumerate(groups, 1):
            counts = dict(zip(ticks, curves.at_risk(group, ticks * days), strict=True))
            _write_row(ax, row, label, counts, color)


def _last_day(outcome: Survival) -> float:
    """The last day with ten patients at risk; in a small cohort, a quarter of them."""
    return float(np.sort(outcome.time)[-np.clip(len(outcome) // 4, 1, LEAST_AT_RISK)])


def _draw_curve(ax: Axes, group: Survival, days: float, label: str, color: str, middle: float) -> float:
    """Draw one curve, and give its height on day ``middle``, which decides where the legend fits."""
    curve = curves.kaplan_meier(group)
    time = np.append(0, curve["time"] / days)
    survival, low, high = (np.append(1, curve[name]) for name in ("survival", "low", "high"))
    if survival[-1] == 0:  # the last step has no interval, but the one before it reaches that far
        low[-1], high[-1] = low[-2], high[-2]
    ax.fill_between(time, low, high, step="post", color=color, alpha=0.14, linewidth=0)
    ax.step(time, survival, where="post", color=color, linewidth=1.5, label=label)
    censored = np.append(False, curve["censored"] > 0)
    ax.plot(time[censored], survival[censored], "|", color=color, markersize=5, markeredgewidth=0.8)
    return survival[(curve["time"] <= middle).sum()]


def _write_row(ax: Axes, row: int, label: str, counts: dict[float, int], color: str) -> None:
    """One line of the table. It hangs from the axis label, so a layout engine makes room for it."""
    drop = 1.35 * FontProperties(size="small").get_size_in_points() * row + rcParams["axes.labelpad"]

    def write(text: str, x: float, frame: object, shift: float, align: str) -> None:
        ax.annotate(
            text,
            (x, 0),
            xycoords=(frame, ax.xaxis.label),  # type: ignore[arg-type]
            xytext=(shift, -drop),
            textcoords="offset points",
            ha=align,
            va="top",
            color=color,
            fontsize="small",
            annotation_clip=False,
        )

    if not counts:
        write(label, 0, "axes fraction", 0, "left")
        return
    write(label, 0, "axes fraction", -2.5 * len(f"{max(counts.values())}"), "right")
    for tick, count in counts.items():
        write(f"{count}", tick, "data", 0, "center")
