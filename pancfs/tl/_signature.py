from collections.abc import Iterable, Sequence
from typing import Any

from anndata import AnnData

from pancfs._utils.files import PathLike
from pancfs._utils.parallel import workers
from pancfs._utils.progress import log
from pancfs._utils.seeds import Rng, resolve_seed
from pancfs.data.flow import flow_table
from pancfs.data.folds import require_events
from pancfs.results.storage import store, writable
from pancfs.signature.recipe import Recipe, Size
from pancfs.tl._recipe import (
    check_counts,
    cohort_of,
    fingerprint,
    recipe_params,
    store_ranking,
    with_gene_order,
)
from pancfs.validation.external import keep_measurable
from pancfs.validation.stability import stand_ins


def signature(
    adata: AnnData,
    *,
    method: str = "gated",
    n_genes: Size = None,
    measurable_in: AnnData | Sequence[AnnData | Iterable[str]] = (),
    n_permutations: int = 0,
    n_resamples: int = 0,
    time_key: str = "time",
    event_key: str = "event",
    batch_key: str | None = None,
    layer: str | None = None,
    mask_var: Any = None,
    rng: Rng = 0,
    n_jobs: int | None = None,
    client: Any = None,
    checkpoint: PathLike | None = None,
    key_added: str = "signature",
    copy: bool = False,
    **settings: Any,
) -> AnnData | None:
    """Fit a short prognostic signature, and store its recipe for :func:`validate`.

    The options not listed here are those of :func:`select`.

    Parameters
    ----------
    n_genes
        The most genes, or ``"auto"`` to choose between 1 and 30 by inner cross-validation. The default is 10,
        except that ``lasso`` and ``gene_list`` keep all of theirs.
    measurable_in
        Other cohorts, or lists of gene names. The signature keeps to genes that all of them measure.
    mask_var
        The genes to choose from. Validation takes the mask as given, so it must not come from survival.

    Returns
    -------
    The copy, if ``copy``. Writes:

    ``uns[key_added]``
        The signature as ``json`` (see :func:`pancfs.get.signature`), the ``stand_ins`` of its genes, the
        ``flow`` of samples and genes, and the recipe: ``params`` and the ``candidates`` that it was kept to.
    ``uns["ranking"]``
        The ranking, as :func:`select` writes it. Under another ``key_added`` it is
        ``f"{key_added}_ranking"``.
    """
    adata = writable(adata, copy=copy)
    check_counts(n_permutations=n_permutations, n_resamples=n_resamples)
    recipe = Recipe(
        method, n_genes=n_genes, seed=resolve_seed(rng), settings=with_gene_order(adata, settings)
    )
    cohort, source = cohort_of(
        adata, time_key=time_key, event_key=event_key, batch_key=batch_key, layer=layer, mask_var=mask_var
    )
    cohort = keep_measurable(cohort, measurable_in)
    require_events(cohort)
    ranking_key = "ranking" if key_added == "signature" else f"{key_added}_ranking"
    with workers(n_jobs, client=client, checkpoint=checkpoint):
        recipe.fit(cohort)
        store_ranking(
            adata, ranking_key, recipe, cohort, source, n_permutations=n_permutations, n_resamples=n_resamples
        )
    if not len(recipe.model_.genes):
        log.warning("%s selected none of the %s genes.", method, f"{len(recipe.selector_.genes_):,}")
    store(
        adata,
        key_added,
        params={**recipe_params(recipe), **source, "ranking_key": ranking_key},
        json=recipe.signature_.to_json(),
        stand_ins=stand_ins(cohort, recipe.model_.genes),
        flow=flow_table(recipe.flow_),
        candidates=cohort.genes.to_numpy(object) if len(cohort.genes) < adata.n_vars else None,
        fingerprint=fingerprint(cohort),
    )
    return adata if copy else None
