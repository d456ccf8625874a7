"""Names that belong to a clinical column, and to no gene."""

import re

import numpy as np
import pandas as pd

# A whole word of the name. None is a gene symbol: EFS, T and the like are in _AMBIGUOUS.
_CLINICAL = re.compile(
    r"(?<![a-z0-9])(?:(?:os|pfs|pfi|dfs|dfi|dss|rfs|dmfs|drfs|fu|surv)(?:time|status|event|days|months|years)"
    r"|os|pfs|pfi|dfs|dfi|dss|rfs|dmfs|drfs|fustat|\w*survival\w*|surv|survived|status|event|outcome|vital"
    r"|death|dead|died|deceased|alive|censor\w*|follow.?up|relapse|recurrence|progression"
    r"|age|sex|gender|stage|grade|race|ethnicity|bmi|ecog|kps|smoking|histology|subtype|treatment|therapy"
    r"|response|batch|cohort|group|tissue|purity|risk.?score)(?![a-z0-9])"
    r"|[a-z][\W_](?:time|days|months|years)(?![a-z0-9])|^(?:time|days|months|years)[\W_][a-z]"
)
_AMBIGUOUS = re.compile(r"time|days?|weeks?|months?|years?|[pc]?[tnm]|efs|css|mfs|fu")
_LONGEST = 6  # words; a protein's full name, such as "programmed cell death 1 ligand 2 isoform a", has more


def is_clinical(name: str) -> bool:
    if name.isupper() and name.isalnum() and not name.isalpha():  # most symbols, quickly
        return False
    return _CLINICAL.search(name.lower()) is not None and name.count(" ") < _LONGEST


def are_clinical(names: pd.Index | pd.Series) -> np.ndarray:
    return np.array([is_clinical(name) for name in names.tolist()], bool)


def could_be_clinical(name: str) -> bool:
    """Whether a name, such as ``time`` or ``T``, is used for genes and for clinical columns alike."""
    return _AMBIGUOUS.fullmatch(name.lower()) is not None
