"""The score's hazard ratio after the clinical data, inside subgroups, and after known programs."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from anndata import AnnData
from matplotlib.axes import Axes

from pancfs._utils.errors import InputError, some
from pancfs._utils.files import PathLike
from pancfs.pl._cox import draw_forest
from pancfs.pl._style import Size, canvas, capital, p_text
from pancfs.results.validation import Validation, method_label
from pancfs.validation.independence import MULTIVARIABLE, SCORE

_PER_SD = "Hazard ratio per SD of the score (95% CI)"


class _Line(NamedTuple):
    """A heading, or with ``ratio`` a row of a table that has ``hazard_ratio``, ``low`` and ``high``."""

    label: str
    note: str = ""
    ratio: pd.Series | None = None


def score_cox(
    adata: AnnData,
    *,
    cohort: str | None = None,
    key: str = "validation",
    ax: Axes | None = None,
    figsize: Size | None = None,
    save: PathLike | None = None,
) -> Axes:
    """A forest plot of the Cox model of the score together with the covariates that a cohort has.

    Parameters
    ----------
    adata
        Holds the result of ``tl.validate`` or ``tl.evaluate``, with ``covariates``.
    cohort
        ``"held-out"``, or an external cohort's name.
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

    >>> ax = pf.pl.score_cox(adata)
    """
    validated = Validation.current(adata, key)
    cohort = _tested(validated, cohort)
    score = validated.score_row(cohort, adjusted=True)
    if score is None:
        raise InputError(f"There is no multivariable model for {cohort!r}. Give covariates= that it has.")
    rows = validated.part(validated.independence, cohort)
    lines = [
        _Line("Risk score, per SD" if row["term"] == SCORE else row["term"], p_text(row["pvalue"]), row)
        for _, row in rows[rows["model"] == MULTIVARIABLE].iterrows()
    ]
    title = (
        f"{validated.cohort_label(cohort)}: multivariable Cox model\n"
        f"{capital(validated.endpoint_in(cohort))}; {score['n']:,} patients, {score['events']:,} events"
    )
    with canvas(ax, figsize, save, size=_size(lines)) as ax:
        _draw(ax, lines, title, "Hazard ratio (95% CI)")
        ax.get_yticklabels()[0].set_fontweight("bold")
    return ax


def subgroups(
    adata: AnnData,
    *,
    cohort: str | None = None,
    key: str = "validation",
    ax: Axes | None = None,
    figsize: Size | None = None,
    save: PathLike | None = None,
) -> Axes:
    """A forest plot of the score's hazard ratio in each subgroup, with each column's interaction p.

    Parameters
    ----------
    adata
        Holds the result of ``tl.validate`` or ``tl.evaluate``, with ``subgroups`` or ``covariates``.
    cohort, key, ax, figsize, save
        As in :func:`score_cox`.

    Returns
    -------
    The matplotlib axes. With ``save``, the figure is also written to that file.

    Examples
    --------
    With ``adata`` from the example of :func:`pancfs.tl.validate`:

    >>> ax = pf.pl.subgroups(adata)
    """
    validated = Validation.current(adata, key)
    cohort = _tested(validated, cohort)
    rows = validated.part(validated.subgroups, cohort)
    if rows.empty:
        raise InputError(f"There are no subgroups for {cohort!r}. Give subgroups= that it has.")
    lines = [_Line("All patients", ratio=validated.score_row(cohort, adjusted=False))]
    for column, levels in rows.groupby("column", sort=False, observed=True):
        test = p_text(levels["interaction_pvalue"].iloc[0]) or "not tested"
        lines.append(_Line(str(column), f"Interaction {test}"))
        lines += [
            _Line(f"{row['level']} ({row['events']:,}/{row['n']:,})", ratio=row)
            for _, row in levels.iterrows()
        ]
    title = (
        f"{validated.cohort_label(cohort)}: subgroups (events/patients)\n"
        f"{capital(validated.endpoint_in(cohort))}"
    )
    with canvas(ax, figsize, save, size=_size(lines)) as ax:
        _draw(ax, lines, title, _PER_SD, missing="too few events")
    return ax


def programs(
    adata: AnnData,
    *,
    key: str = "validation",
    ax: Axes | None = None,
    figsize: Size | None = None,
    save: PathLike | None = None,
) -> Axes:
    """The score's hazard ratio in each cohort, alone and adjusted for each program, with their correlation.

    A program is known biology, such as proliferation. One with under half of its genes measured is left out.

    Parameters
    ----------
    adata
        Holds the result of ``tl.validate`` or ``tl.evaluate``.
    key, ax, figsize, save
        As in :func:`score_cox`.

    Returns
    -------
    The matplotlib axes. With ``save``, the figure is also written to that file.

    Examples
    --------
    With ``adata`` from the example of :func:`pancfs.tl.validate`:

    >>> ax = pf.pl.programs(adata)
    """
    validated = Validation.current(adata, key)
    validated.require_survival("A hazard ratio")
    lines = []
    for cohort in validated.tested:
        rows = validated.part(validated.programs, cohort)
        after = [
            _Line(
                f"After {method_label(row['program']) if row['listed'] else row['program']}",
                f"r = {row['correlation']:.2f}".replace("-", "−"),
                row,
            )
            for _, row in rows.iterrows()
            if not np.isnan(row["correlation"])
        ]
        if after:
            alone = _Line("Score alone", ratio=validated.score_row(cohort, adjusted=False))
            lines += [_Line(validated.cohort_label(cohort)), alone, *after]
    if not lines:
        raise InputError("No program is measured well enough to draw. Give programs= that the data measure.")
    with canvas(ax, figsize, save, size=_size(lines)) as ax:
        _draw(ax, lines, "The score after each program\nr is their correlation", _PER_SD)
    return ax


def _tested(validated: Validation, cohort: str | None) -> str:
    validated.require_survival("A hazard ratio")
    if cohort not in (None, *validated.tested):
        raise InputError(f"cohort must be one of {some(validated.tested, 20)}, not {cohort!r}.")
    return cohort or validated.main


def _size(lines: Sequence[_Line]) -> Size:
    return 8, 1.3 + 0.23 * len(lines)


def _draw(ax: Axes, lines: Sequence[_Line], title: str, xlabel: str, missing: str = "not estimable") -> None:
    ends = ("hazard_ratio", "low", "high")
    ratios = [[np.nan if line.ratio is None else line.ratio[end] for line in lines] for end in ends]
    draw_forest(
        ax,
        [line.label for line in lines],
        *ratios,
        notes=[line.note for line in lines],
        xlabel=xlabel,
        headings=[place for place, line in enumerate(lines) if line.ratio is None],
        missing=missing,
    )
    ax.set_title(title, loc="left")
