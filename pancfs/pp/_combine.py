from collections.abc import Mapping
from typing import Unpack

import numpy as np
import pandas as pd
from anndata import AnnData

from pancfs._utils.errors import InputError, some
from pancfs._utils.options import takes
from pancfs.data.cohort import Cohort, cohort_of
from pancfs.data.design import DataOptions, Design
from pancfs.data.endpoints import UNNAMED, refuse_mixed_endpoints
from pancfs.data.flow import Step
from pancfs.data.gene_ids import differing_kinds
from pancfs.data.genes import match_genes
from pancfs.data.record import Record, note, note_steps
from pancfs.data.scaling import FEWEST_TO_RESCALE
from pancfs.data.tissue import EVERY_SAMPLE
from pancfs.data.units import record_units
from pancfs.omics.gene_matching import respelled
from pancfs.results.base import written_columns
from pancfs.validation.external import refuse_shared_patients


@takes(DataOptions, without=["batch_key"])
def combine(
    cohorts: Mapping[str, AnnData],
    *,
    mix_endpoints: bool = False,
    key_added: str = "cohort",
    **options: Unpack[DataOptions],
) -> AnnData:
    """Pool cohorts with survival, to train on all of them at once.

    Every analysis then gives each cohort its own scaling and baseline hazard, and validation leaves out one
    cohort at a time.

    Parameters
    ----------
    cohorts
        Two or more AnnData by name, in any units. They must share no patient.
    mix_endpoints
        Allow cohorts whose endpoints differ. The pooled endpoint is then named after all of them.
    {DataOptions}
    key_added
        The name of the new ``obs`` column that says which cohort a patient is from.

    Returns
    -------
    A new AnnData of each cohort's usable patients and the genes that all of them have, as the first spells
    them, on the log2 scale. ``obs[key_added]`` names the cohort, which also goes before each sample's and
    patient's ID if any repeat. ``time`` (days) and ``event`` hold the follow-up.
    ``uns["pancfs"]`` holds ``batch_key`` and the ``flow``.

    Examples
    --------
    >>> first = pf.datasets.simulate(n_tumors=60, n_genes=200)
    >>> second = pf.datasets.simulate(n_tumors=40, n_genes=200, rng=1)
    >>> pooled = pf.pp.combine({"first": first, "second": second})
    >>> pooled.n_obs
    100
    """
    if not isinstance(cohorts, Mapping) or len(cohorts) < 2:
        raise InputError('Give two or more cohorts by name, as in {"TCGA": one, "ICGC": other}.')
    first = next(iter(cohorts.values()))
    parts = {}
    for name, adata in cohorts.items():
        renamed = respelled(adata, first.var, options.get("layer"))
        parts[str(name)] = cohort_of(renamed, Design.resolve(renamed, **options))
    if small := [f"{name} ({len(part)})" for name, part in parts.items() if len(part) < FEWEST_TO_RESCALE]:
        raise InputError(f"Scaling by cohort needs {FEWEST_TO_RESCALE} patients in each: {some(small)}.")
    endpoints = {name: part.design.outcome_name for name, part in parts.items()}
    if not mix_endpoints:
        refuse_mixed_endpoints(endpoints)
    refuse_shared_patients(parts)
    genes = next(iter(parts.values())).genes
    columns = np.array([match_genes(genes, part.genes) for part in parts.values()])
    shared = (columns >= 0).all(axis=0)
    if not shared.any():
        examples = "; ".join(f"{name}: {some(part.genes, 2)}" for name, part in parts.items())
        kinds = max(differing_kinds(genes, part.genes) for part in parts.values())
        raise InputError(f"The cohorts share no gene name ({examples}).{kinds}")
    obs = pd.concat(
        _samples(adata, part, key_added).assign(**{key_added: name})
        for (name, part), adata in zip(parts.items(), cohorts.values(), strict=True)
    )
    if obs.index.has_duplicates or obs["patient"].duplicated().any():
        obs.index = pd.Index(obs[key_added] + ":" + obs.index)
        obs["patient"] = obs[key_added] + ":" + obs["patient"]
    for name in obs.select_dtypes(["object", "string"]):
        obs[name] = obs[name].map(str, na_action="ignore").astype("category")
    values = np.vstack([part.columns(at[shared]) for part, at in zip(parts.values(), columns, strict=True)])
    pooled = AnnData(values, obs=obs, var=first.var.loc[genes[shared]])
    named = dict.fromkeys(name for name in endpoints.values() if name != UNNAMED)
    outcome = {"time": "time", "event": "event", "unit": "days", "endpoint": " or ".join(named) or UNNAMED}
    note(pooled, batch_key=key_added, tissue=EVERY_SAMPLE, patient="patient", outcome=outcome)
    for adata in cohorts.values():  # one simulated cohort makes the result simulated
        note(pooled, simulated=Record.of(adata).simulated)
    record_units(pooled, values, "log")
    left_out = [(name, step) for name, part in parts.items() for step in part.steps("samples")]
    remaining = len(obs) + sum(step.dropped for _, step in left_out)
    for name, step in left_out:
        remaining -= step.dropped
        note_steps(pooled, Step("samples", f"{name}: {step.reason}", step.dropped, remaining))
    note_steps(pooled, Step("genes", "not in every cohort", int((~shared).sum()), int(shared.sum())))
    return pooled


def _samples(adata: AnnData, cohort: Cohort, key: str) -> pd.DataFrame:
    """One cohort's clinical columns, less those of its own results. None is overwritten."""
    obs = cohort.obs.drop(columns=written_columns(adata, adata.uns), errors="ignore")
    used = cohort.design.params()
    replaced = {key, "time", "event"} - {used["time_key"], used["event_key"]}
    obs = obs.rename(columns={name: f"{name}_original" for name in replaced})
    return obs.assign(
        patient=cohort.patients, time=cohort.survival.time, event=cohort.survival.event.astype(int)
    )
