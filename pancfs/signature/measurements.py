"""New samples in any form and units, as log2 values."""

from collections.abc import Mapping, Sequence
from typing import TypeAlias

import numpy as np
import pandas as pd
from anndata import AnnData

from pancfs._utils.errors import InputError
from pancfs.data.genes import match_genes
from pancfs.data.normalization import Normalization, finite, log_values
from pancfs.data.record import KEY, Record, note
from pancfs.data.reference import (
    STATED_UNITS,
    StatedUnits,
    reference_genes_of,
    to_reference,
    with_last_cycle,
)
from pancfs.data.unit_checks import CT_ADVICE, look_like_ct
from pancfs.data.units import record_units
from pancfs.omics.gene_matching import find_genes

NewData: TypeAlias = AnnData | pd.DataFrame | pd.Series | Mapping[str, float | str]
#: Counts of fewer genes than this are a targeted panel, whose total depends on the genes being scored.
SMALLEST_LIBRARY = 100


def as_anndata(
    data: NewData, genes: pd.Index, covariates: Sequence[str] = (), units: StatedUnits | None = None
) -> AnnData:
    """An AnnData as it is; a DataFrame, with ``genes`` along either axis; one patient's Series or dict.

    Any ``covariates`` among the genes go to ``obs``.
    """
    if isinstance(data, dict | pd.Series):
        data = pd.Series(data).to_frame(getattr(data, "name", None) or "patient").T
    if isinstance(data, pd.DataFrame):
        in_rows, in_columns = ((match_genes(genes, axis) >= 0).sum() for axis in data.axes)
        if not in_rows and not in_columns:
            in_rows, in_columns = ((find_genes(genes, axis) >= 0).sum() for axis in data.axes)
        data = data.T if in_rows > in_columns else data
        facts = data.columns.isin(covariates)
        obs = data.loc[:, facts].infer_objects().set_axis(data.index.astype(str))
        numbers = data.loc[:, ~facts]
        if units == "ct":
            numbers = with_last_cycle(numbers).apply(pd.to_numeric, errors="coerce")
        numbers = numbers.infer_objects().select_dtypes("number")
        var = pd.DataFrame(index=numbers.columns.astype(str))
        return AnnData(numbers.to_numpy(np.float32, na_value=np.nan), obs=obs, var=var)
    if not isinstance(data, AnnData):
        raise InputError(
            f"Give an AnnData, a DataFrame or a Series that names the genes, not {type(data).__name__}."
        )
    return data


def are_units_known(adata: AnnData) -> bool:
    """Whether the user stated the units, or pancfs or scanpy took the logarithm."""
    record = Record.of(adata)
    return bool(record.stated_units or record.normalization or "log1p" in adata.uns)


def in_units(
    adata: AnnData, layer: str | None, units: StatedUnits | None, reference_genes: Sequence[str]
) -> tuple[AnnData, str | None]:
    """The data and their layer, once noted to be in ``units`` and normalised to any ``reference_genes``."""
    if units is not None and units not in STATED_UNITS:
        raise InputError(f"units must be one of {', '.join(STATED_UNITS)}, not {units!r}.")
    if reference_genes or units == "ct":
        relative = to_reference(adata, layer, units, reference_genes)
        return relative, layer if relative is adata else None
    if units is None or reference_genes_of(adata):
        return adata, layer
    if units == "log" and (Record.of(adata).normalization or "log1p" in adata.uns):
        return adata, layer  # these know their base
    values = finite(adata, layer)
    stated = AnnData(values, obs=adata.obs.copy(), var=adata.var.copy())
    stated.uns[KEY] = {name: part for name, part in adata.uns.get(KEY, {}).items() if name != "normalization"}
    record_units(stated, values, units)
    note(stated, stated_units=units)
    return stated, None


def log2_values(
    adata: AnnData, layer: str | None, trained: Normalization
) -> tuple[np.ndarray, Normalization]:
    """``log_values``, but not of Ct values, nor of a panel that would be divided by its own total."""
    raw = finite(adata, layer)
    if raw.size and look_like_ct(raw) and not Record.of(adata).stated_units:
        raise InputError(
            f"The values look like Ct values, which fall as expression rises. {CT_ADVICE}, and adapt the "
            "signature or rescale the cohort."
        )
    values, found = log_values(adata, layer)
    if adata.n_vars >= SMALLEST_LIBRARY or reference_genes_of(adata):
        return values, found
    if trained.library is not None and (match_genes(trained.library.index, adata.var_names) >= 0).all():
        return values, found
    if found.units == "counts" and found.library is not None and len(found.library) >= SMALLEST_LIBRARY:
        return values, found  # normalised as a whole, and cut down afterwards
    totals = np.nansum(np.exp2(values.clip(max=100), dtype=np.float64) - 1, axis=1)
    if found.units == "counts" or np.allclose(totals, 1e6, rtol=1e-3):
        raise InputError(
            f"These {adata.n_vars} genes are a targeted panel, which can't be normalised to its own total: "
            "every risk would shift. Adapt the signature to the panel's counts with signature.adapt(tumours, "
            "reference_genes=[...]) (pancfs adapt --reference-genes); or, to test on it, read it with "
            "reference_genes=. If the values are not counts, say what they are with units= (--units)."
        )
    return values, found
