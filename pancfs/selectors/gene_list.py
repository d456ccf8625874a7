"""A given list of genes, refitted: someone else's signature as a rival."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from pancfs._utils.errors import InputError
from pancfs.data.gene_ids import differing_kinds
from pancfs.data.genes import match_genes
from pancfs.data.outcomes import Outcome, Survival
from pancfs.selectors.base import Selector
from pancfs.survival.cox import ridge_cox

#: The genes that the two papers name. Their coefficients were not published in a form that we could use.
PUBLISHED = {
    "mori2021": ("ACACB", "ADAMTS6", "NCAM1", "CADPS", "CD1D", "PLA2G16", "SOWAHA", "DACH1"),
    "tang2021": ("MCF2L", "FAM184B", "KRT19", "GBP4", "GALNT5"),
}


class GeneListSelector(Selector):
    """A ridge Cox model of those of ``genes`` that the data hold. All other genes score 0.

    Parameters
    ----------
    n_genes
        How many genes ``transform`` keeps.
    seed
        Unused, as nothing in the fit is random.
    genes
        The names of the genes, such as those of a published signature.

    Examples
    --------
    With ``X`` and ``y`` from the example of :class:`pancfs.selectors.Selector`:

    >>> selector = pf.selectors.GeneListSelector(genes=list(X.columns[:5])).fit(X, y)
    >>> selector.table_.nlargest(5, "score")
    """

    def __init__(self, *, n_genes: int = 10, seed: int = 0, genes: Sequence[str] = ()) -> None:
        self.n_genes = n_genes
        self.seed = seed
        self.genes = genes

    def _rank(self, x: np.ndarray, outcome: Outcome) -> pd.DataFrame:
        if not isinstance(outcome, Survival):
            raise InputError("A gene list is refitted on survival, not on class labels.")
        if isinstance(self.genes, str) or not len(self.genes):
            raise InputError("method='gene_list' needs genes=[...], a list of gene names.")
        positions = match_genes(pd.Index(self.genes), self.genes_)
        columns = np.unique(positions[positions >= 0])
        if not len(columns) and (kinds := differing_kinds(pd.Index(self.genes), self.genes_)):
            raise InputError(f"None of the listed genes is in the data.{kinds}")
        self.details_["absent"] = np.asarray(self.genes, dtype=str)[positions < 0].tolist()
        self.coef_, score = np.zeros((2, x.shape[1]))
        self.coef_[columns] = ridge_cox(x[:, columns], outcome)
        score[columns] = np.abs(self.coef_[columns]) * x[:, columns].std(axis=0)
        return pd.DataFrame(
            {"score": score, "direction": np.where(self.coef_ > 0, 1, -1), "coef": self.coef_}
        )
