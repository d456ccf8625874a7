"""A model as rulers: each value earns points, and their total gives the survival."""

import textwrap
from collections.abc import Iterator, Sequence
from typing import NamedTuple, cast

import numpy as np
from anndata import AnnData
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.textpath import text_to_path
from matplotlib.ticker import MaxNLocator

from pancfs._utils.errors import InputError
from pancfs._utils.files import PathLike
from pancfs.data.outcomes import DAYS_PER_YEAR
from pancfs.pl._style import HIGH, LOW, Size, canvas, capital
from pancfs.results.kinds import FittedSignature
from pancfs.signature.clinical import ClinicalModel, CoxModel
from pancfs.signature.model import YEARS, Signature

#: How many training deviations either side of the mean a number's ruler covers, and that of the total.
REACH, TOTAL_REACH = 2.5, 4
#: Those that come first are kept where there is no room for all.
_CHANCES = (0.5, 0.9, 0.1, 0.7, 0.3, 0.8, 0.2, 0.6, 0.4, 0.95, 0.05, 0.99, 0.01)
_FONT_SIZE, _LINE_INCHES, _TICK_LINES = 8.5, 0.16, 0.3


class Ruler(NamedTuple):
    """Labels at places. Labels that are ``optional`` may be left out where they would touch."""

    name: str
    labels: list[str]
    places: np.ndarray
    optional: bool = True
    colour: str = "black"


def nomogram(
    adata: AnnData | Signature,
    *,
    years: Sequence[float] = YEARS,
    key: str = "signature",
    ax: Axes | None = None,
    figsize: Size | None = None,
    save: PathLike | None = None,
) -> Axes:
    """The genes + clinical model as a nomogram or, without covariates, the signature gene by gene.

    Read each value's points off the top ruler, add them up, and read the survival below the total. The gene
    score is the ``risk`` of ``Signature.score``. A nomogram is for research, and is not a clinical test.

    Parameters
    ----------
    adata
        Holds the result of ``tl.signature``; or a signature itself.
    years
        The horizons. Those past the longest follow-up, or before the first event, are left out.
    key, ax, figsize, save
        As in :func:`ranking`.

    Returns
    -------
    The matplotlib axes. With ``save``, the figure is also written to that file.

    Examples
    --------
    With ``adata`` from the example of :func:`pancfs.tl.signature`:

    >>> ax = pf.pl.nomogram(adata, years=[1, 2])
    """
    fitted = adata if isinstance(adata, Signature) else FittedSignature.load(adata, key).signature
    if not fitted.patients:
        raise InputError("A formula has no baseline hazard, so it gives no survival to draw.")
    if fitted.clinical is not None:
        cox, predictors = fitted.clinical.combined, list(_clinical_rulers(fitted, fitted.clinical))
        subject = "genes + clinical"
    elif fitted.usable:
        cox, predictors = CoxModel(fitted.model, fitted.calibration), list(_gene_rulers(fitted))
        subject = f"expression as {fitted.scale}"
    else:
        raise InputError("There is nothing to draw: the signature has no usable signal.")
    rulers = _on_page(predictors, cox, years)
    caution = "For research. This is not a clinical test."
    if not fitted.usable:
        caution += " The genes have no usable signal."

    fit_height = ax is None and figsize is None
    with canvas(ax, figsize, save, size=(8, 1 + 0.5 * len(rulers))) as ax:
        ax.set_title(f"{capital(fitted.endpoint)}: {subject}\n{caution}", loc="left")
        lines = _draw(ax, rulers)
        if fit_height:
            cast(Figure, ax.figure).set_figheight(0.6 + lines * _LINE_INCHES)
    return ax


def _number_ruler(name: str, mean: float, sd: float, weight: float, lowest: float = -np.inf) -> Ruler:
    """Round values, each at its part of the risk. ``weight`` is per unit, and the mean's part is 0."""
    values = _round_values(8, max(mean - REACH * sd, lowest), mean + REACH * sd)
    return Ruler(name, _printed(values), weight * (values - mean), colour=LOW)


def _round_values(most_steps: int, low: float, high: float) -> np.ndarray:
    return np.asarray(MaxNLocator(most_steps, steps=[1, 2, 5, 10]).tick_values(low, high))


def _printed(values: np.ndarray) -> list[str]:
    return [f"{value:g}".replace("-", "−") for value in values.round(10) + 0]


def _gene_rulers(fitted: Signature) -> Iterator[Ruler]:
    model = fitted.model
    lowest = 0 if fitted.normalization.units in ("counts", "linear", "beta") else -np.inf
    for gene, mean, sd, weight in zip(model.genes, model.mean, model.sd, model.coefficients, strict=True):
        yield _number_ruler(gene, mean, sd, weight, lowest)


def _clinical_rulers(fitted: Signature, clinical: ClinicalModel) -> Iterator[Ruler]:
    terms, model = clinical.terms, clinical.combined.model
    first = 0
    for coding in terms.codings:
        own = slice(first, first + max(len(coding.labels) - 1, 1))
        weights, mean = model.coefficients[own] / terms.scale[own], terms.mean[own]
        if coding.groups is None:
            yield _number_ruler(capital(coding.name), mean[0], terms.scale[first], weights[0])
        else:
            places = np.append(0, weights)[: len(coding.labels)] - weights @ mean
            yield Ruler(capital(coding.name), coding.labels, places, optional=False, colour=LOW)
        first = own.stop
    if fitted.genes:
        genes = fitted.model
        average = genes.centre + model.mean[-1] * genes.spread
        yield _number_ruler("Gene score", average, genes.spread, model.coefficients[-1] / genes.spread)


def _on_page(predictors: list[Ruler], cox: CoxModel, years: Sequence[float]) -> list[Ruler]:
    """All rulers, with places from 0 to 100. Those of ``predictors`` are risks above the average."""
    spans = [np.ptp(ruler.places) for ruler in predictors]
    if not max(spans) > 0:
        raise InputError("There is nothing to draw: every patient gets the same survival.")
    point = max(spans) / 100
    average = -sum(ruler.places.min() for ruler in predictors) / point
    deviation = cox.model.spread / point
    totals = _round_values(
        10,
        max(0, average - TOTAL_REACH * deviation),
        min(sum(spans) / point, average + TOTAL_REACH * deviation),
    )

    horizons = []
    for year in np.atleast_1d(years):
        usual = cox.calibration.survival(np.zeros(1), np.array([year * DAYS_PER_YEAR])).item()
        if 0 < usual < 1:
            needed = average + deviation * np.log(np.log(_CHANCES) / np.log(usual)) / cox.calibration.slope
            places = 100 * (needed - totals[0]) / np.ptp(totals)
            shown = (places >= 0) & (places <= 100)
            labels = [f"{chance:.0%}" for chance in np.array(_CHANCES)[shown]]
            if labels:
                horizons.append(Ruler(f"{year:g}-year survival", labels, places[shown], colour=HIGH))
    if not horizons:
        raise InputError(
            f"The follow-up supports none of years={years!r}: it lasts "
            f"{cox.calibration.longest / DAYS_PER_YEAR:.1f} years. Choose horizons within it."
        )
    points = np.arange(0.0, 101, 10)
    return [
        Ruler("Points", _printed(points), points),
        *(ruler._replace(places=(ruler.places - ruler.places.min()) / point) for ruler in predictors),
        Ruler("Total points", _printed(totals), np.linspace(0, 100, len(totals))),
        *horizons,
    ]


def _draw(ax: Axes, rulers: list[Ruler]) -> float:
    """Draw from the top down, in units of a line of text, and return how many lines that took."""
    names = [textwrap.fill(ruler.name, 22) for ruler in rulers]
    ax.set(xlim=(-4, 104), xticks=[])
    ax.set_yticks(range(len(rulers)), names)
    ax.tick_params(length=0, pad=6)
    ax.spines[:].set_visible(False)
    cast(Figure, ax.get_figure(root=True)).draw_without_rendering()
    per_point = 108 / (ax.bbox.width * 72 / ax.figure.dpi)
    font = FontProperties(size=_FONT_SIZE)

    heights, y = [], 0.0
    for ruler in rulers:
        sizes = [text_to_path.get_text_width_height_descent(label, font, False)[0] for label in ruler.labels]
        halves = (np.array(sizes) * 1.05 + 6) * per_point / 2
        centres = np.maximum(np.minimum(ruler.places, 106 - halves), halves - 5)
        tiers = _tiers(centres, halves, ruler.optional)
        y += 2 + max(tiers.values()) + (ruler.name == "Total points")
        heights.append(y)
        ax.hlines(y, ruler.places.min(), ruler.places.max(), color=ruler.colour, linewidth=1.1)
        for index, tier in tiers.items():
            top = y - _TICK_LINES - tier
            ax.vlines(ruler.places[index], y, top, color=ruler.colour, linewidth=0.5 if tier else 0.9)
            ax.annotate(
                ruler.labels[index],
                (ruler.places[index], y),
                (centres[index], top - 0.08),
                ha="center",
                va="bottom",
                size=_FONT_SIZE,
                bbox={"facecolor": "white", "linewidth": 0, "pad": 0},
                in_layout=False,
            )
        y += 0.6
    ax.set_yticks(heights, names)
    ax.set_ylim(y, 0)
    return y


def _tiers(centres: np.ndarray, halves: np.ndarray, optional: bool) -> dict[int, int]:
    """For each label that is shown, how many lines it is raised so that it touches no other."""
    touch = np.abs(centres[:, None] - centres) < halves[:, None] + halves
    tiers: dict[int, int] = {}
    for index in range(len(centres)):
        taken = {tier for other, tier in tiers.items() if touch[index, other]}
        is_end = centres[index] in (centres.min(), centres.max())
        if not (optional and taken) or (is_end and len(tiers) == 1):
            tiers[index] = min(set(range(len(centres))) - taken)
    return tiers
