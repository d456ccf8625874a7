"""Clinical columns as the numeric columns of a design matrix."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from pancfs._utils.errors import InputError, some
from pancfs.data.eligibility import column
from pancfs.data.events import is_missing


def as_list(names: str | Sequence[str] | None) -> list[str]:
    """One name or several, each once."""
    return [] if names is None else [names] if isinstance(names, str) else list(dict.fromkeys(names))


def covariate(obs: pd.DataFrame, name: str) -> pd.Series:
    """A column as floats or as a Categorical, with ``[Not Available]`` and the like as missing."""
    values = column(obs, name, "a covariate")
    if not pd.api.types.is_numeric_dtype(values):
        labels = values.astype("category").cat
        known = [label for label in labels.categories if not is_missing(label)]
        numbers = pd.to_numeric(pd.Series(known, dtype=object), errors="coerce")
        if isinstance(values.dtype, pd.CategoricalDtype) or numbers.isna().any():
            return labels.set_categories(known)
        values = pd.to_numeric(values.astype(object), errors="coerce")
    values = pd.Series(values.to_numpy(np.float64, na_value=np.nan), obs.index, name=name)
    if np.isinf(values).any():
        raise InputError(f"The covariate {name!r} is infinite for {some(obs.index[np.isinf(values)])}.")
    return values


def encode(values: pd.Series) -> pd.DataFrame:
    """The columns of one complete covariate: itself, or each level that occurs against the first."""
    if not isinstance(values.dtype, pd.CategoricalDtype):
        return values.to_frame()
    labels = values.cat.remove_unused_categories().cat
    levels = labels.categories
    if len(levels) < 2:
        return pd.DataFrame({values.name: 0.0}, values.index)
    if len(levels) > max(2, len(values) / 2):
        raise InputError(
            f"The covariate {values.name!r} has {len(levels)} levels for {len(values)} samples "
            f"({some(levels)}). Merge its levels, or make it numeric."
        )
    indicators = labels.codes.to_numpy()[:, None] == np.arange(1, len(levels))
    names = [f"{values.name}: {level} vs {levels[0]}" for level in levels[1:]]
    return pd.DataFrame(indicators.astype(np.float64), values.index, names)
