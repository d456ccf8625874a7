"""What a fitted model says of a set of patients: the one table that every estimate is computed from."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from pancfs.data.cohort import Cohort
from pancfs.data.outcomes import Survival
from pancfs.signature.linear import Calibration, RiskModel
from pancfs.validation.horizons import horizon_days

HELD_OUT, APPARENT, POOLED = "held-out", "apparent", "external (pooled)"
#: The models that stand beside the methods in a validation.
CLINICAL, COMBINED, NO_GENES, NO_PRIOR = "clinical", "combined", "no_genes", "no_prior"
#: The signature where it scores another cohort without rescaling, as it would score one patient.
FROZEN = "frozen"


def predictions(
    cohort: Cohort,
    model: RiskModel,
    risk: np.ndarray,
    calibration: Calibration | None = None,
    horizons: Sequence[str] = (),
) -> pd.DataFrame:
    """One row for each patient of ``cohort``, to whom the model gave ``risk``.

    Survival gives ``risk``, ``score`` (the risk in training deviations) and ``high`` and, with a
    calibration, ``log_hazard`` and the chance of the event by each horizon (``risk_1y``). Class labels give
    a ``score_0``, ``score_1``, … for each class.
    """
    score, outcome = model.standardized(risk), cohort.outcome
    columns = {"sample": cohort.obs.index.to_numpy(object)}
    if not isinstance(outcome, Survival):
        logits = (
            np.column_stack([-score, score]) if risk.ndim == 1 else risk - risk.mean(axis=1, keepdims=True)
        )
        scores = {f"score_{code}": logit for code, logit in enumerate(logits.T)}
        return pd.DataFrame({**columns, "label": outcome.codes, **scores})
    columns |= {"time": outcome.time, "event": outcome.event, "stratum": outcome.strata}
    columns |= {"risk": risk, "score": score, "high": risk > model.cutoff}
    if calibration is not None:
        chances = 1 - calibration.survival(score, np.array([horizon_days(name) for name in horizons]))
        columns |= {"log_hazard": calibration.slope * score}
        columns |= {f"risk_{name}": chance for name, chance in zip(horizons, chances.T, strict=True)}
    return pd.DataFrame(columns)


def risk_in(cohort: Cohort, model: RiskModel) -> np.ndarray:
    """For patients on the scale that the model was trained on."""
    return model.risk(cohort.of_genes(model.genes))


def outcome_of(rows: pd.DataFrame) -> Survival:
    return Survival(rows["time"].to_numpy(), rows["event"].to_numpy(bool), rows["stratum"].to_numpy())
