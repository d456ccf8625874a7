"""One set of patients with the scores of models that never saw them, and Cox models of those scores."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
import pandas as pd
from scipy.special import chdtrc

from pancfs.data.cohort import Cohort
from pancfs.data.covariates import covariate
from pancfs.data.folds import Fold
from pancfs.survival.cox import fit_cox
from pancfs.validation.estimates import Estimate, overlap_factor

#: A Cox model is not fitted on fewer events.
_FEWEST_EVENTS = 5


class Terms(NamedTuple):
    """Log hazard ratios and their covariance, averaged over the repeats."""

    coef: np.ndarray
    cov: np.ndarray

    def estimate(self, term: int) -> Estimate:
        return Estimate(self.coef[term], np.sqrt(self.cov[term, term]))

    def wald(self, terms: slice) -> float:
        """The p that these terms are all 0."""
        coef = self.coef[terms]
        return float(chdtrc(len(coef), coef @ np.linalg.pinv(self.cov[terms, terms]) @ coef))


@dataclass(frozen=True, eq=False)
class Tested:
    """The patients of one cohort, held-out or external.

    Attributes
    ----------
    scores
        Repeats × patients, in each repeat's standard deviations. It is NaN for a patient who was not tested.
    inflation
        How many times the usual variance an estimate of the score has, as training sets overlap.
    """

    cohort: Cohort
    scores: np.ndarray
    inflation: float = 1.0

    @classmethod
    def of(cls, cohort: Cohort, rows: pd.DataFrame, folds: list[Fold] | None = None) -> Self:
        """From one model's predictions for the cohort, which came from ``folds`` if it is held-out."""
        scores = rows.pivot(index="sample", columns="repeat", values="score").reindex(cohort.obs.index)
        scores = (scores - scores.mean()) / scores.std().replace(0, 1)
        inflation = overlap_factor(folds) * len(folds) / scores.shape[1] if folds else 1.0
        return cls(cohort, scores.to_numpy().T, inflation)

    def has(self, name: str) -> bool:
        """Whether most of the patients have this clinical column, and it varies."""
        if name not in self.cohort.obs:
            return False
        values = covariate(self.cohort.obs, name)
        return bool(values.notna().mean() > 0.5 and values.nunique() > 1)

    def designs(self, by: np.ndarray, others: np.ndarray) -> list[tuple[np.ndarray, np.ndarray]]:
        """For each repeat, the complete patients and their terms: score × each of ``by``, then ``others``."""
        each = (np.column_stack([score[:, None] * by, others]) for score in self.scores)
        return [(complete, x[complete]) for x in each for complete in [~np.isnan(x).any(axis=1)]]

    def fit(self, by: np.ndarray, others: np.ndarray) -> Terms | None:
        """The Cox model of ``designs``, or None if the score's terms can't be estimated."""
        fits, count = [], by.shape[1]
        for complete, x in self.designs(by, others):
            outcome = self.cohort.survival[complete]
            if outcome.event.sum() < max(_FEWEST_EVENTS, 2 * x.shape[1]):
                return None
            fits.append(fit_cox(x, outcome))
        coef, cov = np.mean([fit.coef for fit in fits], axis=0), np.mean([fit.cov for fit in fits], axis=0)
        widening = np.where(np.arange(len(coef)) < count, np.sqrt(self.inflation), 1)
        terms = Terms(coef, cov * np.outer(widening, widening))
        return terms if all(is_determined(terms.estimate(term)) for term in range(count)) else None

    @property
    def everyone(self) -> np.ndarray:
        """The ``by`` of a model with one term for the score."""
        return np.ones((len(self.cohort), 1))

    @property
    def nothing(self) -> np.ndarray:
        return np.empty((len(self.cohort), 0))


def is_determined(estimate: Estimate) -> bool:
    """False for a log hazard ratio that the data leave open, as in a level with no event."""
    return bool(estimate.se < 50)


def ratio_columns(estimate: Estimate) -> dict[str, float]:
    """A log hazard ratio as the columns of a table."""
    estimate = estimate if is_determined(estimate) else Estimate()
    ratio, low, high = np.exp(estimate.interval())
    pvalue = float(chdtrc(1, (estimate.value / estimate.se) ** 2))
    return {"hazard_ratio": ratio, "low": low, "high": high, "pvalue": pvalue}
