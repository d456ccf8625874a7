"""The files of pancfs in a folder without a manifest, as versions up to 0.2.1 wrote it."""

from pathlib import Path

import h5py
import pandas as pd
from anndata.io import read_elem

from pancfs._utils.files import to_tsv

#: The tables that ``results.h5ad`` holds too, and where in its ``uns``.
_STORED = {
    **{
        f"{key}.tsv": f"{key}/table"
        for key in ("ranking", "validation", "cox", "deg", "key_genes", "enrich", "table_one")
    },
    "differences.tsv": "validation/differences",
    "bases.tsv": "ranking/bases",
}
#: The other tables: the result that each comes with, and columns that it has.
_HEADERS = {
    "scores.tsv": ("signature", {"sample", "time", "event", "held_out_score", "apparent_risk"}),
    "external_scores.tsv": ("signature", {"sample", "cohort", "time", "event", "risk"}),
    "dmp.tsv": ("key_genes", {"probe", "delta_beta", "padj"}),
    "km_scan.tsv": ("ranking", {"cohort", "gene", "cutoff"}),
}
_REPORT_MARKS = ("pancfs", "default-src 'none'; img-src data:; style-src 'unsafe-inline'")


def recognised_files(folder: Path) -> list[str]:
    """Those that agree with the folder's ``results.h5ad``, which comes last."""
    if not h5py.is_hdf5(folder / "results.h5ad"):
        return []
    with h5py.File(folder / "results.h5ad") as file:
        if "uns/ranking/table" not in file or "uns/cohort_check" not in file:
            return []
        names = [*_STORED, *_HEADERS, "signature.json", "report.html"]
        present = [folder / name for name in names if (folder / name).is_file()]
        return [*(path.name for path in present if _agrees(path, file["uns"])), "results.h5ad"]


def _agrees(path: Path, uns: h5py.Group) -> bool:
    text = path.read_text(encoding="utf-8", errors="replace")
    if path.name in _STORED:
        return _STORED[path.name] in uns and _same_table(text, read_elem(uns[_STORED[path.name]]))
    if path.name in _HEADERS:
        key, columns = _HEADERS[path.name]
        return key in uns and columns <= set(text.partition("\n")[0].split("\t"))
    if path.name == "signature.json":
        return "signature/json" in uns and text.strip() == read_elem(uns["signature/json"]).strip()
    return all(mark in text for mark in _REPORT_MARKS)


def _same_table(text: str, table: pd.DataFrame) -> bool:
    """An h5ad file does not keep whether the index was only a count of the rows."""
    return text in (to_tsv(table), to_tsv(table, index=False))
