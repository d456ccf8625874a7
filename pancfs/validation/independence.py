"""Whether the score says something that the clinical data do not."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.special import chdtrc

from pancfs.data.covariates import Coding, covariate
from pancfs.survival.cox import fit_cox
from pancfs.survival.proportional import proportional_hazards
from pancfs.validation.estimates import Estimate
from pancfs.validation.metrics import ADJUSTED
from pancfs.validation.tested import Tested, ratio_columns

SCORE = "score, per SD"
UNIVARIATE, MULTIVARIABLE = "univariate", "multivariable"


def score_models(tested: Tested, covariates: Sequence[str]) -> pd.DataFrame:
    """Cox models of the score and of each covariate that the cohort has, alone and together.

    Each uses the patients who have all of its terms. The multivariable score's row names the covariates in
    ``adjusted_for``, and has the likelihood-ratio test of adding the score to them.
    """
    names = [name for name in covariates if tested.has(name)]
    values = [covariate(tested.cohort.obs, name) for name in names]
    blocks = [Coding.learn(column).terms(column) for column in values]
    rows = _model(tested, UNIVARIATE, True, pd.DataFrame(tested.nothing))
    for block in blocks:
        rows += _model(tested, UNIVARIATE, False, block)
    if blocks:
        clinical = pd.concat(blocks, axis=1)
        own, *others = _model(tested, MULTIVARIABLE, True, clinical)
        own["adjusted_for"] = ", ".join(names)
        if not pd.isna(own["hazard_ratio"]):
            own["lr_statistic"] = statistic = _likelihood_ratio(tested, clinical.to_numpy())
            own["lr_pvalue"] = float(chdtrc(1, statistic))
        rows += [own, *others]
    extra = {"adjusted_for": "", "lr_statistic": np.nan, "lr_pvalue": np.nan}
    return pd.DataFrame([row | {name: row.get(name, blank) for name, blank in extra.items()} for row in rows])


def _model(tested: Tested, kind: str, scored: bool, clinical: pd.DataFrame) -> list[dict[str, object]]:
    if not scored:
        tested = Tested(tested.cohort, tested.scores[:1])  # every repeat would give the same
    by, outcome = tested.everyone if scored else tested.nothing, tested.cohort.survival
    names = [SCORE, *clinical] if scored else list(clinical)
    terms, designs = tested.fit(by, clinical.to_numpy()), tested.designs(by, clinical.to_numpy())
    constant = np.full(len(names), np.nan)
    if terms is not None:
        each = [
            proportional_hazards(x, fit_cox(x, outcome[complete]).coef, outcome[complete])
            for complete, x in designs
        ]
        constant = np.median(each, axis=0)
    complete = designs[0][0]
    return [
        {"model": kind, "term": name}
        | ratio_columns(Estimate() if terms is None else terms.estimate(place))
        | {
            "ph_pvalue": constant[place],
            "n": int(complete.sum()),
            "events": int(outcome.event[complete].sum()),
        }
        for place, name in enumerate(names)
    ]


def _likelihood_ratio(tested: Tested, clinical: np.ndarray) -> float:
    """Repeats are averaged by the statistic's signed root, as their opposite signs must cancel."""
    roots = []
    for complete, x in tested.designs(tested.everyone, clinical):
        both, alone = (fit_cox(terms, tested.cohort.survival[complete]) for terms in (x, x[:, 1:]))
        roots.append(np.sign(both.coef[0]) * np.sqrt(max(2 * (both.loglik - alone.loglik), 0)))
    return float(np.mean(roots) ** 2 / tested.inflation)


def with_adjusted_ratios(estimates: pd.DataFrame, models: pd.DataFrame | None, method: str) -> pd.DataFrame:
    """The table of ``estimates``, with the multivariable score's rows of ``score_models`` as a metric."""
    if models is None or (rows := models[models["adjusted_for"] != ""]).empty:
        return estimates
    note = np.where(rows["hazard_ratio"].isna(), "too few events had happened for these covariates", "")
    rows = rows.assign(method=method, metric=ADJUSTED.name, estimate=rows["hazard_ratio"], note=note)
    return pd.concat([estimates, rows[estimates.columns]], ignore_index=True)
