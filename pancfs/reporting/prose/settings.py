"""A method's own settings, as text."""

import json
from collections.abc import Mapping

import numpy as np

from pancfs.data.design import DataOptions
from pancfs.reporting.results import Results
from pancfs.results.storage import Parts

_NOT_SETTINGS = {
    *(
        "method",
        "seed",
        "n_genes",
        "groupby",
        "reference",
        "n_permutations",
        "n_resamples",
        "prior",
        "adjust_for",
    ),
    *DataOptions.__annotations__,
}


def all_settings(results: Results) -> Parts:
    if results.signature:
        return results.signature.settings
    assert results.subject is not None
    return results.subject.params if results.is_of_ranking else json.loads(results.subject.params["settings"])


def own_settings(results: Results) -> dict[str, object]:
    """Those of the method, without the options of the data and of the study."""
    return {name: value for name, value in all_settings(results).items() if name not in _NOT_SETTINGS}


def shown(value: object) -> str:
    values = np.array(value, object, ndmin=1)
    return "/".join(map(str, values)) if len(values) <= 12 else f"{len(values):,} given"


def assigned(settings: Mapping[str, object]) -> str:
    return ", ".join(f"{name} = {shown(value)}" for name, value in settings.items())
