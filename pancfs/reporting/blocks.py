"""What a page is made of. All text is plain: the templates escape it, and have a macro for each block."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Literal, NamedTuple

from matplotlib.figure import Figure

Tone = Literal["yes", "unclear", "no", "untested"]


class Text(NamedTuple):
    text: str
    style: Literal["body", "note", "warning", "heading"] = "body"


class Table(NamedTuple):
    """A row of one cell is a heading. The columns at ``prose`` hold text that may wrap; the rest, figures."""

    columns: Sequence[str]
    rows: Sequence[Sequence[str]]
    caption: str = ""
    prose: Sequence[int] = ()
    muted: Sequence[int] = ()


class PaperFigure(NamedTuple):
    """A figure that is laid out, with its file name and the formats that it is ``saved`` in already."""

    name: str
    figure: Figure
    saved: Mapping[str, bytes]


class Image(NamedTuple):
    """A plot as a data address, with its size in CSS pixels."""

    source: str
    alt: str
    width: int
    height: int
    paper: PaperFigure | None = None


class Plots(NamedTuple):
    """Plots side by side, where there is room."""

    images: Sequence[Image]
    caption: str = ""


class Formula(NamedTuple):
    terms: Sequence[str]


class Flow(NamedTuple):
    """Lanes by name, each with its first count, each loss with its reason, and its last count."""

    lanes: Sequence[tuple[str, str, Sequence[tuple[str, str]], str]]


class Items(NamedTuple):
    items: Sequence[str]


Block = Text | Table | Plots | Formula | Flow | Items
Blocks = Iterator[Block]


class Section(NamedTuple):
    title: str
    blocks: Sequence[Block]
    folded: bool = False


class Answer(NamedTuple):
    question: str
    tone: Tone
    answer: str
    detail: str


class Verdict(NamedTuple):
    tone: Tone
    headline: str
    detail: str = ""
    answers: Sequence[Answer] = ()
