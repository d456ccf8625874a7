"""The signature that users keep: it scores new patients with neither TensorFlow nor R."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd
from anndata import AnnData

import pancfs
from pancfs._utils.errors import InputError, some
from pancfs._utils.files import PathLike, atomic_file
from pancfs.data.endpoints import UNNAMED
from pancfs.data.genes import match_genes
from pancfs.data.normalization import Normalization
from pancfs.data.outcomes import DAYS_PER_YEAR, Survival
from pancfs.data.record import Record
from pancfs.data.reference import StatedUnits, gene_names, reference_genes_of
from pancfs.signature import file, new_data, scoring
from pancfs.signature.assay import Assay
from pancfs.signature.clinical import ClinicalModel
from pancfs.signature.formula import Formula, Weights
from pancfs.signature.linear import Calibration, RiskModel
from pancfs.signature.measurements import NewData, are_units_known, as_anndata, in_units
from pancfs.signature.new_data import Rescale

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

    Get one from :func:`pancfs.get.signature`, :meth:`load` or :meth:`from_formula`.

    New data may be an AnnData, a DataFrame either way round, or one patient's Series or dict, in the
    units that the signature was fitted on. Data on another scale are refused, unless ``rescale="cohort"``
    moves each gene from its mean and deviation in the new cohort to those in training, or the signature
    is adapted to that assay with :meth:`adapt`.

    Examples
    --------
    With ``adata`` from the example of :func:`pancfs.tl.signature`:

    >>> signature = pf.get.signature(adata)
    >>> new = pf.datasets.simulate(n_tumors=30, n_normals=0, n_genes=200, rng=1)
    >>> isinstance(signature, pf.Signature)
    True
    >>> signature.score(new).head()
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
    profile: pd.DataFrame | None = None
    stand_ins: pd.DataFrame | None = None
    assay: Assay | None = None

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

        Returns
        -------
        A signature of weights alone. It splits a cohort at its median, and gives no chances of survival.

        Examples
        --------
        >>> published = pf.Signature.from_formula({"MET": 0.5, "AREG": -0.3})
        >>> published.formula()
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
        """The training patients' median risk. A risk above it is high. A bare formula has none: NaN."""
        return np.nan if self.is_bare else self.model.cutoff

    @property
    def usable(self) -> bool:
        """False where the risk did not go with worse survival out of fold: there is no usable signal."""
        return bool(self.genes) and (self.calibration.slope > 0 or not self.patients)

    @property
    def is_bare(self) -> bool:
        """Whether this is a formula alone, with neither a scale nor a cut-off."""
        return self.given is not None and self.assay is None

    @property
    def scale(self) -> str:
        """What the coefficients multiply, in words."""
        if self.assay is None or not self.assay.reference_genes:
            return SCALES[self.normalization.units]
        quantity = "minus delta Ct" if self.assay.units == "ct" else "log2"
        return f"{quantity}, relative to {', '.join(self.assay.reference_genes)}"

    def formula(self) -> str:
        """The risk score, with coefficients to four significant digits.

        Returns
        -------
        The formula as text, to quote in a paper.

        Examples
        --------
        With ``signature`` and ``new`` from the example of :class:`pancfs.Signature`:

        >>> print(signature.formula())
        """
        if not self.genes:
            return "risk = 0 (no gene was selected)"
        first, *rest = (f"{weight:+.4g} × {gene}" for gene, weight in self.coefficients.items())
        if self.model.offset:
            rest.append(f"{self.model.offset:+.4g}")
        return " ".join(["risk =", first.removeprefix("+"), *(f"{term[0]} {term[1:]}" for term in rest)])

    def __repr__(self) -> str:
        if self.given is not None and self.is_bare:
            scale = "z-scores" if self.given.standardized else "log2"
            return f"A formula of {len(self.genes)} genes\n{self.formula()}\nExpression is {scale}."
        lines = [
            f"{len(self.genes)} genes by {self.method}, from {self.patients} patients, {self.events} events"
            f" ({self.endpoint})",
            self.formula(),
            f"Expression is {self.scale}. A risk above {self.cutoff:.4g} is high.",
        ]
        if self.given is not None:
            lines[0] = f"A formula of {len(self.genes)} genes"
        if self.assay is not None:
            lines.append(f"Adapted to {self.assay.name} on {self.assay.tumours} tumours.")
            lines += [f"{other} stands in for {gene}." for gene, other in self.assay.replaced.items()]
        if not self.usable:
            lines.append("No usable signal: every patient gets the same survival.")
        return "\n".join(lines)

    def was_fitted_on(self, outcome: Survival) -> bool:
        """Whether many of these patients' event times are those of training, far beyond chance.

        Parameters
        ----------
        outcome
            The patients' follow-up.

        Returns
        -------
        True if they seem to be the training patients, who can't give an independent test.

        Examples
        --------
        With ``signature`` and ``new`` from the example of :class:`pancfs.Signature`:

        >>> signature.was_fitted_on(pf.Survival.of(new.obs["time"], new.obs["event"]))
        False
        """
        days, trained = np.unique(outcome.time[outcome.event]), self.calibration.times
        if len(days) < _FEWEST_TIMES:
            return False
        nearby = days + np.diff(days).min()  # shows how often any time on this grid is found
        found, by_chance = (np.isin(times.round(3), trained.round(3)).mean() for times in (days, nearby))
        return bool(found - by_chance > max(0.25, 2 / np.sqrt(len(days))))

    def predict(
        self,
        data: NewData,
        *,
        rescale: Rescale = None,
        layer: str | None = None,
        units: StatedUnits | None = None,
        reference_genes: str | Sequence[str] | None = None,
    ) -> pd.Series:
        """Each sample's risk. Higher means worse. ``attrs["scaling"]`` says how the data were scaled.

        Parameters
        ----------
        data
            The new patients' expression: an AnnData, a DataFrame, or one patient's Series or dict.
        rescale
            For data from another platform, ``"cohort"`` scales each gene by its mean and standard deviation
            in these tumours, which must be 20 or more. ``"none"`` states that the assay is that of training,
            so that a cohort with another mix of patients is still scored on the training scale.
        layer
            For an AnnData, take the values from this layer instead of ``X``.
        units, reference_genes
            As in ``pf.read``. The units must be stated if too few genes are given to verify them. An adapted
            signature knows both.

        Returns
        -------
        The risk scores, by sample.

        Examples
        --------
        With ``signature`` and ``new`` from the example of :class:`pancfs.Signature`:

        >>> risk = signature.predict(new)
        >>> len(risk)
        30
        """
        if rescale not in (None, "cohort", "none"):
            raise InputError(f'rescale must be "cohort", "none" or left out, not {rescale!r}.')
        adata = self._as_anndata(data, units)
        references = gene_names(reference_genes)
        if self.assay is not None and rescale != "cohort":
            units, references = self._as_on_assay(adata, units, references)
        adata, layer = self._prepared(adata, layer, units, references)
        cutoff = self.cutoff
        if self.is_bare:
            risk, cutoff = scoring.formula_risk(self, adata, layer)
            scaling = (
                "z-scores within the cohort" if self.given and self.given.standardized else "log2 as given"
            )
        elif rescale == "cohort":
            risk = self.model.risk(
                new_data.rescaled(adata, self.model, self.normalization, self.anchors, layer)
            )
            scaling = (
                f"rescaled within {'each batch' if len(new_data.batches_of(adata)) > 1 else 'the cohort'}"
            )
        else:
            risk = scoring.frozen_risk(self, adata, layer, same_assay=rescale == "none")
            scaling = "frozen" if self.assay is None else f"frozen on {self.assay.name}"
        result = pd.Series(risk, adata.obs_names.rename("sample"), name="risk")
        result.attrs = {"scaling": scaling, "cutoff": None if np.isnan(cutoff) else cutoff}
        return result

    def score(
        self,
        data: NewData,
        *,
        rescale: Rescale = None,
        layer: str | None = None,
        years: Sequence[float] = YEARS,
        units: StatedUnits | None = None,
        reference_genes: str | Sequence[str] | None = None,
        clinical: pd.DataFrame | Mapping[str, object] | None = None,
    ) -> pd.DataFrame:
        """Each sample's ``risk``, ``risk_group``, survival at ``years`` (``survival_1y``) and ``scaling``.

        A chance past the training cohort's longest follow-up is NaN. A signature with a clinical model adds
        ``combined_risk``, ``combined_risk_group`` and ``combined_survival_1y`` if the covariates are in the
        data or in ``clinical``.

        Parameters
        ----------
        data
            The new patients' expression: an AnnData, a DataFrame, or one patient's Series or dict.
        rescale, layer, units, reference_genes
            As in :meth:`predict`.
        years
            The times, in years, at which to give the chance of survival.
        clinical
            The covariates, such as age and stage: a table by sample, or one patient's dict.

        Returns
        -------
        A table with a row for each sample.

        Examples
        --------
        With ``signature`` and ``new`` from the example of :class:`pancfs.Signature`:

        >>> scores = signature.score(new, years=[1, 2])
        >>> scores[["risk", "risk_group", "survival_1y", "survival_2y"]].head()
        """
        adata = self._as_anndata(data, units)
        risk = self.predict(adata, rescale=rescale, layer=layer, units=units, reference_genes=reference_genes)
        table = self.outlook(risk, years)
        if (covariates := self._covariates(adata, clinical)) is not None:
            assert self.clinical is not None
            combined = self.clinical.combined_risk(covariates, self.model.standardized(risk.to_numpy()))
            model, calibration = self.clinical.combined
            further = _outlook(pd.Series(combined, risk.index), model.cutoff, model, calibration, years)
            table = table.assign(**further.add_prefix("combined_"))
        return table.assign(scaling=risk.attrs["scaling"])

    def outlook(self, risk: pd.Series, years: Sequence[float] = YEARS) -> pd.DataFrame:
        """Turn risk scores into risk groups and chances of survival, as :meth:`score` does.

        Parameters
        ----------
        risk
            Risk scores by sample, from :meth:`predict`.
        years
            The times, in years, at which to give the chance of survival.

        Returns
        -------
        A table with each sample's risk, risk group and chances of survival.

        Examples
        --------
        With ``signature`` and ``new`` from the example of :class:`pancfs.Signature`:

        >>> signature.outlook(signature.predict(new), years=[1]).head()
        """
        cutoff = risk.attrs.get("cutoff") if self.is_bare else self.cutoff
        return _outlook(risk, cutoff, self.model, self.calibration, years if self.given is None else ())

    def adapt(
        self,
        reference_samples: NewData,
        *,
        units: StatedUnits | None = None,
        reference_genes: str | Sequence[str] | None = None,
        stand_ins: bool = False,
        assay: str | None = None,
        layer: str | None = None,
    ) -> "Signature":
        """Move the signature to another assay, so that it can score that assay's patients one at a time.

        Risks, the cut-off, the chances of survival and the clinical model stay on the original scale.

        Parameters
        ----------
        reference_samples
            20 or more tumours on that assay, with a mix of patients like that in training. No outcome is
            used.
        units, reference_genes
            As in ``pf.read``. qPCR and the counts of a panel need reference genes.
        stand_ins
            Replace a gene that the assay lacks by the measured gene that was most correlated with it.
        assay
            The assay's name, for the file and for every table of scores.
        layer
            For an AnnData, take the values from this layer instead of ``X``.

        Returns
        -------
        The adapted signature. This one is left as it is.

        Examples
        --------
        With ``signature`` and ``new`` from the example of :class:`pancfs.Signature`:

        >>> local = signature.adapt(new, assay="our lab")
        >>> local.score(new[:1])  # one patient
        """
        adata = self._as_anndata(reference_samples, units)
        adata, layer = self._prepared(adata, layer, units, gene_names(reference_genes))
        return scoring.adapted(self, adata, layer, assay, stand_ins=stand_ins)

    def _as_anndata(self, data: NewData, units: StatedUnits | None) -> AnnData:
        covariates = [] if self.clinical is None else self.clinical.covariates
        return as_anndata(
            data, self.model.genes, covariates, units or (self.assay.units if self.assay else None)
        )

    def _as_on_assay(
        self, adata: AnnData, units: StatedUnits | None, references: list[str]
    ) -> tuple[StatedUnits | None, list[str]]:
        """The units and reference genes of data on the assay that the signature was adapted to."""
        assert self.assay is not None
        own, record = self.assay, Record.of(adata)
        if references and set(references) != set(own.reference_genes):
            raise InputError(f"The signature's reference genes are: {some(own.reference_genes) or 'none'}.")
        if not own.reference_genes:
            return units or (None if are_units_known(adata) else own.units), []
        stated = record.measured_as or units or record.stated_units or own.units
        lacks_them = (match_genes(pd.Index(own.reference_genes), adata.var_names) < 0).all()
        if stated == "log" != own.units and lacks_them and not reference_genes_of(adata):
            return "log", []  # the user has normalised them
        if stated != own.units:
            raise InputError(f"The signature was adapted to units={own.units!r}, and these are {stated!r}.")
        return own.units, own.reference_genes

    def _prepared(
        self, adata: AnnData, layer: str | None, units: StatedUnits | None, references: list[str]
    ) -> tuple[AnnData, str | None]:
        """The data in their stated units and under the signature's gene names, and their layer."""
        adata, layer = in_units(adata, layer, units, references)
        needed, counted = self.model.genes, self.normalization.library
        wanted = needed.union(self.anchors.index).union([] if counted is None else counted.index)
        if self.stand_ins is not None:
            wanted = wanted.union(self.stand_ins["stand_in"].unique())
        return new_data.in_spelling_of(adata, needed, wanted, self.other_names, layer), layer

    def _covariates(
        self, adata: AnnData, clinical: pd.DataFrame | Mapping[str, object] | None
    ) -> pd.DataFrame | None:
        """The table that holds the clinical model's covariates, if there is one."""
        if clinical is None:
            found = self.clinical is not None and set(self.clinical.covariates) <= set(adata.obs)
            return adata.obs if found else None
        if self.clinical is None:
            raise InputError("This signature has no clinical model. Fit it with covariates= (--covariate).")
        if not isinstance(clinical, pd.DataFrame):
            if adata.n_obs > 1:
                raise InputError(
                    "For several samples, clinical must be a DataFrame with their names as index."
                )
            return pd.DataFrame([dict(clinical)], adata.obs_names)
        table = clinical.set_axis(clinical.index.astype(str))
        if table.index.has_duplicates or not adata.obs_names.isin(table.index).any():
            raise InputError(f"The index of clinical must name each sample once: {some(adata.obs_names, 3)}.")
        return table.reindex(adata.obs_names)

    def to_json(self) -> str:
        """The whole signature as JSON text.

        Returns
        -------
        The text that :meth:`save` writes to a file.

        Examples
        --------
        With ``signature`` and ``new`` from the example of :class:`pancfs.Signature`:

        >>> text = signature.to_json()
        """
        return file.encode(vars(self))

    @classmethod
    def from_json(cls, text: str | bytes, source: str = "The text") -> Self:
        """Read a signature from JSON text.

        Parameters
        ----------
        text
            What :meth:`to_json` gave.
        source
            What an error message should call the text, such as a file's name.

        Returns
        -------
        The signature.

        Examples
        --------
        With ``signature`` and ``new`` from the example of :class:`pancfs.Signature`:

        >>> restored = pf.Signature.from_json(signature.to_json())
        >>> restored.formula() == signature.formula()
        True
        """
        return cls(**file.decode(text, source))

    def save(self, path: PathLike, *, overwrite: bool = False) -> None:
        """Write the signature as one JSON file.

        Parameters
        ----------
        path, overwrite
            The file to write, and whether it may replace an earlier one.

        Returns
        -------
        Nothing. The file is all that is needed to score new patients.

        Examples
        --------
        With ``signature`` and ``new`` from the example of :class:`pancfs.Signature`:

        >>> signature.save("signature.json")
        """
        with atomic_file(path, overwrite=overwrite) as draft:
            draft.write_text(self.to_json(), encoding="utf-8")

    @classmethod
    def load(cls, path: PathLike) -> Self:
        """Read a file written by ``save``, by this or any earlier release.

        Parameters
        ----------
        path
            The signature's JSON file.

        Returns
        -------
        The signature.

        Examples
        --------
        With ``signature`` and ``new`` from the example of :class:`pancfs.Signature`:

        >>> signature.save("shared.json")
        >>> pf.Signature.load("shared.json").formula() == signature.formula()
        True
        """
        return cls.from_json(Path(path).expanduser().read_bytes(), str(path))


def _outlook(
    risk: pd.Series, cutoff: float | None, model: RiskModel, calibration: Calibration, years: Sequence[float]
) -> pd.DataFrame:
    """Without a risk or a cut-off, the group is missing."""
    horizons = np.atleast_1d(np.asarray(years, dtype=float))
    if not (horizons >= 0).all():
        raise InputError(f"years must be numbers from 0 up, not {years!r}.")
    chances = calibration.survival(model.standardized(risk.to_numpy()), horizons * DAYS_PER_YEAR)
    groups = np.full(len(risk), -1) if cutoff is None else np.where(risk.isna(), -1, risk > cutoff)
    return risk.to_frame("risk").assign(
        risk_group=pd.Categorical.from_codes(groups, ["low", "high"]),
        **{f"survival_{year:g}y": chance for year, chance in zip(horizons, chances.T, strict=True)},
    )
