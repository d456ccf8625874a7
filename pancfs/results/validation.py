"""The result of ``tl.validate``, and how its plots and the report look things up in it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from pancfs._utils.errors import InputError, some
from pancfs.results.kinds import Tabled
from pancfs.signature.methods import METHODS
from pancfs.validation.evaluation import Null
from pancfs.validation.predictions import (
    APPARENT,
    CLINICAL,
    COMBINED,
    HELD_OUT,
    HORIZONS,
    NO_GENES,
    NO_PRIOR,
    POOLED,
    horizon_label,
)

_MODELS = {
    CLINICAL: "Clinical only",
    COMBINED: "Genes + clinical",
    NO_GENES: "No genes",
    NO_PRIOR: "Without outside evidence",
}
_COHORTS = {HELD_OUT: "Held-out", APPARENT: "Apparent", POOLED: "External, pooled"}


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
        estimate, low, high = (format(end, spec or ".2f").replace("-", "−") for end in self[:3])
        return estimate if np.isnan(self.low) else f"{estimate} ({low} to {high})"


def method_label(method: str) -> str:
    return METHODS[method].label if method in METHODS else _MODELS.get(method, method)


@dataclass(frozen=True, kw_only=True, eq=False)
class Validation(Tabled):
    kind, made_by = "validation", "pf.tl.validate"

    differences: pd.DataFrame
    scores: pd.DataFrame
    chosen: pd.DataFrame
    genes: pd.DataFrame
    sizes: pd.DataFrame
    nulls: Mapping[str, Null]
    skipped: pd.DataFrame
    flow: pd.DataFrame
    batches: pd.DataFrame = field(default_factory=pd.DataFrame)

    @property
    def method(self) -> str:
        """The recipe under test."""
        return str(self.params["method"])

    @cached_property
    def methods(self) -> list[str]:
        """The recipe under test, then its comparators."""
        return [name for name in self.table["method"].unique() if name != NO_GENES]

    @property
    def gene_comparators(self) -> list[str]:
        return [name for name in self.methods[1:] if name not in (CLINICAL, COMBINED)]

    @property
    def left_out(self) -> list[str]:
        """The pooled cohorts that were each left out in turn."""
        return list(self.params["left_out"])

    @property
    def external(self) -> list[str]:
        """The cohorts that no fit ever saw."""
        return list(self.params["external"])

    @cached_property
    def cohorts(self) -> list[str]:
        return list(self.table["cohort"].unique())

    @cached_property
    def metrics(self) -> list[str]:
        return list(self.table["metric"].unique())

    @property
    def n_folds(self) -> int:
        return int(self.params["n_folds"])

    @property
    def n_repeats(self) -> int:
        return int(self.params["n_repeats"])

    @property
    def survival(self) -> bool:
        return "time" in self.scores

    @property
    def headline(self) -> str:
        """The main metric."""
        return "c_index" if self.survival else "auc"

    def endpoint_in(self, cohort: str) -> str:
        """The outcome's name in one cohort, which differs from the others' only if the user said so."""
        own = dict(zip(self.external, self.params.get("external_endpoints", ()), strict=False))
        return str(own.get(cohort, self.endpoint))

    @cached_property
    def _estimates(self) -> dict[tuple[str, ...], Interval]:
        return {tuple(row[:3]): Interval(*row[3:]) for row in self.table.itertuples(index=False)}

    def estimate(self, metric: str, cohort: str = HELD_OUT, method: str | None = None) -> Interval:
        return self._estimates.get((method or self.method, cohort, metric), Interval())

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
        return [name for name in HORIZONS if self.estimate(f"{kind}_{name}", cohort).known]

    def drawable(self, kind: str, cohort: str, years: int | None) -> list[str]:
        """The horizons that ``years`` asks for, or else the reason why there is none."""
        wanted = [name for name in HORIZONS if years in (None, int(name.removesuffix("y")))]
        if not wanted:
            raise InputError(f"years must be one of {some(name[:-1] for name in HORIZONS)}, not {years!r}.")
        if shown := [name for name in self.horizons(kind, cohort) if name in wanted]:
            return shown
        if reason := self.estimate(f"{kind}_{wanted[0]}", cohort).note:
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

    def cohort_label(self, cohort: str) -> str:
        if cohort == HELD_OUT and self.left_out:
            return "Held-out, pooled"
        return _COHORTS.get(cohort) or f"{cohort} ({'left out' if cohort in self.left_out else 'external'})"

    def once_label(self, cohort: str) -> str:
        """What to call the patients of ``first_repeat``."""
        if cohort == HELD_OUT and self.n_repeats > 1:
            return f"Held-out, first of {self.n_repeats} repeats"
        return self.cohort_label(cohort)
