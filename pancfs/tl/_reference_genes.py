from typing import Unpack

import numpy as np
import pandas as pd
from anndata import AnnData
from scipy import stats

from pancfs._utils.errors import InputError
from pancfs._utils.options import takes
from pancfs.data.cohort import cohort_of
from pancfs.data.design import DataOptions, Design
from pancfs.data.scaling import moments
from pancfs.results.fingerprint import Fingerprint
from pancfs.results.kinds import FittedSignature, ReferenceGenes
from pancfs.results.storage import writable
from pancfs.survival.cox import martingale_residuals

#: A gene is unrelated to the outcome if its p-value is above this.
LEAST_PVALUE = 0.2


@takes(DataOptions)
def reference_genes(
    adata: AnnData,
    *,
    key_added: str = "reference_genes",
    copy: bool = False,
    **options: Unpack[DataOptions],
) -> AnnData | None:
    """Rank reference genes for qPCR or NanoString: steady, well expressed and unrelated to survival.

    A candidate is in the upper half of the genes by mean, is measured in every tumour, is in no stored
    signature, and shows no link to survival (p > 0.2 for its correlation with the martingale residuals, which
    are each patient's observed less expected events). The gene that varies least comes first.

    Parameters
    ----------
    adata
        The cohort: samples × genes, with the clinical columns in ``obs``.
    {DataOptions}
    key_added
        The name under which the result is stored in ``uns``.
    copy
        Return a changed copy, and leave ``adata`` as it is.

    Returns
    -------
    The copy, if ``copy``. Writes ``uns[key_added]``, whose ``table`` has each candidate's ``mean`` and ``sd``
    in log2 units, and its ``pvalue``. See :func:`pancfs.get.reference_genes`.

    Examples
    --------
    With ``adata`` from the example of :func:`pancfs.tl.signature`:

    >>> pf.tl.reference_genes(adata)
    >>> pf.get.reference_genes(adata).head(3)
    """
    adata = writable(adata, copy=copy)
    cohort = cohort_of(adata, Design.resolve(adata, **options))
    values = cohort.values
    mean, sd = moments(values)
    varies = np.ptp(values, axis=0) > 0
    if cohort.normalization.units in ("zscore", "beta") or not varies.any():
        raise InputError(
            "Reference genes are chosen by their level and spread. Give counts, TPM or their logs."
        )
    residuals = martingale_residuals(np.zeros(len(cohort)), cohort.survival)
    residuals = ((residuals - residuals.mean()) / np.linalg.norm(residuals)).astype(values.dtype)
    z = (residuals @ values - residuals.sum() * mean) / sd
    table = pd.DataFrame({"mean": mean, "sd": sd, "pvalue": 2 * stats.norm.sf(np.abs(z))}, cohort.genes)
    used = [gene for fitted in FittedSignature.all_in(adata).values() for gene in fitted.signature.genes]
    suitable = (
        varies & (mean >= np.nanmedian(mean)) & (table["pvalue"] > LEAST_PVALUE) & ~table.index.isin(used)
    )
    ReferenceGenes(
        params={},
        design=cohort.design,
        fingerprint=Fingerprint.of(cohort),
        table=table[suitable].sort_values("sd", kind="stable"),
    ).store(adata, key_added)
    return adata if copy else None
