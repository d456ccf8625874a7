"""Differential expression by edgeR."""

import numpy as np
import pandas as pd
from scipy.stats import false_discovery_control

from pancfs import r
from pancfs._utils.errors import InputError, some
from pancfs._utils.progress import log
from pancfs.data.covariates import Coding, covariate
from pancfs.data.flow import Step
from pancfs.data.names import column
from pancfs.omics.comparison import Comparison

TESTS = ("qlf", "lrt", "exact")


def terms_of(
    obs: pd.DataFrame, comparison: Comparison, covariates: list[str], pair_key: str | None
) -> tuple[Comparison, np.ndarray]:
    """The samples with all that the model needs, and its design matrix, whose last column is the group."""
    for name in covariates:
        comparison = comparison.without(covariate(obs, name).isna().to_numpy()[comparison.rows], f"no {name}")
    if pair_key is not None:
        pairs = pd.factorize(column(obs, pair_key, "pair_key").iloc[comparison.rows])[0]
        both = np.intersect1d(pairs[comparison.in_group], pairs[~comparison.in_group])
        unpaired = ~np.isin(pairs, both[both >= 0])
        comparison = comparison.without(unpaired, f"no sample of the same {pair_key} in the other group")
    obs = obs.iloc[comparison.rows]
    blocks = [np.ones((len(obs), 1))]
    for values in (covariate(obs, name) for name in covariates):
        blocks.append(Coding.learn(values, fewest=1).terms(values).to_numpy())  # a batch of two is a batch
    if pair_key is not None:
        blocks.insert(1, pd.get_dummies(pd.factorize(obs[pair_key])[0], drop_first=True).to_numpy(float))
    design = np.column_stack([*blocks, comparison.in_group])

    # A column that earlier ones determine, such as sex within pairs, is already adjusted for.
    scaled = design / np.maximum(np.abs(design).max(axis=0), np.finfo(float).tiny)
    kept: list[int] = []
    for index in range(design.shape[1]):
        if np.linalg.matrix_rank(scaled[:, [*kept, index]]) > len(kept):
            kept.append(index)
    adjusted = some([*covariates, *filter(None, [pair_key])])
    if kept[-1] != design.shape[1] - 1:
        raise InputError(f"The groups can't be told apart from {adjusted}: they are confounded. Drop one.")
    if len(kept) >= len(design):
        raise InputError(f"{len(design)} samples are too few to adjust for {adjusted} ({len(kept)} terms).")
    return comparison, design[:, kept]


def edger(
    counts: np.ndarray, genes: pd.Index, design: np.ndarray, wanted: np.ndarray, test: str
) -> tuple[pd.DataFrame, list[Step]]:
    """Test the ``wanted`` genes of samples × genes counts; return those tested, and why others went."""
    complete = ~np.isnan(counts).any(axis=0)
    order = genes.argsort()
    order = order[complete[order]]
    if not wanted[order].any():
        raise InputError(f"Each of the {wanted.sum():,} genes has a missing count, which edgeR can't take.")
    result = r.call(
        "edger",
        counts=counts[:, order].T,
        design=design,
        group=design[:, -1],
        wanted=wanted[order],
        test=test,
    )
    for message in result["warnings"]:
        log.warning("edgeR: %s", message)
    tested = genes[order[result["tested"]]]
    if tested.empty:
        raise InputError(f"None of the {wanted.sum():,} genes has enough reads for edgeR's filterByExpr.")
    left = {
        "outside the chosen genes": wanted.sum(),
        "a missing count": wanted[order].sum(),
        "too few reads (filterByExpr)": len(tested),
    }
    steps = [
        Step("genes", reason, int(before - after), int(after))
        for before, (reason, after) in zip([len(genes), *left.values()], left.items(), strict=False)
        if before > after
    ]
    table = pd.DataFrame(
        {name: result[name] for name in ("log2fc", "log_cpm", "pvalue")}, tested.rename("gene")
    )
    return table.assign(padj=false_discovery_control(table["pvalue"])), steps
