from collections.abc import Mapping

import numpy as np
import pandas as pd
from anndata import AnnData

from pancfs._utils.errors import InputError, some
from pancfs.data.cohort import unpack
from pancfs.data.flow import Step, record_flow
from pancfs.data.genes import match_genes
from pancfs.data.units import record_units
from pancfs.validation.external import refuse_shared_patients


def combine(
    cohorts: Mapping[str, AnnData],
    *,
    time_key: str = "time",
    event_key: str = "event",
    layer: str | None = None,
    mask_var: str | None = None,
    key_added: str = "cohort",
) -> AnnData:
    """Pool cohorts with survival, to train on all of them at once.

    ``tl.select``, ``tl.signature`` and ``tl.validate`` then give each cohort its own scaling and baseline
    hazard, and validation leaves out one cohort at a time.

    Parameters
    ----------
    cohorts
        Two or more AnnData by name, in any units. They must share no patient.
    time_key, event_key, layer, mask_var
        The follow-up's ``obs`` columns, a layer, and a boolean ``var`` column, named alike in each cohort.

    Returns
    -------
    A new AnnData of each cohort's usable patients and the genes that all of them have, as the first spells
    them, on the log2 scale. ``obs[key_added]`` names the cohort, which also goes before each sample's and
    patient's ID if any repeat. ``uns["pancfs"]`` holds ``batch_key`` and the ``flow``.
    """
    if not isinstance(cohorts, Mapping) or len(cohorts) < 2:
        raise InputError('Give two or more cohorts by name, as in {"TCGA": one, "ICGC": other}.')
    parts = {
        str(name): unpack(it, time_key=time_key, event_key=event_key, layer=layer, mask_var=mask_var)
        for name, it in cohorts.items()
    }
    refuse_shared_patients(parts)
    genes = next(iter(parts.values())).genes
    columns = np.array([match_genes(genes, part.genes) for part in parts.values()])
    shared = (columns >= 0).all(axis=0)
    if not shared.any():
        examples = "; ".join(f"{name}: {some(part.genes, 2)}" for name, part in parts.items())
        raise InputError(f"The cohorts share no gene name ({examples}).")
    obs = pd.concat(
        part.obs.assign(
            **{
                "patient": part.patients,
                time_key: part.survival.time,
                event_key: part.survival.event * 1,
                key_added: name,
            }
        )
        for name, part in parts.items()
    )
    if obs.index.has_duplicates or obs["patient"].duplicated().any():
        obs.index = pd.Index(obs[key_added] + ":" + obs.index)
        obs["patient"] = obs[key_added] + ":" + obs["patient"]
    for name in obs.select_dtypes(["object", "string"]):
        obs[name] = obs[name].map(str, na_action="ignore").astype("category")
    values = np.vstack([part.columns(at[shared]) for part, at in zip(parts.values(), columns, strict=True)])
    pooled = AnnData(
        values, obs=obs, var=pd.DataFrame(index=genes[shared]), uns={"pancfs": {"batch_key": key_added}}
    )
    for adata in cohorts.values():  # one simulated cohort makes the result simulated
        if "simulated" in adata.uns.get("pancfs", {}):
            pooled.uns["pancfs"]["simulated"] = adata.uns["pancfs"]["simulated"]
    record_units(pooled, values, "log")
    left_out = [(name, step) for name, part in parts.items() for step in part.flow if step.axis == "samples"]
    remaining = len(obs) + sum(step.dropped for _, step in left_out)
    for name, step in left_out:
        remaining -= step.dropped
        record_flow(pooled, Step("samples", f"{name}: {step.reason}", step.dropped, remaining))
    record_flow(pooled, Step("genes", "not in every cohort", int((~shared).sum()), int(shared.sum())))
    return pooled
