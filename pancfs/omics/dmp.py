"""Differential methylation: ChAMP's model, which is limma on the beta values with one mean a group."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy.stats import false_discovery_control

from pancfs import r
from pancfs._utils.blocks import row_blocks
from pancfs._utils.errors import InputError, warn
from pancfs.data.flow import Step
from pancfs.omics.comparison import Comparison
from pancfs.omics.probes import annotate, doubtful


class UnknownProbesError(InputError):
    """ChAMP's annotation lacks too many of the probes."""


def _blocks(betas: np.ndarray, rows: np.ndarray) -> Iterator[np.ndarray]:
    """Copies of the chosen samples' values, a few probes at a time, so that the matrix is never copied."""
    return (betas[:, probes][rows] for probes in row_blocks(betas.shape[1], len(rows)))


def complete_samples(betas: np.ndarray, comparison: Comparison, most_missing: float) -> Comparison:
    """Leave out the samples that lack too many of the probes that any sample has."""
    missing, measured = np.zeros(len(comparison.rows)), 0
    for block in _blocks(betas, comparison.rows):
        gaps = np.isnan(block)
        empty = int(gaps.all(axis=0).sum())
        missing += np.count_nonzero(gaps, axis=1) - empty
        measured += block.shape[1] - empty
    reason = f"{most_missing:.0%} or more of probes missing, max_missing_sample"
    return comparison.without((missing > 0) & (missing >= most_missing * measured), reason)


def _group_fit(betas: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """For each probe: how many of the samples have a value, their mean, and the sum of squares about it."""
    parts = []
    for block in _blocks(betas, rows):
        gaps = np.isnan(block)
        values = block.astype(np.float64).round(7)  # gives back the decimals that float32 blurred
        values[gaps] = 0
        count = len(rows) - np.count_nonzero(gaps, axis=0)
        mean = values.sum(axis=0) / np.maximum(count, 1)
        values -= mean
        values[gaps] = 0
        parts.append([count, mean, np.einsum("ij,ij->j", values, values)])
    return np.concatenate(parts, axis=1)


def find_dmps(
    betas: np.ndarray,
    annotation: pd.DataFrame,
    comparison: Comparison,
    *,
    engine: str,
    array: str,
    wanted: np.ndarray,
    filter_probes: bool,
    most_missing: float,
    insist: bool,
) -> tuple[pd.DataFrame, list[Step]]:
    """Test samples × probes betas; return the probes tested, and why the others were not.

    ChAMP raises ``UnknownProbesError`` if it lacks many of the probes, unless told to ``insist``.
    """
    probes, rows, in_group = annotation.index, comparison.rows, comparison.in_group
    (n0, mean0, squares0), (n1, mean1, squares1) = (
        _group_fit(betas, rows[side]) for side in (~in_group, in_group)
    )
    gaps, squares = len(rows) - n0 - n1, squares0 + squares1
    keep, steps = np.ones(len(probes), bool), []

    def drop(unusable: np.ndarray, reason: str) -> None:
        if count := int((keep & unusable).sum()):
            keep[unusable] = False
            steps.append(Step("genes", reason, count, int(keep.sum())))
        if not keep.any():
            reasons = "; ".join(f"{step.dropped:,} {step.reason}" for step in steps)
            raise InputError(f"None of the {len(keep):,} probes can be tested: {reasons}.")

    drop(~wanted, "outside the chosen probes")
    drop(gaps == len(rows), "missing in every sample")
    drop((gaps > 0) & (gaps >= most_missing * len(rows)), f"missing in {most_missing:.0%} or more of samples")
    drop((n0 == 0) | (n1 == 0), "missing in a whole group")
    drop(squares < 1e-20, "constant within the groups")
    if filter_probes:
        for reason, unusable in doubtful(annotation).items():
            drop(unusable, reason)
    if filter_probes and engine == "ChAMP":
        passed = r.call("champ_keeps", probes=probes.to_numpy(object), arraytype=array)["keep"]
        _check_array(passed.mean(), 0.7, array, insist)
        drop(~passed, f"on ChAMP's SNP, multi-hit or X/Y lists, or not on its {array} array")

    table = annotation.filter(["gene", "feature"]).assign(
        delta_beta=mean1 - mean0, mean_reference=mean0, mean_group=mean1
    )
    if engine == "limma":
        df = (n0 + n1 - 2)[keep]
        scale, sigma = np.sqrt(1 / n0[keep] + 1 / n1[keep]), np.sqrt(squares[keep] / df)
        fit = r.call(
            "limma_moderate", difference=(mean1 - mean0)[keep], unscaled_sd=scale, sigma=sigma, df=df
        )
        tests = {"t": fit["t"], "pvalue": fit["pvalue"], "padj": false_discovery_control(fit["pvalue"])}
        return table[keep].assign(**tests), steps

    columns = np.flatnonzero(keep)
    arguments = {"probes": probes[columns].to_numpy(object), "group": in_group, "arraytype": array}
    fit = r.call("champ_dmp", beta=betas[np.ix_(rows, columns)].T, **arguments)
    _check_array(len(fit["row"]) / len(columns), 0.9, array, insist)
    table = table.iloc[columns[fit["row"].astype(int) - 1]]
    drop(~probes.isin(table.index), f"absent from ChAMP's {array} annotation")
    if "gene" not in table:
        own = pd.DataFrame({name: fit[name] for name in ("gene", "feature")}, table.index)
        table = table.assign(**annotate(table.index, own))
    return table.assign(**{name: fit[name] for name in ("t", "pvalue", "padj")}), steps


def _check_array(share: float, usual: float, array: str, insist: bool) -> None:
    if share >= usual:
        return
    problem = f"ChAMP kept only {share:.0%} of the probes as {array} probes."
    if not insist:
        raise UnknownProbesError(problem)
    warn(f"{problem} Check array=, or use limma.")
