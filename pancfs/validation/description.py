"""Who the tested patients were, and how each risk group fared."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np
import pandas as pd

from pancfs.data.cohort import Cohort
from pancfs.data.covariates import covariate, level_key
from pancfs.survival.curves import log_rank, median_follow_up, median_time
from pancfs.validation.predictions import outcome_of


def risk_groups(rows: pd.DataFrame, *, external: bool) -> pd.DataFrame:
    """The ``group`` "all", "low" and "high", with medians in days, from one prediction for each patient.

    Only an external cohort has a ``log_rank_pvalue``: that of out-of-fold groups would be too small.
    """
    high, outcome = rows["high"].to_numpy(bool), outcome_of(rows)
    groups = {"all": outcome, "low": outcome[~high], "high": outcome[high]}
    return pd.DataFrame(
        {
            "group": name,
            "n": len(group),
            "events": int(group.event.sum()),
            "median_survival": median_time(group),
            "median_follow_up": median_follow_up(group),
            "log_rank_pvalue": log_rank(high, outcome) if external and name == "all" else np.nan,
        }
        for name, group in groups.items()
        if len(group)
    )


def characteristics(cohorts: Mapping[str, Cohort], columns: Sequence[str]) -> pd.DataFrame:
    """Table 1, one row for each ``cohort``, ``variable`` and ``level``.

    A number has the level "", with its ``median`` and quartiles. ``n`` counts the patients in the level.
    """
    spellings: dict[tuple[str, str], str] = {}
    rows = []
    for cohort_name, cohort in cohorts.items():
        for name in (name for name in columns if name in cohort.obs):
            for level, row in _described(covariate(cohort.obs, name)):
                level = spellings.setdefault((name, level_key(level)), level)
                rows.append({"cohort": cohort_name, "variable": name, "level": level} | row)
    table = pd.DataFrame(rows, columns=["cohort", "variable", "level", "n", "median", "q1", "q3"])
    return table.astype({"n": int, "median": float, "q1": float, "q3": float})


def _described(values: pd.Series) -> Iterator[tuple[str, dict[str, float]]]:
    if isinstance(values.dtype, pd.CategoricalDtype) or values.nunique() <= 2:
        sizes = values.value_counts(sort=False).sort_index()
        for level, size in sizes[sizes > 0].items():
            yield f"{level:g}" if isinstance(level, float) else str(level), {"n": size}
    else:
        median, q1, q3 = values.quantile([0.5, 0.25, 0.75])
        yield "", {"n": values.count(), "median": median, "q1": q1, "q3": q3}
    if values.isna().any():
        yield "missing", {"n": values.isna().sum()}
