from numbers import Real
from typing import Unpack

import numpy as np
import pandas as pd
from anndata import AnnData

from pancfs._utils.errors import InputError
from pancfs._utils.options import takes
from pancfs._utils.progress import log
from pancfs.data.design import GENE_OPTIONS, DataOptions, Design
from pancfs.data.eligibility import eligible_samples
from pancfs.data.flow import Step, flow_table
from pancfs.data.outcomes import Survival, horizon_labels
from pancfs.data.record import Record
from pancfs.results.kinds import (
    Labels,
)
from pancfs.results.storage import writable

CLASSES = ("good", "poor")  # in alphabetical order, so that the worse class is the positive one


@takes(DataOptions, without=["batch_key", *GENE_OPTIONS])
def label_survival(
    adata: AnnData,
    *,
    horizon: float = 365,
    key_added: str = "prognosis",
    copy: bool = False,
    **options: Unpack[DataOptions],
) -> AnnData | None:
    """Label patients by whether they had the event by a horizon, for use as ``groupby``.

    Parameters
    ----------
    adata
        Samples with follow-up. One tumour sample of each patient is labelled.
    horizon
        The day of follow-up that separates a poor prognosis from a good one.
    {DataOptions}
    key_added, copy
        The name of the new column, and whether to write to a copy and return that.

    Returns
    -------
    ``None``, or the copy, with:

    ``obs[key_added]``
        ``"poor"`` for an event by the horizon, ``"good"`` for follow-up to it without one. A patient censored
        earlier has no label.
    ``uns[key_added]``
        ``counts`` (``good``, ``poor`` and ``censored``), ``flow`` (who was left out, and why) and ``params``.

    Examples
    --------
    >>> adata = pf.datasets.simulate(n_tumors=100, n_genes=200)
    >>> pf.pp.label_survival(adata, horizon=365)
    >>> adata.obs["prognosis"].value_counts()
    """
    adata = writable(adata, copy=copy)
    if not isinstance(horizon, Real) or not 0 < horizon < np.inf:
        raise InputError(f"horizon must be a number of days above 0, not {horizon!r}.")
    design = Design.resolve(adata, **options)
    rows, _, outcome, steps = eligible_samples(adata, design)
    assert isinstance(outcome, Survival)
    labels = horizon_labels(outcome, horizon)
    censored, good, poor = np.bincount(labels + 1, minlength=3).tolist()
    summary = (
        f"By day {horizon:g}, {poor} patients had the event, {good} had not and {censored} were censored"
    )
    if min(good, poor) < 2:
        raise InputError(
            f"{summary}; each class needs at least 2. Choose a horizon, in days, nearer the median time to "
            f"an event, which is {np.median(outcome.time[outcome.event]):g}."
        )
    log.info("%s. Censored patients have no label.", summary)
    if censored:
        steps.append(Step("samples", f"censored before day {horizon:g}", censored, good + poor))
    codes = np.full(adata.n_obs, -1)
    codes[rows] = labels
    Labels(
        params={"horizon": horizon},
        design=design,
        counts={"good": good, "poor": poor, "censored": censored},
        flow=flow_table([*Record.of(adata).steps, *steps]),
    ).store(adata, key_added, {f"obs/{key_added}": pd.Categorical.from_codes(codes, CLASSES)})
    return adata if copy else None
