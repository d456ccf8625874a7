"""Matching names that two files spell differently."""

import re
import unicodedata
from collections.abc import Callable, Iterable

import numpy as np
import pandas as pd

from pancfs._utils.errors import InputError, some

_PUNCTUATION = re.compile(r"[\W_]+")


def as_names(labels: pd.Index | pd.Series) -> pd.Index:
    """Labels as text without stray spaces: 7.0 is "7", and a missing label is empty."""
    if isinstance(labels, pd.MultiIndex):
        raise InputError("The table has several levels of names. Keep one: the genes' or the samples'.")
    return pd.Index([_name(label) for label in labels.tolist()], dtype=object)


def _name(label: object) -> str:
    if isinstance(label, str):
        return label.strip()
    if isinstance(label, float) and label.is_integer():
        return str(int(label))
    return "" if pd.isna(label) else str(label)


def plain(name: object) -> str:
    """A name without what R's ``make.names``, letter case and Unicode's normal forms do to it."""
    text = _PUNCTUATION.sub("-", unicodedata.normalize("NFKC", str(name)).upper()).strip("-")
    return text[1:] if text[:1] == "X" and text[1:2].isdigit() else text


def header_key(name: object) -> str:
    """A column's name in lower case, with one underscore between its words."""
    return _PUNCTUATION.sub("_", str(name).lower()).strip("_")


def column(table: pd.DataFrame, name: str, option: str) -> pd.Series:
    """The column that ``option`` names."""
    if name not in table:
        found = some(table.columns, 20)
        raise InputError(f"There is no column {name!r} ({option}). The columns are: {found}.")
    return table[name]


def columns_named(table: pd.DataFrame, keys: Iterable[str]) -> list[str]:
    """The columns that have one of these header keys, in the order of ``keys``."""
    known = [(header_key(name), name) for name in table.columns]
    return [name for wanted in keys for key, name in known if key == wanted]


def match_names(wanted: pd.Index, available: pd.Index, keys: Callable[[pd.Index], pd.Index]) -> np.ndarray:
    """Positions in ``available``, or -1: of the same name, else of the only name left with the same key."""
    wanted, available = pd.Index(wanted).astype(str), pd.Index(available).astype(str)
    found = _only(wanted, available)
    if (found >= 0).all():
        return found
    free = np.setdiff1d(np.arange(len(available)), found)
    codes, names = pd.factorize(wanted[found < 0])
    wanted_keys = keys(names)
    near = np.append(free, -1)[_only(wanted_keys, keys(available[free]))]
    found[found < 0] = np.where(wanted_keys.duplicated(keep=False), -1, near)[codes]
    return found


def _only(wanted: pd.Index, available: pd.Index) -> np.ndarray:
    single = np.flatnonzero(~available.duplicated(keep=False))
    return np.append(single, -1)[available[single].get_indexer(wanted)]
