"""Clinical covariates as a comparator for the genes, and together with them."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from pancfs._utils.errors import InputError
from pancfs.data.cohort import Cohort
from pancfs.data.covariates import Coding, Terms, covariate
from pancfs.signature.linear import RiskModel
from pancfs.survival.cox import fit_cox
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
    train: Cohort, test: Cohort, covariates: Sequence[str], gene_scores: tuple[np.ndarray, np.ndarray]
) -> dict[str, pd.DataFrame]:
    """Ridge Cox models of the covariates alone (``clinical``) and with the signature (``combined``).

    The training half of ``gene_scores`` must be out of fold, or it would crowd out the covariates.
    """
    coded = Terms.learn(train.obs, covariates)
    known, new = coded.of(train.obs), coded.of(test.obs)
    terms = {
        CLINICAL: (known, new),
        COMBINED: (np.column_stack([known, gene_scores[0]]), np.column_stack([new, gene_scores[1]])),
    }
    tables = {}
    for name, (x, x_new) in terms.items():
        model = RiskModel.trained_on(x, pd.RangeIndex(x.shape[1]), fit_cox(x, train.survival, ridge=1.0).coef)
        tables[name] = predictions(test, model, x_new)
    return tables
