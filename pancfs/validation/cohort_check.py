"""Checks for what silently ruins a signature study."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd
from sklearn.utils.extmath import randomized_svd, svd_flip

from pancfs._utils.errors import some
from pancfs.data.cohort import Cohort
from pancfs.data.filtering import usable_genes
from pancfs.data.outcomes import Classes, Survival
from pancfs.data.profiles import z_scores
from pancfs.data.samples import patient_ids
from pancfs.data.scaling import moments
from pancfs.data.twins import twin_pairs
from pancfs.survival.screen import score_test

FEWEST_SAMPLES = 20  # to know what a usual profile is
FEWEST_GENES = 200
MOST_GENES = 2000
EVENTS_PER_GENE = 5
_COMPONENTS = 10
_MOST_SAMPLES_FOR_EXACT_PCA = 600
_Z_AT_1_PERCENT = 2.576


class Finding(NamedTuple):
    """``level`` is "warning" if results may mislead, "note" if worth knowing, and else "ok"."""

    check: str
    level: Literal["ok", "note", "warning"]
    message: str
    rows: tuple[int, ...] = ()


class CohortCheck(NamedTuple):
    """The findings; each sample's ``PC1``, ``PC2``, … and ``flag``; the components' shares of variance."""

    findings: pd.DataFrame
    samples: pd.DataFrame
    explained: np.ndarray


def check_cohort(cohort: Cohort, n_genes: int = 10) -> CohortCheck:
    """Look for a distinct subgroup, outliers, duplicates, and too few events for ``n_genes`` genes."""
    x = usable_genes(cohort)[1]
    x = x.take(variable_genes(x), axis=1)
    z = z_scores(x)
    scores = principal_components(z)
    names = cohort.obs.index
    findings = [_events(cohort, n_genes), _duplicates(cohort)]
    if len(cohort) < FEWEST_SAMPLES or x.shape[1] < FEWEST_GENES:
        needs = f"{FEWEST_SAMPLES} samples and {FEWEST_GENES} genes"
        findings.append(Finding("profiles", "note", f"A search for subgroups and outliers needs {needs}."))
    else:
        subgroup = _subgroup(cohort, x, list(_distinct_groups(z, scores)))
        findings += [subgroup, _outliers(cohort, x, subgroup.rows)]
    findings.sort(key=lambda finding: ("warning", "note", "ok").index(finding.level))
    samples = pd.DataFrame(scores, names, [f"PC{number + 1}" for number in range(scores.shape[1])])
    flags = np.full(len(cohort), "", object)
    for finding in reversed(findings):
        flags[list(finding.rows)] = finding.check
    table = pd.DataFrame(
        [(*finding[:3], ", ".join(names[list(finding.rows)])) for finding in findings],
        columns=["check", "level", "message", "samples"],
    )
    return CohortCheck(table, samples.assign(flag=flags), scores.var(axis=0) / z.var(axis=0).sum())


def variable_genes(x: np.ndarray) -> np.ndarray:
    """The columns that vary most, of those without a missing value."""
    _, sd = moments(x)
    spread = np.where(x.max(axis=0) > x.min(axis=0), sd, 0)
    return np.sort(np.argsort(-spread, kind="stable")[: min(MOST_GENES, np.count_nonzero(spread))])


def principal_components(z: np.ndarray) -> np.ndarray:
    """The samples' scores on the first components."""
    count, z = min(_COMPONENTS, *z.shape), z - z.mean(axis=0)
    if len(z) <= _MOST_SAMPLES_FOR_EXACT_PCA:
        left, sizes, right = np.linalg.svd(z, full_matrices=False)
    else:
        left, sizes, right = randomized_svd(z, count, n_oversamples=20, random_state=0)
    return svd_flip(left[:, :count], right[:count], u_based_decision=False)[0] * sizes[:count]


def _events(cohort: Cohort, n_genes: int) -> Finding:
    if isinstance(cohort.outcome, Classes):
        count, what = int(cohort.outcome.sizes.min()), "samples in the smallest class"
    else:
        count, what = int(cohort.outcome.event.sum()), f"events among {len(cohort):,} patients"
    if count >= EVENTS_PER_GENE * n_genes:
        return Finding("events", "ok", f"There are {count:,} {what}.")
    return Finding(
        "events",
        "warning",
        f"There are only {count} {what}, under {EVENTS_PER_GENE} for each of {n_genes} genes. "
        "Which genes are chosen will be partly chance. "
        f"Consider a signature of at most {max(1, count // EVENTS_PER_GENE)}, or more patients.",
    )


def _robust_z(values: np.ndarray) -> np.ndarray:
    centred = values - np.median(values, axis=0)
    return centred / np.maximum(1.4826 * np.median(np.abs(centred), axis=0), 1e-9)


def _distinct_groups(z: np.ndarray, scores: np.ndarray) -> Iterator[np.ndarray]:
    """Groups of 3 samples up to a fifth of all that resemble each other, with a clear gap to the rest.

    Each starts from the samples at one end of a principal component.
    """
    most = len(z) // 5
    axes = _robust_z(scores[:, :5]).T
    for side in (*axes, *-axes):
        rows = np.argsort(-side, kind="stable")[: np.clip((side > 3).sum(), 3, most)]
        for _ in range(3):
            likeness = z @ z[rows].mean(axis=0)
            own = np.einsum("ij,ij->i", z[rows], z[rows])  # a member is compared with the other members only
            likeness[rows] = (len(rows) * likeness[rows] - own) / (len(rows) - 1)
            order = np.argsort(-likeness, kind="stable")
            ranked = _robust_z(likeness)[order]
            gaps = np.where(ranked[2:most] > 4, ranked[2:most] - ranked[3 : most + 1], 0)
            rows = order[: 3 + gaps.argmax()]
        if gaps.max() > 2:
            yield np.sort(rows)


def _linked(x: np.ndarray, outcome: Survival) -> float:
    """The share of genes linked to survival at p < 0.01."""
    return float(np.mean(np.abs(score_test(x, outcome)) > _Z_AT_1_PERCENT)) if outcome.event.any() else 0.0


def _subgroup(cohort: Cohort, x: np.ndarray, groups: list[np.ndarray]) -> Finding:
    outcome = cohort.outcome
    if isinstance(outcome, Classes):  # a class may well be distinct
        groups = [rows for rows in groups if 2 * len(rows) < outcome.sizes[outcome.codes[rows]].min()]
    if not groups:
        return Finding("subgroup", "ok", "No small group of samples stands apart from the rest.")
    if isinstance(outcome, Survival):
        before = _linked(x, outcome)
        rests = [np.setdiff1d(np.arange(len(x)), rows) for rows in groups]
        afters = [_linked(x[rest], outcome[rest]) for rest in rests]
        rows, after = groups[int(np.argmin(afters))], min(afters)
        if before > max(0.04, 2 * after):
            return Finding(
                "subgroup",
                "warning",
                f"{len(rows)} tumours are unlike the rest and drive the survival signal: {before:.1%} of the "
                f"{x.shape[1]:,} most variable genes are linked to survival (p < 0.01) with them, "
                f"{after:.1%} without. They may be another disease, such as neuroendocrine tumours among "
                "adenocarcinomas, and a signature may only tell them apart. Check their pathology, and run "
                "again without them.",
                tuple(rows),
            )
    effect = " They do not drive the survival signal." if isinstance(outcome, Survival) else ""
    message = f"{len(groups[0])} samples form a group unlike the rest.{effect} Check their tissue and batch."
    return Finding("subgroup", "note", message, tuple(groups[0]))


def _outliers(cohort: Cohort, x: np.ndarray, explained: tuple[int, ...]) -> Finding:
    """Samples whose typical gene is far from its usual level, in their own class if there are classes."""
    codes = cohort.outcome.codes if isinstance(cohort.outcome, Classes) else np.zeros(len(x), int)
    sd = x.std(axis=0)
    far = np.zeros(len(x), bool)
    for code in np.flatnonzero(np.bincount(codes) >= 8):
        part = x[codes == code]
        distance = np.mean(np.abs(part - np.median(part, axis=0)) / sd, axis=1)
        far[codes == code] = (_robust_z(distance) > 6) & (distance > 3 * np.median(distance))
    far[list(explained)] = False
    if not far.any():
        return Finding("outliers", "ok", "No single sample is far from all the others.")
    return Finding(
        "outliers",
        "warning",
        f"Far from all the other samples: {some(cohort.obs.index[far])}. A failed library, another tissue or "
        "other units can cause this. Check, and leave out what is faulty.",
        tuple(np.flatnonzero(far)),
    )


def _duplicates(cohort: Cohort) -> Finding:
    """Twins that are still in the cohort. A patient's samples in different classes are no fault."""
    if isinstance(cohort.outcome, Survival):
        pairs = twin_pairs(cohort.store, cohort.positions, cohort.outcome, cohort.outcome.strata)
        _, first, patient = np.unique(cohort.patients.astype(str), return_index=True, return_inverse=True)
        repeats = np.column_stack([first[patient], np.arange(len(cohort))])
        pairs = np.unique(np.vstack([pairs, repeats[repeats[:, 0] != repeats[:, 1]]]), axis=0)
    else:
        pairs = twin_pairs(cohort.store, cohort.positions, None)
        named = patient_ids(cohort.obs)
        pairs = pairs[named[pairs[:, 0]] != named[pairs[:, 1]]]
    if not len(pairs):
        return Finding("duplicates", "ok", "No two patients have nearly the same profile.")
    listed = some(" = ".join(cohort.obs.index[pair]) for pair in pairs)
    return Finding(
        "duplicates",
        "warning",
        f"Samples under different names have nearly the same profile: {listed}. They may be one patient. "
        "Check their outcomes, and keep the right sample of each pair.",
        tuple(np.unique(pairs)),
    )
