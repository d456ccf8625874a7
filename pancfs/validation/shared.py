"""Patients that two cohorts share."""

import re

import numpy as np
import pandas as pd

from pancfs.data.cohort import Cohort
from pancfs.data.genes import match_genes
from pancfs.data.outcomes import Survival
from pancfs.data.profiles import widest_genes
from pancfs.data.samples import sample_keys
from pancfs.data.twins import twin_pairs

_MOST_GENES = 2000
_ACCESSION = re.compile(r"(TCGA|TARGET|C3[LN]|GTEX)-.+|(GSM|[SED]R[RXS]|SAM[A-Z]+|DO)\d{4,}")


def shared_patients(a: Cohort, b: Cohort) -> list[str]:
    """The samples of ``b`` whose patients are also in ``a``, by ID or by profile.

    A database's accession, such as a TCGA barcode, settles it. Other IDs may repeat between studies
    (S1, S2, …), so they count only if most of the equal IDs also have the same follow-up.
    """
    return b.obs.index[_same_ids(a, b) | _same_profiles(a, b)].tolist()


def _same_ids(a: Cohort, b: Cohort) -> np.ndarray:
    same = np.zeros(len(b), bool)
    for ours, theirs in ((a.patients, b.patients), (a.obs.index, b.obs.index)):
        keys = sample_keys(pd.Index(theirs))
        rows = keys.map({key: row for row, key in enumerate(sample_keys(pd.Index(ours)))}).to_numpy(float)
        known = ~np.isnan(rows)
        same |= known & np.array([_ACCESSION.fullmatch(key) is not None for key in keys])
        if known.any() and isinstance(a.outcome, Survival) and isinstance(b.outcome, Survival):
            first, second = a.outcome[rows[known].astype(int)], b.outcome[known]
            agree = np.isclose(first.time, second.time, rtol=0.005, atol=2) & (first.event == second.event)
            same |= known & (agree.mean() > 0.5)
    return same


def _same_profiles(a: Cohort, b: Cohort) -> np.ndarray:
    positions = match_genes(a.genes, b.genes)
    columns = np.flatnonzero(positions >= 0)
    ours = a.columns(columns)
    wide = widest_genes(ours, np.arange(len(a)), _MOST_GENES)
    values = np.vstack([ours[:, wide], b.columns(positions[columns[wide]])])
    batches = np.repeat([0, 1], [len(a), len(b)])
    outcome = None
    if isinstance(a.outcome, Survival) and isinstance(b.outcome, Survival):
        time, event = np.r_[a.outcome.time, b.outcome.time], np.r_[a.outcome.event, b.outcome.event]
        outcome = Survival(time, event, batches)
    first, second = twin_pairs(values, np.arange(len(values)), outcome, batches).T
    return np.isin(np.arange(len(a), len(values)), second[first < len(a)])
