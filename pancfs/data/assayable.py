"""Genes that a lab can measure. No outcome is used, so the choice may stand outside the folds."""

import numpy as np
from anndata import AnnData

from pancfs._utils.errors import InputError
from pancfs.data.names import columns_named, header_key
from pancfs.data.normalization import log_values
from pancfs.data.tissue import are_tumours
from pancfs.data.units import DESCRIPTIONS

_TYPE_COLUMNS = ("gene_type", "gene_biotype", "biotype", "feature_biotype", "type_of_gene", "locus_group")


def well_expressed(adata: AnnData, layer: str | None, least: float) -> np.ndarray:
    """The genes whose median over the tumours, on the log2 scale, reaches ``least``."""
    values, normalization = log_values(adata, layer)
    if normalization.units in ("zscore", "beta"):
        raise InputError(
            f"min_expression needs levels of expression, not {DESCRIPTIONS[normalization.units]}."
        )
    tumours = are_tumours(adata)
    reached = (values >= least)[tumours if tumours.any() else slice(None)].mean(axis=0) >= 0.5
    if not reached.any():
        raise InputError(f"No gene has a median log2 expression of {least:g} or more. Lower min_expression.")
    return reached


def protein_coding(adata: AnnData) -> np.ndarray:
    names = columns_named(adata.var, _TYPE_COLUMNS)
    types = adata.var[names[0]].astype(object) if names else []
    coding = np.array([header_key(kind).startswith("protein_coding") for kind in types], bool)
    if not coding.any():
        raise InputError(
            "protein_coding: the data don't say which genes code for proteins. Read them with a gene_map= "
            "(--gene-map) that has a column gene_type, or fill var['gene_type']."
        )
    return coding
