"""Writing results: all or nothing, never over an earlier one unasked, and safe to open in a spreadsheet."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import pandas as pd

from pancfs._utils.errors import InputError

PathLike = str | os.PathLike[str]


@contextmanager
def scratch_folder(parent: Path) -> Iterator[Path]:
    """A hidden folder for drafts, removed after the block.

    On Windows, a file made in one of ``tempfile``'s folders stays private to its owner after it has moved
    out, so that colleagues could not open it on a shared drive.
    """
    folder = parent / f".pancfs-{secrets.token_hex(4)}"
    folder.mkdir()
    try:
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)


@contextmanager
def atomic_file(path: PathLike, *, overwrite: bool) -> Iterator[Path]:
    """Yield a path to write to, which becomes ``path`` only if the block finishes."""
    target = Path(path).expanduser().resolve()
    taken = InputError(f"{path} already exists. Choose another name, or pass overwrite=True (--force).")
    if target.exists() and not overwrite:
        raise taken
    target.parent.mkdir(parents=True, exist_ok=True)
    with scratch_folder(target.parent) as scratch:
        draft = scratch / target.name
        yield draft
        if not overwrite:
            try:
                target.touch(exist_ok=False)  # of several writers, the system lets one have the name
            except FileExistsError:
                raise taken from None
        try:
            draft.replace(target)
        except OSError:
            if not overwrite:
                target.unlink()
            raise


def to_tsv(table: pd.DataFrame, *, index: bool = True) -> str:
    """Tab-separated text in which no name can act as a spreadsheet formula."""
    frame = table.reset_index() if index else table.copy()
    for name in frame.select_dtypes(exclude=["number", "bool"]):
        frame[name] = frame[name].astype(object).map(_inert, na_action="ignore")
    return frame.rename(columns=_inert).to_csv(
        sep="\t", index=False, float_format="%.8g", lineterminator="\n"
    )


def _inert(value: object) -> str:
    text = str(value)
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text
