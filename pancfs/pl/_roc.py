from collections.abc import Iterator

import numpy as np
from anndata import AnnData
from matplotlib.figure import Figure

from pancfs._utils.files import PathLike
from pancfs.data.outcomes import Survival
from pancfs.pl._legend import legend_below
from pancfs.pl._style import GREY, Size, capital, check_years, colour_of, panels
from pancfs.results.validation import Validation
from pancfs.survival.horizon import roc_curve, withheld
from pancfs.validation.horizons import horizon_days, horizon_label
from pancfs.validation.predictions import (
    outcome_of,
)

Curve = tuple[np.ndarray, np.ndarray]


def roc(
    adata: AnnData,
    *,
    cohort: str | None = None,
    years: float | None = None,
    key: str = "validation",
    figsize: Size | None = None,
    save: PathLike | None = None,
) -> Figure:
    """Every method's ROC curve, with a panel for each horizon that has an AUC, or one for class labels.

    Held-out curves are averaged over repeats (for class labels, over folds and classes), so each encloses the
    AUC in its legend. Left-out cohorts count equally in the curve, but by their precision in that AUC.

    Parameters
    ----------
    adata
        Holds the result of ``tl.validate``.
    cohort
        ``"held-out"``, an external or left-out cohort's name, or ``"apparent"``.
    years
        Draw this one of the validation's horizons alone.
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

    >>> figure = pf.pl.roc(adata)
    """
    validated = Validation.current(adata, key)
    cohort = cohort or validated.main
    validated.rows(cohort)  # refuses an unknown cohort
    check_years(years, validated.all_horizons)
    horizons = validated.drawable("auc", cohort, years) if validated.survival else [""]
    methods = [
        name for name in validated.methods if validated.estimate(validated.headline, cohort, name).known
    ]
    with panels(len(horizons), figsize, save, each=(3.4, 3.7 + 0.17 * len(methods))) as (figure, axes):
        for ax, horizon in zip(axes, horizons, strict=True):
            lines = []
            for method in methods:
                auc = validated.estimate(f"auc_{horizon}" if horizon else "auc", cohort, method)
                width, order = (2, 3) if method == validated.method else (1.1, 2)
                lines += ax.plot(
                    *_mean(list(_curves(validated, cohort, method, horizon))),
                    color=colour_of(method, validated.methods),
                    linewidth=width,
                    zorder=order,
                    label=f"{validated.label(method)}: {auc}",
                )
            ax.axline((0, 0), (1, 1), color=GREY, linewidth=0.8, linestyle="--", zorder=0)
            ax.set(xlim=(-0.02, 1.02), ylim=(-0.02, 1.02), xlabel="1 − specificity", ylabel="Sensitivity")
            ax.set(xticks=[0, 0.5, 1], yticks=[0, 0.5, 1])
            when = f", {horizon_label(horizon)}" if horizon else ""
            ax.set_title(
                f"{validated.cohort_label(cohort)}\n{capital(validated.endpoint_in(cohort))}{when}",
                loc="left",
            )
            legend_below(ax, lines, columns=1, title="AUC (95% CI)")
    return figure


def _curves(validated: Validation, cohort: str, method: str, horizon: str) -> Iterator[Curve]:
    """One curve for each set of patients that the table's AUC averages over."""
    by = "repeat" if validated.survival and not validated.left_out else "fold"
    for _, rows in validated.rows(cohort, method).groupby(by):
        if validated.survival:
            if not withheld(outcome_of(rows), horizon_days(horizon)):
                yield roc_curve(rows["score"].to_numpy(), outcome_of(rows), horizon_days(horizon))
        elif len(codes := rows["label"].unique()) > 1:
            for code in codes[codes == 1] if "score_2" not in rows else codes:
                # The class's members are "events" by day 1, and everyone else is followed past it.
                member = rows["label"].to_numpy() == code
                outcome = Survival(2.0 - member, member, np.zeros(len(rows), int))
                yield roc_curve(rows[f"score_{code}"].to_numpy(), outcome, 1.5)


def _mean(curves: list[Curve]) -> Curve:
    """The curves' mean height just before and just after each of their corners, which keeps the mean area."""
    corners = np.unique(np.concatenate([x for x, _ in curves]))
    before = np.mean([np.interp(-corners, -x[::-1], y[::-1]) for x, y in curves], axis=0)
    after = np.mean([np.interp(corners, x, y) for x, y in curves], axis=0)
    return corners.repeat(2), np.column_stack([before, after]).ravel()
