"""Which samples enter an analysis, and their outcomes."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from anndata import AnnData
from scipy import sparse

from pancfs._utils.errors import InputError, some
from pancfs._utils.progress import log
from pancfs.data.cells import AGGREGATE, refuse_cell_types, refuse_cells
from pancfs.data.design import Design
from pancfs.data.endpoints import Endpoint
from pancfs.data.flow import Step
from pancfs.data.names import column
from pancfs.data.normalization import dense, has_values, matrix_of
from pancfs.data.outcome_values import follow_up
from pancfs.data.outcomes import Classes, Outcome, Survival
from pancfs.data.patients import refuse_paired_outcomes, refuse_two_outcomes, refuse_unnamed_patients
from pancfs.data.samples import patient_ids, sample_keys
from pancfs.data.tissue import NORMAL, refuse_blind_choice, refuse_hidden_normals, tissue_rank
from pancfs.data.twins import MOST_COPIES, twin_groups

TWIN = "a twin: the same patient under another name"


class Samples(NamedTuple):
    """The usable rows in canonical order, their patients and outcome, and why the others went."""

    rows: np.ndarray
    patients: np.ndarray
    outcome: Outcome
    steps: list[Step]


def eligible_samples(adata: AnnData, design: Design) -> Samples:
    """One sample of each patient in each class; for survival, one tumour of each patient who was followed.

    A primary tumour goes first, and then the first name.
    """
    sieve = _Sieve(adata, design)
    if design.endpoint is None:
        outcome: Outcome = _classes(sieve, design)
    else:
        outcome = _survival(sieve, design, design.endpoint)
    return Samples(sieve.rows, sieve.patients[sieve.rows], outcome, sieve.steps)


def joined_twins(
    adata: AnnData, layer: str | None, patients: np.ndarray, rows: np.ndarray, survival: Survival | None
) -> np.ndarray:
    """Every sample's patient, once the twins among ``rows`` have the name of the first of them."""
    if not has_values(adata, layer):
        return patients
    if sparse.issparse(matrix := matrix_of(adata, layer)):  # perhaps of single cells, too large to make dense
        groups = twin_groups(
            sparse.csr_array(matrix)[rows].astype(np.float32).toarray(), np.arange(len(rows)), survival
        )
    else:
        groups = twin_groups(dense(adata, layer), rows, survival)
    patients = patients.copy()
    for twin in np.flatnonzero(groups != np.arange(len(rows))):
        patients[patients == patients[rows[twin]]] = patients[rows[groups[twin]]]
    return patients


class _Sieve:
    """The ``rows`` that are still in, and the ``steps`` that took the others out."""

    def __init__(self, adata: AnnData, design: Design) -> None:
        self.adata, self.obs, self.layer = adata, adata.obs, design.layer
        self.patients = patient_ids(self.obs, design.patient)
        refuse_cells(self.obs, self.patients)
        self.rank = tissue_rank(self.obs, design.tissue)
        self.rows = np.lexsort((self.obs.index.to_numpy(str), sample_keys(self.obs.index).to_numpy(str)))
        self.steps: list[Step] = []

    def drop(self, unusable: np.ndarray, reason: str) -> None:
        if count := int(unusable[self.rows].sum()):
            self.rows = self.rows[~unusable[self.rows]]
            self.steps.append(Step("samples", reason, count, len(self.rows)))

    def require(self, name: str | None, option: str) -> None:
        if name is not None:
            self.drop(column(self.obs, name, option).isna().to_numpy(), f"no {name}")

    def keep_one(self, outcomes: np.ndarray, reason: str) -> None:
        """Keep one sample of each patient with each of the ``outcomes``."""
        preferred = self.rows[np.argsort(self.rank[self.rows], kind="stable")]
        further = np.zeros(len(self.obs), bool)
        further[preferred] = pd.MultiIndex.from_arrays([self.patients, outcomes])[preferred].duplicated()
        if 2 * further.sum() > len(self.rows) and reason != TWIN:
            total = len(self.rows)
            log.warning("Left out %d of %d rows, each %s. %s", further.sum(), total, reason, AGGREGATE)
        self.drop(further, reason)

    def join_twins(self, outcomes: np.ndarray, survival: Survival | None) -> None:
        """Make twins one patient. Where their outcomes differ both stay, and so share a fold.

        Beside the other classes, a class of a few samples looks like copies of one. It is judged alone.
        """
        together = np.full(len(self.rows), -1)
        if survival is None:
            classes = outcomes[self.rows]
            together = np.where(np.bincount(classes)[classes] <= MOST_COPIES, classes, -1)
        for part in np.unique(together):
            rows = self.rows[together == part]
            self.patients = joined_twins(self.adata, self.layer, self.patients, rows, survival)
        self.keep_one(outcomes, TWIN)


def _classes(sieve: _Sieve, design: Design) -> Classes:
    labels = column(sieve.obs, str(design.groupby), "groupby")
    if design.group is not None:
        text = labels.astype(str)
        if design.group == design.reference or design.group not in set(text):
            found = some(text.unique(), 10)
            raise InputError(f"group must be a class other than {design.reference!r}: {found}.")
        others = ~text.isin([design.reference, design.group]).to_numpy()
        sieve.drop(others, f"neither {design.group} nor {design.reference}")
    sieve.drop(labels.isna().to_numpy(), f"no {design.groupby} label")
    sieve.require(design.batch_key, "batch_key")
    codes = pd.factorize(labels)[0]
    units = pd.factorize(sieve.patients)[0] * len(codes) + codes
    refuse_cell_types(sieve.obs.iloc[sieve.rows], units[sieve.rows])
    sieve.keep_one(codes, "a further sample of the same patient and class")
    sieve.join_twins(codes, None)

    classes = Classes.of(labels.iloc[sieve.rows], design.reference)
    if classes.sizes.min() < 2:
        lone = some(np.array(classes.names)[classes.sizes < 2])
        raise InputError(
            f"Each class of {design.groupby!r} needs at least 2 samples, of different patients, "
            f"but these have 1: {lone}."
        )
    return classes


def _survival(sieve: _Sieve, design: Design, endpoint: Endpoint) -> Survival:
    obs = sieve.obs
    time, event = follow_up(obs, endpoint, "obs")
    outcomes = np.where(event == 1, time, -time)

    def remaining() -> Survival:
        strata = None if design.batch_key is None else obs[design.batch_key].iloc[sieve.rows].astype(str)
        return Survival.of(time[sieve.rows], event[sieve.rows], strata)

    sieve.drop(sieve.rank == NORMAL, "not tumour tissue")
    sieve.drop(np.isnan(time + event), "no follow-up time or status")
    sieve.drop(time == 0, "no follow-up (time 0)")
    sieve.require(design.batch_key, "batch_key")
    rows = sieve.rows
    refuse_two_outcomes(sieve.patients[rows], outcomes[rows])
    refuse_cell_types(obs.iloc[rows], sieve.patients[rows])
    if design.tissue is None:
        refuse_hidden_normals(obs, rows)
        refuse_blind_choice(obs.iloc[rows], sieve.patients[rows], sieve.rank[rows])
    sieve.keep_one(outcomes, "a further tumour sample of the same patient")
    if not event[sieve.rows].any():
        left_out = "".join(f" Left out: {step.dropped} ({step.reason})." for step in sieve.steps)
        raise InputError(f"There are no events among the {len(sieve.rows)} usable patients.{left_out}")
    if design.patient is None:
        refuse_unnamed_patients(obs.iloc[sieve.rows], outcomes[sieve.rows])
    sieve.join_twins(outcomes, remaining())
    if design.patient is None:
        refuse_paired_outcomes(obs.index[sieve.rows], remaining())
    return remaining()
