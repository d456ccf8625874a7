"""Refitting whole recipes in each fold. A fit sees ``cohort[fold.train]`` and nothing else."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from pancfs._utils.errors import InputError
from pancfs._utils.parallel import spread
from pancfs.data.cohort import Cohort
from pancfs.data.folds import Fold
from pancfs.signature.linear import RiskModel
from pancfs.signature.recipe import Recipe, calibration
from pancfs.validation.clinical import clinical_predictions
from pancfs.validation.measures import discrimination
from pancfs.validation.predictions import NO_GENES, predictions


class Job(NamedTuple):
    """One recipe, by the name that its results go under."""

    name: str
    recipe: Recipe
    covariates: Sequence[str] = ()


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
    results = spread(refit, cohort, [(job, fold) for job in jobs for fold in folds], "Validating")
    return CrossValidation(*(stack(parts) for parts in zip(*results, strict=True)))


def stack(tables: Sequence[pd.DataFrame]) -> pd.DataFrame:
    return pd.concat([table for table in tables if len(table)] or tables[:1], ignore_index=True)


def refit(cohort: Cohort, task: tuple[Job, Fold]) -> CrossValidation:
    (name, recipe, covariates), fold = task
    train, test = cohort[fold.train], cohort[fold.test]
    try:
        fitted = recipe.for_fold("fold", fold.number).fit(train)
    except InputError as error:
        raise InputError(f"{name}, on the training patients of fold {fold.number + 1}: {error}") from error

    def predict(model: RiskModel) -> pd.DataFrame:
        return predictions(test, model, test.of_genes(model.genes))

    model = fitted.model_
    tables = {
        name: predictions(test, model, test.of_genes(model.genes), getattr(fitted, "calibration_", None))
    }
    if recipe.calibrate:  # the same survival curve for everyone, which a Brier score has to beat
        nothing = RiskModel(model.genes[:0], *np.empty((3, 0)))
        flat = calibration(np.zeros(len(train)), train.survival)
        tables[NO_GENES] = predictions(test, nothing, test.of_genes(nothing.genes), flat)
    if covariates:
        gene_scores = (fitted.out_of_fold_, tables[name]["score"].to_numpy())
        tables |= clinical_predictions(train, test, covariates, gene_scores)
    weights = model.coefficients if model.coefficients.ndim == 1 else np.abs(model.coefficients).max(axis=1)
    sizes = [(size, *discrimination(predict(sized))[:2]) for size, sized in fitted.path_.items()]
    return CrossValidation(
        stack(
            [table.assign(method=key, repeat=fold.repeat, fold=fold.number) for key, table in tables.items()]
        ),
        pd.DataFrame({"method": name, "fold": fold.number, "gene": model.genes, "coefficient": weights}),
        pd.DataFrame(sizes, columns=["n_genes", "estimate", "se"]).assign(method=name, fold=fold.number),
    )
