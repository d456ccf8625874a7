"""A validation's figures with their intervals: by method, by cohort, by size and against chance."""

import numpy as np
from anndata import AnnData
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from pancfs._utils.errors import InputError, some
from pancfs._utils.files import PathLike
from pancfs.pl._cox import draw_forest
from pancfs.pl._style import GREY, HIGH, LOW, Size, canvas, capital, colour_of, panels
from pancfs.results.validation import Validation
from pancfs.validation.metrics import metric_label, metric_named
from pancfs.validation.predictions import (
    APPARENT,
    HELD_OUT,
    POOLED,
)


def validation(
    adata: AnnData,
    *,
    metric: str | None = None,
    key: str = "validation",
    ax: Axes | None = None,
    figsize: Size | None = None,
    save: PathLike | None = None,
) -> Axes:
    """Each method's held-out estimate with its 95% interval, above its external and its apparent ones.

    Parameters
    ----------
    adata
        Holds the result of ``tl.validate``.
    metric
        A C or an AUC of ``pf.get.validation``, such as ``"auc_3y"``. By default C, or the classes' AUC.
    key
        The result's ``key_added``.
    ax, figsize, save
        The axes to draw on; else the size of a new figure; and a file to save to.

    Returns
    -------
    The matplotlib axes. With ``save``, the figure is also written to that file.

    Examples
    --------
    With ``adata`` from the example of :func:`pancfs.tl.validate`:

    >>> ax = pf.pl.validation(adata)
    """
    validated = Validation.current(adata, key)
    metric = metric or validated.headline
    records = {name: metric_named(name) for name in validated.metrics}
    choices = [
        name
        for name, record in records.items()
        if record and record.scale == "share" and not record.of_chances
    ]
    if metric not in choices:
        raise InputError(f"metric must be one of {some(choices, 10)}, not {metric!r}.")
    rows = validated.table[validated.table["metric"] == metric]
    height = 1.05 + 0.23 * (len(rows) + 1.3 * len(validated.cohorts))
    with canvas(ax, figsize, save, size=(5.4, height)) as ax:
        labels: dict[float, str] = {}
        y, headings = 0.0, []
        for cohort, part in rows.groupby("cohort", sort=False, observed=True):
            headings.append(len(labels))
            labels[y] = validated.cohort_label(cohort)
            for method in part["method"]:
                y += 1
                labels[y], colour = validated.label(method), colour_of(method, validated.methods)
                found = validated.estimate(metric, cohort, method)
                face, style = ("white", ":") if cohort == APPARENT else (colour, "-")
                ax.plot([found.low, found.high], [y, y], style, color=colour, linewidth=1.5)
                ax.plot(found.estimate, y, "o", color=colour, markerfacecolor=face, markersize=5.5)
                ax.text(1.03, y, f"{found}", transform=ax.get_yaxis_transform(), va="center")
            y += 1.3
        _chance(ax, vertical=True)
        ax.set_yticks(list(labels), list(labels.values()))
        texts = ax.get_yticklabels()
        for place in headings:
            texts[place].set_fontweight("bold")
        ax.tick_params(axis="y", length=0)
        ax.spines["left"].set_visible(False)
        ax.xaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
        ax.set(
            ylim=(y - 0.6, -0.6),
            xlabel=f"{metric_label(metric)} (95% CI); 0.5 is chance\n{_outcome(validated)}",
        )
    return ax


def forest(
    adata: AnnData,
    *,
    method: str | None = None,
    key: str = "validation",
    ax: Axes | None = None,
    figsize: Size | None = None,
    save: PathLike | None = None,
) -> Axes:
    """The hazard ratio between the risk groups in each cohort, and the cohorts' random-effects mean.

    Parameters
    ----------
    adata
        Holds the result of ``tl.validate``.
    method
        A comparator, in place of the recipe under test.
    key, ax, figsize, save
        As in :func:`validation`.

    Returns
    -------
    The matplotlib axes. With ``save``, the figure is also written to that file.

    Examples
    --------
    With ``adata`` from the example of :func:`pancfs.tl.validate`:

    >>> ax = pf.pl.forest(adata)
    """
    validated = Validation.current(adata, key)
    validated.require_survival("A hazard ratio")
    method = validated.checked(method)
    has = set(validated.table["cohort"][validated.table["method"] == method])
    cohorts = [
        name for name in (*validated.left_out, HELD_OUT, *validated.external, POOLED, APPARENT) if name in has
    ]
    figures = np.array([validated.estimate("hazard_ratio", name, method)[:3] for name in cohorts])
    with canvas(ax, figsize, save, size=(5.4, 1.4 + 0.3 * len(cohorts))) as ax:
        draw_forest(ax, [validated.cohort_label(name) for name in cohorts], *figures.T)
        for cohort, label in zip(cohorts, ax.get_yticklabels(), strict=True):
            if cohort == POOLED or (cohort == HELD_OUT and validated.left_out):
                label.set_fontweight("bold")
        ax.set_title(f"High against low risk ({validated.label(method)})\n{_outcome(validated)}", loc="left")
    return ax


def size_curve(
    adata: AnnData,
    *,
    key: str = "validation",
    ax: Axes | None = None,
    figsize: Size | None = None,
    save: PathLike | None = None,
) -> Axes:
    """The held-out C (or AUC) against the number of genes, with its 95% band.

    Picking the size from this curve makes its estimate too good: ``n_genes="auto"`` chooses inside each fold.

    Parameters
    ----------
    adata
        Holds the result of ``tl.validate`` for ``method="gated"``.
    key, ax, figsize, save
        As in :func:`validation`.

    Returns
    -------
    The matplotlib axes. With ``save``, the figure is also written to that file.

    Examples
    --------
    With ``adata`` from the example of :func:`pancfs.tl.validate`:

    >>> ax = pf.pl.size_curve(adata)
    """
    validated = Validation.current(adata, key)
    sizes = validated.sizes
    if sizes.empty:
        raise InputError(f"There is no size curve for {validated.method}. Validate method='gated' for one.")
    with canvas(ax, figsize, save, size=(4.2, 3.4)) as ax:
        ax.fill_between(sizes["n_genes"], sizes["low"], sizes["high"], color=LOW, alpha=0.14, linewidth=0)
        ax.plot(sizes["n_genes"], sizes["estimate"], "o-", color=LOW, markersize=4)
        _chance(ax, vertical=False)
        if final := len(validated.final_genes()):
            ax.axvline(final, color=HIGH, linewidth=1, label=f"Final model ({final})")
            ax.legend(loc="lower left", bbox_to_anchor=(0, 1), borderaxespad=0, fontsize="small")
        ax.set(xscale="log", xlabel="Genes in the model")
        ax.set_ylabel(f"Held-out {metric_label(validated.headline)} (95% CI)\n{_outcome(validated)}")
        ax.set_xticks(sizes["n_genes"], sizes["n_genes"].astype(str))
        ax.minorticks_off()
    return ax


def nulls(
    adata: AnnData, *, key: str = "validation", figsize: Size | None = None, save: PathLike | None = None
) -> Figure:
    """How the signature compares with chance: with random genes, and with fits to shuffled outcomes.

    Parameters
    ----------
    adata
        Holds the result of ``tl.validate`` or ``tl.evaluate``, with ``n_random`` or ``n_permutations``.
    key, figsize, save
        As in :func:`validation`.

    Returns
    -------
    The matplotlib figure. With ``save``, the figure is also written to that file.

    Examples
    --------
    With ``adata`` from the example of :func:`pancfs.tl.validate`:

    >>> figure = pf.pl.nulls(adata)
    """
    validated = Validation.current(adata, key)
    tried = [("Random genes", cohort, validated.random_genes(cohort)) for cohort in validated.tested]
    tried.append(("Shuffled outcomes", HELD_OUT, validated.nulls.get("permutations")))
    found = [(title, cohort, null) for title, cohort, null in tried if null]
    if not found:
        raise InputError("There is no null to draw. Run pf.tl.validate with n_random or n_permutations.")
    with panels(len(found), figsize, save, each=(3.6, 3)) as (figure, axes):
        for ax, (title, cohort, null) in zip(axes, found, strict=True):
            ax.hist(null["draws"], bins="sqrt", color="#C4C4C4", edgecolor="white", linewidth=0.5)
            label = f"{validated.label(validated.method)}: {null['observed']:.2f}"
            ax.legend([ax.axvline(null["observed"], color=LOW, linewidth=2)], [label], loc="upper left")
            ax.margins(y=0.22)
            ax.locator_params(nbins=5)
            ax.yaxis.set_major_locator(MaxNLocator(5, integer=True))
            ax.set(xlabel=f"{metric_label(validated.headline)}, {validated.endpoint_in(cohort)}")
            ax.set(ylabel=f"Draws, of {len(null['draws']):,}")
            ax.set_title(f"{validated.cohort_label(cohort)}\n{title}: p = {null['pvalue']:.2g}", loc="left")
    return figure


def _outcome(validated: Validation) -> str:
    others = [name for name in validated.external if validated.endpoint_in(name) != validated.endpoint]
    return "; ".join(
        [capital(validated.endpoint), *(f"{validated.endpoint_in(name)} in {name}" for name in others)]
    )


def _chance(ax: Axes, *, vertical: bool) -> None:
    (ax.axvline if vertical else ax.axhline)(0.5, color=GREY, linewidth=0.8, linestyle="--", zorder=0)
