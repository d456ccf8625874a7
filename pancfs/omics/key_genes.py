"""Key genes: the differentially expressed genes that carry a differentially methylated probe."""

import pandas as pd

from pancfs._utils.errors import InputError, some
from pancfs.data.genes import gene_keys
from pancfs.omics.probes import probe_genes


def overlap(
    degs: pd.DataFrame, dmps: pd.DataFrame | None, *, promoter_only: bool
) -> tuple[pd.DataFrame, dict[str, int]]:
    """The key genes, from all tested genes and all tested, annotated probes; and the count at each step."""
    table = degs.loc[degs["significant"], ["log2fc", "padj"]]
    counts = {"genes tested": len(degs), "DEGs": len(table)}
    hint = ""
    if dmps is not None:
        hits = dmps[dmps["significant"]]
        links = probe_genes(hits)
        counts |= {"probes tested": len(dmps), "DMPs": len(hits), "DMPs in a gene": links["probe"].nunique()}
        if promoter_only:
            links = links[links["promoter"]]
            counts["DMPs in a promoter"] = links["probe"].nunique()
        links = links.assign(key=gene_keys(pd.Index(links["gene"]))).drop_duplicates(["probe", "key"])
        links["delta_beta"] = hits["delta_beta"].reindex(links["probe"]).to_numpy()
        strongest = links.sort_values("delta_beta", key=abs, ascending=False, kind="stable").groupby("key")
        carried = strongest[["probe", "delta_beta"]].first().assign(n_dmps=strongest.size())
        counts["genes with a DMP"] = len(carried)
        counts["tested genes with a DMP"] = int(gene_keys(degs.index).isin(carried.index).sum())
        if len(carried) and not counts["tested genes with a DMP"]:
            hint = (
                f" Do both name genes alike? Probes: {some(links['gene'], 3)}. Genes: {some(degs.index, 3)}."
            )
        keys = gene_keys(table.index)
        found = keys.isin(carried.index)
        table = table[found].join(carried.loc[keys[found]].set_axis(table.index[found]))
    counts["key genes"] = len(table)
    if table.empty:
        steps = "; ".join(f"{count:,} {step}" for step, count in counts.items())
        raise InputError(f"No key gene is left: {steps}.{hint or ' Loosen the step that leaves too few.'}")
    return table, counts
