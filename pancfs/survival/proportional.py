"""Whether a Cox model's hazard ratios stay the same over time."""

import numpy as np
from scipy.special import chdtrc

from pancfs.data.outcomes import Survival
from pancfs.survival.cox import standardized
from pancfs.survival.curves import kaplan_meier
from pancfs.survival.risk_sets import RiskSets


def proportional_hazards(x: np.ndarray, coef: np.ndarray, outcome: Survival) -> np.ndarray:
    """Each column's p by Grambsch and Therneau's score test, as ``survival::cox.zph(terms = FALSE)``.

    It tests a term of the column times 1 - S(t), where S is the Kaplan–Meier curve just before each event.
    """
    sets = RiskSets(outcome)
    x, scale = standardized(x, sets)
    curve = kaplan_meier(outcome)
    before = np.append(1, curve["survival"])[np.searchsorted(curve["time"], sets.event_times)]
    clock = before.mean() - before
    hazard, totals, _ = sets.hazards(x @ (coef * scale))
    means = sets.sums(hazard[:, None] * x) / totals[:, None]

    def information(weights: np.ndarray) -> np.ndarray:
        return (x.T * hazard * sets.spread(weights / totals)) @ x - (means.T * weights) @ means

    plain, mixed, timed = (information(clock**power) for power in range(3))
    variances = np.diag(timed - mixed @ np.linalg.pinv(plain) @ mixed)
    scores = clock @ (x[sets.event] - means)
    return chdtrc(1, scores**2 / np.where(variances > 1e-12, variances, np.nan))
