"""Plots as images in the page, and as files. An SVG in an ``img`` can run no script and fetch nothing."""

import base64
import io
import re
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, nullcontext
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
from anndata import AnnData
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from pancfs._utils.errors import InputError
from pancfs._utils.files import PathLike, atomic_file
from pancfs.data.record import Record
from pancfs.pl._style import GREY, journal_style
from pancfs.reporting.blocks import Blocks, Image, PaperFigure, Plots, Text

PIXELS_PER_INCH, PIXELS_PER_JOURNAL_INCH = 92, 128
MOST_VECTOR_POINTS = 12_000  # past this a PNG is smaller, and stays so however large the cohort
_LONGEST_NAME = 60
_STYLE = {
    "font.sans-serif": ["Arial", "Helvetica", "Liberation Sans", "DejaVu Sans"],
    "pdf.fonttype": 42,
    "svg.fonttype": "none",
    "svg.hashsalt": "pancfs",
    "text.parse_math": False,
}


@contextmanager
def _own_style() -> Iterator[None]:
    plt.draw_if_interactive()  # loads the backend; a notebook's would lose its settings inside the context
    with plt.ioff(), plt.style.context(["default", _STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from font")  # the browser's fonts draw the text
        warnings.filterwarnings("ignore", "Tight layout not applied")  # very long names are cut at the edge
        yield


def draw(
    plot: Callable[..., Axes | Figure], adata: AnnData, alt: str, *, name: str = "", **options: object
) -> Image | Text:
    """A ``pl`` function's figure, whatever the user's own style; or its reason for having none.

    With a ``name`` it is one of the paper's figures, at a journal's width.
    """
    before = set(plt.get_fignums())
    with _own_style(), journal_style() if name else nullcontext():
        try:
            figure = plot(adata, **options).get_figure(root=True)
        except InputError as error:
            return Text(f"Not drawn: {alt}. {error}", "note")
        finally:
            for opened in set(plt.get_fignums()) - before:
                plt.close(opened)
        assert isinstance(figure, Figure)
        if name and Record.of(adata).simulated:
            _mark_simulated(figure)
        if engine := figure.get_layout_engine():
            engine.execute(figure)
        figure.set_layout_engine(None)  # or saving would draw it twice
        points = sum(np.size(line.get_xdata()) for ax in figure.axes for line in ax.lines)
        kind = "png" if points > MOST_VECTOR_POINTS else "svg"
        content = _saved(figure, kind)
    source = f"data:image/{'svg+xml' if kind == 'svg' else kind};base64,{base64.b64encode(content).decode()}"
    scale = PIXELS_PER_JOURNAL_INCH if name else PIXELS_PER_INCH
    width, height = (round(inches * scale) for inches in figure.get_size_inches())
    return Image(source, alt, width, height, PaperFigure(name, figure, {kind: content}) if name else None)


def _mark_simulated(figure: Figure) -> None:
    figure.text(0.99, 0.01, "Simulated data", ha="right", color=GREY, size="small")
    figure.set_layout_engine("tight", pad=0.5, rect=(0, 0.1 / figure.get_figheight(), 1, 1))


def _saved(figure: Figure, kind: str) -> bytes:
    undated = {"CreationDate" if kind == "pdf" else "Date": None}
    figure.savefig(file := io.BytesIO(), format=kind, dpi=200, metadata=undated)
    return file.getvalue()


def plots(drawn: Iterable[Image | Text], caption: str = "") -> Blocks:
    drawn = list(drawn)
    if images := [each for each in drawn if isinstance(each, Image)]:
        yield Plots(images, caption)
    yield from (each for each in drawn if isinstance(each, Text))


def file_names(cohorts: Iterable[str]) -> dict[str, str]:
    """Each cohort's part of a file name: safe everywhere, and distinct also where case is ignored."""
    names: dict[str, str] = {}
    for cohort in cohorts:
        name = stem = re.sub(r"[^a-z0-9-]+", "_", cohort.lower())[:_LONGEST_NAME].strip("_") or "cohort"
        number = 1
        while name in names.values():
            number += 1
            name = f"{stem}_{number}"
        names[cohort] = name
    return names


def write_figures(figures: Iterable[PaperFigure], folder: PathLike, *, overwrite: bool) -> None:
    """Write each figure as SVG and PDF. None appears until all are drawn."""
    with _own_style(), journal_style(), ExitStack() as files:
        for name, figure, saved in figures:
            for kind in ("svg", "pdf"):
                draft = files.enter_context(atomic_file(Path(folder, f"{name}.{kind}"), overwrite=overwrite))
                draft.write_bytes(saved.get(kind) or _saved(figure, kind))
