"""Kaplan–Meier curves of risk groups, and of a signature's genes.

Only an external cohort gets a log-rank p: on training patients it means nothing, and on out-of-fold groups
it is too small.
"""

import numpy as np
from anndata import AnnData
from matplotlib import rcParams
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from pancfs._utils.errors import InputError
from pancfs._utils.files import PathLike
from pancfs.data.cohort import cohort_of
from pancfs.data.outcomes import DAYS_PER_YEAR, Survival
from pancfs.pl._curves import draw_km
from pancfs.pl._style import Size, canvas, p_text, panels
from pancfs.results.kinds import (
    FittedSignature,
)
from pancfs.results.validation import Validation, method_label
from pancfs.survival.curves import log_rank, median_time
from pancfs.validation.predictions import HELD_OUT, outcome_of

_RISK = ("Low risk", "High risk")


def kaplan_meier(
    adata: AnnData,
    *,
    cohort: str | None = None,
    method: str | None = None,
    key: str = "validation",
    ax: Axes | None = None,
    figsize: Size | None = None,
    save: PathLike | None = None,
) -> Axes:
    """The survival of the two risk groups, with numbers at risk and the validation's hazard ratio.

    An external cohort also gets its log-rank p and median survivals. The axis ends where too few remain.

    Parameters
    ----------
    adata
        Holds the result of ``tl.validate`` or ``tl.evaluate``.
    cohort
        ``"held-out"`` groups each patient by the model that left them out, in the first repeat; its hazard
        ratio is that of all repeats. Else an external or left-out cohort's name, or ``"apparent"``.
    method
        A comparator, in place of the recipe under test.
    key
        The result's ``key_added``.
    ax, figsize, save
        The axes to draw on; else the size of a new figure; and a file to save to.

    Returns
    -------
    The matplotlib axes. With ``save``, the figure is also written to that file.

    Examples
    --------
    With ``adata`` from the example of :func:`pancfs.tl.validate`:

    >>> ax = pf.pl.kaplan_meier(adata, cohort="second cohort", save="survival.pdf")
    """
    validated = Validation.current(adata, key)
    cohort = cohort or validated.main
    validated.require_survival("A Kaplan–Meier curve")
    rows, ratio = validated.first_repeat(cohort, method), validated.estimate("hazard_ratio", cohort, method)
    title = validated.once_label(cohort) + (f", {method_label(method)}" if method else "")
    repeats = ", all repeats" if cohort == HELD_OUT and validated.n_repeats > 1 else ""
    outcome, high = outcome_of(rows), rows["high"].to_numpy(bool)
    lines = [f"Hazard ratio {ratio}{repeats}" if ratio.known else "No hazard ratio can be estimated"]
    if cohort in validated.external and 0 < high.sum() < len(high):
        if test := p_text(log_rank(high, outcome)):
            lines[0] += f"; log-rank {test}"
        lines.append(f"Median: low risk {_median(outcome[~high])}, high risk {_median(outcome[high])}")
    with canvas(ax, figsize, save, size=(4.4, 4.2)) as ax:
        draw_km(ax, outcome, high, validated.endpoint_in(cohort), labels=_RISK)
        ax.set_title(title, loc="left", pad=7 + 1.15 * rcParams["font.size"] * len(lines))
        place: dict = {"xycoords": "axes fraction", "textcoords": "offset points"}
        ax.annotate("\n".join(lines), (0, 1), (0, 3), va="bottom", size="small", **place)
    return ax


def _median(outcome: Survival) -> str:
    days = median_time(outcome)
    return "not reached" if np.isnan(days) else f"{12 * days / DAYS_PER_YEAR:.1f} months"


def km_genes(
    adata: AnnData,
    *,
    n_genes: int = 11,
    columns: int = 3,
    at_risk: bool = True,
    key: str = "signature",
    figsize: Size | None = None,
    save: PathLike | None = None,
) -> Figure:
    """Apparent curves of the training patients, split at the median of the risk score and of each gene.

    Parameters
    ----------
    adata
        The data that ``tl.signature`` was run on.
    n_genes
        The most genes to draw, in the signature's order.
    columns, at_risk
        Panels in a row, and whether each has its numbers at risk. Without them the panels are smaller.
    key, figsize, save
        As in :func:`kaplan_meier`.

    Returns
    -------
    The matplotlib figure. With ``save``, the figure is also written to that file.

    Examples
    --------
    With ``adata`` from the example of :func:`pancfs.tl.signature`:

    >>> figure = pf.pl.km_genes(adata, n_genes=1)
    """
    fitted = FittedSignature.current(adata, key)
    signature, endpoint = fitted.signature, fitted.endpoint
    if not signature.genes:
        raise InputError(f"There is nothing to draw: {method_label(signature.method)} selected no gene.")
    if n_genes < 0 or columns < 1:
        raise InputError("n_genes must be 0 or more, and columns 1 or more.")
    assert fitted.design is not None
    cohort = cohort_of(adata, fitted.design.of_genes(signature.genes))
    values, genes = cohort.of_genes(signature.model.genes), signature.genes[:n_genes]

    each = (3.2, 3.3) if at_risk else (2.7, 2.3)
    with panels(1 + len(genes), figsize, save, each=each, columns=columns) as (figure, axes):
        high = signature.model.risk(values) > signature.cutoff
        draw_km(axes[0], cohort.survival, high, endpoint, at_risk=at_risk)
        axes[0].set_title("Risk score, apparent", loc="left", size="medium", weight="bold")
        for ax, gene, level in zip(axes[1:], genes, values.T, strict=False):
            known = ~np.isnan(level)
            draw_km(
                ax, cohort.survival[known], level[known] > np.median(level[known]), endpoint, at_risk=at_risk
            )
            ax.set_title(f"{gene}, apparent", loc="left", size="medium")
        if not at_risk:  # small panels have no room for a legend each
            lines = axes[0].get_legend_handles_labels()[0]
            figure.legend(lines, ["At or below the median", "Above it"], loc="outside lower center", ncols=2)
            for ax in axes:
                if legend := ax.get_legend():
                    legend.remove()
    return figure
