"""How much of a gene list or a formula a cohort measures."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from pancfs.data.cohort import Cohort
from pancfs.data.gene_ids import differing_kinds
from pancfs.data.scaling import observed_moments
from pancfs.omics.gene_matching import gene_owners
from pancfs.signature.formula import Formula


class Coverage(NamedTuple):
    measured: int
    listed: int

    @property
    def enough(self) -> bool:
        """With under half of its genes, a list is no longer the one that was published."""
        return self.measured > 0 and 2 * self.measured >= self.listed


def measured_genes(genes: pd.Index, cohort: Cohort, *, look_up: bool = True) -> pd.Series:
    """The cohort's name for each of the ``genes`` that varies in it. Of several rows, the highest counts.

    Without ``look_up``, R is not started to find a gene under another of its names.
    """
    owners = gene_owners(genes, cohort.var, None if look_up else genes[:0])
    columns = np.flatnonzero(owners >= 0)
    mean, sd = observed_moments(cohort.columns(columns))
    columns = columns[sd > 0][np.argsort(-mean[sd > 0], kind="stable")]
    names = pd.Series(cohort.genes[columns], genes[owners[columns]])
    names = names[~names.index.duplicated()]
    return names[genes[genes.isin(names.index)]]


def measured_part(formula: Formula, cohort: Cohort, *, look_up: bool = True) -> tuple[Formula, Coverage]:
    """The formula of the genes that the cohort measures, under the cohort's names."""
    names = measured_genes(formula.weights.index, cohort, look_up=look_up)
    part = formula.within(names.index)
    return replace(part, weights=part.weights.rename(names)), Coverage(len(names), len(formula.weights))


def shortfall(coverage: Coverage, genes: pd.Index, cohort: Cohort) -> str:
    """Why a list with this coverage is not used."""
    reason = f"only {coverage.measured} of its {coverage.listed} genes are measured, and half are needed"
    kinds = differing_kinds(genes, cohort.genes)
    return f"{reason}.{kinds.removesuffix('.')}" if kinds else reason
