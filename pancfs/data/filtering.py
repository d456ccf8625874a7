"""Which genes a model may use, decided on its training samples alone."""

import numpy as np

from pancfs._utils.blocks import row_blocks
from pancfs._utils.errors import InputError
from pancfs.data.cohort import Cohort
from pancfs.data.flow import Step
from pancfs.data.outcomes import Classes

MOST_MISSING = 0.2
EXPRESSED = 1.0  # log2(CPM + 1) at 1 CPM


def usable_genes(cohort: Cohort) -> tuple[np.ndarray, np.ndarray, list[Step]]:
    """The usable columns, their values with each gap filled by the gene's mean, and why the others went.

    A gene goes when over 20% of its values are missing, or when it is constant. Of counts, it also goes
    unless it passes 1 CPM in half of the samples (for class labels: in as many as half the smallest class).
    """
    n, p = len(cohort), len(cohort.genes)
    counts = cohort.normalization.units == "counts"
    low, high = np.full((2, p), np.nan, np.float32)
    missing, expressed = np.zeros((2, p), np.int32)
    for block in cohort.blocks():
        np.fmin(low, np.fmin.reduce(block), out=low)
        np.fmax(high, np.fmax.reduce(block), out=high)
        if np.isnan(block.min()):
            missing += np.isnan(block).sum(axis=0, dtype=np.int32)
        if counts:
            expressed += (block > EXPRESSED).sum(axis=0, dtype=np.int32)
    rules = {
        f"over {MOST_MISSING:.0%} of values missing": missing / n > MOST_MISSING,
        "the same value in every sample": low == high,
    }
    if counts:
        group = cohort.outcome.sizes.min() if isinstance(cohort.outcome, Classes) else n
        rules["barely expressed (1 CPM or less in most samples)"] = expressed < group / 2
    keep = np.ones(p, bool)
    steps = []
    for reason, unusable in rules.items():
        if count := int((keep & unusable).sum()):
            keep &= ~unusable
            steps.append(Step("genes", reason, count, int(keep.sum())))
    if not keep.any():
        reasons = "; ".join(f"{step.dropped:,} {step.reason}" for step in steps)
        raise InputError(f"The gene filter left none of the {len(keep):,} genes: {reasons}.")
    columns = np.flatnonzero(keep)
    x = cohort.values if keep.all() and not missing.any() else cohort.columns(columns)
    if (holed := missing[columns] > 0).any():
        for genes in row_blocks(len(columns), n):
            part = x[:, genes]
            np.copyto(part, np.nanmean(part, axis=0), where=np.isnan(part))
        steps.append(
            Step("genes", f"gaps in {holed.sum():,} genes filled with the gene's mean", 0, len(columns))
        )
    return columns, x, steps
