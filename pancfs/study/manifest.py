"""Which files in a folder of results pancfs wrote, and nobody has changed since."""

import hashlib
import json
from pathlib import Path

from pancfs._utils.errors import InputError
from pancfs.study.unlisted import recognised_files

MANIFEST = "pancfs-manifest.json"


def files_in(folder: Path) -> list[str]:
    return sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file())


def write_manifest(folder: Path) -> None:
    hashes = {name: _sha256(folder / name) for name in files_in(folder)}
    (folder / MANIFEST).write_text(json.dumps({"sha256": hashes}, indent=2), encoding="utf-8")


def own_files(folder: Path) -> list[str]:
    """The files that pancfs may replace. The one that vouches for the others comes last."""
    if not (folder / MANIFEST).exists():
        return recognised_files(folder)
    try:
        hashes = dict(json.loads((folder / MANIFEST).read_bytes())["sha256"])
    except (ValueError, KeyError, TypeError) as error:
        raise InputError(
            f"{folder / MANIFEST} is damaged, so the files of pancfs are unknown. Choose another folder."
        ) from error
    root = folder.resolve()
    # A name that leads through a link or out of the folder resolves to another path.
    inside = [
        name for name in hashes if root in (root / name).parents and (root / name).resolve() == root / name
    ]
    return [
        *(name for name in inside if (root / name).is_file() and _sha256(root / name) == hashes[name]),
        MANIFEST,
    ]


def _sha256(file: Path) -> str:
    with file.open("rb") as content:
        return hashlib.file_digest(content, "sha256").hexdigest()
