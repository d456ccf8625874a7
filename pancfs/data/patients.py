"""The check that each patient is one row: signs of rows that are one patient without saying so."""

import re

import numpy as np
import pandas as pd

from pancfs._utils.errors import InputError, some
from pancfs.data.cells import AGGREGATE
from pancfs.data.names import header_key
from pancfs.data.outcomes import Survival
from pancfs.data.samples import EACH_SAMPLE

_SETTLE = f"If every sample is a different patient, pass patient={EACH_SAMPLE!r}."
_ID_LIKE = re.compile(
    r"(^|_)(mrn|pid|ptid|subjid|usubjid|nhs|(patient|pt|subject|record|case)_?(id|no|nr|num|number|code))($|_)"
)
_FEWEST_GROUPS = 3
_FEWEST_TIES, _MANY_TIED = 10, 0.4


def refuse_two_outcomes(patients: np.ndarray, outcomes: np.ndarray) -> None:
    per_patient = pd.Series(outcomes).groupby(patients).nunique()
    if (per_patient > 1).any():
        differing = some(per_patient.index[per_patient > 1])
        raise InputError(f"Samples of one patient differ in outcome: {differing}.")


def refuse_unnamed_patients(obs: pd.DataFrame, outcomes: np.ndarray) -> None:
    """Refuse rows, each of its own patient by name, that another column shows to be the same patients.

    ``outcomes`` holds the time, negated for a patient without an event.
    """
    codes = pd.factorize(outcomes)[0]
    shares = np.bincount(codes) / len(codes)
    if shares.max() == 1 / len(codes) or shares @ shares > 0.3:  # no ties, or too many to mean anything
        return
    for name, values in obs.items():
        levels = pd.factorize(values)[0]
        sizes = np.bincount(levels[levels >= 0])
        repeated = np.isin(levels, np.flatnonzero(sizes > 1))
        if (sizes > 1).sum() < (1 if _ID_LIKE.search(header_key(name)) else _FEWEST_GROUPS) or len(sizes) < 5:
            continue
        agree = pd.Series(codes[repeated]).groupby(levels[repeated]).nunique() == 1
        if agree.mean() > 0.8 and not _follows_time(values, np.abs(outcomes)):
            raise InputError(
                f"Rows with the same {name!r} share an outcome, such as "
                f"{some(obs.index[levels == agree.idxmax()], 3)}, so they seem to be one patient. Pass "
                f"patient={name!r} (--patient). {_SETTLE} {AGGREGATE}"
            )


def _follows_time(values: pd.Series, time: np.ndarray) -> bool:
    """Whether a column is the follow-up itself, in any unit, or something worked out from it."""
    if _ID_LIKE.search(header_key(values.name)):
        return False
    numbers = pd.to_numeric(values.astype(object), errors="coerce").reset_index(drop=True)
    if numbers.nunique() < 2:
        return False
    return abs(numbers.rank().corr(pd.Series(time).rank())) > 0.7 or bool((numbers.dropna() % 1 != 0).any())


def refuse_paired_outcomes(samples: pd.Index, outcome: Survival) -> None:
    """Refuse many small groups with one time and event, where times are too finely measured to tie."""
    groups = pd.Series(outcome.event).groupby(outcome.time).agg(["size", "nunique"])
    tied = groups[groups["size"] > 1]
    if len(tied) < _FEWEST_TIES or tied["size"].sum() < _MANY_TIED * len(outcome):
        return
    gaps = np.diff(groups.index)
    fine = np.median(gaps) >= 4 * gaps.min() and (tied["size"] <= 4).mean() > 0.9
    mixed = min(outcome.event.mean(), 1 - outcome.event.mean()) > 0.1
    # Times that were rounded for some patients tie too, but then the events differ.
    if fine and (tied["nunique"] == 1).mean() > 0.95 and (mixed or tied["size"].sum() > 0.9 * len(outcome)):
        raise InputError(
            f"{tied['size'].sum()} of {len(outcome)} samples share their exact time and event with another, "
            f"such as {some(samples[outcome.time == tied.index[0]], 3)}, so they seem to be several samples "
            f"of fewer patients. Name the patients' column with patient= (--patient). {_SETTLE}"
        )
