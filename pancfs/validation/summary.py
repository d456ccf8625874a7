"""From every model's predictions to the tables that users read."""

from collections.abc import Callable, Iterable, Sequence

import numpy as np
import pandas as pd

from pancfs.data.folds import Fold
from pancfs.survival.concordance import harrell_c
from pancfs.validation.estimates import (
    Estimate,
    over_cohorts,
    over_folds,
    over_left_out_cohorts,
    over_repeats,
)
from pancfs.validation.measures import discrimination
from pancfs.validation.metrics import METRICS, metric_named, metrics_for
from pancfs.validation.predictions import APPARENT, HELD_OUT, NO_GENES, POOLED, outcome_of

Estimates = dict[str, Estimate]
_INTERVAL = ["estimate", "low", "high"]
_RESAMPLES = 400


class Summary:
    """Estimates by cohort: held-out first, then each other cohort, and apparent last.

    ``left_out`` names the cohort that each fold tests, where the folds are whole cohorts. Each then gets
    its own estimates, and "held-out" is their random-effects mean.
    """

    def __init__(
        self,
        scores: pd.DataFrame,
        horizons: Sequence[str],
        seed: int,
        folds: Sequence[Fold] = (),
        left_out: Sequence[str] = (),
    ) -> None:
        self.methods = {str(method): rows for method, rows in scores.groupby("method", sort=False)}
        self.horizons, self.seed, self.folds, self.left_out = horizons, seed, folds, left_out
        self.n_external = len(set(scores["cohort"]) - {HELD_OUT, APPARENT})
        self.survival = "time" in scores

    def estimates(self) -> pd.DataFrame:
        """The columns ``method``, ``cohort``, ``metric``, ``estimate``, ``low``, ``high`` and ``note``."""
        rows = []
        for method, scores in self.methods.items():
            for cohort, estimates in self._by_cohort([scores], self._across_folds, self._in_one).items():
                for name, estimate in estimates.items():
                    metric = metric_named(name)
                    assert metric is not None
                    if method != NO_GENES or metric is METRICS["brier_{horizon}"]:
                        rows.append((method, cohort, name, *metric.reported(estimate), estimate.note))
        return pd.DataFrame(rows, columns=["method", "cohort", "metric", *_INTERVAL, "note"])

    def differences(self, pairs: Sequence[tuple[str, str]]) -> pd.DataFrame:
        """The paired difference in C (or AUC) between each ``method`` and its ``rival``."""
        rows = []
        for method, rival in pairs:
            if not {method, rival} <= self.methods.keys():
                continue
            ours, theirs = self.methods[method], self.methods[rival]
            shared = set(ours["cohort"]) & set(theirs["cohort"]) - {APPARENT}
            tables = [table[table["cohort"].isin(shared)] for table in (ours, theirs)]
            metric = "auc_difference" if "label" in ours else "c_index_difference"
            for cohort, found in self._by_cohort(tables, self._paired_folds, self._paired_patients).items():
                rows.append((method, rival, cohort, metric, *found[""].interval(), found[""].note))
        table = pd.DataFrame(rows, columns=["method", "rival", "cohort", "metric", *_INTERVAL, "note"])
        return table.astype(dict.fromkeys(_INTERVAL, float))

    def by_size(self, sizes: pd.DataFrame) -> pd.DataFrame:
        """The held-out ``estimate``, ``low`` and ``high`` at each ``n_genes``."""
        rows = []
        for size, part in sizes.groupby("n_genes"):
            if self.left_out:
                estimate = over_left_out_cohorts(list(map(Estimate, part["estimate"], part["se"])))
            else:
                estimate = self._over_folds(map(Estimate, part["estimate"], part["se"]), self._folds_of(part))
            rows.append((size, *estimate.interval().clip(0, 1)))
        return pd.DataFrame(np.reshape(rows, (-1, 4)), columns=["n_genes", *_INTERVAL]).astype(
            {"n_genes": int}
        )

    def _folds_of(self, rows: pd.DataFrame) -> list[Fold]:
        return [self.folds[number] for number in rows["fold"].unique()]

    def _over_folds(self, estimates: Iterable[Estimate], folds: list[Fold]) -> Estimate:
        """A class AUC's own error sets no floor: in a perfect fold it is a bound, and no standard error."""
        values, errors = np.array([estimate[:2] for estimate in estimates]).T
        return over_folds(values, folds, errors if self.survival else ())

    def _in_one(self, rows: pd.DataFrame) -> Estimates:
        """Every metric for the predictions of one model on one set of patients."""
        found = metrics_for(rows, self.horizons)
        return {name: metric.of(context.everyone, context) for name, metric, context in found}

    def _across_folds(self, rows: pd.DataFrame) -> Estimates:
        estimates = {}
        for name, metric, context in metrics_for(rows, self.horizons):
            folds = self._folds_of(context.everyone)
            parts = context.everyone.groupby("fold" if metric.by_fold else "repeat")
            each = [metric.of(part, context) for _, part in parts]
            estimate = self._over_folds(each, folds) if metric.by_fold else over_repeats(each, folds)
            estimates[name] = metric.settle(estimate, rows) if metric.settle else estimate
        return estimates

    def _paired_folds(self, ours: pd.DataFrame, theirs: pd.DataFrame) -> Estimates:
        a, b = (
            pd.Series({fold: discrimination(rows).value for fold, rows in table.groupby("fold")})
            for table in (ours[ours["fold"].isin(theirs["fold"])], theirs[theirs["fold"].isin(ours["fold"])])
        )
        return {"": over_folds(a - b, [self.folds[number] for number in a.index])}

    def _paired_patients(self, ours: pd.DataFrame, theirs: pd.DataFrame) -> Estimates:
        """The difference in C between two frozen models on the same patients, with a bootstrap's error."""
        a, b, outcome = ours["score"].to_numpy(), theirs["score"].to_numpy(), outcome_of(ours)

        def difference(rows: np.ndarray) -> float:
            return harrell_c(a[rows], outcome[rows]).value - harrell_c(b[rows], outcome[rows]).value

        draws = np.random.default_rng(self.seed).integers(len(a), size=(_RESAMPLES, len(a)))
        error = float(np.nanstd([difference(rows) for rows in draws]))
        return {"": Estimate(difference(np.arange(len(a))), error)}

    def _by_cohort(
        self,
        tables: list[pd.DataFrame],
        across_folds: Callable[..., Estimates],
        in_one: Callable[..., Estimates],
    ) -> dict[str, Estimates]:
        def where(column: str, value: object, among: list[pd.DataFrame]) -> list[pd.DataFrame]:
            return [table[table[column] == value] for table in among]

        held = where("cohort", HELD_OUT, tables)
        found = {}
        if self.left_out and len(held[0]):
            each = {name: in_one(*where("fold", number, held)) for number, name in enumerate(self.left_out)}
            found = {HELD_OUT: _pool(list(each.values()), over_left_out_cohorts), **each}
        elif len(held[0]):
            found = {HELD_OUT: across_folds(*held)}
        names = [name for name in tables[0]["cohort"].unique() if name != HELD_OUT]
        external = {name: in_one(*where("cohort", name, tables)) for name in names if name != APPARENT}
        found |= external
        if len(external) == self.n_external > 1:
            found[POOLED] = _pool(list(external.values()), over_cohorts)
        if APPARENT in names:
            found[APPARENT] = in_one(*where("cohort", APPARENT, tables))
        return found


def _pool(cohorts: list[Estimates], mean: Callable[[list[Estimate]], Estimate]) -> Estimates:
    return {metric: mean([estimates[metric] for estimates in cohorts]) for metric in cohorts[0]}
