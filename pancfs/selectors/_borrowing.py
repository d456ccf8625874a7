"""How much outside evidence counts, judged on the training patients alone."""

import numpy as np
import pandas as pd
from scipy.special import expit

#: A trusted source's z's, scaled to a deviation of 1, count for this over the root of the cohort's events.
WEIGHT = 4.5
#: Many sources overlap, so together they never count for more than this many.
MOST_IN_ALL = 2.0
_CLEAR = 2.0  # a z statistic


def borrowed(
    prior: pd.DataFrame, z: np.ndarray, residuals: np.ndarray, events: int
) -> tuple[np.ndarray, pd.DataFrame]:
    """What to add to each gene's own z statistic, and a table of each source's part in that.

    A source is trusted if its pattern follows the cohort's co-expression, as real effects do and random
    numbers do not, or if it clearly predicts the training patients. It is not if it clearly does the reverse.
    """
    sources = (prior / np.sqrt((prior**2).mean())).fillna(0).to_numpy(np.float32)
    scores = (z @ sources).astype(np.float64)
    lengths = np.maximum(np.linalg.norm(scores, axis=0), 1e-12)
    by_chance = len(z) * (sources**2).sum(axis=0)  # the squared length of a random source's scores
    coherence = 1 - by_chance / lengths**2
    agreement = np.sqrt(len(z)) * (residuals @ scores) / lengths / np.linalg.norm(residuals)
    trust = np.maximum(coherence, expit(2 * (agreement - _CLEAR))) * expit(2 * (agreement + _CLEAR))
    weights = trust / max(1, np.std(sources @ trust) / MOST_IN_ALL) * WEIGHT / np.sqrt(events)
    table = {
        "source": prior.columns,
        "genes": prior.count().to_numpy(),
        "agreement": agreement,
        "weight": weights,
    }
    return (sources @ weights).astype(np.float32), pd.DataFrame(table)
