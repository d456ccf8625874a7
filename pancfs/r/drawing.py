"""A matplotlib figure as plain shapes, which ``r/R/plot.R`` draws on R's vector devices."""

import io
from typing import NamedTuple

import numpy as np
import pandas as pd
from matplotlib.backend_bases import GraphicsContextBase, RendererBase
from matplotlib.colors import to_hex, to_rgba
from matplotlib.figure import Figure
from matplotlib.image import imsave
from matplotlib.path import Path
from matplotlib.transforms import Bbox, Transform
from matplotlib.typing import ColorType
from numpy.typing import ArrayLike

DPI = 300
_MARGIN = 0.1  # inches, as in savefig
_GAP = np.full((1, 2), np.nan)


class _Shape(NamedTuple):
    """The points from ``first`` to ``last``, counted from 1, and the box that clips them, in pixels."""

    first: int
    last: int
    left: float
    right: float
    bottom: float
    top: float
    fill: str = ""
    stroke: str = ""
    width: float = 0.0
    dashes: str = "solid"
    ends: str = "butt"
    #: Which image lies between the two points, from 1; or 0.
    image: int = 0


class _Recorder(RendererBase):
    """matplotlib reduces text, markers and collections to paths for a renderer that draws nothing else."""

    def __init__(self, box: Bbox) -> None:
        super().__init__()
        self.box = box
        self.points: list[np.ndarray] = []
        self.shapes: list[_Shape] = []
        self.images: list[bytearray] = []

    def flipy(self) -> bool:
        return False

    def points_to_pixels(self, points: float) -> float:  # type: ignore[override]
        return points * DPI / 72

    def get_canvas_width_height(self) -> tuple[float, float]:
        return self.box.x1, self.box.y1

    def draw_path(
        self,
        gc: GraphicsContextBase,
        path: Path,
        transform: Transform,
        rgbFace: ColorType | None = None,
    ) -> None:
        pieces = [np.asarray(piece) for piece in path.to_polygons(transform, closed_only=False)]
        pieces = [piece for piece in pieces if len(piece) > 1]
        if not pieces:
            return
        shape = self._shape(gc, np.concatenate([part for piece in pieces for part in (_GAP, piece)][1:]))
        if rgbFace is not None and all(len(piece) > 2 for piece in pieces):
            shape = shape._replace(fill=_colour(rgbFace, gc))
        if gc.get_linewidth() > 0:
            shape = shape._replace(
                stroke=_colour(gc.get_rgb(), gc),
                width=self.points_to_pixels(gc.get_linewidth()),
                dashes=_dashes(gc),
                ends=gc.get_capstyle().replace("projecting", "square"),
            )
        self.shapes.append(shape)

    def draw_image(
        self, gc: GraphicsContextBase, x: float, y: float, im: ArrayLike, transform: object = None
    ) -> None:
        pixels = np.ascontiguousarray(np.asarray(im)[::-1])
        file = io.BytesIO()
        imsave(file, pixels, format="png")
        self.images.append(bytearray(file.getvalue()))
        corners = np.array([[x, y], [x + pixels.shape[1], y + pixels.shape[0]]])
        self.shapes.append(self._shape(gc, corners)._replace(image=len(self.images)))

    def _shape(self, gc: GraphicsContextBase, points: np.ndarray) -> _Shape:
        self.points.append(points)
        before = self.shapes[-1].last if self.shapes else 0
        clip = gc.get_clip_rectangle() or self.box
        return _Shape(before + 1, before + len(points), clip.x0, clip.x1, clip.y0, clip.y1)


def _colour(colour: ColorType, gc: GraphicsContextBase) -> str:
    return to_hex(to_rgba(colour, gc.get_alpha() if gc.get_forced_alpha() else None), keep_alpha=True)


def _dashes(gc: GraphicsContextBase) -> str:
    """R's line type: the lengths of dashes and gaps in line widths, as hexadecimal digits."""
    _, lengths = gc.get_dashes()
    if lengths is None:
        return "solid"
    digits = np.clip(np.round(np.asarray(lengths) / gc.get_linewidth()), 1, 15).astype(int)
    return "".join(f"{digit:X}" for digit in digits)


def drawing_of(figure: Figure) -> dict[str, object]:
    """The figure's ``box``, its ``shapes`` from back to front, their ``x`` and ``y``, and ``images``."""
    figure.set_dpi(DPI)
    figure.draw_without_rendering()
    figure.set_layout_engine("none")
    box = Bbox(figure.get_tightbbox().padded(_MARGIN).get_points() * DPI)
    recorder = _Recorder(box)
    figure.draw(recorder)
    x, y = np.concatenate(recorder.points).T
    return {
        "box": [box.x0, box.x1, box.y0, box.y1],
        "shapes": pd.DataFrame(recorder.shapes),
        "x": x,
        "y": y,
        "images": recorder.images,
    }
