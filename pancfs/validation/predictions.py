"""What a fitted model says of a set of patients: the one table that every estimate is computed from."""

import numpy as np
import pandas as pd

from pancfs.data.cohort import Cohort
from pancfs.data.outcomes import DAYS_PER_YEAR, Survival
from pancfs.signature.linear import Calibration, RiskModel
from pancfs.signature.model import YEARS

HELD_OUT, APPARENT, POOLED = "held-out", "apparent", "external (pooled)"
#: The models that stand beside the methods in a validation.
CLINICAL, COMBINED, NO_GENES, NO_PRIOR = "clinical", "combined", "no_genes", "no_prior"
HORIZONS = {f"{years}y": years * DAYS_PER_YEAR for years in YEARS}


def horizon_label(horizon: str) -> str:
    years = horizon.removesuffix("y")
    return "1 year" if years == "1" else f"{years} years"


def predictions(
    cohort: Cohort, model: RiskModel, values: np.ndarray, calibration: Calibration | None = None
) -> pd.DataFrame:
    """One row for each patient of ``cohort``, whose values of the model's genes are ``values``.

    Survival gives ``risk``, ``score`` (the risk in training deviations) and ``high`` and, with a
    calibration, ``log_hazard`` and the chance of the event by each horizon (``risk_1y``). Class labels give
    a ``score_0``, ``score_1``, … for each class.
    """
    risk, outcome = model.risk(values), cohort.outcome
    score = model.standardized(risk)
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
        chances = 1 - calibration.survival(score, np.array([*HORIZONS.values()]))
        columns |= {"log_hazard": calibration.slope * score}
        columns |= {f"risk_{name}": chance for name, chance in zip(HORIZONS, chances.T, strict=True)}
    return pd.DataFrame(columns)


def outcome_of(rows: pd.DataFrame) -> Survival:
    return Survival(rows["time"].to_numpy(), rows["event"].to_numpy(bool), rows["stratum"].to_numpy())
