"""Moving a signature to another assay, by reference tumours that have no outcomes."""

from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from pancfs._utils.errors import InputError, some
from pancfs.data.genes import match_genes
from pancfs.data.reference import StatedUnits
from pancfs.data.scaling import observed_moments
from pancfs.signature.linear import RiskModel


@dataclass(frozen=True)
class Assay:
    """What an adapted signature is frozen on.

    Attributes
    ----------
    units, reference_genes
        What the assay gives, and the genes to which each sample is normalised.
    tumours
        The number of reference tumours.
    replaced
        The stand-in of each gene that the assay lacks.
    """

    name: str
    units: StatedUnits
    reference_genes: list[str]
    tumours: int
    replaced: dict[str, str] = field(default_factory=dict)


def with_stand_ins(
    model: RiskModel, stand_ins: pd.DataFrame | None, measured: pd.Index
) -> tuple[RiskModel, dict[str, str]]:
    """The model with each absent gene predicted from its best measured stand-in, and which those are."""
    genes, coefficients = model.genes.tolist(), model.coefficients.copy()
    replaced: dict[str, str] = {}
    for position in np.flatnonzero(match_genes(model.genes, measured) < 0):
        gene = genes[position]
        if stand_ins is None or not (stand_ins["gene"] == gene).any():
            raise InputError(f"The data lack {gene}, and the signature knows no stand-in for it. Measure it.")
        own = stand_ins[stand_ins["gene"] == gene]
        free = own[(match_genes(pd.Index(own["stand_in"]), measured) >= 0) & ~own["stand_in"].isin(genes)]
        if free.empty:
            raise InputError(f"The data lack {gene}. Measure it or a stand-in: {some(own['stand_in'])}.")
        best = free.iloc[free["correlation"].abs().argmax()]
        genes[position] = replaced[gene] = best["stand_in"]
        coefficients[position] *= best["correlation"]
    offset = model.offset + float((model.coefficients - coefficients) @ model.mean)
    return replace(
        model, genes=pd.Index(genes, name="gene"), coefficients=coefficients, offset=offset
    ), replaced


def frozen_on(model: RiskModel, reference: np.ndarray) -> RiskModel:
    """The model whose risk, from this assay's values, is that of rescaling them by ``reference``."""
    mean, sd = observed_moments(reference)
    coefficients = model.coefficients * model.sd / sd
    offset = model.offset + float(model.coefficients @ model.mean - coefficients @ mean)
    return replace(model, coefficients=coefficients, mean=mean, sd=sd, offset=offset)
