import numpy as np
from anndata import AnnData

from pancfs._utils.errors import InputError
from pancfs._utils.progress import log
from pancfs.data.normalization import dense, log_base, log_values, matrix_of
from pancfs.data.record import note
from pancfs.data.units import DESCRIPTIONS, Units, record_units, units_of
from pancfs.results.storage import writable


def normalize(
    adata: AnnData, *, layer: str | None = None, units: Units | None = None, copy: bool = False
) -> AnnData | None:
    """Put ``X`` on the log2 scale, by steps that need one sample alone.

    Counts become log2(CPM + 1) and linear values log2(x + 1). Log values, z-scores and methylation betas
    stay as they are, so a second call changes nothing. The ``tl`` functions do the same themselves: call
    this to see or plot the values that they use.

    Parameters
    ----------
    adata
        Samples × genes.
    layer
        Take the values from this layer instead of ``X``.
    units
        What the values are, where neither ``pf.read`` nor the values themselves settle it.
    copy
        Return a changed copy, and leave ``adata`` as it is.

    Returns
    -------
    The copy, if ``copy``. Writes:

    ``X``
        The values on the log2 scale, as dense float32.
    ``layers["counts"]``
        The raw counts, if the values were counts.
    ``uns["pancfs"]["normalization"]``
        The original ``units`` and, for counts, each gene's ``share`` of the ``library``.
    ``uns["log1p"]``
        Base 2, if anything was logged, so that scanpy knows.
    ``varm["pancfs_log"]``
        Each gene's range, by which the values are known as logged.

    Examples
    --------
    >>> adata = pf.datasets.simulate(n_tumors=100, n_genes=200)
    >>> pf.pp.normalize(adata)
    >>> "counts" in adata.layers
    True
    """
    adata = writable(adata, copy=copy)
    if adata.isbacked:  # X is replaced in memory; the file stays as it is
        adata._init_as_actual(adata.to_memory())
    raw = dense(adata, layer)
    found = units or units_of(adata, raw, layer)
    if (
        found == "counts"
        and "counts" in adata.layers
        and not np.array_equal(dense(adata, "counts"), raw, equal_nan=True)
    ):
        raise InputError(
            "The counts would be kept in layers['counts'], which holds other values. Rename that layer, or "
            "pass layer='counts' to normalise it."
        )
    if found != "log" or log_base(adata, raw, layer) == 2:  # what is noted as log is taken as log2
        record_units(adata, raw, found)
    values, normalization = log_values(adata, layer)
    if found == "counts" and "counts" not in adata.layers:
        adata.layers["counts"] = matrix_of(adata, layer)
    if found in ("counts", "linear") or (found == "log" and "log1p" in adata.uns):
        adata.uns["log1p"] = {"base": 2}
        record_units(adata, values, "log")
        log.info("Put %s on the log2 scale.", DESCRIPTIONS[found])
    if values is not adata.X:
        shared = values is raw and (layer is not None or adata.X is None)
        adata.X = None  # or anndata may write into the old array, which the counts layer shares
        adata.X = values.copy() if shared else values
    record: dict[str, object] = {"units": normalization.units}
    if normalization.library is not None:
        record["library"] = normalization.library.to_frame("share")
    note(adata, normalization=record)
    return adata if copy else None
