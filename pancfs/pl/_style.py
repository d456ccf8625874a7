"""The look, and the ``ax``, ``figsize`` and ``save`` options, that all plots share."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import cast

import matplotlib as mpl
import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from pancfs._utils.files import PathLike, atomic_file

# Okabe and Ito's colours, which colour-blind readers can tell apart.
HIGH, LOW, GREY = "#D55E00", "#0072B2", "#8A8A8A"
PALETTE = (LOW, HIGH, "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
Size = tuple[float, float]

_STYLE: dict = {
    "axes.grid": False,
    "axes.prop_cycle": mpl.rcsetup.cycler(color=PALETTE),
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlesize": 11,
    "font.size": 9.5,
    "legend.frameon": False,
    "pdf.fonttype": 42,
    "text.parse_math": False,  # a name with dollar signs stays text
}


@contextmanager
def panels(
    count: int, figsize: Size | None, save: PathLike | None, *, each: Size = (3.6, 3.4), columns: int = 3
) -> Iterator[tuple[Figure, list[Axes]]]:
    """A figure of ``count`` axes in the house style, saved when the block ends."""
    columns = min(columns, count)
    rows = -(-count // columns)
    with mpl.rc_context(_STYLE):
        size = figsize or (each[0] * columns, each[1] * rows)
        figure, grid = plt.subplots(rows, columns, figsize=size, layout="constrained", squeeze=False)
        axes = list(np.ravel(grid))
        for spare in axes[count:]:
            spare.remove()
        yield figure, axes[:count]
        _save(figure, save)


@contextmanager
def canvas(
    ax: Axes | None, figsize: Size | None, save: PathLike | None, *, size: Size = (5, 4)
) -> Iterator[Axes]:
    """The user's axes, or new ones, in the house style; the figure is saved when the block ends."""
    if ax is None:
        with panels(1, figsize, save, each=size) as (_, axes):
            yield axes[0]
    else:
        with mpl.rc_context(_STYLE):
            yield ax
            _save(cast(Figure, ax.get_figure(root=True)), save)


def _save(figure: Figure, save: PathLike | None) -> None:
    if save is not None:
        with atomic_file(save, overwrite=True) as draft:
            figure.savefig(draft, dpi=300, bbox_inches="tight", format=draft.suffix[1:] or "png")


def colour_of(method: str, methods: list[str]) -> str:
    return PALETTE[methods.index(method) % len(PALETTE)]


def capital(text: str) -> str:
    return text[:1].upper() + text[1:]
