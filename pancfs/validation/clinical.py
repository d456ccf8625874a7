"""Clinical covariates as a rival to the genes, and together with them."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from pancfs._utils.errors import InputError
from pancfs.data.cohort import Cohort
from pancfs.data.eligibility import column
from pancfs.data.scaling import observed_moments
from pancfs.signature.linear import RiskModel
from pancfs.survival.cox import fit_cox
from pancfs.validation.predictions import predictions

MOST_LEVELS = 30


def check_covariates(cohort: Cohort, covariates: Sequence[str]) -> None:
    outcome = cohort.survival
    for name in covariates:
        values = column(cohort.obs, name, "covariates")
        if values.nunique() < 2:
            raise InputError(f"The covariate {name!r} has under two different values among the patients.")
        if not pd.api.types.is_numeric_dtype(values) and values.nunique() > MOST_LEVELS:
            raise InputError(
                f"The covariate {name!r} is text with {values.nunique()} different values, and at most "
                f"{MOST_LEVELS} can be fitted. If it is a number, remove the text from it."
            )
        if any(np.array_equal(values.to_numpy(), part) for part in (outcome.time, outcome.event)):
            raise InputError(f"The covariate {name!r} is the outcome itself.")


def clinical_predictions(
    train: Cohort, test: Cohort, covariates: Sequence[str], gene_scores: tuple[np.ndarray, np.ndarray]
) -> dict[str, pd.DataFrame]:
    """Ridge Cox models of the covariates alone (``clinical``) and with the signature (``combined``).

    The training half of ``gene_scores`` must be out of fold, or it would crowd out the covariates.
    """
    known, new = _encode(train.obs, test.obs, covariates)
    designs = {
        "clinical": (known, new),
        "combined": (np.column_stack([known, gene_scores[0]]), np.column_stack([new, gene_scores[1]])),
    }
    tables = {}
    for name, (x, x_new) in designs.items():
        model = RiskModel.trained_on(x, pd.RangeIndex(x.shape[1]), fit_cox(x, train.survival, ridge=1.0).coef)
        tables[name] = predictions(test, model, x_new)
    return tables


def _encode(
    train: pd.DataFrame, test: pd.DataFrame, covariates: Sequence[str]
) -> tuple[np.ndarray, np.ndarray]:
    """Numbers in training deviations, and a centred column for each level. What is unknown is average."""
    blocks = []
    for name in covariates:
        values = pd.concat([train[name], test[name]])
        numeric = pd.api.types.is_numeric_dtype(values)
        if numeric:
            block = values.to_numpy(float, na_value=np.nan)[:, None]
        else:
            levels = np.unique(train[name].dropna().astype(str))
            text = values.astype(str).to_numpy(str)
            block = np.where(np.isin(text, levels)[:, None], text[:, None] == levels, np.nan)
        mean, sd = observed_moments(block[: len(train)])
        blocks.append(np.nan_to_num((block - mean) / np.where(numeric & (sd > 0), sd, 1)))
    design = np.hstack(blocks)
    return design[: len(train)], design[len(train) :]
