"""Probe annotation: each probe's genes and regions, from any of the usual tables."""

import re
from collections.abc import Callable

import numpy as np
import pandas as pd

from pancfs._utils.errors import InputError, some
from pancfs.data.names import columns_named, header_key

#: Each field, with its headers in Illumina's manifests, ChAMP, Xena's probeMap and Zhou's manifests.
HEADERS = {
    "probe": (
        "probe",
        "ilmnid",
        "probe_id",
        "probeid",
        "id",
        "id_ref",
        "name",
        "cpg",
        "composite_element_ref",
    ),
    "gene": ("gene", "ucsc_refgene_name", "genes", "gene_symbol", "gene_name", "symbol", "genesuniq"),
    "feature": ("feature", "ucsc_refgene_group", "region"),
    "chromosome": ("chromosome", "chr", "chrom", "cpg_chrm"),
    "masked": ("masked", "mask_general", "m_general"),
}
PROMOTER = ("tss1500", "tss200", "5_utr", "5utr", "1stexon", "exon_1")
_NO_NAME = ("", ".", "-", "NA", "nan")


def annotate(probes: pd.Index, table: pd.DataFrame, *, strict: bool = True) -> pd.DataFrame:
    """The fields that ``table`` has, in the order of ``probes``. Several genes are joined by semicolons.

    A ``strict`` table is one that the user gave as annotation: it must name genes for some of the probes.
    """
    found = {field: names[0] for field, keys in HEADERS.items() if (names := columns_named(table, keys))}
    ids = table[found.pop("probe")] if "probe" in found else table.index
    if not strict or table.index.isin(probes).sum() > ids.isin(probes).sum():
        ids = table.index
    if strict and "gene" not in found:
        raise InputError(f"The annotation has no column 'gene' or 'UCSC_RefGene_Name': {some(table, 12)}.")
    if strict and not ids.isin(probes).any():
        raise InputError(
            f"The annotation's probes ({some(ids[:3])}) are not the data's ({some(probes[:3])})."
        )
    fields = pd.DataFrame(
        {field: _each(table[name], _joined) for field, name in found.items()}, pd.Index(ids)
    )
    if fields.index.has_duplicates:  # a row for each probe and gene
        repeated = fields.index.duplicated(keep=False)
        merged = fields[repeated].groupby(level=0).agg(lambda cells: ";".join(cells))
        fields = pd.concat([fields[~repeated], merged])
    return fields.reindex(probes, fill_value="")


def _each(values: pd.Series, function: Callable[[str], object]) -> np.ndarray:
    """``function`` of every cell, computed once for each distinct one. A missing cell is ``""``."""
    codes, labels = pd.factorize(values)
    return np.array([*(function(str(label)) for label in labels), function("")], dtype=object)[codes]


def _joined(cell: str) -> str:
    return "" if cell.strip() in _NO_NAME else re.sub(r"\s*[;,]\s*", ";", cell.strip())


def doubtful(annotation: pd.DataFrame) -> dict[str, np.ndarray]:
    """ChAMP's default reasons to drop a probe, as far as the annotation tells, with the probes of each."""
    reasons = {
        "not a CpG probe": np.array(
            [bool(re.match(r"ch\.|rs\d|nv-|ctl_", name)) for name in annotation.index]
        )
    }
    if "chromosome" in annotation:
        sex = _each(
            annotation["chromosome"], lambda cell: bool(re.match(r"(chr)?[XY]\b", cell, re.IGNORECASE))
        )
        reasons["on chromosome X or Y"] = sex.astype(bool)
    if "masked" in annotation:
        masked = _each(annotation["masked"], lambda cell: cell.lower().startswith(("true", "1")))
        reasons["masked for a SNP or for mapping to several places"] = masked.astype(bool)
    return reasons


def probe_genes(annotation: pd.DataFrame) -> pd.DataFrame:
    """A row for each probe and gene: ``probe``, ``gene``, and whether it is in that gene's ``promoter``."""
    features = annotation["feature"] if "feature" in annotation else [""] * len(annotation)
    links = []
    for probe, genes, regions in zip(annotation.index, annotation["gene"], features, strict=True):
        names, places = genes.split(";"), regions.split(";")
        if len(places) != len(names):  # one region stands for all genes; any other number can't be paired
            places = [places[0] if len(set(places)) == 1 else ""] * len(names)
        pairs = zip(names, places, strict=True)
        links += [
            (probe, name, header_key(place) in PROMOTER) for name, place in pairs if name not in _NO_NAME
        ]
    table = pd.DataFrame(links, columns=["probe", "gene", "promoter"]).astype({"promoter": bool})
    return table.groupby(["probe", "gene"], as_index=False, sort=False)["promoter"].max()
