"""Stored results, as plain tables. Each ``key`` is the ``key_added`` of the function that made the result."""

import pandas as pd
from anndata import AnnData

from pancfs.results.storage import stored, table
from pancfs.signature.model import Signature


def cox(adata: AnnData, key: str = "cox") -> pd.DataFrame:
    """The Cox models of ``tl.cox``."""
    return table(adata, key, "pf.tl.cox")


def km_scan(adata: AnnData, key: str = "km_scan") -> pd.DataFrame:
    """Each gene's best cut-off and corrected p, from ``tl.km_scan``."""
    return table(adata, key, "pf.tl.km_scan")


def table_one(adata: AnnData, key: str = "table_one") -> pd.DataFrame:
    """The patient table of ``tl.table_one``."""
    return table(adata, key, "pf.tl.table_one")


def deg(adata: AnnData, key: str = "deg") -> pd.DataFrame:
    """Every gene tested by ``tl.deg``, with ``log2fc``, ``pvalue``, ``padj`` and ``significant``."""
    return table(adata, key, "pf.tl.deg")


def dmp(adata: AnnData, key: str = "dmp") -> pd.DataFrame:
    """Every probe tested by ``tl.dmp``, with ``delta_beta``, ``pvalue``, ``padj`` and ``significant``."""
    return table(adata, key, "pf.tl.dmp")


def key_genes(adata: AnnData, key: str = "key_genes") -> pd.DataFrame:
    """The differentially expressed genes that carry a DMP, from ``tl.key_genes``."""
    return table(adata, key, "pf.tl.key_genes")


def enrich(adata: AnnData, key: str = "enrich") -> pd.DataFrame:
    """The gene sets tested by ``tl.enrich``."""
    return table(adata, key, "pf.tl.enrich")


def cohort_check(adata: AnnData, key: str = "cohort_check") -> pd.DataFrame:
    """The findings of ``tl.cohort_check``."""
    return table(adata, key, "pf.tl.cohort_check")


def ranking(adata: AnnData, key: str = "ranking") -> pd.DataFrame:
    """The genes of ``tl.select`` or ``tl.signature``, best first."""
    return table(adata, key, "pf.tl.select or pf.tl.signature")


def signature(adata: AnnData, key: str = "signature") -> Signature:
    """The signature of ``tl.signature``."""
    return Signature.from_json(stored(adata, key, "pf.tl.signature")["json"], f"uns[{key!r}]")


def stand_ins(adata: AnnData, key: str = "signature") -> pd.DataFrame:
    """For each ``gene`` of the signature, each possible ``stand_in`` and their ``correlation``."""
    return table(adata, key, "pf.tl.signature", "stand_ins")


def validation(adata: AnnData, key: str = "validation") -> pd.DataFrame:
    """``tl.validate``'s figures by ``method``, ``cohort`` and ``metric``: ``estimate``, ``low``, ``high``.

    ``cohort`` is "held-out", "apparent" or another cohort's name. A figure that the data can't give is NaN,
    and its ``note`` says why.
    """
    return table(adata, key, "pf.tl.validate")


def differences(adata: AnnData, key: str = "validation") -> pd.DataFrame:
    """The paired difference in C between each ``method`` and ``rival``. Above 0, the method is better."""
    return table(adata, key, "pf.tl.validate", "differences")
