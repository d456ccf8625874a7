"""A clinical table, tidied and lined up with the samples."""

import re
from collections import Counter

import numpy as np
import pandas as pd
from anndata import AnnData

from pancfs._utils.errors import InputError, some
from pancfs._utils.progress import log
from pancfs.data.events import is_missing
from pancfs.data.flow import Step
from pancfs.data.names import as_names, columns_named, header_key
from pancfs.data.numbers import to_numbers
from pancfs.data.samples import PATIENT_COLUMNS
from pancfs.io.clinical_names import are_clinical
from pancfs.io.joining import count_known, id_columns, match_samples

_BOUND = re.compile(r"^(?:[<>]=?|[≤≥])\s*(?=[\d.])")


def with_plain_columns(table: pd.DataFrame, source: str) -> pd.DataFrame:
    """The table with its index as a first column, and with distinct column names that h5ad can hold."""
    if table.empty:
        raise InputError(f"{source} has no rows, or no columns.")
    index = pd.Series(as_names(table.index), name=table.index.name or "")
    if not index.name and index.str.isdecimal().all() and _has_untitled_column(table):
        table = table.set_axis(["", *table.columns[1:]], axis=1)
    else:
        table = pd.concat([index, table.reset_index(drop=True)], axis=1)
    names = as_names(table.columns)
    keep = [bool(name) or as_names(table.iloc[:, at]).any() for at, name in enumerate(names)]
    return table.loc[:, keep].set_axis(safe_names(names[keep]), axis=1).reset_index(drop=True)


def patients_in_rows(table: pd.DataFrame, measured: AnnData, source: str) -> pd.DataFrame:
    """The table, turned if it is its header that names the samples."""
    if are_clinical(table.columns[1:]).any():
        return table
    labels = (
        table.columns[1]
        if as_names(table.iloc[:, 0]).str.isdecimal().all() and table.shape[1] > 1
        else table.columns[0]
    )
    body = table.loc[:, labels:].set_index(labels)
    axes = (measured.obs_names, measured.var_names)
    in_header, in_columns = (
        max(count_known(names, ids) for names in axes) for ids in (body.columns.to_frame(), id_columns(table))
    )
    if in_header <= in_columns or (in_columns and not are_clinical(as_names(body.index)).any()):
        return table
    return with_plain_columns(body.T.rename_axis(index="sample", columns=None), source)


def _has_untitled_column(table: pd.DataFrame) -> bool:
    """Whether the first column is an index that was written to a file."""
    return header_key(table.columns[0]) in ("", "index", "x", "unnamed_0")


def safe_names(names: pd.Index) -> list[str]:
    seen: Counter[str] = Counter()
    safe = []
    for name in names:
        name = {"": "index", "_index": "index", ".": "index"}.get(name, name).replace("/", "_")
        seen[name] += 1
        safe.append(name if seen[name] == 1 else f"{name}.{seen[name] - 1}")
    return safe


def find_rows(samples: pd.Index, ids: pd.Index) -> tuple[pd.Index, list[Step]]:
    """The clinical ID of each sample ("" if it has none), and what the join leaves out."""
    distinct = ids[ids != ""].unique()
    found = match_samples(samples, distinct)
    matched, steps = int((found >= 0).sum()), []
    if matched < len(samples):
        steps.append(Step("samples", "no row in the clinical table", len(samples) - matched, matched))
    if spare := len(distinct) - len(set(found[found >= 0])):
        steps.append(Step("samples", f"{spare:,} IDs of the clinical table have no measurements", 0, matched))
    return pd.Index(np.append(distinct.to_numpy(object), "")[found]), steps


def typed(table: pd.DataFrame, source: str) -> pd.DataFrame:
    """Numbers as numbers, and the rest as categories of text, with every spelling of "missing" as NaN."""
    ids = columns_named(table, PATIENT_COLUMNS)
    columns = {name: _typed(table[name], source, is_id=name in ids).array for name in table}
    return pd.DataFrame(columns, table.index)


def _typed(column: pd.Series, source: str, *, is_id: bool) -> pd.Series:
    if column.dtype.kind == "m":
        return column / pd.Timedelta(days=1)
    if isinstance(column.dtype, pd.CategoricalDtype) and column.cat.ordered:
        return column.cat.rename_categories(as_names(column.cat.categories))
    if column.dtype.kind in "fiub" and not is_id:
        return column if isinstance(column.dtype, np.dtype) else column.astype(np.float64)
    codes, labels = pd.factorize(column)
    names = as_names(labels)
    signs = ("+", "-") if "+" in names else ()  # beside "+", a dash means negative
    text = np.array(
        [None if is_missing(name) and name not in signs else name for name in names] + [None], object
    )
    padded = any(name and name.isdecimal() and name[0] == "0" and len(name) > 1 for name in text)
    if not is_id and not padded:
        try:
            values, words = to_numbers(_without_bounds(text), source)
        except InputError:  # 1,234 may mean two things: it stays text
            words = np.ones(1, bool)
        if not words.any():
            if bounds := [name for name in names if _BOUND.match(name)]:
                log.info("%s: in %r, %s is read as the bound itself.", source, column.name, some(bounds))
            numbers = pd.Series(values[codes])
            return (
                numbers.astype(np.int64) if ((numbers % 1 == 0) & (numbers.abs() < 2**53)).all() else numbers
            )
    return pd.Series(pd.Categorical(text[codes]))


def _without_bounds(labels: np.ndarray) -> np.ndarray:
    """``>25`` as 25, among several plain numbers. Labels such as ``<60`` and ``>=60`` alone are classes."""
    given = [label for label in labels if label]
    bounds = sum(_BOUND.match(label) is not None for label in given)
    if not bounds or len(given) < 4 * bounds:
        return labels
    return np.array([label and _BOUND.sub("", label) for label in labels], object)


def merge_repeats(table: pd.DataFrame, source: str) -> pd.DataFrame:
    """One row for each ID in the index. Outcomes must agree; other cells that disagree become missing."""
    if not table.index.has_duplicates:
        return table
    for name in columns_named(table, ["diagnosis_is_primary_disease"]):  # the GDC also lists other cancers
        primary = table[name].astype(str).str.lower() == "true"
        table = table[primary | ~primary.groupby(level=0).transform("any")]
    groups = table.groupby(level=0, sort=False)
    agree = groups.nunique() <= 1
    clash = ~agree.filter(["time", "event"]).all(axis=1)
    if clash.any():
        raise InputError(
            f"{source} lists these IDs more than once, with different outcomes: {some(agree.index[clash])}. "
            "Keep one row for each."
        )
    merged = groups.first()
    return merged.assign(**{name: merged[name].where(agree[name]) for name in agree if not agree[name].all()})
