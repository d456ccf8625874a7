"""A stored validation, as its plots and the report look things up in it."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from anndata import AnnData

from pancfs._utils.errors import InputError, some
from pancfs.pl._style import PALETTE
from pancfs.results.storage import stored, table
from pancfs.validation.crossval import NO_GENES
from pancfs.validation.predictions import APPARENT, HELD_OUT, HORIZONS, POOLED

_MADE_BY = "pf.tl.validate"
_METHODS = {
    "lasso": "LASSO",
    "clinical": "Clinical only",
    "combined": "Genes + clinical",
    NO_GENES: "No genes",
}
_COHORTS = {HELD_OUT: "Held-out", APPARENT: "Apparent", POOLED: "External, pooled"}
_METRICS = {
    "c_index": "Harrell's C",
    "uno_c": "Uno's C",
    "auc": "AUC",
    "hazard_ratio": "Hazard ratio, high against low risk",
    "calibration_slope": "Calibration slope",
}


class Interval(NamedTuple):
    """An estimate and its 95% interval; or NaN, and a ``note`` that says why."""

    estimate: float = np.nan
    low: float = np.nan
    high: float = np.nan
    note: str = ""

    @property
    def known(self) -> bool:
        return not np.isnan(self.estimate)

    def __format__(self, spec: str) -> str:
        if not self.known:
            return "withheld" if self.note else "–"
        estimate, low, high = (format(it, spec or ".2f").replace("-", "−") for it in self[:3])
        return estimate if np.isnan(self.low) else f"{estimate} ({low} to {high})"


def method_label(method: str) -> str:
    return _METHODS.get(method, method)


def horizon_label(horizon: str) -> str:
    years = horizon.removesuffix("y")
    return f"{years} year{'s' * (years != '1')}"


def metric_label(metric: str) -> str:
    kind, _, horizon = metric.rpartition("_")
    if horizon in HORIZONS:
        return f"{'AUC' if kind == 'auc' else 'Brier score'} at {horizon_label(horizon)}"
    return _METRICS.get(metric, metric)


class Validated:
    """The result of ``tl.validate``.

    Attributes
    ----------
    method, methods
        The recipe under test; and it, then its rivals.
    left_out, external
        The pooled cohorts that were each left out in turn, and the cohorts that no fit ever saw.
    headline
        The main metric: ``c_index``, or ``auc`` for class labels.
    """

    def __init__(self, adata: AnnData, key: str = "validation") -> None:
        self.result = stored(adata, key, _MADE_BY)
        self.table, self.scores, self.differences, self.chosen, self.genes, self.skipped = (
            table(adata, key, _MADE_BY, part)
            for part in ("table", "scores", "differences", "chosen", "genes", "skipped")
        )
        self.params = self.result["params"]
        self.method = str(self.params["method"])
        self.methods = [name for name in self.table["method"].unique() if name != NO_GENES]
        self.left_out, self.external = list(self.params["left_out"]), list(self.params["external"])
        self.cohorts = list(self.table["cohort"].unique())
        self.n_folds, self.n_repeats = int(self.params["n_folds"]), int(self.params["n_repeats"])
        self.survival = "time" in self.scores
        self.headline = "c_index" if self.survival else "auc"
        self._figures = {tuple(row[:3]): Interval(*row[3:]) for row in self.table.itertuples(index=False)}

    def figure(self, metric: str, cohort: str = HELD_OUT, method: str | None = None) -> Interval:
        return self._figures.get((method or self.method, cohort, metric), Interval())

    def difference(self, method: str, rival: str, cohort: str = HELD_OUT) -> Interval:
        rows = self.differences
        rows = rows[(rows["method"] == method) & (rows["rival"] == rival) & (rows["cohort"] == cohort)]
        return Interval(*rows.iloc[0][list(Interval._fields)]) if len(rows) else Interval()

    def rows(self, cohort: str = HELD_OUT, method: str | None = None) -> pd.DataFrame:
        """One model's predictions for one cohort's patients, in every repeat."""
        rows = self.scores[self.scores["method"] == self.checked(method)]
        if cohort in self.left_out:
            return rows[(rows["cohort"] == HELD_OUT) & (rows["fold"] == self.left_out.index(cohort))]
        if cohort not in (known := list(rows["cohort"].unique())):
            raise InputError(f"cohort must be one of {some(known + self.left_out, 20)}, not {cohort!r}.")
        return rows[rows["cohort"] == cohort]

    def first_repeat(self, cohort: str = HELD_OUT, method: str | None = None) -> pd.DataFrame:
        """The same, with each patient once."""
        rows = self.rows(cohort, method)
        return rows[rows["repeat"] == rows["repeat"].min()]

    def checked(self, method: str | None) -> str:
        if method not in (None, *self.methods):
            raise InputError(f"method must be one of {some(self.methods, 20)}, not {method!r}.")
        return method or self.method

    def require_survival(self, what: str) -> None:
        if not self.survival:
            raise InputError(f"{what} needs survival times, but this validation is of class labels.")

    def horizons(self, kind: str, cohort: str = HELD_OUT) -> list[str]:
        """The horizons at which the ``auc`` or the ``brier`` score is not withheld."""
        return [name for name in HORIZONS if self.figure(f"{kind}_{name}", cohort).known]

    def drawable(self, kind: str, cohort: str, years: int | None) -> list[str]:
        """The horizons that ``years`` asks for, or else the reason why there is none."""
        wanted = [name for name in HORIZONS if years in (None, int(name.removesuffix("y")))]
        if not wanted:
            raise InputError(f"years must be one of {some(it[:-1] for it in HORIZONS)}, not {years!r}.")
        if shown := [name for name in self.horizons(kind, cohort) if name in wanted]:
            return shown
        if reason := self.figure(f"{kind}_{wanted[0]}", cohort).note:
            raise InputError(f"There is nothing to draw at {horizon_label(wanted[0])}: {reason}.")
        raise InputError(
            f"There are no survival probabilities for {cohort!r}. Run pf.tl.validate with calibration=True."
        )

    def frequency(self, method: str | None = None) -> pd.Series:
        """In how many folds each gene was chosen, most often first."""
        genes = self.chosen["gene"][self.chosen["method"] == (method or self.method)]
        return genes.value_counts().sort_index().sort_values(ascending=False, kind="stable")

    def final_genes(self, method: str | None = None) -> list[str]:
        """The genes of the model fitted on all patients."""
        return list(self.genes["gene"][self.genes["method"] == (method or self.method)])

    def colour(self, method: str) -> str:
        return PALETTE[self.methods.index(method) % len(PALETTE)]

    def cohort_label(self, cohort: str) -> str:
        if cohort == HELD_OUT and self.left_out:
            return "Held-out, pooled"
        return _COHORTS.get(cohort) or f"{cohort} ({'left out' if cohort in self.left_out else 'external'})"

    def once_label(self, cohort: str) -> str:
        """What to call the patients of ``first_repeat``."""
        if cohort == HELD_OUT and self.n_repeats > 1:
            return f"Held-out, first of {self.n_repeats} repeats"
        return self.cohort_label(cohort)
