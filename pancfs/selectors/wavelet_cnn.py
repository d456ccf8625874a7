"""The wavelet CNN of Tang et al. 2021 (BioMed Research International, doi 10.1155/2021/7865856)."""

import numpy as np
import pandas as pd

from pancfs._utils.errors import InputError
from pancfs.data.outcomes import Outcome, Survival
from pancfs.data.scaling import standardize
from pancfs.selectors._basis_scan import BasisScan
from pancfs.selectors._cnn_repeats import THREE_YEARS, Repeats
from pancfs.selectors._step_score import StepScore
from pancfs.selectors.base import Selector
from pancfs.wavelets.order import GeneOrder, arrange
from pancfs.wavelets.transform import approximation, check_level


class WaveletCnnSelector(Selector):
    """Smooths each profile with a wavelet, trains a 9-layer CNN on it, and scores genes from its pooling.

    The network learns who has the event by ``horizon``, or one of two classes. A gene's ``score`` is
    the absolute ``effect`` × ``weight``: its log hazard ratio per SD (for classes, the difference of their
    means in SDs), and the weight that links its median split to the pooling layer.

    Parameters
    ----------
    n_genes
        How many genes ``transform`` keeps, and the most that a model of the scan may have.
    seed
        Decides the splits, the first weights, dropout and a shuffled gene order.
    wavelet
        One of ``pf.wavelets.BASES``; None for no transform; or ``"scan"`` to compare all 56 bases on 30% of
        the patients and keep the best, which needs survival times.
    level
        The level of the stationary wavelet transform.
    repeats
        How many networks are trained, each on its own 70%. The one with the best AUC on the rest is kept.
    epochs, filters
        How often each network passes over its training patients, and the filters in each of its two
        convolutions.
    horizon
        In days. A patient censored earlier doesn't train the network, but counts in the Cox models.
    gene_order
        The order of the genes along the signal: ``"name"``, ``"shuffled"``, or a sequence of gene names.
    min_class_size
        A class with fewer patients is refused. Folds ask for 3, so that a cohort that fits also validates.

    Attributes
    ----------
    details_
        ``repeats`` (each one's ``test_auc``), ``labels`` (the class sizes) and ``wavelet``. A scan adds
        ``bases`` (one row a basis), ``n_held_out``, and ``withheld`` (why an AUC column is empty).

    Examples
    --------
    The settings are tiny, so that it ends in seconds. For real work, keep the defaults. With ``X`` and ``y``
    from the example of :class:`pancfs.selectors.Selector`:

    >>> selector = pf.selectors.WaveletCnnSelector(repeats=1, epochs=1).fit(X, y)
    >>> selector.table_.nlargest(5, "score")
    """

    def __init__(
        self,
        n_genes: int = 10,
        seed: int = 0,
        wavelet: str | None = "bior1.5",
        level: int = 2,
        repeats: int = 100,
        epochs: int = 50,
        filters: int = 8,
        horizon: float = THREE_YEARS,
        gene_order: GeneOrder = "name",
        min_class_size: int = 5,
    ) -> None:
        self.n_genes = n_genes
        self.seed = seed
        self.wavelet = wavelet
        self.level = level
        self.repeats = repeats
        self.epochs = epochs
        self.filters = filters
        self.horizon = horizon
        self.gene_order = gene_order
        self.min_class_size = min_class_size

    def _rank(self, x: np.ndarray, outcome: Outcome) -> pd.DataFrame:
        check_level(self.level)
        repeats = Repeats.of(self, outcome, blocks=2)
        order = arrange(self.genes_, self.gene_order, self.seed)
        signal, score = standardize(x).take(order, axis=1), StepScore(x, outcome)
        if self.wavelet != "scan":
            best = repeats.best(
                signal if self.wavelet is None else approximation(signal, self.wavelet, self.level)
            )
            details: dict[str, object] = {"wavelet": self.wavelet or "none"}
        elif isinstance(outcome, Survival):
            best, details = BasisScan(
                x, signal, outcome, score, repeats, level=self.level, n_genes=self.n_genes
            ).run()
        else:
            raise InputError(
                "wavelet='scan' compares Cox models, so it needs survival times. Name one basis."
            )
        self.details_.update(repeats.details(best), **details)
        return score.table(best.pooled).assign(position=np.argsort(order))
