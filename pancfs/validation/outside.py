"""Outside evidence as one z statistic for each gene and source, once it is known to be of other patients."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from anndata import AnnData

from pancfs._utils.errors import InputError, some
from pancfs.data.cohort import Cohort, cohort_of
from pancfs.data.filtering import usable_genes
from pancfs.data.genes import match_genes
from pancfs.omics.gene_matching import find_genes
from pancfs.selectors._teacher import winsorized
from pancfs.survival.cox import martingale_residuals
from pancfs.validation.cohort_check import variable_genes
from pancfs.validation.external import refuse_shared_patients

FEWEST_GENES = 10
#: Main patterns of co-expression, in which real effects repeat from cohort to cohort.
_PATTERNS = 20
_FEWEST_TO_COMPARE = 200
#: On real cohorts, sources with the same patients reach at least 0.30 in detail, and others at most 0.16.
_SAME_IN_DETAIL, _SAME_OVERALL = 0.25, 0.45


def evidence_for(cohort: Cohort, sources: Mapping[str, AnnData | pd.DataFrame]) -> pd.DataFrame:
    """The cohort's genes × the sources. A table of several columns gives their mean."""
    columns = {}
    for name, source in sources.items():
        if isinstance(source, AnnData):
            other = cohort_of(source, cohort.design.in_other(source))
            refuse_shared_patients({"the training cohort": cohort, f"the prior {name}": other})
            table = z_statistics(other).to_frame()
        else:
            table = source
        places = find_genes(cohort.var, table.index)
        if (places >= 0).sum() < min(FEWEST_GENES, len(cohort.genes)):
            raise InputError(
                f"The prior {name} has {(places >= 0).sum()} of the cohort's genes: it names "
                f"{some(table.index, 3)}, and the cohort {some(cohort.genes, 3)}. If the kinds of ID differ, "
                "read the cohort with gene_map=."
            )
        table = table.reset_index(drop=True).reindex(places).set_axis(cohort.genes)
        if not isinstance(source, AnnData):
            titles = {title: f"{name}, column {title}" if table.shape[1] > 1 else name for title in table}
            refuse_own_patients(table.rename(columns=titles), cohort, "the training cohort")
        columns[name.replace("/", "∕")] = table.mean(axis=1)  # h5ad can't hold a slash in a column's name
    return pd.DataFrame(columns).astype(np.float32)


def z_statistics(cohort: Cohort) -> pd.Series:
    """Each usable gene's association with survival. Positive is worse."""
    columns, x, _ = usable_genes(cohort)
    winsorized(x, z := np.empty_like(x))
    return pd.Series(_residuals(cohort) @ z, cohort.genes[columns])


def refuse_own_patients(prior: pd.DataFrame, cohort: Cohort, whose: str) -> None:
    """Refuse a source whose statistics repeat the cohort's own, down to their noise."""
    for name, (overall, detail) in likeness(prior, cohort).items():
        if detail > _SAME_IN_DETAIL and overall > _SAME_OVERALL:
            raise InputError(
                f"The prior {name} seems to hold the patients of {whose}: its statistics follow theirs "
                f"(r = {overall:.2f}), down to the noise. Their outcomes would leak into the test. Leave "
                "that source out; FILE:-COLUMN reads a file without a column."
            )


def likeness(prior: pd.DataFrame, cohort: Cohort) -> dict[str, tuple[float, float]]:
    """Each source's correlation with the cohort's own z's: overall, and without the main patterns."""
    from sklearn.utils.extmath import randomized_svd

    columns, x, _ = usable_genes(cohort)
    places = match_genes(cohort.genes[columns], prior.index)
    known = np.flatnonzero(np.append(prior.notna().any(axis=1), False)[places])
    known = known[variable_genes(x[:, known])]
    if len(known) < _FEWEST_TO_COMPARE:
        return {}
    winsorized(x[:, known], z := np.empty((len(x), len(known)), np.float32))
    statistics = np.column_stack([_residuals(cohort) @ z, prior.iloc[places[known]].fillna(0)])
    patterns = randomized_svd(z, min(_PATTERNS, len(z) // 4), random_state=0)[2]
    rest = statistics - patterns.T @ (patterns @ statistics)
    # By ranks, so that a few strong genes that both rightly share don't count as shared noise.
    overall, detail = (pd.DataFrame(table).corr("spearman")[0][1:] for table in (statistics, rest))
    return dict(zip(map(str, prior.columns), zip(overall, detail, strict=True), strict=True))


def _residuals(cohort: Cohort) -> np.ndarray:
    residuals = martingale_residuals(np.zeros(len(cohort)), cohort.survival)
    return (residuals / np.linalg.norm(residuals)).astype(np.float32)
