"""From every model's predictions to the tables that users read."""

from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd

from pancfs.data.folds import Fold
from pancfs.validation import metrics
from pancfs.validation.crossval import NO_GENES
from pancfs.validation.estimates import Estimate, over_cohorts, over_folds
from pancfs.validation.metrics import Estimates, table_row
from pancfs.validation.predictions import APPARENT, HELD_OUT, POOLED

_COLUMNS = ["metric", "estimate", "low", "high", "note"]


class Summary:
    """Estimates by cohort: held-out first, then each other cohort, and apparent last.

    ``left_out`` names the cohort that each fold tests, where the folds are whole cohorts. Those are
    independent, so each gets its own estimates, and "held-out" is their random-effects mean.
    """

    def __init__(self, scores: pd.DataFrame, folds: list[Fold], left_out: Sequence[str], seed: int) -> None:
        self.methods = {str(method): rows for method, rows in scores.groupby("method", sort=False)}
        self.folds, self.left_out, self.seed = folds, left_out, seed

    def estimates(self) -> pd.DataFrame:
        """The columns ``method``, ``cohort``, ``metric``, ``estimate``, ``low``, ``high`` and ``note``."""
        rows = [
            {"method": method, "cohort": cohort, **table_row(metric, estimate)}
            for method, scores in self.methods.items()
            for cohort, estimates in self._by_cohort(
                [scores], metrics.cross_validated, metrics.in_one_cohort
            ).items()
            for metric, estimate in estimates.items()
            if method != NO_GENES or metric.startswith("brier")
        ]
        return pd.DataFrame(rows, columns=["method", "cohort", *_COLUMNS])

    def differences(self, pairs: Sequence[tuple[str, str]]) -> pd.DataFrame:
        """The paired difference in C (or AUC) between each ``method`` and its ``rival``."""
        rows = []
        for method, rival in pairs:
            theirs = self.methods[rival].query("cohort != @APPARENT")
            ours = self.methods[method][self.methods[method]["cohort"].isin(theirs["cohort"])]
            metric = "auc_difference" if "label" in ours else "c_index_difference"
            found = self._by_cohort(
                [ours, theirs],
                lambda a, b, folds: {"": metrics.paired_over_folds(a, b, folds)},
                lambda a, b: {"": metrics.paired_in_cohort(a, b, self.seed)},
            )
            names = {"method": method, "rival": rival}
            rows += [{**names, "cohort": cohort, **table_row(metric, it[""])} for cohort, it in found.items()]
        return pd.DataFrame(rows, columns=["method", "rival", "cohort", *_COLUMNS]).astype(
            dict.fromkeys(_COLUMNS[1:4], float)
        )

    def by_size(self, sizes: pd.DataFrame) -> pd.DataFrame:
        """The held-out ``estimate``, ``low`` and ``high`` at each ``n_genes``."""
        rows = []
        for size, part in sizes.groupby("n_genes"):
            if self.left_out:
                estimate = over_cohorts(list(map(Estimate, part["estimate"], part["se"])))
            else:
                estimate = over_folds(part["estimate"], self.folds)
            rows.append((size, *estimate.interval().clip(0, 1)))
        return pd.DataFrame(np.reshape(rows, (-1, 4)), columns=["n_genes", *_COLUMNS[1:4]]).astype(
            {"n_genes": int}
        )

    def _by_cohort(
        self,
        tables: list[pd.DataFrame],
        across_folds: Callable[..., Estimates],
        in_one: Callable[..., Estimates],
    ) -> dict[str, Estimates]:
        def where(column: str, value: object, among: list[pd.DataFrame]) -> list[pd.DataFrame]:
            return [table[table[column] == value] for table in among]

        held = where("cohort", HELD_OUT, tables)
        if self.left_out:
            each = {name: in_one(*where("fold", number, held)) for number, name in enumerate(self.left_out)}
            found = {HELD_OUT: _pool(list(each.values())), **each}
        else:
            found = {HELD_OUT: across_folds(*held, self.folds)}
        names = [name for name in tables[0]["cohort"].unique() if name != HELD_OUT]
        external = {name: in_one(*where("cohort", name, tables)) for name in names if name != APPARENT}
        found |= external
        if len(external) > 1:
            found[POOLED] = _pool(list(external.values()))
        if APPARENT in names:
            found[APPARENT] = in_one(*where("cohort", APPARENT, tables))
        return found


def _pool(cohorts: list[Estimates]) -> dict[str, Estimate]:
    return {metric: over_cohorts([estimates[metric] for estimates in cohorts]) for metric in cohorts[0]}
