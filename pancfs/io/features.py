"""Tidying the genes: rows that are not genes go, and rows of one gene become one."""

import re

import numpy as np
import pandas as pd
from anndata import AnnData

from pancfs._utils.errors import some, warn
from pancfs._utils.files import PathLike
from pancfs.data.flow import Step
from pancfs.data.gene_ids import TYPE_HEADERS, cells_of
from pancfs.data.gene_rows import merge_duplicates, subset
from pancfs.data.names import columns_named
from pancfs.data.units import Units
from pancfs.io.gene_map import mapped_genes

_RULES = {
    "without a name": r"|#N/A|-+|\?",
    "a summary line, not a gene": r"__\w+|N_(unmapped|multimapping|noFeature|ambiguous)"
    r"|(?i:(grand )?total|sum)|no_feature|ambiguous|too_low_aQual|not_aligned|alignment_not_unique|[#!].*",
    "a copy on chromosome Y (_PAR_Y)": r".*_PAR_Y",
}
_MONTH = "(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec|Mrz|Okt|Dez)"
_DATE = re.compile(
    rf"X?\d\d?[-. ]{_MONTH}(?:-\d+)?|{_MONTH}[- ]\d\d|\d{{4}}-\d\d-\d\d(?: 00:00:00)?"
    r"|\d\d?[/.]\d\d?[/.]\d{2,4}"
)
_MISSING_IN_R = re.compile(r"NA(\.+\d*)?|<NA>|NaN|nan")  # make.unique numbers them
_SERIAL_DATE = re.compile(r"[34]\d{4}")


def true_genes(names: pd.Index, empty: np.ndarray) -> tuple[np.ndarray, list[Step]]:
    """Which names are genes with a value, and why the others go."""
    keep, steps = np.ones(len(names), bool), []
    suspect = np.flatnonzero(_matches(names, re.compile("|".join(_RULES.values()))))
    unusable = {}
    for reason, pattern in _RULES.items():
        unusable[reason] = suspect[_matches(names[suspect], re.compile(pattern))]
    if len(called_na := np.flatnonzero(_matches(names, _MISSING_IN_R))) > 1:  # one alone may be a gene
        unusable["without a name"] = np.r_[unusable["without a name"], called_na]
    unusable["no value in any sample"] = np.flatnonzero(empty)
    for reason, positions in unusable.items():
        if count := int(keep[positions].sum()):
            keep[positions] = False
            steps.append(Step("genes", reason, count, int(keep.sum())))
    return keep, steps


def tidy_genes(
    adata: AnnData, units: Units, gene_map: PathLike | pd.DataFrame | None, source: str
) -> tuple[AnnData, list[Step]]:
    """One column for each gene, and what that took."""
    steps: list[Step] = []
    if gene_map is not None:
        adata, steps = _under_symbols(adata, gene_map, source)
    for column in columns_named(adata.var, TYPE_HEADERS)[:1]:
        adata.var["gene_type"] = pd.Categorical(cells_of(adata.var[column]).replace("", None))
    adata.var = adata.var.set_axis(mark_dates(adata.var_names, adata.X, source))
    adata, merged = merge_duplicates(adata, units)
    return adata, [*steps, *merged]


def _under_symbols(
    adata: AnnData, gene_map: PathLike | pd.DataFrame, source: str
) -> tuple[AnnData, list[Step]]:
    """An ID of several genes goes. An ID of none stays, as its reads belong to the library size."""
    mapped = mapped_genes(adata.var_names, gene_map, source)
    if mapped is None:
        return adata, []
    symbols, several = mapped["symbol"].to_numpy(), mapped["several"].to_numpy()
    var = adata.var.assign(original_id=adata.var_names)
    if "gene_type" in mapped:
        var["gene_type"] = mapped["gene_type"].to_numpy()
    adata.var = var.set_axis(pd.Index(np.where(symbols == "", adata.var_names, symbols), dtype=object))
    adata = subset(adata, np.ones(adata.n_obs, bool), ~several)
    steps = []
    if several.any():
        steps.append(
            Step("genes", "an ID of several genes in the gene map", int(several.sum()), adata.n_vars)
        )
    if unnamed := int(((symbols == "") & ~several).sum()):
        steps.append(
            Step(
                "genes", f"{unnamed:,} IDs have no symbol in the gene map, and keep their ID", 0, adata.n_vars
            )
        )
    return adata, steps


def mark_dates(names: pd.Index, values: np.ndarray, source: str) -> pd.Index:
    """Warn of symbols that became dates, and number those that repeat: 1-Mar stands for two genes."""
    short = np.flatnonzero(_matches(names, re.compile(f"{_DATE.pattern}|{_SERIAL_DATE.pattern}")))
    if 2 * sum(map(str.isdigit, names[:1000])) > len(names[:1000]):  # Entrez IDs
        short = short[_matches(names[short], _DATE)]
    if not len(short):
        return names
    warn(
        f"{source}: a spreadsheet seems to have turned gene symbols into dates: {some(names[short], 30)}. "
        "They are kept, and never merged. Export the table again with the symbols as text."
    )
    short = short[np.argsort(-np.nansum(values[:, short], axis=0), kind="stable")]
    dates = pd.Series(names[short])
    repeat = dates.groupby(dates).cumcount()
    marked = names.to_numpy(object, copy=True)
    marked[short] = dates.where(repeat == 0, dates + " (" + (repeat + 1).astype(str) + ")")
    return pd.Index(marked)


def _matches(names: pd.Index, pattern: re.Pattern[str]) -> np.ndarray:
    return np.fromiter((pattern.fullmatch(name) is not None for name in names.tolist()), bool, len(names))
