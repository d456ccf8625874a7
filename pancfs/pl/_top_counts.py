import re

import numpy as np
import pandas as pd
from anndata import AnnData
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator

from pancfs._utils.errors import InputError
from pancfs._utils.files import PathLike
from pancfs.pl._style import HIGH, LOW, Size, panels
from pancfs.results.kinds import Ranking


def top_counts(
    adata: AnnData,
    *,
    n_genes: int = 25,
    key: str = "ranking",
    figsize: Size | None = None,
    save: PathLike | None = None,
) -> Figure:
    """How often the best genes of ``method="selection_layer"`` were in the top N, with a panel for each N.

    Whiskers are 95% Monte-Carlo intervals: they cover other seeds, not other patients.

    Parameters
    ----------
    adata
        Holds the ranking of ``tl.select`` or ``tl.signature``.
    n_genes
        The bars in each panel.
    key
        The ranking's ``key_added``.
    figsize, save
        The size of the figure, and a file to save to.

    Returns
    -------
    The matplotlib figure. With ``save``, the figure is also written to that file.

    Examples
    --------
    The settings are tiny, so that it ends in seconds. For real work, keep the defaults.

    >>> adata = pf.datasets.simulate(n_tumors=6, n_normals=6, n_genes=50, n_planted=5)
    >>> pf.tl.select(adata, groupby="tissue", method="selection_layer", trials=2, epochs=2, hidden=4)
    >>> figure = pf.pl.top_counts(adata, n_genes=10)
    """
    result = Ranking.current(adata, key)
    ranking = result.table
    columns = [name for name in ranking if re.fullmatch(r"top_\d+", name)]
    if not columns:
        raise InputError(f"uns[{key!r}] holds no counts. Rank the genes with method='selection_layer'.")
    if n_genes < 1:
        raise InputError(f"n_genes must be 1 or more, not {n_genes!r}.")
    trials, classes = result.details["trials"], result.details["class_names"]
    height = 1.5 + 0.17 * min(n_genes, len(ranking))
    with panels(len(columns), figsize, save, each=(3.8, height)) as (figure, axes):
        for ax, column in zip(axes, columns, strict=True):
            _bars(ax, ranking.nlargest(n_genes, [column, "score"]), column)
            ax.set_title(f"In the top {column.removeprefix('top_')}", loc="left")
            ax.set_xlabel(f"Trials, of {trials:,} (95% interval)")
        words = {HIGH: "Higher", LOW: "Lower"}
        keys = [Patch(color=colour, label=f"{word} in “{classes[1]}”") for colour, word in words.items()]
        figure.legend(handles=keys, loc="outside lower center", ncols=min(2, len(columns)))
    return figure


def _bars(ax: Axes, best: pd.DataFrame, column: str) -> None:
    counts = best[column]
    ax.barh(
        range(len(best)),
        counts,
        xerr=[counts - best[f"{column}_low"], best[f"{column}_high"] - counts],
        color=np.where(best["direction"] > 0, HIGH, LOW),
        height=0.72,
        error_kw={"linewidth": 0.8},
    )
    ax.set_yticks(range(len(best)), list(best.index), fontsize=8, fontstyle="italic")
    ax.set_ylim(len(best) - 0.4, -0.6)
    ax.tick_params(axis="y", length=0)
    ax.xaxis.set_major_locator(MaxNLocator(5, integer=True))
