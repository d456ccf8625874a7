"""Files that hold one sample each, measured in several ways, and folders of them."""

import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from anndata import AnnData

from pancfs._utils.errors import InputError, some
from pancfs._utils.progress import track
from pancfs.data.limits import check_size
from pancfs.data.names import header_key
from pancfs.io.matrix import Matrix, from_text, refuse_text
from pancfs.io.sources import MEASURES, SOURCES, recognise
from pancfs.io.text import layout_of, next_line, open_text

_SUFFIXES = [suffix for source in SOURCES for suffix in source.suffixes]
_PLAIN_SUFFIXES = (".tsv", ".txt", ".csv")


def one_sample(matrix: Matrix, name: str, source: str) -> Matrix:
    """The matrix as the one sample ``name``, if its columns are ways of measuring, such as TPM."""
    columns = matrix.adata.var_names
    keys = [header_key(column) for column in columns]
    known = matrix.known if matrix.known and matrix.known.shape == "one sample" else None
    measures = [key for key in (known.values if known else MEASURES) if key in keys]
    if not measures or (known is None and len(columns) > 2 * len(measures) + 2):
        return matrix
    position = keys.index(measures[0])
    refuse_text(matrix.words[matrix.words["column"] == position], source)
    adata = matrix.adata[:, [position]].copy()
    adata.var.index = pd.Index([name])
    units = known.units if known else None
    return replace(
        Matrix(adata, "columns", known, certain=True), units="linear" if measures[0] == "tpm" else units
    )


def refuse_measures(samples: pd.Index, source: str) -> None:
    measures = [name for name in samples if header_key(name) in MEASURES]
    if measures:
        raise InputError(
            f"{source}: {some(measures)} would be read as samples, but they are ways of measuring a gene. "
            "Give a table with one column for each sample, or a folder with one file for each."
        )


def sample_name(file: Path) -> str:
    """The file's name without its usual ending, or else its folder's."""
    name = file.name.removesuffix(".gz")
    suffix = next((suffix for suffix in _SUFFIXES if name.endswith(suffix)), Path(name).suffix)
    return name.removesuffix(suffix).rstrip("._-") or file.resolve().parent.name


def sample_files(folder: Path) -> list[Path]:
    """A quantifier's files in a folder and below it. Those for genes come before those for transcripts."""
    files = sorted(file for file in folder.rglob("*") if file.is_file() and not file.name.startswith("."))
    for suffix in _SUFFIXES:
        if found := [file for file in files if file.name.removesuffix(".gz").endswith(suffix)]:
            return found
    plain = [file for file in files if file.name.removesuffix(".gz").endswith(_PLAIN_SUFFIXES)]
    return [file for file in plain if _is_quantified(file)]


def _is_quantified(file: Path) -> bool:
    with open_text(file) as text:
        known = recognise(re.split("[\t,;]", next_line(text, file)))
    return known is not None and bool(known.suffixes)


def from_sample_files(files: list[Path]) -> Matrix:
    first = _read(files[0])
    genes = first.adata.obs_names
    check_size(str(files[0].parent), len(genes), len(files))
    values = np.empty((len(genes), len(files)), np.float32, order="F")
    for position, file in track(enumerate(files), len(files), "Reading"):
        one = _read(file).adata
        if not one.obs_names.sort_values().equals(genes.sort_values()):
            raise InputError(f"{file} lists other genes than {files[0]}. Quantify both with one reference.")
        values[genes.argsort(kind="stable"), position] = one.X[one.obs_names.argsort(kind="stable"), 0]
    names = pd.Index([sample_name(file) for file in files])
    for level in range(min(len(file.parents) for file in files)):
        folders = pd.Index([file.parents[level].name for file in files])
        if names.has_duplicates and folders.is_unique:
            names = folders
    adata = AnnData(values)
    adata.obs.index, adata.var.index = genes, names
    return replace(first, adata=adata)


def _read(file: Path) -> Matrix:
    layout = layout_of(file)
    known = recognise(layout.header)
    if known is None or known.shape != "one sample":
        raise InputError(f"{file} lacks the usual columns of such a file. It has {some(layout.header)}.")
    return one_sample(replace(from_text(file, layout), known=known), sample_name(file), str(file))
