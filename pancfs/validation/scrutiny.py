"""What reviewers ask of a score beyond its accuracy, answered in each set of tested patients."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TypedDict

import pandas as pd

from pancfs.data.cohort import Cohort
from pancfs.data.folds import Fold
from pancfs.validation.crossval import stack
from pancfs.validation.description import characteristics, risk_groups
from pancfs.validation.independence import score_models
from pancfs.validation.predictions import HELD_OUT
from pancfs.validation.programs import Programs, program_effects
from pancfs.validation.subgroups import subgroup_effects
from pancfs.validation.tested import Tested


@dataclass(frozen=True, kw_only=True)
class Questions:
    """The times, clinical columns and programs that a score is examined against."""

    horizons: Sequence[str] = ()
    covariates: Sequence[str] = ()
    subgroups: Sequence[str] = ()
    programs: Programs = field(default_factory=dict)

    @property
    def columns(self) -> list[str]:
        """Every clinical column that they name."""
        of_programs = [name for name, formula in self.programs.items() if formula is None]
        return list(dict.fromkeys([*self.covariates, *self.subgroups, *of_programs]))


class Scrutiny(TypedDict, total=False):
    """Tables that begin with a ``cohort`` column."""

    independence: pd.DataFrame
    subgroups: pd.DataFrame
    programs: pd.DataFrame
    groups: pd.DataFrame
    characteristics: pd.DataFrame


def scrutinize(
    cohorts: Mapping[str, Cohort], scores: pd.DataFrame, folds: list[Fold], questions: Questions
) -> Scrutiny:
    """``scores`` are one model's predictions. Those of the cohort "held-out" came from ``folds``."""
    parts: list[list[pd.DataFrame]] = []
    for name, cohort in cohorts.items():
        rows = scores[scores["cohort"] == name]
        tested = Tested.of(cohort, rows, folds if name == HELD_OUT else None)
        tables = [
            score_models(tested, questions.covariates),
            subgroup_effects(tested, questions.subgroups),
            program_effects(tested, questions.programs),
            risk_groups(rows[rows["repeat"] == rows["repeat"].min()], external=name != HELD_OUT),
        ]
        for table in tables:
            table.insert(0, "cohort", pd.Series(name, table.index, dtype=object))
        parts.append(tables)
    independence, subgroups, programs, groups = map(stack, zip(*parts, strict=True))
    return {
        "independence": independence,
        "subgroups": subgroups,
        "programs": programs,
        "groups": groups,
        "characteristics": characteristics(cohorts, questions.columns),
    }
