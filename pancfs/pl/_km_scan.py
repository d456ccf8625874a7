from collections.abc import Iterable

import pandas as pd
from anndata import AnnData
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties

from pancfs._utils.errors import InputError, some
from pancfs._utils.files import PathLike
from pancfs.data.cohort import cohort_of
from pancfs.data.genes import match_genes
from pancfs.pl._curves import draw_km
from pancfs.pl._style import Size, panels
from pancfs.results.kinds import KmScan

_MOST_PANELS = 60


def km_scan(
    adata: AnnData,
    genes: str | Iterable[str] | None = None,
    *,
    n_genes: int = 12,
    columns: int = 3,
    key: str = "km_scan",
    figsize: Size | None = None,
    save: PathLike | None = None,
) -> Figure:
    """One Kaplan–Meier panel for each gene, split at its best cut-off and titled with the corrected p.

    The cut-off was chosen on these patients, so the gap between the curves is apparent.

    Parameters
    ----------
    adata
        Holds the result of ``tl.km_scan``.
    genes
        The scanned genes to draw. By default, the ``n_genes`` with the smallest p.
    n_genes
        How many genes to draw, if ``genes`` is not given.
    columns
        Panels in a row.
    key
        The ``key_added`` of ``tl.km_scan``.
    figsize, save
        The size in inches, and a file to write the figure to.

    Returns
    -------
    The matplotlib figure. With ``save``, the figure is also written to that file.

    Examples
    --------
    With ``adata`` from the example of :func:`pancfs.tl.km_scan`:

    >>> figure = pf.pl.km_scan(adata, n_genes=2)
    """
    scan = KmScan.current(adata, key)
    scanned = scan.table
    shown = scanned.head(n_genes) if genes is None else _chosen(scanned, genes)
    if not 1 <= len(shown) <= _MOST_PANELS or columns < 1:
        raise InputError(f"Draw 1 to {_MOST_PANELS} genes, in 1 or more columns; {len(shown):,} were chosen.")
    assert scan.design is not None
    cohort = cohort_of(adata, scan.design.of_genes(shown.index))
    values = cohort.of_genes(shown.index)
    low, high = values <= shown["cutoff"].to_numpy(), values > shown["cutoff"].to_numpy()

    with panels(len(shown), figsize, save, each=(3.6, 3.6), columns=columns) as (figure, axes):
        for place, (ax, row) in enumerate(zip(axes, shown.itertuples(), strict=True)):
            measured = low[:, place] | high[:, place]
            draw_km(ax, cohort.survival[measured], high[measured, place], scan.endpoint)
            if legend := ax.get_legend():
                legend.set_title(f"Best cut-off {row.cutoff:.3g}", prop=FontProperties(size="small"))
            ax.set_title(f"{row.Index}\ncorrected p = {row.pvalue:.2g}, FDR = {row.padj:.2g}", size="medium")
        figure.set_layout_engine("constrained", hspace=0.08)
        figure.supxlabel("Apparent curves: each cut-off was chosen on these patients.", size="small")
    return figure


def _chosen(scanned: pd.DataFrame, genes: str | Iterable[str]) -> pd.DataFrame:
    wanted = pd.Index([genes] if isinstance(genes, str) else list(genes))
    found = match_genes(wanted, scanned.index)
    if (found < 0).any():
        raise InputError(
            f"These genes have no result: {some(wanted[found < 0])}. Pass them to pf.tl.km_scan."
        )
    return scanned.iloc[found]
