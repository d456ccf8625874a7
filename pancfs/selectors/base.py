"""What every selector is."""

from typing import ClassVar, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator
from sklearn.feature_selection import SelectorMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from pancfs._utils.errors import InputError
from pancfs.data.outcomes import Outcome, as_outcome


class Selector(SelectorMixin, BaseEstimator):
    """Scores every gene against an outcome; ``transform`` keeps the best ``n_genes``.

    A subclass takes ``n_genes`` and ``seed`` and its own settings as keyword arguments, and implements
    ``_rank``.

    Attributes
    ----------
    scores_
        One score for each column of ``X``; higher is more important.
    table_
        The scores with the method's own columns, one row for each column of ``X``.
    order_
        The columns of ``X``, best first.
    details_
        Further tables and numbers about the fit, stored beside the ranking.

    Examples
    --------
    Every selector is used in this way, as in scikit-learn:

    >>> adata = pf.datasets.simulate(n_tumors=100, n_normals=0, n_genes=200)
    >>> pf.pp.normalize(adata)
    >>> X, y = adata.to_df(), adata.obs[["time", "event"]]
    >>> selector = pf.selectors.UnivariateSelector(n_genes=5).fit(X, y)
    >>> isinstance(selector, pf.selectors.Selector)
    True
    >>> selector.transform(X).shape
    (100, 5)
    """

    #: The R packages that a fit calls.
    r_packages: ClassVar[tuple[str, ...]] = ()

    n_genes: int
    seed: int

    def _rank(self, x: np.ndarray, outcome: Outcome) -> pd.DataFrame:
        """One row for each column of ``x``: ``score``, ``direction`` and any columns of the method's own.

        ``direction`` is 1 for a gene that is higher with worse survival or in the second class, else -1.
        ``x`` is the caller's own array: don't write to it.
        """
        raise NotImplementedError

    def fit(self, X: ArrayLike | pd.DataFrame, y: ArrayLike | pd.DataFrame | Outcome) -> Self:
        """Score the genes.

        Parameters
        ----------
        X
            Samples × genes on the log2 scale, with no missing value. A DataFrame's columns name the genes.
        y
            Class labels, or survival: a DataFrame with ``time`` (days) and ``event``, or a ``Survival``.

        Returns
        -------
        This selector, fitted.
        """
        x = validate_data(self, X, dtype=np.float32, order="C")
        genes = getattr(self, "feature_names_in_", np.arange(x.shape[1]))
        return self.fit_arrays(x, pd.Index(genes), as_outcome(y))

    def fit_arrays(
        self,
        x: np.ndarray,
        genes: pd.Index,
        outcome: Outcome,
        patients: np.ndarray | None = None,
        prior: pd.DataFrame | None = None,
    ) -> Self:
        """``fit`` for a finite float32 array. A split inside the fit keeps each of ``patients`` together.

        ``prior`` holds outside z statistics, as ``genes`` × sources.
        """
        if len(outcome) != len(x):
            raise InputError(f"There are {len(x)} samples but {len(outcome)} outcomes.")
        self.n_features_in_ = x.shape[1]
        self.genes_ = genes
        self.prior_ = prior
        self.patients_ = np.arange(len(x)) if patients is None else patients
        self.details_: dict[str, object] = {}
        self.table_ = self._rank(x, outcome).set_axis(genes)
        self.scores_ = self.table_["score"].to_numpy()
        self.order_ = np.argsort(-self.scores_, kind="stable")
        return self

    def _get_support_mask(self) -> np.ndarray:
        check_is_fitted(self)
        return np.isin(np.arange(self.n_features_in_), self.order_[: self.n_genes])
