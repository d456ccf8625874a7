"""A study's inputs, from files or from memory."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TypeAlias, cast

import pandas as pd
from anndata import AnnData

from pancfs._utils.errors import InputError, some
from pancfs._utils.files import PathLike
from pancfs._utils.keywords import Keywords
from pancfs.data import record
from pancfs.data.cohort import Cohort, cohort_of
from pancfs.data.covariates import as_list
from pancfs.data.design import Design
from pancfs.data.names import column, columns_named, header_key
from pancfs.io import read
from pancfs.io.options import ReadOptions
from pancfs.reporting.names import Names
from pancfs.results.base import forget
from pancfs.results.origin import chosen_by

Table: TypeAlias = PathLike | pd.DataFrame | AnnData
Clinical: TypeAlias = PathLike | pd.DataFrame | None
Other: TypeAlias = AnnData | tuple[Table, Clinical]
Others: TypeAlias = Mapping[str, Other] | Sequence[Other]
#: What a cohort that comes from no file is called.
NAMELESS = "cohort"
_GENERIC = ("expression", "counts", "data", "matrix", "expr", "results")
_RESULTS = ("signature", "ranking", "validation", "cox", "deg", "key_genes", "enrich", "table_one", "km_scan")
#: The options that hold for every cohort of a study, so that all have one endpoint.
_OF_ALL_COHORTS = ("time", "event", "event_value", "time_unit", "endpoint")


def split_reading(keywords: Mapping[str, object]) -> tuple[ReadOptions, Keywords]:
    """The options of reading, and the method's settings."""
    reading = {name: value for name, value in keywords.items() if name in ReadOptions.__annotations__}
    return cast(ReadOptions, reading), {
        name: value for name, value in keywords.items() if name not in reading
    }


def for_others(reading: ReadOptions, own: ReadOptions | None = None) -> ReadOptions:
    shared = {name: value for name, value in reading.items() if name in _OF_ALL_COHORTS}
    return cast(ReadOptions, {**shared, **(own or {})})


def load(expression: Table, clinical: Clinical, reading: ReadOptions) -> AnnData:
    """``pf.read``. An AnnData that it made is only copied."""
    settled = clinical is None and all(value is None for value in reading.values())
    if settled and isinstance(expression, AnnData) and record.KEY in expression.uns:
        return expression.to_memory(copy=True)
    return read(expression, clinical, **reading)


def start_afresh(adata: AnnData, design: Design) -> Cohort:
    """The study's cohort. The results of any earlier study go, unless they chose its genes."""
    cohort = cohort_of(adata, design)
    if key := chosen_by(adata, design, cohort.genes):
        raise InputError(
            f"These genes are those that uns[{key!r}] chose by the same patients' outcomes, so validating "
            "them would look good even for noise. Give all the genes. If they came from elsewhere, delete "
            f"uns[{key!r}]."
        )
    forget(adata, _RESULTS)
    Names().store(adata)
    return cohort


def load_others(others: Others | None, reading: ReadOptions) -> dict[str, AnnData]:
    """Other cohorts by name. One given without a name is called after its file, or that file's folder."""
    named = others.items() if isinstance(others, Mapping) else [(name_of(one), one) for one in others or ()]
    cohorts: dict[str, AnnData] = {}
    for name, other in named:
        unique = f"{name} {len(cohorts) + 1}" if name in cohorts else name
        cohorts[unique] = (
            load(other, None, {}) if isinstance(other, AnnData) else load(other[0], other[1], reading)
        )
        require_survival(cohorts[unique], unique)
    return cohorts


def name_of(cohort: Table | Other) -> str:
    source = cohort[0] if isinstance(cohort, tuple | list) else cohort
    if not isinstance(source, str | Path):
        return NAMELESS
    path = Path(source).absolute()
    stem = path.name.partition(".")[0]
    return path.parent.name if stem.lower() in _GENERIC else stem


def require_survival(adata: AnnData, name: str) -> None:
    if not {"time", "event"} <= set(adata.obs):
        raise InputError(
            f"No follow-up was found for {name}. Give a clinical table (--clinical), and name its "
            f"columns with --time and --event if need be. Its columns are: {some(adata.obs.columns, 30)}."
        )


def column_named(obs: pd.DataFrame, name: str) -> str:
    """The clinical column meant by ``name``, in any letter case."""
    return name if name in obs else next(iter(columns_named(obs, [header_key(name)])), name)


def columns_meant(obs: pd.DataFrame, names: str | Sequence[str] | None) -> list[str]:
    return [column_named(obs, name) for name in as_list(names)]


def note_batches(adata: AnnData, name: str) -> None:
    """Make ``name`` the study's batches or, in pooled cohorts, their batches within each."""
    name = column_named(adata.obs, name)
    batches = column(adata.obs, name, "batch")
    if (cohorts := record.Record.of(adata).batch_key) not in (None, name):
        name = f"{name} within {cohorts}"
        adata.obs[name] = pd.Categorical(
            adata.obs[cohorts].astype(str) + ": " + batches.astype(object).fillna("none").astype(str)
        )
    record.note(adata, batch_key=name)
