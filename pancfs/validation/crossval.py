"""Refitting whole recipes in each fold. A fit sees ``cohort[fold.train]`` and nothing else."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from pancfs._utils.errors import InputError
from pancfs._utils.parallel import SMALL, spread
from pancfs.data.cohort import Cohort
from pancfs.data.folds import FEW_REPEATS, Fold, first_repeats
from pancfs.signature.clinical import ClinicalModel
from pancfs.signature.formula import Formula
from pancfs.signature.linear import RiskModel
from pancfs.signature.methods import method_named
from pancfs.signature.recipe import Recipe, calibration
from pancfs.validation.clinical import clinical_predictions
from pancfs.validation.estimates import Estimate
from pancfs.validation.measures import discrimination
from pancfs.validation.predictions import NO_GENES, predictions, risk_in


class Job(NamedTuple):
    """One recipe, or one formula that is never refitted, by the name that its results go under.

    Attributes
    ----------
    slow
        Whether it runs only in the first ``FEW_REPEATS`` repeats.
    """

    name: str
    recipe: Recipe | Formula
    covariates: Sequence[str] = ()
    horizons: Sequence[str] = ()
    slow: bool = False


class CrossValidation(NamedTuple):
    """Tables with a ``method`` and a ``fold`` column.

    Attributes
    ----------
    scores
        The test patients' predictions.
    chosen
        The ``gene`` and ``coefficient`` of each fold's model.
    sizes
        The test ``estimate`` and its ``se`` at each ``n_genes`` of a recipe's ``sizes``.
    """

    scores: pd.DataFrame
    chosen: pd.DataFrame
    sizes: pd.DataFrame


def cross_validate(jobs: Sequence[Job], cohort: Cohort, folds: list[Fold]) -> CrossValidation:
    """The jobs take turns, each at its own pace, so that R works on one while Python works on another."""
    tasks: list[tuple[Job, Fold]] = []
    progress: list[float] = []
    for job in jobs:
        own = first_repeats(folds) if job.slow else folds
        tasks += [(job, fold) for fold in own]
        progress += [done / len(own) for done in range(len(own))]
    order = np.argsort(progress, kind="stable")
    in_turns = [tasks[place] for place in order]
    results = spread(refit, cohort, in_turns, "Validating", light=are_light(jobs, cohort))
    by_job = [results[place] for place in np.argsort(order)]
    return CrossValidation(*(stack(parts) for parts in zip(*by_job, strict=True)))


def are_light(jobs: Sequence[Job], cohort: Cohort) -> bool:
    """Whether several of their fits can run at once in one process."""
    recipes = [job.recipe for job in jobs if isinstance(job.recipe, Recipe)]
    deep = any(method_named(recipe.method).libraries for recipe in recipes)
    return not deep and len(cohort) * len(cohort.genes) <= SMALL


def stack(tables: Sequence[pd.DataFrame]) -> pd.DataFrame:
    return pd.concat([table for table in tables if len(table)] or tables[:1], ignore_index=True)


def refit(cohort: Cohort, task: tuple[Job, Fold]) -> CrossValidation:
    """Chances of survival, clinical models and other sizes take more fits, so later repeats lack them."""
    job, fold = task
    train, test = cohort[fold.train], cohort[fold.test]
    if isinstance(job.recipe, Formula):
        model = job.recipe.model(train.of_genes(job.recipe.weights.index))
        return _tabled(job, fold, model, {job.name: predictions(test, model, risk_in(test, model))}, {})
    lighter = {} if fold.repeat < FEW_REPEATS else {"calibrate": False, "sizes": ()}
    try:
        fitted = job.recipe.for_fold("fold", fold.number, **lighter).fit(train)
    except InputError as error:
        raise InputError(
            f"{job.name}, on the training patients of fold {fold.number + 1}: {error}"
        ) from error

    model = fitted.model_
    own = fitted.calibration_ if fitted.calibrate else None
    tables = {job.name: predictions(test, model, risk_in(test, model), own, job.horizons)}
    if fitted.calibrate:  # the same survival curve for everyone, which a Brier score has to beat
        nothing = RiskModel(model.genes[:0], *np.empty((3, 0)))
        flat = calibration(np.zeros(len(train)), train.survival)
        tables[NO_GENES] = predictions(test, nothing, np.zeros(len(test)), flat, job.horizons)
    if fitted.calibrate and job.covariates:
        clinical = ClinicalModel.fit(train.obs, job.covariates, fitted.out_of_fold_, train.survival)
        tables |= clinical_predictions(clinical, test, tables[job.name]["score"].to_numpy(), job.horizons)
    sized = {
        size: discrimination(predictions(test, other, risk_in(test, other)))
        for size, other in fitted.path_.items()
    }
    return _tabled(job, fold, model, tables, sized)


def _tabled(
    job: Job, fold: Fold, model: RiskModel, tables: dict[str, pd.DataFrame], sized: dict[int, Estimate]
) -> CrossValidation:
    weights = model.coefficients if model.coefficients.ndim == 1 else np.abs(model.coefficients).max(axis=1)
    sizes = [(size, estimate.value, estimate.se) for size, estimate in sized.items()]
    return CrossValidation(
        stack(
            [table.assign(method=key, repeat=fold.repeat, fold=fold.number) for key, table in tables.items()]
        ),
        pd.DataFrame({"method": job.name, "fold": fold.number, "gene": model.genes, "coefficient": weights}),
        pd.DataFrame(sizes, columns=["n_genes", "estimate", "se"]).assign(method=job.name, fold=fold.number),
    )
