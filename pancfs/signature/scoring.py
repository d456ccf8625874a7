"""The ways in which a signature meets new samples: frozen, as a bare formula, or to be adapted."""

from dataclasses import replace
from typing import TYPE_CHECKING, cast

import numpy as np
import pandas as pd
from anndata import AnnData

from pancfs._utils.errors import InputError, some
from pancfs.data.genes import match_genes
from pancfs.data.record import Record
from pancfs.data.reference import StatedUnits, reference_genes_of
from pancfs.data.scaling import FEWEST_TO_RESCALE
from pancfs.data.tissue import are_tumours
from pancfs.signature import new_data, scale_checks
from pancfs.signature.assay import Assay, frozen_on, with_stand_ins
from pancfs.signature.formula import Formula
from pancfs.signature.linear import RiskModel
from pancfs.signature.measurements import are_units_known, log2_values
from pancfs.signature.scale_checks import FEWEST_ANCHORS

if TYPE_CHECKING:
    from pancfs.signature.model import Signature

_STATE_UNITS = (
    "Too few genes are given to verify their scale. State it with units= (--units): "
    '"log" for log2 values, or "linear".'
)


def frozen_risk(signature: "Signature", adata: AnnData, layer: str | None, *, same_assay: bool) -> np.ndarray:
    """Each sample's risk on the training scale. With ``same_assay``, the mix of patients may differ."""
    model, trained = signature.model, signature.normalization
    if reference_genes_of(adata) and signature.assay is None and signature.profile is None:
        raise new_data.off_scale("they are relative to reference genes", trained)
    values, found = new_data.frozen(adata, trained, layer)
    chosen = new_data.gene_columns(values, adata.var_names, adata.obs_names, model.genes)
    if not len(model.genes):
        return model.risk(chosen)
    compared, genes = new_data.known_genes(adata, values, new_data.levels_of(model, signature.anchors))
    stated = are_units_known(adata)
    if trained.units == "linear" and found.units in ("log", "beta") and not stated:
        new_data.refuse_small_linear_values(compared, genes["mean"].to_numpy(), genes["sd"].to_numpy())
    tumours = are_tumours(adata)
    for rows in new_data.batches_of(adata).values():
        rows = rows[tumours[rows]] if tumours[rows].any() else rows
        if signature.profile is not None:
            new_data.refuse_backwards(adata, values[rows], genes)
        if fault := scale_checks.typical_gene_fault(compared[rows], genes):
            raise new_data.off_scale(fault, trained)
        if signature.profile is None:  # a version 1 file holds nothing more to go by
            continue
        anchored, anchors = new_data.known_genes(adata, values[rows], signature.anchors)
        if len(anchors) < min(FEWEST_ANCHORS, len(signature.anchors)) and not stated:
            raise InputError(f"{_STATE_UNITS} The signature's own scale is {signature.scale}.")
        if len(anchors) < FEWEST_ANCHORS:
            _refuse_impossible(signature, chosen[rows], adata.obs_names[rows])
        elif fault := scale_checks.profile_fault(chosen[rows], model, anchored, anchors, signature.profile):
            raise new_data.off_scale(fault, trained)
        if len(rows) >= FEWEST_TO_RESCALE and not same_assay:
            size = signature.patients if signature.assay is None else signature.assay.tumours
            if fault := scale_checks.cohort_fault(chosen[rows], model, compared[rows], genes, size):
                raise new_data.off_scale(fault, trained, cohort=True)
    return model.risk(chosen)


def _refuse_impossible(signature: "Signature", chosen: np.ndarray, samples: pd.Index) -> None:
    if (far := scale_checks.impossible_patients(chosen, signature.model)).any():
        fault = (
            f"the values of {some(samples[far])} are far from any in training (check them for typing errors)"
        )
        raise new_data.off_scale(fault, signature.normalization)


def formula_risk(signature: "Signature", adata: AnnData, layer: str | None) -> tuple[np.ndarray, float]:
    """A bare formula's risks, and the tumours' median. That is NaN if they are too few."""
    assert signature.given is not None
    if max(adata.shape) < FEWEST_ANCHORS and not are_units_known(adata):
        raise InputError(_STATE_UNITS)
    values = log2_values(adata, layer, signature.normalization)[0]
    new_data.refuse_backwards(adata, values, signature.anchors)
    given = _measured_part(signature.given, adata)
    chosen = new_data.gene_columns(values, adata.var_names, adata.obs_names, given.weights.index)
    tumours = are_tumours(adata)
    if given.standardized:
        new_data.tumours_of(adata, "A formula of z-scores that has not been adapted")
    if tumours.sum() < FEWEST_TO_RESCALE:
        if np.isnan(chosen).any():
            raise InputError("A formula has no training mean to put in place of a missing value.")
        return chosen @ given.weights.to_numpy(), np.nan
    model = _formula_model(given, chosen[tumours])
    return model.risk(chosen), model.cutoff


def _formula_model(given: Formula, values: np.ndarray) -> RiskModel:
    new_data.refuse_flat(values, given.weights.index)
    return given.model(values)


def _measured_part(given: Formula, adata: AnnData) -> Formula:
    """A program's means are taken over the measured genes, if those are at least half."""
    measured = match_genes(given.weights.index, adata.var_names) >= 0
    return given.within(given.weights.index[measured]) if given.averaged and measured.mean() >= 0.5 else given


def adapted(
    signature: "Signature", adata: AnnData, layer: str | None, name: str | None, *, stand_ins: bool
) -> "Signature":
    """The signature, frozen on the assay of these reference tumours."""
    tumours = new_data.tumours_of(adata, "adapt")
    if len(batches := new_data.batches_of(adata)) > 1:
        raise InputError(
            f"The reference tumours are of several batches: {some(list(batches))}. Adapt to one."
        )
    values, found = log2_values(adata, layer, signature.normalization)
    values, samples = values[tumours], adata.obs_names[tumours]
    model, given = signature.model, signature.given
    levels = signature.anchors if signature.is_bare else new_data.levels_of(model, signature.anchors)
    new_data.refuse_backwards(adata, values, levels)
    replaced = {} if signature.assay is None else signature.assay.replaced
    if stand_ins:
        measured = adata.var_names[~np.isnan(values).all(axis=0)]
        model, further = with_stand_ins(model, signature.stand_ins, measured)
        replaced = replaced | further
    if given is not None and signature.is_bare:
        given = _measured_part(given, adata)
        model = _formula_model(
            given, new_data.gene_columns(values, adata.var_names, samples, given.weights.index)
        )
    else:
        chosen = new_data.gene_columns(values, adata.var_names, samples, model.genes)
        new_data.refuse_flat(chosen, model.genes)
        model = frozen_on(model, chosen)
    columns = scale_checks.anchor_columns(adata.n_vars)
    anchors, profile = scale_checks.learn_anchors(values[:, columns], adata.var_names[columns])
    units = cast(StatedUnits, Record.of(adata).measured_as or found.units)
    name = name or ("qPCR" if units == "ct" else "another assay")
    return replace(
        signature,
        model=model,
        normalization=found,
        anchors=anchors,
        profile=profile,
        assay=Assay(name, units, reference_genes_of(adata), len(values), replaced),
        given=None if given is None else Formula(pd.Series(model.coefficients, model.genes)),
    )
