"""A legend that can cover no data."""

from collections.abc import Sequence

from matplotlib import rcParams
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.transforms import ScaledTranslation

_DROP = 3.6  # lines of text: past the tick labels and the axis label


def legend_below(ax: Axes, handles: Sequence[Artist], *, columns: int = 2, title: str | None = None) -> None:
    ax.legend(
        handles,
        [str(handle.get_label()) for handle in handles],
        loc="upper center",
        bbox_to_anchor=(0.5, 0),
        bbox_transform=ax.transAxes
        + ScaledTranslation(0, -_DROP * rcParams["font.size"] / 72, ax.figure.dpi_scale_trans),
        ncols=columns,
        title=title,
        fontsize="small",
        title_fontsize="small",
        handlelength=1.3,
        handletextpad=0.5,
        columnspacing=1.2,
        borderaxespad=0,
    )
