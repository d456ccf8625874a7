"""A signature from wherever users keep one: its own file, a table of weights, or a built-in name."""

import re
from pathlib import Path

import numpy as np
import pandas as pd

from pancfs._utils.errors import InputError, some
from pancfs._utils.files import PathLike
from pancfs.data.names import header_key
from pancfs.data.numbers import to_numbers
from pancfs.io.tables import existing, read_table
from pancfs.signature.model import Signature
from pancfs.signature.published import PROGRAMS

_WEIGHT = re.compile(r"(cox|lasso|regression)?(weight|coef(f|ficient)?|beta)s?|(log|ln)(hr|hazardratio)")
_RATIO = re.compile(r"hr|hazardratio|expcoef")


def signature_from(source: Signature | PathLike, *, standardized: bool = False) -> Signature:
    """``standardized`` says that a table's weights are per standard deviation of each gene."""
    if isinstance(source, Signature):
        return source
    if not isinstance(source, str | Path):
        raise InputError(
            "Give a Signature, its file or a built-in name. For weights: Signature.from_formula."
        )
    if isinstance(source, str) and not Path(source).expanduser().exists():
        if source in PROGRAMS:
            return Signature.from_formula(source)
        raise InputError(f"{source} is neither a file nor one of: {some(PROGRAMS)}.")
    path = existing(source)
    if path.suffix.lower() == ".json":
        return Signature.load(path)
    return Signature.from_formula(_weights(read_table(path), str(source)), standardized=standardized)


def _weights(table: pd.DataFrame, source: str) -> pd.Series:
    """The first column names the genes. The weights are in the column that says so, or else are ratios."""
    keys = {name: re.sub("[^a-z]", "", header_key(name)) for name in table.columns[1:]}
    for pattern in (_WEIGHT, _RATIO):
        if len(found := [name for name, key in keys.items() if pattern.fullmatch(key)]) == 1:
            values = to_numbers(table[found[0]].to_numpy(object), source)[0]
            if pattern is _RATIO:
                values = np.log(np.where(values > 0, values, np.nan))
            return pd.Series(values, table.iloc[:, 0])
        if found:
            break
    raise InputError(
        f"{source} needs a header, the genes in its first column, and one column named weight, coefficient "
        f"or HR. Its columns are: {some(table.columns, 10)}."
    )
