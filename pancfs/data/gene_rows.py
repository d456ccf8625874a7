"""Rows of one gene become one."""

import numpy as np
import pandas as pd
from anndata import AnnData
from scipy import sparse

from pancfs.data.flow import Step
from pancfs.data.units import Units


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
