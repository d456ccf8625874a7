"""Who was studied: the cohort check, the patient flow and the patient table."""

from collections.abc import Iterator

import pandas as pd

from pancfs import pl
from pancfs.reporting.blocks import Blocks, Flow, Table, Text
from pancfs.reporting.drawing import draw, plots
from pancfs.reporting.results import Results
from pancfs.reporting.wording import count, p_value
from pancfs.results.kinds import TableOne
from pancfs.validation.predictions import HELD_OUT

Lane = tuple[str, str, list[tuple[str, str]], str]
_LEVELS = {"warning": "Warning", "note": "Note", "ok": "Passed"}


def alarms(results: Results) -> list[str] | None:
    """The cohort check's warnings, or None if it was not run."""
    if not results.cohort_check:
        return None
    findings = results.cohort_check.table
    return list(findings["message"][findings["level"] == "warning"])


def patients(results: Results) -> Blocks:
    if lanes := list(_lanes(results)):
        yield Flow(lanes)
    if results.cohort_check:
        yield from _check(results, results.cohort_check.table)
    if results.table_one:
        yield from _table_one(results.table_one)


def _lanes(results: Results) -> Iterator[Lane]:
    if results.subject is None:
        return
    if not results.evaluated:
        yield from _training_lanes(results)
    validated = results.validation
    for name in validated.external if validated else ():
        assert validated is not None
        rows, flows = validated.rows(name), validated.flow
        note = f", {count(rows['event'].sum(), 'event')}"
        label = validated.cohort_label(name)
        yield _lane(label, flows[flows["cohort"] == name], "samples", len(rows), "patient", note)


def _training_lanes(results: Results) -> Iterator[Lane]:
    assert results.subject is not None
    adata, flow = results.adata, results.subject.flow
    if "cohort" in flow:
        flow = flow[flow["cohort"] == HELD_OUT]
    if results.signature:
        used, note = results.signature.patients, f", {count(results.signature.events, 'event')}"
    else:
        used, note = _last(flow, "samples", adata.n_obs), ""
    yield _lane("Samples", flow, "samples", used, "sample" if results.groupby else "patient", note)
    genes = (
        len(results.ranking.table) if results.ranking is not None and results.own_ranking else adata.n_vars
    )
    yield _lane("Genes", flow, "genes", _last(flow, "genes", genes), "gene", " to choose from")


def _last(flow: pd.DataFrame, axis: str, otherwise: int) -> int:
    steps = flow[flow["axis"] == axis]
    return int(steps["remaining"].iloc[-1]) if len(steps) else otherwise


def _lane(name: str, flow: pd.DataFrame, axis: str, left: int, noun: str, note: str) -> Lane:
    steps = flow[flow["axis"] == axis]
    start = now = int(steps["remaining"].iloc[0] + steps["dropped"].iloc[0]) if len(steps) else left
    losses = []
    for reason, dropped, remaining in [*steps[["reason", "dropped", "remaining"]].to_numpy(), ("", 0, left)]:
        if unexplained := remaining + dropped - now:
            losses.append((f"{unexplained:+,}".replace("-", "−"), "by a change to the data outside pancfs"))
        if reason:
            losses.append((f"−{dropped:,}" if dropped else "", reason))
        now = remaining
    return name, count(start, axis.removesuffix("s")), losses, count(left, noun) + note


def _check(results: Results, findings: pd.DataFrame) -> Blocks:
    yield Text("Cohort check", "heading")
    rows = [[_LEVELS[row.level], row.message] for row in findings.itertuples()]
    yield Table(["Result", "Finding"], rows, "The check removes nothing: that is your decision.", prose=[1])
    for row in findings[findings["samples"] != ""].itertuples():
        yield Text(f"Samples concerned ({row.check}): {row.samples}.", "note")
    if (findings["samples"] != "").any():
        alt = "The samples on two principal components, with those that the check names marked"
        yield from plots([draw(pl.cohort_check, results.adata, alt)])


def characteristics(results: Results) -> Blocks:
    validated = results.validation
    if validated is None or validated.characteristics.empty:
        return
    table, cohorts = validated.characteristics, validated.tested
    sizes = {cohort: len(validated.first_repeat(cohort)) for cohort in cohorts}
    rows = [["Patients", *(f"{size:,}" for size in sizes.values())]]
    for variable, levels in table.groupby("variable", sort=False, observed=True):
        rows.append([str(variable)])
        for level in sorted(levels["level"].unique(), key=lambda name: name == "missing"):
            cells = dict.fromkeys(cohorts, "–")
            for row in levels[levels["level"] == level].itertuples():
                share = f"{row.n:,} ({row.n / sizes[row.cohort]:.0%})"
                cells[row.cohort] = share if level else f"{row.median:.4g} ({row.q1:.4g} to {row.q3:.4g})"
            rows.append([level or "median (quartiles)", *cells.values()])
    names = ["Training cohort" if name == HELD_OUT else validated.cohort_label(name) for name in cohorts]
    yield Table(["", *names], rows, prose=[0])


def _table_one(result: TableOne) -> Blocks:
    table = result.table
    yield Text(f"Patients by {result.params['groupby']}", "heading")
    rows = []
    for (variable, level, *cells, p, test), again in zip(
        table.to_numpy(), table["variable"].duplicated(), strict=True
    ):
        rows.append(["", level, *cells, "", ""] if again else [variable, level, *cells, p_value(p), test])
    caption = "The p-values are not adjusted for the number of variables."
    yield Table(["Variable", "", *table.columns[2:-2], "p", "Test"], rows, caption, prose=[1])
