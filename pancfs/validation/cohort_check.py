"""Checks for what silently ruins a signature study, and for patients that two cohorts share."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd

from pancfs._utils.errors import some
from pancfs.data.cohort import Cohort
from pancfs.data.filtering import usable_genes
from pancfs.data.genes import match_genes
from pancfs.data.outcomes import Classes, Survival
from pancfs.data.samples import sample_keys
from pancfs.survival.screen import score_test
from pancfs.validation.profiles import FEWEST_GENES, principal_components, twins, variable_genes, z_scores

FEWEST_SAMPLES = 20  # to know what a usual profile is
EVENTS_PER_GENE = 5
_Z_AT_1_PERCENT = 2.576
_ACCESSION = re.compile(r"(TCGA|TARGET|C3[LN]|GTEX)-.+|(GSM|[SED]R[RXS]|SAM[A-Z]+|DO)\d{4,}")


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
    scores = np.multiply(*principal_components(z))
    names = cohort.obs.index
    findings = [_events(cohort, n_genes)]
    if len(cohort) < FEWEST_SAMPLES or x.shape[1] < FEWEST_GENES:
        needs = f"{FEWEST_SAMPLES} samples and {FEWEST_GENES} genes"
        findings.append(Finding("profiles", "note", f"Samples were not compared: that needs {needs}."))
    else:
        subgroup = _subgroup(cohort, x, list(_distinct_groups(z, scores)))
        findings += [subgroup, _outliers(cohort, x, subgroup.rows), _duplicates(cohort, z)]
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


def _events(cohort: Cohort, n_genes: int) -> Finding:
    if isinstance(cohort.outcome, Classes):
        count, what = int(cohort.outcome.sizes.min()), "samples in the smallest class"
    else:
        count, what = int(cohort.outcome.event.sum()), f"events among {len(cohort):,} patients"
    if count >= EVENTS_PER_GENE * n_genes:
        return Finding("events", "ok", f"There are {count:,} {what}: enough for up to {n_genes} genes.")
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


def _duplicates(cohort: Cohort, z: np.ndarray) -> Finding:
    pairs = twins(z)
    pairs = pairs[cohort.patients[pairs[:, 0]] != cohort.patients[pairs[:, 1]]]
    if not len(pairs):
        return Finding("duplicates", "ok", "No two patients have nearly the same profile.")
    listed = some(" = ".join(cohort.obs.index[pair]) for pair in pairs)
    return Finding(
        "duplicates",
        "warning",
        f"Samples of different patients have nearly the same profile: {listed}. One sample under two names "
        "makes held-out figures look better than they are. If these are the same, keep one of each pair.",
        tuple(np.unique(pairs)),
    )


def shared_patients(a: Cohort, b: Cohort) -> list[str]:
    """The samples of ``b`` whose patients are also in ``a``, by ID or by profile.

    A database's accession, such as a TCGA barcode, settles it. Other IDs may repeat between studies
    (S1, S2, …), so they count only if most of the equal IDs also have the same follow-up.
    """
    return b.obs.index[_same_ids(a, b) | _same_profiles(a, b)].tolist()


def _same_ids(a: Cohort, b: Cohort) -> np.ndarray:
    same = np.zeros(len(b), bool)
    for ours, theirs in ((a.patients, b.patients), (a.obs.index, b.obs.index)):
        keys = sample_keys(pd.Index(theirs))
        rows = keys.map({key: row for row, key in enumerate(sample_keys(pd.Index(ours)))}).to_numpy(float)
        known = ~np.isnan(rows)
        same |= known & np.array([_ACCESSION.fullmatch(key) is not None for key in keys])
        if known.any() and isinstance(a.outcome, Survival) and isinstance(b.outcome, Survival):
            first, second = a.outcome[rows[known].astype(int)], b.outcome[known]
            agree = np.isclose(first.time, second.time, rtol=0.005, atol=2) & (first.event == second.event)
            same |= known & (agree.mean() > 0.5)
    return same


def _same_profiles(a: Cohort, b: Cohort) -> np.ndarray:
    positions = match_genes(a.genes, b.genes)
    columns = np.flatnonzero(positions >= 0)
    ours = a.columns(columns)
    varied = variable_genes(ours)
    ours, theirs = ours.take(varied, axis=1), b.columns(positions[columns[varied]])
    if len(varied) < 5:
        return np.zeros(len(b), bool)
    copies = {row.tobytes() for row in ours}
    same = np.array([row.tobytes() in copies for row in theirs])
    if len(varied) >= FEWEST_GENES and len(a) >= FEWEST_SAMPLES:
        # Each cohort on its own scale, so that a sample is known again after another normalisation.
        pairs = twins(
            np.vstack([z_scores(ours), z_scores(theirs, ours if len(b) < FEWEST_SAMPLES else None)])
        )
        same[pairs[(pairs[:, 0] < len(a)) & (pairs[:, 1] >= len(a)), 1] - len(a)] = True
    return same
