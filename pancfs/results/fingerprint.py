"""How a result knows its data again."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Self

import numpy as np
import pandas as pd

from pancfs.data.cohort import Cohort
from pancfs.data.covariates import covariate
from pancfs.data.outcomes import Survival

#: Logarithms differ in their last digit between processors, so values are compared this closely, not hashed.
_ROUNDING = 1e-5


@dataclass(frozen=True, eq=False)
class Fingerprint:
    """It stays the same when samples or genes are reordered, or when counts are put on the log scale.

    Attributes
    ----------
    digest
        A hash of the samples' names, their outcomes and their clinical ``columns``.
    sketch
        For each sample, a sum of its log values under weights that come from the genes' names.
    """

    digest: str
    columns: tuple[str, ...] = ()
    sketch: np.ndarray = field(default_factory=lambda: np.empty(0))

    @classmethod
    def of(cls, cohort: Cohort, columns: Sequence[str] = ()) -> Self:
        outcome = cohort.outcome
        facts = [outcome.labels, outcome.time if isinstance(outcome, Survival) else np.array(outcome.names)]
        weights = pd.util.hash_array(cohort.genes.to_numpy(object), categorize=False) / 2.0**63 - 1
        weights /= np.sqrt(max(len(weights), 1))
        sketch = np.concatenate([_filled(block) @ weights for block in cohort.blocks()])
        return cls(_digest(cohort.obs, columns, facts), tuple(columns), sketch)

    @classmethod
    def of_table(cls, obs: pd.DataFrame, columns: Sequence[str]) -> Self:
        """For a result that reads clinical columns alone."""
        return cls(_digest(obs.sort_index(), columns, []), tuple(columns))

    def matches(self, other: "Fingerprint") -> bool:
        return self.digest == other.digest and np.allclose(self.sketch, other.sketch, rtol=0, atol=_ROUNDING)


def _filled(block: np.ndarray) -> np.ndarray:
    return np.nan_to_num(block, nan=-1) if np.isnan(block.min(initial=0)) else block


def digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def _digest(obs: pd.DataFrame, columns: Sequence[str], facts: list[np.ndarray]) -> str:
    parts = [obs.index, *facts, *(covariate(obs, name) for name in columns)]
    return digest("\n".join("\t".join(map(str, part.tolist())) for part in parts))
