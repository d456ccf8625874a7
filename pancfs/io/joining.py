"""Finding each sample's row in a clinical table, by ID and never by position."""

import re

import numpy as np
import pandas as pd

from pancfs._utils.errors import InputError, some
from pancfs.data.limits import MOST_SAMPLES
from pancfs.data.names import as_names, columns_named, header_key, match_names
from pancfs.data.samples import PATIENT_COLUMNS, barcode_levels, sample_keys
from pancfs.data.tissue import tissue_rank
from pancfs.io.clinical_names import is_clinical
from pancfs.io.tables import is_row_numbers

_SAMPLE_COLUMNS = (
    *("sample", "sample_id", "sampleid", "sample_name", "sample_identifier", "samples", "barcode"),
    *("bcr_sample_barcode", "sample_submitter_id", "geo_accession", "id"),
)
_FILE = re.compile(
    r"^(?:.*[/\\])?(.*?)[._]?(?:Aligned.*|sorted)?\.(?:bam|sam|cram|cel|cel\.gz)$", re.IGNORECASE
)


def named_column(table: pd.DataFrame, name: str, option: str) -> str:
    """The column that an option names, in any letter case."""
    found = [name] if name in table else columns_named(table, [header_key(name)])
    if len(found) != 1:
        raise InputError(
            f"There is no column {name!r} ({option}). The columns are: {some(table.columns, 20)}."
        )
    return found[0]


def id_columns(table: pd.DataFrame, given: str | None = None) -> pd.DataFrame:
    """The columns that could hold the IDs, likeliest first. ``table`` starts with what was its index.

    Untitled numbers may just count the rows, so they come last, and only if no column is titled as IDs.
    """
    if given is not None:
        name = named_column(table, given, "id")
        return pd.DataFrame({name: as_names(table[name])})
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


def refuse_rival_ids(
    samples: pd.Index, table: pd.DataFrame, ids: pd.DataFrame, key: str, source: str
) -> None:
    """Refuse a join by ``key`` if another column matches the samples too, but gives them other rows."""
    share = 0.5 if is_row_numbers(pd.Index(ids[key])) else 0.8
    numbered = _keys(samples).str.isdecimal().any()
    if not numbered and ids.shape[1] == 1:
        return
    ours = _matched(samples, ids[key])
    for name in table if numbered else ids:
        labels = pd.Series(as_names(table[name]))
        distinct = labels[labels != ""].is_unique and not is_clinical(name)
        if name == key or _untitled_numbers(table[name]) or not (name in ids or distinct):
            continue
        if name in columns_named(table, PATIENT_COLUMNS) and not distinct and share > 0.5 and numbered:
            continue  # numbered patients with several numbered samples each
        theirs = _matched(samples, labels)
        rows = set(zip(ids[key], labels, strict=True))
        differ = [
            bool(one and other) and (one, other) not in rows for one, other in zip(ours, theirs, strict=True)
        ]
        if any(differ) and (theirs != "").sum() >= share * (ours != "").sum():
            raise InputError(
                f"{source}: the columns {key!r} and {name!r} both match the samples' names, but give "
                f"{sum(differ):,} samples different rows ({some(samples[differ], 3)}). Say which holds the "
                f"IDs with id={key!r} or id={name!r} (--id)."
            )


def _matched(samples: pd.Index, labels: pd.Series) -> np.ndarray:
    distinct = pd.Index(labels[labels != ""].unique())
    return np.append(distinct.to_numpy(object), "")[match_samples(samples, distinct)]


def join_names(obs: pd.DataFrame, ids: pd.DataFrame) -> pd.Index:
    """The names to look up: the samples' own or, if none is known, those of their patients."""
    patients = [as_names(obs[name]) for name in columns_named(obs, PATIENT_COLUMNS)]
    if not patients:
        return obs.index
    return next((names for names in (obs.index, *patients) if count_known(names, ids)), obs.index)


def match_samples(samples: pd.Index, ids: pd.Index) -> np.ndarray:
    """Each sample's position among the distinct ``ids``, or -1.

    Barcodes of different lengths match as far as both go. A bare patient takes the primary tumour's row.
    """
    if samples.has_duplicates:
        return match_samples(samples.unique(), ids)[pd.factorize(samples)[0]]
    found = match_names(samples, ids, _keys)
    if (found >= 0).all():
        return found
    keys, rank = _keys(ids), tissue_rank(pd.DataFrame(index=ids))
    starts: dict[str, int] = {}
    patients: dict[str, int] = {}
    for position in np.lexsort((keys.to_numpy(str), rank)):
        levels = barcode_levels(keys[position])
        for level in levels:
            starts.setdefault(level, position)
        if len(levels) == 1:
            patients[levels[0]] = position
    for row, key in enumerate(_keys(samples)):
        if found[row] < 0 and (levels := barcode_levels(key)):
            shared = [starts[level] for level in levels[1:] or levels if level in starts]
            found[row] = shared[-1] if shared else patients.get(levels[0], -1)
    return found


def _keys(names: pd.Index) -> pd.Index:
    """Sample keys, with an alignment's or an array's file name standing for its sample."""
    return sample_keys(pd.Index([_FILE.sub(r"\1", name) if "." in name else name for name in names]))


def _coarse(names: pd.Index) -> pd.Index:
    return pd.Index([(barcode_levels(key) or [key])[0] for key in _keys(names) if key])


def _could_be_ids(column: pd.Series) -> bool:
    labels = column.dropna().unique()
    words = (isinstance(label, str) and any(map(str.isalpha, label)) for label in labels)
    return 2 * len(labels) > len(column) and any(words)
