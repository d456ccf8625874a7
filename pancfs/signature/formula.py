"""A formula that was fitted elsewhere: weights by gene, with no training patients behind it."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Self, TypeAlias

import numpy as np
import pandas as pd

from pancfs._utils.errors import InputError, some
from pancfs.data.names import as_names
from pancfs.data.numbers import to_numbers
from pancfs.data.scaling import observed_moments
from pancfs.signature.linear import RiskModel
from pancfs.signature.published import PROGRAMS

Weights: TypeAlias = Mapping[str, float] | pd.Series


@dataclass(frozen=True, eq=False)
class Formula:
    """The risk is Σ weight × log2 expression or, if ``standardized``, Σ weight × z-score.

    Attributes
    ----------
    averaged
        Whether the weights are those of a program's means, which are taken over the genes that are measured.
    """

    weights: pd.Series
    standardized: bool = False
    averaged: bool = False

    @classmethod
    def of(cls, weights: Weights | str, standardized: bool = False) -> Self:
        """From weights by gene, which are checked, or from a built-in program's name."""
        if isinstance(weights, str):
            if weights not in PROGRAMS:
                raise InputError(f"There is no built-in formula {weights!r}. Choose from: {some(PROGRAMS)}.")
            signs = PROGRAMS[weights].signs
            return cls(signs, True, True).within(signs.index)
        if not isinstance(weights, Mapping | pd.Series) or not len(weights):
            raise InputError('A formula needs a weight for each gene, as in {"MET": 0.5, "AREG": -0.3}.')
        given = pd.Series(weights)
        genes = as_names(given.index).rename("gene")
        values = to_numbers(given.to_numpy(object), "The formula")[0]
        if not np.isfinite(values).all():
            raise InputError(f"The weights of {some(genes[~np.isfinite(values)])} are not numbers.")
        if genes.has_duplicates:
            raise InputError(f"The formula names these genes twice: {some(genes[genes.duplicated()])}.")
        if not values.any():
            raise InputError("Every weight of the formula is 0.")
        return cls(pd.Series(values, genes)[values != 0], standardized)

    def within(self, genes: pd.Index) -> Self:
        """The formula with only these of its genes."""
        weights = self.weights[self.weights.index.isin(genes)]
        if self.averaged:
            signs = np.sign(weights)
            weights = signs / signs.groupby(signs).transform("size")
        return replace(self, weights=weights)

    def model(self, values: np.ndarray) -> RiskModel:
        """The model for a cohort with these ``values`` of its genes. The cut-off is their median risk."""
        weights = self.weights.to_numpy()
        if self.standardized:
            sd = observed_moments(values)[1]
            weights = np.divide(weights, sd, out=np.zeros(len(sd)), where=sd > 0)
        return RiskModel.trained_on(values, self.weights.index, weights)
