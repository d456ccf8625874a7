"""Clinical columns among the genes of one table: they go to ``obs``."""

import re
from itertools import pairwise

import numpy as np
import pandas as pd
from anndata import AnnData

from pancfs._utils.errors import InputError, some
from pancfs.data.endpoints import TIME_WORDS, words_of
from pancfs.data.flow import Step
from pancfs.data.genes import gene_keys
from pancfs.io.clinical import safe_names
from pancfs.io.clinical_names import are_clinical, could_be_clinical
from pancfs.io.features import subset
from pancfs.io.matrix import Matrix, refuse_text

_WORD = re.compile(r"^[A-Za-z][a-z]{3}|^[a-z]+_|[A-Za-z] [A-Za-z]")  # unlike a symbol or an accession
_SYMBOL = re.compile(r"[A-Z][A-Z0-9-]*\d[A-Z0-9.|-]*")
_WIDEST_GAP = 10  # columns between two clinical ones, for all to be one block


def split_clinical(
    adata: AnnData, matrix: Matrix, turned: bool, genes: pd.Index | None, source: str
) -> tuple[AnnData, list[Step]]:
    """``adata``, which is ``matrix`` with samples in rows, with only the genes left in ``X``."""
    names = adata.var_names
    words = matrix.words
    gene, sample = (words["row"], words["column"]) if turned else (words["column"], words["row"])
    text = np.bincount(gene.to_numpy(int), minlength=adata.n_vars)
    described = matrix.samples_in is None and bool(are_clinical(adata.obs.columns).any())  # by text columns
    clinical = _by_name(names, described=described)
    clinical[: matrix.facts] = True
    for position in np.flatnonzero(text > 2):
        clinical[position] |= np.isnan(adata.X[:, position]).all()

    doubtful = np.zeros(adata.n_vars, bool)
    if not matrix.facts and (clinical.any() or described):
        doubtful = _doubtful(names, clinical, text)
    if doubtful.any():
        if genes is None:
            raise InputError(
                f"{source} mixes clinical columns ({some([*names[clinical], *adata.obs.columns], 3)}) and "
                f"genes, and these could be either: {some(names[doubtful], 20)}. Name those that are "
                "genes with are_genes= (--are-genes), which may be 'none'; or give genes and clinical data "
                "in two tables."
            )
        clinical |= doubtful & ~gene_keys(names).isin(gene_keys(genes))
    refuse_text(words[~clinical[gene.to_numpy(int)]], source)
    if not clinical.any():
        return adata, []
    if clinical.all():
        raise InputError(f"{source} holds no genes, only clinical columns: {some(names)}.")

    facts = []
    for position in np.flatnonzero(clinical):
        cells = adata.X[:, position].astype(str)  # the shortest spelling: 0.1, not float32's 0.100000001
        if text[position]:
            cells = np.array([cell.removesuffix(".0") for cell in cells], object)
            cells[sample[gene == position]] = words["text"][gene == position]
        facts.append(pd.Series(cells if text[position] else cells.astype(float), adata.obs_names))
    obs = pd.concat([*(column for _, column in adata.obs.items()), *facts], axis=1)
    obs.columns = safe_names(pd.Index([*adata.obs.columns, *names[clinical]]))
    adata = subset(adata, np.ones(adata.n_obs, bool), ~clinical)
    adata.obs = obs
    return adata, [Step("genes", "a clinical column, not a gene", int(clinical.sum()), adata.n_vars)]


def _by_name(names: pd.Index, *, described: bool) -> np.ndarray:
    """A name such as ``time`` or ``T`` counts beside a clinical column, or as the only follow-up time."""
    clinical = are_clinical(names)
    if not clinical.any() and not described:
        return clinical
    timed = any(TIME_WORDS & set(words_of(name)) for name in names[clinical])
    ambiguous = [position for position, name in enumerate(names) if could_be_clinical(name)]
    for position in [*ambiguous, *reversed(ambiguous)]:
        beside = clinical[max(position - 1, 0) : position + 2].any() or (described and position == 0)
        clinical[position] = beside or (not timed and names[position].lower() in TIME_WORDS - {"m"})
    return clinical


def _doubtful(names: pd.Index, clinical: np.ndarray, text: np.ndarray) -> np.ndarray:
    """The other columns that stand among the clinical ones, or that adjoin them and are unlike the genes."""
    doubtful = np.zeros(len(names), bool)
    known = np.flatnonzero(clinical)
    for left, right in pairwise(known):
        if right - left <= _WIDEST_GAP:
            doubtful[left:right] = [_SYMBOL.fullmatch(name) is None for name in names[left:right]]
    unlike = np.array([_WORD.search(name) is not None for name in names])
    if unlike[~clinical].sum() > (~clinical).sum() / 2:  # the genes are spelled that way too
        unlike[:] = False
    unlike |= text > 2
    block = unlike | clinical | doubtful
    runs = np.cumsum(~block)
    adjoining = block & np.isin(runs, [0, *runs[known]])
    return adjoining & ~clinical
