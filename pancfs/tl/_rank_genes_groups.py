from numbers import Real

import numpy as np
import pandas as pd
from anndata import AnnData

from pancfs._utils.errors import InputError
from pancfs.data.cohort import Cohort, cohort_of
from pancfs.data.outcomes import Classes, horizon_labels
from pancfs.pp._label import CLASSES
from pancfs.results.kinds import Ranking, ScanpyRanking
from pancfs.results.storage import writable

UNLABELLED = "unlabelled"  # scanpy's heatmap can't draw a missing label


def rank_genes_groups(
    adata: AnnData,
    key: str = "ranking",
    *,
    horizon: float | None = None,
    key_added: str = "rank_genes_groups",
    copy: bool = False,
) -> AnnData | None:
    """Write a ranking in scanpy's layout, for ``sc.pl.rank_genes_groups*`` and ``sc.get``.

    Nothing is ranked or tested again. Each group lists the genes that are higher in it first, best first;
    the others follow with negated scores, best last. Genes that were filtered out score 0, in between. Of
    three or more classes, a gene counts as higher in the one with its highest mean. The plots show the
    patients that made the ranking, so the groups look further apart than they would in new patients.

    Parameters
    ----------
    adata
        Samples × genes, after :func:`select` or :func:`signature`.
    key
        The ranking in ``uns``.
    horizon
        For survival, the day that separates the groups ``"poor"`` (an event by then) and ``"good"``
        (followed past it). By default, the median time to an event. It changes no score and no p-value.
    key_added, copy
        Where in ``uns`` the result goes, and whether to write to a copy and return that.

    Returns
    -------
    The copy, if ``copy``. Writes:

    ``uns[key_added]``
        ``params``, and record arrays with a field for each group: ``names``, ``scores``, ``logfoldchanges``
        (the mean log2 value less that of the other groups), ``pvals`` and ``pvals_adj``. The last two are the
        ranking's ``pvalue`` and its ``padj`` or ``qvalue``, and NaN where it has none.
    ``obs[f"{key_added}_group"]``
        For survival, or for labels that aren't all text: the groups as scanpy's plots need them. A sample in
        none is ``"unlabelled"``.

    Examples
    --------
    With ``adata`` from the example of :func:`pancfs.tl.signature`:

    >>> pf.tl.rank_genes_groups(adata, horizon=365)
    >>> adata.uns["rank_genes_groups"]["names"]["poor"][:5]
    """
    if horizon is not None and not (isinstance(horizon, Real) and horizon > 0):
        raise InputError(f"horizon must be a number of days above 0, not {horizon!r}.")
    if key_added == key:
        raise InputError(f"The result would replace its own input, uns[{key!r}]. Choose another key_added.")
    adata = writable(adata, copy=copy)
    result = Ranking.load(adata, key)
    assert result.design is not None
    ranking, cohort = result.table, cohort_of(adata, result.design.of_genes(None))
    # To colour a plot by its values, scanpy wants every gene in the result.
    ranked = ranking.index.intersection(cohort.genes, sort=False)
    ranking = ranking.reindex(ranked.append(cohort.genes.difference(ranked))).fillna({"score": 0})
    groups, horizon = _groups(cohort, horizon)

    groupby, also = cohort.design.groupby, {}
    if groupby is None or not all(isinstance(label, str) for label in adata.obs[groupby].unique()):
        groupby = f"{key_added}_group"
        codes = np.full(adata.n_obs, -1)
        codes[cohort.rows] = groups.codes
        labels = np.array([*groups.names, UNLABELLED])[codes]
        also[f"obs/{groupby}"] = pd.Categorical(labels)

    values = pd.DataFrame(cohort.of_genes(ranking.index), columns=ranking.index)
    tables = _by_group(ranking, values, groups)
    fields = {
        field: pd.DataFrame({name: table[field].array for name, table in tables.items()}).to_records(
            index=False
        )
        for field in tables[groups.names[0]]
    }
    params = {"groupby": groupby, "reference": "rest", "method": result.params["method"], "use_raw": False}
    params |= {"layer": cohort.design.layer, "ranking_key": key, "horizon": horizon}
    ScanpyRanking(params=params, details=fields).store(adata, key_added, also)
    return adata if copy else None


def _groups(cohort: Cohort, horizon: float | None) -> tuple[Classes, float | None]:
    """The classes, or the outcome at the horizon, where a patient censored earlier has the code -1."""
    outcome = cohort.outcome
    if isinstance(outcome, Classes):
        if horizon is not None:
            raise InputError("horizon is for survival, but this ranking is of class labels.")
        return outcome, None
    horizon = horizon or float(np.median(outcome.time[outcome.event]))
    codes = horizon_labels(outcome, horizon)
    if not {0, 1} <= set(codes):
        raise InputError(f"By day {horizon:g}, every patient or none had the event. Choose another horizon.")
    return Classes(codes, CLASSES), horizon


def _by_group(ranking: pd.DataFrame, values: pd.DataFrame, groups: Classes) -> dict[str, pd.DataFrame]:
    """Scanpy's five columns for each group, in that group's order."""
    members = [groups.codes == code for code in range(len(groups.names))]
    means = np.array([values[own].mean() for own in members])
    highest = (
        ranking["direction"].to_numpy() > 0 if len(members) == 2 else np.nan_to_num(means).argmax(axis=0)
    )
    tables = {}
    for code, own in enumerate(members):
        higher = highest == code
        table = pd.DataFrame(
            {
                "names": pd.Series(ranking.index, ranking.index, dtype=object),
                "scores": ranking["score"] * np.where(higher, 1, -1),
                "logfoldchanges": means[code] - values[~own & (groups.codes >= 0)].mean(),
                "pvals": ranking.get("pvalue", np.nan),
                "pvals_adj": ranking.get("padj", ranking.get("qvalue", np.nan)),
            }
        )
        tables[groups.names[code]] = pd.concat([table[higher], table[~higher].iloc[::-1]])
    return tables
