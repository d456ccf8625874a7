from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from anndata import AnnData

from pancfs import get
from pancfs._utils.errors import InputError, warn
from pancfs._utils.files import PathLike
from pancfs._utils.parallel import workers
from pancfs._utils.seeds import Rng, resolve_seed
from pancfs.data.cohort import Cohort
from pancfs.data.flow import flow_table
from pancfs.data.folds import Fold, cohort_folds, given_folds, random_folds, require_events
from pancfs.results.storage import digest, store, stored, writable
from pancfs.signature.file import to_json
from pancfs.signature.recipe import SIZES, Recipe, Size
from pancfs.tl._recipe import (
    check_counts,
    cohort_of,
    fingerprint,
    recipe_params,
    stored_recipe,
    with_gene_order,
)
from pancfs.validation.clinical import check_covariates
from pancfs.validation.crossval import Job, stack
from pancfs.validation.evaluation import Final, evaluate, final_models
from pancfs.validation.external import external_cohorts, keep_measurable
from pancfs.validation.predictions import HELD_OUT
from pancfs.validation.rivals import rivals_of

_SOURCE: dict[str, Any] = {"time_key": "time", "event_key": "event", "batch_key": None, "layer": None}


def validate(
    adata: AnnData,
    *,
    baselines: Sequence[str] | None = None,
    gene_lists: Mapping[str, Sequence[str]] | None = None,
    covariates: Sequence[str] = (),
    external: Mapping[str, AnnData] | None = None,
    cv: Any = None,
    n_random: int = 0,
    n_permutations: int = 0,
    calibration: bool | None = None,
    shortcuts: bool = True,
    key: str = "signature",
    method: str | None = None,
    n_genes: Size = None,
    groupby: str | None = None,
    reference: str | None = None,
    time_key: str | None = None,
    event_key: str | None = None,
    batch_key: str | None = None,
    layer: str | None = None,
    mask_var: Any = None,
    rng: Rng = 0,
    n_jobs: int | None = None,
    client: Any = None,
    checkpoint: PathLike | None = None,
    key_added: str = "validation",
    copy: bool = False,
    **settings: Any,
) -> AnnData | None:
    """Refit the whole recipe in each fold, and measure it on the patients that the fold left out.

    The recipe is the one that :func:`signature` stored under ``key``. Without one, or where ``method``,
    ``n_genes``, ``groupby``, ``mask_var`` or a setting is given, it is made from those options as in
    :func:`select`, which also describes the options not listed here.

    Parameters
    ----------
    baselines
        Rivals on the same folds: methods, or the published lists ``"mori2021"`` and ``"tang2021"``. The
        default is LASSO where R has glmnet; a baseline that is named must be able to run.
    gene_lists
        Further rivals by name: gene lists, refitted by ridge Cox in each fold.
    covariates
        ``obs`` columns for a ``clinical`` model, and for one ``combined`` with the signature.
    external
        Other cohorts by name. Each is scaled within itself and scored by the frozen models.
    cv
        A scikit-learn splitter, (train, test) pairs of row positions, or ``"cohorts"``. The default is
        5 folds × 2, stratified by event and grouped by patient; for pooled cohorts, ``"cohorts"``,
        which leaves out one at a time.
    n_random
        How many random signatures of the same size to refit on the same folds.
    n_permutations
        How many times to validate the whole recipe on shuffled outcomes, for a permutation p.
    calibration
        Also fit survival probabilities inside each fold, which takes five more fits in each, and give their
        calibration slope and Brier score. On by default for ``gated``, and always with ``covariates``.
    shortcuts
        Let a costly method run fewer trials or repeats in each fold, as ``params["fold_settings"]`` records.

    Returns
    -------
    The copy, if ``copy``. Writes ``obs["held_out_risk"]`` (the mean out-of-fold score; under another
    ``key_added``, ``f"{key_added}_risk"``) and ``uns[key_added]``:

    ``table``, ``differences``
        Every figure with its 95% interval, and the paired differences from the rivals: see
        :func:`pancfs.get.validation` and :func:`pancfs.get.differences`.
    ``scores``
        Each model's prediction for each patient, by cohort, repeat and fold.
    ``chosen``, ``genes``
        The genes of each fold's model, and of each model fitted on all patients.
    ``sizes``, ``nulls``
        The held-out C by signature size (``gated`` only), and the ``draws`` and ``pvalue`` of each null.
    ``skipped``, ``flow``, ``params``
        The comparisons that could not run and why, the samples left out, and the settings.
    """
    adata = writable(adata, copy=copy)
    check_counts(n_random=n_random, n_permutations=n_permutations)
    seed, covariates, external = resolve_seed(rng), _names(covariates), _named(external)
    if groupby is not None and (covariates or external or gene_lists or n_random or calibration):
        raise InputError(
            "covariates, external, gene_lists, n_random and calibration need survival, not groupby."
        )
    if groupby is not None and isinstance(mask_var, str) and mask_var == "key_gene":
        _refuse_own_labels(adata, groupby)

    fresh = settings or any(it is not None for it in (method, n_genes, groupby, mask_var))
    if fresh or (key == "signature" and key not in adata.uns):
        saved, source = None, _SOURCE
        settings = with_gene_order(adata, settings)
        recipe = Recipe(method or "gated", n_genes=n_genes, seed=seed, settings=settings)
    else:
        saved = stored(adata, key, "pf.tl.signature")
        recipe, source = stored_recipe(saved["params"]), {name: saved["params"].get(name) for name in _SOURCE}
        mask_var = adata.var_names.isin(saved["candidates"]) if "candidates" in saved else None
    given = zip(_SOURCE, (time_key, event_key, batch_key, layer), strict=True)
    source = source | {name: value for name, value in given if value is not None}
    cohort, source = cohort_of(adata, groupby=groupby, reference=reference, mask_var=mask_var, **source)
    require_events(cohort)
    if covariates:
        check_covariates(cohort, covariates)
    others = external_cohorts(cohort, external, time_key=source["time_key"], event_key=source["event_key"])
    shared = keep_measurable(cohort, external)
    if saved is None:
        cohort = shared
    folds, left_out = _folds(cohort, cv, source["batch_key"], adata.n_obs, seed)

    quick = recipe.selector().quick
    calibrate = bool(covariates) or (groupby is None and (quick if calibration is None else calibration))
    recipe.set_params(calibrate=calibrate, sizes=SIZES if quick else (), shortcuts=shortcuts)
    rivals, skipped = rivals_of(
        recipe, cohort, None if baselines is None else _names(baselines), gene_lists or {}, seed
    )
    with workers(n_jobs, client=client, checkpoint=checkpoint):
        if saved is not None and saved["fingerprint"] == fingerprint(cohort):
            signature = get.signature(adata, key)
            finals: dict[str, Final] = {recipe.method: (signature.model, signature.calibration)}
        else:
            if saved is not None:
                warn("The data differ from those of the stored signature, so its recipe is fitted afresh.")
            whole = recipe if groupby is None else recipe.for_fold("all")  # for the apparent AUC alone
            finals, saved = final_models({recipe.method: whole}, cohort), None
        result = evaluate(
            [Job(recipe.method, recipe, covariates), *(Job(*rival) for rival in rivals.items())],
            finals | final_models(rivals, shared),
            cohort,
            folds,
            external=others,
            left_out=left_out,
            n_random=n_random,
            n_permutations=n_permutations,
            seed=seed,
        )

    params = {
        **recipe_params(recipe),
        **source,
        "fold_seed": seed,
        "fold_settings": to_json(recipe.for_fold().settings),
        "n_folds": len(folds),
        "n_repeats": folds[-1].repeat + 1,
        "left_out": left_out,
        "covariates": covariates,
        "external": list(others),
        "classes": getattr(cohort.outcome, "names", None),
        "signature_key": None if saved is None else key,
        "signature_digest": None if saved is None else digest(saved["json"]),
    }
    flow = stack(
        [flow_table(it.flow).assign(cohort=name) for name, it in {HELD_OUT: cohort, **others}.items()]
    )
    store(adata, key_added, params=params, flow=flow, skipped=skipped, **result)
    if groupby is None:
        ours = result["scores"].query("method == @recipe.method and cohort == @HELD_OUT")
        column = "held_out_risk" if key_added == "validation" else f"{key_added}_risk"
        adata.obs[column] = ours.groupby("sample")["score"].mean().reindex(adata.obs_names)
    return adata if copy else None


def _names(names: str | Sequence[str] | None) -> list[str]:
    return [names] if isinstance(names, str) else list(dict.fromkeys(names if names is not None else ()))


def _named(external: Any) -> Mapping[str, AnnData]:
    external = {} if external is None else external
    if not isinstance(external, Mapping) or not all(isinstance(it, AnnData) for it in external.values()):
        raise InputError('external must name each AnnData, as in external={"ICGC": other}.')
    return external


def _refuse_own_labels(adata: AnnData, groupby: str) -> None:
    if adata.uns.get("deg", {}).get("params", {}).get("groupby") == groupby:
        raise InputError(
            f"The key genes were chosen by {groupby!r} on all samples, so they can't be validated on it."
        )


def _folds(
    cohort: Cohort, cv: Any, batch_key: str | None, n_obs: int, seed: int
) -> tuple[list[Fold], list[str]]:
    """The folds and, where each is a whole cohort, their names."""
    pooled = batch_key is not None and np.ptp(cohort.survival.strata) > 0
    if (cv is None and pooled) or (isinstance(cv, str) and cv == "cohorts"):
        folds = cohort_folds(cohort)
        return folds, [str(cohort.obs[batch_key].iloc[fold.test[0]]) for fold in folds]
    return (random_folds(cohort, seed) if cv is None else given_folds(cohort, cv, n_obs)), []
