"""Event status, however it is coded."""

import re
from collections.abc import Sequence
from typing import TypeAlias

import numpy as np
import pandas as pd

from pancfs._utils.errors import InputError, some
from pancfs.data.names import header_key

EventValue: TypeAlias = str | float | Sequence[str | float]

_MISSING = re.compile(
    r"|na|n_a|nan|null|unknown|not_(available|applicable|reported|evaluated)|discrepancy|missing|pending"
)
_WORDS = {
    **dict.fromkeys(["true", "t", "yes", "y", "dead", "deceased", "died", "death", "event"], 1.0),
    **dict.fromkeys(["progressed", "progression", "recurred", "recurrence", "relapse", "relapsed"], 1.0),
    **dict.fromkeys(["false", "f", "no", "n", "alive", "living", "censored", "censor", "no_event"], 0.0),
    **dict.fromkeys(["diseasefree", "disease_free"], 0.0),
}
_NUMBER = re.compile(r"([+-]?\d+)(?:[.,]0*)?(?:\s*:.*)?")  # 1, 1.0 and cBioPortal's 1:DECEASED


def is_missing(value: object) -> bool:
    """Whether a cell says that it has no value: ``NA``, ``[Not Available]``, ``'--`` and the like."""
    return value is None or ("+" not in str(value) and _MISSING.fullmatch(header_key(value)) is not None)


def could_be_events(status: pd.Series) -> bool:
    """Whether any value is a known way to write an event or its absence."""
    return any(np.isfinite(_value(label)) for label in status.dropna().unique())


def parse_events(status: pd.Series) -> pd.Series:
    """1 for an event, 0 for censoring and NaN where the status is missing.

    Takes 0/1, TRUE/FALSE, Alive/Dead, ``1:DECEASED`` and R's 1/2 (2 is the event). A third value is an error.
    """
    codes, labels = pd.factorize(status)
    values = np.array([_value(label) for label in labels])
    known = ~np.isnan(values)
    words = any(header_key(label) in _WORDS for label in labels)
    if set(values[known]) in ({1, 2}, {2}) and not words:
        values -= 1
    if not set(values[known]) <= {0, 1}:
        raise InputError(
            f"The event status {status.name!r} must have two values, such as 0/1, TRUE/FALSE, Alive/Dead or "
            f"1/2, but it holds: {some(sorted(map(str, labels[known])), 8)}. "
            "Recode it as 1 (event) and 0 (censored), or choose another column."
        )
    return pd.Series(np.append(values, np.nan)[codes], status.index, name=status.name)


def _value(label: object) -> float:
    if is_missing(label):
        return np.nan
    number = _NUMBER.fullmatch(str(label).strip())
    return float(number[1]) if number else _WORDS.get(header_key(label), np.inf)
