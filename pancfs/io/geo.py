"""GEO's descriptions of samples: in a series matrix, or in GEOquery's saved ``pData``."""

import re
from collections.abc import Iterable
from itertools import pairwise

import pandas as pd

from pancfs.data.names import as_names, header_key
from pancfs.io.text import Layout

_NEXT_FACT = re.compile(r";(?=[^;:=]+[:=])")
_CHANNEL = re.compile(r"[:.]ch1$")


def geo_samples(layout: Layout) -> pd.DataFrame | None:
    """The titles and characteristics of the samples, if the file is a GEO series matrix."""
    lines = [row for row in layout.above if row and row[0].startswith("!Sample_")]
    accessions = next((row[1:] for row in lines if row[0] == "!Sample_geo_accession"), None)
    if accessions is None:
        return None
    samples: dict[str, dict[str, str]] = {accession: {} for accession in accessions}
    for field, *cells in lines:
        for facts, cell in zip(samples.values(), cells, strict=False):
            if field.startswith("!Sample_characteristics"):
                facts.update(_facts([cell]))
            elif field in ("!Sample_title", "!Sample_source_name_ch1"):
                facts[field.removeprefix("!Sample_").removesuffix("_ch1")] = cell
    return pd.DataFrame(list(samples.values()), pd.Index(list(samples), name="geo_accession"))


def unpack_characteristics(table: pd.DataFrame) -> pd.DataFrame:
    """A column for each fact in the ``characteristics_ch1`` columns, if there are any."""
    packed = [name for name in table if re.match(r"(sample_)?characteristics(_ch\d|_\d|$)", header_key(name))]
    rows = zip(*(as_names(table[name]) for name in packed), strict=True)
    facts = pd.DataFrame([_facts(row) for row in rows])
    if facts.empty:
        return table
    unpacked = set(map(header_key, facts.columns))
    copies = [name for name in table if header_key(_CHANNEL.sub("", name)) in unpacked]
    release = [
        name for name in table.filter(["status"]) if as_names(table[name]).str.startswith("Public").all()
    ]
    return pd.concat([table.drop(columns=[*packed, *copies, *release]), facts.set_axis(table.index)], axis=1)


def _facts(cells: Iterable[str]) -> dict[str, str]:
    """One cell may hold several facts, and one line different facts for different samples."""
    facts = {}
    for cell in cells:
        for fact in _split(cell):
            name, mark, value = _partition(fact)
            if mark and name.strip():
                facts[name.strip()] = value.strip().rstrip(";")
    return facts


def _split(cell: str) -> list[str]:
    """A semicolon in brackets, as in "status (0: alive; 1: dead): 1", parts nothing."""
    cuts = [-1, *(found.start() for found in _NEXT_FACT.finditer(_masked(cell))), len(cell)]
    return [cell[start + 1 : stop] for start, stop in pairwise(cuts)]


def _partition(fact: str) -> tuple[str, str, str]:
    masked = _masked(fact)
    at = masked.find(":" if ":" in masked else "=")
    return (fact, "", "") if at < 0 else (fact[:at], fact[at], fact[at + 1 :])


def _masked(text: str) -> str:
    return re.sub(r"\([^()]*\)", lambda brackets: "_" * len(brackets[0]), text)
