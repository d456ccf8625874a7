"""What both wavelet methods share: two classes, repeated 70/30 splits, and the best repeat's pooling."""

from dataclasses import dataclass, replace
from numbers import Integral, Real
from typing import NamedTuple, Protocol, Self

import numpy as np
import pandas as pd
from scipy.stats import rankdata

from pancfs._utils.errors import InputError
from pancfs._utils.parallel import spread
from pancfs._utils.seeds import derive_seed
from pancfs.data.outcomes import DAYS_PER_YEAR, Classes, Outcome, horizon_labels
from pancfs.data.scaling import moments, standardize
from pancfs.survival.screen import screen_cox

THREE_YEARS = 3 * DAYS_PER_YEAR
HELD_OUT = 0.3
#: The smallest class that leaves a patient on each side of the scan's split and of the split inside it.
SMALLEST_CLASS = 3
UNLABELLED = -1
_REPEATS_PER_TASK = 5


class CnnSettings(Protocol):
    """What the repeats read from a selector during its fit."""

    horizon: float
    min_class_size: int
    filters: int
    epochs: int
    repeats: int
    seed: int
    patients_: np.ndarray


class Best(NamedTuple):
    """Every repeat's AUC on its own 30%, and the best one's channel-averaged pooling, samples × positions."""

    aucs: np.ndarray
    pooled: np.ndarray


@dataclass(frozen=True, eq=False)
class Repeats:
    """A network's settings, and the labelled patients that it is trained on again and again."""

    labels: np.ndarray
    patients: np.ndarray
    blocks: int
    filters: int
    epochs: int
    repeats: int
    seed: int

    @classmethod
    def of(cls, selector: CnnSettings, outcome: Outcome, *, blocks: int) -> Self:
        """From a selector's settings, which are checked."""
        for name, least in {
            "filters": 1,
            "epochs": 1,
            "repeats": 1,
            "min_class_size": SMALLEST_CLASS,
        }.items():
            if not isinstance(size := getattr(selector, name), Integral) or size < least:
                raise InputError(f"{name} must be a whole number from {least} up, not {size!r}.")
        patients = selector.patients_
        labels = _two_classes(outcome, selector.horizon, patients, selector.min_class_size)
        return cls(
            labels, patients, blocks, selector.filters, selector.epochs, selector.repeats, selector.seed
        )

    def without(self, samples: np.ndarray) -> Self:
        """The same, never trained or tested on ``samples`` (a mask)."""
        return replace(self, labels=np.where(samples, UNLABELLED, self.labels))

    def best(self, x: np.ndarray) -> Best:
        """Train on the network's input ``x``, and keep the first repeat with the highest test AUC."""
        numbers = range(self.repeats)
        tasks = [numbers[at : at + _REPEATS_PER_TASK] for at in numbers[::_REPEATS_PER_TASK]]
        return _best_of(spread(_train, (self, x), tasks, "Training the CNN"))

    def details(self, best: Best) -> dict[str, object]:
        """What a selector records of its repeats."""
        unlabelled, negative, positive = np.bincount(self.labels - UNLABELLED).tolist()
        return {
            "repeats": pd.DataFrame({"test_auc": best.aucs}).rename_axis("repeat"),
            "labels": {"positive": positive, "negative": negative, "unlabelled": unlabelled},
        }


def hold_out(labels: np.ndarray, patients: np.ndarray, seed: int) -> np.ndarray:
    """A mask of the samples of 30% of the patients, stratified by the labels that each patient has."""
    _, patient = np.unique(patients, return_inverse=True)
    kinds, held = np.zeros(patient.max() + 1, int), np.zeros(patient.max() + 1, bool)
    np.bitwise_or.at(kinds, patient, 1 << (labels - UNLABELLED))
    rng = np.random.default_rng(seed)
    for kind in np.unique(kinds):
        members = rng.permutation(np.flatnonzero(kinds == kind))
        held[members[: round(HELD_OUT * len(members))]] = True
    return held[patient]


def effects(x: np.ndarray, outcome: Outcome) -> np.ndarray:
    """Each gene's log hazard ratio per SD or, for two classes, the difference of their means in SDs."""
    if isinstance(outcome, Classes):
        z = standardize(x)
        return z[outcome.codes == 1].mean(axis=0, dtype=float) - z[outcome.codes == 0].mean(
            axis=0, dtype=float
        )
    return screen_cox(x, outcome)["coef"].to_numpy() * moments(x)[1]


def _two_classes(outcome: Outcome, horizon: float, patients: np.ndarray, least: int) -> np.ndarray:
    if isinstance(outcome, Classes):
        if len(outcome.names) != 2:
            raise InputError(f"The CNN takes two classes, not {len(outcome.names)}. Use method='gated'.")
        labels, names, fix = outcome.codes, [f"in {name!r}" for name in outcome.names], "Use"
    else:
        if not isinstance(horizon, Real) or not horizon > 0:
            raise InputError(f"horizon must be a positive number of days, not {horizon!r}.")
        labels = horizon_labels(outcome, horizon)
        names = [f"followed past {horizon:,.0f} days", "with an event by then"]
        fix = f"Set horizon= to other days (the median follow-up is {np.median(outcome.time):,.0f}), or use"
    counts = [len(np.unique(patients[labels == label])) for label in (0, 1)]
    if min(counts) < least:
        raise InputError(
            f"The CNN needs {least} training patients in each class, but there are "
            f"{counts[0]} {names[0]} and {counts[1]} {names[1]}. {fix} method='gated'."
        )
    return labels


def _train(shared: tuple[Repeats, np.ndarray], numbers: range) -> Best:
    from pancfs.nn.cnn import Cnn

    plan, x = shared
    network, labelled = Cnn(int(plan.blocks), int(plan.filters)), np.flatnonzero(plan.labels != UNLABELLED)
    inputs, results = network.inputs(x, plan.labels), []
    for number in numbers:
        held = hold_out(
            plan.labels[labelled], plan.patients[labelled], derive_seed(plan.seed, "split", number)
        )
        seed, test = derive_seed(plan.seed, "repeat", number), labelled[held]
        fit = network.fit(inputs, labelled[~held], seed=seed, epochs=plan.epochs)
        auc = _auc(fit["log_odds"][test], plan.labels[test] == 1)
        results.append(Best(np.array([auc]), fit["pooled"][: len(x), : network.positions(x.shape[1])]))
    return _best_of(results)


def _auc(scores: np.ndarray, positive: np.ndarray) -> float:
    return float((rankdata(scores)[positive].mean() - (positive.sum() + 1) / 2) / (~positive).sum())


def _best_of(results: list[Best]) -> Best:
    winner = max(results, key=lambda result: result.aucs.max())
    return Best(np.concatenate([result.aucs for result in results]), winner.pooled)
