from collections.abc import Sequence
from typing import TYPE_CHECKING

from anndata import AnnData

from pancfs._utils.files import PathLike
from pancfs._utils.options import takes
from pancfs._utils.parallel import workers
from pancfs._utils.seeds import Rng, resolve_seed
from pancfs.data.design import DataOptions, Design
from pancfs.io.prior import Prior
from pancfs.results.base import check_free
from pancfs.results.storage import writable
from pancfs.signature.methods import DEFAULT_METHOD
from pancfs.signature.recipe import Recipe
from pancfs.tl._recipe import check_counts, cohort_for, complete, ranking_of, split_options

if TYPE_CHECKING:
    from distributed import Client


@takes(DataOptions)
def select(
    adata: AnnData,
    *,
    method: str = DEFAULT_METHOD,
    groupby: str | None = None,
    reference: str | None = None,
    n_genes: int | None = None,
    prior: Prior | None = None,
    adjust_for: str | Sequence[str] | None = None,
    n_permutations: int = 0,
    n_resamples: int = 0,
    rng: Rng = 0,
    n_jobs: int | None = None,
    client: "Client | None" = None,
    checkpoint: PathLike | None = None,
    key_added: str = "ranking",
    copy: bool = False,
    **settings: object,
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
        How many genes count as chosen, for the columns ``in_signature`` and ``frequency``; 10 by default.
    prior
        Outside evidence, by name. Each source is a cohort with survival, z statistics by gene (a Series, a
        table or its file, positive for worse survival) or a TCGA project's name.
    adjust_for
        ``obs`` columns, such as stage and age. Genes are chosen for what they add to these.
    n_permutations
        Give each gene a ``qvalue`` from this many refits on shuffled outcomes. 100 is usually enough.
    n_resamples
        Give each gene the ``frequency`` with which it is chosen in this many refits on 80% of the patients.
    key_added
        The name under which the result is stored in ``uns``.
    copy
        Return a changed copy, and leave ``adata`` as it is.
    {DataOptions}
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

    Examples
    --------
    >>> adata = pf.datasets.simulate(n_tumors=100, n_genes=200)
    >>> pf.tl.select(adata)
    >>> pf.get.ranking(adata).head()
    """
    adata = writable(adata, copy=copy)
    check_counts(n_permutations=n_permutations, n_resamples=n_resamples)
    check_free(adata, key_added)
    options, settings = split_options(adata, settings)
    recipe = Recipe(method, n_genes=n_genes, seed=resolve_seed(rng), settings=settings, calibrate=False)
    design = Design.resolve(adata, groupby=groupby, reference=reference, **options)
    cohort = cohort_for(recipe, adata, design)
    complete(recipe, cohort, prior, adjust_for)
    with workers(n_jobs, client=client, checkpoint=checkpoint):
        ranking_of(recipe.fit(cohort), cohort, n_permutations, n_resamples).store(adata, key_added)
    return adata if copy else None
