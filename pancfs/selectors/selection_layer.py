"""The selection layer of Mori et al. (2021): genes ranked by how often their weight is among the largest."""

from collections.abc import Callable, Sequence
from functools import reduce
from numbers import Integral, Real
from operator import add
from typing import NamedTuple

import numpy as np
import pandas as pd

from pancfs._utils.errors import InputError, some
from pancfs._utils.keywords import Keywords
from pancfs._utils.parallel import spread
from pancfs._utils.progress import log, one_bar
from pancfs._utils.seeds import derive_seed
from pancfs.data.outcomes import Classes, Outcome, horizon_labels
from pancfs.selectors._trial_counts import SETTLED, TrialCounts
from pancfs.selectors.base import Selector

ACTIVATIONS = ("linear", "relu", "sigmoid", "softplus", "tanh")
LEAST_PER_CLASS = 3
#: Trials in one task of a worker; between two looks at the top list; and handed out at once otherwise.
BATCH, SETTLING_ROUND, ROUND = 8, 48, 256


class SelectionLayerSelector(Selector):
    """Train a network with a selection layer many times, and count how often each gene's weight is on top.

    The input goes back to the linear scale, and each gene to [0, 1]. The method favours genes that are near
    their minimum throughout one class, so its top genes often all go the same way.

    Parameters
    ----------
    n_genes, seed
        How many genes ``transform`` keeps, and the seed of the trials.
    trials
        The paper's K: how many networks are trained, each from its own random start.
    epochs
        Full-batch Adam steps in a trial.
    top_n
        The paper's N: one or more list lengths to count. The longest orders the genes.
    hidden, dropout
        The widths of the dense ReLU layers, and the dropout after each.
    activation
        The selection layer's: ``linear``, ``relu``, ``sigmoid``, ``softplus`` or ``tanh``.
    learning_rate
        Adam's.
    tolerance
        End a trial once the weights' mean step is under this share of the learning rate. 0 runs every epoch.
    settle
        End the trials before ``trials`` once the longest top list has settled.
    horizon
        For survival, the classes are an event within this many days, and follow-up past them.
        Patients censored earlier are left out.

    Attributes
    ----------
    table_
        ``score``, ``direction``, ``mean_weight``, and for each N the count ``top_N`` with its 95%
        Monte-Carlo interval, ``top_N_low`` to ``top_N_high``. A constant gene has 0 throughout.
    details_
        ``trials`` run, their ``mean_epochs``, the expected ``turnover`` of the longest top list under endless
        trials, the ``class_names`` with their ``class_sizes``, and the patients ``left_out``.

    Examples
    --------
    The settings are tiny, so that it ends in seconds. For real work, keep the defaults. With ``X`` and ``y``
    from the example of :class:`pancfs.selectors.Selector`:

    >>> selector = pf.selectors.SelectionLayerSelector(trials=2, epochs=2, hidden=8).fit(X, y)
    >>> selector.table_.nlargest(5, "score")
    """

    def __init__(
        self,
        n_genes: int = 10,
        seed: int = 0,
        *,
        trials: int = 1000,
        epochs: int = 100,
        top_n: int | Sequence[int] = (10, 50),
        hidden: int | Sequence[int] = (500, 500, 500),
        dropout: float = 0.5,
        activation: str = "linear",
        learning_rate: float = 1e-3,
        tolerance: float = 0.0,
        settle: bool = False,
        horizon: float = 365,
    ) -> None:
        self.n_genes = n_genes
        self.seed = seed
        self.trials = trials
        self.epochs = epochs
        self.top_n = top_n
        self.hidden = hidden
        self.dropout = dropout
        self.activation = activation
        self.learning_rate = learning_rate
        self.tolerance = tolerance
        self.settle = settle
        self.horizon = horizon

    def _rank(self, x: np.ndarray, outcome: Outcome) -> pd.DataFrame:
        self._check_settings()
        labelled, classes = self._classes(outcome)
        x = x if labelled.all() else x[labelled]
        varies = x.max(axis=0) > x.min(axis=0)
        if not varies.any():
            raise InputError(
                f"Each of the {len(varies):,} genes has the same value in every labelled sample."
            )
        network = {
            "hidden": _sizes("hidden", self.hidden),
            "activation": self.activation,
            **{name: float(getattr(self, name)) for name in ("dropout", "learning_rate", "tolerance")},
        }
        top_n = tuple(sorted(set(_sizes("top_n", self.top_n))))
        counts = self._run(
            _Study(min_max(x[:, varies]), classes, network, int(self.epochs), top_n, self.seed)
        )
        self.details_ = {
            "trials": counts.trials,
            "mean_epochs": counts.epochs / counts.trials,
            "turnover": counts.turnover(),
            "class_names": list(classes.names),
            "class_sizes": classes.sizes.tolist(),
            "left_out": int((~labelled).sum()),
        }
        table = counts.table().set_axis(np.flatnonzero(varies)).reindex(range(len(varies)), fill_value=0)
        second = classes.codes == 1
        table.insert(1, "direction", np.where(x[second].mean(axis=0) > x[~second].mean(axis=0), 1, -1))
        return table

    def _check_settings(self) -> None:
        rules: dict[str, tuple[type, Callable[..., bool], str]] = {
            "trials": (Integral, lambda value: value >= 1, "a whole number from 1 up"),
            "epochs": (Integral, lambda value: value >= 1, "a whole number from 1 up"),
            "dropout": (Real, lambda value: 0 <= value < 1, "at least 0 and below 1"),
            "learning_rate": (Real, lambda value: 0 < value <= 1, "above 0 and at most 1"),
            "tolerance": (Real, lambda value: 0 <= value < 1, "at least 0 and below 1"),
            "horizon": (Real, lambda value: value > 0, "a positive number of days"),
            "activation": (str, lambda value: value in ACTIVATIONS, f"one of {some(ACTIVATIONS)}"),
        }
        for name, (kind, holds, wanted) in rules.items():
            value = getattr(self, name)
            if not (isinstance(value, kind) and holds(value)):
                raise InputError(f"{name} must be {wanted}, not {value!r}.")

    def _classes(self, outcome: Outcome) -> tuple[np.ndarray, Classes]:
        """Which samples have a label, and their classes."""
        if isinstance(outcome, Classes):
            classes, fix = outcome, "Merge the small classes, or leave them out."
        else:
            days = f"{self.horizon:,.0f} days"
            classes = Classes(horizon_labels(outcome, self.horizon), (f"past {days}", f"event by {days}"))
            fix = f"Choose another horizon: the median follow-up is {np.median(outcome.time):,.0f} days."
        labelled = classes.codes >= 0
        classes = classes[labelled]
        if classes.sizes.min() < LEAST_PER_CLASS:
            sizes = [
                f"{size} {name!r}" for size, name in sorted(zip(classes.sizes, classes.names, strict=True))
            ]
            raise InputError(
                f"The selection layer needs {LEAST_PER_CLASS} samples in each class, "
                f"but there are {some(sizes)}. {fix}"
            )
        if not labelled.all():
            log.info("%d patients censored before %g days have no label.", (~labelled).sum(), self.horizon)
        return labelled, classes

    def _run(self, study: "_Study") -> TrialCounts:
        """Rounds and batches are fixed, so the workers change neither the sums nor where the trials end."""
        rounds = _chunks(range(self.trials), SETTLING_ROUND if self.settle else ROUND)
        sums: list[TrialCounts] = []
        with one_bar(self.trials, "Trials, at most" if self.settle else "Trials"):
            for numbers in rounds:
                title = f"Batches of trials {numbers.start + 1:,}–{numbers.stop:,}"
                with one_bar(len(numbers), title, each=BATCH):
                    sums = [reduce(add, sums + spread(_batch, study, _chunks(numbers, BATCH), title))]
                if self.settle and sums[0].turnover() <= SETTLED:
                    log.info("The top %d settled after %d trials.", study.top_n[-1], sums[0].trials)
                    break
        return sums[0]


class _Study(NamedTuple):
    """What every trial shares."""

    x: np.ndarray
    classes: Classes
    network: Keywords
    epochs: int
    top_n: tuple[int, ...]
    seed: int


def _batch(study: _Study, numbers: range) -> TrialCounts:
    from pancfs.nn.selection_net import SelectionNet, train_trials

    network = SelectionNet(**study.network)
    data = network.prepare(study.x, study.classes.codes, len(study.classes.names), study.epochs)
    seeds = [derive_seed(study.seed, "trial", number) for number in numbers]
    counts = (
        TrialCounts.of(fit["gate"][: study.x.shape[1]], study.top_n, int(fit["epochs"]), seed)
        for fit, seed in zip(train_trials(network, data, seeds), seeds, strict=True)
    )
    return reduce(add, counts)


def min_max(logs: np.ndarray) -> np.ndarray:
    """Each column of log2 values, none constant, on the linear scale from 0 at its least to 1 at its most."""
    least, most = logs.min(axis=0), logs.max(axis=0)
    ln2 = np.float32(np.log(2))
    # (2^x - 2^least) / (2^most - 2^least), in a form that neither overflows nor cancels.
    return np.exp2(logs - most) * np.expm1((least - logs) * ln2) / np.expm1((least - most) * ln2)


def _sizes(name: str, value: int | Sequence[int]) -> tuple[int, ...]:
    sizes = np.atleast_1d(value)
    if sizes.ndim > 1 or sizes.dtype.kind not in "iu" or not sizes.size or sizes.min() < 1:
        raise InputError(f"{name} must be one or more whole numbers from 1 up, not {value!r}.")
    return tuple(sizes.tolist())


def _chunks(numbers: range, size: int) -> list[range]:
    return [numbers[start : start + size] for start in range(0, len(numbers), size)]
