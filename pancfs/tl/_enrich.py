import os
from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from anndata import AnnData

from pancfs._utils.errors import InputError, some, warn
from pancfs.data.covariates import as_list
from pancfs.data.design import Mask, gene_mask
from pancfs.data.genes import match_genes
from pancfs.io.gene_sets import GO, Loader, Source, check_source
from pancfs.omics.enrichment import over_representation
from pancfs.results.kinds import Deg, Enrichment, KeyGenes, Ranking
from pancfs.results.storage import writable

TOP = 1000


def enrich(
    adata: AnnData,
    genes: str | Sequence[str] = "ranking",
    *,
    gene_sets: Source | Sequence[Source] = GO,
    n_top: int | None = None,
    universe: Sequence[str] | None = None,
    min_size: int = 10,
    max_size: int = 500,
    annotated_only: bool = False,
    kegg_url: str | None = None,
    mask_var: Mask | None = None,
    key_added: str = "enrich",
    copy: bool = False,
) -> AnnData | None:
    """Which gene sets hold more of the chosen genes than chance would give: the hypergeometric test.

    Parameters
    ----------
    adata
        Samples × genes.
    genes
        A list of genes, or the key of a stored result: a ranking (its top genes), "deg" or "key_genes".
    gene_sets
        One or more of "GO:BP", "GO:CC", "GO:MF", "KEGG" (downloaded once), "KEGG-2011" (offline, and that
        old), the path of a GMT file, and a mapping of names to genes. The last two need no R.
    n_top
        How many of a ranking's genes to take. By default 1,000, or a third of a ranking of under 3,000.
    universe
        The genes that could have been chosen. By default those that the stored result tested or, for a list,
        all of ``adata``'s.
    min_size, max_size
        Test the sets with this many genes within the universe.
    annotated_only
        Count only the genes that are in some set of the collection, as clusterProfiler does.
    kegg_url
        KEGG's REST service, or a mirror. By default ``$PANCFS_KEGG_URL``, or else KEGG's own.
    mask_var
        Keep the chosen genes and the universe to these: a boolean array, or such a column of ``var``.
    key_added
        Where the result goes in ``uns``.
    copy
        Return a changed copy, and leave ``adata`` as it is.

    Returns
    -------
    The copy, if ``copy``. Writes to ``uns[key_added]``:

    ``table``
        Each tested set, by ``source`` and p-value: ``ID``, ``Description``, ``GeneRatio``, ``BgRatio``,
        ``FoldEnrichment``, ``pvalue``, ``p.adjust`` (Benjamini–Hochberg within a source), ``geneID`` and
        ``Count``.
    ``genes``
        The chosen genes.

    Examples
    --------
    Are the planted genes common at the top of the ranking? With ``adata`` from the example of
    :func:`pancfs.tl.signature`:

    >>> planted = list(adata.var_names[adata.var["planted"]])
    >>> sets = {"planted": planted, "first forty": list(adata.var_names[:40])}
    >>> pf.tl.enrich(adata, gene_sets=sets, n_top=20)
    >>> pf.get.enrich(adata)
    """
    adata = writable(adata, copy=copy)
    if not 1 <= min_size <= max_size:
        raise InputError(f"min_size must be from 1 up to max_size, but they are {min_size} and {max_size}.")
    sources = [gene_sets] if isinstance(gene_sets, str | os.PathLike | Mapping) else list(gene_sets)
    labels = [check_source(source) for source in sources]
    if not labels or len(set(labels)) < len(labels):
        raise InputError(f"gene_sets needs one or more collections, named differently, not: {labels}.")
    origin = _stored(adata, genes) if isinstance(genes, str) else None
    names, tested = _chosen(adata, origin or genes, n_top)
    tested = pd.Index(tested if universe is None else as_list(universe)).astype(str).unique().sort_values()
    masked = adata.var_names[~gene_mask(adata, mask_var)]
    names, tested = names[~names.isin(masked)], tested[~tested.isin(masked)]
    chosen = match_genes(names, tested)
    if outside := list(names[chosen < 0]):
        warn(f"{len(outside):,} of the {len(names):,} genes are not in the universe: {some(outside)}.")
    chosen = pd.unique(chosen[chosen >= 0])
    if not 0 < len(chosen) < len(tested):
        raise InputError(
            f"Choose some, but not all, of the {len(tested):,} genes tested, not {len(chosen):,}."
        )

    loader, tables = Loader(tested, kegg_url), {}
    for label, source in zip(labels, sources, strict=True):
        collection = loader.load(source)
        found = over_representation(
            collection, tested, chosen, min_size=min_size, max_size=max_size, annotated_only=annotated_only
        )
        if found.empty:
            matched = len(np.setdiff1d(collection.genes, -1))
            raise InputError(
                f"No set of {label} has from {min_size} to {max_size} of the {len(tested):,} genes tested "
                f"({some(tested, 3)}); {matched:,} are in any set. Check the kind of gene name, or min_size."
            )
        tables[label] = found
    result = pd.concat(tables, names=["source"]).reset_index("source").reset_index(drop=True)
    params = {"genes": genes if isinstance(genes, str) else "list", "gene_sets": labels}
    sizes = {"n_genes": len(chosen), "n_universe": len(tested), "min_size": min_size, "max_size": max_size}
    Enrichment(
        design=origin.design if origin else None,
        fingerprint=origin.fingerprint if origin else None,
        params={**params, **sizes, "annotated_only": annotated_only},
        table=result,
        genes=list(tested[chosen]),
    ).store(adata, key_added)
    return adata if copy else None


def _stored(adata: AnnData, key: str) -> Ranking | Deg | KeyGenes:
    for kind in (Deg, KeyGenes, Ranking):
        if kind.is_in(adata, key):
            return kind.load(adata, key)
    if key in adata.uns:
        raise InputError(f"uns[{key!r}] is not a ranking, nor the result of pf.tl.deg or pf.tl.key_genes.")
    raise InputError(
        f"There is no result under uns[{key!r}]. Run pf.tl.select, pf.tl.signature or pf.tl.deg first."
    )


def _chosen(
    adata: AnnData, genes: Ranking | Deg | KeyGenes | Sequence[str], n_top: int | None
) -> tuple[pd.Index, pd.Index]:
    """The chosen genes, and those that they were chosen from."""
    if isinstance(genes, Ranking):
        if n_top is not None and n_top < 1:
            raise InputError(f"n_top must be at least 1, not {n_top}.")
        return genes.table.index[: n_top or min(TOP, len(genes.table) // 3)], genes.table.index
    if n_top is not None:
        raise InputError("n_top applies to a ranking only.")
    if isinstance(genes, Deg):
        return genes.choice().picked, genes.table.index
    if isinstance(genes, KeyGenes):
        return genes.table.index, Deg.load(adata, genes.params["deg_key"]).table.index
    return pd.Index(as_list(genes)).astype(str), adata.var_names
