"""Folds that are stratified by outcome, and that never split a patient."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple, Protocol, TypeAlias, runtime_checkable

import numpy as np

from pancfs._utils.errors import InputError, some
from pancfs._utils.seeds import derive_seed
from pancfs.data.cohort import Cohort
from pancfs.data.outcomes import Outcome, Survival
from pancfs.data.samples import patient_ids
from pancfs.data.scaling import FEWEST_TO_RESCALE

N_FOLDS, N_REPEATS = 5, 10
#: The repeats of whatever is slow.
FEW_REPEATS = 2
FEWEST_EVENTS = 2 * N_FOLDS
FEWEST_IN_CLASS = 3


@runtime_checkable
class Splitter(Protocol):
    """A scikit-learn splitter."""

    def split(
        self, X: np.ndarray | None = None, y: np.ndarray | None = None, groups: np.ndarray | None = None
    ) -> Iterable[tuple[np.ndarray, np.ndarray]]: ...


GivenFolds: TypeAlias = Splitter | Iterable[Sequence[np.ndarray]] | str


class Fold(NamedTuple):
    """Positions in a cohort. Within one ``repeat``, no sample is tested twice."""

    repeat: int
    number: int
    train: np.ndarray
    test: np.ndarray


def deal(outcome: Outcome, patients: np.ndarray, n_folds: int, seed: int) -> np.ndarray:
    """Each sample's fold, from 0. Patients are shuffled, sorted by outcome and dealt out in turn."""
    patient = np.unique(patients, return_inverse=True)[1]
    holds = np.zeros((outcome.labels.max() + 1, patient.max() + 1), bool)
    holds[outcome.labels, patient] = True
    shuffled = np.random.default_rng(seed).permutation(holds.shape[1])
    return (np.argsort(np.lexsort((shuffled, *holds))) % n_folds)[patient]


def random_folds(cohort: Cohort, seed: int, n_repeats: int = N_REPEATS) -> list[Fold]:
    """Five folds, or as many as the smallest class allows, ``n_repeats`` times."""
    n_folds = N_FOLDS
    if not isinstance(cohort.outcome, Survival):
        sizes = {
            name: len(set(cohort.patients[cohort.outcome.codes == code]))
            for code, name in enumerate(cohort.outcome.names)
        }
        n_folds = min(N_FOLDS, *sizes.values())
        if n_folds < FEWEST_IN_CLASS:
            found = some(f"{name}: {size}" for name, size in sizes.items())
            raise InputError(f"Folds need {FEWEST_IN_CLASS} patients in each class, but there are {found}.")
    folds: list[Fold] = []
    for repeat in range(n_repeats):
        dealt = deal(cohort.outcome, cohort.patients, n_folds, derive_seed(seed, "folds", repeat))
        for held in np.equal.outer(np.arange(n_folds), dealt):
            folds.append(Fold(repeat, len(folds), np.flatnonzero(~held), np.flatnonzero(held)))
    return folds


def first_repeats(folds: list[Fold]) -> list[Fold]:
    return [fold for fold in folds if fold.repeat < FEW_REPEATS]


def require_events(cohort: Cohort) -> None:
    if isinstance(cohort.outcome, Survival) and (events := cohort.outcome.event.sum()) < FEWEST_EVENTS:
        raise InputError(
            f"Too few events: {events} in {len(cohort)} patients, and {N_FOLDS} folds need {FEWEST_EVENTS}."
        )


def can_leave_out_cohorts(cohort: Cohort) -> bool:
    """Whether there are several cohorts or batches, each large enough to be tested by itself."""
    if not isinstance(cohort.outcome, Survival):
        return False
    sizes = np.bincount(cohort.outcome.strata)
    return len(sizes) > 1 and sizes.min() >= FEWEST_TO_RESCALE


def cohort_folds(cohort: Cohort) -> list[Fold]:
    """Leave out each pooled cohort in turn."""
    strata = cohort.survival.strata
    if not np.ptp(strata):
        raise InputError("Leaving one cohort out needs two or more: see pf.pp.combine and batch_key.")
    held = np.equal.outer(np.unique(strata), strata)
    return _checked(cohort, [(np.flatnonzero(~test), np.flatnonzero(test)) for test in held])


def given_folds(cohort: Cohort, cv: GivenFolds, n_obs: int) -> list[Fold]:
    """The folds of a scikit-learn splitter, or of (train, test) pairs of positions among ``n_obs`` rows."""
    if isinstance(cv, Splitter) and hasattr(
        cv, "test_fold"
    ):  # PredefinedSplit counts every row, also those left out
        cv = cv.split()
    if isinstance(cv, Splitter) and not isinstance(cv, str):
        order = np.argsort(cohort.rows)  # a splitter sees the samples in the user's order
        grouped = (
            cv.get_metadata_routing().consumes("split", ["groups"])
            if hasattr(cv, "get_metadata_routing")
            else 1
        )
        try:
            splits = list(
                cv.split(order, cohort.outcome.labels[order], cohort.patients[order] if grouped else None)
            )
        except ValueError as error:
            raise InputError(f"cv can't split these {len(cohort)} samples: {error}") from error
        return _checked(cohort, [(order[train], order[test]) for train, test in splits])
    if isinstance(cv, str) or not np.iterable(cv):
        raise InputError(f"cv must be a scikit-learn splitter, (train, test) pairs or 'cohorts', not {cv!r}.")
    position = np.full(n_obs, -1)
    position[cohort.rows] = np.arange(len(cohort))
    pairs = [(position[np.asarray(train)], position[np.asarray(test)]) for train, test in cv]
    return _checked(cohort, [(train[train >= 0], test[test >= 0]) for train, test in pairs])


def _checked(cohort: Cohort, splits: list[tuple[np.ndarray, np.ndarray]]) -> list[Fold]:
    folds: list[Fold] = []
    repeat, tested = 0, np.zeros(len(cohort), bool)
    named = patient_ids(cohort.obs, cohort.design.patient)
    for number, (train, test) in enumerate(splits):
        if len(both := np.intersect1d(named[train], named[test])):
            raise InputError(
                f"Fold {number} has patients in both its training and its test set: {some(both)}. "
                "Use a splitter that takes groups, such as StratifiedGroupKFold."
            )
        train = train[~np.isin(cohort.patients[train], cohort.patients[test])]  # twins that no one knew of
        if len(test) < 2:
            raise InputError(f"Fold {number} tests {len(test)} samples, and C and AUC compare two or more.")
        part = cohort.outcome[train]
        if (part.event.sum() < N_FOLDS) if isinstance(part, Survival) else (part.sizes.min() < 2):
            raise InputError(
                f"Fold {number} trains on under {N_FOLDS} events, or under 2 samples of a class."
            )
        if tested[test].any():
            repeat, tested = repeat + 1, np.zeros(len(cohort), bool)
        tested[test] = True
        folds.append(Fold(repeat, number, np.sort(train), np.sort(test)))
    if not folds:
        raise InputError("cv gave no folds.")
    return folds
