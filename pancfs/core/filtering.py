"""Which genes a model may use, decided on its training samples alone."""

import numpy as np

from pancfs.core.cohort import Cohort
from pancfs.core.errors import InputError
from pancfs.core.flow import Step
from pancfs.core.outcomes import Classes

MOST_MISSING = 0.2
EXPRESSED = 1.0  # log2(CPM + 1) at 1 CPM


def usable_genes(cohort: Cohort) -> tuple[np.ndarray, np.ndarray, list[Step]]:
    """The usable columns, their values with each gap filled by the gene's mean, and why the others went.

    A gene goes when over 20% of its values are missing, or when it is constant. Of counts, it also goes
    unless it passes 1 CPM in half of the samples (for class labels: in as many as half the smallest class).
    """
    x = cohort.values
    gaps = np.isnan(x.min(axis=0))
    missing = np.zeros(x.shape[1])
    missing[gaps] = np.isnan(x[:, gaps]).mean(axis=0)
    rules = {
        f"over {MOST_MISSING:.0%} of values missing": missing > MOST_MISSING,
        "the same value in every sample": np.fmax.reduce(x, axis=0) == np.fmin.reduce(x, axis=0),
    }
    if cohort.normalization.units == "counts":
        group = cohort.outcome.sizes.min() if isinstance(cohort.outcome, Classes) else len(x)
        rules["barely expressed (1 CPM or less in most samples)"] = (x > EXPRESSED).sum(axis=0) < group / 2
    keep = np.ones(x.shape[1], bool)
    steps = []
    for reason, unusable in rules.items():
        if count := int((keep & unusable).sum()):
            keep &= ~unusable
            steps.append(Step("genes", reason, count, int(keep.sum())))
    if not keep.any():
        reasons = "; ".join(f"{step.dropped:,} {step.reason}" for step in steps)
        raise InputError(f"The gene filter left none of the {len(keep):,} genes: {reasons}.")
    columns = np.flatnonzero(keep)
    if gaps.any() or not keep.all():
        x = x.take(columns, axis=1)
    if (holed := gaps[columns]).any():
        part = x[:, holed]
        x[:, holed] = np.where(np.isnan(part), np.nanmean(part, axis=0), part)
        steps.append(
            Step("genes", f"gaps in {holed.sum():,} genes filled with the gene's mean", 0, len(columns))
        )
    return columns, x, steps
