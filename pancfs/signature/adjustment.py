"""Choosing genes for what they add to clinical covariates."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from pancfs._utils.blocks import row_blocks
from pancfs.data.covariates import Terms
from pancfs.data.outcomes import Survival
from pancfs.survival.cox import fit_cox

_EVENTS_IN_GROUP, _MOST_GROUPS = 20, 5


def adjusted(
    x: np.ndarray, outcome: Survival, obs: pd.DataFrame, covariates: Sequence[str]
) -> tuple[np.ndarray, Survival]:
    """The genes less what the covariates explain of them, and an outcome stratified by clinical risk.

    Any method that is fitted to these compares patients who are clinically alike, by what is left of each
    gene.
    """
    terms = Terms.learn(obs, covariates).of(obs)
    slopes = np.linalg.pinv(terms).astype(np.float32)
    rest = np.empty_like(x)
    for genes in row_blocks(x.shape[1], len(x)):
        rest[:, genes] = x[:, genes] - terms.astype(np.float32) @ (slopes @ x[:, genes])

    risk = terms @ fit_cox(terms, outcome, ridge=1.0).coef
    count = int(np.clip(outcome.event.sum() / len(set(outcome.strata)) // _EVENTS_IN_GROUP, 1, _MOST_GROUPS))
    group = np.searchsorted(np.quantile(risk, np.arange(1, count) / count), risk)
    strata = np.unique(outcome.strata * count + group, return_inverse=True)[1]
    return rest, Survival(outcome.time, outcome.event, strata)
