"""Probe annotation files: Illumina's manifests, Xena's probeMap, or any table of probes and genes."""

import pandas as pd

from pancfs._utils.files import PathLike
from pancfs.data.names import header_key
from pancfs.io.tables import PARQUET, existing, read_table
from pancfs.io.text import layout_of, open_text
from pancfs.io.workbooks import WORKBOOKS
from pancfs.omics.probes import HEADERS

_KNOWN = {key for keys in HEADERS.values() for key in keys}


def read_probes(annotation: PathLike | pd.DataFrame) -> pd.DataFrame:
    """A file's table; of a text file only the columns that annotate probes, as a manifest has dozens."""
    if isinstance(annotation, pd.DataFrame):
        return annotation
    path = existing(annotation)
    if path.suffix.lower() in (*WORKBOOKS, *PARQUET):
        return read_table(path)
    layout = layout_of(path)
    # Xena's header starts with "#", which makes it look like a comment.
    rows = [*layout.above, layout.header]
    start = next((at for at, row in enumerate(rows) if _names_genes(row)), None)
    if start is None:
        return pd.DataFrame(columns=layout.header)
    header = layout.header if start == len(layout.above) else rows[start]
    wanted = [at for at, name in enumerate(header) if at == 0 or header_key(name) in _KNOWN]
    with open_text(path) as text:
        table = pd.read_csv(
            text,
            sep=layout.separator,
            skiprows=start + 1,
            names=range(len(header)),
            usecols=wanted,
            index_col=False,
            dtype=str,
            keep_default_na=False,
        )
    return table.set_axis([header[at] for at in wanted], axis=1).set_axis(pd.Index(table[0]).rename(None))


def _names_genes(row: list[str]) -> bool:
    return any(header_key(cell) in HEADERS["gene"] for cell in row)
