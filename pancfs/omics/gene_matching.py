"""Finding genes in a table that names them in another way: by its own columns, then by org.Hs.eg.db."""

import warnings
from typing import TypeAlias

import numpy as np
import pandas as pd
from anndata import AnnData

from pancfs._utils.progress import log
from pancfs.data.gene_ids import ENSEMBL, ENTREZ, SYMBOLS, id_kind, known_names
from pancfs.data.gene_rows import merge_duplicates
from pancfs.data.genes import gene_keys, match_genes
from pancfs.data.normalization import dense, log_base
from pancfs.data.units import record_units, units_of

#: Genes' names, or a table by name whose columns may hold their other names.
Genes: TypeAlias = pd.Index | pd.DataFrame


def gene_owners(wanted: Genes, available: Genes, needed: pd.Index | None = None) -> np.ndarray:
    """For each available row, the position of the wanted gene that it measures, or -1.

    Several rows, such as probes, may measure one gene. A row that could be two wanted genes is neither.
    R starts only if a ``needed`` gene, by default any, is not found without it.
    """
    wanted, available = _table(wanted), _table(available)
    owners = np.full(len(available), -1)
    found = match_genes(wanted.index, available.index)
    owners[found[found >= 0]] = np.flatnonzero(found >= 0)
    if (found >= 0).all() or (owners >= 0).all():
        return owners
    kinds = {id_kind(wanted.index), id_kind(available.index)}
    if len(kinds) == 1 and SYMBOLS not in kinds and ((found >= 0).any() or kinds <= {ENSEMBL, ENTREZ}):
        return owners  # another ID of the same kind is another measurement
    plain = kinds == {SYMBOLS} and not any("ENS" in name for name in available.index[:1])
    if plain and needed is not None and needed.empty:
        return owners  # without R, symbols have no other names
    ours, theirs = known_names(wanted), known_names(available)
    single = id_kind(available.index) == SYMBOLS  # two spellings of one symbol may be two genes
    for column in ours:
        _claim(owners, gene_keys(pd.Index(ours[column])), gene_keys(pd.Index(theirs[column])), single)
    missing = wanted.index.delete(owners[owners >= 0])
    if needed is not None:
        missing = missing.intersection(needed)
    nameable = all((names != "").any(axis=None) for names in (ours.loc[missing], theirs[owners < 0]))
    if nameable:
        _claim(owners, _entrez_keys(ours), _entrez_keys(theirs), single)
    return owners


def _entrez_keys(names: pd.DataFrame) -> pd.Index:
    """Each gene's Entrez ID as far as R knows it, or else empty."""
    # Imported here, as most scoring needs no R.
    from pancfs import r
    from pancfs.omics.annotation import entrez_ids

    if not r.has("org.Hs.eg.db"):
        return pd.Index(names["entrez"])
    ids = entrez_ids(names)
    return pd.Index(np.where(ids < 0, "", ids.astype(str)), dtype=object)


def _table(genes: Genes) -> pd.DataFrame:
    return genes if isinstance(genes, pd.DataFrame) else pd.DataFrame(index=genes.astype(str))


def _claim(owners: np.ndarray, ours: pd.Index, theirs: pd.Index, single: bool) -> None:
    """Give the rows without an owner to the wanted genes without a row that have their key."""
    usable = (ours != "") & ~ours.duplicated(keep=False)
    usable[owners[owners >= 0]] = False
    free = owners < 0
    if single:
        free &= ~theirs.duplicated(keep=False)
    owners[free] = np.append(np.flatnonzero(usable), -1)[ours[usable].get_indexer(theirs[free])]


def find_genes(wanted: Genes, available: Genes) -> np.ndarray:
    """Each wanted gene's position in ``available``; -1 if it is absent or has several rows."""
    owners = gene_owners(wanted, available)
    rows = np.flatnonzero((owners >= 0) & ~pd.Index(owners).duplicated(keep=False))
    found = np.full(len(wanted), -1)
    found[owners[rows]] = rows
    return found


def spelled_as(listed: pd.Index, available: Genes) -> pd.Index:
    """A list of genes under the names of their rows in ``available``. An absent gene keeps its name."""
    names = _table(available).index
    owners = gene_owners(listed, available)
    direct = match_genes(listed, names) >= 0
    spelled = []
    for position, gene in enumerate(listed):
        rows = names[owners == position]
        spelled += [gene] if direct[position] or rows.empty else list(rows)
    return pd.Index(spelled, dtype=object)


def respelled(
    adata: AnnData, wanted: Genes, layer: str | None = None, *, needed: pd.Index | None = None
) -> AnnData:
    """``adata``, or one on the same values in which ``match_genes`` finds the wanted genes that it holds.

    Several rows of one wanted gene become one, by the rule of ``pf.read``.
    """
    genes = _table(wanted).index
    if adata.var_names.has_duplicates or genes.has_duplicates:
        return adata
    owners = gene_owners(wanted, adata.var, needed)
    direct = match_genes(genes, adata.var_names)
    changed = owners >= 0
    changed[direct[direct >= 0]] = False
    if not changed.any():
        return adata
    log.info("%s genes were matched through another of their names.", f"{len(set(owners[changed])):,}")
    names = pd.Index(np.where(owners >= 0, genes[owners], adata.var_names), dtype=object)
    layers = {name: layer for name, layer in adata.layers.items() if name is not None}  # None is X
    renamed = AnnData(adata.X, obs=adata.obs.copy(), var=adata.var.copy(), uns=dict(adata.uns), layers=layers)
    renamed.varm = {key: np.asarray(part) for key, part in adata.varm.items() if key.startswith("pancfs_")}
    renamed.var_names = names
    return _merged(renamed, layer) if names.has_duplicates else renamed


def _merged(adata: AnnData, layer: str | None) -> AnnData:
    values = dense(adata, layer)
    units = units_of(adata, values, layer)
    on_log2 = units != "log" or log_base(adata, values, layer) == 2
    adata.X = None
    adata.X, adata.varm = values, {}
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Variable names are not unique")
        merged, _ = merge_duplicates(adata, units)
    if layer is not None:
        merged.layers[layer] = merged.X
    if on_log2:
        record_units(merged, merged.X, units)
    return merged
