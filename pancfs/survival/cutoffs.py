"""The cut-off of each gene that best separates survival, by the log-rank test."""

import numpy as np
import pandas as pd
from scipy.special import ndtr

from pancfs._utils.blocks import row_blocks
from pancfs._utils.progress import track
from pancfs.data.outcomes import Survival
from pancfs.survival.maxstat import NO_VARIANCE, RankScan, corrected_pvalues

#: Up to here every cut-off gets the exact log-rank variance, at a cost that is quadratic in patients.
MOST_PATIENTS_FOR_ALL = 500
#: With a larger stratum, only this many of a gene's cut-offs do: the best by a close bound on the variance.
SHORTLIST = 8
PERMUTATIONS = 20_000
PERMUTATIONS_WITH_GAPS = 2_000  # each pattern of missing values needs its own
COLUMNS = ("pvalue", "cutoff", "n_low", "n_high", "direction", "pvalue_uncorrected", "pvalue_bonferroni")
_BLOCK_VALUES = 2**16
_SINGLE_PRECISION = 3e-7


def scan_cutoffs(x: np.ndarray, outcome: Survival, *, min_group: int = 8, seed: int = 0) -> pd.DataFrame:
    """Scan each column of ``x`` (patients × genes) on the patients who have a value.

    The table has the ``COLUMNS`` and is indexed by column of ``x``. It leaves out a gene with no cut-off that
    puts ``min_group`` patients on each side. A gene's row does not depend on the other genes.

    A gene has one cut-off for all strata, and patients are compared within a stratum only. The corrected
    ``pvalue`` cuts each stratum at the same quantile instead, and is never below ``pvalue_uncorrected``.
    """
    gaps = np.isnan(x.min(axis=0))
    tables = [_scan(x, np.flatnonzero(~gaps), outcome, min_group, PERMUTATIONS, seed)]
    patterns: dict[bytes, list[int]] = {}
    for column in np.flatnonzero(gaps).tolist():
        patterns.setdefault(np.isnan(x[:, column]).tobytes(), []).append(column)
    for columns in track(patterns.values(), len(patterns), "Genes with missing values") if patterns else ():
        rows = np.flatnonzero(~np.isnan(x[:, columns[0]]))
        part = x[:, columns][rows]
        table = _scan(part, np.arange(len(columns)), outcome[rows], min_group, PERMUTATIONS_WITH_GAPS, seed)
        tables.append(table.rename(index=dict(enumerate(columns))))
    return pd.concat([table for table in tables if len(table)] or tables[:1]).sort_index()


class _LogRank:
    """The parts of the log-rank statistic that belong to one stratum's outcome, whatever the groups.

    With a share p of those at risk in a group, each event time adds ``weight × p (1 - p)`` to the variance.
    Summed over times, that is ``single`` summed over the group's patients, less ``pair`` summed over its
    ordered pairs, a pair taking the smaller of its two values.
    """

    def __init__(self, outcome: Survival) -> None:
        _, position, leaving = np.unique(outcome.time, return_inverse=True, return_counts=True)
        events, at_risk = np.bincount(position, outcome.event), np.cumsum(leaving[::-1])[::-1]
        weight = events * (at_risk - events) / np.maximum(at_risk - 1, 1)
        self.scores = outcome.event - np.cumsum(events / at_risk)[position]  # observed less expected
        self.single = np.cumsum(weight / at_risk)[position]
        self.pair = np.cumsum(weight / at_risk**2)[position]
        self.weight, self.at_risk = weight[weight > 0], at_risk[weight > 0]
        self.longest_first = np.argsort(-outcome.time, kind="stable")

    def rough_variances(self, order: np.ndarray) -> np.ndarray:
        """The variance for the first 1, 2, … patients of each row of ``order`` against the rest.

        In a small cohort it is right to single precision. In a large one it is a little too large, as it
        takes a group's share of those at risk never to change.
        """
        genes, size = order.shape
        if size > MOST_PATIENTS_FOR_ALL:
            single = np.cumsum(self.single[order[:, :-1]], axis=1)
            return single * (1 - single / self.weight.sum())
        # Either group gives the variance, so grow the smaller one from each end: half as many pairs.
        half = size // 2
        ends = np.ascontiguousarray(np.hstack([order.T[:half], order.T[::-1][:half]]))
        pair = self.pair.astype(np.float32)[ends]
        grown, smaller, twos = (
            (self.single - self.pair)[ends],
            np.empty_like(pair),
            np.full(half, 2, np.float32),
        )
        for count in range(1, half):
            np.minimum(pair[:count], pair[count], out=smaller[:count])
            grown[count] += grown[count - 1] - twos[:count] @ smaller[:count]
        grown[grown < _SINGLE_PRECISION * self.weight.sum()] = 0
        return np.vstack([grown[:, :genes], grown[: size - 1 - half, genes:][::-1]]).T

    def variance(self, low: np.ndarray) -> np.ndarray:
        """The variance for each row of ``low``, which marks a group among the patients ``longest_first``."""
        share = np.cumsum(low, axis=1, dtype=np.int32)[:, self.at_risk - 1] / self.at_risk
        return (share * (1 - share)) @ self.weight


class _Stratified:
    """The log-rank statistic of a whole cohort, whose scores and variances add up over its strata."""

    def __init__(self, outcome: Survival) -> None:
        self.strata = sorted(
            (np.flatnonzero(outcome.strata == code) for code in np.unique(outcome.strata)), key=len
        )
        self.scores = np.zeros(len(outcome))
        self.informative: list[tuple[np.ndarray, _LogRank]] = []
        for patients in self.strata:
            test = _LogRank(outcome[patients])
            if len(test.weight):
                self.scores[patients] = test.scores
                self.informative.append((patients, test))

    def rough_variances(self, order: np.ndarray) -> np.ndarray:
        """As in one stratum. Each patient who joins the group changes their own stratum's variance."""
        if len(self.strata) == 1:
            return self.informative[0][1].rough_variances(order)
        genes = np.arange(len(order))[:, None]
        place, added = np.empty_like(order), np.zeros(order.shape)
        place[genes, order] = np.arange(order.shape[1])
        for patients, test in self.informative:
            within = np.argsort(place[:, patients], axis=1)
            changes = np.diff(test.rough_variances(within), prepend=0, append=0)
            added[genes, place[genes, patients[within]]] = changes
        return np.cumsum(added, axis=1)[:, :-1]

    def variance(self, low: np.ndarray) -> np.ndarray:
        """The variance for each row of ``low``, which marks a group among the patients."""
        each = [test.variance(low[:, patients[test.longest_first]]) for patients, test in self.informative]
        return np.sum(each, axis=0)


def _scan(
    x: np.ndarray, columns: np.ndarray, outcome: Survival, min_group: int, permutations: int, seed: int
) -> pd.DataFrame:
    size = len(outcome)
    if size < 2 * min_group or not len(columns) or not (test := _Stratified(outcome)).informative:
        return pd.DataFrame(columns=list(COLUMNS))
    ranks = RankScan(test.scores, test.strata, min_group)
    least = 16 * min(len(test.strata), 8)  # each block loops over the strata
    blocks = [
        _scan_block(np.ascontiguousarray(x[:, columns[some]].T), test, ranks, min_group)
        for some in row_blocks(len(columns), size, values=_BLOCK_VALUES, least=least)
    ]
    found = pd.DataFrame({name: np.concatenate([b[name] for b in blocks]) for name in blocks[0]}, columns)
    found = found[found["tried"] > 0]
    if found.empty:
        return pd.DataFrame(columns=list(COLUMNS))
    uncorrected = 2 * ndtr(-np.sqrt(found["chisq"]))
    statistic, first, last = (found[name].to_numpy() for name in ("maxstat", "first", "last"))
    corrected = corrected_pvalues(statistic, first, last, ranks, permutations, seed)
    return found.assign(
        pvalue=np.maximum(corrected, uncorrected),
        n_high=size - found["n_low"],
        pvalue_uncorrected=uncorrected,
        pvalue_bonferroni=np.minimum(uncorrected * found["tried"], 1),
    )[list(COLUMNS)]


def _scan_block(x: np.ndarray, test: _Stratified, ranks: RankScan, min_group: int) -> dict[str, np.ndarray]:
    """Scan the rows of ``x`` (genes × patients). Cut-off k has ``min_group + k`` patients at or below it."""
    genes = np.arange(len(x))
    order, values = np.argsort(x, axis=1), np.sort(x, axis=1)
    cuts = ranks.cuts
    below, above = values[:, cuts], values[:, 1:][:, cuts]
    excess = np.cumsum(test.scores[order], axis=1)[:, cuts]
    variances = test.rough_variances(order)[:, cuts]
    allowed = (below < above) & (variances > NO_VARIANCE)
    rough = np.where(allowed, excess**2 / np.maximum(variances, NO_VARIANCE), -1)
    chosen, chisq = np.zeros(len(x), int), np.full(len(x), -1.0)
    for _ in range(SHORTLIST if len(test.strata[-1]) > MOST_PATIENTS_FOR_ALL else 1):
        cut = rough.argmax(axis=1)
        variance = np.maximum(test.variance(x <= below[genes, cut, None]), NO_VARIANCE)
        exact = np.where(allowed[genes, cut], excess[genes, cut] ** 2 / variance, -1)
        chosen, chisq = np.where(exact > chisq, cut, chosen), np.maximum(exact, chisq)
        rough[genes, cut] = -1
    best = (genes, chosen)
    sums, ranked = (excess, allowed) if len(test.strata) == 1 else ranks.sums(x)
    # A hair above the last low value, so that the same value in double precision is still at or below it.
    edge = below[best].astype(np.float64)
    return {
        "cutoff": np.minimum(edge + 4e-7 * np.abs(edge), (edge + above[best]) / 2),
        "n_low": min_group + chosen,
        "direction": np.where(excess[best] < 0, 1, -1),
        "chisq": chisq,
        "tried": allowed.sum(axis=1),
        "first": ranked.argmax(axis=1),
        "last": ranked.shape[1] - 1 - ranked[:, ::-1].argmax(axis=1),
        "maxstat": (np.abs(sums) / ranks.deviations * ranked).max(axis=1),
    }
