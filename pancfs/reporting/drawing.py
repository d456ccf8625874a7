"""Plots as images in the page. An SVG in an ``img`` can run no script and fetch nothing."""

import base64
import io
import warnings
from collections.abc import Callable, Iterable

import matplotlib.pyplot as plt
import numpy as np
from anndata import AnnData
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from pancfs._utils.errors import InputError
from pancfs.reporting.blocks import Blocks, Image, Plots, Text

PIXELS_PER_INCH = 92
MOST_VECTOR_POINTS = 4000  # past this a PNG is smaller, and stays so however large the cohort
_SVG = {
    "font.sans-serif": ["DejaVu Sans", "Helvetica Neue", "Segoe UI", "Arial"],
    "svg.fonttype": "none",
    "svg.hashsalt": "pancfs",
    "text.parse_math": False,
}


def draw(plot: Callable[..., Axes | Figure], adata: AnnData, alt: str, **options: object) -> Image | Text:
    """A ``pl`` function's figure, whatever the user's own style; or its reason for having none."""
    before, file = set(plt.get_fignums()), io.BytesIO()
    with plt.ioff(), plt.style.context(["default", _SVG]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from font")  # the browser's fonts draw the text
        try:
            figure = plot(adata, **options).get_figure(root=True)
            assert isinstance(figure, Figure)
            points = sum(np.size(line.get_xdata()) for ax in figure.axes for line in ax.lines)
            kind = "png" if points > MOST_VECTOR_POINTS else "svg+xml"
            if engine := figure.get_layout_engine():
                engine.execute(figure)
            figure.set_layout_engine(None)  # or saving would draw it twice
            figure.savefig(file, format=kind[:3], dpi=150, metadata={"Date": None})
        except InputError as error:
            return Text(f"Not drawn: {alt}. {error}", "note")
        finally:
            for opened in set(plt.get_fignums()) - before:
                plt.close(opened)
    width, height = (round(inches * PIXELS_PER_INCH) for inches in figure.get_size_inches())
    return Image(f"data:image/{kind};base64,{base64.b64encode(file.getvalue()).decode()}", alt, width, height)


def plots(drawn: Iterable[Image | Text], caption: str = "") -> Blocks:
    drawn = list(drawn)
    if images := [each for each in drawn if isinstance(each, Image)]:
        yield Plots(images, caption)
    yield from (each for each in drawn if isinstance(each, Text))
