"""The LASSO baseline: glmnet's paths, cross-validated to the model that ``cv.glmnet`` chooses."""

import numpy as np
import pandas as pd

from pancfs import r
from pancfs._utils.errors import InputError
from pancfs._utils.seeds import derive_seed
from pancfs.data.folds import deal
from pancfs.data.outcomes import Classes, Outcome, Survival
from pancfs.data.scaling import moments
from pancfs.selectors._lasso_path import STEP, Lasso, Path
from pancfs.selectors.base import Selector
from pancfs.survival.screen import score_test

FEWEST_FOLDS = 3  # cv.glmnet's own limit
#: A Cox path ends once the held-out log likelihood has fallen this far below its best.
_CLEAR_FALL = 10.0
_MORE_STEPS, _GROWTH = 4, 1.5  # until then it is lengthened, by more each time


class LassoSelector(Selector):
    """LASSO at ``cv.glmnet``'s ``lambda.min``: Cox with Breslow ties, binomial or multinomial.

    The selected genes rank first, by the size of their standardised coefficient (scores above 1). The
    rest follow in their order of entry on the path, then by their marginal association.

    Parameters
    ----------
    n_genes
        How many genes ``transform`` keeps. It does not limit how many LASSO selects.
    seed
        Decides the folds, which are stratified by the outcome and keep a patient's samples together.
    n_folds
        The folds that choose lambda. There are never more than there are events, or patients.

    Attributes
    ----------
    coef_
        Coefficients on the scale of ``X``: one a gene, or genes × classes for three or more classes.
        All are 0 when LASSO selects no gene.

    Examples
    --------
    This needs R with glmnet. With ``X`` and ``y`` from the example of :class:`pancfs.selectors.Selector`:

    >>> selector = pf.selectors.LassoSelector(n_genes=5, n_folds=3).fit(X, y)
    >>> selector.table_.nlargest(5, "score")
    """

    r_packages = ("glmnet",)

    def __init__(self, n_genes: int = 10, seed: int = 0, n_folds: int = 10) -> None:
        self.n_genes = n_genes
        self.seed = seed
        self.n_folds = n_folds

    def _rank(self, x: np.ndarray, outcome: Outcome) -> pd.DataFrame:
        folds = lasso_folds(outcome, self.patients_, self.n_folds, self.seed)
        if (x == x[0]).all():
            raise InputError("LASSO needs a gene that varies, but each has one value in all samples.")
        r.require(*self.r_packages, purpose="LASSO")
        path, best = _cross_validate(x, outcome, folds)
        coef = np.zeros((x.shape[1], path.coef.shape[2]))
        coef[path.genes] = path.coef[:, best]
        self.coef_ = coef[:, 0] if coef.shape[1] == 1 else coef
        largest = _largest(coef)
        selected = largest != 0
        self.details_.update(
            lambda_min=float(path.lambdas[best]), n_selected=int(selected.sum()), n_folds=int(folds.max()) + 1
        )

        sd = moments(x)[1]
        marginal = _marginal(x, sd, outcome)
        entry, entry_coef = _entries(path, x.shape[1])
        order = np.lexsort((-np.abs(marginal), -np.abs(entry_coef) * sd, entry))
        score = np.where(selected, 1 + np.abs(largest) * sd, 1 - (1 + np.argsort(order)) / len(order))
        if coef.shape[1] == 1:
            sign = np.select([selected, entry_coef != 0], [largest, entry_coef], marginal)
        else:
            sign = x[outcome.labels == 1].mean(axis=0) - x[outcome.labels != 1].mean(axis=0)
        return pd.DataFrame(
            {"score": score, "direction": np.where(sign > 0, 1, -1), "coef": largest, "selected": selected}
        )


def _cross_validate(x: np.ndarray, outcome: Outcome, folds: np.ndarray) -> tuple[Path, int]:
    """The path on all samples, and its best step. A Cox path's overfitted end is costly, and is left off."""
    lasso, down_to, start = Lasso(x, np.arange(len(x)), outcome), 0.0, np.empty(0, int)
    if isinstance(outcome, Survival):
        # A guess, which only saves time: unrelated genes flood in at 2 SEs, and show later with few events.
        down_to = (2 * outcome.event.sum() ** 0.5 - 5) / len(x)
    trained = [Lasso(x, np.flatnonzero(folds != fold), outcome) for fold in range(folds.max() + 1)]
    further: float = _MORE_STEPS
    while True:
        path = lasso.path(down_to=down_to, start=start)
        fits = np.sum([fold.held_out_fit(path) for fold in trained], axis=0)
        if path.complete or fits[-1] < fits.max() - _CLEAR_FALL:
            return path, int(fits.argmax())
        down_to, start, further = path.lambdas[-1] * STEP**further, path.near, further * _GROWTH


def _largest(coef: np.ndarray) -> np.ndarray:
    """Along the last axis, the value that is largest in size."""
    return np.take_along_axis(coef, np.abs(coef).argmax(axis=-1, keepdims=True), axis=-1)[..., 0]


def _entries(path: Path, n_genes: int) -> tuple[np.ndarray, np.ndarray]:
    """The step at which each gene first enters the path (infinite if never), and its coefficient there."""
    largest = _largest(path.coef)
    first = (largest != 0).argmax(axis=1)
    steps, coef = np.zeros((2, n_genes))
    steps[path.genes], coef[path.genes] = first, largest[np.arange(len(first)), first]
    return np.where(coef != 0, steps, np.inf), coef


def lasso_folds(outcome: Outcome, patients: np.ndarray, n_folds: int, seed: int) -> np.ndarray:
    """Each sample's fold, from 0."""
    if not isinstance(n_folds, int | np.integer) or n_folds < FEWEST_FOLDS:
        raise InputError(f"n_folds must be a whole number from {FEWEST_FOLDS} up, not {n_folds!r}.")
    most = count = len(set(patients))
    if isinstance(outcome, Survival):
        most = len(set(patients[outcome.event]))
        if most < FEWEST_FOLDS:
            raise InputError(f"LASSO needs at least {FEWEST_FOLDS} events, but {count} patients have {most}.")
    folds = deal(outcome, patients, min(n_folds, most), derive_seed(seed, "lasso folds"))
    if isinstance(outcome, Classes):
        _check_classes(outcome, folds)
    return folds


def _check_classes(classes: Classes, folds: np.ndarray) -> None:
    """glmnet needs two samples of every class in every training set."""
    tested = np.zeros((folds.max() + 1, len(classes.names)), int)
    np.add.at(tested, (folds, classes.codes), 1)
    if len(tested) < FEWEST_FOLDS or (classes.sizes - tested).min() < 2:
        sizes = ", ".join(f"{name}: {size}" for name, size in zip(classes.names, classes.sizes, strict=True))
        raise InputError(f"LASSO needs samples from at least 3 patients in each class. Samples: {sizes}.")


def _marginal(x: np.ndarray, sd: np.ndarray, outcome: Outcome) -> np.ndarray:
    """Each gene's signed association with the outcome, or with the class that it marks best."""
    if isinstance(outcome, Survival):
        return np.nan_to_num(score_test(x, outcome))
    members = np.eye(len(outcome.names), dtype=x.dtype)[outcome.codes][:, ::-1]
    association = (members - members.mean(axis=0)).T @ x / sd
    return association[0] if len(association) == 2 else np.abs(association).max(axis=0)
