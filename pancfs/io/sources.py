"""What is known about each source of files. A further source is one more entry in ``SOURCES``."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from pancfs.data.names import header_key
from pancfs.data.units import Units

Shape = Literal["matrix", "one sample", "long", "two headers", "gct", "clinical"]


@dataclass(frozen=True)
class Source:
    """One kind of file.

    Attributes
    ----------
    columns, first_line
        What gives it away: header keys that are all there, or a pattern for the start of the file.
    values, units
        Where it measures a gene in several ways: the ones to take, best first, and their units if fixed.
    suffixes
        How the files' names end, best first, where there is a file for each sample.
    """

    name: str
    shape: Shape
    columns: tuple[str, ...] = ()
    first_line: str | None = None
    values: tuple[str, ...] = ()
    units: Units | None = None
    suffixes: tuple[str, ...] = ()


def _quantifier(name: str, columns: tuple[str, ...], suffixes: tuple[str, ...]) -> Source:
    return Source(name, "one sample", (*columns, "tpm"), values=("tpm",), units="linear", suffixes=suffixes)


STAR = Source("GDC", "one sample", ("gene_id", "gene_name", "unstranded"), values=("unstranded",))
SOURCES = (
    STAR,
    _quantifier("salmon", ("numreads",), ("quant.genes.sf", "quant.sf", ".sf")),
    _quantifier("RSEM", ("expected_count",), ("genes.results", "isoforms.results", ".results")),
    _quantifier("kallisto", ("est_counts",), ("abundance.tsv",)),
    Source("ICGC", "long", ("icgc_donor_id", "gene_id"), values=("raw_read_count", "normalized_read_count")),
    Source(
        "Firehose",
        "two headers",
        ("hybridization_ref",),
        values=("normalized_count", "raw_count", "raw_counts", "beta_value"),
    ),
    Source("GCT", "gct", first_line=r"#1\.[23]$"),
    Source("GEO", "matrix", first_line=r"!(Series|Sample)_"),
    Source("featureCounts", "matrix", ("geneid", "chr", "strand", "length")),
    Source("LinkedOmics", "matrix", ("attrib_name",)),
    Source("cBioPortal", "matrix", ("hugo_symbol",)),
    Source("Xena", "matrix", ("xena_sample",)),
    Source("cBioPortal", "clinical", ("patient_id", "os_status", "os_months")),
    Source("GDC", "clinical", ("case_submitter_id",)),
    Source("GDC", "clinical", ("cases_submitter_id",)),
    Source("GEO", "clinical", ("geo_accession",)),
    Source("ICGC", "clinical", ("icgc_donor_id",)),
    Source("TARGET", "clinical", ("target_usi",)),
    Source("CGGA", "clinical", ("cgga_id",)),
    Source("Xena", "clinical", ("sample", "patient", "os", "os_time")),
    Source("Xena", "clinical", ("sampleid", "integration")),
)

#: Names for a way of measuring a gene, best first. They never name a sample.
MEASURES = (
    *("tpm", "count", "counts", "raw_count", "raw_counts", "raw_read_count", "read_count", "numreads"),
    *("expected_count", "est_counts", "normalized_count", "fpkm", "rpkm", "cpm"),
)


def recognise(header: Iterable[str], first_line: str = "") -> Source | None:
    """The first source that a table's header, or the first cell of its file, gives away."""
    keys = set(map(header_key, header))
    for source in SOURCES:
        if source.first_line and re.match(source.first_line, first_line):
            return source
        if source.columns and keys.issuperset(source.columns):
            return source
    return None
