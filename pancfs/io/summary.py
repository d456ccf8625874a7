"""What was understood of the data, in a few lines in which a misreading shows at a glance."""

from collections.abc import Iterator

import numpy as np
from anndata import AnnData

from pancfs._utils.errors import some
from pancfs.data.design import Design
from pancfs.data.eligibility import Samples
from pancfs.data.endpoints import DAYS, UNNAMED
from pancfs.data.flow import Step
from pancfs.data.gene_ids import id_kind
from pancfs.data.outcomes import Survival
from pancfs.data.record import Record
from pancfs.data.reference import LAST_CYCLE
from pancfs.data.units import DESCRIPTIONS, Units
from pancfs.survival.curves import median_follow_up, median_time


def summary(
    adata: AnnData, units: Units | None, design: Design | None, samples: Samples | None
) -> dict[str, str]:
    """Each fact by its heading. Without a ``design`` and its ``samples``, only the table is described."""
    record = Record.of(adata)
    facts = {"Samples": f"{adata.n_obs:,}"}
    if record.id:
        facts["Samples"] += f", joined by the clinical column {record.id!r}"
    if design is not None and samples is not None and isinstance(samples.outcome, Survival):
        facts |= _follow_up(record, design, samples.outcome)
    elif not record.outcome and (columns := [name for name in adata.obs if name != "patient"]):
        facts["Follow-up"] = f"none was found among {some(columns, 12)}"
    if units is not None:
        facts["Values"] = DESCRIPTIONS[units] + (f", from {record.source}" if record.source else "")
    if record.reference_genes:
        quantity = "minus delta Ct" if record.measured_as == "ct" else "log2"
        facts["Values"] = f"{quantity}, relative to {record.reference_genes}"
    if record.measured_as == "ct":
        facts["Values"] += f"; no signal counts as Ct {LAST_CYCLE}"
    facts["Genes"] = f"{adata.n_vars:,} {id_kind(adata.var_names)}, such as {some(adata.var_names[:3])}"
    steps = dict.fromkeys([*record.steps, *(samples.steps if samples else [])])
    facts["Left out"] = "; ".join(_losses(list(steps))) or "nothing"
    return facts


def as_text(facts: dict[str, str]) -> str:
    return "\n".join(f"  {heading + ':':18}{fact}" for heading, fact in facts.items())


def _follow_up(record: Record, design: Design, outcome: Survival) -> dict[str, str]:
    endpoint = design.endpoint
    assert endpoint is not None
    origin = {"time": endpoint.time, "event": str(endpoint.event), "unit": endpoint.unit}
    if endpoint.time == "time" and record.outcome.get("endpoint", endpoint.name) == endpoint.name:
        origin |= record.outcome
    events = int(outcome.event.sum())
    facts = {
        "Patients": f"{len(outcome):,}, with {events:,} events ({events / len(outcome):.0%})",
        "Endpoint": "not named" if endpoint.name == UNNAMED else endpoint.name,
        "Time": f"{origin['time']}, in {origin['unit']}",
        "Event": origin["event"] + (f" ({origin['coding']})" if "coding" in origin else ""),
        "Median follow-up": _months(median_follow_up(outcome)),
        "Median survival": _months(median_time(outcome)),
    }
    if origin.get("notes"):
        facts["Notes"] = origin["notes"]
    return facts


def _months(days: float) -> str:
    return "not reached" if np.isnan(days) else f"{days / DAYS['months']:.1f} months"


def _losses(steps: list[Step]) -> Iterator[str]:
    for step in steps:
        noun = step.axis.removesuffix("s") if step.dropped == 1 else step.axis
        yield f"{step.dropped:,} {noun} ({step.reason})" if step.dropped else step.reason
