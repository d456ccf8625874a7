"""The recipes and formulas that a signature is compared with."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TypeAlias

import pandas as pd
from pandas.api.types import is_numeric_dtype
from sklearn.base import clone

from pancfs import r
from pancfs._utils.errors import InputError, some
from pancfs._utils.progress import log
from pancfs.data.cohort import Cohort
from pancfs.data.names import as_names
from pancfs.selectors.gene_list import PUBLISHED
from pancfs.signature.formula import Formula, Weights
from pancfs.signature.methods import DEFAULT_BASELINE, method_named
from pancfs.signature.model import Signature
from pancfs.signature.published import PROGRAMS
from pancfs.signature.recipe import Recipe
from pancfs.validation.coverage import Coverage, measured_genes, measured_part, shortfall
from pancfs.validation.crossval import Job
from pancfs.validation.predictions import CLINICAL, COMBINED, FROZEN, NO_GENES, NO_PRIOR

#: Genes to refit, or weights by gene that are never refitted.
GeneList: TypeAlias = Sequence[str] | Weights | Signature
#: The published lists and formulas that ``baselines`` may name.
BUILT_IN = (*PUBLISHED, *PROGRAMS)


@dataclass
class Rivals:
    """The comparators that can run, the reason for each that can't, and how much of each list is measured."""

    recipes: dict[str, Recipe | Formula] = field(default_factory=dict)
    reasons: dict[str, str] = field(default_factory=dict)
    coverages: dict[str, Coverage] = field(default_factory=dict)

    def add_list(self, name: str, listed: pd.Index | Formula, cohort: Cohort, seed: int) -> None:
        recipe: Recipe | Formula
        if isinstance(listed, Formula):
            genes, (recipe, coverage) = listed.weights.index, measured_part(listed, cohort)
        else:
            genes, found = listed, measured_genes(listed, cohort)
            recipe = Recipe("gene_list", seed=seed, settings={"genes": list(found)}, calibrate=False)
            coverage = Coverage(len(found), len(listed))
        self.coverages[name] = coverage
        if coverage.enough:
            self.recipes[name] = recipe
        else:
            self.skip(name, shortfall(coverage, genes, cohort))

    def skip(self, name: str, reason: str) -> None:
        log.info("Not compared with %s: %s.", name, reason)
        self.reasons[name] = reason

    def jobs(self) -> list[Job]:
        return [
            Job(name, recipe, slow=isinstance(recipe, Recipe) and not method_named(recipe.method).fast)
            for name, recipe in self.recipes.items()
        ]

    @property
    def skipped(self) -> pd.DataFrame:
        return pd.DataFrame(list(self.reasons.items()), columns=["method", "reason"])

    @property
    def coverage(self) -> pd.DataFrame:
        rows = [(name, *coverage) for name, coverage in self.coverages.items()]
        return pd.DataFrame(rows, columns=["method", *Coverage._fields]).astype(
            dict.fromkeys(Coverage._fields, int)
        )


def named_lists(gene_lists: Mapping[str, GeneList] | None) -> Mapping[str, GeneList]:
    """The ``gene_lists`` option, checked."""
    gene_lists = {} if gene_lists is None else gene_lists
    if not isinstance(gene_lists, Mapping):
        raise InputError('gene_lists must name each list, as in gene_lists={"mine": ["MET", "AREG"]}.')
    return gene_lists


def genes_or_formula(listed: GeneList, what: str) -> pd.Index | Formula:
    """A list as its genes or, if it has weights, as a formula."""
    if isinstance(listed, Signature):
        return listed.given or Formula(listed.coefficients * listed.model.sd, True)
    if isinstance(listed, Mapping) or (isinstance(listed, pd.Series) and is_numeric_dtype(listed)):
        return Formula.of(listed)
    if not isinstance(listed, Collection) or not len(listed):
        raise InputError(f"{what} needs genes, or a weight for each gene, not {listed!r}.")
    return as_names(pd.Index([listed] if isinstance(listed, str) else list(listed)).unique())


def lists_of(
    method: str, baselines: Sequence[str], gene_lists: Mapping[str, GeneList]
) -> dict[str, pd.Index | Formula]:
    """The built-in and the given lists: each as its genes or, if it has weights, as a formula."""
    if taken := gene_lists.keys() & {method, *baselines, NO_GENES, NO_PRIOR, CLINICAL, COMBINED, FROZEN}:
        raise InputError(f"A gene list can't be named {some(taken)}: a model has that name.")
    lists: dict[str, pd.Index | Formula] = {}
    for name in (name for name in baselines if name in BUILT_IN and name != method):
        lists[name] = Formula.of(name) if name in PROGRAMS else pd.Index(PUBLISHED[name])
    for name, listed in gene_lists.items():
        lists[str(name)] = genes_or_formula(listed, f"The gene list {name!r}")
    return lists


def refuse_fitted_on(cohort: Cohort, signatures: Mapping[str, object]) -> None:
    for name, signature in signatures.items():
        if isinstance(signature, Signature) and signature.was_fitted_on(cohort.survival):
            raise InputError(
                f"{name} was fitted on these same patients, so testing it on them would flatter it. Use "
                "another cohort, or pf.tl.validate (pancfs run), which refits it without the tested patients."
            )


def rivals_of(
    recipe: Recipe,
    cohort: Cohort,
    baselines: Sequence[str] | None,
    gene_lists: Mapping[str, GeneList],
    seed: int,
) -> Rivals:
    rivals = Rivals()
    if baselines is None:
        baselines = [DEFAULT_BASELINE]
        if not r.has(*(packages := method_named(DEFAULT_BASELINE).selector_class.r_packages)):
            baselines = []
            reason = f"it needs R with {some(packages)} (pancfs doctor says how to install them)"
            rivals.skip(DEFAULT_BASELINE, reason)
    for name in baselines:
        if name not in (recipe.method, *BUILT_IN):
            rivals.recipes[name] = rival = Recipe(
                name, seed=seed, adjust_for=recipe.adjust_for, calibrate=False
            )
            rival.selector()  # fails now, rather than after the long work
    if recipe.prior is not None:
        rivals.recipes[NO_PRIOR] = clone(recipe).set_params(prior=None, calibrate=False, sizes=())
    for name, listed in lists_of(recipe.method, baselines, gene_lists).items():
        rivals.add_list(name, listed, cohort, seed)
    return rivals
