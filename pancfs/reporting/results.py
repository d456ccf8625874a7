"""The results in an AnnData, and which of them belong together."""

import json
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from anndata import AnnData

from pancfs import get
from pancfs._utils.errors import InputError
from pancfs.data.cohort import MASKED
from pancfs.pl._validated import Validated
from pancfs.results.storage import digest, table
from pancfs.signature.methods import method_named
from pancfs.validation.predictions import HELD_OUT

KEYS = (
    *("signature", "ranking", "validation", "cohort_check", "cox", "km_scan", "table_one"),
    *("deg", "dmp", "key_genes", "enrich"),
)
_SOURCE = ("method", "groupby", "time_key", "event_key", "batch_key", "layer")


class Results:
    """Any of ``signature``, ``ranking`` and ``validation`` may be None.

    Attributes
    ----------
    subject
        The key of what the report is on: the first of those three that is stored, or else None.
    validation
        Only ever the subject's own. ``stray`` is True where the stored one is of something else.
    own_ranking
        Whether the ranking is the one that the signature was built from.
    """

    def __init__(self, adata: AnnData, external: Mapping[str, AnnData]) -> None:
        _check(adata, external)
        self.adata, self.external = adata, {str(name): other for name, other in external.items()}
        self.subject = next((key for key in KEYS[:3] if self.has(key)), None)
        self.signature = get.signature(adata) if self.has("signature") else None
        self.ranking = get.ranking(adata) if self.has("ranking") else None
        self.stray = self.has("validation") and not self._validates_subject()
        self.validation = Validated(adata) if self.has("validation") and not self.stray else None
        self.own_ranking = self._ranks_signature()
        self.params = self.params_of(self.subject) if self.subject else {}
        self.groupby = self.params.get("groupby")
        self.simulated = [name for name, it in {"": adata, **self.external}.items() if _simulated(it)]

    def has(self, key: str) -> bool:
        return _has(self.adata, key)

    def params_of(self, key: str) -> dict[str, Any]:
        return self.adata.uns[key]["params"]

    def table(self, key: str, part: str = "table") -> pd.DataFrame:
        return table(self.adata, key, f"pf.tl.{key}", part)

    @property
    def classes(self) -> list[str]:
        """The subject's class labels, the reference first."""
        ranked = self.adata.uns["ranking"] if self.subject == "ranking" else self.params
        return list(ranked.get("classes", ()))

    @property
    def class_meaning(self) -> str:
        """What the labels of ``pp.label_survival`` stand for. Empty for any others."""
        if not (self.groupby and self.has(self.groupby) and "horizon" in self.params_of(self.groupby)):
            return ""
        return (
            f" “Poor” is an event within {self.params_of(self.groupby)['horizon']:g} days, and “good” is "
            "none; patients who were censored earlier are left out."
        )

    def _validates_subject(self) -> bool:
        validated = self.params_of("validation")
        if self.subject == "signature":
            return validated.get("signature_digest") == digest(self.adata.uns["signature"]["json"])
        if self.subject == "validation":
            return True
        ranked = self.params_of("ranking")
        if any(ranked.get(name) != validated.get(name) for name in _SOURCE):
            return False
        selector = method_named(validated["method"]).selector_class
        settings = selector().get_params() | json.loads(validated["settings"])
        free = {"seed", "n_genes", *selector.fold_settings}  # the methods paragraph gives those of the folds
        return self._left_out("ranking") == self._left_out("validation") and all(
            np.array_equal(np.asarray(ranked.get(name)), settings[name]) for name in settings.keys() - free
        )

    def _left_out(self, key: str) -> list:
        """The samples that a result left out, and the genes that its mask did."""
        flow = self.table(key, "flow")
        flow = flow[flow["cohort"] == HELD_OUT] if "cohort" in flow else flow
        return flow[(flow["axis"] == "samples") | (flow["reason"] == MASKED)]["remaining"].tolist()

    def _ranks_signature(self) -> bool:
        if self.signature is None or self.ranking is None:
            return False
        ranked, signed = self.params_of("ranking"), self.params_of("signature")
        chosen = set(self.ranking.index[self.ranking["in_signature"]])
        return chosen == set(self.signature.genes) and all(ranked.get(it) == signed.get(it) for it in _SOURCE)


def _has(adata: AnnData, key: str) -> bool:
    return isinstance(adata.uns.get(key), Mapping) and "params" in adata.uns[key]


def _simulated(adata: AnnData) -> bool:
    return "simulated" in adata.uns.get("pancfs", {})


def _check(adata: AnnData, external: Mapping[str, AnnData]) -> None:
    if not isinstance(adata, AnnData):
        raise InputError(f"Expected an AnnData, not a {type(adata).__name__}.")
    if not any(_has(adata, key) for key in KEYS):
        raise InputError("There is nothing to report. Run pf.tl.signature and pf.tl.validate first.")
    if not isinstance(external, Mapping) or not all(isinstance(it, AnnData) for it in external.values()):
        raise InputError('external must name each AnnData, as in external={"ICGC": other}.')
    for name, other in external.items():
        if not _has(other, "km_scan"):
            raise InputError(
                f"{name} holds no survival check. Run pf.tl.km_scan on it with the top genes; or, to test a "
                "signature on it, pass it to pf.tl.validate instead."
            )
