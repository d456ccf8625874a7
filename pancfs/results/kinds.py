"""The results of ``pp`` and ``tl``. The function that makes each describes its parts."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from pancfs.results.base import Choice, Result
from pancfs.results.fingerprint import digest
from pancfs.signature.methods import method_named
from pancfs.signature.model import Signature


@dataclass(frozen=True, kw_only=True, eq=False)
class Tabled(Result):
    """A result with a main table."""

    table: pd.DataFrame


@dataclass(frozen=True, kw_only=True, eq=False)
class Ranking(Tabled):
    kind, made_by = "ranking", "pf.tl.select or pf.tl.signature"

    flow: pd.DataFrame
    classes: Sequence[str] | None = None

    def choice(self) -> Choice:
        picked = self.table.index[self.table["in_signature"]]
        given = method_named(self.params["method"]).given_genes  # then it chose nothing among the others
        return Choice(picked if given else self.table.index, picked)


@dataclass(frozen=True, kw_only=True, eq=False)
class FittedSignature(Result):
    kind, made_by = "signature", "pf.tl.signature"

    json: str
    stand_ins: pd.DataFrame
    flow: pd.DataFrame
    candidates: np.ndarray | None = None
    prior: pd.DataFrame | None = None
    out_of_fold: np.ndarray | None = None

    @cached_property
    def signature(self) -> Signature:
        return Signature.from_json(self.json, "The stored signature")

    @property
    def digest(self) -> str:
        """Ties a validation to the exact signature that it is of."""
        return digest(self.json)

    @property
    def settings(self) -> dict[str, object]:
        """Those of the method's settings that were given."""
        return json.loads(self.params["settings"])


@dataclass(frozen=True, kw_only=True, eq=False)
class Score(Result):
    kind, made_by = "score", "pf.tl.score"


@dataclass(frozen=True, kw_only=True, eq=False)
class CohortCheck(Tabled):
    kind, made_by = "cohort_check", "pf.tl.cohort_check"

    samples: pd.DataFrame
    explained: np.ndarray


@dataclass(frozen=True, kw_only=True, eq=False)
class CoxModels(Tabled):
    kind, made_by = "cox", "pf.tl.cox"

    flow: pd.DataFrame


@dataclass(frozen=True, kw_only=True, eq=False)
class KmScan(Tabled):
    kind, made_by = "km_scan", "pf.tl.km_scan"

    flow: pd.DataFrame
    absent: Sequence[str]
    untestable: Sequence[str]
    rates: pd.DataFrame | None = None

    def choice(self) -> Choice:
        return Choice(self.table.index, self.table.index[self.table["pvalue"] < 0.05])


@dataclass(frozen=True, kw_only=True, eq=False)
class TableOne(Tabled):
    kind, made_by = "table_one", "pf.tl.table_one"


@dataclass(frozen=True, kw_only=True, eq=False)
class Differential(Tabled):
    flow: pd.DataFrame

    def choice(self) -> Choice:
        return Choice(self.table.index, self.table.index[self.table["significant"]])


class Deg(Differential):
    kind, made_by = "deg", "pf.tl.deg"


class Dmp(Differential):
    kind, made_by = "dmp", "pf.tl.dmp"


@dataclass(frozen=True, kw_only=True, eq=False)
class KeyGenes(Tabled):
    kind, made_by = "key_genes", "pf.tl.key_genes"

    counts: pd.DataFrame


@dataclass(frozen=True, kw_only=True, eq=False)
class Enrichment(Tabled):
    kind, made_by = "enrich", "pf.tl.enrich"

    genes: Sequence[str]


@dataclass(frozen=True, kw_only=True, eq=False)
class Labels(Result):
    kind, made_by = "labels", "pf.pp.label_survival"

    counts: Mapping[str, int]
    flow: pd.DataFrame


class Denoised(Tabled):
    kind, made_by = "wavelet", "pf.pp.wavelet_denoise"


class ScanpyRanking(Result):
    kind, made_by = "scanpy_ranking", "pf.tl.rank_genes_groups"


class ReferenceGenes(Tabled):
    kind, made_by = "reference_genes", "pf.tl.reference_genes"
