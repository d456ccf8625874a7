"""A risk score that is a weighted sum of a few genes, and its conversion to survival probabilities."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from pancfs.data.scaling import observed_moments


@dataclass(frozen=True, eq=False)
class RiskModel:
    """``risk = Σ coefficient × log2 expression``, with what the training patients fixed.

    Attributes
    ----------
    coefficients
        One for each gene; genes × classes for three or more classes.
    mean, sd
        Of each gene in training. The mean stands in for a missing value.
    cutoff, centre, spread
        The median, mean and standard deviation of the training patients' risk.
    offset
        Added to the sum by a signature that was adapted to another assay, to keep the risk's scale.
    """

    genes: pd.Index
    coefficients: np.ndarray
    mean: np.ndarray
    sd: np.ndarray
    cutoff: float = 0.0
    centre: float = 0.0
    spread: float = 1.0
    offset: float = 0.0

    @classmethod
    def trained_on(cls, values: np.ndarray, genes: pd.Index, coefficients: np.ndarray) -> Self:
        model = cls(genes, np.asarray(coefficients, np.float64), *observed_moments(values))
        risk = model.risk(values)
        return replace(
            model, cutoff=float(np.median(risk)), centre=float(risk.mean()), spread=float(risk.std()) or 1.0
        )

    def risk(self, values: np.ndarray) -> np.ndarray:
        """From samples × ``genes``. Summed gene by gene, so a sample's score never depends on the others."""
        filled = np.where(np.isnan(values), self.mean, values)
        total = np.full((len(values), *self.coefficients.shape[1:]), self.offset)
        for gene, coefficient in zip(filled.T, self.coefficients, strict=True):
            total += np.multiply.outer(gene, coefficient)
        return total

    def standardized(self, risk: np.ndarray) -> np.ndarray:
        """Risk in training standard deviations, which can be pooled over folds."""
        return (risk - self.centre) / self.spread


@dataclass(frozen=True, eq=False)
class Calibration:
    """From standardised risk to survival, fitted on out-of-fold scores, as in-sample ones are over-confident.

    Attributes
    ----------
    slope
        The log hazard ratio per standard deviation of risk. 0 means that there is no usable signal.
    times, hazard
        The cumulative hazard of an average patient, at each event time in days.
    longest
        The longest follow-up, past which nothing is known.
    """

    slope: float
    times: np.ndarray
    hazard: np.ndarray
    longest: float

    def survival(self, standardized: np.ndarray, days: np.ndarray) -> np.ndarray:
        """Samples × days: the chance of no event by then. NaN past the longest follow-up."""
        hazard = np.append(0, self.hazard)[np.searchsorted(self.times, days, side="right")]
        relative = np.exp(np.clip(self.slope * standardized, -50, 50))
        return np.where(days > self.longest, np.nan, np.exp(-np.outer(relative, hazard)))
