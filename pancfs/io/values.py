"""The measurements of a table that was read: their units, and values that can't be."""

import numpy as np
from anndata import AnnData

from pancfs._utils.errors import InputError, some, warn
from pancfs.data.units import Units, units_of


def checked_units(adata: AnnData, given: Units | None, source: str) -> Units:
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
    zeros = (highest == 0) & (lowest == 0) & (units == "counts" or adata.n_vars > 50)
    if (empty := np.isnan(highest) | zeros).any():
        raise InputError(
            f"{source}: these samples have no reads or values: {some(adata.obs_names[empty])}. Remove them."
        )
    if units == "log" and highest.max() > 100:
        warn(f"{source}: values up to {highest.max():.4g} are too large for a log scale. Check the units.")
    return units
