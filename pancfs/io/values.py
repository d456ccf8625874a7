"""The measurements of a table that was read: their units, and values that can't be."""

import numpy as np
from anndata import AnnData

from pancfs._utils.errors import InputError, some, warn
from pancfs._utils.progress import log
from pancfs.data.flow import Step
from pancfs.data.record import Record, note, note_steps
from pancfs.data.unit_checks import are_logged_counts, doubt_about, undo_log
from pancfs.data.units import Units, noted_as, units_of

_UNDONE = "The values were log2(count + 1), and are taken as counts"


def checked_units(adata: AnnData, given: Units | None, source: str) -> Units:
    """The units of ``X``. Where it holds log2(count + 1), it becomes the counts."""
    values = adata.X
    highest, lowest = np.fmax.reduce(values, axis=1), np.fmin.reduce(values, axis=1)
    for row in np.flatnonzero(np.isinf(highest) | np.isinf(lowest))[:1]:
        raise InputError(
            f"{source}: {adata.var_names[np.isinf(values[row]).argmax()]} is infinite in sample "
            f"{adata.obs_names[row]}. If it is the log of 0, use log2(x + 1); if it is missing, write NA."
        )
    try:
        units = given or units_of(adata, values)
    except InputError as error:
        raise InputError(f"{source}: {error}") from None
    settled = "log1p" in adata.uns or Record.of(adata).normalization or noted_as(adata, values, units)
    if (given == "counts" or (given is None and units == "log" and not settled)) and are_logged_counts(
        values
    ):
        undo_log(values)
        units = "counts"
        note_steps(adata, Step("genes", _UNDONE, 0, adata.n_vars))
        log.info('%s: %s. To keep the logs, pass units="log".', source, _UNDONE)
    elif given is None and not settled and (doubt := doubt_about(values, adata.var_names, units)):
        raise InputError(f"{source}: {doubt} with pf.read(..., units=) or --units.")
    if given is not None:
        note(adata, stated_units=given)
    zeros = (highest == 0) & (lowest == 0) & (units == "counts" or adata.n_vars > 50)
    if (empty := np.isnan(highest) | zeros).any():
        raise InputError(
            f"{source}: these samples have no reads or values: {some(adata.obs_names[empty])}. Remove them."
        )
    if units == "log" and highest.max() > 100:
        warn(f"{source}: values up to {highest.max():.4g} are too large for a log scale. Check the units.")
    return units
