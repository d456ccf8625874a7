"""The Cox models that users cite, fitted by R's ``survival``, with unusable estimates flagged."""

import numpy as np
import pandas as pd
from scipy.special import ndtr, ndtri

from pancfs import r
from pancfs.data.covariates import Coding
from pancfs.data.outcomes import Survival

COLLINEAR = 0.9  # the other variables explain this much of a term: a variance inflation of 10
ALIASED = 1 - 1e-6
EVENTS_PER_TERM = 5
THIN = "few events per term"
FEWEST_TO_SPLIT = 5


def cox_models(variables: list[pd.Series], outcome: Survival) -> pd.DataFrame:
    """Each variable alone, then all together. Each model uses the patients who have all of its values."""
    models = [("univariate", [variable]) for variable in variables] + [("multivariable", variables)]
    table = pd.concat([_model(chosen, outcome).assign(model=name) for name, chosen in models])
    half_width = ndtri(0.975) * table["se"]
    with np.errstate(over="ignore"):
        table["hazard_ratio"], table["low"], table["high"] = (
            np.exp(table["coef"] + shift) for shift in (0, -half_width, half_width)
        )
    overflows = np.isinf(table["high"]) | (table["low"] == 0)
    table["flag"] = table["flag"].mask(overflows, "unit too large: rescale")
    table.loc[overflows.to_numpy(), ["hazard_ratio", "low", "high"]] = np.nan
    table["pvalue"] = 2 * ndtr(-np.abs(table["coef"] / table["se"]))
    columns = ["model", "term", "coef", "hazard_ratio", "low", "high", "pvalue", "ph_pvalue", "n", "events"]
    return table[[*columns, "flag", "variable", "se", "missing", "ph_global"]].reset_index(drop=True)


def _model(variables: list[pd.Series], outcome: Survival) -> pd.DataFrame:
    complete = np.all([variable.notna() for variable in variables], axis=0)
    outcome = outcome[complete]
    blocks = [Coding.learn(variable[complete]).terms(variable[complete]) for variable in variables]
    owner = np.repeat(np.arange(len(blocks)), [block.shape[1] for block in blocks])
    x = np.hstack([block.to_numpy(np.float64) for block in blocks])
    events = int(outcome.event.sum())

    estimates = np.full((len(owner), 4), np.nan)
    flag = np.full(len(owner), "too few events", object)
    if events > len(owner):
        centred = x - pd.DataFrame(x).groupby(outcome.strata).transform("mean").to_numpy()
        varies = np.abs(centred).max(axis=0) > 1e-12 * np.abs(x).max(axis=0)
        flag[:] = "constant"
        if varies.any():
            estimates[varies], flag[varies] = _fit(centred[:, varies], owner[varies], outcome)
    return pd.DataFrame(estimates, columns=["coef", "se", "ph_pvalue", "ph_global"]).assign(
        term=[str(term) for block in blocks for term in block],
        variable=[str(variables[index].name) for index in owner],
        n=len(outcome),
        events=events,
        missing=int((~complete).sum()),
        flag=flag,
    )


def _fit(x: np.ndarray, owner: np.ndarray, outcome: Survival) -> tuple[np.ndarray, np.ndarray]:
    """Estimates and flags for centred columns, of which those with one ``owner`` code the same variable."""
    z = x / np.linalg.norm(x, axis=0)
    correlation = z.T @ z
    terms = np.arange(len(owner))
    aliased = np.array([_explained(correlation, term, terms != term) > ALIASED for term in terms.tolist()])
    collinear = np.array(
        [_explained(correlation, term, owner != owner[term]) > COLLINEAR for term in terms.tolist()]
    )
    # A column that earlier ones determine adds nothing to the model, and would cost the others their test.
    used = np.array([_explained(correlation, term, terms < term) <= ALIASED for term in terms.tolist()])
    fit = r.call("cox_model", x=x[:, used], time=outcome.time, event=outcome.event, stratum=outcome.strata)
    estimates, diverges = np.full((len(owner), 4), fit["ph_pvalue"][-1]), np.zeros(len(owner), bool)
    estimates[used, :3] = np.column_stack([fit["coef"], fit["se"], fit["ph_pvalue"][:-1]])
    diverges[used] = fit["diverges"]
    diverges |= _splits(x, outcome.event)
    estimates[aliased | diverges] = np.nan
    thin = np.full(len(owner), outcome.event.sum() < EVENTS_PER_TERM * used.sum())
    flags = {
        "collinear": aliased | (collinear & ~diverges),
        "separation": diverges,
        THIN: thin,
    }
    return estimates, np.select(list(flags.values()), list(flags), "")


def _splits(x: np.ndarray, event: np.ndarray) -> np.ndarray:
    """Which columns put every event on one side of every censored patient. Of a few, that may be chance."""
    if min(event.sum(), (~event).sum()) < FEWEST_TO_SPLIT:
        return np.zeros(x.shape[1], bool)
    return (x[event].min(axis=0) > x[~event].max(axis=0)) | (x[event].max(axis=0) < x[~event].min(axis=0))


def _explained(correlation: np.ndarray, term: int, others: np.ndarray) -> float:
    """R² of one term on others."""
    shared = correlation[others, term]
    return float(shared @ np.linalg.lstsq(correlation[np.ix_(others, others)], shared, rcond=1e-10)[0])
