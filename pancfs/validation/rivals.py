"""The recipes that a signature is compared with."""

from collections.abc import Mapping, Sequence

import pandas as pd
from sklearn.base import clone

from pancfs import r
from pancfs._utils.errors import InputError, some
from pancfs._utils.progress import log
from pancfs.data.cohort import Cohort
from pancfs.data.gene_ids import differing_kinds
from pancfs.data.genes import match_genes
from pancfs.omics.gene_matching import spelled_as
from pancfs.selectors.gene_list import PUBLISHED
from pancfs.signature.methods import DEFAULT_BASELINE, method_named
from pancfs.signature.recipe import Recipe
from pancfs.validation.predictions import CLINICAL, COMBINED, NO_GENES, NO_PRIOR


def rivals_of(
    recipe: Recipe,
    cohort: Cohort,
    baselines: Sequence[str] | None,
    gene_lists: Mapping[str, Sequence[str]],
    seed: int,
) -> tuple[dict[str, Recipe], pd.DataFrame]:
    """The rivals that can run, and the reason for each that can't."""
    skipped = {}
    if baselines is None:
        baselines = [DEFAULT_BASELINE]
        if not r.has(*(packages := method_named(DEFAULT_BASELINE).selector_class.r_packages)):
            baselines = []
            skipped[DEFAULT_BASELINE] = (
                f"it needs R with {some(packages)} (pancfs doctor says how to install them)"
            )
    names = [name for name in baselines if name != recipe.method]
    rivals = {
        name: Recipe(name, seed=seed, adjust_for=recipe.adjust_for, calibrate=False)
        for name in names
        if name not in PUBLISHED
    }
    if recipe.prior is not None:
        rivals[NO_PRIOR] = clone(recipe).set_params(prior=None, calibrate=False, sizes=())
    if taken := gene_lists.keys() & {recipe.method, *names, NO_GENES, NO_PRIOR, CLINICAL, COMBINED}:
        raise InputError(f"A gene list can't be named {some(taken)}: a model has that name.")
    published = {name: PUBLISHED[name] for name in names if name in PUBLISHED}
    for name, listed in {**published, **gene_lists}.items():
        genes = pd.Index([listed] if isinstance(listed, str) else list(listed)).unique()
        genes = spelled_as(genes, cohort.var)
        absent = match_genes(genes, cohort.genes) < 0
        if absent.all():
            skipped[name] = f"none of its {len(genes)} genes is among those analysed"
            if kinds := differing_kinds(genes, cohort.genes):
                skipped[name] += f".{kinds.removesuffix('.')}"
            continue
        if absent.any():
            log.info("%s is refitted without %s, which the data lack.", name, some(genes[absent]))
        rivals[str(name)] = Recipe("gene_list", seed=seed, settings={"genes": list(genes)}, calibrate=False)
    for name, reason in skipped.items():
        log.info("Not compared with %s: %s.", name, reason)
    for rival in rivals.values():
        rival.selector()  # fails now, rather than after the long work
    return rivals, pd.DataFrame(list(skipped.items()), columns=["method", "reason"])
