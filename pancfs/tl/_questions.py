"""The options that ``validate`` and ``evaluate`` share, checked against the cohort."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TypeAlias

import pandas as pd

from pancfs._utils.errors import InputError, some
from pancfs._utils.files import PathLike
from pancfs.data.cohort import Cohort
from pancfs.io.gene_sets import read_gmt
from pancfs.signature.formula import Formula
from pancfs.signature.published import PROGRAMS
from pancfs.validation.clinical import check_covariates
from pancfs.validation.horizons import horizons_for
from pancfs.validation.rivals import GeneList, genes_or_formula
from pancfs.validation.scrutiny import Questions

GivenPrograms: TypeAlias = Sequence[PathLike] | Mapping[str, GeneList]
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
        subgroups=covariates if subgroups is None else _names("subgroups", subgroups),
        programs=_programs(cohort, list(PROGRAMS) if programs is None else programs),
    )
    check_covariates(cohort, questions.columns)
    return questions


def _names(option: str, given: Sequence[PathLike]) -> list[str]:
    names = list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    if not all(isinstance(name, str | Path) for name in names):
        raise InputError(f"{option} must be a name or a list of names, not {given!r}.")
    return list(dict.fromkeys(map(str, names)))


def _programs(cohort: Cohort, given: GivenPrograms) -> dict[str, Formula | None]:
    if isinstance(given, Mapping):
        return _formulas(given)
    programs: dict[str, Formula | None] = {}
    for name in _names("programs", given):
        if name in cohort.obs:
            programs[name] = None
        elif name in PROGRAMS:
            programs[name] = Formula.of(name)
        elif Path(name).expanduser().is_file():
            sets = read_gmt(Path(name).expanduser())
            programs |= _formulas({title: genes for title, genes in sets.items() if len(genes)})
        else:
            raise InputError(
                f"The program {name!r} is not a clinical column, a GMT file or one of: {some(PROGRAMS)}."
            )
    return programs


def _formulas(sets: Mapping[str, GeneList]) -> dict[str, Formula | None]:
    """Genes without weights count by their mean z-score."""
    if len(sets) > MOST_PROGRAMS:
        raise InputError(f"There are {len(sets):,} programs, and the most is {MOST_PROGRAMS}. Keep to fewer.")
    formulas: dict[str, Formula | None] = {}
    for name, given in sets.items():
        listed = genes_or_formula(given, f"The program {name!r}")
        if not isinstance(listed, Formula):
            listed = Formula(pd.Series(1.0, listed), standardized=True, averaged=True)
        formulas[str(name)] = listed
    return formulas
