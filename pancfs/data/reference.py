"""Targeted assays, such as qPCR and NanoString, which are normalised to reference genes."""

import re
from collections.abc import Sequence
from typing import Literal, TypeAlias

import numpy as np
import pandas as pd
from anndata import AnnData

from pancfs._utils.errors import InputError, some
from pancfs.data.covariates import as_list
from pancfs.data.genes import gene_keys, match_genes
from pancfs.data.normalization import finite, log_base
from pancfs.data.record import KEY, Record, note
from pancfs.data.units import UNITS, Units, record_units, units_of

#: What a user may say that values are. Ct values become log2 values as they are read.
StatedUnits: TypeAlias = Units | Literal["ct"]
STATED_UNITS = (*UNITS, "ct")
#: A well that never crossed the threshold counts as this cycle, and so does any later one.
LAST_CYCLE = 40
#: A value above this is no Ct.
HIGHEST_CYCLE = 60
FIRST_CYCLE = 3
UNDETERMINED = re.compile(r"\s*(undet(ermined|ected|\.)?|no ?(ct|cq|amp)|not detected|n\.?d\.?)\s*$", re.I)
_CONTROL_PROBE = r"(?i)(POS|NEG)[_ -]?[A-H](\(.*\))?"


def gene_names(given: str | Sequence[str] | None) -> list[str]:
    """Names in a list, or between commas."""
    return [name.strip() for each in as_list(given) for name in each.split(",") if name.strip()]


def are_control_probes(names: pd.Index) -> np.ndarray:
    """NanoString's positive and negative controls."""
    return np.asarray(names.astype(str).str.fullmatch(_CONTROL_PROBE), bool)


def with_last_cycle(table: pd.DataFrame) -> pd.DataFrame:
    """The table with ``LAST_CYCLE`` for "Undetermined" and the like."""
    return table.map(lambda cell: LAST_CYCLE if isinstance(cell, str) and UNDETERMINED.match(cell) else cell)


def to_reference(
    adata: AnnData, layer: str | None, units: StatedUnits | None, reference_genes: Sequence[str]
) -> AnnData:
    """Each gene's log2 value less the mean of the sample's reference genes: for Ct values, minus delta Ct.

    The reference genes and control probes are left out.
    """
    if done := reference_genes_of(adata):
        if reference_genes and set(gene_keys(pd.Index(done))) != set(gene_keys(pd.Index(reference_genes))):
            raise InputError(
                f"The data were normalised to {some(done)}. Read them with the reference genes "
                f"{some(reference_genes)}."
            )
        return adata
    if not reference_genes:
        raise InputError(
            'Ct values need their reference genes, as in reference_genes=["ACTB", "TBP"] '
            '(--reference-genes ACTB,TBP). For delta Ct, change the sign and say units="log".'
        )
    wanted = pd.Index(list(reference_genes))
    columns = match_genes(wanted, adata.var_names)
    if (columns < 0).any():
        raise InputError(
            f"The data lack the reference genes {some(wanted[columns < 0])}, or hold them twice."
        )
    kept = ~are_control_probes(adata.var_names)
    values = finite(adata, layer)
    units = units or units_of(adata, values, layer)
    logs = values * np.log2(log_base(adata, values, layer)) if units == "log" else _log2(values, units)
    failed = np.isnan(logs[:, columns])
    if units != "log":
        failed |= logs[:, columns] == (-LAST_CYCLE if units == "ct" else 0)
    if failed.any():
        raise InputError(
            f"The reference genes {some(wanted[failed.any(axis=0)])} were not detected in "
            f"{some(adata.obs_names[failed.any(axis=1)])}. Remove these samples, or measure them again."
        )
    kept[columns] = False
    if not kept.any():
        raise InputError("The data hold no genes but the reference genes.")
    relative = (logs[:, kept] - logs[:, columns].mean(axis=1, keepdims=True)).astype(np.float32)
    result = AnnData(relative, obs=adata.obs.copy(), var=adata.var[kept].copy())
    result.uns[KEY] = {name: part for name, part in adata.uns.get(KEY, {}).items() if name != "normalization"}
    record_units(result, relative, "log")
    note(result, stated_units="log", measured_as=units, reference_genes=",".join(wanted))
    return result


def reference_genes_of(adata: AnnData) -> list[str]:
    """Those to which the values have been normalised, if any."""
    return gene_names(Record.of(adata).reference_genes)


def _log2(values: np.ndarray, units: StatedUnits) -> np.ndarray:
    values = values.astype(np.float64)
    low, high = np.nanmin(values), np.nanmax(values)
    if units == "ct":
        if low < FIRST_CYCLE or high > HIGHEST_CYCLE:
            raise InputError(
                f"The values run from {low:.4g} to {high:.4g}, so they are not all Ct values. Write "
                '"Undetermined" for a well with no signal. For delta Ct, change the sign and say units="log".'
            )
        return -np.minimum(values, LAST_CYCLE)
    if units not in ("counts", "linear") or low < 0:
        raise InputError("Reference genes apply to Ct values, logs, and counts or linear values from 0 up.")
    return np.log2(values + 1)
