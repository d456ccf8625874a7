from typing import Any

from anndata import AnnData

from pancfs._utils.files import PathLike
from pancfs._utils.parallel import workers
from pancfs._utils.seeds import Rng, resolve_seed
from pancfs.results.storage import writable
from pancfs.signature.recipe import Recipe
from pancfs.tl._recipe import check_counts, cohort_of, store_ranking, with_gene_order


def select(
    adata: AnnData,
    *,
    method: str = "gated",
    groupby: str | None = None,
    reference: str | None = None,
    n_genes: int | None = None,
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
    key_added: str = "ranking",
    copy: bool = False,
    **settings: Any,
) -> AnnData | None:
    """Rank the genes by how much they say about survival, or about class labels.

    Parameters
    ----------
    adata
        Samples × genes, in any units.
    method
        ``gated``, ``selection_layer``, ``wavelet_cnn``, ``swt_cnn``, ``lasso`` or ``univariate``.
    groupby, reference
        An ``obs`` column of class labels, and the class that directions are relative to. Without them the
        outcome is survival.
    n_genes
        The size of the model behind ``in_signature`` and ``frequency``; 10 by default.
    n_permutations
        Give each gene a ``qvalue`` from this many refits on shuffled outcomes. 100 is usually enough.
    n_resamples
        Give each gene the ``frequency`` with which it is chosen in this many refits on 80% of the patients.
    time_key, event_key
        The ``obs`` columns of the follow-up in days and the event.
    batch_key
        An ``obs`` column of cohorts, each with its own scaling and baseline hazard. ``pp.combine`` sets it.
    layer, mask_var
        The layer to use, and the genes to keep to: a boolean array or ``var`` column.
    rng
        The seed, or a Generator to draw it from.
    n_jobs, client, checkpoint
        Where the work runs, and where finished tasks are kept: see :func:`pancfs.workers`.
    settings
        The method's own, such as ``trials`` for ``selection_layer``: see :mod:`pancfs.selectors`.

    Returns
    -------
    The copy, if ``copy``. Writes ``uns[key_added]``:

    ``table``
        The genes that passed the filter, best first, as :func:`pancfs.get.ranking` gives them: ``score``,
        ``direction`` (1: higher with worse survival, or in the second class), ``rank``, ``in_signature``
        and the method's own columns.
    ``flow``, ``classes``, ``params``
        What was left out and why, the classes in order, and the settings.
    """
    adata = writable(adata, copy=copy)
    check_counts(n_permutations=n_permutations, n_resamples=n_resamples)
    recipe = Recipe(
        method,
        n_genes=n_genes,
        seed=resolve_seed(rng),
        settings=with_gene_order(adata, settings),
        calibrate=False,
    )
    cohort, source = cohort_of(
        adata,
        groupby=groupby,
        reference=reference,
        time_key=time_key,
        event_key=event_key,
        batch_key=batch_key,
        layer=layer,
        mask_var=mask_var,
    )
    with workers(n_jobs, client=client, checkpoint=checkpoint):
        recipe.fit(cohort)
        store_ranking(
            adata, key_added, recipe, cohort, source, n_permutations=n_permutations, n_resamples=n_resamples
        )
    return adata if copy else None
