"""The choice among the 56 wavelet bases, made on patients that the compared models never saw."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from pancfs._utils.parallel import spread
from pancfs._utils.seeds import derive_seed
from pancfs.data.outcomes import DAYS_PER_YEAR, Survival
from pancfs.selectors._cnn_repeats import Best, Repeats, hold_out
from pancfs.selectors._step_score import StepScore
from pancfs.survival.concordance import harrell_c
from pancfs.survival.horizon import time_auc, withheld
from pancfs.survival.stepwise import CANDIDATES, stepwise_cox
from pancfs.wavelets.bases import distinct_bases
from pancfs.wavelets.transform import approximation

_AUC_DAYS = {f"apparent_auc_{years}y": years * DAYS_PER_YEAR for years in (3, 5)}


class Winner(NamedTuple):
    """The chosen basis's network, and what to record of the comparison."""

    best: Best
    details: dict[str, object]


class BasisScan:
    """One split of the patients, shared by all bases.

    For each basis the network is trained once, without the held-out 30%. A Cox model built on the other 70%
    gives the held-out C. One built on all patients gives the paper's figures, and is the winner's signature.

    ``x`` is the expression, ``signal`` what is transformed, and ``score`` belongs to all patients.
    """

    def __init__(
        self,
        x: np.ndarray,
        signal: np.ndarray,
        outcome: Survival,
        score: StepScore,
        repeats: Repeats,
        *,
        level: int,
        n_genes: int,
    ) -> None:
        self.x, self.signal, self.outcome, self.score = x, signal, outcome, score
        self.level, self.n_genes = level, n_genes
        self.held = hold_out(repeats.labels, repeats.patients, derive_seed(repeats.seed, "scan"))
        self.repeats = repeats.without(self.held)
        self.inner_score = StepScore(x[~self.held], outcome[~self.held])

    def run(self) -> Winner:
        """Fit each distinct transform. The highest held-out C wins, then the fewest genes, then the first."""
        same_as = distinct_bases()
        names = list(dict.fromkeys(same_as.values()))
        fits = dict(zip(names, spread(_fit_basis, self, names, "Comparing wavelet bases"), strict=True))
        table = pd.DataFrame([{**fits[first][0], "same_as": first} for first in same_as.values()])
        table.index = pd.Index(same_as, name="wavelet")
        reasons = {name: why for name, days in _AUC_DAYS.items() if (why := withheld(self.outcome, days))}
        table[list(reasons)] = np.nan
        chosen = table.assign(c=-table["held_out_c"].round(10)).sort_values(["c", "n_genes"]).index[0]
        details = {"wavelet": chosen, "bases": table, "n_held_out": int(self.held.sum()), "withheld": reasons}
        return Winner(fits[chosen][1], details)

    def risk(self, score: StepScore, pooled: np.ndarray, rows: np.ndarray | slice) -> tuple[np.ndarray, int]:
        """Every patient's risk under the stepwise model built on ``rows``, and its number of genes."""
        top = np.argsort(-score.table(pooled[rows])["score"].to_numpy(), kind="stable")[:CANDIDATES]
        columns, coefficients = stepwise_cox(self.x[:, top][rows], self.outcome[rows], most=self.n_genes)
        return self.x[:, top[columns]] @ coefficients, len(columns)


def _fit_basis(scan: BasisScan, wavelet: str) -> tuple[dict[str, float], Best]:
    best = scan.repeats.best(approximation(scan.signal, wavelet, scan.level))
    inner_risk, _ = scan.risk(scan.inner_score, best.pooled, ~scan.held)
    c = harrell_c(inner_risk[scan.held], scan.outcome[scan.held])
    risk, n_genes = scan.risk(scan.score, best.pooled, slice(None))
    aucs = {name: time_auc(risk, scan.outcome, days).value for name, days in _AUC_DAYS.items()}
    return {"held_out_c": c.value, "held_out_c_se": c.se, **aucs, "n_genes": n_genes}, best
