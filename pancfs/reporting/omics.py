"""Differential expression and methylation, key genes, wavelet bases and enrichment."""

from collections.abc import Callable

import pandas as pd

from pancfs import pl
from pancfs.reporting.blocks import Blocks, Table, Text
from pancfs.reporting.drawing import draw, plots
from pancfs.reporting.results import Results
from pancfs.reporting.wording import count, number, p_value
from pancfs.results.kinds import (
    Differential,
)
from pancfs.results.storage import Parts
from pancfs.results.validation import Interval

TOP = 10
_COLUMNS: dict[str, tuple[str, Callable[..., str]]] = {
    "gene": ("Gene", lambda name: "" if pd.isna(name) else str(name)),
    "log2fc": ("log2 fold change", lambda value: number(value, "+.2f")),
    "padj": ("Adjusted p", p_value),
    "n_dmps": ("DMPs", str),
    "probe": ("Strongest probe", str),
    "delta_beta": ("Δβ", lambda value: number(value, "+.2f")),
}


def deg(results: Results) -> Blocks:
    if results.deg:
        yield from _differential(results, results.deg, "Gene", "log2fc")


def dmp(results: Results) -> Blocks:
    if results.dmp:
        yield from _differential(results, results.dmp, "Probe", "delta_beta")


def dmp_params(results: Results) -> Parts:
    """The settings of the methylation test, whether it was run on these data or on their companion."""
    if results.dmp:
        return results.dmp.params
    return results.key_genes.params.get("dmp", {}) if results.key_genes else {}


def criteria(params: Parts) -> str:
    """What made a gene a DEG, or a probe a DMP."""
    effect = "log2fc" if "min_log2fc" in params else "delta_beta"
    return (
        f"{params['group']} against {params['reference']} by {params['engine']} {params['version']}, "
        f"|{_COLUMNS[effect][0]}| > {params[f'min_{effect}']:g} and adjusted p < {params['alpha']:g}"
    )


def _differential(results: Results, result: Differential, noun: str, effect: str) -> Blocks:
    table = result.table
    found = table[table["significant"]]
    yield Text(
        f"Of {count(len(table), noun.lower())} tested, {(found[effect] > 0).sum():,} are higher and "
        f"{(found[effect] < 0).sum():,} lower ({criteria(result.params)})."
    )
    yield from plots(
        [draw(pl.volcano, results.adata, f"Volcano plot of the {noun.lower()}s", key=result.kind)]
    )
    yield from _top(found, noun)


def _top(table: pd.DataFrame, noun: str) -> Blocks:
    columns = [name for name in _COLUMNS if name in table]
    rows = [
        [str(name), *(_COLUMNS[field][1](row[field]) for field in columns)]
        for name, row in table.head(TOP).astype(object).iterrows()
    ]
    if rows:
        caption = f"The first {len(rows)} of {len(table):,}."
        yield Table([noun, *(_COLUMNS[field][0] for field in columns)], rows, caption)


def key_genes(results: Results) -> Blocks:
    if not results.key_genes:
        return
    params = results.key_genes.params
    if params["methylation"]:
        yield Text(
            "A key gene is differentially expressed (a DEG) and carries a differentially methylated probe "
            f"(a DMP){' in its promoter' if params['promoter_only'] else ''}: {criteria(params['dmp'])}."
        )
    else:
        yield Text("There was no methylation, so every differentially expressed gene (DEG) is a key gene.")
    counts = results.key_genes.counts
    yield Table(["Step", "Count"], [[step, f"{size:,}"] for step, size in counts.to_numpy()])
    if params["methylation"]:
        yield from plots([draw(pl.overlap, results.adata, "The overlap of DEGs and genes with a DMP")])
        yield from _top(results.key_genes.table, "Gene")


def bases(results: Results) -> Blocks:
    if results.ranking is None or "bases" not in (result := results.ranking.details):
        return
    table = result["bases"].sort_values(["held_out_c", "n_genes"], ascending=[False, True])
    tied = (table["held_out_c"].round(10) == round(table["held_out_c"].max(), 10)).sum() - 1
    yield Text(
        f"Of {len(table)} bases, {result['wavelet']} did best on {count(result['n_held_out'], 'patient')} "
        f"set aside for the comparison{f', tied with {tied} more' if tied else ''}. The best of so many is "
        "flattered by luck, so its C here is no estimate for new patients: only a validation gives that."
    )
    yield from plots([draw(pl.basis_comparison, results.adata, "Each wavelet basis's C, AUC and size")])
    rows = []
    for basis in table.itertuples():
        half = 1.96 * basis.held_out_c_se
        c = Interval(basis.held_out_c, max(basis.held_out_c - half, 0), min(basis.held_out_c + half, 1))
        same = f"as {basis.same_as}" if basis.same_as != basis.Index else ""
        rows.append(
            [
                basis.Index,
                f"{c}",
                *map(number, (basis.apparent_auc_3y, basis.apparent_auc_5y)),
                str(basis.n_genes),
                same,
            ]
        )
    columns = ["Basis", "C, set aside", "Apparent AUC, 3 years", "Apparent AUC, 5 years", "Genes", ""]
    yield Table(columns, rows)
    for name, reason in result["withheld"].items():
        yield Text(f"The AUC at {name[-2]} years is withheld: {reason}.", "note")


def enrich(results: Results) -> Blocks:
    if not results.enrich:
        return
    table, params = results.enrich.table, results.enrich.params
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
