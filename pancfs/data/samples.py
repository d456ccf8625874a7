"""Sample names: their spellings, their patients and their tissue."""

import re

import numpy as np
import pandas as pd

from pancfs.data.events import is_missing
from pancfs.data.names import as_names, columns_named, header_key, plain

PATIENT_COLUMNS = (
    *("patient", "patient_id", "patientid", "patient_identifier", "bcr_patient_barcode", "case_submitter_id"),
    *("cases_submitter_id", "submitter_id", "donor", "donor_id", "icgc_donor_id", "subject", "subject_id"),
    *("participant", "participant_id", "individual", "case_id"),
)
_TISSUE_COLUMNS = (
    *("tissue", "tissue_type", "sample_type", "sample_type_samples", "samples_sample_type", "specimen_type"),
    *("tissue_type_samples", "definition"),
)
_BARCODE = re.compile(r"(TCGA-[A-Z0-9]{2}-[A-Z0-9]{4})(?:-(\d\d)[A-Z]?(?:-.*)?)?")
_NOT_TUMOUR = re.compile(
    r"(?<!ab)normal|healthy|control|benign|adjacent(?!_to_prim)|^n$|^nat$"
    r"|(non|para|peri)_?(tumou?r|cancer|malignant|neoplastic)"
)
_OTHER_TUMOUR = re.compile(r"metasta|recurr|relapse|new_primary|xenograft|cell_line|organoid")


def sample_keys(names: pd.Index) -> pd.Index:
    """Keys that sort and match alike with dots or dashes, R's ``X`` before a digit, and leading zeros."""
    keys = map(plain, names)
    return pd.Index([key.lstrip("0") or "0" if key.isdigit() else key for key in keys], dtype=object)


def are_barcodes(names: pd.Index) -> np.ndarray:
    """Which names are TCGA barcodes, of any length and style."""
    return np.array([_BARCODE.fullmatch(plain(name)) is not None for name in names], dtype=bool)


def barcode_patients(names: pd.Index) -> np.ndarray:
    """The patient in each TCGA barcode, with dashes. Other names stay as they are."""
    found = ((_BARCODE.fullmatch(plain(name)), name) for name in names)
    return np.array([barcode[1] if barcode else str(name) for barcode, name in found], dtype=str)


def patient_ids(obs: pd.DataFrame) -> np.ndarray:
    """Each sample's patient: from ``obs["patient"]`` or a usual alias, a TCGA barcode, or its own name."""
    ids = barcode_patients(obs.index)
    for name in ["patient"] if "patient" in obs else columns_named(obs, PATIENT_COLUMNS)[:1]:
        codes, labels = pd.factorize(obs[name])
        given = np.append(barcode_patients(as_names(labels)), "")[codes]
        missing = np.array([*map(is_missing, labels), True])[codes]
        ids = np.where(missing, ids, given)
    return ids


def tissue_rank(obs: pd.DataFrame) -> np.ndarray:
    """0 for a primary tumour or unknown tissue, 1 for another tumour sample, 2 for what is not a tumour."""
    rank = np.array([_barcode_rank(name) for name in obs.index], dtype=int)
    for name in columns_named(obs, _TISSUE_COLUMNS):
        codes, labels = pd.factorize(obs[name])
        rank = np.maximum(rank, np.array([*map(_label_rank, labels), 0])[codes])
    return rank


def _barcode_rank(name: object) -> int:
    barcode = _BARCODE.fullmatch(plain(name))
    code = int(barcode[2]) if barcode and barcode[2] else 1
    return 0 if code in (1, 3, 9) else 2 if 10 <= code < 30 else 1


def _label_rank(label: object) -> int:
    key = header_key(label)
    return 2 if _NOT_TUMOUR.search(key) else 1 if _OTHER_TUMOUR.search(key) else 0
