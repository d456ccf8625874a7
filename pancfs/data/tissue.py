"""Which samples are tumours. pancfs never chooses blindly among a patient's samples."""

import re

import numpy as np
import pandas as pd
from anndata import AnnData

from pancfs._utils.errors import InputError, some
from pancfs.data.names import column, columns_named, header_key
from pancfs.data.record import Record
from pancfs.data.samples import are_barcodes, barcode_type

#: A sample's rank: survival analyses take each patient's lowest, and never a normal.
PRIMARY, OTHER_TUMOUR, NORMAL = 0, 1, 2
EVERY_SAMPLE = "all"

_COLUMNS = (
    *("tissue", "tissue_type", "sample_type", "sample_type_samples", "samples_sample_type", "specimen_type"),
    *("tissue_type_samples", "definition"),
)
_NOT_TUMOUR = re.compile(
    r"(?<!ab)normal|healthy|control|benign|adjacent(?!_to_prim)|^(n|nat|nt|ctrl)$"
    r"|(non|para|peri)_?(tumou?r|cancer|malignant|neoplastic)"
)
_OTHER_TUMOUR = re.compile(r"metasta|recurr|relapse|new_primary|xenograft|cell_line|organoid")
_TUMOUR = re.compile(r"tumou?r|cancer|carcinoma|malignant|primary|neoplas|^(t|tp|ca|case|pdac)$")
_SUFFIXED = re.compile(r"(.+?)(?:[-_. ]|(?<=\d))(t|n|tumou?r|normal)\d?", re.IGNORECASE)
_MOST_KINDS = 6
_FEWEST_PATIENTS = 5  # whose samples a column must tell apart, before that is taken for a pattern


def tissue_rank(obs: pd.DataFrame, tissue: str | None = None) -> np.ndarray:
    """Each sample's rank, by the option ``tissue``, or else by the usual columns and the samples' names."""
    if tissue == EVERY_SAMPLE and tissue not in obs:
        return np.full(len(obs), PRIMARY)
    if tissue is not None:
        return np.maximum(_by_option(obs, tissue), _by_barcode(obs.index))
    by_column = [_by_label(obs[name]) for name in columns_named(obs, _COLUMNS)]
    return np.maximum.reduce([_by_barcode(obs.index), _by_suffix(obs.index), *by_column])


def are_tumours(adata: AnnData) -> np.ndarray:
    """Which samples are not normal tissue, as far as the data or their reading say."""
    return tissue_rank(adata.obs, Record.of(adata).tissue) != NORMAL


def refuse_hidden_normals(obs: pd.DataFrame, rows: np.ndarray) -> None:
    """Refuse ``rows`` as tumours where some other column calls any of them normal, beside its tumours."""
    for name in _kinds(obs):
        normal = _by_label(obs[name]) == NORMAL
        if normal[rows].any() and _called_tumour(obs[name]).any():
            raise InputError(
                f"The column {name!r} calls {normal[rows].sum()} samples {obs[name][normal].iloc[0]!r}, "
                f"yet they would be analysed as tumours. If it gives the tissue, pass tissue={name!r} "
                f"(--tissue); if every sample is a tumour, tissue={EVERY_SAMPLE!r}."
            )


def refuse_blind_choice(obs: pd.DataFrame, patients: np.ndarray, rank: np.ndarray) -> None:
    """Refuse patients with several best-ranked samples, unless those are known to be tumours of one kind."""
    best = rank == pd.Series(rank).groupby(patients).transform("min").to_numpy()
    obs, patients = obs[best], patients[best]
    tied = pd.Index(patients).duplicated(keep=False)
    if not tied.any():
        return
    obs, patients = obs[tied], patients[tied]
    count, example = len(set(patients)), some(obs.index[patients == patients[0]], 3)
    known = are_barcodes(obs.index)
    for name in columns_named(obs, _COLUMNS):
        known |= _called_tumour(obs[name])
    for name in _kinds(obs):
        differs = obs[name].groupby(patients).nunique() > 1
        if differs.mean() > 0.8 and (count >= _FEWEST_PATIENTS or not known.all()):
            labels = sorted(map(str, obs[name].dropna().unique()))
            raise InputError(
                f"{count} patients have several samples, such as {example}, which the column {name!r} tells "
                f"apart ({some(labels)}). Say which to analyse, as in tissue='{name}=LABEL' (--tissue); or "
                f"pass tissue={EVERY_SAMPLE!r} if any of them will do."
            )
    if not known.all():
        raise InputError(
            f"{count} patients have several samples, such as {example}, and nothing says which is the "
            f"tumour. Name a column that does with tissue= (--tissue), or pass tissue={EVERY_SAMPLE!r} if "
            "any of them will do."
        )


def _kinds(obs: pd.DataFrame) -> list[str]:
    """The columns that could sort samples into a few kinds."""
    return [name for name in obs if 2 <= obs[name].nunique() <= _MOST_KINDS]


def _by_option(obs: pd.DataFrame, tissue: str) -> np.ndarray:
    name, _, label = (tissue, "", "") if tissue in obs else tissue.partition("=")
    labels = column(obs, name.strip(), "tissue")
    found = some(sorted(map(str, labels.dropna().unique())), 10)
    if label:
        text = labels.astype(str).str.removesuffix(".0").str.casefold().to_numpy()
        if not (chosen := text == label.strip().casefold()).any():
            raise InputError(f"tissue: no sample has {name} = {label!r}. Its labels are: {found}.")
        return np.where(chosen, PRIMARY, NORMAL)
    rank = _by_label(labels)
    unknown = (rank == PRIMARY) & ~_called_tumour(labels) & labels.notna().to_numpy()
    if unknown.any() and labels[rank == PRIMARY].nunique() > 1:
        raise InputError(
            f"tissue: which label of {name!r} is the tumour ({found})? Say so as in tissue='{name}=LABEL'."
        )
    return np.where(labels.isna(), OTHER_TUMOUR, rank)


def _by_barcode(names: pd.Index) -> np.ndarray:
    codes = np.array([barcode_type(name) for name in names], int)
    return np.select(
        [np.isin(codes, (1, 3, 9)), (codes >= 10) & (codes < 30)], [PRIMARY, NORMAL], OTHER_TUMOUR
    )


def _by_suffix(names: pd.Index) -> np.ndarray:
    """Names such as P1_T and P1_N, where all are of that form and some are a pair."""
    parts = [part for name in names if (part := _SUFFIXED.fullmatch(str(name)))]
    normal = np.array([part[2][0] in "nN" for part in parts], bool)
    stems = np.array([part[1] for part in parts], object)
    if len(parts) < len(names) or not set(stems[normal]) & set(stems[~normal]):
        return np.full(len(names), PRIMARY)
    return np.where(normal, NORMAL, PRIMARY)


def _by_label(labels: pd.Series) -> np.ndarray:
    return np.select(
        [_says(labels, _NOT_TUMOUR), _says(labels, _OTHER_TUMOUR)], [NORMAL, OTHER_TUMOUR], PRIMARY
    )


def _called_tumour(labels: pd.Series) -> np.ndarray:
    return (_says(labels, _TUMOUR) | _says(labels, _OTHER_TUMOUR)) & ~_says(labels, _NOT_TUMOUR)


def _says(labels: pd.Series, pattern: re.Pattern[str]) -> np.ndarray:
    codes, distinct = pd.factorize(labels)
    return np.array([*(pattern.search(header_key(label)) is not None for label in distinct), False])[codes]
