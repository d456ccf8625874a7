"""Clinical covariates as a comparator for the genes, and together with them."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from pancfs._utils.errors import InputError, some
from pancfs.data.cohort import Cohort
from pancfs.data.covariates import Coding, covariate
from pancfs.data.folds import random_folds
from pancfs.data.names import columns_named, header_key
from pancfs.signature.clinical import FURTHEST_NUMBER, ClinicalModel
from pancfs.validation.predictions import CLINICAL, COMBINED, predictions


def check_covariates(cohort: Cohort, covariates: Sequence[str]) -> None:
    outcome = cohort.survival
    for name in covariates:
        values = covariate(cohort.obs, name)
        if values.nunique() < 2:
            raise InputError(f"The covariate {name!r} has under two different values among the patients.")
        Coding.learn(values)
        if any(np.array_equal(values.to_numpy(), part) for part in (outcome.time, outcome.event)):
            raise InputError(f"The covariate {name!r} is the outcome itself.")


def clinical_predictions(
    clinical: ClinicalModel, cohort: Cohort, scores: np.ndarray, horizons: Sequence[str]
) -> dict[str, pd.DataFrame]:
    """Of the covariates alone (``clinical``) and with the signature's ``scores`` (``combined``).

    A covariate that the cohort lacks counts as average. With none of them, there is no prediction.
    """
    x = clinical.terms.of(cohort.obs)
    if not x.any():
        return {}
    if (np.median(np.abs(x), axis=0) > FURTHEST_NUMBER).any():
        raise InputError(
            f"One of {some(clinical.covariates)} is far from its values in the training patients, as age in "
            "days is from age in years. Give every cohort the same units."
        )
    models = {CLINICAL: (clinical.alone, x), COMBINED: (clinical.combined, np.column_stack([x, scores]))}
    return {
        name: predictions(cohort, model, model.risk(terms), calibration, horizons)
        for name, ((model, calibration), terms) in models.items()
    }


def cross_fitted_predictions(
    cohort: Cohort, covariates: Sequence[str], scores: np.ndarray, horizons: Sequence[str], seed: int
) -> dict[str, pd.DataFrame]:
    """The same for a score that came without clinical models. They are cross-validated here."""
    parts = []
    for fold in random_folds(cohort, seed, n_repeats=1):
        train = cohort[fold.train]
        clinical = ClinicalModel.fit(train.obs, covariates, scores[fold.train], train.survival)
        parts.append(clinical_predictions(clinical, cohort[fold.test], scores[fold.test], horizons))
    if not all(parts):
        return {}
    tables = {name: pd.concat(part[name] for part in parts).set_index("sample") for name in parts[0]}
    return {name: table.loc[cohort.obs.index].reset_index(names="sample") for name, table in tables.items()}


def with_columns(cohort: Cohort, names: Sequence[str]) -> Cohort:
    """The cohort with its clinical columns also under these ``names``, if they differ only in spelling."""
    found = {name: columns_named(cohort.obs, [header_key(name)]) for name in names if name not in cohort.obs}
    return replace(
        cohort, obs=cohort.obs.assign(**{name: cohort.obs[own[0]] for name, own in found.items() if own})
    )
