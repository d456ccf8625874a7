"""Human genes in Bioconductor's org.Hs.eg.db."""

from functools import cache

import numpy as np
import pandas as pd

from pancfs import r
from pancfs.data.genes import match_genes


@cache
def annotation_table(function: str, **arguments: str) -> dict[str, np.ndarray]:
    """A table of Bioconductor's annotation. Reading it takes far longer than testing a gene list."""
    return r.call(function, **arguments)


def entrez_ids(names: pd.DataFrame) -> np.ndarray:
    """The Entrez ID of each gene of ``known_names``, or -1.

    An old symbol counts only if it is no gene's current symbol, fits one gene, and no other row is that gene.
    """
    entrez = np.array(pd.to_numeric(names["entrez"].replace("", "-1")), dtype=np.int64)
    for kind, column in (("ensembl", "ensembl"), ("symbol", "symbol"), ("alias", "symbol")):
        lost = np.flatnonzero((entrez < 0) & (names[column] != "").to_numpy())
        if not len(lost):
            continue
        known = annotation_table("gene_names", kind=kind)
        found = match_genes(pd.Index(names[column].iloc[lost]), pd.Index(known["name"]))
        found = np.append(known["entrez"], -1)[found]
        if kind == "alias":
            found[np.isin(found, entrez) | pd.Index(found).duplicated(keep=False)] = -1
        entrez[lost] = found
    return entrez
