from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from anndata import AnnData

from pancfs._utils.files import PathLike
from pancfs._utils.options import takes
from pancfs._utils.parallel import workers
from pancfs._utils.progress import log
from pancfs._utils.seeds import Rng, resolve_seed
from pancfs.data.covariates import as_list
from pancfs.data.design import DataOptions, Design
from pancfs.data.folds import require_events
from pancfs.io.prior import Prior
from pancfs.results.base import check_free
from pancfs.results.kinds import FittedSignature
from pancfs.results.storage import writable
from pancfs.signature.methods import DEFAULT_METHOD
from pancfs.signature.recipe import Recipe, Size
from pancfs.tl._recipe import check_counts, cohort_for, complete, ranking_of, recipe_params, split_options
from pancfs.validation.clinical import check_covariates
from pancfs.validation.external import keep_measurable
from pancfs.validation.finished import with_clinical
from pancfs.validation.stability import stand_ins

if TYPE_CHECKING:
    from distributed import Client


@takes(DataOptions)
def signature(
    adata: AnnData,
    *,
    method: str = DEFAULT_METHOD,
    n_genes: Size = None,
    prior: Prior | None = None,
    adjust_for: str | Sequence[str] | None = None,
    covariates: str | Sequence[str] | None = None,
    measurable_in: AnnData | Sequence[AnnData | Iterable[str]] = (),
    n_permutations: int = 0,
    n_resamples: int = 0,
    rng: Rng = 0,
    n_jobs: int | None = None,
    client: "Client | None" = None,
    checkpoint: PathLike | None = None,
    key_added: str = "signature",
    copy: bool = False,
    **settings: object,
) -> AnnData | None:
    """Fit a short prognostic signature, and store its recipe for :func:`validate`.

    The options not listed here are those of :func:`select`.

    Parameters
    ----------
    n_genes
        The most genes, or ``"auto"`` to choose between 1 and 30 by inner cross-validation. The default is 10,
        except that ``lasso`` and ``gene_list`` keep all of theirs.
    covariates
        ``obs`` columns for a genes + clinical model, which is saved with the signature. By default, those of
        ``adjust_for``.
    measurable_in
        Other cohorts, or lists of gene names. The signature keeps to genes that all of them measure.
    {DataOptions}

    Returns
    -------
    The copy, if ``copy``. Writes:

    ``uns[key_added]``
        The signature as ``json`` (see :func:`pancfs.get.signature`), the ``stand_ins`` of its genes, the
        ``flow`` of samples and genes, and the recipe: ``params`` and the ``candidates`` that it was kept to.
    ``uns["ranking"]``
        The ranking, as :func:`select` writes it. Under another ``key_added`` it is
        ``f"{key_added}_ranking"``.

    Examples
    --------
    >>> adata = pf.datasets.simulate(n_tumors=100, n_genes=200)
    >>> pf.tl.signature(adata, n_genes=5)
    >>> print(pf.get.signature(adata).formula())
    """
    adata = writable(adata, copy=copy)
    check_counts(n_permutations=n_permutations, n_resamples=n_resamples)
    ranking_key = "ranking" if key_added == "signature" else f"{key_added}_ranking"
    for key in (key_added, ranking_key):
        check_free(adata, key)
    options, settings = split_options(adata, settings)
    recipe = Recipe(method, n_genes=n_genes, seed=resolve_seed(rng), settings=settings)
    cohort = cohort_for(recipe, adata, Design.resolve(adata, **options))
    cohort = keep_measurable(cohort, measurable_in)
    require_events(cohort)
    complete(recipe, cohort, prior, adjust_for)

    covariates = as_list(adjust_for if covariates is None else covariates)
    check_covariates(cohort, covariates)
    with workers(n_jobs, client=client, checkpoint=checkpoint):
        ranking = ranking_of(recipe.fit(cohort), cohort, n_permutations, n_resamples)
    if not len(recipe.model_.genes):
        log.warning("%s selected none of the %s genes.", method, f"{len(recipe.selector_.genes_):,}")
    fitted = with_clinical(recipe.signature_, cohort, covariates, recipe.out_of_fold_)
    fitted = replace(fitted, stand_ins=stand_ins(cohort, recipe.model_.genes))
    ranking.store(adata, ranking_key)
    FittedSignature(
        params={**recipe_params(recipe), "ranking_key": ranking_key},
        design=cohort.design,
        fingerprint=ranking.fingerprint,
        json=fitted.to_json(),
        out_of_fold=recipe.out_of_fold_,
        stand_ins=fitted.stand_ins,
        flow=ranking.flow,
        prior=recipe.prior,
        candidates=cohort.genes.to_numpy(object) if len(cohort.genes) < adata.n_vars else None,
    ).store(adata, key_added)
    return adata if copy else None
