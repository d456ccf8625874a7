"""Features that are the outcome itself, known by their values whatever they are called."""

import numpy as np
import pandas as pd

from pancfs._utils.blocks import row_blocks
from pancfs._utils.memo import remembered

_FEWEST_PATIENTS = 15
_SUSPECT = 0.5  # a correlation that few real genes reach; such features are looked at one by one
_SAME_ORDER = 0.98
#: A later release, or another endpoint, still has the same time for this share of the patients.
_SAME_TIMES = 0.35
_BEYOND_CHANCE = 5  # standard errors


@remembered
def outcome_features(values: np.ndarray, rows: np.ndarray, time: np.ndarray, event: np.ndarray) -> np.ndarray:
    """The columns of ``values``, as measured, that hold the ``time`` or the ``event`` of its ``rows``."""
    if len(rows) < _FEWEST_PATIENTS:
        return np.empty(0, int)
    with_time, with_event = np.abs(_correlations(values, rows, pd.Series(time).rank().to_numpy(), event))
    clear = max(_SUSPECT, min(_BEYOND_CHANCE / np.sqrt(len(rows)), 0.999))
    times = [at for at in np.flatnonzero(with_time > _SUSPECT) if _is_time(values[rows, at], time)]
    events = [at for at in np.flatnonzero(with_event > clear) if pd.Series(values[rows, at]).nunique() == 2]
    return np.union1d(times, events).astype(int)


def _correlations(values: np.ndarray, rows: np.ndarray, *targets: np.ndarray) -> np.ndarray:
    """Targets × columns. A missing value counts as the column's first."""
    centred = np.array([target - target.mean() for target in targets], np.float32)
    origin = np.nan_to_num(values[rows[0]])
    products, (totals, squares) = np.zeros((len(targets), len(origin))), np.zeros((2, len(origin)))
    for part in row_blocks(len(rows), len(origin)):
        block = values[rows[part]]
        block -= origin
        if np.isnan(block.min(initial=0)):
            np.nan_to_num(block, copy=False)
        products += centred[:, part] @ block
        totals += block.sum(axis=0)
        squares += np.einsum("ij,ij->j", block, block)
    spread = np.outer((centred**2).sum(axis=1), np.maximum(squares - totals**2 / len(rows), 0))
    return np.divide(products, np.sqrt(spread), out=np.zeros_like(products), where=spread > 0)


def _is_time(feature: np.ndarray, time: np.ndarray) -> bool:
    """Whether the feature orders patients as their times do, or is many of those times in some unit."""
    known = np.isfinite(feature) & (time > 0)
    feature, time = feature[known], time[known]
    if len(np.unique(feature)) < _FEWEST_PATIENTS:
        return False
    if abs(pd.Series(feature).rank().corr(pd.Series(time).rank())) > _SAME_ORDER:
        return True
    same = max(
        np.isclose(feature * days, time, rtol=0.002, atol=0.06 * days).sum()
        for days in (1, 7, 30.4375, 365.25)
    )
    return bool(same >= max(_SAME_TIMES * len(time), 10))
