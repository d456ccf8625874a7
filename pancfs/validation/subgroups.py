"""Whether the score works alike in every kind of patient."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from pancfs.data.covariates import Coding, covariate
from pancfs.validation.estimates import Estimate
from pancfs.validation.tested import Tested, ratio_columns

_FEWEST_EVENTS, _MOST_NUMBERS_AS_LEVELS = 10, 4


def subgroup_effects(tested: Tested, columns: Sequence[str]) -> pd.DataFrame:
    """The score's hazard ratio per SD in each level of each column, and the p that the levels share one.

    That p is the Wald test of the score × level terms, in a Cox model with the score and the levels. A level
    with under ten events has no ratio, and no part in the test.
    """
    return pd.DataFrame([row for name in columns if tested.has(name) for row in _effects(tested, name)])


def _effects(tested: Tested, name: str) -> Iterator[dict[str, object]]:
    levels, event = _levels(covariate(tested.cohort.obs, name)), tested.cohort.survival.event
    enough = [members for members in levels.values() if event[members].sum() >= _FEWEST_EVENTS]
    pvalue = np.nan
    if len(enough) > 1:
        others = np.where(np.any(enough, axis=0), enough[1:], np.nan).T
        if terms := tested.fit(np.column_stack([tested.everyone, others]), others):
            pvalue = terms.wald(slice(1, len(enough)))
    for level, members in levels.items():
        within = None
        if event[members].sum() >= _FEWEST_EVENTS:
            within = tested.fit(np.where(members, 1, np.nan)[:, None], tested.nothing)
        yield (
            {"column": name, "level": level, "n": int(members.sum()), "events": int(event[members].sum())}
            | ratio_columns(within.estimate(0) if within else Estimate())
            | {"interaction_pvalue": pvalue}
        )


def _levels(values: pd.Series) -> dict[str, np.ndarray]:
    """Each level's members. A number with many values is split at its median."""
    if isinstance(values.dtype, pd.CategoricalDtype):
        coding = Coding.learn(values)
        codes = coding.codes(values)
        return {label: codes == coding.labels.index(label) for label in sorted(coding.labels)}
    if values.nunique() <= _MOST_NUMBERS_AS_LEVELS:
        return {f"{level:g}": (values == level).to_numpy() for level in np.unique(values.dropna())}
    median = values.median()
    if median == values.max():
        return {
            f"< {median:.4g}": (values < median).to_numpy(),
            f"≥ {median:.4g}": (values == median).to_numpy(),
        }
    return {f"≤ {median:.4g}": (values <= median).to_numpy(), f"> {median:.4g}": (values > median).to_numpy()}
