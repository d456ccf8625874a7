"""The signature that users keep: it scores new patients with neither TensorFlow nor R."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd

import pancfs
from pancfs._utils.errors import InputError
from pancfs._utils.files import PathLike, atomic_file
from pancfs.data.endpoints import UNNAMED
from pancfs.data.normalization import Normalization
from pancfs.data.outcomes import DAYS_PER_YEAR, Survival
from pancfs.signature import file, new_data
from pancfs.signature.clinical import ClinicalModel
from pancfs.signature.formula import Formula, Weights
from pancfs.signature.linear import Calibration, RiskModel
from pancfs.signature.new_data import NewData, Rescale

YEARS = (1, 3, 5)
_FEWEST_TIMES = 8
SCALES = {
    "counts": "log2(CPM + 1)",
    "linear": "log2(x + 1)",
    "log": "log2",
    "zscore": "z-score",
    "beta": "beta",
}


@dataclass(frozen=True, eq=False, repr=False)
class Signature:
    """A few genes, a risk formula, a cut-off and a baseline hazard.

    New data may be an AnnData, a DataFrame either way round, or one patient's Series or dict, in the
    units that the signature was fitted on. Data on another scale are refused, unless ``rescale="cohort"``
    moves each gene from its mean and deviation in the new cohort to those in training.
    """

    model: RiskModel
    calibration: Calibration
    normalization: Normalization
    anchors: pd.DataFrame
    method: str
    settings: dict[str, object]
    seed: int
    patients: int
    events: int
    versions: dict[str, str]
    endpoint: str
    other_names: pd.DataFrame | None = None
    clinical: ClinicalModel | None = None
    given: Formula | None = None

    @classmethod
    def from_formula(cls, weights: Weights | str, *, standardized: bool = False) -> Self:
        """A published or other formula, to test with ``pf.tl.evaluate`` or to ``adapt`` to an assay.

        Parameters
        ----------
        weights
            Each gene's weight, as a dict or a Series; or the name of a built-in formula, ``"moffitt2015"`` or
            ``"proliferation"``.
        standardized
            Whether the weights are per standard deviation of each gene, and not per unit of log2 expression.
        """
        given = Formula.of(weights, standardized)
        count = len(given.weights)
        return cls(
            model=RiskModel(given.weights.index, given.weights.to_numpy(), np.zeros(count), np.ones(count)),
            calibration=Calibration(0.0, np.empty(0), np.empty(0), 0.0),
            normalization=Normalization(),
            anchors=pd.DataFrame({"mean": [], "sd": []}),
            method=weights if isinstance(weights, str) else "formula",
            settings={},
            seed=0,
            patients=0,
            events=0,
            versions={"pancfs": pancfs.__version__},
            endpoint=UNNAMED,
            given=given,
        )

    @property
    def genes(self) -> list[str]:
        return self.model.genes.tolist()

    @property
    def coefficients(self) -> pd.Series:
        """Each gene's weight per unit of log2 expression."""
        return pd.Series(self.model.coefficients, self.model.genes.rename("gene"), name="coefficient")

    @property
    def cutoff(self) -> float:
        """The training patients' median risk. A risk above it is high."""
        return self.model.cutoff

    @property
    def usable(self) -> bool:
        """False where the risk did not go with worse survival out of fold: there is no usable signal."""
        return bool(self.genes) and (self.calibration.slope > 0 or not self.patients)

    def formula(self) -> str:
        """The risk score, with coefficients to four significant digits."""
        if not self.genes:
            return "risk = 0 (no gene was selected)"
        first, *rest = (f"{weight:+.4g} × {gene}" for gene, weight in self.coefficients.items())
        return " ".join(["risk =", first.removeprefix("+"), *(f"{term[0]} {term[1:]}" for term in rest)])

    def __repr__(self) -> str:
        if self.given is not None:
            scale = "z-scores" if self.given.standardized else "log2"
            return f"A formula of {len(self.genes)} genes\n{self.formula()}\nExpression is {scale}."
        lines = [
            f"{len(self.genes)} genes by {self.method}, from {self.patients} patients, {self.events} events"
            f" ({self.endpoint})",
            self.formula(),
            f"Expression is {SCALES[self.normalization.units]}. A risk above {self.cutoff:.4g} is high.",
        ]
        if not self.usable:
            lines.append("No usable signal: every patient gets the same survival.")
        return "\n".join(lines)

    def was_fitted_on(self, outcome: Survival) -> bool:
        """Whether many of these patients' event times are those of the training patients, far beyond chance."""
        days, trained = np.unique(outcome.time[outcome.event]), self.calibration.times
        if len(days) < _FEWEST_TIMES:
            return False
        nearby = days + np.diff(days).min()  # shows how often any time on this grid is found
        found, by_chance = (np.isin(times.round(3), trained.round(3)).mean() for times in (days, nearby))
        return bool(found - by_chance > max(0.25, 2 / np.sqrt(len(days))))

    def predict(self, data: NewData, *, rescale: Rescale = None, layer: str | None = None) -> pd.Series:
        """Each sample's risk. Higher means worse."""
        adata = new_data.as_anndata(data, self.model.genes)
        if rescale not in (None, "cohort"):
            raise InputError(f'rescale must be "cohort" or left out, not {rescale!r}.')
        needed, counted = self.model.genes, self.normalization.library
        wanted = needed.union(self.anchors.index).union([] if counted is None else counted.index)
        adata = new_data.in_spelling_of(adata, needed, wanted, self.other_names, layer)
        if rescale:
            values = new_data.rescaled(adata, self.model, layer)
        else:
            values = new_data.frozen(adata, self.model, self.normalization, self.anchors, layer)
        return pd.Series(self.model.risk(values), adata.obs_names.rename("sample"), name="risk")

    def score(
        self,
        data: NewData,
        *,
        rescale: Rescale = None,
        layer: str | None = None,
        years: Sequence[float] = YEARS,
    ) -> pd.DataFrame:
        """Each sample's ``risk``, ``risk_group`` and survival at each of ``years`` (``survival_1y``).

        A chance past the training cohort's longest follow-up is NaN.
        """
        return self.outlook(self.predict(data, rescale=rescale, layer=layer), years)

    def outlook(self, risk: pd.Series, years: Sequence[float] = YEARS) -> pd.DataFrame:
        """``score``'s table, for risks that are already known."""
        horizons = np.atleast_1d(np.asarray(years, dtype=float))
        if not (horizons >= 0).all():
            raise InputError(f"years must be numbers from 0 up, not {years!r}.")
        chances = self.calibration.survival(
            self.model.standardized(risk.to_numpy()), horizons * DAYS_PER_YEAR
        )
        return risk.to_frame().assign(
            risk_group=pd.Categorical.from_codes((risk > self.cutoff).astype(int), ["low", "high"]),
            **{f"survival_{year:g}y": chance for year, chance in zip(horizons, chances.T, strict=True)},
        )

    def to_json(self) -> str:
        return file.encode(vars(self))

    @classmethod
    def from_json(cls, text: str | bytes, source: str = "The text") -> Self:
        return cls(**file.decode(text, source))

    def save(self, path: PathLike, *, overwrite: bool = False) -> None:
        """Write the signature as one JSON file."""
        with atomic_file(path, overwrite=overwrite) as draft:
            draft.write_text(self.to_json(), encoding="utf-8")

    @classmethod
    def load(cls, path: PathLike) -> Self:
        """Read a file written by ``save``, by this or any earlier release."""
        return cls.from_json(Path(path).expanduser().read_bytes(), str(path))
