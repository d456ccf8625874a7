"""The results in an AnnData that are of its present data, and which of them belong together."""

import json
from collections.abc import Mapping
from typing import TypeVar

import numpy as np
from anndata import AnnData

from pancfs._utils.errors import InputError
from pancfs.data.cohort import NO_CANDIDATES
from pancfs.data.design import Design
from pancfs.data.record import Record
from pancfs.results import kinds
from pancfs.results.base import Result
from pancfs.results.validation import Validation
from pancfs.signature.methods import method_named
from pancfs.validation.predictions import HELD_OUT

Kind = TypeVar("Kind", bound=Result)


class Results:
    """Each result under its default key, or None where there is none or it is ``stale``.

    Attributes
    ----------
    subject
        What the report is on: the signature, or else the ranking, or else the validation.
    evaluated
        What ``tl.evaluate`` tested. The report is then on that, and on no signature of these patients.
    validation
        Only ever the subject's own. ``stray`` is True where the stored one is of something else.
    own_ranking
        Whether the ranking is the one that the signature was built from.
    """

    def __init__(self, adata: AnnData, external: Mapping[str, AnnData]) -> None:
        _check(adata, external)
        self.adata, self.external = adata, {str(name): other for name, other in external.items()}
        self.scans = {name: kinds.KmScan.current(other, "km_scan") for name, other in self.external.items()}
        self.found: list[Result] = []
        self.stale: list[str] = []
        self.fitted = self._current(kinds.FittedSignature)
        self.ranking = self._current(kinds.Ranking)
        self.validation = self._current(Validation)
        self.cohort_check = self._current(kinds.CohortCheck)
        self.cox = self._current(kinds.CoxModels)
        self.km_scan = self._current(kinds.KmScan)
        self.table_one = self._current(kinds.TableOne)
        self.deg = self._current(kinds.Deg)
        self.dmp = self._current(kinds.Dmp)
        self.key_genes = self._current(kinds.KeyGenes)
        self.enrich = self._current(kinds.Enrichment)
        if self.stale and not self.found:
            raise InputError(
                f"The data have changed since these results were made: {', '.join(self.stale)}. Run the "
                "analyses again, or write the report from the data as they were."
            )
        if not self.found:
            raise InputError("There is nothing to report. Run pf.tl.signature and pf.tl.validate first.")

        self.evaluated = self.validation.evaluated if self.validation else None
        if self.evaluated:
            self.fitted = self.ranking = None
        self.subject = self.fitted or self.ranking or self.validation
        self.signature = self.fitted.signature if self.fitted else None
        self.stray = self.validation is not None and not self._validates_subject(self.validation)
        if self.stray:
            self.validation = None
        self.own_ranking = self._ranks_signature()
        self.design = (self.subject and self.subject.design) or Design()
        self.groupby = self.design.groupby
        self.simulated = [
            name for name, data in {"": adata, **self.external}.items() if Record.of(data).simulated
        ]

    def _current(self, kind: type[Kind]) -> Kind | None:
        if not kind.is_in(self.adata, kind.kind):
            return None
        result = kind.load(self.adata, kind.kind)
        if result.is_stale(self.adata):
            self.stale.append(kind.kind)
            return None
        self.found.append(result)
        return result

    @property
    def is_of_ranking(self) -> bool:
        return self.subject is not None and self.subject is self.ranking

    @property
    def classes(self) -> list[str]:
        """The subject's class labels, the reference first."""
        if isinstance(self.subject, kinds.Ranking):
            return [] if self.subject.classes is None else list(self.subject.classes)
        return list(self.subject.params.get("classes", ())) if self.subject else []

    @property
    def class_meaning(self) -> str:
        """What the labels of ``pp.label_survival`` stand for. Empty for any others."""
        if not (self.groupby and kinds.Labels.is_in(self.adata, self.groupby)):
            return ""
        labels = kinds.Labels.load(self.adata, self.groupby)
        return (
            f" “Poor” is an event ({labels.endpoint}) within {labels.params['horizon']:g} days, and “good” "
            "is none; patients who were censored earlier are left out."
        )

    def _validates_subject(self, validation: Validation) -> bool:
        if self.fitted:
            return validation.params.get("signature_digest") == self.fitted.digest
        if not self.ranking:
            return True
        if not _alike(self.ranking, validation) or _remaining(self.ranking) != _remaining(validation):
            return False
        method = method_named(validation.method)
        given = json.loads(validation.params["settings"])
        settings = method.selector_class().get_params() | given
        free = {"seed", "n_genes", *method.fold_settings}  # the methods paragraph gives those of the folds
        ranked = self.ranking.params
        return all(
            np.array_equal(np.asarray(ranked.get(name)), settings[name])
            for name in (settings.keys() - free) & {*ranked, *given}
        )

    def _ranks_signature(self) -> bool:
        if self.fitted is None or self.ranking is None:
            return False
        return set(self.ranking.choice().picked) == set(self.fitted.signature.genes) and _alike(
            self.ranking, self.fitted
        )


def _alike(first: Result, second: Result) -> bool:
    """Whether two results are of one method, outcome and matrix."""
    assert first.design is not None and second.design is not None
    ours, theirs = (
        result.design.params() | {"reference": None} for result in (first, second) if result.design
    )
    return first.params["method"] == second.params["method"] and ours == theirs


def _remaining(result: kinds.Ranking | Validation) -> list[int]:
    """The samples that remained after each step, and the genes after a mask."""
    flow = result.flow
    if "cohort" in flow:
        flow = flow[flow["cohort"] == HELD_OUT]
    return flow[(flow["axis"] == "samples") | (flow["reason"] == NO_CANDIDATES["mask"])]["remaining"].tolist()


def _check(adata: AnnData, external: Mapping[str, AnnData]) -> None:
    if not isinstance(adata, AnnData):
        raise InputError(f"Expected an AnnData, not a {type(adata).__name__}.")
    if not isinstance(external, Mapping) or not all(isinstance(one, AnnData) for one in external.values()):
        raise InputError('external must name each AnnData, as in external={"ICGC": other}.')
    for name, other in external.items():
        if not kinds.KmScan.is_in(other, "km_scan"):
            raise InputError(
                f"{name} holds no survival check. Run pf.tl.km_scan on it with the top genes; or, to test a "
                "signature on it, pass it to pf.tl.validate instead."
            )
