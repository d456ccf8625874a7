"""The genes of a ranking, of a signature, and of each fold's model."""

import numpy as np
import pandas as pd
from anndata import AnnData
from matplotlib.axes import Axes
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator

from pancfs._utils.errors import InputError
from pancfs._utils.files import PathLike
from pancfs.pl._legend import legend_below
from pancfs.pl._style import GREY, HIGH, LOW, Size, canvas, capital, checked_count
from pancfs.results.kinds import (
    FittedSignature,
    Ranking,
)
from pancfs.results.validation import Validation, method_label

_SURVIVAL = {HIGH: "Higher: worse survival", LOW: "Higher: better survival"}


def ranking(
    adata: AnnData,
    *,
    n_genes: int = 20,
    key: str = "ranking",
    ax: Axes | None = None,
    figsize: Size | None = None,
    save: PathLike | None = None,
) -> Axes:
    """The best genes' scores, coloured by direction, with their q-values where the ranking has them.

    Parameters
    ----------
    adata
        Holds the ranking of ``tl.select`` or ``tl.signature``.
    n_genes
        How many genes to draw.
    key
        The result's ``key_added``.
    ax, figsize, save
        The axes to draw on; else the size of a new figure; and a file to save to.

    Returns
    -------
    The matplotlib axes. With ``save``, the figure is also written to that file.

    Examples
    --------
    With ``adata`` from the example of :func:`pancfs.tl.signature`:

    >>> ax = pf.pl.ranking(adata, n_genes=10)
    """
    result = Ranking.current(adata, key)
    genes, classes = result.table, result.classes
    best = genes.head(checked_count(n_genes))
    keys = (
        _SURVIVAL if classes is None else {HIGH: f"Higher in “{classes[1]}”", LOW: f"Lower in “{classes[1]}”"}
    )
    with canvas(ax, figsize, save, size=_size(len(best))) as ax:
        _bars(ax, best["score"], np.where(best["direction"] > 0, HIGH, LOW), keys)
        if "qvalue" in best:
            labels = ["q < 0.001" if q < 0.001 else f"q = {q:.2g}" for q in best["qvalue"]]
            ax.bar_label(ax.containers[0], labels, padding=3, fontsize="small")  # type: ignore[arg-type]
            ax.margins(x=0.22)
        ax.set_xlabel(f"Score ({method_label(result.params['method'])}), apparent")
        ax.set_title(f"The top {len(best)} of {len(genes):,} genes for {result.endpoint}", loc="left")
    return ax


def signature(
    adata: AnnData,
    *,
    key: str = "signature",
    ax: Axes | None = None,
    figsize: Size | None = None,
    save: PathLike | None = None,
) -> Axes:
    """The signature's coefficients per standard deviation of expression, so that genes can be compared.

    Parameters
    ----------
    adata
        Holds the result of ``tl.signature``.
    key, ax, figsize, save
        As in :func:`ranking`.

    Returns
    -------
    The matplotlib axes. With ``save``, the figure is also written to that file.

    Examples
    --------
    With ``adata`` from the example of :func:`pancfs.tl.signature`:

    >>> ax = pf.pl.signature(adata)
    """
    fitted = FittedSignature.load(adata, key).signature
    if not fitted.genes:
        raise InputError(f"There is nothing to draw: {method_label(fitted.method)} selected no gene.")
    weights = (fitted.coefficients * fitted.model.sd).sort_values(ascending=False)
    with canvas(ax, figsize, save, size=_size(len(weights))) as ax:
        _bars(ax, weights, np.where(weights > 0, HIGH, LOW), _SURVIVAL)
        ax.axvline(0, color="black", linewidth=0.8)
        ax.spines["left"].set_visible(False)
        ax.xaxis.set_major_locator(MaxNLocator(5))
        ax.set_xlabel("Coefficient per SD of expression")
        ax.set_title(f"Each gene's weight in the risk score\n{capital(fitted.endpoint)}", loc="left")
    return ax


def selection_frequency(
    adata: AnnData,
    *,
    n_genes: int = 20,
    method: str | None = None,
    key: str = "validation",
    ax: Axes | None = None,
    figsize: Size | None = None,
    save: PathLike | None = None,
) -> Axes:
    """In how many folds each gene was chosen. The final model's genes come in first, also if never chosen.

    Parameters
    ----------
    adata
        Holds the result of ``tl.validate``.
    n_genes
        How many genes to draw.
    method
        A comparator, in place of the recipe under test.
    key, ax, figsize, save
        As in :func:`ranking`.

    Returns
    -------
    The matplotlib axes. With ``save``, the figure is also written to that file.

    Examples
    --------
    With ``adata`` from the example of :func:`pancfs.tl.validate`:

    >>> ax = pf.pl.selection_frequency(adata)
    """
    validated = Validation.current(adata, key)
    if validated.evaluated:
        raise InputError("An evaluation has no folds, as it chooses no genes. Run pf.tl.validate.")
    method = validated.checked(method)
    counts, final = validated.frequency(method), validated.final_genes(method)
    shown = pd.Index([*final, *counts.index]).unique()[: checked_count(n_genes)]
    if shown.empty:
        raise InputError(f"There is nothing to draw: {method_label(method)} selected no gene in any fold.")
    counts = counts.reindex(shown, fill_value=0).sort_values(ascending=False, kind="stable")
    keys = {LOW: "In the final model", GREY: "Not in it"}
    with canvas(ax, figsize, save, size=_size(len(counts))) as ax:
        _bars(ax, counts, np.where(counts.index.isin(final), LOW, GREY), keys)
        ax.set(xlim=(0, validated.n_folds), xlabel=f"Folds, of {validated.n_folds}")
        ax.xaxis.set_major_locator(MaxNLocator(5, integer=True))
        ax.set_title(f"How often each gene was chosen\n{capital(validated.endpoint)}", loc="left")
    return ax


def _size(count: int) -> Size:
    return 4.6, 1.55 + 0.19 * max(count, 4)


def _bars(ax: Axes, values: pd.Series, colours: np.ndarray, keys: dict[str, str]) -> None:
    ax.barh(range(len(values)), values, color=colours, height=0.7)
    ax.set_yticks(range(len(values)), list(values.index), fontsize=8.5, fontstyle="italic")
    ax.set_ylim(len(values) - 0.4, -0.6)
    ax.tick_params(axis="y", length=0)
    legend_below(
        ax, [Patch(color=colour, label=label) for colour, label in keys.items() if colour in colours]
    )
