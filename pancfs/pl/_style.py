"""The look, and the ``ax``, ``figsize`` and ``save`` options, that all plots share."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from numbers import Real
from typing import cast

import matplotlib as mpl
import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.layout_engine import TightLayoutEngine

from pancfs._utils.errors import InputError, some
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
_JOURNAL: dict = {
    "axes.linewidth": 0.6,
    "axes.titlesize": 8,
    "font.size": 7.5,
    "lines.markersize": 4,
    "xtick.major.width": 0.6,
    "ytick.major.width": 0.6,
}
_ONE_COLUMN, _TWO_COLUMNS = 89 / 25.4, 183 / 25.4
_WIDEST_IN_ONE_COLUMN = 4.5
_for_journal = ContextVar("for_journal", default=False)


@contextmanager
def journal_style() -> Iterator[None]:
    """New figures are one or two columns of a journal wide, with smaller type and a quicker layout."""
    token = _for_journal.set(True)
    try:
        with mpl.rc_context(_STYLE | _JOURNAL):
            yield
    finally:
        _for_journal.reset(token)


def _journal_size(width: float, height: float) -> Size:
    shrink = _JOURNAL["font.size"] / _STYLE["font.size"]
    return _ONE_COLUMN if width <= _WIDEST_IN_ONE_COLUMN else _TWO_COLUMNS, height * shrink


@contextmanager
def panels(
    count: int, figsize: Size | None, save: PathLike | None, *, each: Size = (3.6, 3.4), columns: int = 3
) -> Iterator[tuple[Figure, list[Axes]]]:
    """A figure of ``count`` axes in the house style, saved when the block ends."""
    columns = min(columns, count)
    rows = -(-count // columns)
    size = figsize or (each[0] * columns, each[1] * rows)
    plt.draw_if_interactive()  # loads the backend; a notebook's would lose its settings inside the context
    with mpl.rc_context({} if _for_journal.get() else _STYLE):
        if _for_journal.get():
            figure = plt.figure(figsize=_journal_size(*size), layout=TightLayoutEngine(pad=0.5, w_pad=1.5))
        else:
            figure = plt.figure(figsize=size, layout="constrained")
        grid = figure.subplots(rows, columns, squeeze=False)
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


def p_text(p: float) -> str:
    if np.isnan(p):
        return ""
    return "p < 0.001" if p < 0.001 else f"p = {p:#.2g}"


def checked_count(n_genes: int) -> int:
    if not isinstance(n_genes, int | np.integer) or n_genes < 1:
        raise InputError(f"n_genes must be a whole number from 1 up, not {n_genes!r}.")
    return n_genes


def check_years(years: float | None, horizons: list[str]) -> None:
    if years is not None and not isinstance(years, Real):
        raise InputError(
            f"years must be a number among {some(name[:-1] for name in horizons)}, not {years!r}."
        )


def capital(text: str) -> str:
    return text[:1].upper() + text[1:]
