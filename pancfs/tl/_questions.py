"""The options that ``validate`` and ``evaluate`` share, checked against the cohort."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TypeAlias

import pandas as pd

from pancfs._utils.errors import InputError, some
from pancfs._utils.files import PathLike
from pancfs.data.cohort import Cohort
from pancfs.data.covariates import as_list
from pancfs.io.gene_sets import read_gmt
from pancfs.signature.formula import Formula
from pancfs.signature.published import PROGRAMS
from pancfs.validation.clinical import check_covariates
from pancfs.validation.horizons import horizons_for
from pancfs.validation.scrutiny import Questions

GivenPrograms: TypeAlias = Sequence[PathLike] | Mapping[str, Sequence[str]]
MOST_PROGRAMS = 500


def questions_for(
    cohort: Cohort,
    horizons: Sequence[float] | None,
    covariates: Sequence[str],
    subgroups: Sequence[str] | None,
    programs: GivenPrograms | None,
) -> Questions:
    questions = Questions(
        horizons=horizons_for(cohort.survival, horizons),
        covariates=covariates,
        subgroups=covariates if subgroups is None else as_list(subgroups),
        programs=_programs(cohort, list(PROGRAMS) if programs is None else programs),
    )
    check_covariates(cohort, questions.columns)
    return questions


def _programs(cohort: Cohort, given: GivenPrograms) -> dict[str, Formula | None]:
    if isinstance(given, Mapping):
        return _mean_scores(given)
    programs: dict[str, Formula | None] = {}
    for name in map(str, [given] if isinstance(given, str | Path) else given):
        if name in cohort.obs:
            programs[name] = None
        elif name in PROGRAMS:
            programs[name] = Formula.of(name)
        elif Path(name).expanduser().is_file():
            programs |= _mean_scores(read_gmt(Path(name).expanduser()))
        else:
            raise InputError(
                f"The program {name!r} is not a clinical column, a GMT file or one of: {some(PROGRAMS)}."
            )
    return programs


def _mean_scores(sets: Mapping[str, Sequence[str]]) -> dict[str, Formula | None]:
    if len(sets) > MOST_PROGRAMS:
        raise InputError(f"There are {len(sets):,} programs, and the most is {MOST_PROGRAMS}. Keep to fewer.")
    return {
        str(name): Formula(pd.Series(1.0, as_list(genes)), standardized=True, averaged=True)
        for name, genes in sets.items()
        if len(genes)
    }
