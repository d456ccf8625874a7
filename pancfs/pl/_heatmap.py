import numpy as np
import pandas as pd
from anndata import AnnData
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from pancfs._utils.errors import InputError
from pancfs._utils.files import PathLike
from pancfs.data.cohort import cohort_of
from pancfs.data.genes import match_genes
from pancfs.data.outcomes import DAYS_PER_YEAR
from pancfs.pl._style import GREY, Size, capital, checked_count, panels
from pancfs.results.validation import Validation

_Z_LIMIT, _MOST_VECTOR_PATIENTS = 2.5, 1500


def heatmap(
    adata: AnnData,
    *,
    n_genes: int = 50,
    key: str = "validation",
    figsize: Size | None = None,
    save: PathLike | None = None,
) -> Figure:
    """The signature's genes as z-scores, in patients ordered by risk, under each patient's outcome.

    After ``tl.validate`` the order is that of the mean held-out score, and the genes are the final model's,
    which these patients chose. Genes that rise with the risk are on top.

    Parameters
    ----------
    adata
        The data that ``tl.validate`` or ``tl.evaluate`` was run on.
    n_genes
        The most genes to draw, in the signature's order.
    key
        The result's ``key_added``.
    figsize, save
        The figure's size in inches, and a file to write it to.

    Returns
    -------
    The matplotlib figure. With ``save``, the figure is also written to that file.

    Examples
    --------
    With ``adata`` from the example of :func:`pancfs.tl.validate`:

    >>> figure = pf.pl.heatmap(adata)
    """
    validated = Validation.current(adata, key)
    validated.require_survival("A heatmap by risk")
    patients = validated.rows().groupby("sample", observed=True)[["score", "time", "event"]].mean()
    patients = patients.sort_values("score", kind="stable")
    z = _z_scores(adata, validated, checked_count(n_genes)).loc[patients.index]
    z = z[z.mul(np.linspace(-1, 1, len(z)), axis=0).sum().sort_values(ascending=False, kind="stable").index]
    heights = (1.1, 0.19 * max(z.shape[1], 5))
    with panels(2, figsize, save, each=(8, (1.3 + sum(heights)) / 2), columns=1) as (figure, (top, ax)):
        grid = ax.get_gridspec()
        assert grid is not None
        grid.set_height_ratios(heights)
        _outcomes(top, patients)
        top.set_title(capital(validated.endpoint_in(validated.main)), loc="left")
        image = ax.imshow(z.T, "RdBu_r", aspect="auto", interpolation="none", vmin=-_Z_LIMIT, vmax=_Z_LIMIT)
        ax.set_yticks(range(z.shape[1]), list(z.columns), fontstyle="italic")
        order = "risk" if validated.evaluated else "held-out risk"
        ax.set(xticks=[], xlabel=f"{len(z):,} patients, from the lowest {order} to the highest")
        ax.tick_params(length=0)
        ax.spines[:].set_visible(False)
        figure.colorbar(image, ax.inset_axes((1.02, 0, 0.015, 1)), label="z-score", ticks=[-2, 0, 2])
    return figure


def _z_scores(adata: AnnData, validated: Validation, most: int) -> pd.DataFrame:
    columns = match_genes(pd.Index(validated.final_genes(), dtype=object), adata.var_names)
    genes = adata.var_names[columns[columns >= 0]].unique()[:most]
    if genes.empty:
        raise InputError("There is nothing to draw: the final model has no gene.")
    assert validated.design is not None
    cohort = cohort_of(adata, validated.design.of_genes(genes))
    values = pd.DataFrame(cohort.of_genes(genes), cohort.obs.index, genes)
    return (values - values.mean()) / values.std(ddof=0)


def _outcomes(ax: Axes, patients: pd.DataFrame) -> None:
    years, event = patients["time"].to_numpy() / DAYS_PER_YEAR, patients["event"].to_numpy(bool)
    many = len(patients) > _MOST_VECTOR_PATIENTS
    style: dict = {"markersize": 1 if many else 3, "markeredgewidth": 0.6, "rasterized": many}
    ax.plot(np.flatnonzero(event), years[event], "o", color="black", label="Event", **style)
    ax.plot(np.flatnonzero(~event), years[~event], "o", color=GREY, mfc="none", label="Censored", **style)
    ax.set(xlim=(-0.5, len(patients) - 0.5), xticks=[], ylabel="Years")
    ax.yaxis.set_major_locator(MaxNLocator(3))
    ax.legend(loc="lower right", bbox_to_anchor=(1, 1), ncols=2, borderaxespad=0, handletextpad=0)
