"""Finding each sample's row in a clinical table, by ID and never by position."""

import re

import numpy as np
import pandas as pd

from pancfs._utils.errors import InputError
from pancfs.data.limits import MOST_SAMPLES
from pancfs.data.names import as_names, columns_named, match_names
from pancfs.data.samples import PATIENT_COLUMNS, sample_keys
from pancfs.data.tissue import tissue_rank

_SAMPLE_COLUMNS = (
    *("sample", "sample_id", "sampleid", "sample_name", "sample_identifier", "samples", "barcode"),
    *("bcr_sample_barcode", "sample_submitter_id", "geo_accession", "id"),
)
_FILE = re.compile(
    r"^(?:.*[/\\])?(.*?)[._]?(?:Aligned.*|sorted)?\.(?:bam|sam|cram|cel|cel\.gz)$", re.IGNORECASE
)
_PATIENT, _SAMPLE, _VIAL = 12, 15, 16  # the lengths of TCGA barcodes


def id_columns(table: pd.DataFrame) -> pd.DataFrame:
    """The columns that could hold the IDs, likeliest first. ``table`` starts with what was its index.

    Untitled numbers may just count the rows, so they come last, and only if no column is titled as IDs.
    """
    named, patients = columns_named(table, _SAMPLE_COLUMNS), columns_named(table, PATIENT_COLUMNS)
    first, *rest = table.columns
    text = [name for name in rest if _could_be_ids(table[name])]
    if _untitled_numbers(table[first]):
        order = [*named, *rest[:1], *patients, *text, *([] if named or patients else [first])]
    else:
        order = [*named, first, *patients, *text]
    return pd.DataFrame({name: as_names(table[name]) for name in dict.fromkeys(order)})


def _untitled_numbers(column: pd.Series) -> bool:
    return column.name == "index" and as_names(column).str.isdecimal().all()


def count_known(names: pd.Index, ids: pd.DataFrame) -> int:
    """How many of ``names`` the best ID column has."""
    if len(names) > MOST_SAMPLES:
        return 0
    keys = _coarse(names)
    return max(int(keys.isin(_coarse(pd.Index(ids[name].unique()))).sum()) for name in ids)


def choose_ids(samples: pd.Index, ids: pd.DataFrame, source: str) -> str:
    """The likeliest ID column of those that find nearly as many samples as any."""
    found = {name: (match_samples(samples, pd.Index(ids[name].unique())) >= 0).sum() for name in ids}
    key = next(name for name, count in found.items() if count >= 0.8 * max(found.values()))
    if _untitled_numbers(ids[key]) and not found[key] == len(samples) == len(ids):
        raise InputError(
            f"{source} has no column of sample IDs, only row numbers, and it is never joined by position. "
            "Put the IDs in a column called 'sample'."
        )
    return key


def match_samples(samples: pd.Index, ids: pd.Index) -> np.ndarray:
    """Each sample's position among the distinct ``ids``, or -1.

    TCGA barcodes of different lengths match as far as both go. A bare patient takes the primary tumour's row.
    """
    found = match_names(samples, ids, _keys)
    if (found >= 0).all():
        return found
    keys, rank = _keys(ids), tissue_rank(pd.DataFrame(index=ids))
    starts: dict[str, int] = {}
    patients: dict[str, int] = {}
    for position in np.lexsort((keys.to_numpy(str), rank)):
        if (key := keys[position]).startswith("TCGA-") and len(key) >= _PATIENT:
            for length in (_PATIENT, _SAMPLE, _VIAL):
                starts.setdefault(key[:length], position)
            if len(key) == _PATIENT:
                patients[key] = position
    for row, key in enumerate(_keys(samples)):
        if found[row] < 0:
            found[row] = starts.get(key[:_VIAL], starts.get(key[:_SAMPLE], patients.get(key[:_PATIENT], -1)))
    return found


def _keys(names: pd.Index) -> pd.Index:
    """Sample keys, with an alignment's or an array's file name standing for its sample."""
    return sample_keys(pd.Index([_FILE.sub(r"\1", name) if "." in name else name for name in names]))


def _coarse(names: pd.Index) -> pd.Index:
    return pd.Index([key[:_PATIENT] if key.startswith("TCGA-") else key for key in _keys(names) if key])


def _could_be_ids(column: pd.Series) -> bool:
    labels = column.dropna().unique()
    words = (isinstance(label, str) and any(map(str.isalpha, label)) for label in labels)
    return 2 * len(labels) > len(column) and any(words)
