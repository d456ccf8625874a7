"""The GDC's STAR gene counts: one file a sample, and a sample sheet that says whose each file is."""

from pathlib import Path

import numpy as np
import pandas as pd
from anndata import AnnData

from pancfs._utils.errors import InputError, some
from pancfs._utils.progress import track
from pancfs.data.limits import check_size
from pancfs.data.names import columns_named
from pancfs.io.matrix import from_text
from pancfs.io.tables import read_table
from pancfs.io.text import layout_of

_SUFFIX = "star_gene_counts"
_SHEET = {"case_id": "patient", "sample_type": "sample_type", "tissue_type": "tissue_type"}


def is_star(header: list[str]) -> bool:
    return header[:1] == ["gene_id"] and {"gene_name", "unstranded"} <= set(header)


def from_star_files(files: list[Path], obs: pd.DataFrame) -> AnnData:
    """The unstranded counts, genes in rows under their symbols. ``obs`` has a row for each file."""
    first = _star(files[0])
    check_size(str(files[0].parent), first.n_obs, len(files))
    counts = np.empty((first.n_obs, len(files)), np.float32, order="F")
    for position, file in track(enumerate(files), len(files), "Reading"):
        table = _star(file) if position else first
        if not table.obs_names.equals(first.obs_names):
            raise InputError(f"{file} lists other genes than {files[0]}. Download both from one GDC release.")
        counts[:, position] = table.X[:, table.var_names.get_loc("unstranded")]
    ids, symbols = first.obs_names.to_numpy(), first.obs["gene_name"].to_numpy()
    genes = first.obs.drop(columns="gene_name").assign(gene_id=ids).rename_axis(None)
    adata = AnnData(counts, obs=genes, var=obs)
    adata.obs.index = pd.Index(
        np.where((symbols == "") | first.obs_names.str.endswith("_PAR_Y"), ids, symbols)
    )
    return adata


def from_star_folder(folder: Path) -> AnnData:
    files = {
        file.name: file for file in sorted(folder.rglob(f"*{_SUFFIX}*.tsv*")) if ".parcel" not in file.name
    }
    sheets = sorted(folder.rglob("*sample_sheet*.tsv"))
    if not files or len(sheets) != 1:
        raise InputError(
            f"{folder} is a folder, so it must hold the GDC's *{_SUFFIX}.tsv files and one "
            f"gdc_sample_sheet*.tsv. It has {len(files)} such files and {len(sheets)} sheets."
        )
    sheet = read_table(sheets[0])
    keys = columns_named(sheet, ["file_name", "sample_id"])
    if len(keys) != 2:
        raise InputError(f"{sheets[0]} needs the columns 'File Name' and 'Sample ID'.")
    sheet = sheet.set_index(keys[0]).sort_index()
    sheet = sheet[sheet.index.str.contains(_SUFFIX) & ~sheet.index.duplicated()]
    if len(odd := sheet.index.symmetric_difference(list(files))):
        raise InputError(
            f"These files are in only one of {folder} and its sample sheet: {some(odd)}. "
            "Finish the download, or get the sheet of the same cart."
        )
    sheet = sheet.map(lambda cell: cell.split(", ")[0])  # a file of pooled aliquots lists each
    samples = sheet[keys[1]]
    repeat = samples.groupby(samples).cumcount()
    obs = pd.DataFrame(
        {new: sheet[name] for key, new in _SHEET.items() for name in columns_named(sheet, [key])}
    )
    obs = obs.reindex(sheet.index)
    obs.index = pd.Index(samples.where(repeat == 0, samples + "-" + (repeat + 1).astype(str))).rename(None)
    return from_star_files([files[name] for name in sheet.index], obs)


def _star(path: Path) -> AnnData:
    layout = layout_of(path)
    if not is_star(layout.header):
        raise InputError(f"{path} lacks the columns gene_id, gene_name and unstranded of a GDC STAR file.")
    return from_text(path, layout)
