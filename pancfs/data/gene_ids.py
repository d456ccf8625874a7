"""The kinds of gene ID, and the other names that a table gives each of its genes."""

import re

import numpy as np
import pandas as pd

from pancfs._utils.errors import some
from pancfs.data.names import as_names, columns_named

SYMBOLS, ENSEMBL, ENTREZ, PROBES = "gene symbols", "Ensembl IDs", "Entrez IDs", "probe IDs"
_ENSEMBL = r"ENS[A-Z]*G\d{11}"
_KINDS = {
    ENSEMBL: re.compile(rf"{_ENSEMBL}.*"),
    "transcript IDs": re.compile(r"(ENS[A-Z]*T\d{11}|[NX][MR]_\d+|uc\d{3}[a-z]{3}).*"),
    "methylation probe IDs": re.compile(r"cg\d+(_\w+)?"),
    # Affymetrix numbers its exon arrays' probe sets with seven or eight digits, which no human gene has.
    PROBES: re.compile(r".+_[as]t|(ILMN|A_\d\d|AFFX)[-_].+|\d{7,8}|TC\w+\.hg\.\d"),
    ENTREZ: re.compile(r"X?\d+"),
}
_NAMES_LOOKED_AT = 1000
SYMBOL_HEADERS = (
    *("symbol", "gene_symbol", "genesymbol", "hugo_symbol", "hgnc_symbol", "approved_symbol", "symbols"),
    *("gene_symbols", "external_gene_name", "gene_name", "genename", "gene_names", "feature_name", "hugo"),
    *("hgnc", "ilmn_gene", "gene", "name", "description"),
)
_ENTREZ_HEADERS = (
    *("entrez", "entrez_id", "entrezid", "entrez_gene_id", "entrezgene", "entrezgene_id", "entrez_gene"),
    *("ncbi_gene_id", "gene_id", "geneid"),
)
TYPE_HEADERS = (
    *("gene_type", "genetype", "gene_biotype", "biotype", "type_of_gene", "locus_group", "feature_biotype"),
)
#: Between the genes of a probe that has several.
SEVERAL = re.compile(r"\s*(?:///|[;,])\s*")
_NO_NAME = r"(?i:n/?a|nan|null|none|#n/a)|<NA>|[-.?]+"


def id_kind(names: pd.Index) -> str:
    """What most of the names are, such as "gene symbols", "Ensembl IDs", "Entrez IDs" or "probe IDs"."""
    looked_at = [str(name).partition("|")[0] for name in names[:: 1 + len(names) // _NAMES_LOOKED_AT]]
    for kind, pattern in _KINDS.items():
        if 2 * sum(pattern.fullmatch(name) is not None for name in looked_at) > len(looked_at):
            return kind
    return SYMBOLS


def differing_kinds(wanted: pd.Index, available: pd.Index) -> str:
    """Sentences for an error about genes that do not match; empty if their IDs are of one kind."""
    ours, theirs = id_kind(wanted), id_kind(available)
    if ours == theirs:
        return ""
    return (
        f" The kinds of gene ID differ: {ours} ({some(wanted[:3])}) against {theirs} "
        f"({some(available[:3])}). Give a table of the IDs and their symbols with pf.read(..., gene_map=) or "
        "--gene-map."
    )


def cells_of(column: pd.Series) -> pd.Series:
    """A column of names as text, empty where it has none."""
    cells = pd.Series(as_names(column), column.index, dtype=object)
    return cells.mask(cells.str.fullmatch(_NO_NAME).astype(bool), "")


def hold_symbols(cells: pd.Series) -> bool:
    """Whether most cells are gene symbols or lists of them, and not IDs, titles or a few repeated labels."""
    named = pd.Index([SEVERAL.split(cell)[0] for cell in cells if cell], dtype=object)
    if named.empty or 20 * named.nunique() < len(named):
        return False
    return id_kind(named) == SYMBOLS and named.str.contains(" ").mean() < 0.5


def symbol_column(table: pd.DataFrame) -> str | None:
    return next(
        (name for name in columns_named(table, SYMBOL_HEADERS) if hold_symbols(cells_of(table[name]))), None
    )


def known_names(var: pd.DataFrame) -> pd.DataFrame:
    """Each gene's ``ensembl``, ``entrez`` and ``symbol``, from its own name and from ``var``; or else ""."""
    names = pd.Series(var.index.astype(str), var.index, dtype=object)
    kind = id_kind(var.index)
    ensembl = names.str.extract(f"({_ENSEMBL})", expand=False)
    entrez = names.str.extract(r"^X?(\d{1,12})\b" if kind == ENTREZ else r"(?:^|\|)(\d{1,12})$", expand=False)
    entrez = entrez.where(np.full(len(var), kind != PROBES))
    if kind == SYMBOLS:
        symbol = names.str.replace(rf"\|.*|[_: ]*\(?{_ENSEMBL}.*", "", regex=True)
    else:
        symbol = names.str.extract(rf"(?:\||^{_ENSEMBL}[.\d]*[_: ])([A-Za-z][^|]*)$", expand=False)
        if column := symbol_column(var):
            symbol = symbol.where(symbol.notna(), cells_of(var[column]))
    for column in var.select_dtypes(exclude=["number", "bool"]):
        if id_kind(pd.Index(var[column][var[column].notna() & (var[column] != "")])) == ENSEMBL:
            ensembl = ensembl.where(
                ensembl.notna(), cells_of(var[column]).str.extract(rf"^({_ENSEMBL})[.\d]*$", expand=False)
            )
    for column in columns_named(var, _ENTREZ_HEADERS):
        entrez = entrez.where(
            entrez.notna(), cells_of(var[column]).str.extract(r"^([1-9]\d{0,11})$", expand=False)
        )
    symbol = cells_of(symbol).map(only_gene)
    return pd.DataFrame({"ensembl": cells_of(ensembl), "entrez": cells_of(entrez), "symbol": symbol})


def only_gene(cell: str) -> str:
    """The gene of a list such as "A /// A", or "" if it names several."""
    genes = set(SEVERAL.split(cell))
    return genes.pop() if len(genes) == 1 else ""
