"""Ridge Cox models of clinical covariates, alone and with a signature's score."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from pancfs._utils.errors import InputError, some
from pancfs.data.covariates import Terms, covariate
from pancfs.data.outcomes import Survival
from pancfs.signature.linear import Calibration, RiskModel
from pancfs.survival.cox import baseline_hazard, fit_cox

#: A number this many training deviations from the training mean is in another unit, or mistyped.
FURTHEST_NUMBER = 8


class CoxModel(NamedTuple):
    """A log hazard ratio from some terms, and the survival that goes with it."""

    model: RiskModel
    calibration: Calibration

    @classmethod
    def fit(cls, x: np.ndarray, outcome: Survival) -> "CoxModel":
        model = RiskModel.trained_on(x, pd.RangeIndex(x.shape[1]), fit_cox(x, outcome, ridge=1.0).coef)
        hazard = baseline_hazard(model.risk(x) - model.centre, outcome)
        return cls(model, Calibration(model.spread, *hazard, float(outcome.time.max())))


@dataclass(frozen=True, eq=False)
class ClinicalModel:
    """``alone`` takes the covariates' ``terms``; ``combined`` takes those and then the standardised score."""

    terms: Terms
    alone: CoxModel
    combined: CoxModel

    @classmethod
    def fit(cls, obs: pd.DataFrame, covariates: Sequence[str], scores: np.ndarray, outcome: Survival) -> Self:
        """``scores`` must be out of fold, or they would crowd out the covariates."""
        terms = Terms.learn(obs, covariates)
        x = terms.of(obs)
        return cls(terms, CoxModel.fit(x, outcome), CoxModel.fit(np.column_stack([x, scores]), outcome))

    @property
    def covariates(self) -> list[str]:
        return [coding.name for coding in self.terms.codings]

    def combined_risk(self, obs: pd.DataFrame, scores: np.ndarray) -> np.ndarray:
        """For new patients. It is NaN for one with a missing covariate; an impossible value is refused."""
        x = self.terms.of(obs)
        for coding in self.terms.codings:
            values = covariate(obs, coding.name).dropna()
            if coding.groups is not None and (unknown := coding.codes(values) < 0).any():
                raise InputError(
                    f"The model knows no {coding.name} {some(values[unknown].unique())}. "
                    f"Its levels are: {some(coding.labels, 30)}."
                )
            if coding.groups is None and values.dtype.kind != "f":
                raise InputError(f"{coding.name} must be a number, not {some(values.unique())}.")
        if (far := (np.abs(x) > FURTHEST_NUMBER).any(axis=1)).any():
            raise InputError(
                f"A covariate of {some(obs.index[far])} is far from those of the training patients. "
                f"Check the units of {some(self.covariates)}."
            )
        known = np.all([covariate(obs, name).notna() for name in self.covariates], axis=0)
        return np.where(known, self.combined.model.risk(np.column_stack([x, scores])), np.nan)
