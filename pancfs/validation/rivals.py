"""The recipes that a signature is compared with."""

from collections.abc import Mapping, Sequence

import pandas as pd

from pancfs import r
from pancfs._utils.errors import InputError, some
from pancfs._utils.progress import log
from pancfs.data.cohort import Cohort
from pancfs.data.genes import match_genes
from pancfs.selectors.gene_list import PUBLISHED
from pancfs.signature.recipe import Recipe
from pancfs.validation.crossval import NO_GENES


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
        baselines = ["lasso"]
        if not r.has("glmnet"):
            baselines, skipped["lasso"] = (
                [],
                "it needs R with glmnet (pancfs doctor says how to install them)",
            )
    names = [name for name in baselines if name != recipe.method]
    rivals = {name: Recipe(name, seed=seed, calibrate=False) for name in names if name not in PUBLISHED}
    if taken := gene_lists.keys() & {recipe.method, *names, NO_GENES, "clinical", "combined"}:
        raise InputError(f"A gene list can't be named {some(taken)}: a model has that name.")
    for name, listed in {**{it: PUBLISHED[it] for it in names if it in PUBLISHED}, **gene_lists}.items():
        genes = pd.Index([listed] if isinstance(listed, str) else list(listed)).unique()
        absent = match_genes(genes, cohort.genes) < 0
        if absent.all():
            skipped[name] = f"none of its {len(genes)} genes is among those analysed"
            continue
        if absent.any():
            log.info("%s is refitted without %s, which the data lack.", name, some(genes[absent]))
        rivals[str(name)] = Recipe("gene_list", seed=seed, settings={"genes": list(genes)}, calibrate=False)
    for name, reason in skipped.items():
        log.info("Not compared with %s: %s.", name, reason)
    for rival in rivals.values():
        rival.selector()  # fails now, rather than after the long work
    return rivals, pd.DataFrame(list(skipped.items()), columns=["method", "reason"])
