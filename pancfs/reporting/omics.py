"""Differential expression and methylation, key genes, wavelet bases and enrichment."""

from typing import Any

import pandas as pd

from pancfs import pl
from pancfs.pl._validated import Interval
from pancfs.reporting.blocks import Blocks, Table, Text
from pancfs.reporting.drawing import draw, plots
from pancfs.reporting.results import Results
from pancfs.reporting.wording import count, number, p_value

TOP = 10
_COLUMNS: dict[str, tuple[str, Any]] = {
    "gene": ("Gene", lambda name: "" if pd.isna(name) else str(name)),
    "log2fc": ("log2 fold change", lambda value: number(value, "+.2f")),
    "padj": ("Adjusted p", p_value),
    "n_dmps": ("DMPs", str),
    "probe": ("Strongest probe", str),
    "delta_beta": ("Δβ", lambda value: number(value, "+.2f")),
}


def deg(results: Results) -> Blocks:
    if results.has("deg"):
        yield from _differential(results, "deg", "Gene", "log2fc")


def dmp(results: Results) -> Blocks:
    if results.has("dmp"):
        yield from _differential(results, "dmp", "Probe", "delta_beta")


def criteria(params: dict[str, Any]) -> str:
    """What made a gene a DEG, or a probe a DMP."""
    effect = "log2fc" if "min_log2fc" in params else "delta_beta"
    return (
        f"{params['group']} against {params['reference']} by {params['engine']} {params['version']}, "
        f"|{_COLUMNS[effect][0]}| > {params[f'min_{effect}']:g} and adjusted p < {params['alpha']:g}"
    )


def _differential(results: Results, key: str, noun: str, effect: str) -> Blocks:
    table = results.adata.uns[key]["table"]
    found = table[table["significant"]]
    yield Text(
        f"Of {count(len(table), noun.lower())} tested, {(found[effect] > 0).sum():,} are higher and "
        f"{(found[effect] < 0).sum():,} lower ({criteria(results.params_of(key))})."
    )
    yield from plots([draw(pl.volcano, results.adata, f"Volcano plot of the {noun.lower()}s", key=key)])
    yield from _top(found, noun)


def _top(table: pd.DataFrame, noun: str) -> Blocks:
    columns = [name for name in _COLUMNS if name in table]
    rows = [
        [str(name), *(_COLUMNS[it][1](row[it]) for it in columns)]
        for name, row in table.head(TOP).astype(object).iterrows()
    ]
    if rows:
        caption = f"The first {len(rows)} of {len(table):,}."
        yield Table([noun, *(_COLUMNS[it][0] for it in columns)], rows, caption)


def key_genes(results: Results) -> Blocks:
    if not results.has("key_genes"):
        return
    params = results.params_of("key_genes")
    if params["methylation"]:
        yield Text(
            "A key gene is differentially expressed (a DEG) and carries a differentially methylated probe "
            f"(a DMP){' in its promoter' * bool(params['promoter_only'])}: {criteria(params['dmp'])}."
        )
    else:
        yield Text("There was no methylation, so every differentially expressed gene (DEG) is a key gene.")
    counts = results.table("key_genes", "counts")
    yield Table(["Step", "Count"], [[step, f"{size:,}"] for step, size in counts.to_numpy()])
    if params["methylation"]:
        yield from plots([draw(pl.overlap, results.adata, "The overlap of DEGs and genes with a DMP")])
        yield from _top(results.table("key_genes"), "Gene")


def bases(results: Results) -> Blocks:
    if results.ranking is None or "bases" not in (result := results.adata.uns["ranking"]):
        return
    table = results.table("ranking", "bases").sort_values(["held_out_c", "n_genes"], ascending=[False, True])
    tied = (table["held_out_c"].round(10) == round(table["held_out_c"].max(), 10)).sum() - 1
    yield Text(
        f"Of {len(table)} bases, {result['wavelet']} did best on {count(result['n_held_out'], 'patient')} "
        f"set aside for the comparison{f', tied with {tied} more' * bool(tied)}. The best of so many is "
        "flattered by luck, so its C here is no estimate for new patients: only a validation gives that."
    )
    yield from plots([draw(pl.basis_comparison, results.adata, "Each wavelet basis's C, AUC and size")])
    rows = []
    for it in table.itertuples():
        half = 1.96 * it.held_out_c_se
        c = Interval(it.held_out_c, max(it.held_out_c - half, 0), min(it.held_out_c + half, 1))
        same = f"as {it.same_as}" * (it.same_as != it.Index)
        rows.append(
            [it.Index, f"{c}", *map(number, (it.apparent_auc_3y, it.apparent_auc_5y)), str(it.n_genes), same]
        )
    columns = ["Basis", "C, set aside", "Apparent AUC, 3 years", "Apparent AUC, 5 years", "Genes", ""]
    yield Table(columns, rows)
    for name, reason in result["withheld"].items():
        yield Text(f"The AUC at {name[-2]} years is withheld: {reason}.", "note")


def enrich(results: Results) -> Blocks:
    if not results.has("enrich"):
        return
    table, params = results.table("enrich"), results.params_of("enrich")
    found = table[table["p.adjust"] < 0.05].sort_values("p.adjust", kind="stable")
    yield Text(
        f"Of {count(len(table), 'gene set')} tested, {len(found):,} hold more of the "
        f"{count(params['n_genes'], 'chosen gene')} than chance would give (adjusted p < 0.05). Genes of one "
        "set often rise and fall together, which makes these p-values too small."
    )
    yield from plots([draw(pl.enrich, results.adata, "The most enriched gene sets")])
    columns = ["Description", "source", "GeneRatio", "FoldEnrichment", "p.adjust"]
    rows = [
        [*texts, number(fold, ".1f"), p_value(p)] for *texts, fold, p in found[columns].head(TOP).to_numpy()
    ]
    if rows:
        yield Table(["Gene set", "Collection", "Genes", "Fold", "Adjusted p"], rows, prose=[0])
