"""Kaplan–Meier cut-off scans: of the top genes in other cohorts, and in the report's own."""

from collections.abc import Iterator

import pandas as pd
from anndata import AnnData

from pancfs import pl
from pancfs.data.genes import match_genes
from pancfs.reporting.blocks import Answer, Blocks, Table, Text
from pancfs.reporting.drawing import draw, plots
from pancfs.reporting.results import Results
from pancfs.reporting.wording import count, listed, number, p_value
from pancfs.results.kinds import KmScan

ALPHA, MOST_ROWS, MOST_PANELS = 0.05, 25, 10
_SEARCH = (
    "Each gene is split at the cut-off that separates survival best. That search makes the plain log-rank p "
    "far too small, so read the corrected p, and the FDR across genes."
)


def answers(results: Results) -> Iterator[Answer]:
    for name, other in results.external.items():
        scan = results.scans[name]
        question, scanned = f"Do the genes go with {scan.endpoint} in {name}?", scan.table
        hits, plain = (int((scanned[p] < ALPHA).sum()) for p in ("pvalue", "pvalue_uncorrected"))
        found, random = f"{hits:,} of {len(scanned):,} significant", _random(scan)
        if random is None:
            yield Answer(question, "untested", found, "No random genes were scanned to compare with.")
            continue
        expected = len(scanned) * random["corrected"]
        detail = (
            f"{random['corrected']:.0%} of random genes are significant too. Without correcting for the "
            f"search for a cut-off, {plain:,} of {len(scanned):,} would be, and {random['uncorrected']:.0%} "
            "of random genes."
        )
        if results.ranking is not None and not _are_top(scan, other, results.ranking.table):
            detail += " These are not the ranking's top genes."
        # A list's genes are correlated, so no test of the count would hold, and the answer is never "yes".
        if hits > expected:
            detail += " Genes that rise and fall together are not separate evidence."
            yield Answer(question, "unclear", f"{found}, against {expected:.1f} for random genes", detail)
        else:
            yield Answer(question, "no", f"{found}: no more than random genes ({expected:.1f})", detail)


def external(results: Results) -> Blocks:
    if results.external:
        yield Text(_SEARCH)
    for name, other in results.external.items():
        yield Text(f"{name} (simulated)" if name in results.simulated else name, "heading")
        yield from _scan(results, results.scans[name], other, MOST_PANELS)


def own(results: Results) -> Blocks:
    if results.km_scan:
        yield Text(f"{_SEARCH} For genes chosen by these same patients' survival, even those are apparent.")
        yield from _scan(results, results.km_scan, results.adata, 6)


def _are_top(scan: KmScan, adata: AnnData, ranking: pd.DataFrame) -> bool:
    """Whether the scanned genes are the best ranked of those that the cohort measures."""
    columns = match_genes(ranking.index, adata.var_names)
    best = adata.var_names[columns[columns >= 0]][: len(scan.table) + len(scan.untestable)]
    return bool(scan.table.index.isin(best).all())


def _random(scan: KmScan) -> pd.Series | None:
    rates = scan.rates
    return rates.loc["random"] if rates is not None and rates.loc["random", "n_genes"] else None


def _scan(results: Results, scan: KmScan, adata: AnnData, most_panels: int) -> Blocks:
    scanned, ranking = scan.table, results.ranking
    if scan.rates is not None and _random(scan) is not None:
        names = {"list": "These genes", "random": "Random genes"}
        rows = [
            [
                names[name],
                f"{size:,}",
                *(f"{round(share * size):,} ({share:.0%})" for share in (corrected, plain)),
            ]
            for name, size, plain, corrected in scan.rates.itertuples()
        ]
        yield Table(["", "Scanned", "Corrected p < 0.05", "Uncorrected p < 0.05"], rows)
    shown = scanned.head(MOST_ROWS)
    ranks = match_genes(shown.index, pd.Index([]) if ranking is None else ranking.table.index) + 1
    yield Table(
        ["Gene", "Rank", "High group does", "Corrected p", "FDR", "Uncorrected p", "Cut-off", "Low / high"],
        [
            [
                str(row.Index),
                f"{rank:,}" if rank else "–",
                "worse" if row.direction > 0 else "better",
                *map(p_value, (row.pvalue, row.padj, row.pvalue_uncorrected)),
                number(row.cutoff, ".3g"),
                f"{row.n_low:,} / {row.n_high:,}",
            ]
            for row, rank in zip(shown.itertuples(), ranks, strict=True)
        ],
        f"{len(shown)} of {count(len(scanned), 'gene')} scanned, by corrected p.",
        muted=[5],
    )
    if len(scan.absent):
        yield Text(f"Not measured in this cohort: {listed(scan.absent)}.", "note")
    alt = "Apparent Kaplan–Meier curves of each gene at its best cut-off"
    yield from plots([draw(pl.km_scan, adata, alt, n_genes=most_panels)])
