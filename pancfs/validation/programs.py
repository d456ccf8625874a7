"""Whether the score is only a known program, such as subtype, purity or proliferation, by another name."""

from collections.abc import Mapping
from typing import TypeAlias

import numpy as np
import pandas as pd

from pancfs.data.covariates import Coding, covariate
from pancfs.signature.formula import Formula
from pancfs.validation.coverage import measured_part
from pancfs.validation.estimates import Estimate
from pancfs.validation.tested import Tested, ratio_columns

#: Each program by name: a formula of genes, or None for the clinical column of that name.
Programs: TypeAlias = Mapping[str, Formula | None]


def program_effects(tested: Tested, programs: Programs) -> pd.DataFrame:
    """The score's ``correlation`` with each program, and its hazard ratio per SD after that program.

    For a column with several levels, the correlation is the multiple one. A program with under half of its
    genes ``measured`` has no figures.
    """
    rows = []
    for name, formula in programs.items():
        row: dict[str, object] = {"program": name, "measured": 0, "listed": 0, "correlation": np.nan}
        terms = None
        if formula is not None:
            part, coverage = measured_part(formula, tested.cohort, look_up=False)
            row |= coverage._asdict()
            if coverage.enough:
                values = tested.cohort.of_genes(part.weights.index)
                terms = part.model(values).risk(values)[:, None]
        elif tested.has(name):
            column = covariate(tested.cohort.obs, name)
            terms = Coding.learn(column).terms(column).to_numpy()
        else:
            continue
        fitted = None
        if terms is not None:
            row["correlation"] = np.mean([_correlation(x) for _, x in tested.designs(tested.everyone, terms)])
            fitted = tested.fit(tested.everyone, terms)
        rows.append(row | ratio_columns(fitted.estimate(0) if fitted else Estimate()))
    return pd.DataFrame(rows)


def _correlation(x: np.ndarray) -> float:
    """Of the first column with the rest."""
    x = x - x.mean(axis=0)
    score, terms = x[:, 0], x[:, 1:]
    if not score.any():
        return np.nan
    coef = np.linalg.lstsq(terms, score)[0]
    size = float(np.linalg.norm(terms @ coef) / np.linalg.norm(score))
    return -size if len(coef) == 1 and coef[0] < 0 else size
