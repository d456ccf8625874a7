"""How often each gene's weight was among the largest, over repeated trials."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from scipy.special import ndtr
from scipy.stats import rankdata

#: A top list has settled when endless further trials are expected to replace at most this share of it.
SETTLED = 0.09


@dataclass(frozen=True, eq=False)
class TrialCounts:
    """Sums over trials, which take the same memory for any number of them.

    Attributes
    ----------
    top_n
        The list lengths, ascending.
    counts
        Lengths × genes: the trials in which the gene was in that list.
    weights, epochs
        The sums of each gene's weight, and of the epochs trained.
    """

    top_n: tuple[int, ...]
    counts: np.ndarray
    weights: np.ndarray
    epochs: int
    trials: int

    @classmethod
    def of(cls, weights: np.ndarray, top_n: tuple[int, ...], epochs: int, seed: int) -> Self:
        """One trial. Equal weights are ordered at random."""
        shuffled = np.random.default_rng(seed).permutation(len(weights))
        place = np.empty(len(weights), int)
        place[shuffled[np.argsort(-weights[shuffled], kind="stable")]] = np.arange(len(weights))
        counts = (place < np.array(top_n)[:, None]).astype(np.int64)
        return cls(top_n, counts, weights.astype(np.float64), epochs, 1)

    def __add__(self, other: "TrialCounts") -> "TrialCounts":
        return TrialCounts(
            self.top_n,
            self.counts + other.counts,
            self.weights + other.weights,
            self.epochs + other.epochs,
            self.trials + other.trials,
        )

    def turnover(self) -> float:
        """The share of the longest top list that endless further trials are expected to replace."""
        length = self.top_n[-1]
        if length >= len(self.weights):
            return 0.0
        counts = self.counts[-1]
        cut = np.sort(counts)[-length - 1 :][:2].mean()
        rate = (cut + 0.5) / (self.trials + 1)
        wrong_side = ndtr(-np.abs(counts - cut) / np.sqrt(self.trials * rate * (1 - rate)))
        return min(1.0, float(wrong_side[counts > 0].sum()) / (2 * length))  # a replacement moves two genes

    def table(self) -> pd.DataFrame:
        """The score is the share of trials in the longest list. Less than one trial's worth breaks ties."""
        tie_break = rankdata(self.weights) / (len(self.weights) + 1)
        columns = {"score": (self.counts[-1] + tie_break) / (self.trials + 1)}
        for length, counts in zip(self.top_n, self.counts, strict=True):
            low, high = wilson(counts, self.trials)
            columns |= {f"top_{length}": counts, f"top_{length}_low": low, f"top_{length}_high": high}
        return pd.DataFrame({**columns, "mean_weight": self.weights / self.trials})


def wilson(counts: np.ndarray, trials: int) -> tuple[np.ndarray, np.ndarray]:
    """Wilson's 95% interval for the expected count in this many trials."""
    from statsmodels.stats.proportion import proportion_confint

    low, high = proportion_confint(counts, trials, method="wilson")
    return np.clip(low * trials, 0, counts), np.clip(high * trials, counts, trials)
