"""``pf.check``: what was understood of the files, and the cohort check. Nothing is fitted."""

from typing import Unpack

import pandas as pd

from pancfs._utils.options import takes
from pancfs._utils.progress import quiet
from pancfs.data.cohort import cohort_of
from pancfs.data.design import Design
from pancfs.data.normalization import dense
from pancfs.data.record import Record
from pancfs.data.units import units_of
from pancfs.io.options import ReadOptions
from pancfs.io.summary import summary
from pancfs.study.cohorts import Clinical, Table, load
from pancfs.validation.cohort_check import check_cohort


@takes(ReadOptions)
def check(expression: Table, clinical: Clinical = None, **options: Unpack[ReadOptions]) -> pd.DataFrame:
    """Read a cohort, say what was understood, and look for what could ruin a study. Nothing is fitted.

    Parameters
    ----------
    expression, clinical
        As in :func:`pancfs.read`.
    {ReadOptions}

    Returns
    -------
    A row for each ``topic``, with its ``finding`` and a ``level``: "read" for what was understood, and "ok",
    "note" or "warning" for each part of the cohort check.

    Examples
    --------
    With your own files, this is ``pf.check("counts.csv", "clinical.csv")``.

    >>> adata = pf.datasets.simulate(n_tumors=100, n_genes=200)
    >>> findings = pf.check(adata)
    >>> findings[findings["level"] == "warning"]
    """
    with quiet():
        adata = load(expression, clinical, options)
    if not Record.of(adata).outcome:
        facts, findings = summary(adata, units_of(adata, dense(adata)), None, None), []
    else:
        cohort = cohort_of(adata, Design.resolve(adata))
        facts = summary(adata, cohort.design.units, cohort.design, cohort.samples)
        findings = [
            (row.check.capitalize(), row.level, row.message)
            for row in check_cohort(cohort).findings.itertuples()
        ]
    rows = [(heading, "read", fact) for heading, fact in facts.items()]
    return pd.DataFrame([*rows, *findings], columns=["topic", "level", "finding"])
