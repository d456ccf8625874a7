"""The GDC's downloads: STAR gene counts with their sample sheet, and clinical tables with their visits."""

import tarfile
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from anndata import AnnData

from pancfs._utils.errors import InputError, some
from pancfs._utils.progress import track
from pancfs.data.limits import check_expansion, check_size
from pancfs.data.names import columns_named
from pancfs.data.numbers import to_numbers
from pancfs.io.matrix import from_text, refuse_text
from pancfs.io.sources import STAR, recognise
from pancfs.io.tables import read_table
from pancfs.io.text import layout_of, opening

_SUFFIX = "star_gene_counts"
_CASES = ("case_id", "cases_case_id", "case_submitter_id", "cases_submitter_id")
_VISIT_DAYS = ("days_to_follow_up", "follow_ups_days_to_follow_up")
_SHEET = {"case_id": "patient", "sample_type": "sample_type", "tissue_type": "tissue_type"}


def has_star_files(folder: Path) -> bool:
    return any(folder.rglob(f"*{_SUFFIX}*")) or any(folder.rglob("gdc_sample_sheet*"))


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
    if recognise(layout.header) is not STAR:
        raise InputError(f"{path} lacks the columns gene_id, gene_name and unstranded of a GDC STAR file.")
    matrix = from_text(path, layout)
    refuse_text(matrix.words, str(path))
    return matrix.adata


def read_clinical(path: Path) -> pd.DataFrame:
    """Any clinical file; or the GDC's folder or archive, with the latest visit in its follow_up.tsv."""
    if path.name.lower().endswith((".tar.gz", ".tgz", ".tar")):
        with tempfile.TemporaryDirectory() as folder:
            _unpack(path, Path(folder))
            return read_clinical(_clinical_file(Path(folder), path))
    if path.is_dir():
        path = _clinical_file(path, path)
    table = read_table(path)
    visits = path.with_name(path.name.replace("clinical", "follow_up"))
    return _with_last_visit(table, visits) if visits != path and visits.is_file() else table


def _unpack(path: Path, folder: Path) -> None:
    with opening(path, "an archive"), tarfile.open(path) as archive:
        size = 0
        for member in archive:
            check_expansion(str(path), size := size + member.size + tarfile.BLOCKSIZE, path.stat().st_size)
            name = Path(member.name).name
            if member.isfile() and name in ("clinical.tsv", "follow_up.tsv"):
                if (folder / name).exists():
                    raise InputError(f"{path} holds several files {name}. Unpack it, and give one of them.")
                archive.extract(member.replace(name=name), folder, filter="data")


def _clinical_file(folder: Path, given: Path) -> Path:
    files = list(folder.rglob("clinical.tsv"))
    if len(files) != 1:
        raise InputError(
            f"{given} must hold one clinical.tsv, as the GDC's download does. It has {len(files)}."
        )
    return files[0]


def _with_last_visit(table: pd.DataFrame, path: Path) -> pd.DataFrame:
    visits = read_table(path)
    days = columns_named(visits, _VISIT_DAYS)
    cases = [name for name in columns_named(visits, _CASES) if name in table]
    if not days or not cases:
        return table
    values, text = to_numbers(visits[days[0]].to_numpy(), str(path))
    if text.any():
        raise InputError(
            f"{path}: {days[0]!r} must hold numbers, not {some(visits[days[0]][text].unique())}."
        )
    latest = table[cases[0]].map(pd.Series(values).groupby(visits[cases[0]]).max())
    for name in columns_named(table, _VISIT_DAYS):
        latest = np.fmax(latest, to_numbers(table.pop(name).to_numpy(), str(path))[0])
    return table.assign(days_to_follow_up=latest)
