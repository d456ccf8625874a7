"""The order of the genes along the signal. The transform depends on it, and neither paper fixes it."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from pancfs._utils.errors import InputError, some
from pancfs._utils.seeds import derive_seed
from pancfs.data.genes import gene_keys

GeneOrder = str | Sequence[str]


def arrange(genes: pd.Index, order: GeneOrder, seed: int = 0) -> np.ndarray:
    """The positions in ``genes``, by ``"name"``, ``"shuffled"``, or as in a sequence that names them all."""
    if not isinstance(order, str):
        places = pd.Index(order).unique().get_indexer(genes)
        if (places < 0).any():
            raise InputError(f"gene_order must name every gene, but it lacks {some(genes[places < 0])}.")
        return np.argsort(places, kind="stable")
    if order not in ("name", "shuffled"):
        raise InputError(f"gene_order must be 'name', 'shuffled' or a sequence of gene names, not {order!r}.")
    if pd.api.types.is_integer_dtype(genes):  # the columns of a plain array
        named = np.argsort(genes)
    else:
        named = np.lexsort((genes.to_numpy(str), gene_keys(genes).to_numpy(str)))
    return named if order == "name" else np.random.default_rng(derive_seed(seed, "order")).permutation(named)


def order_from_var(var: pd.DataFrame, order: GeneOrder) -> GeneOrder:
    """A ``var`` column's name as the genes sorted by it, ties by name and gaps last. Other orders stay."""
    if not isinstance(order, str) or order in ("name", "shuffled"):
        return order
    if order not in var:
        raise InputError(
            f"gene_order must be 'name', 'shuffled', gene names or a column of var, not {order!r}. "
            f"The columns are: {some(var.columns, 20) or 'none'}."
        )
    return var[order].iloc[arrange(var.index, "name")].sort_values(kind="stable").index.tolist()
