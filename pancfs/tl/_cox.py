from collections.abc import Sequence

import numpy as np
import pandas as pd
from anndata import AnnData

from pancfs import get, r
from pancfs._utils.errors import InputError, some
from pancfs.data.covariates import as_list, covariate
from pancfs.data.eligibility import eligible_samples
from pancfs.data.flow import flow_table
from pancfs.data.genes import match_genes
from pancfs.data.normalization import log_values
from pancfs.data.outcomes import Survival
from pancfs.results.storage import store, writable
from pancfs.survival.reported import cox_models

MOST_VARIABLES = 1000
SCORE_COLUMNS = ("risk", "risk_group")  # as tl.score names them


def cox(
    adata: AnnData,
    genes: str | Sequence[str] | None = None,
    *,
    covariates: str | Sequence[str] | None = None,
    strata: str | None = None,
    apparent: bool | None = None,
    time_key: str = "time",
    event_key: str = "event",
    layer: str | None = None,
    key_added: str = "cox",
    copy: bool = False,
) -> AnnData | None:
    """Univariate and multivariable Cox models, by R's ``survival``, with Efron's rule for ties.

    Parameters
    ----------
    adata
        Samples × genes, with follow-up in ``obs``.
    genes
        Genes, whose hazard ratios are per standard deviation of log expression. A name that is no gene may
        be a column of ``obs``, such as a risk score. By default, the signature's genes; ``[]`` for none.
    covariates
        Columns of ``obs``. Numbers count per unit; each level of a category is compared with the first.
    strata
        A column of ``obs`` whose groups each get a baseline hazard of their own.
    apparent
        Whether these patients' outcomes chose or shaped a term, which makes the figures too good. By default,
        True if a term is one of the stored signature's genes, or its score.
    time_key, event_key
        The columns of the follow-up time and the event.
    layer
        Take the values from this layer instead of ``X``.
    key_added
        Where the result goes in ``uns``.
    copy
        Return a changed copy, and leave ``adata`` as it is.

    Returns
    -------
    The copy, if ``copy``. Writes to ``uns[key_added]``:

    ``table``
        A row for each ``model`` ("univariate" or "multivariable") and ``term``: ``coef``, ``se``,
        ``hazard_ratio`` with its 95% interval from ``low`` to ``high``, the Wald ``pvalue``, the
        proportional-hazards tests of the term (``ph_pvalue``) and of the model (``ph_global``), ``n``,
        ``events``, the patients left out for a ``missing`` value, the term's ``variable``, ``apparent`` and
        ``flag``. A term that can't be estimated has a flag and no figures.
    ``flow``
        The samples left out of every model, with the reason.
    """
    adata = writable(adata, copy=copy)
    signed = list(get.signature(adata).genes) if "signature" in adata.uns else []
    if genes is None and "signature" not in adata.uns:
        raise InputError("Name the genes (genes=[] for covariates alone), or run pf.tl.signature first.")
    if genes is None and not signed and not covariates:
        raise InputError("The stored signature has no genes, so there is no model to fit.")
    names, clinical = signed if genes is None else as_list(genes), as_list(covariates)
    if not 0 < len(names) + len(clinical) <= MOST_VARIABLES:
        count = len(names) + len(clinical)
        raise InputError(f"Give from 1 to {MOST_VARIABLES:,} genes and covariates, not {count:,}.")
    found = match_genes(pd.Index(names), adata.var_names)
    # An exact name in obs goes before a gene that is only spelled alike.
    found[[name in adata.obs and name not in adata.var_names for name in names]] = -1
    others = [name for name, position in zip(names, found, strict=True) if position < 0]
    if unknown := [name for name in others if name not in adata.obs]:
        raise InputError(f"These are neither genes nor columns of obs: {some(unknown)}.")
    clinical = as_list(others + clinical)
    if misused := [name for name in clinical if name in (time_key, event_key, strata)]:
        raise InputError(f"The outcome and the strata can't also be terms: {some(misused)}.")

    rows, _, outcome, steps = eligible_samples(
        adata.obs, time_key=time_key, event_key=event_key, batch_key=strata
    )
    assert isinstance(outcome, Survival)
    variables = _per_sd(adata, layer, rows, pd.unique(found[found >= 0]))
    variables += [covariate(adata.obs.iloc[rows], name) for name in clinical]
    r.require("survival", purpose="pf.tl.cox")
    if apparent is None:
        apparent = bool(signed) and any(each.name in (*signed, *SCORE_COLUMNS) for each in variables)
    params = {"genes": names, "covariates": clinical, "strata": strata, "apparent": apparent, "layer": layer}
    params |= {"time_key": time_key, "event_key": event_key, "survival": r.versions()["survival"]}
    table = cox_models(variables, outcome).assign(apparent=apparent)
    store(adata, key_added, params=params, table=table, flow=flow_table(steps))
    return adata if copy else None


def _per_sd(adata: AnnData, layer: str | None, rows: np.ndarray, columns: np.ndarray) -> list[pd.Series]:
    if not len(columns):
        return []
    values = log_values(adata, layer)[0][np.ix_(rows, columns)].astype(np.float64)
    genes = pd.DataFrame(values, adata.obs_names[rows], adata.var_names[columns])
    return [gene / (gene.std() if gene.nunique() > 1 else 1) for _, gene in genes.items()]
