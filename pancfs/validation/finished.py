"""Models that were fitted on all the training patients, and what they say of other cohorts."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple, Self

import numpy as np
import pandas as pd
from anndata import AnnData
from sklearn.base import clone

from pancfs._utils.errors import InputError
from pancfs._utils.parallel import spread
from pancfs._utils.progress import log
from pancfs.data.cohort import Cohort
from pancfs.signature.clinical import ClinicalModel
from pancfs.signature.formula import Formula
from pancfs.signature.linear import Calibration, RiskModel
from pancfs.signature.measurements import log2_values
from pancfs.signature.model import Signature
from pancfs.signature.new_data import gene_columns, levels_of, refuse_backwards, rescale
from pancfs.validation.clinical import clinical_predictions
from pancfs.validation.crossval import Job
from pancfs.validation.predictions import predictions


class Final(NamedTuple):
    """A finished model. Only one that was calibrated has a ``signature``."""

    model: RiskModel
    signature: Signature | None = None

    @classmethod
    def of(cls, signature: Signature) -> Self:
        return cls(signature.model, signature)

    @property
    def calibration(self) -> Calibration | None:
        """None for a formula too, which has no training patients."""
        return self.signature.calibration if self.signature and self.signature.patients else None

    def rescaled_risk(self, cohort: Cohort) -> np.ndarray:
        """In another cohort, with each gene moved from its mean and deviation there to those in training."""
        values = gene_columns(cohort.values, cohort.genes, cohort.obs.index, self.model.genes)
        return self.model.risk(rescale(values, values, self.model))

    def covariates_in(self, cohort: Cohort) -> list[str]:
        """Those of its clinical models that the cohort has in the same form. The others count as average."""
        clinical = self.signature.clinical if self.signature else None
        return clinical.terms.known_in(cohort.obs) if clinical else []

    def tables(
        self, name: str, cohort: Cohort, risk: np.ndarray, horizons: Sequence[str]
    ) -> dict[str, pd.DataFrame]:
        """The predictions that follow from these risks, by model: its own, and its clinical models'."""
        tables = {name: predictions(cohort, self.model, risk, self.calibration, horizons)}
        if self.signature is not None and self.signature.clinical is not None:
            scores = self.model.standardized(risk)
            tables |= clinical_predictions(self.signature.clinical, cohort, scores, horizons)
        return tables


def final_models(jobs: Sequence[Job], cohort: Cohort) -> dict[str, Final]:
    """Each job's recipe, fitted on all the patients."""
    if len(jobs) == 1:  # so that its own trials can be spread
        return {jobs[0].name: _final(cohort, jobs[0])}
    return dict(zip((job.name for job in jobs), spread(_final, cohort, list(jobs), "Fitting"), strict=True))


def _final(cohort: Cohort, job: Job) -> Final:
    if isinstance(job.recipe, Formula):
        return Final(job.recipe.model(cohort.of_genes(job.recipe.weights.index)))
    fitted = clone(job.recipe).set_params(sizes=()).fit(cohort)
    if not hasattr(fitted, "signature_"):
        return Final(fitted.model_)
    return Final.of(with_clinical(fitted.signature_, cohort, job.covariates, fitted.out_of_fold_))


def with_clinical(
    signature: Signature, cohort: Cohort, covariates: Sequence[str], out_of_fold: np.ndarray | None
) -> Signature:
    """The signature with the clinical models of exactly these covariates."""
    if not covariates or out_of_fold is None:
        return replace(signature, clinical=None)
    clinical = ClinicalModel.fit(cohort.obs, covariates, out_of_fold, cohort.survival)
    return replace(signature, clinical=clinical)


def frozen_risks(
    signature: Signature, others: Mapping[str, tuple[AnnData, Cohort]]
) -> tuple[dict[str, np.ndarray], list[str]]:
    """Each cohort's risks as single patients would get them; and the cohorts on another scale.

    A scale that runs backwards, such as Ct, is refused: rescaling would turn every risk over.
    """
    risks, refused = {}, []
    for name, (adata, cohort) in others.items():
        try:
            risks[name] = signature.predict(adata[cohort.rows], layer=cohort.design.layer).to_numpy()
        except InputError:
            log.info("%s is on another scale than the signature, so it is scored only after rescaling.", name)
            refused.append(name)
            values = log2_values(adata, cohort.design.layer, signature.normalization)[0]
            refuse_backwards(adata, values[cohort.rows], levels_of(signature.model, signature.anchors))
    return risks, refused
