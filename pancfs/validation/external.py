"""Other cohorts, scored with the coefficients, direction and cut-off frozen."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import combinations
from typing import TypeAlias

import numpy as np
import pandas as pd
from anndata import AnnData

from pancfs._utils.errors import InputError, some
from pancfs._utils.progress import log
from pancfs.data.cohort import Cohort, cohort_of
from pancfs.data.endpoints import refuse_mixed_endpoints
from pancfs.data.filtering import MOST_MISSING
from pancfs.data.gene_ids import differing_kinds
from pancfs.data.genes import match_genes
from pancfs.data.normalization import dense
from pancfs.data.scaling import FEWEST_TO_RESCALE
from pancfs.data.tissue import are_tumours
from pancfs.omics.gene_matching import find_genes, respelled
from pancfs.validation.predictions import APPARENT, HELD_OUT, POOLED
from pancfs.validation.shared import shared_patients

Assay: TypeAlias = AnnData | Iterable[str]


def keep_measurable(cohort: Cohort, assays: Assay | Sequence[Assay] | Mapping[str, Assay]) -> Cohort:
    """The cohort with only the genes that each other cohort (or gene list) holds, with values that vary."""
    if isinstance(assays, AnnData):
        assays = [assays]
    others = list(assays.values() if isinstance(assays, Mapping) else assays)
    if others and all(isinstance(other, str) for other in others):
        others = [list(map(str, others))]
    keep = np.ones(len(cohort.genes), bool)
    for other in others:
        if isinstance(other, AnnData):
            other = respelled(other, cohort.var)
            x = dense(other)[are_tumours(other)]
            varies = np.fmax.reduce(x, axis=0, initial=-np.inf) > np.fmin.reduce(x, axis=0, initial=np.inf)
            names = other.var_names[varies & (np.isnan(x).sum(axis=0) <= MOST_MISSING * len(x))]
            found = match_genes(cohort.genes, names) >= 0
        else:
            names = pd.Index(list(other))
            found = find_genes(cohort.var, names) >= 0
        _refuse_other_ids(cohort.genes, names, found)
        keep &= found
    if not keep.all():
        log.info(
            "Keeping to genes that the other cohorts measure costs %s of %s.",
            f"{(~keep).sum():,}",
            f"{len(keep):,}",
        )
    return cohort.measurable(keep)


def _refuse_other_ids(genes: pd.Index, theirs: pd.Index, found: np.ndarray) -> None:
    """A few names can agree by chance between two kinds of ID."""
    if found.sum() < 0.01 * min(len(genes), len(theirs)) and (kinds := differing_kinds(genes, theirs)):
        raise InputError(f"Only {found.sum()} of the {len(genes):,} genes are in the other cohort.{kinds}")


def external_cohorts(
    training: Cohort, others: Mapping[str, AnnData], *, mix_endpoints: bool = False
) -> dict[str, Cohort]:
    """The other cohorts, once each is known to be large enough and to share no patient with training."""
    cohorts: dict[str, Cohort] = {}
    for name, other in others.items():
        if name in (HELD_OUT, APPARENT, POOLED):
            raise InputError(f"An external cohort can't be named {name!r}.")
        try:
            design = training.design.in_other(other)
            cohort = cohort_of(respelled(other, training.var, design.layer), design)
            _refuse_other_ids(training.genes, cohort.genes, match_genes(training.genes, cohort.genes) >= 0)
        except InputError as error:
            raise InputError(f"The external cohort {name}: {error}") from error
        if len(cohort) < FEWEST_TO_RESCALE:
            raise InputError(
                f"{name} has {len(cohort)} usable patients; an external cohort needs {FEWEST_TO_RESCALE}."
            )
        cohorts[str(name)] = cohort
    everyone = {"the training cohort": training, **cohorts}
    if not mix_endpoints:
        refuse_mixed_endpoints({name: cohort.design.outcome_name for name, cohort in everyone.items()})
    refuse_shared_patients(everyone)
    return cohorts


def refuse_shared_patients(cohorts: Mapping[str, Cohort]) -> None:
    for (first, a), (second, b) in combinations(cohorts.items(), 2):
        if shared := shared_patients(a, b):
            raise InputError(
                f"{len(shared)} patients of {second} are also in {first} ({some(shared)}), so the two are "
                "not independent. Remove them from one."
            )
