"""Over-representation of a gene list in gene sets, by the hypergeometric test."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.stats import false_discovery_control, hypergeom


class GeneSets(NamedTuple):
    """A collection of gene sets.

    Attributes
    ----------
    descriptions
        One for each set, under its ID.
    sets, genes
        A pair for each membership: the set's position, and the gene's position in the universe, or -1.
    """

    descriptions: pd.Series
    sets: np.ndarray
    genes: np.ndarray


def over_representation(
    collection: GeneSets,
    universe: pd.Index,
    chosen: np.ndarray,
    *,
    min_size: int,
    max_size: int,
    annotated_only: bool,
) -> pd.DataFrame:
    """P(at least this many of the ``chosen`` genes) for each set of a fitting size, smallest first.

    ``chosen`` holds positions in ``universe``. The columns are named as clusterProfiler's.
    """
    known = collection.genes >= 0
    members = sparse.csr_array(
        (np.ones(known.sum(), bool), (collection.sets[known], collection.genes[known])),
        shape=(len(collection.descriptions), len(universe)),
    )
    counted = members.sum(axis=0) > 0 if annotated_only else np.ones(len(universe), bool)
    total, drawn = counted.sum(), counted[chosen].sum()
    sizes = np.diff(members.indptr)
    tested = np.flatnonzero((sizes >= min_size) & (sizes <= max_size))
    hits = members[tested][:, chosen].sorted_indices()
    sizes, counts, names = sizes[tested], np.diff(hits.indptr), universe[chosen].to_numpy()
    distinct, which = np.unique([counts, sizes], axis=1, return_inverse=True)
    pvalues = np.minimum(hypergeom.sf(distinct[0] - 1, total, distinct[1], drawn), 1)[which.ravel()]
    table = pd.DataFrame(
        {
            "ID": collection.descriptions.index[tested],
            "Description": collection.descriptions.to_numpy()[tested],
            "GeneRatio": [f"{count}/{drawn}" for count in counts],
            "BgRatio": [f"{size}/{total}" for size in sizes],
            "FoldEnrichment": counts / max(drawn, 1) / (sizes / total),
            "pvalue": pvalues,
            "p.adjust": false_discovery_control(pvalues),
            "geneID": ["/".join(names[row]) for row in np.split(hits.indices, hits.indptr[1:])[:-1]],
            "Count": counts,
        }
    )
    return table.sort_values(["pvalue", "ID"], ignore_index=True)
