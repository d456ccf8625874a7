from collections.abc import Sequence
from typing import Literal

import numpy as np
import pandas as pd
from anndata import AnnData
from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter, LogLocator, NullLocator
from numpy.typing import ArrayLike

from pancfs._utils.errors import InputError
from pancfs._utils.files import PathLike
from pancfs.pl._style import GREY, HIGH, LOW, Size, canvas, p_text
from pancfs.results.kinds import CoxModels
from pancfs.survival.reported import THIN

WIDEST = 100  # the axis stays within this ratio of 1; a longer interval ends in an arrow
_GAP = "\N{NO-BREAK SPACE}" * 3  # an SVG shows plain spaces as one
_TICKS = (8, (1, 1.5, 2, 3, 5, 7)), (100, (1, 2, 5)), (1000, (1, 3)), (np.inf, (1,))


def cox(
    adata: AnnData,
    *,
    model: Literal["multivariable", "univariate"] = "multivariable",
    key: str = "cox",
    ax: Axes | None = None,
    figsize: Size | None = None,
    save: PathLike | None = None,
) -> Axes:
    """A forest plot of the hazard ratios of ``tl.cox``.

    Parameters
    ----------
    adata
        Holds the result of ``tl.cox``.
    model
        The model of all terms together, or each variable's own.
    key
        The result's ``key_added``.
    ax, figsize, save
        The axes to draw on; else the size of a new figure; and a file to save to.

    Returns
    -------
    The matplotlib axes. With ``save``, the figure is also written to that file.

    Examples
    --------
    With ``adata`` from the example of :func:`pancfs.tl.cox`:

    >>> ax = pf.pl.cox(adata)
    """
    result = CoxModels.current(adata, key)
    rows = result.table
    if model not in set(rows["model"]):
        raise InputError(f"model must be 'multivariable' or 'univariate', not {model!r}.")
    rows = rows[rows["model"] == model]
    with canvas(ax, figsize, save, size=(7.2, 1.3 + 0.28 * len(rows))) as ax:
        notes = [_note(row) for _, row in rows.iterrows()]
        draw_forest(ax, list(rows["term"]), rows["hazard_ratio"], rows["low"], rows["high"], notes=notes)
        title = "Univariate Cox models" if model == "univariate" else "Multivariable Cox model"
        title += f" of {result.endpoint}"
        if rows["apparent"].any():
            title += ", apparent"
        title += f"\n{_span(rows['n'])} patients, {_span(rows['events'])} events"
        if (rows["flag"] == THIN).any():
            title += f" ({THIN})"
        ax.set_title(title, loc="left")
        if rows["term"].isin(adata.var_names).any():
            ax.set_xlabel(f"{ax.get_xlabel()}; genes per SD")
    return ax


def _span(counts: pd.Series) -> str:
    return f"{counts.min()}" if counts.nunique() == 1 else f"{counts.min()}–{counts.max()}"


def _note(row: pd.Series) -> str:
    return ", ".join(filter(None, [p_text(row["pvalue"]), row["flag"].replace(THIN, "")]))


def draw_forest(
    ax: Axes,
    labels: Sequence[str],
    estimate: ArrayLike,
    low: ArrayLike,
    high: ArrayLike,
    *,
    notes: Sequence[str] | None = None,
    xlabel: str = "Hazard ratio (95% CI)",
    headings: Sequence[int] = (),
    missing: str = "not estimable",
) -> None:
    """Ratios with their intervals on a log axis, first on top, with figures and ``notes`` on the right.

    A row whose figures are not all finite and positive reads ``missing``, unless it is among ``headings``.
    """
    figures = np.array([estimate, low, high], dtype=np.float64)
    shown = np.logical_and.reduce(np.isfinite(figures) & (figures > 0))
    left = max(figures[1, shown].min(initial=0.8) / 1.15, 1 / WIDEST)
    right = min(figures[2, shown].max(initial=1.25) * 1.15, WIDEST)
    ax.axvline(1, color=GREY, linewidth=0.8, linestyle="--")
    texts = []
    for row, (middle, start, end) in enumerate(figures.T):
        text = f"{_ratio(middle)} ({_ratio(start)}–{_ratio(end)})" if shown[row] else missing
        note = "" if notes is None else notes[row]
        texts.append(note if row in headings else f"{text}{_GAP}{note}".rstrip())
        if not shown[row]:
            continue
        colour = HIGH if start > 1 else LOW if end < 1 else GREY
        ax.plot(np.clip([start, end], left, right), [row, row], color=colour, linewidth=1.5)
        marks = (middle, "s", left <= middle <= right), (left, "<", start < left), (right, ">", end > right)
        for place, marker, needed in marks:
            if needed:
                ax.plot(place, row, marker, color=colour, markersize=5, clip_on=False)
    ax.set(xscale="log", xlim=(left, right), ylim=(len(labels) - 0.4, -0.6), xlabel=xlabel)
    steps = next(steps for span, steps in _TICKS if right / left < span)
    ax.xaxis.set_major_locator(LogLocator(subs=steps, numticks=20))
    ax.xaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))
    ax.xaxis.set_minor_locator(NullLocator())
    ax.set_yticks(range(len(labels)), labels)
    for row in headings:
        ax.get_yticklabels()[row].set_fontweight("bold")
    ax.tick_params(axis="y", length=0)
    ax.spines["left"].set_visible(False)
    for row, text in enumerate(texts):
        place = {"xycoords": ax.get_yaxis_transform(), "xytext": (8, 0), "textcoords": "offset points"}
        ax.annotate(text, (1, row), va="center", **place)


def _ratio(value: float) -> str:
    return f"{value:.2f}" if 0.01 <= value < 1000 else f"{value:.1e}"
