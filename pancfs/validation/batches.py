"""Batches and centres that explain both a model's score and survival, and the C that is left inside them."""

import re

import numpy as np
import pandas as pd
from scipy.special import fdtrc

from pancfs.data.events import is_missing
from pancfs.data.folds import Fold
from pancfs.data.samples import are_barcodes, patient_ids
from pancfs.survival.concordance import harrell_c
from pancfs.survival.cox import martingale_residuals
from pancfs.survival.curves import log_rank
from pancfs.validation.estimates import Estimate, over_repeats
from pancfs.validation.predictions import outcome_of

COLUMNS = ("column", "levels", "score_pvalue", "survival_pvalue", "estimate", "low", "high")
BARCODE_SITE = "tissue source site (TCGA barcode)"
#: A column is flagged if both its p-values are below this.
LEVEL = 0.05

_BATCH_WORD = re.compile(
    r"(batch|cent(er|re)|hospital|clinic|institut(e|ion)|plate|run|platform|study|studies|cohort|dataset"
    r"|lab|laboratory|tss|flowcell|lane|sequencer|scanner|instrument|pipeline|project|trial)(e?s|id)?"
)
#: These also name parts of the body and sources of facts, so only the words below may come with them.
_AMBIGUOUS_WORD = re.compile(r"(site|source)(s|id)?")
_WORD_OF_ORIGIN = re.compile(
    r"id|code|name|no|num|number|of|data|clinical|collect(ion|ing)|recruit\w*|enrol\w*|accrual|sequencing"
    r"|processing|contributing|submitting|treating|research|ch|x|y|samples?"
)
#: With one of these, a column holds something about the patient: "days on study", "lab value".
_PATIENT_WORD = re.compile(
    r"stage|grade|subtype|histology|status|days?|months?|years?|time|age|value|result|response|arm|risk"
    r"|score|event|metasta\w+|anatomi\w+|germinal"
)


def batch_effects(obs: pd.DataFrame, scores: pd.DataFrame, folds: list[Fold]) -> pd.DataFrame:
    """One row, with the ``COLUMNS``, for each batch-like column of ``obs`` that may stand behind the scores.

    ``scores`` holds one model's held-out predictions. A column is flagged if, within the existing strata, its
    levels differ both in mean score and in survival. ``estimate``, ``low`` and ``high`` are the held-out C of
    the pairs that share a level and a fold; NaN if there is none. Patients without a level are left out.
    """
    patients = scores.groupby("sample", observed=True).agg(
        {"time": "first", "event": "first", "stratum": "first", "score": "mean"}
    )
    rows = []
    for name, labels in _candidates(obs).items():
        known = patients.join(labels.rename("level"), how="inner")
        levels, names = pd.factorize(known["level"])
        if not 1 < len(names) < len(known) or not known["event"].any():
            continue
        outcome = outcome_of(known)
        score_pvalue = _levels_differ(known["score"].to_numpy(), levels, outcome.strata)
        if not score_pvalue < LEVEL:
            continue
        # The log-rank p is too small for many small levels, where the test of residuals holds.
        residuals = martingale_residuals(np.zeros(len(outcome)), outcome)
        survival_pvalue = np.maximum(
            log_rank(levels, outcome), _levels_differ(residuals, levels, outcome.strata)
        )
        if survival_pvalue < LEVEL:
            inside = _c_inside(scores.join(known["level"], on="sample", how="inner"), folds)
            rows.append((name, len(names), score_pvalue, survival_pvalue, *inside.interval().clip(0, 1)))
    return pd.DataFrame(rows, columns=list(COLUMNS)).astype(
        {"levels": int} | dict.fromkeys(COLUMNS[2:], float)
    )


def names_a_batch(header: object) -> bool:
    """Whether a header, in any style, speaks of where or how samples were collected or measured."""
    words = [word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", str(header))]
    if any(map(_PATIENT_WORD.fullmatch, words)):
        return False
    if any(map(_BATCH_WORD.fullmatch, words)) or re.search("sourcesite|dataset", "".join(words)):
        return True
    others = [word for word in words if not _AMBIGUOUS_WORD.fullmatch(word)]
    return len(others) < len(words) and all(map(_WORD_OF_ORIGIN.fullmatch, others))


def _candidates(obs: pd.DataFrame) -> dict[str, pd.Series]:
    """The level of each sample that has one, by column. Columns that group samples alike count once."""
    columns = {str(name): values.dropna() for name, values in obs.items() if names_a_batch(name)}
    patients = pd.Series(patient_ids(obs), obs.index, dtype=object).str.split(":").str[-1]
    columns[BARCODE_SITE] = patients[patients.str.startswith("TCGA-") & are_barcodes(pd.Index(patients))].str[
        5:7
    ]
    distinct: dict[bytes, tuple[str, pd.Series]] = {}
    for name, values in columns.items():
        if pd.api.types.is_float_dtype(values) and (values % 1 != 0).any():
            continue
        labels = values.astype(str).str.strip()
        labels = labels[~np.array([is_missing(label) for label in labels], dtype=bool)]
        distinct.setdefault(pd.factorize(labels.reindex(obs.index))[0].tobytes(), (name, labels))
    return dict(distinct.values())


def _levels_differ(values: np.ndarray, levels: np.ndarray, strata: np.ndarray) -> float:
    """The p of the F test for a mean of each level in each stratum, against one mean for each stratum."""
    by_stratum, by_level = pd.Series(values).groupby(strata), pd.Series(values).groupby([strata, levels])
    fitted = by_level.transform("mean")
    between, within = ((fitted - by_stratum.transform("mean")) ** 2).sum(), ((values - fitted) ** 2).sum()
    added, left = by_level.ngroups - by_stratum.ngroups, len(values) - by_level.ngroups
    if not (added and left and between):
        return np.nan
    return float(fdtrc(added, left, between / added * left / within)) if within else 0.0


def _c_inside(scores: pd.DataFrame, folds: list[Fold]) -> Estimate:
    """A fold may have few pairs inside a level, so each repeat's pairs are counted together."""
    scores = scores.assign(stratum=scores.groupby(["fold", "stratum", "level"]).ngroup())
    repeats = [
        Estimate(*harrell_c(rows["score"].to_numpy(), outcome_of(rows)))
        for _, rows in scores.groupby("repeat")
    ]
    return over_repeats(repeats, folds)
