"""Which samples enter an analysis, and their outcomes."""

import numpy as np
import pandas as pd

from pancfs._utils.errors import InputError, some
from pancfs._utils.progress import log
from pancfs.data.cells import AGGREGATE, refuse_cell_types, refuse_cells
from pancfs.data.events import parse_events
from pancfs.data.flow import Step
from pancfs.data.outcomes import Classes, Outcome, Survival
from pancfs.data.samples import patient_ids, sample_keys, tissue_rank

NORMAL = 2  # the tissue rank of non-tumour samples


def column(obs: pd.DataFrame, name: str, option: str) -> pd.Series:
    if name not in obs:
        raise InputError(f"There is no column {name!r} ({option}). The columns are: {some(obs.columns, 20)}.")
    return obs[name]


def eligible_samples(
    obs: pd.DataFrame,
    *,
    groupby: str | None = None,
    reference: str | None = None,
    time_key: str = "time",
    event_key: str = "event",
    batch_key: str | None = None,
) -> tuple[np.ndarray, np.ndarray, Outcome, list[Step]]:
    """The usable rows in canonical order, their patients and outcome, and why the others went.

    Class labels use one sample of each patient in each class. Survival uses one tumour sample of each patient
    who was followed for more than 0 days. A primary tumour goes first, and then the first name.
    """
    patients = patient_ids(obs)
    refuse_cells(obs, patients)
    rank = tissue_rank(obs)
    rows = np.lexsort((obs.index.to_numpy(str), sample_keys(obs.index).to_numpy(str)))
    steps: list[Step] = []

    def drop(unusable: np.ndarray, reason: str) -> None:
        nonlocal rows
        if count := int(unusable[rows].sum()):
            rows = rows[~unusable[rows]]
            steps.append(Step("samples", reason, count, len(rows)))

    def keep_one_of_each(units: np.ndarray, reason: str) -> None:
        refuse_cell_types(obs.iloc[rows], units[rows])
        preferred = rows[np.argsort(rank[rows], kind="stable")]
        further = np.zeros(len(obs), bool)
        further[preferred] = pd.Index(units[preferred]).duplicated()
        if 2 * further.sum() > len(rows):
            log.warning("Left out %d of %d rows, each %s. %s", further.sum(), len(rows), reason, AGGREGATE)
        drop(further, reason)

    if groupby is not None:
        labels = column(obs, groupby, "groupby")
        drop(labels.isna().to_numpy(), f"no {groupby} label")
        units = pd.factorize(patients)[0] * len(obs) + pd.factorize(labels)[0]
        keep_one_of_each(units, "a further sample of the same patient and class")
        classes = Classes.of(labels.iloc[rows], reference)
        if classes.sizes.min() < 2:
            lone = some(np.array(classes.names)[classes.sizes < 2])
            raise InputError(
                f"Each class of {groupby!r} needs at least 2 samples, of different patients, "
                f"but these have 1: {lone}."
            )
        return rows, patients[rows], classes, steps

    time = _days(column(obs, time_key, "the follow-up time"))
    event = parse_events(column(obs, event_key, "the event status")).to_numpy(np.float64)
    drop(rank == NORMAL, "not tumour tissue")
    drop(np.isnan(time + event), "no follow-up time or status")
    drop(time == 0, "no follow-up (time 0)")
    batches = None if batch_key is None else column(obs, batch_key, "batch_key")
    if batches is not None:
        drop(batches.isna().to_numpy(), f"no {batch_key}")
    _check_patients(obs.iloc[rows], patients[rows], time[rows], event[rows])
    keep_one_of_each(patients, "a further tumour sample of the same patient")
    if not event[rows].any():
        left_out = "".join(f" Left out: {step.dropped} ({step.reason})." for step in steps)
        raise InputError(f"There are no events among the {len(rows)} usable patients.{left_out}")
    strata = None if batches is None else batches.iloc[rows].astype(str)
    return rows, patients[rows], Survival.of(time[rows], event[rows], strata), steps


def _days(times: pd.Series) -> np.ndarray:
    if pd.api.types.is_timedelta64_dtype(times):
        times = times / pd.Timedelta(days=1)
    days = pd.to_numeric(times.astype(object), errors="coerce").to_numpy(np.float64)
    bad = (days < 0) | np.isinf(days) | (np.isnan(days) & times.notna().to_numpy())
    if bad.any():
        raise InputError(
            f"Follow-up times must be numbers from 0 up, but {times.name!r} holds {some(times[bad])} "
            f"for {some(times.index[bad])}."
        )
    return days


def _check_patients(obs: pd.DataFrame, patients: np.ndarray, time: np.ndarray, event: np.ndarray) -> None:
    """Refuse patients with two outcomes, and rows that share a patient without saying so."""
    outcomes = pd.Series(np.where(event == 1, time, -time))
    per_patient = outcomes.groupby(patients).nunique()
    if (per_patient > 1).any():
        raise InputError(
            f"Samples of one patient differ in outcome: {some(per_patient.index[per_patient > 1])}."
        )
    if 2 * outcomes.nunique() > len(per_patient):
        return
    for name in obs.select_dtypes(["object", "category", "string"]):
        groups = outcomes.groupby(obs[name].astype(str).to_numpy()).nunique()
        if 5 <= len(groups) <= len(per_patient) / 2 and (groups == 1).all():
            raise InputError(
                f"Rows with the same {name!r} always share an outcome, so they seem to be one patient. "
                f"Copy that column to obs['patient']. {AGGREGATE}"
            )
