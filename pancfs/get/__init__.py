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
    """The Cox models of ``tl.cox``."""
    return _fetch(kinds.CoxModels, adata, key).table


def km_scan(adata: AnnData, key: str = "km_scan") -> pd.DataFrame:
    """Each gene's best cut-off and corrected p, from ``tl.km_scan``."""
    return _fetch(kinds.KmScan, adata, key).table


def table_one(adata: AnnData, key: str = "table_one") -> pd.DataFrame:
    """The patient table of ``tl.table_one``."""
    return _fetch(kinds.TableOne, adata, key).table


def deg(adata: AnnData, key: str = "deg") -> pd.DataFrame:
    """Every gene tested by ``tl.deg``, with ``log2fc``, ``pvalue``, ``padj`` and ``significant``."""
    return _fetch(kinds.Deg, adata, key).table


def dmp(adata: AnnData, key: str = "dmp") -> pd.DataFrame:
    """Every probe tested by ``tl.dmp``, with ``delta_beta``, ``pvalue``, ``padj`` and ``significant``."""
    return _fetch(kinds.Dmp, adata, key).table


def key_genes(adata: AnnData, key: str = "key_genes") -> pd.DataFrame:
    """The differentially expressed genes that carry a DMP, from ``tl.key_genes``."""
    return _fetch(kinds.KeyGenes, adata, key).table


def enrich(adata: AnnData, key: str = "enrich") -> pd.DataFrame:
    """The gene sets tested by ``tl.enrich``."""
    return _fetch(kinds.Enrichment, adata, key).table


def cohort_check(adata: AnnData, key: str = "cohort_check") -> pd.DataFrame:
    """The findings of ``tl.cohort_check``."""
    return _fetch(kinds.CohortCheck, adata, key).table


def ranking(adata: AnnData, key: str = "ranking") -> pd.DataFrame:
    """The genes of ``tl.select`` or ``tl.signature``, best first."""
    return _fetch(kinds.Ranking, adata, key).table


def signature(adata: AnnData, key: str = "signature") -> Signature:
    """The signature of ``tl.signature``. It scores any patients, so it is never out of date."""
    return kinds.FittedSignature.load(adata, key).signature


def stand_ins(adata: AnnData, key: str = "signature") -> pd.DataFrame:
    """For each ``gene`` of the signature, each possible ``stand_in`` and their ``correlation``."""
    return _fetch(kinds.FittedSignature, adata, key).stand_ins


def validation(adata: AnnData, key: str = "validation") -> pd.DataFrame:
    """``tl.validate``'s estimates by ``method``, ``cohort`` and ``metric``: ``estimate``, ``low``, ``high``.

    ``cohort`` is "held-out", "apparent" or another cohort's name. An estimate that the data can't give is
    NaN, and its ``note`` says why.
    """
    return _fetch(Validation, adata, key).table


def differences(adata: AnnData, key: str = "validation") -> pd.DataFrame:
    """The paired difference in C between each ``method`` and ``rival``. Above 0, the method is better."""
    return _fetch(Validation, adata, key).differences


def reference_genes(adata: AnnData, key: str = "reference_genes") -> pd.DataFrame:
    """The candidates of ``tl.reference_genes``, the steadiest first."""
    return _fetch(kinds.ReferenceGenes, adata, key).table
