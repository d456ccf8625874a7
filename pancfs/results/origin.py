"""Where genes and scores came from: whether a stored result made them from the outcome under test."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
from anndata import AnnData

from pancfs._utils.errors import InputError
from pancfs.data.cohort import Cohort, cohort_of
from pancfs.data.design import Design
from pancfs.data.genes import match_genes
from pancfs.results.base import Choice, written_columns
from pancfs.results.kinds import Deg, Dmp, FittedSignature, KmScan, Labels, Ranking, Score

_NEARLY_ALL = 0.9
#: Genes count as a ranking's top if nearly all lie within this many times their number of its first place.
_REACH = 3
_SAME_ORDER = 0.999


def with_origin(adata: AnnData, cohort: Cohort, offered: pd.Index) -> Cohort:
    """The cohort, whose design names the stored result that chose the ``offered`` genes, if one did."""
    found = cohort.design.chosen_by or chosen_by(adata, cohort.design, offered)
    return replace(cohort, design=replace(cohort.design, chosen_by=found))


def refuse_chosen_genes(adata: AnnData, cohort: Cohort, lists: Mapping[str, pd.Index]) -> None:
    """Refuse to validate genes that these outcomes chose: every test patient had a say in them."""
    for name, genes in lists.items():
        if key := cohort.design.chosen_by or chosen_by(adata, cohort.design, genes):
            raise InputError(
                f"{name} are those that uns[{key!r}] chose by these same patients' outcomes, so validating "
                "them would look good even for noise. Validate on all the genes, so that each fold chooses "
                "its own. If they came from elsewhere, pass independent_genes=True."
            )


def chosen_by(adata: AnnData, design: Design, genes: pd.Index) -> str | None:
    """The key of a stored result that chose ``genes`` by the outcome of ``design``."""
    for kind in (Ranking, KmScan, Deg, Dmp):
        for key, result in kind.all_in(adata).items():
            choice, earlier = result.choice(), result.design
            if choice is None or earlier is None or not _same_outcome(adata, design, earlier):
                continue
            if earlier.chosen_by is None and len(genes) >= len(choice.ranked):
                continue
            places = match_genes(genes, choice.ranked)
            if not len(places) or np.mean(places >= 0) < _NEARLY_ALL:
                continue
            if earlier.chosen_by is not None:  # its own candidates were chosen, perhaps by what it replaced
                return earlier.chosen_by
            if _are_top(places[places >= 0], choice):
                return key
    return None


def _are_top(places: np.ndarray, choice: Choice) -> bool:
    count, total = len(places), len(choice.ranked)
    if count > _NEARLY_ALL * total:
        return False
    if len(choice.picked) <= _NEARLY_ALL * total and choice.ranked[places].isin(choice.picked).all():
        return True
    reach = max(count, min(_REACH * count, total // 2))
    return bool(np.mean(places < reach) >= (_NEARLY_ALL if reach > count else 0.98))


def _same_outcome(adata: AnnData, first: Design, second: Design) -> bool:
    """All endpoints, and labels made from one, are too closely linked to count as different outcomes."""
    of_survival = [
        design.groupby is None or Labels.is_in(adata, design.groupby) for design in (first, second)
    ]
    if any(of_survival):
        return all(of_survival)
    if not {first.groupby, second.groupby} <= set(adata.obs):
        return False
    pairs = pd.DataFrame({"first": adata.obs[first.groupby], "second": adata.obs[second.groupby]})
    pairs = pairs.dropna().drop_duplicates()
    return pairs["first"].is_unique or pairs["second"].is_unique


def is_apparent(adata: AnnData, terms: Sequence[pd.Series]) -> bool:
    """Whether these patients' outcomes chose one of these genes, or shaped a score under whatever name."""
    names = {str(term.name) for term in terms}
    for key, score in Score.all_in(adata).items():
        if score.params.get("apparent") and names & set(written_columns(adata, [key])):
            return True
    for fitted in FittedSignature.all_in(adata).values():
        model = fitted.signature.model
        if names & set(model.genes):
            return True
        if len(model.genes) and fitted.design is not None and model.genes.isin(adata.var_names).all():
            try:
                cohort = cohort_of(adata, fitted.design.of_genes(model.genes))
            except InputError:  # its columns or its layer are gone
                continue
            risk = pd.Series(model.risk(cohort.of_genes(model.genes)), cohort.obs.index)
            if any(_follows(term, risk) for term in terms):
                return True
    return False


def _follows(term: pd.Series, risk: pd.Series) -> bool:
    """Whether ``term`` is ``risk`` on another scale, or cut into groups."""
    both = pd.DataFrame({"term": term, "risk": risk}).dropna().sort_values("risk")
    codes, levels = pd.factorize(both["term"])
    if len(levels) < 2:
        return False
    if len(levels) <= len(both) / 5:
        return bool((np.diff(codes) >= 0).all())
    return both["term"].dtype.kind == "f" and abs(both.corr("spearman").iloc[0, 1]) > _SAME_ORDER
