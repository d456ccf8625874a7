"""The one chain that every method follows: normalise, filter, rank the genes, build, calibrate."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from importlib.metadata import version
from numbers import Integral, Real
from types import UnionType
from typing import Literal, Self

import numpy as np
import pandas as pd
from anndata import AnnData
from sklearn.base import BaseEstimator, clone

import pancfs
from pancfs import r
from pancfs._utils.errors import InputError, some
from pancfs._utils.libraries import require_libraries
from pancfs._utils.parallel import spread
from pancfs._utils.seeds import derive_seed
from pancfs.data.cohort import Cohort, cohort_of
from pancfs.data.covariates import as_list
from pancfs.data.filtering import usable_genes
from pancfs.data.folds import Fold, random_folds
from pancfs.data.genes import match_genes
from pancfs.data.outcomes import Survival
from pancfs.selectors.base import Selector
from pancfs.signature import builders
from pancfs.signature.adjustment import adjusted
from pancfs.signature.linear import Calibration, RiskModel
from pancfs.signature.methods import DEFAULT_METHOD, method_named
from pancfs.signature.model import Signature
from pancfs.signature.new_data import anchors_of, other_names_of
from pancfs.survival.concordance import harrell_c
from pancfs.survival.cox import baseline_hazard, fit_cox

DEFAULT_SIZE = 10
#: The signature sizes that ``n_genes="auto"`` and the size curve try.
SIZES = (1, 2, 3, 5, 7, 10, 15, 20, 30)
_KINDS: dict[type, tuple[type | UnionType, str]] = {
    bool: (bool | np.bool_, "true or false"),
    int: (Integral, "a whole number"),
    float: (Real, "a number"),
}
Size = int | Literal["auto"] | None


class Recipe(BaseEstimator):
    """Everything that turns a cohort into a signature. Validation refits a clone of it in each fold.

    Parameters
    ----------
    method
        ``gated``, ``selection_layer``, ``wavelet_cnn``, ``swt_cnn``, ``lasso``, ``univariate`` or
        ``gene_list``.
    n_genes
        The most genes in the signature, or ``"auto"`` to choose by inner cross-validation. The default is 10,
        except that ``lasso`` and ``gene_list`` keep all of theirs.
    seed
        The seed of the random numbers. The same seed gives the same result.
    settings
        Arguments for the method's selector.
    prior
        Outside evidence: z statistics as genes × sources, positive for worse survival.
    adjust_for
        ``obs`` columns. Genes are chosen and weighted for what they add to these.
    calibrate
        Also learn how a risk score translates into a chance of survival, by five-fold cross-validation within
        the training patients. Without it there is no ``signature_``.
    sizes
        Further numbers of genes. A model of each size is built from the same ranking, and kept in ``path_``.
    shortcuts
        Inside folds, a costly method runs fewer trials or repeats than its default, unless they are given.

    Attributes
    ----------
    signature_
        The result, for survival.
    selector_, model_, calibration_
        The fitted ranking of the genes, the risk formula, and the link from risk to survival.
    out_of_fold_
        Each training patient's standardised risk, from the inner fold that left them out.
    flow_
        The samples and genes that were left out.

    Examples
    --------
    >>> adata = pf.datasets.simulate(n_tumors=100, n_genes=200)
    >>> recipe = pf.Recipe(n_genes=5).fit(adata)
    >>> recipe.signature_.formula()
    >>> recipe.ranking().head()
    """

    def __init__(
        self,
        method: str = DEFAULT_METHOD,
        *,
        n_genes: Size = None,
        seed: int = 0,
        settings: Mapping[str, object] | None = None,
        prior: pd.DataFrame | None = None,
        adjust_for: Sequence[str] = (),
        calibrate: bool = True,
        sizes: Sequence[int] = (),
        shortcuts: bool = True,
    ) -> None:
        self.method = method
        self.n_genes = n_genes
        self.seed = seed
        self.settings = settings
        self.prior = prior
        self.adjust_for = adjust_for
        self.calibrate = calibrate
        self.sizes = sizes
        self.shortcuts = shortcuts

    def selector(self) -> Selector:
        """A new selector, once the settings and the packages that it needs have been checked."""
        method = method_named(self.method)
        if self.prior is not None and not method.borrows:
            raise InputError(f"{self.method} can't use a prior. Leave it out, or use the default method.")
        if retired := [name for name in self.settings or {} if name in method.retired]:
            raise InputError(f"{self.method} no longer has the setting {some(retired)}. Leave it out.")
        kind = method.selector_class
        defaults = kind().get_params()
        known = defaults.keys() - {"n_genes", "seed"}
        if unknown := dict(self.settings or {}).keys() - known:
            raise InputError(
                f"{self.method} has no setting {some(sorted(unknown))}. "
                f"Its settings are: {some(sorted(known), 30) or 'none'}."
            )
        for name, value in (self.settings or {}).items():
            wanted = _KINDS.get(type(defaults[name]))
            if wanted and value is not None and not isinstance(value, wanted[0]):
                raise InputError(f"{name} must be {wanted[1]}, not {value!r}.")
        if self.n_genes not in (None, "auto") and not (
            isinstance(self.n_genes, int | np.integer) and self.n_genes > 0
        ):
            raise InputError(f"n_genes must be a whole number from 1 up, or 'auto', not {self.n_genes!r}.")
        require_libraries(*method.libraries, purpose=f"The method {self.method}")
        if kind.r_packages:
            r.require(*kind.r_packages, purpose=f"The method {self.method}")
        size = DEFAULT_SIZE if self.n_genes in (None, "auto") else self.n_genes
        return kind().set_params(n_genes=size, seed=self.seed, **(self.settings or {}))

    def for_fold(self, *identity: str | int, **changes: object) -> "Recipe":
        """An unfitted copy with its own seed, for one fold."""
        settings = dict(self.settings or {})
        if self.shortcuts:
            settings = {**method_named(self.method).fold_settings, **settings}
        return clone(self).set_params(seed=derive_seed(self.seed, *identity), settings=settings, **changes)

    def fit(self, X: AnnData | Cohort, y: None = None) -> Self:
        """Fit on an AnnData with ``obs["time"]`` and ``obs["event"]``, in any units.

        Parameters
        ----------
        X
            The training cohort, as samples × genes.
        y
            Unused: the follow-up is in ``X``. scikit-learn expects the argument.

        Returns
        -------
        This recipe, fitted.
        """
        cohort = X if isinstance(X, Cohort) else cohort_of(X)
        survival = isinstance(cohort.outcome, Survival)
        if self.n_genes == "auto" and not survival:
            raise InputError("n_genes='auto' needs survival. For class labels, give a number.")
        method = method_named(self.method)
        size = self.n_genes or (len(cohort.genes) if method.own_size else DEFAULT_SIZE)
        builder = method.build if survival or method.own_size else builders.logistic

        self.selector_ = self.selector()
        # Every size that may be needed, so that the training matrix is freed before the inner folds begin.
        models = self._fit_models(cohort, builder, {*(SIZES if size == "auto" else [size]), *self.sizes})
        if size == "auto" or (survival and self.calibrate):
            size = self._fit_inner_folds(cohort, size)
        self.model_, self.path_ = models[size], {n_genes: models[n_genes] for n_genes in self.sizes}
        if survival and self.calibrate:
            self.signature_ = self._signature(cohort)
        return self

    def training_data(self, cohort: Cohort) -> Cohort:
        """The cohort as the selector sees it: its usable genes without gaps, adjusted if asked."""
        columns, x, steps = usable_genes(cohort)
        outcome = cohort.outcome
        if self.adjust_for:
            x, outcome = adjusted(x, cohort.survival, cohort.obs, as_list(self.adjust_for))
        genes, flow = cohort.genes[columns], [*cohort.flow, *steps]
        return replace(cohort, store=x, positions=np.arange(len(x)), genes=genes, outcome=outcome, flow=flow)

    def _fit_models(self, cohort: Cohort, builder: builders.Builder, sizes: set[int]) -> dict[int, RiskModel]:
        seen = self.training_data(cohort)
        self.flow_ = seen.flow
        prior = None
        if self.prior is not None:
            prior = self.prior.reset_index(drop=True).reindex(match_genes(seen.genes, self.prior.index))
        self.selector_.fit_arrays(seen.store, seen.genes, seen.outcome, seen.patients, prior)
        models = {}
        for size in sizes:
            chosen, coefficients = builder(self.selector_, seen.store, seen.outcome, size)
            values = cohort.of_genes(seen.genes[chosen]) if self.adjust_for else seen.store[:, chosen]
            models[size] = RiskModel.trained_on(values, seen.genes[chosen], coefficients)
        return models

    def predict(self, X: AnnData) -> pd.Series:
        """The risk of each sample of an AnnData on the training scale. Higher means worse."""
        return self.signature_.predict(X)

    def ranking(self) -> pd.DataFrame:
        """The genes that passed the filter, best first."""
        table = self.selector_.table_.iloc[self.selector_.order_]
        return table.assign(rank=np.arange(1, len(table) + 1)).rename_axis("gene")

    def _signature(self, cohort: Cohort) -> Signature:
        anchors, profile = anchors_of(cohort)
        return Signature(
            model=self.model_,
            calibration=self.calibration_,
            normalization=cohort.normalization,
            anchors=anchors,
            profile=profile,
            other_names=other_names_of(cohort, self.model_.genes.union(anchors.index)),
            method=self.method,
            settings={**self.selector_.get_params(), "n_genes": self.n_genes, **self._further_settings()},
            seed=self.seed,
            patients=len(cohort),
            events=int(cohort.survival.event.sum()),
            versions={
                "pancfs": pancfs.__version__,
                "numpy": np.__version__,
                **{name: version(name) for name in method_named(self.method).libraries},
            },
            endpoint=cohort.design.outcome_name,
        )

    def _further_settings(self) -> dict[str, list[str]]:
        further = {
            "prior": [] if self.prior is None else list(self.prior),
            "adjust_for": as_list(self.adjust_for),
        }
        return {name: names for name, names in further.items() if names}

    def _fit_inner_folds(self, cohort: Cohort, size: int | Literal["auto"]) -> int:
        folds = random_folds(cohort, derive_seed(self.seed, "inner"), n_repeats=1)
        inner = clone(self).set_params(calibrate=False, sizes=())
        if size == "auto":
            inner.set_params(n_genes=None, sizes=SIZES)
        scores = spread(_inner_scores, (inner, cohort), folds, "Calibrating")
        if size == "auto":
            size = _best_size(scores, [cohort.survival[fold.test] for fold in folds])
        self.out_of_fold_ = np.empty(len(cohort))
        for fold, score in zip(folds, scores, strict=True):
            self.out_of_fold_[fold.test] = score.get(size, score[0])
        self.calibration_ = calibration(self.out_of_fold_, cohort.survival)
        return size


def _inner_scores(shared: tuple[Recipe, Cohort], fold: Fold) -> dict[int, np.ndarray]:
    """The test patients' standardised risk at each size of the path, and at the recipe's own under 0."""
    recipe, cohort = shared
    fitted = recipe.for_fold("inner", fold.number).fit(cohort[fold.train])
    tested = cohort[fold.test]
    return {
        size: model.standardized(model.risk(tested.of_genes(model.genes)))
        for size, model in {0: fitted.model_, **fitted.path_}.items()
    }


def _best_size(scores: list[dict[int, np.ndarray]], outcomes: list[Survival]) -> int:
    """The best size that beats the default by two standard errors. The best alone is often luck."""
    c = pd.DataFrame(
        {size: harrell_c(score[size], outcome).value for size in SIZES}
        for score, outcome in zip(scores, outcomes, strict=True)
    )
    gains = c.sub(c[DEFAULT_SIZE], axis=0)
    clear = gains.mean()[gains.mean() > 2 * gains.sem()]
    return int(clear.idxmax()) if len(clear) else DEFAULT_SIZE


def calibration(out_of_fold: np.ndarray, outcome: Survival) -> Calibration:
    """The Cox slope of out-of-fold scores, clipped at 0, and the baseline hazard that goes with it."""
    slope = max(0.0, float(fit_cox(out_of_fold, outcome, ridge=0.01).coef[0]))
    return Calibration(slope, *baseline_hazard(slope * out_of_fold, outcome), float(outcome.time.max()))
