from collections.abc import Mapping, Sequence
from dataclasses import replace
from numbers import Integral
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from anndata import AnnData
from sklearn.base import clone

from pancfs._utils.errors import InputError, warn
from pancfs._utils.files import PathLike
from pancfs._utils.options import takes
from pancfs._utils.parallel import workers
from pancfs._utils.seeds import Rng, resolve_seed
from pancfs.data.cohort import Cohort
from pancfs.data.covariates import as_list, merged_levels
from pancfs.data.design import DataOptions, Design
from pancfs.data.filtering import usable_genes
from pancfs.data.flow import flow_table
from pancfs.data.folds import (
    FEW_REPEATS,
    N_REPEATS,
    Fold,
    GivenFolds,
    can_leave_out_cohorts,
    cohort_folds,
    given_folds,
    random_folds,
    require_events,
)
from pancfs.io.prior import Prior
from pancfs.results import unversioned
from pancfs.results.base import check_free
from pancfs.results.fingerprint import Fingerprint
from pancfs.results.kinds import (
    FittedSignature,
)
from pancfs.results.origin import refuse_chosen_genes
from pancfs.results.storage import writable
from pancfs.results.validation import Validation
from pancfs.signature.file import to_json
from pancfs.signature.formula import Formula
from pancfs.signature.methods import method_named
from pancfs.signature.recipe import SIZES, Recipe, Size
from pancfs.tl._questions import GivenPrograms, questions_for
from pancfs.tl._recipe import (
    check_counts,
    cohort_for,
    complete,
    offered_genes,
    recipe_params,
    split_options,
    stored_recipe,
)
from pancfs.validation.clinical import with_columns
from pancfs.validation.crossval import Job, stack
from pancfs.validation.evaluation import Others, evaluate
from pancfs.validation.external import external_cohorts, keep_measurable
from pancfs.validation.finished import Final, final_models, frozen_risks, with_clinical
from pancfs.validation.outside import refuse_own_patients
from pancfs.validation.predictions import HELD_OUT
from pancfs.validation.preselection import looks_preselected
from pancfs.validation.rivals import GeneList, lists_of, named_lists, refuse_fitted_on, rivals_of
from pancfs.validation.scrutiny import Questions

if TYPE_CHECKING:
    from distributed import Client

MOST_REPEATS = 100


@takes(DataOptions)
def validate(
    adata: AnnData,
    *,
    baselines: Sequence[str] | None = None,
    gene_lists: Mapping[str, GeneList] | None = None,
    covariates: Sequence[str] = (),
    subgroups: Sequence[str] | None = None,
    programs: GivenPrograms | None = None,
    horizons: Sequence[float] | None = None,
    external: Mapping[str, AnnData] | None = None,
    cv: GivenFolds | None = None,
    n_repeats: int | None = None,
    n_random: int = 0,
    n_permutations: int = 0,
    calibration: bool | None = None,
    shortcuts: bool = True,
    mix_endpoints: bool = False,
    independent_genes: bool = False,
    key: str = "signature",
    method: str | None = None,
    n_genes: Size = None,
    prior: Prior | None = None,
    adjust_for: str | Sequence[str] | None = None,
    groupby: str | None = None,
    reference: str | None = None,
    rng: Rng = 0,
    n_jobs: int | None = None,
    client: "Client | None" = None,
    checkpoint: PathLike | None = None,
    key_added: str = "validation",
    copy: bool = False,
    **settings: object,
) -> AnnData | None:
    """Refit the whole recipe in each fold, and measure it on the patients that the fold left out.

    The recipe and its data are those that :func:`signature` stored under ``key``, or else the defaults.
    ``method``, ``n_genes``, ``groupby``, a setting or a data option changes that one thing, as in
    :func:`select`. Another ``method`` starts from its own default settings.

    The options not listed here are those of :func:`signature`.

    Parameters
    ----------
    baselines
        Comparators on the same folds: methods, the published lists ``"mori2021"`` and ``"tang2021"``, or the
        formulas ``"moffitt2015"`` and ``"proliferation"``. The default is LASSO where R has glmnet; a
        baseline that is named must be able to run.
    gene_lists
        Further comparators by name: genes, which are refitted by ridge Cox in each fold; or weights by gene
        or a ``Signature``, which are not. One with under half of its genes measured is skipped.
    covariates
        ``obs`` columns for a ``clinical`` model, and for one ``combined`` with the signature. By
        default, those of the stored signature or of ``adjust_for``.
    subgroups
        ``obs`` columns, such as a treatment, in whose levels the score is tested. By default, the covariates.
    programs
        Known biology, to test whether the score adds anything to it: ``"moffitt2015"`` and
        ``"proliferation"`` (the default), GMT files and ``obs`` columns; or a dict of gene lists or of
        weights by gene.
    horizons
        The times, in years, at which AUC and predicted chances are judged. By default three that suit the
        follow-up: 0.5, 1 and 2 in pancreatic cancer.
    external
        Other cohorts by name. Each is scaled within itself and scored by the finished models. One on the
        signature's scale is also scored as single patients would be, under the method ``"frozen"``.
    cv
        A scikit-learn splitter, (train, test) pairs of row positions, or ``"cohorts"``. The default is
        5 folds, stratified by event and grouped by patient; for pooled cohorts, ``"cohorts"``,
        which leaves out one at a time.
    n_repeats
        How often the default folds are drawn: 10 times for a fast method, and else twice. Slow comparators,
        calibration, clinical models and chance comparisons use the first two repeats.
    n_random
        How many random signatures of the same size to refit on the same folds, and to test externally.
    n_permutations
        How many times to validate the whole recipe on shuffled outcomes, for a permutation p.
    calibration
        Also fit survival probabilities inside each fold, which takes five more fits in each, and give their
        calibration slope and Brier score. On by default for ``gated``, and always with ``covariates``.
    shortcuts
        Let a costly method run fewer trials or repeats in each fold than its default, unless their number
        was given. ``params["fold_settings"]`` records what ran.
    mix_endpoints
        Allow an external cohort whose endpoint is another one. Every output then names both.
    independent_genes
        State that the given genes were chosen without these patients' outcomes, though they match the top
        of a stored result.
    key
        The ``key_added`` of :func:`signature`, whose recipe is tested.
    {DataOptions}

    Returns
    -------
    The copy, if ``copy``. Writes ``obs["held_out_risk"]`` (the mean out-of-fold score; under another
    ``key_added``, ``f"{key_added}_risk"``) and ``uns[key_added]``:

    ``table``, ``differences``
        Every estimate with its 95% interval, and the paired differences from the comparators: see
        :func:`pancfs.get.validation` and :func:`pancfs.get.differences`.
    ``independence``, ``subgroups``, ``programs``, ``groups``
        By cohort: see :func:`pancfs.get.independence`, :func:`pancfs.get.subgroups`,
        :func:`pancfs.get.programs` and :func:`pancfs.get.risk_groups`.
    ``scores``
        Each model's prediction for each patient, by cohort, repeat and fold.
    ``chosen``, ``genes``
        The genes of each fold's model, and of each model fitted on all patients.
    ``sizes``, ``nulls``
        The held-out C by signature size (``gated`` only), and the ``draws`` and ``pvalue`` of each null.
    ``batches``
        Each batch or centre that explains both the score and survival, with the held-out C inside its levels.
    ``coverage``
        How many of each gene list's genes were ``measured``.
    ``skipped``, ``flow``, ``params``
        The comparisons that could not run and why, the samples left out, and the settings.

    Examples
    --------
    With ``adata`` from the example of :func:`pancfs.tl.signature`:

    >>> other = pf.datasets.simulate(n_tumors=100, n_genes=200, rng=1)
    >>> pf.tl.validate(
    ...     adata,
    ...     external={"second cohort": other},
    ...     baselines=["univariate"],
    ...     covariates=["age", "stage"],
    ...     programs={"first genes": list(adata.var_names[:10])},
    ...     horizons=[1],
    ...     n_repeats=1,  # for a paper, keep the default
    ...     n_random=20,
    ... )
    >>> pf.get.validation(adata)
    """
    adata = writable(adata, copy=copy)
    check_counts(n_random=n_random, n_permutations=n_permutations)
    seed, covariates, external = resolve_seed(rng), as_list(covariates), _named(external)
    gene_lists = named_lists(gene_lists)
    asked = any(option is not None for option in (subgroups, programs, horizons))
    if groupby is not None and any((asked, covariates, external, gene_lists, n_random, calibration)):
        raise InputError(
            "covariates, subgroups, programs, horizons, external, gene_lists, n_random and calibration need "
            "survival, not groupby."
        )
    risk_column = "obs/held_out_risk" if key_added == "validation" else f"obs/{key_added}_risk"
    check_free(adata, key_added, [] if groupby else [risk_column])

    options, settings = split_options(adata, settings)
    saved = (
        FittedSignature.load(adata, key) if key != "signature" or FittedSignature.is_in(adata, key) else None
    )
    recipe = _recipe(saved, method, n_genes, settings, seed)
    base = saved.design if saved else None
    if saved and base and method_named(saved.params["method"]).given_genes:
        base = replace(base, chosen_by=None)  # that was said of its list, which may have been changed
    cohort = cohort_for(
        recipe, adata, Design.resolve(adata, base, groupby=groupby, reference=reference, **options)
    )
    require_events(cohort)
    complete(recipe, cohort, prior, adjust_for)
    if not covariates and groupby is None and saved and saved.signature.clinical:
        covariates = saved.signature.clinical.covariates
    covariates = covariates or list(recipe.adjust_for)
    questions = Questions()
    if groupby is None:
        questions = questions_for(cohort, horizons, covariates, subgroups, programs)
        refuse_fitted_on(cohort, gene_lists)
    offered = offered_genes(recipe, cohort)
    if not independent_genes:
        refuse_chosen_genes(adata, cohort, {"The genes to validate": offered, **_gene_lists(gene_lists)})
    others = external_cohorts(cohort, external, mix_endpoints=mix_endpoints)
    others = {name: with_columns(other, questions.columns) for name, other in others.items()}
    for name, other in others.items():
        refuse_fitted_on(other, gene_lists)
        if recipe.prior is not None:
            refuse_own_patients(recipe.prior, other, name)

    if saved is not None and (prior is not None or (covariates and saved.out_of_fold is None)):
        saved = None
    if saved is not None and not _is_of(saved, recipe, adata, cohort):
        saved = None
    shared = keep_measurable(cohort, external)
    if saved is None:
        cohort = shared
    if n_repeats is None:
        n_repeats = N_REPEATS if method_named(recipe.method).fast else FEW_REPEATS
    elif cv is not None or not _is_repeat_count(n_repeats):
        raise InputError(f"n_repeats must be a whole number from 1 to {MOST_REPEATS}, and can't go with cv.")
    folds, left_out = _folds(cohort, cv, adata.n_obs, seed, n_repeats)
    quick = method_named(recipe.method).quick
    calibrate = bool(covariates) or (groupby is None and (quick if calibration is None else calibration))
    recipe.set_params(calibrate=calibrate, sizes=SIZES if quick else (), shortcuts=shortcuts)
    rivals = rivals_of(recipe, shared, None if baselines is None else as_list(baselines), gene_lists, seed)
    ours = Job(recipe.method, recipe, covariates, questions.horizons)

    with workers(n_jobs, client=client, checkpoint=checkpoint):
        if saved is not None:
            final = Final.of(with_clinical(saved.signature, cohort, covariates, saved.out_of_fold))
        else:
            whole = recipe if groupby is None else recipe.for_fold("all")  # for the apparent AUC alone
            if others:  # only a whole signature knows its scale, which theirs must be checked against
                whole = clone(whole).set_params(calibrate=True)
            final = final_models([ours._replace(recipe=whole)], cohort)[ours.name]
        frozen: dict[str, np.ndarray] = {}
        not_frozen: list[str] = []
        if final.signature is not None:
            pairs = zip(external.values(), others.values(), strict=True)
            frozen, not_frozen = frozen_risks(final.signature, dict(zip(others, pairs, strict=True)))
        evidence = evaluate(
            [ours, *rivals.jobs()],
            {ours.name: final} | final_models(rivals.jobs(), shared),
            cohort,
            folds,
            Others(cohorts=others, frozen=frozen, shared=shared),
            questions,
            left_out=left_out,
            n_random=n_random,
            n_permutations=n_permutations,
            seed=seed,
        )

    columns, usable, _ = usable_genes(cohort)
    on_offer = cohort.genes[columns].isin(offered)
    params = {
        **recipe_params(recipe),
        "fold_seed": seed,
        "fold_settings": to_json(recipe.for_fold().settings),
        "n_folds": len(folds),
        "n_repeats": folds[-1].repeat + 1,
        "n_candidates": int(on_offer.sum()),
        "preselected": looks_preselected(usable if on_offer.all() else usable[:, on_offer], cohort.outcome),
        "left_out": left_out,
        "covariates": covariates,
        "merged_levels": merged_levels(cohort.obs, covariates),
        "external": list(others),
        "external_endpoints": [other.design.outcome_name for other in others.values()],
        "not_frozen": not_frozen,
        "external_covariates": [", ".join(final.covariates_in(other)) for other in others.values()],
        "classes": getattr(cohort.outcome, "names", None),
        "signature_key": None if saved is None else key,
        "signature_digest": None if saved is None else saved.digest,
    }
    flows = [flow_table(each.flow).assign(cohort=name) for name, each in {HELD_OUT: cohort, **others}.items()]
    result = Validation(
        params=params,
        design=cohort.design,
        fingerprint=Fingerprint.of(cohort, questions.columns),
        flow=stack(flows),
        skipped=rivals.skipped,
        coverage=rivals.coverage,
        **evidence,
    )
    also = {}
    if groupby is None:
        also[risk_column] = result.rows().groupby("sample")["score"].mean().reindex(adata.obs_names)
    result.store(adata, key_added, also)
    return adata if copy else None


def _named(external: Mapping[str, AnnData] | None) -> Mapping[str, AnnData]:
    external = {} if external is None else external
    if not isinstance(external, Mapping) or not all(isinstance(one, AnnData) for one in external.values()):
        raise InputError('external must name each AnnData, as in external={"ICGC": other}.')
    return external


def _is_repeat_count(count: object) -> bool:
    return isinstance(count, Integral) and not isinstance(count, bool) and 1 <= int(count) <= MOST_REPEATS


def _recipe(
    saved: FittedSignature | None,
    method: str | None,
    n_genes: Size,
    settings: Mapping[str, object],
    seed: int,
) -> Recipe:
    """The stored recipe, with only what is given changed."""
    recipe = Recipe(seed=seed, settings={}) if saved is None else stored_recipe(saved)
    if method not in (None, recipe.method):
        recipe.set_params(
            method=method, settings={}, prior=recipe.prior if method_named(str(method)).borrows else None
        )
    if n_genes is not None:
        recipe.set_params(n_genes=n_genes)
    recipe.set_params(settings={**(recipe.settings or {}), **settings}).selector()
    return recipe


def _is_of(saved: FittedSignature, recipe: Recipe, adata: AnnData, cohort: Cohort) -> bool:
    """Whether the stored signature is what this recipe gives on this cohort."""
    if recipe_params(recipe) != recipe_params(stored_recipe(saved)):
        return False
    assert saved.design is not None
    if saved.design.params() != cohort.design.params() or saved.design.genes != cohort.design.genes:
        return False
    if saved.version == unversioned.VERSION and method_named(recipe.method).retired:
        warn(f"{recipe.method} has changed since this signature was made, so its recipe is fitted afresh.")
        return False
    if saved.is_stale(adata):
        warn("The data differ from those of the stored signature, so its recipe is fitted afresh.")
        return False
    return True


def _gene_lists(gene_lists: Mapping[str, GeneList]) -> dict[str, pd.Index]:
    return {
        f"The genes of {name}": listed.weights.index if isinstance(listed, Formula) else listed
        for name, listed in lists_of("", [], gene_lists).items()
    }


def _folds(
    cohort: Cohort, cv: GivenFolds | None, n_obs: int, seed: int, n_repeats: int
) -> tuple[list[Fold], list[str]]:
    """The folds and, where each is a whole cohort, their names."""
    if (cv is None and can_leave_out_cohorts(cohort)) or (isinstance(cv, str) and cv == "cohorts"):
        folds = cohort_folds(cohort)
        return folds, [str(cohort.obs[cohort.design.batch_key].iloc[fold.test[0]]) for fold in folds]
    return (random_folds(cohort, seed, n_repeats) if cv is None else given_folds(cohort, cv, n_obs)), []
