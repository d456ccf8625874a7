"""The result of ``tl.validate`` or ``tl.evaluate``, and how its plots and the report look things up in it."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from pancfs._utils.errors import InputError, some
from pancfs.results.kinds import Tabled
from pancfs.signature.methods import METHODS
from pancfs.signature.model import Signature
from pancfs.signature.published import PROGRAMS
from pancfs.validation.horizons import horizon_label, horizon_name
from pancfs.validation.independence import MULTIVARIABLE, SCORE, UNIVARIATE
from pancfs.validation.nulls import Null, null_of
from pancfs.validation.predictions import (
    APPARENT,
    CLINICAL,
    COMBINED,
    FROZEN,
    HELD_OUT,
    NO_GENES,
    NO_PRIOR,
    POOLED,
)

_MODELS = {
    CLINICAL: "Clinical only",
    COMBINED: "Genes + clinical",
    FROZEN: "Frozen, without rescaling",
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
            if not self.note:
                return "–"
            return (
                "too few patients" if re.search("at risk|followed|happened", self.note) else "not estimable"
            )
        estimate, low, high = (format(end, spec or ".2f").replace("-", "−") for end in self[:3])
        return estimate if np.isnan(self.low) else f"{estimate} ({low} to {high})"


def method_label(method: str) -> str:
    if method in PROGRAMS:
        return PROGRAMS[method].label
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
    coverage: pd.DataFrame = field(default_factory=pd.DataFrame)
    external_nulls: pd.DataFrame = field(default_factory=pd.DataFrame)
    independence: pd.DataFrame = field(default_factory=pd.DataFrame)
    subgroups: pd.DataFrame = field(default_factory=pd.DataFrame)
    programs: pd.DataFrame = field(default_factory=pd.DataFrame)
    groups: pd.DataFrame = field(default_factory=pd.DataFrame)
    characteristics: pd.DataFrame = field(default_factory=pd.DataFrame)
    #: The signature or formula that ``tl.evaluate`` tested.
    json: str | None = None

    @cached_property
    def evaluated(self) -> Signature | None:
        """What ``tl.evaluate`` tested. Such a result has one external cohort, and no folds."""
        return None if self.json is None else Signature.from_json(self.json, "The evaluated signature")

    @property
    def main(self) -> str:
        """The patients that plots and lookups are of by default."""
        return HELD_OUT if self.json is None else self.external[0]

    @property
    def tested(self) -> list[str]:
        """The held-out patients, if there are any, and each external cohort."""
        return list(dict.fromkeys([self.main, *self.external]))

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
        return [name for name in self.methods[1:] if name not in (CLINICAL, COMBINED, FROZEN)]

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

    def estimate(self, metric: str, cohort: str | None = None, method: str | None = None) -> Interval:
        return self._estimates.get((method or self.method, cohort or self.main, metric), Interval())

    def difference(self, method: str, rival: str, cohort: str | None = None) -> Interval:
        rows, cohort = self.differences, cohort or self.main
        rows = rows[(rows["method"] == method) & (rows["rival"] == rival) & (rows["cohort"] == cohort)]
        return Interval(*rows.iloc[0][list(Interval._fields)]) if len(rows) else Interval()

    def rows(self, cohort: str | None = None, method: str | None = None) -> pd.DataFrame:
        """One model's predictions for one cohort's patients, in every repeat."""
        rows, cohort = self.scores[self.scores["method"] == self.checked(method)], cohort or self.main
        if cohort in self.left_out:
            return rows[(rows["cohort"] == HELD_OUT) & (rows["fold"] == self.left_out.index(cohort))]
        if cohort not in (known := list(rows["cohort"].unique())):
            raise InputError(f"cohort must be one of {some(known + self.left_out, 20)}, not {cohort!r}.")
        return rows[rows["cohort"] == cohort]

    def first_repeat(self, cohort: str | None = None, method: str | None = None) -> pd.DataFrame:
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

    def horizons(self, kind: str, cohort: str | None = None) -> list[str]:
        """The horizons at which the ``auc`` or the ``brier`` score is not withheld."""
        return [name for name in self.all_horizons if self.estimate(f"{kind}_{name}", cohort).known]

    @cached_property
    def all_horizons(self) -> list[str]:
        return [name.removeprefix("auc_") for name in self.metrics if name.startswith("auc_")]

    def drawable(self, kind: str, cohort: str, years: float | None) -> list[str]:
        """The horizons that ``years`` asks for, or else the reason why there is none."""
        wanted = [name for name in self.all_horizons if years is None or name == horizon_name(years)]
        if not wanted:
            raise InputError(
                f"years must be one of {some(name[:-1] for name in self.all_horizons)}, not {years!r}. For "
                "other times, validate with horizons=."
            )
        if shown := [name for name in self.horizons(kind, cohort) if name in wanted]:
            return shown
        if reason := self.estimate(f"{kind}_{wanted[0]}", cohort).note:
            raise InputError(f"There is nothing to draw at {horizon_label(wanted[0])}: {reason}.")
        raise InputError(
            f"There are no survival probabilities for {cohort!r}. Run pf.tl.validate with calibration=True."
        )

    def part(self, table: pd.DataFrame, cohort: str | None = None) -> pd.DataFrame:
        """One cohort's rows of a table by cohort, which may be empty."""
        return table[table["cohort"] == (cohort or self.main)] if len(table) else table

    def score_row(self, cohort: str | None = None, *, adjusted: bool) -> pd.Series | None:
        """The score's row of ``independence``: alone, or after the covariates that the cohort has."""
        rows = self.part(self.independence, cohort)
        if len(rows):
            rows = rows[
                (rows["term"] == SCORE) & (rows["model"] == (MULTIVARIABLE if adjusted else UNIVARIATE))
            ]
        return rows.iloc[0] if len(rows) else None

    def random_genes(self, cohort: str | None = None) -> Null | None:
        """The C of the score in a cohort, among those of as many random genes."""
        if (cohort or self.main) == HELD_OUT:
            return self.nulls.get("random_genes")
        draws = self.part(self.external_nulls, cohort)
        observed = self.estimate("c_index", cohort).estimate
        return null_of(observed, draws["c_index"].to_numpy()) if len(draws) else None

    def measured(self, method: str) -> str:
        """Such as "7 of its 8 genes", for a gene list or a formula. Else empty."""
        rows = [row for row in self.coverage.itertuples() if row.method == method]
        return f"{rows[0].measured} of its {rows[0].listed} genes" if rows else ""

    def frequency(self, method: str | None = None) -> pd.Series:
        """In how many folds each gene was chosen, most often first."""
        genes = self.chosen["gene"][self.chosen["method"] == (method or self.method)]
        return genes.value_counts().sort_index().sort_values(ascending=False, kind="stable")

    def final_genes(self, method: str | None = None) -> list[str]:
        """The genes of the model fitted on all patients."""
        return list(self.genes["gene"][self.genes["method"] == (method or self.method)])

    def label(self, method: str) -> str:
        """A model's name in a figure, which is read without the text that says how it was made."""
        return "Signature" if method == self.method and self.survival else method_label(method)

    def cohort_label(self, cohort: str) -> str:
        if cohort == HELD_OUT and self.left_out:
            return "Held-out, pooled"
        if self.json is not None:
            return cohort
        return _COHORTS.get(cohort) or f"{cohort} ({'left out' if cohort in self.left_out else 'external'})"

    def once_label(self, cohort: str) -> str:
        """What to call the patients of ``first_repeat``."""
        if cohort == HELD_OUT and self.n_repeats > 1:
            return f"Held-out, first of {self.n_repeats} repeats"
        return self.cohort_label(cohort)
