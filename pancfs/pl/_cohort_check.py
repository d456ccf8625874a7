import numpy as np
from anndata import AnnData
from matplotlib.axes import Axes

from pancfs._utils.files import PathLike
from pancfs.pl._style import GREY, HIGH, LOW, PALETTE, Size, canvas
from pancfs.results.kinds import CohortCheck

_MARKS = {
    "": ("Other samples", GREY, "o"),
    "subgroup": ("Distinct subgroup", HIGH, "D"),
    "outliers": ("Outliers", LOW, "^"),
    "duplicates": ("Duplicates", PALETTE[2], "s"),
}


def cohort_check(
    adata: AnnData,
    *,
    key: str = "cohort_check",
    ax: Axes | None = None,
    figsize: Size | None = None,
    save: PathLike | None = None,
) -> Axes:
    """The samples on two principal components, with those that ``tl.cohort_check`` names marked.

    The components are the two on which the marked samples stand out most, or else the first two.

    Parameters
    ----------
    adata
        Holds the result of ``tl.cohort_check`` in ``uns[key]``.
    key
        The result's ``key_added``.
    ax, figsize, save
        The axes to draw on, or the size of a new figure; and a file to save it to.

    Returns
    -------
    The matplotlib axes. With ``save``, the figure is also written to that file.

    Examples
    --------
    With ``adata`` from the example of :func:`pancfs.tl.cohort_check`:

    >>> ax = pf.pl.cohort_check(adata)
    """
    result = CohortCheck.current(adata, key)
    samples, explained = result.samples, result.explained
    flags = samples["flag"].to_numpy()
    scores = samples.drop(columns="flag").to_numpy()
    apart = np.isin(flags, ["subgroup", "outliers"])
    standing = np.abs(scores[apart]).mean(axis=0) if apart.any() else explained
    shown = np.sort(np.argsort(-standing)[:2])[[0, -1]]
    with canvas(ax, figsize, save, size=(5, 4.2)) as ax:
        for flag, (label, colour, marker) in _MARKS.items():
            if count := int((flags == flag).sum()):
                size = 34 if flag else np.clip(4000 / len(flags), 3, 18)
                across, up = scores[flags == flag][:, shown].T
                ax.scatter(
                    across, up, size, colour, marker=marker, alpha=0.7, lw=0, label=f"{label} ({count:,})"
                )
        x, y = (f"Principal component {index + 1} ({explained[index]:.0%} of variance)" for index in shown)
        ax.set(xlabel=x, ylabel=y, title=f"Expression profiles of {len(flags):,} samples")
        if flags.any():
            ax.legend(loc="upper center", bbox_to_anchor=(0.5, -0.16), ncols=2, handletextpad=0.1)
    return ax
