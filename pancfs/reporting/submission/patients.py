"""The tables of who the patients were."""

from collections.abc import Iterator

import pandas as pd

from pancfs.data.cohort import cohort_of
from pancfs.data.covariates import level_key
from pancfs.data.outcomes import DAYS_PER_YEAR
from pancfs.reporting.submission.paper import Paper
from pancfs.reporting.submission.workbook import Cell, Number, Row, Sheet
from pancfs.reporting.wording import number
from pancfs.validation.description import characteristics, risk_groups
from pancfs.validation.predictions import HELD_OUT

FOLLOW_UP = "Median follow-up is by the reverse Kaplan–Meier method."


def months(days: float) -> Cell:
    return (
        "not reached" if pd.isna(days) or days == float("inf") else Number(12 * days / DAYS_PER_YEAR, "0.0")
    )


def table_one(paper: Paper) -> Sheet:
    validation = paper.validation
    groups, described = _by_cohort(paper)
    totals = groups[groups["group"] == "all"].set_index("cohort")
    totals = totals.loc[list(dict.fromkeys([*validation.left_out, *validation.tested]))]
    rows: list[Row] = [
        ["Endpoint", *map(validation.endpoint_in, totals.index)],
        ["Patients", *map(Number, totals["n"])],
        ["Events, n (%)", *map(_share, totals["events"], totals["n"])],
        ["Median follow-up, months", *map(months, totals["median_follow_up"])],
        ["Median survival, months", *map(months, totals["median_survival"])],
    ]
    for variable, part in described.groupby("variable", sort=False, observed=True):
        rows += _variable(str(variable), part, totals["n"])
    notes = [FOLLOW_UP]
    if len(described):
        notes.append(
            "Percentages are of all the cohort's patients. –: not recorded in that form in the cohort."
        )
    headers = [_header(paper, cohort) for cohort in totals.index]
    return Sheet("Patients", "Characteristics of the patients", ["Characteristic", *headers], rows, notes)


def _header(paper: Paper, cohort: str) -> str:
    if cohort == HELD_OUT:
        return f"{paper.training} (training)" if paper.training != "Training cohort" else paper.training
    return f"{cohort} (training)" if cohort in paper.validation.left_out else paper.cohort_label(cohort)


def _by_cohort(paper: Paper) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The validation's ``groups`` and ``characteristics``, with those of each pooled cohort as well."""
    validation = paper.validation
    if not validation.left_out:
        return validation.groups, validation.characteristics
    pooled = cohort_of(paper.results.adata, paper.results.design)
    rows = {name: validation.first_repeat(name) for name in validation.left_out}
    groups = [risk_groups(part, external=False).assign(cohort=name) for name, part in rows.items()]
    cohorts = {name: pooled[pooled.obs.index.get_indexer(part["sample"])] for name, part in rows.items()}
    described = characteristics(cohorts, list(validation.characteristics["variable"].unique()))
    return pd.concat([validation.groups, *groups]), pd.concat([validation.characteristics, described])


def _variable(name: str, part: pd.DataFrame, sizes: pd.Series) -> Iterator[Row]:
    yield [name]
    kinds = {"median": part[part["level"] == ""], "levels": part[~part["level"].isin(["", "missing"])]}
    if len(numbers := kinds["median"]):
        texts = {
            row.cohort: f"{_plain(row.median)} ({_plain(row.q1)} to {_plain(row.q3)})"
            for row in numbers.itertuples()
        }
        yield ["  Median (quartiles)", *(texts.get(cohort, "–") for cohort in sizes.index)]
    levels = kinds["levels"].groupby(kinds["levels"]["level"].astype(str).map(level_key))
    for _, level in levels:
        yield [f"  {level['level'].iloc[0]}, n (%)", *_counts(level, set(kinds["levels"]["cohort"]), sizes)]
    if len(missing := part[part["level"] == "missing"]):
        yield ["  Missing, n (%)", *_counts(missing, set(part["cohort"]), sizes)]


def _counts(level: pd.DataFrame, recorded: set[str], sizes: pd.Series) -> Iterator[str]:
    for cohort, size in sizes.items():
        yield _share(level["n"][level["cohort"] == cohort].sum(), size) if cohort in recorded else "–"


def _plain(value: float) -> str:
    return number(value, ",.0f" if abs(value) >= 100 else ".3g")


def _share(part: int, whole: int) -> str:
    return f"{part:,} ({100 * part / whole:.1f})"


def flow(paper: Paper) -> Sheet:
    validation = paper.validation
    rows: list[Row] = []
    for cohort in validation.tested:
        steps = [
            step for step in validation.part(validation.flow, cohort).itertuples() if step.axis == "samples"
        ]
        analysed = validation.part(validation.groups, cohort)["n"].iloc[0]
        rows.append([_header(paper, cohort)])
        if steps:
            rows.append(["Samples read", Number(steps[0].remaining + steps[0].dropped)])
        rows += [[f"Excluded: {step.reason}", Number(step.dropped)] for step in steps if step.dropped]
        rows.append(["Patients analysed", Number(analysed)])
    note = "Exclusions that were made before the data were read are not counted."
    return Sheet("Flow", "Samples and patients", ["Step", "Number"], rows, [note])
