"""Long tables, which have a row for each sample and gene."""

import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from anndata import AnnData

from pancfs._utils.errors import InputError, some
from pancfs.data.limits import check_size
from pancfs.data.names import as_names, header_key
from pancfs.data.numbers import is_number, to_numbers
from pancfs.io.clinical_names import is_clinical
from pancfs.io.sources import MEASURES, Source
from pancfs.io.text import Layout, open_text

MOST_LONG_COLUMNS = 100
_ID = r"(?:_?(?:id|name|symbol|barcode))?"
_SAMPLES = (
    rf"(?:icgc_)?(?:sample|aliquot|barcode|run){_ID}",
    rf"(?:icgc_)?specimen{_ID}",
    rf"(?:icgc_|bcr_)?(?:patient|donor|case|subject|participant){_ID}|case_submitter_id",
)
_GENES = (
    rf"(?:hugo_|hgnc_)?symbol|gene{_ID}",
    rf"(?:ensembl|entrez|probe|feature|transcript)(?:_gene)?{_ID}",
)
_EITHER = ("variable|name|key|id",)
_VALUES = (
    *MEASURES,
    "value",
    "expression",
    "expr",
    "expression_value",
    "normalized_expression_value",
    "beta",
)


@dataclass(frozen=True)
class LongColumns:
    """The columns that name the sample and the gene, that hold the value, and that describe the sample."""

    sample: str
    gene: str
    value: str
    facts: tuple[str, ...]


def long_columns(head: pd.DataFrame, known: Source | None, source: str) -> LongColumns | None:
    """The columns' roles, if these first rows are of a long table."""
    if head.empty or head.shape[1] > MOST_LONG_COLUMNS or head.columns.has_duplicates:
        return None
    samples, genes, either = (_named(head, patterns) for patterns in (_SAMPLES, _GENES, _EITHER))
    if not (samples or genes) or not (samples or either) or not (genes or either):
        return None
    sample, gene = (samples or either)[0], (genes or either)[0]
    rest = head.drop(columns=[*samples, *genes, *either])
    numeric = [
        name for name in rest if name and not is_clinical(name) and as_names(rest[name]).map(is_number).any()
    ]
    values = _named(head[numeric], (*(known.values if known else ()), *_VALUES))
    if 2 * min(head[sample].nunique(), head[gene].nunique()) > len(head) or not numeric:
        return None
    if not values and len(numeric) > 1:
        if not (samples and genes):
            return None
        raise InputError(
            f"{source} has a row for each {sample!r} and {gene!r}, but several columns could hold the "
            f"values: {some(numeric)}. Call one of them 'value'."
        )
    facts = [
        *samples[1:],
        *filter(is_clinical, rest.columns),
        *_named(rest, ("time|days|months|years|(sample|specimen)_type",)),
    ]
    return LongColumns(sample, gene, (values or numeric)[0], tuple(dict.fromkeys(facts)))


def _named(table: pd.DataFrame, patterns: tuple[str, ...]) -> list[str]:
    return [name for pattern in patterns for name in table if re.fullmatch(pattern, header_key(name))]


def read_long(path: Path, layout: Layout, columns: LongColumns) -> pd.DataFrame:
    """The wanted columns of a text file, with each name held once."""
    kinds = {**dict.fromkeys([columns.sample, columns.gene, *columns.facts], "category"), columns.value: str}
    with open_text(path) as text:
        return pd.read_csv(
            text,
            sep=layout.separator,
            skiprows=layout.lines,
            names=layout.header,
            usecols=list(kinds),
            dtype=kinds,
            index_col=False,
            na_filter=False,
            skipinitialspace=True,
        )


def pivot(table: pd.DataFrame, columns: LongColumns, source: str) -> AnnData:
    """Genes × samples. A gene that a sample lists twice gets two rows, like a repeat in any other table."""
    table = table[(table[columns.sample] != "") | (table[columns.value] != "")]
    sample, samples = pd.factorize(table[columns.sample], use_na_sentinel=False)
    gene, genes = pd.factorize(table[columns.gene], use_na_sentinel=False)
    repeat = pd.Series(gene).groupby([sample, gene]).cumcount().to_numpy()
    repeated = np.bincount(sample, repeat > 0) >= np.bincount(sample) / 2
    if repeated.any():
        raise InputError(
            f"{source} lists most genes more than once for {some(samples[repeated])} in {columns.sample!r}. "
            "Add a column 'sample' that tells the measurements apart, or keep one of them."
        )
    row, rows = pd.factorize(repeat * len(genes) + gene)
    check_size(source, len(rows), len(samples))
    values = np.full((len(rows), len(samples)), np.nan, np.float32, order="F")
    values[row, sample] = _numbers(table[columns.value], source)
    facts = table[list(columns.facts)].groupby(sample)
    adata = AnnData(values)
    adata.var = facts.first().loc[:, facts.nunique().max() <= 1].set_axis(adata.var_names)
    adata.obs.index, adata.var.index = as_names(genes)[rows % len(genes)], as_names(samples)
    return adata


def _numbers(cells: pd.Series, source: str) -> np.ndarray:
    values = pd.to_numeric(cells, errors="coerce").to_numpy(float, copy=True)
    unread = np.isnan(values)
    values[unread], text = to_numbers(cells[unread].to_numpy(object), source)
    if text.any():
        raise InputError(
            f"{source}: column {cells.name!r} holds {some(cells[unread][text].unique())}, which is not a "
            "number. Correct it, or write NA if missing."
        )
    return values
