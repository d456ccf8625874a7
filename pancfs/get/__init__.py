"""Stored results, as plain tables. Each ``key`` is the ``key_added`` of the function that made the result.

A table that is of other data than the AnnData now holds comes with a warning that says so.
"""

from typing import TypeVar

import pandas as pd
from anndata import AnnData

from pancfs._utils.errors import warn
from pancfs.results import kinds
from pancfs.results.base import Result
from pancfs.results.validation import Validation
from pancfs.signature.model import Signature

_Kind = TypeVar("_Kind", bound=Result)


def _fetch(kind: type[_Kind], adata: AnnData, key: str) -> _Kind:
    result = kind.load(adata, key)
    if result.is_stale(adata):
        warn(f"uns[{key!r}] describes the data as they were before a change. For these, run {kind.made_by}.")
    return result


def cox(adata: AnnData, key: str = "cox") -> pd.DataFrame:
    """The Cox models of ``tl.cox``.

    Parameters
    ----------
    adata
        Holds the result of :func:`pancfs.tl.cox`.
    key
        The name under which the result is stored in ``uns``.

    Returns
    -------
    A row for each model and term, with its ``hazard_ratio``, 95% interval and ``pvalue``.

    Examples
    --------
    With ``adata`` from the example of :func:`pancfs.tl.cox`:

    >>> pf.get.cox(adata).head()
    """
    return _fetch(kinds.CoxModels, adata, key).table


def km_scan(adata: AnnData, key: str = "km_scan") -> pd.DataFrame:
    """Each gene's best cut-off and corrected p, from ``tl.km_scan``.

    Parameters
    ----------
    adata
        Holds the result of :func:`pancfs.tl.km_scan`.
    key
        The name under which the result is stored in ``uns``.

    Returns
    -------
    A row for each gene, best first, with its ``cutoff`` and corrected ``pvalue``.

    Examples
    --------
    With ``adata`` from the example of :func:`pancfs.tl.km_scan`:

    >>> pf.get.km_scan(adata).head()
    """
    return _fetch(kinds.KmScan, adata, key).table


def table_one(adata: AnnData, key: str = "table_one") -> pd.DataFrame:
    """The patient table of ``tl.table_one``.

    Parameters
    ----------
    adata
        Holds the result of :func:`pancfs.tl.table_one`.
    key
        The name under which the result is stored in ``uns``.

    Returns
    -------
    A row for each variable and level, and a column for each group.

    Examples
    --------
    With ``adata`` from the example of :func:`pancfs.tl.table_one`:

    >>> pf.get.table_one(adata).head()
    """
    return _fetch(kinds.TableOne, adata, key).table


def deg(adata: AnnData, key: str = "deg") -> pd.DataFrame:
    """Every gene tested by ``tl.deg``, with ``log2fc``, ``pvalue``, ``padj`` and ``significant``.

    Parameters
    ----------
    adata
        Holds the result of :func:`pancfs.tl.deg`.
    key
        The name under which the result is stored in ``uns``.

    Returns
    -------
    A row for each gene, the smallest p-value first.

    Examples
    --------
    With ``adata`` from the example of :func:`pancfs.tl.deg`:

    >>> pf.get.deg(adata).head()
    """
    return _fetch(kinds.Deg, adata, key).table


def dmp(adata: AnnData, key: str = "dmp") -> pd.DataFrame:
    """Every probe tested by ``tl.dmp``, with ``delta_beta``, ``pvalue``, ``padj`` and ``significant``.

    Parameters
    ----------
    adata
        Holds the result of :func:`pancfs.tl.dmp`.
    key
        The name under which the result is stored in ``uns``.

    Returns
    -------
    A row for each probe, the smallest p-value first.

    Examples
    --------
    With ``betas`` from the example of :func:`pancfs.tl.dmp`:

    >>> pf.get.dmp(betas).head()
    """
    return _fetch(kinds.Dmp, adata, key).table


def key_genes(adata: AnnData, key: str = "key_genes") -> pd.DataFrame:
    """The differentially expressed genes that carry a DMP, from ``tl.key_genes``.

    Parameters
    ----------
    adata
        Holds the result of :func:`pancfs.tl.key_genes`.
    key
        The name under which the result is stored in ``uns``.

    Returns
    -------
    A row for each key gene, with its ``log2fc`` and ``padj``.

    Examples
    --------
    With ``adata`` from the example of :func:`pancfs.tl.key_genes`:

    >>> pf.get.key_genes(adata).head()
    """
    return _fetch(kinds.KeyGenes, adata, key).table


def enrich(adata: AnnData, key: str = "enrich") -> pd.DataFrame:
    """The gene sets tested by ``tl.enrich``.

    Parameters
    ----------
    adata
        Holds the result of :func:`pancfs.tl.enrich`.
    key
        The name under which the result is stored in ``uns``.

    Returns
    -------
    A row for each gene set, with its ``FoldEnrichment``, ``pvalue`` and ``p.adjust``.

    Examples
    --------
    With ``adata`` from the example of :func:`pancfs.tl.enrich`:

    >>> pf.get.enrich(adata).head()
    """
    return _fetch(kinds.Enrichment, adata, key).table


def cohort_check(adata: AnnData, key: str = "cohort_check") -> pd.DataFrame:
    """The findings of ``tl.cohort_check``.

    Parameters
    ----------
    adata
        Holds the result of :func:`pancfs.tl.cohort_check`.
    key
        The name under which the result is stored in ``uns``.

    Returns
    -------
    A row for each finding, gravest first, with its ``level``, ``message`` and ``samples``.

    Examples
    --------
    With ``adata`` from the example of :func:`pancfs.tl.cohort_check`:

    >>> pf.get.cohort_check(adata).head()
    """
    return _fetch(kinds.CohortCheck, adata, key).table


def ranking(adata: AnnData, key: str = "ranking") -> pd.DataFrame:
    """The genes of ``tl.select`` or ``tl.signature``, best first.

    Parameters
    ----------
    adata
        Holds the result of :func:`pancfs.tl.select` or :func:`pancfs.tl.signature`.
    key
        The name under which the result is stored in ``uns``.

    Returns
    -------
    A row for each gene, with its ``score``, ``direction`` and ``rank``.

    Examples
    --------
    With ``adata`` from the example of :func:`pancfs.tl.select`:

    >>> pf.get.ranking(adata).head()
    """
    return _fetch(kinds.Ranking, adata, key).table


def signature(adata: AnnData, key: str = "signature") -> Signature:
    """The signature of ``tl.signature``. It scores any patients, so it is never out of date.

    Parameters
    ----------
    adata
        Holds the result of :func:`pancfs.tl.signature`.
    key
        The name under which the result is stored in ``uns``.

    Returns
    -------
    A :class:`pancfs.Signature`.

    Examples
    --------
    With ``adata`` from the example of :func:`pancfs.tl.signature`:

    >>> pf.get.signature(adata).formula()
    """
    return kinds.FittedSignature.load(adata, key).signature


def stand_ins(adata: AnnData, key: str = "signature") -> pd.DataFrame:
    """Genes that could replace those of the signature, on an assay that lacks them.

    For each ``gene`` of the signature, it gives each possible ``stand_in`` and their ``correlation``.

    Parameters
    ----------
    adata
        Holds the result of :func:`pancfs.tl.signature`.
    key
        The name under which the result is stored in ``uns``.

    Returns
    -------
    A row for each pair of a gene and a stand-in.

    Examples
    --------
    With ``adata`` from the example of :func:`pancfs.tl.signature`:

    >>> pf.get.stand_ins(adata).head()
    """
    return _fetch(kinds.FittedSignature, adata, key).stand_ins


def validation(adata: AnnData, key: str = "validation") -> pd.DataFrame:
    """``tl.validate``'s estimates by ``method``, ``cohort`` and ``metric``: ``estimate``, ``low``, ``high``.

    ``cohort`` is "held-out", "apparent" or another cohort's name. An estimate that the data can't give is
    NaN, and its ``note`` says why.

    Parameters
    ----------
    adata
        Holds the result of :func:`pancfs.tl.validate` or :func:`pancfs.tl.evaluate`.
    key
        The name under which the result is stored in ``uns``.

    Returns
    -------
    A row for each method, cohort and metric. ``low`` and ``high`` bound the 95% interval.

    Examples
    --------
    With ``adata`` from the example of :func:`pancfs.tl.validate`:

    >>> pf.get.validation(adata).head()
    """
    return _fetch(Validation, adata, key).table


def independence(adata: AnnData, key: str = "validation") -> pd.DataFrame:
    """Univariate and multivariable Cox models of the score and the covariates, in each tested ``cohort``.

    The score's ``hazard_ratio`` is per standard deviation. ``ph_pvalue`` tests that a ratio stays the same
    over time. The multivariable score's row names the covariates that the cohort has (``adjusted_for``), and
    gives the likelihood-ratio test of adding the score to them (``lr_statistic``, ``lr_pvalue``).

    Parameters
    ----------
    adata
        Holds the result of :func:`pancfs.tl.validate` or :func:`pancfs.tl.evaluate`.
    key
        The name under which the result is stored in ``uns``.

    Returns
    -------
    A row for each cohort, model and term.

    Examples
    --------
    With ``adata`` from the example of :func:`pancfs.tl.validate`:

    >>> pf.get.independence(adata).head()
    """
    return _fetch(Validation, adata, key).independence


def subgroups(adata: AnnData, key: str = "validation") -> pd.DataFrame:
    """The score's hazard ratio per standard deviation in each ``level`` of each clinical ``column``.

    A small ``interaction_pvalue`` suggests that the ratio differs between the levels.

    Parameters
    ----------
    adata
        Holds the result of :func:`pancfs.tl.validate` or :func:`pancfs.tl.evaluate`.
    key
        The name under which the result is stored in ``uns``.

    Returns
    -------
    A row for each subgroup of each cohort.

    Examples
    --------
    With ``adata`` from the example of :func:`pancfs.tl.validate`:

    >>> pf.get.subgroups(adata).head()
    """
    return _fetch(Validation, adata, key).subgroups


def programs(adata: AnnData, key: str = "validation") -> pd.DataFrame:
    """Whether the score adds to known biology, such as proliferation.

    It gives the score's ``correlation`` with each ``program``, and its hazard ratio per standard deviation
    when adjusted for that program.

    Parameters
    ----------
    adata
        Holds the result of :func:`pancfs.tl.validate` or :func:`pancfs.tl.evaluate`.
    key
        The name under which the result is stored in ``uns``.

    Returns
    -------
    A row for each program in each cohort.

    Examples
    --------
    With ``adata`` from the example of :func:`pancfs.tl.validate`:

    >>> pf.get.programs(adata).head()
    """
    return _fetch(Validation, adata, key).programs


def risk_groups(adata: AnnData, key: str = "validation") -> pd.DataFrame:
    """Each tested cohort's risk groups: median survival and follow-up in days, and an external log-rank p.

    Parameters
    ----------
    adata
        Holds the result of :func:`pancfs.tl.validate` or :func:`pancfs.tl.evaluate`.
    key
        The name under which the result is stored in ``uns``.

    Returns
    -------
    A row for each ``group`` ("all", "low" and "high") of each cohort.

    Examples
    --------
    With ``adata`` from the example of :func:`pancfs.tl.validate`:

    >>> pf.get.risk_groups(adata).head()
    """
    return _fetch(Validation, adata, key).groups


def differences(adata: AnnData, key: str = "validation") -> pd.DataFrame:
    """The difference in C between each ``method`` and its comparator (``rival``), on the same patients.

    Above 0, the method is better.

    Parameters
    ----------
    adata
        Holds the result of :func:`pancfs.tl.validate` or :func:`pancfs.tl.evaluate`.
    key
        The name under which the result is stored in ``uns``.

    Returns
    -------
    A row for each comparison, with its 95% interval. An interval that spans 0 is inconclusive.

    Examples
    --------
    With ``adata`` from the example of :func:`pancfs.tl.validate`:

    >>> pf.get.differences(adata).head()
    """
    return _fetch(Validation, adata, key).differences


def reference_genes(adata: AnnData, key: str = "reference_genes") -> pd.DataFrame:
    """The candidates of ``tl.reference_genes``, the steadiest first.

    Parameters
    ----------
    adata
        Holds the result of :func:`pancfs.tl.reference_genes`.
    key
        The name under which the result is stored in ``uns``.

    Returns
    -------
    A row for each gene, with its ``mean`` and ``sd`` in log2 units, and its ``pvalue``.

    Examples
    --------
    With ``adata`` from the example of :func:`pancfs.tl.reference_genes`:

    >>> pf.get.reference_genes(adata).head()
    """
    return _fetch(kinds.ReferenceGenes, adata, key).table
