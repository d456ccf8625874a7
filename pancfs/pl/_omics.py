import numpy as np
import pandas as pd
from anndata import AnnData
from matplotlib.axes import Axes
from matplotlib.colors import Normalize
from matplotlib.patches import Circle
from matplotlib.ticker import MaxNLocator
from matplotlib.transforms import Bbox

from pancfs._utils.errors import InputError, some
from pancfs._utils.files import PathLike
from pancfs._utils.keywords import Keywords
from pancfs.pl._style import GREY, HIGH, LOW, Size, canvas
from pancfs.results.kinds import Deg, Dmp, Enrichment, KeyGenes

SMALLEST_P = 1e-300


def volcano(
    adata: AnnData,
    *,
    key: str | None = None,
    n_labels: int = 10,
    ax: Axes | None = None,
    figsize: Size | None = None,
    save: PathLike | None = None,
) -> Axes:
    """Each gene's or probe's difference against its adjusted p-value, from ``tl.deg`` or ``tl.dmp``.

    Parameters
    ----------
    adata
        Holds the result.
    key
        The result's ``key_added``. By default "deg", or else "dmp".
    n_labels
        Name up to this many of the strongest findings, where there is room.
    ax, figsize, save
        The axes to draw on; else the size of a new figure; and a file to save to.

    Returns
    -------
    The matplotlib axes. With ``save``, the figure is also written to that file.

    Examples
    --------
    With ``adata`` from the example of :func:`pancfs.tl.deg`:

    >>> ax = pf.pl.volcano(adata)
    """
    key = key or ("dmp" if "dmp" in adata.uns and "deg" not in adata.uns else "deg")
    if not (Deg.is_in(adata, key) or Dmp.is_in(adata, key)):
        raise InputError(f"uns[{key!r}] is not a result of pf.tl.deg or pf.tl.dmp.")
    result = Deg.current(adata, key) if Deg.is_in(adata, key) else Dmp.current(adata, key)
    rows, params = result.table, result.params
    effect, axis = ("log2fc", "log2 fold change") if "log2fc" in rows else ("delta_beta", "Δβ")
    x, y, hit = rows[effect], -np.log10(rows["padj"].clip(lower=SMALLEST_P)), rows["significant"]
    with canvas(ax, figsize, save, size=(5.2, 4.4)) as ax:
        kinds = ("Other", ~hit, "#C4C4C4"), ("Lower", hit & (x < 0), LOW), ("Higher", hit & (x > 0), HIGH)
        for name, shown, colour in kinds:
            label = f"{name} ({shown.sum():,})"
            ax.plot(x[shown], y[shown], "o", ms=2.5, mew=0, alpha=0.7, c=colour, label=label, rasterized=True)
        line: Keywords = {"color": GREY, "linewidth": 0.7, "linestyle": "--"}
        ax.axhline(-np.log10(params["alpha"]), **line)
        for side in (-1, 1):
            ax.axvline(side * params[f"min_{effect}"], **line)
        reach = 1.1 * max(x.abs().max(), params[f"min_{effect}"])
        ax.set(xlim=(-reach, reach), ylim=(0, 1.1 * max(y.max(), -np.log10(params["alpha"]), 1)))
        ax.set(xlabel=f"{axis}, {params['group']} against {params['reference']}", ylabel="−log10 adjusted p")
        ax.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=3, markerscale=2.5, handletextpad=0)
        _name_points(ax, x[hit].head(n_labels), y)
    return ax


def _name_points(ax: Axes, x: pd.Series, y: pd.Series) -> None:
    """Label each point on the first side where the text covers no earlier label, or else not at all."""
    ax.figure.figure.draw_without_rendering()
    taken: list[Bbox] = []
    for name in x.index:
        for dx, dy in ((1, 1), (-1, 1), (1, -1), (-1, -1)):
            align = {"ha": "left" if dx > 0 else "right", "va": "bottom" if dy > 0 else "top"}
            place: Keywords = {"xytext": (2 * dx, dy), "textcoords": "offset points", **align}
            text = ax.annotate(name, (x[name], y[name]), fontsize=7.5, **place)
            box = text.get_window_extent()
            if not box.count_overlaps(taken) and ax.bbox.containsx(box.x0) and ax.bbox.containsx(box.x1):
                taken.append(box.padded(3))
                break
            text.remove()


def overlap(
    adata: AnnData,
    *,
    key: str = "key_genes",
    ax: Axes | None = None,
    figsize: Size | None = None,
    save: PathLike | None = None,
) -> Axes:
    """A Venn diagram, not to scale, of the DEGs and the tested genes with a DMP, from ``tl.key_genes``.

    Parameters
    ----------
    adata
        Holds the result.
    key
        The result's ``key_added``.
    ax, figsize, save
        The axes to draw on; else the size of a new figure; and a file to save to.

    Returns
    -------
    The matplotlib axes. With ``save``, the figure is also written to that file.

    Examples
    --------
    With ``adata`` from the example of :func:`pancfs.tl.key_genes`:

    >>> ax = pf.pl.overlap(adata)
    """
    result = KeyGenes.current(adata, key)
    counts, params = result.counts.set_index("step")["count"], result.params
    if not params["methylation"]:
        raise InputError("There is no overlap to draw: pf.tl.key_genes ran without methylation.")
    carriers = "Genes with a promoter DMP" if params["promoter_only"] else "Genes with a DMP"
    sides = (-1, "DEGs", counts["DEGs"], LOW), (1, carriers, counts["tested genes with a DMP"], HIGH)
    with canvas(ax, figsize, save, size=(4.6, 3.5)) as ax:
        for side, name, count, colour in sides:
            ax.add_patch(Circle((0.55 * side, 0), 1, facecolor=(colour, 0.25), edgecolor=colour))
            ax.text(0.85 * side, 1.07, f"{name}\n{count:,}", ha="center", va="bottom", color=colour)
            ax.text(side, 0, f"{count - counts['key genes']:,}", ha="center", va="center", fontsize=12)
        middle = f"{counts['key genes']:,}\nkey gene{'s' * int(counts['key genes'] > 1)}"
        ax.text(0, 0, middle, ha="center", va="center", fontsize=11, fontweight="bold")
        ax.text(0, -1.1, f"of {counts['genes tested']:,} genes tested", ha="center", va="top")
        ax.set(xlim=(-1.7, 1.7), ylim=(-1.3, 1.4), aspect="equal")
        ax.set_axis_off()
    return ax


def enrich(
    adata: AnnData,
    *,
    source: str | None = None,
    n_terms: int | None = None,
    alpha: float = 0.05,
    key: str = "enrich",
    ax: Axes | None = None,
    figsize: Size | None = None,
    save: PathLike | None = None,
) -> Axes:
    """A dot for each of the most enriched gene sets of ``tl.enrich``, grouped by collection.

    Parameters
    ----------
    adata
        Holds the result.
    source
        Draw this collection alone, such as "GO:BP".
    n_terms
        The sets drawn of each collection. By default 15, or 6 if there are several collections.
    alpha
        A set whose adjusted p-value is not below this is drawn hollow.
    key
        The result's ``key_added``.
    ax, figsize, save
        The axes to draw on; else the size of a new figure; and a file to save to.

    Returns
    -------
    The matplotlib axes. With ``save``, the figure is also written to that file.

    Examples
    --------
    With ``adata`` from the example of :func:`pancfs.tl.enrich`:

    >>> ax = pf.pl.enrich(adata)
    """
    rows = Enrichment.current(adata, key).table
    sources = list(rows["source"].unique())
    if source not in (None, *sources):
        raise InputError(f"source must be one of {some(sources, 10)}, not {source!r}.")
    sources = sources if source is None else [source]
    rows = rows[rows["source"].isin(sources) & (rows["Count"] > 0)]
    rows = rows.groupby("source", sort=False).head(n_terms or (15 if len(sources) == 1 else 6))
    if rows.empty:
        raise InputError("There is nothing to draw: no tested set holds any of the chosen genes.")
    first = ~rows["source"].duplicated().to_numpy()
    y = np.arange(len(rows)) + np.cumsum(first)  # a free line above each collection, for its name
    strength = -np.log10(rows["p.adjust"].clip(lower=SMALLEST_P))
    x, hit, scale = rows["FoldEnrichment"], (rows["p.adjust"] < alpha).to_numpy(), 130 / rows["Count"].max()
    with canvas(ax, figsize, save, size=(7.6, max(3.0, 1.0 + 0.25 * y[-1]))) as ax:
        shades = Normalize(-np.log10(alpha), max(strength.max(), 1 - np.log10(alpha)))
        size = scale * rows["Count"]
        dots = ax.scatter(x[hit], y[hit], size[hit], strength[hit], cmap="viridis_r", norm=shades, zorder=3)
        ax.scatter(x[~hit], y[~hit], size[~hit], "white", edgecolors=GREY, zorder=3)
        ax.hlines(y, 0, x, color="#E2E2E2", linewidth=0.8)
        names = rows["Description"].str.replace("_", " ").str.replace(r"^(.{54}).{2,}$", r"\1…", regex=True)
        ax.set_yticks([*y, *(y[first] - 1)], [*names, *rows["source"][first]])
        for heading in ax.get_yticklabels()[len(y) :]:
            heading.set_fontweight("bold")
        ax.tick_params(axis="y", length=0)
        ax.set(xlim=(0, 1.1 * x.max()), ylim=(y[-1] + 0.8, -0.6), xlabel="Fold enrichment")
        if hit.any():
            ax.figure.colorbar(dots, ax.inset_axes((1.06, 0.02, 0.04, 0.36)), label="−log10 adjusted p")
        ticks = np.asarray(MaxNLocator(3, integer=True).tick_values(0, rows["Count"].max()))
        keys = [
            ax.scatter([], [], scale * count, GREY, label=f"{count:.0f} genes")
            for count in ticks[(ticks >= 1) & (ticks <= rows["Count"].max())]
        ]
        if not hit.all():
            keys.append(ax.scatter([], [], 50, "white", edgecolors=GREY, label=f"adjusted p ≥ {alpha:g}"))
        ax.legend(handles=keys, loc="upper left", bbox_to_anchor=(1, 1), labelspacing=0.9)
    return ax
