"""A study's folder of results, which appears whole or not at all."""

import io
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

import h5py
import pandas as pd
from anndata import AnnData
from anndata.io import write_elem

import pancfs
from pancfs._utils.errors import InputError, some
from pancfs._utils.files import PathLike, to_tsv

#: The stored results that are also written as tables, under their keys.
TABLES = ("ranking", "validation", "cox", "deg", "key_genes", "enrich", "table_one")
_OTHER_TABLES = ("scores", "external_scores", "differences", "dmp", "km_scan", "bases")
_FILES = (
    "signature.json",
    "results.h5ad",
    *(f"{name}.tsv" for name in TABLES + _OTHER_TABLES),
    "report.html",
)


def check_folder(out: PathLike, *, overwrite: bool) -> None:
    """Fail before the long work, if the results could not be written after it."""
    with _draft(Path(out).expanduser(), overwrite):
        pass


def write_folder(
    out: PathLike,
    adata: AnnData,
    tables: Mapping[str, pd.DataFrame],
    *,
    overwrite: bool,
    external: Mapping[str, AnnData] | None = None,
) -> None:
    """Write the report, the stored results and further ``tables``. Other files in the folder stay."""
    folder = Path(out).expanduser()
    with _draft(folder, overwrite) as draft:
        stored = {key: adata.uns[key]["table"] for key in TABLES if key in adata.uns}
        for name, table in {**stored, **tables}.items():
            text = to_tsv(table, index=not isinstance(table.index, pd.RangeIndex))
            (draft / f"{name}.tsv").write_text(text, encoding="utf-8")
        if "signature" in adata.uns:
            pancfs.get.signature(adata).save(draft / "signature.json")
        (draft / "results.h5ad").write_bytes(_h5ad(adata))
        pancfs.report(adata, draft / "report.html", external=external)
        if not folder.exists():
            folder.parent.mkdir(parents=True, exist_ok=True)
            draft.rename(folder)
            return
        for name in _FILES:  # no file of an earlier result may stay among the new ones
            (folder / name).unlink(missing_ok=True)
        for file in draft.iterdir():
            file.rename(folder / file.name)


def _h5ad(adata: AnnData) -> memoryview:
    """The file, made in memory: HDF5 can crash the process when a disk fills under it."""
    adata.strings_to_categoricals()
    with h5py.File(content := io.BytesIO(), "w") as file:
        write_elem(file, "/", adata)
        if adata.raw is None:  # older readers don't know the empty entry
            file.pop("raw", None)
    return content.getbuffer()


@contextmanager
def _draft(folder: Path, overwrite: bool) -> Iterator[Path]:
    nearest = next(path for path in (folder.absolute(), *folder.absolute().parents) if path.exists())
    if not nearest.is_dir():
        raise InputError(f"{nearest} is a file, and the results need a folder.")
    if not overwrite and (earlier := [name for name in _FILES if (folder / name).exists()]):
        raise InputError(
            f"{folder} holds an earlier result ({some(earlier, 3)}). "
            "Choose another folder, or pass --force (overwrite=True)."
        )
    with tempfile.TemporaryDirectory(prefix=".pancfs-", dir=nearest) as scratch:
        draft = Path(scratch, "results")
        draft.mkdir()
        yield draft
