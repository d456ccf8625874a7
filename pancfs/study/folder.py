"""A study's folder of results. pancfs replaces only what it wrote, and all of that or none."""

import io
import shutil
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

import h5py
import locket
import pandas as pd
from anndata import AnnData
from anndata.io import write_elem

import pancfs
from pancfs._utils.errors import InputError, PancfsError, some
from pancfs._utils.files import PathLike, scratch_folder, to_tsv
from pancfs.reporting.calculator import calculator, why_no_calculator
from pancfs.reporting.names import Names
from pancfs.reporting.submission import submission
from pancfs.results.base import already_checked
from pancfs.results.validation import Validation
from pancfs.study.manifest import MANIFEST, files_in, own_files, write_manifest

#: The stored results that are also written as tables, under their keys.
TABLES = ("ranking", "validation", "cox", "deg", "key_genes", "enrich", "table_one")
_VALIDATION_TABLES = ("independence", "subgroups", "programs", "groups")
_ALWAYS_WRITTEN = ("report.html", "results.h5ad", "ranking.tsv")
_LOCK = ".pancfs-lock"


def check_folder(out: PathLike, *, overwrite: bool, names: Iterable[str] = ()) -> None:
    """Fail before the long work, if the results could not be written after it.

    ``names`` are the files that this study is known to write, besides those that every study does.
    """
    folder = Path(out).expanduser()
    with _draft(folder):
        _replaceable(folder, [*_ALWAYS_WRITTEN, *names], overwrite)


def write_folder(
    out: PathLike,
    adata: AnnData,
    tables: Mapping[str, pd.DataFrame],
    *,
    overwrite: bool,
    external: Mapping[str, AnnData] | None = None,
    paper: bool = False,
) -> None:
    """Write the report, the stored results and further ``tables``. Other files in the folder stay.

    A ``paper`` also gets the files of a submission.
    """
    folder = Path(out).expanduser()
    with _draft(folder) as draft, already_checked():
        if paper:
            submission(adata, draft)
        stored = {key: adata.uns[key]["table"] for key in TABLES if key in adata.uns}
        if "validation" in adata.uns:
            parts = {name: adata.uns["validation"][name] for name in _VALIDATION_TABLES}
            stored |= {name: table for name, table in parts.items() if len(table)}
        for name, table in {**stored, **tables}.items():
            text = to_tsv(table, index=not isinstance(table.index, pd.RangeIndex))
            (draft / f"{name}.tsv").write_text(text, encoding="utf-8")
        signature = Validation.load(adata, "validation").evaluated if "validation" in adata.uns else None
        if "signature" in adata.uns:
            signature = pancfs.get.signature(adata)
            signature.save(draft / "signature.json")
        if signature is not None and why_no_calculator(signature) is None:
            calculator(signature, draft / "calculator.html", title=Names.of(adata).title)
        (draft / "results.h5ad").write_bytes(_h5ad(adata))
        pancfs.report(adata, draft / "report.html", external=external, figures=draft / "figures")
        write_manifest(draft)
        try:
            _publish(draft, folder, overwrite)
        except (InputError, OSError) as error:
            scratch = draft.parent
            home = folder if folder.is_dir() else scratch.parent
            kept = draft.rename(home / scratch.name.replace(".pancfs-", "new-results-"))
            kind = InputError if isinstance(error, InputError) else PancfsError
            raise kind(f"{error}\nThe finished results are in {kept}.") from error


def _h5ad(adata: AnnData) -> memoryview:
    """The file, made in memory: HDF5 can crash the process when a disk fills under it."""
    adata.strings_to_categoricals()
    with h5py.File(content := io.BytesIO(), "w") as file:
        write_elem(file, "/", adata)
        if adata.raw is None:  # older readers don't know the empty entry
            file.pop("raw", None)
    return content.getbuffer()


@contextmanager
def _draft(folder: Path) -> Iterator[Path]:
    nearest = next(path for path in (folder.absolute(), *folder.absolute().parents) if path.exists())
    if not nearest.is_dir():
        raise InputError(f"{nearest} is a file, and the results need a folder.")
    with scratch_folder(nearest) as scratch:
        draft = scratch / "results"
        draft.mkdir()
        yield draft


def _replaceable(folder: Path, needed: Iterable[str], overwrite: bool) -> list[str]:
    """The earlier result's files, if the folder can take files named ``needed`` once those have gone."""
    own = own_files(folder)
    if blocked := [name for name in needed if name not in own and _taken(folder, name)]:
        raise InputError(
            f"pancfs needs the name of {some(blocked)} in {folder}, and replaces no file that you made or "
            "edited. Move or rename what is there, or choose another folder."
        )
    if own and not overwrite:
        raise InputError(
            f"{folder} holds an earlier result ({some(own, 3)}). "
            "Choose another folder, or pass --force (overwrite=True)."
        )
    return own


def _taken(folder: Path, name: str) -> bool:
    """Whether something has the name, or a file or link stands where its subfolder would be."""
    path, subfolders = folder / name, [folder / parent for parent in Path(name).parents[:-1]]
    return path.exists() or path.is_symlink() or any(sub.is_file() or sub.is_symlink() for sub in subfolders)


def _publish(draft: Path, folder: Path, overwrite: bool) -> None:
    if not folder.exists():
        folder.parent.mkdir(parents=True, exist_ok=True)
        try:
            draft.rename(folder)
            return
        except OSError:
            if not folder.is_dir():  # else another run was first
                raise
    with locket.lock_file(folder / _LOCK):  # the system frees it when a process dies
        new = [MANIFEST, *(name for name in files_in(draft) if name != MANIFEST)]
        _swap(draft, folder, _replaceable(folder, new, overwrite), new)


def _swap(draft: Path, folder: Path, old: list[str], new: list[str]) -> None:
    """Move ``old`` out and ``new`` in, or neither.

    The old manifest leaves last and the new one comes first, so that even after a kill the folder holds
    files of one result only, and lists them.
    """
    aside = Path(tempfile.mkdtemp(prefix=".pancfs-earlier-", dir=folder))
    moves = [(folder / name, aside / name) for name in old] + [(draft / name, folder / name) for name in new]
    begun = []
    try:
        for source, target in moves:
            target.parent.mkdir(parents=True, exist_ok=True)
            begun.append((source, target))
            source.rename(target)
    except BaseException:
        for source, target in reversed(begun):
            if not source.exists():
                target.rename(source)
        _tidy(folder, aside, new)  # not reached if a file can't go back, which then stays in ``aside``
        raise
    _tidy(folder, aside, old)


def _tidy(folder: Path, aside: Path, gone: list[str]) -> None:
    """Remove ``aside``, and the subfolders that the ``gone`` files left empty."""
    shutil.rmtree(aside, ignore_errors=True)
    for name in gone:
        for parent in Path(name).parents[:-1]:
            with suppress(OSError):
                (folder / parent).rmdir()
