"""Sample names: their spellings and their patients."""

import re

import numpy as np
import pandas as pd

from pancfs.data.events import is_missing
from pancfs.data.names import as_names, column, columns_named, plain

#: As the option ``patient``, it says that no two samples are of one patient.
EACH_SAMPLE = "each"
PATIENT_COLUMNS = (
    *("patient", "patient_id", "patientid", "patient_identifier", "bcr_patient_barcode", "case_submitter_id"),
    *("cases_submitter_id", "submitter_id", "donor", "donor_id", "icgc_donor_id", "subject", "subject_id"),
    *("participant", "participant_id", "individual", "case_id", "target_usi"),
)
_BARCODE = re.compile(r"(TCGA-[A-Z0-9]{2}-[A-Z0-9]{4}|TARGET-\d\d-[A-Z0-9]{6})(?:-(\d\d)([A-Z])?(?:-.*)?)?")


def sample_keys(names: pd.Index) -> pd.Index:
    """Keys that sort and match alike with dots or dashes, R's ``X`` before a digit, and leading zeros."""
    keys = map(plain, names)
    return pd.Index([key.lstrip("0") or "0" if key.isdigit() else key for key in keys], dtype=object)


def are_barcodes(names: pd.Index) -> np.ndarray:
    """Which names are TCGA or TARGET barcodes, of any length and style."""
    return np.array([_BARCODE.fullmatch(plain(name)) is not None for name in names], dtype=bool)


def barcode_levels(key: str) -> list[str]:
    """A plain barcode's patient, sample and vial, as far as it goes. Any other name has none."""
    barcode = _BARCODE.fullmatch(key)
    return [key[: barcode.end(level)] for level in (1, 2, 3) if barcode[level]] if barcode else []


def barcode_patients(names: pd.Index) -> np.ndarray:
    """The patient in each barcode, with dashes. Other names stay as they are."""
    found = ((_BARCODE.fullmatch(plain(name)), name) for name in names)
    return np.array([barcode[1] if barcode else str(name) for barcode, name in found], dtype=str)


def barcode_type(name: object) -> int:
    """A barcode's code for the type of sample. Any other name gets 1, that of a primary tumour."""
    barcode = _BARCODE.fullmatch(plain(name))
    return int(barcode[2]) if barcode and barcode[2] else 1


def patient_ids(obs: pd.DataFrame, patient: str | None = None) -> np.ndarray:
    """Each sample's patient: from the column ``patient`` or a usual one, a TCGA barcode, or its own name."""
    if patient == EACH_SAMPLE:
        return obs.index.to_numpy(str)
    ids = barcode_patients(obs.index)
    usual = ["patient"] if "patient" in obs else columns_named(obs, PATIENT_COLUMNS)
    if patient is None and not usual:
        return ids
    codes, labels = pd.factorize(column(obs, patient or usual[0], "patient"))
    given = np.append(barcode_patients(as_names(labels)), "")[codes]
    missing = np.array([*map(is_missing, labels), True])[codes]
    return np.where(missing, ids, given)
