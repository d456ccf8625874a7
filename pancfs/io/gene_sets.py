"""Collections of gene sets, matched to a universe of genes: GO, KEGG, GMT files and mappings."""

import os
from collections.abc import Iterable, Mapping
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd
import pooch

from pancfs import r
from pancfs._utils.errors import InputError, PancfsError, some
from pancfs._utils.files import PathLike
from pancfs.data.gene_ids import known_names
from pancfs.data.genes import gene_keys
from pancfs.datasets._download import fetch
from pancfs.io.text import open_text
from pancfs.omics.annotation import annotation_table, entrez_ids
from pancfs.omics.enrichment import GeneSets

Source = PathLike | Mapping[str, Iterable[str]]

GO = ("GO:BP", "GO:CC", "GO:MF")
#: The built-in collections, with the R packages that each needs.
BUILT_IN = {
    **dict.fromkeys(GO, ("org.Hs.eg.db", "GO.db")),
    "KEGG": ("org.Hs.eg.db",),
    "KEGG-2011": ("org.Hs.eg.db",),
}
KEGG_URL = "https://rest.kegg.jp"


def check_source(source: Source) -> str:
    """The collection's label, if it can be loaded."""
    if isinstance(source, Mapping):
        return "custom"
    if isinstance(source, str) and source in BUILT_IN:
        r.require(*BUILT_IN[source], purpose=f"Enrichment in {source}")
        return source
    if not isinstance(source, str | os.PathLike) or not Path(source).expanduser().is_file():
        raise InputError(f"{source} is neither a GMT file nor one of: {some(BUILT_IN)}.")
    return Path(source).name.removesuffix(".gz").removesuffix(".gmt")


class Loader:
    """Loads collections for one universe of genes."""

    def __init__(self, universe: pd.Index, kegg_url: str | None = None) -> None:
        self.universe = universe
        self.kegg_url = (kegg_url or os.environ.get("PANCFS_KEGG_URL") or KEGG_URL).rstrip("/")

    def load(self, source: Source) -> GeneSets:
        if isinstance(source, Mapping):
            return self._named(source)
        if source == "KEGG":
            return self._kegg()
        if source == "KEGG-2011":
            found = annotation_table("kegg_2011_sets")
            ids = [f"hsa{number}" for number in found["id"]]
            descriptions = pd.Series([f"{name} (KEGG map of 2011)" for name in ids], ids)
        elif source in GO:
            found = annotation_table("go_sets", ontology=str(source)[-2:])
            descriptions = pd.Series(found["description"], found["id"]).fillna("(no longer in GO.db)")
        else:
            return self._named(read_gmt(Path(source).expanduser()))
        return GeneSets(descriptions, found["set"] - 1, self._of_entrez(found["entrez"]))

    def _named(self, sets: Mapping[str, Iterable[str]]) -> GeneSets:
        members = [[genes] if isinstance(genes, str) else list(map(str, genes)) for genes in sets.values()]
        codes, names = pd.factorize(pd.Index([gene for genes in members for gene in genes], dtype=object))
        # By key, as a collection may spell one gene in two ways.
        keys = gene_keys(self.universe)
        by_key = pd.Series(np.arange(len(keys)), keys)[~keys.duplicated()]
        exact = self.universe.get_indexer(names)
        positions = np.where(exact >= 0, exact, by_key.reindex(gene_keys(names), fill_value=-1))
        ids = list(map(str, sets))
        owners = np.repeat(np.arange(len(ids)), list(map(len, members)))
        return GeneSets(pd.Series(ids, ids, dtype=object), owners, positions[codes])

    def _kegg(self) -> GeneSets:
        pathways, links = self._kegg_table("list/pathway/hsa"), self._kegg_table("link/pathway/hsa")
        names = pathways[1].str.removesuffix(" - Homo sapiens (human)").set_axis(pathways[0])
        sets = names.index.get_indexer(links[1])
        entrez = pd.to_numeric(links[0].str.removeprefix("hsa:"), errors="coerce").to_numpy()
        return GeneSets(names, sets[sets >= 0], self._of_entrez(entrez[sets >= 0]))

    def _kegg_table(self, request: str) -> pd.DataFrame:
        folder = Path(os.environ.get("PANCFS_CACHE") or pooch.os_cache("pancfs")).expanduser() / "kegg"
        try:
            path = fetch(f"{self.kegg_url}/{request}", folder)
        except PancfsError as error:
            raise PancfsError(
                f"KEGG could not be fetched from {self.kegg_url}: {error.__cause__}. Offline, use a GMT "
                "file, or 'KEGG-2011' for the map of that year."
            ) from error
        return pd.read_csv(path, sep="\t", header=None, dtype=str).replace("^path:", "", regex=True)

    def _of_entrez(self, entrez: np.ndarray) -> np.ndarray:
        return self._positions.reindex(entrez, fill_value=-1).to_numpy()

    @cached_property
    def _positions(self) -> pd.Series:
        """Positions in the universe, by Entrez ID. A name may be that ID, a symbol, Ensembl's or an alias."""
        entrez = entrez_ids(known_names(pd.DataFrame(index=self.universe)))
        positions = pd.Series(np.arange(len(entrez)), entrez)
        return positions[~positions.index.duplicated() & (entrez >= 0)]


def read_gmt(path: Path) -> dict[str, list[str]]:
    """Each line holds a set's name, a note, and its genes, between tabs."""
    sets: dict[str, list[str]] = {}
    with open_text(path) as text:
        for line in filter(str.strip, text):
            name, *rest = (cell.strip() for cell in line.split("\t"))
            sets.setdefault(name, []).extend(filter(None, rest[1:]))
    if not any(sets.values()):
        raise InputError(f"{path} is no GMT file: each line needs a name, a note and genes, between tabs.")
    return sets
