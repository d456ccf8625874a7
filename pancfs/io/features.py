"""Tidying the genes: rows that are not genes go, and rows of one gene become one."""

import re

import numpy as np
import pandas as pd
from anndata import AnnData
from scipy import sparse

from pancfs._utils.errors import some, warn
from pancfs._utils.files import PathLike
from pancfs.data.flow import Step
from pancfs.data.units import Units

_RULES = {
    "without a name": r"|#N/A|-+|\?",
    "a summary line, not a gene": r"__\w+|N_(unmapped|multimapping|noFeature|ambiguous)"
    r"|(?i:(grand )?total|sum)|no_feature|ambiguous|too_low_aQual|not_aligned|alignment_not_unique|[#!].*",
    "a copy on chromosome Y (_PAR_Y)": r".*_PAR_Y",
}
_MONTH = "(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec|Mrz|Okt|Dez)"
_DATE = re.compile(
    rf"X?\d\d?[-. ]{_MONTH}(?:-\d+)?|{_MONTH}[- ]\d\d|\d{{4}}-\d\d-\d\d(?: 00:00:00)?"
    r"|\d\d?[/.]\d\d?[/.]\d{{2,4}}"
)
_SERIAL_DATE = re.compile(r"[34]\d{4}")


def true_genes(names: pd.Index, empty: np.ndarray) -> tuple[np.ndarray, list[Step]]:
    """Which names are genes with a value, and why the others go."""
    keep, steps = np.ones(len(names), bool), []
    suspect = np.flatnonzero(_matches(names, re.compile("|".join(_RULES.values()))))
    unusable = {}
    for reason, pattern in _RULES.items():
        unusable[reason] = suspect[_matches(names[suspect], re.compile(pattern))]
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
    adata.var = adata.var.set_axis(mark_dates(adata.var_names, adata.X, source))
    return merge_duplicates(adata, units)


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


def merge_duplicates(adata: AnnData, units: Units) -> tuple[AnnData, list[Step]]:
    """Sum the rows of one name if they are counts or linear values, and average them otherwise.

    The rule needs one sample alone, so it is the same in every cohort and for one new patient.
    """
    names = adata.var_names
    if not names.has_duplicates:
        return adata, []
    additive = units in ("counts", "linear")
    shared, first = names.duplicated(keep=False), ~names.duplicated()
    merged = subset(adata, np.ones(adata.n_obs, bool), first)
    for layer, matrix in [(None, adata.X), *adata.layers.items()]:
        part = matrix[:, shared]
        part = part.toarray() if sparse.issparse(part) else part
        groups = pd.DataFrame(part.T, dtype=np.float64).groupby(names[shared], sort=False)
        one = groups.sum(min_count=1) if layer == "counts" or (additive and layer is None) else groups.mean()
        if layer is not None:
            kept = merged.layers[layer]
            merged.layers[layer] = (kept.toarray() if sparse.issparse(kept) else kept).astype(np.float32)
        (merged.X if layer is None else merged.layers[layer])[:, shared[first]] = one.to_numpy().T
    reason = f"a further row of the same gene ({'summed' if additive else 'averaged'})"
    return merged, [Step("genes", reason, int((~first).sum()), merged.n_vars)]


def subset(adata: AnnData, samples: np.ndarray, genes: np.ndarray) -> AnnData:
    """Some samples and genes, with ``X`` row by row in memory. Nothing is copied if nothing changes."""
    values = adata.X
    if samples.all() and genes.all():
        adata.X = None
        adata.X = np.ascontiguousarray(values)
        return adata
    adata.X = None
    part = adata[samples, genes].copy()
    adata.X = values
    chosen = np.empty(part.shape, np.float32)
    for row, sample in zip(chosen, np.flatnonzero(samples), strict=True):
        np.compress(genes, values[sample], out=row)
    part.X = chosen
    return part


def _matches(names: pd.Index, pattern: re.Pattern[str]) -> np.ndarray:
    return np.fromiter((pattern.fullmatch(name) is not None for name in names.tolist()), bool, len(names))
