"""Python's docstrings in the words and the markup of R's help pages."""

import inspect
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

_SIGNATURE = (
    "A result that holds a signature; its file; a numeric vector of weights, named by gene; or the name of a "
    'built-in formula, such as `"moffitt2015"`.'
)
_FOLLOW_UP = (
    "The follow-up. Either a formula as `time`, such as `Surv(os_days, died) ~ age + stage`, whose right "
    "side gives the covariates; two column names; two vectors; or a `Surv` object or the name of a column "
    "that holds one. Vectors with names are joined by name, and others must be in the order of the columns "
    "of `x`. By default, the columns of overall survival."
)
_COHORTS = "A named list of cohorts with follow-up, each from [pf_read()] or a container."

#: Arguments that take other values in R than in Python. ``function:argument`` holds for that function alone.
R_ARGUMENTS = {
    "x": (
        "Genes in rows and samples in columns: a matrix, a data frame, a `DGEList`, a `SummarizedExperiment` "
        "or the path of a file. Or a cohort, or an earlier result, which carries its cohort."
    ),
    "time": _FOLLOW_UP,
    "event": _FOLLOW_UP,
    "clinical": (
        "A data frame or file with a row for each sample or patient, and IDs in its row names or in a "
        "column. By default, the container's `colData` or `$samples`."
    ),
    "seed": (
        "A whole number, which gives the same result as in Python. By default it is drawn from R's "
        "generator, so [set.seed()] governs the result."
    ),
    "cohorts": _COHORTS,
    "cv": '`"cohorts"`, or a list of folds, each `list(train, test)` of sample names. By default, 5 folds.',
    "signature": _SIGNATURE,
    "weights": 'A numeric vector named by gene, or the name of a built-in formula, such as `"moffitt2015"`.',
    "pf_run_select:external": f"{_COHORTS} The best genes that each measures get a Kaplan-Meier scan in it.",
    "pf_read:assay": 'Which assay of a `SummarizedExperiment`. By default `"counts"`, or else the first.',
    "pf_run:external": f"{_COHORTS} The signature is tested in each.",
    "pf_run:pool": f"{_COHORTS} The signature is trained on these as well.",
    "pf_score:signature": f"{_SIGNATURE} By default, the one that `x` holds.",
    "pf_calculator:signature": "A result that holds a signature, or its file.",
    "pf_adapt:x": "20 or more tumours on the new assay, in any form of [pf_read()]. No outcome is used.",
    "pf_simulate_methylation:cohort": "A cohort from [pf_simulate()].",
}

#: For arguments that a docstring leaves to its reader.
DESCRIPTIONS = {
    "out": "The folder to write.",
    "path": "The file to write.",
    "overwrite": "Whether to replace what an earlier call wrote.",
    "key": "The name that the result is stored under.",
    "key_added": "The name to store the result under, for [pf_get()].",
    "n_jobs": "The number of processes. It does not change the result.",
    "checkpoint": "A folder in which to keep finished work, and from which to resume.",
    "layer": "Take the values from this layer of the cohort.",
    "figsize": "The figure's width and height in inches.",
    "save": "A file to write the figure to as well.",
}

_CODE = {"obs": "$samples", "var": "$genes", "None": "NULL", "True": "TRUE", "False": "FALSE", "rng": "seed",
         "adata": "x", "[]": "character()"}  # fmt: skip
_WORDS = {
    r"\b([Aa])n AnnData": r"\1 cohort",
    r"\bAnnData\b": "cohort",
    r"\bDataFrame\b": "data frame",
    r"\bdict\b": "named list",
    r"\bSeries\b": "named vector",
    r"\b[Bb]oolean array\b": "logical vector",
    r"\bNone\b": "NULL",
    r"\bTrue\b": "TRUE",
    r"\bFalse\b": "FALSE",
    r"\bNaN\b": "NA",
}


@dataclass(frozen=True)
class Docstring:
    summary: str
    details: str
    parameters: dict[str, str]
    #: The named parts of what is returned, as a list in Markdown.
    parts: str

    @classmethod
    def of(cls, function: Callable[..., object]) -> Self:
        text = inspect.getdoc(function) or ""
        opening, *rest = re.split(r"^(\w[\w ]*)\n-{3,}\n", text, flags=re.M)
        sections = dict(zip(rest[::2], rest[1::2], strict=True))
        summary, *details = [" ".join(each.split()) for each in opening.strip().split("\n\n")]
        parameters = {
            name.strip(): words
            for names, words in _entries(sections.get("Parameters", ""))
            for name in names.split(",")
        }
        parts = [f"* {names}: {words}" for names, words in _entries(sections.get("Returns", ""))]
        return cls(summary, "\n\n".join(details), parameters, "\n".join(parts))


def _entries(section: str) -> list[tuple[str, str]]:
    """Each line that has indented lines under it, with those lines."""
    found = re.findall(r"^(\S.*)\n((?: +.*(?:\n|$))+)", section, flags=re.M)
    return [(names, " ".join(words.split())) for names, words in found]


def in_r_terms(text: str, names: dict[str, str], owner: str, *, links: bool = True) -> str:
    """``names`` gives the R function for each Python one, and ``owner`` is the one being described."""

    def code(match: re.Match[str]) -> str:
        role, content = match["role"], match["content"]
        target = re.sub(r"^~?(pancfs|pf)\.", "", content)
        sibling = f"{owner.rpartition('.')[0]}.{target}"
        if role and sibling in names:
            target = sibling
        if target in names and (role or "." in content):
            return f"[{names[target]}()]" if links else f"`{names[target]}()`"
        content = re.sub(r'^(obs|var)\["(\w+)"\]$', lambda part: f"{_CODE[part[1]]}${part[2]}", content)
        content = re.sub(r"=(True|False|None)\b", lambda part: f" = {_CODE[part[1]]}", content)
        return f"`{_CODE.get(content, content)}`"

    for python, r in _WORDS.items():
        text = re.sub(rf"(?<![`=]){python}(?!`)", r, text)
    return re.sub(r"(?P<role>:\w+:)?(?P<ticks>``?)(?P<content>.+?)(?P=ticks)", code, text)
