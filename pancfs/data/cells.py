"""Signs that the rows are single cells, or several cell types of each patient, and not samples."""

import re

import numpy as np
import pandas as pd

from pancfs._utils.errors import InputError, some
from pancfs.data.names import columns_named, header_key

MOST_SAMPLES_PER_PATIENT = 20
AGGREGATE = "Cells are not independent patients: sum them by patient first, with scanpy.get.aggregate."
_CELL_BARCODE = re.compile(r"[ACGT]{14,}")
_SAMPLE_COLUMNS = ("sample", "sample_id", "sample_name", "orig_ident", "library_id")
_CELL_TYPE = re.compile(r"cell_?(type|state|class)|cluster|leiden|louvain")


def refuse_cells(obs: pd.DataFrame, patients: np.ndarray) -> None:
    """Refuse far more rows than patients, and cells that name no patient."""
    if len(obs) > MOST_SAMPLES_PER_PATIENT * len(set(patients)):
        raise InputError(f"There are {len(obs):,} rows for {len(set(patients))} patients. {AGGREGATE}")
    refuse_unassigned_cells(obs, patients)


def refuse_unassigned_cells(obs: pd.DataFrame, patients: np.ndarray) -> None:
    """Where no patient is named, refuse cell barcodes, and many rows of each sample."""
    if not len(obs) or (patients != obs.index.to_numpy(str)).any():
        return
    if all(_CELL_BARCODE.search(str(name)) for name in obs.index):
        raise InputError(
            f"The rows are named by cell barcodes ({some(obs.index, 2)}). {AGGREGATE} "
            "If each row is a patient, name them in obs['patient']."
        )
    for name in columns_named(obs, _SAMPLE_COLUMNS):
        # Fewer values may well be kinds of sample, such as tumour, metastasis and normal.
        if 5 <= (samples := obs[name].nunique()) < len(obs) / MOST_SAMPLES_PER_PATIENT:
            raise InputError(f"There are {len(obs):,} rows for {samples} values of {name!r}. {AGGREGATE}")


def refuse_cell_types(obs: pd.DataFrame, units: np.ndarray) -> None:
    """Refuse rows of several cell types for most ``units``: any one row of each would be a mixture."""
    for name in obs:
        if _CELL_TYPE.search(header_key(name)) and (obs[name].groupby(units).nunique() > 1).mean() > 0.5:
            raise InputError(
                f"Most patients have rows for several values of {name!r}: {some(obs[name].unique())}. "
                f"Analyse one at a time, as in adata[adata.obs[{name!r}] == {str(obs[name].iloc[0])!r}], "
                "or sum the cells by patient alone, with scanpy.get.aggregate."
            )
