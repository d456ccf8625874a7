"""A finished task's result on disk. zlib's checksum tells a whole file from a cut or damaged one."""

import pickle
import zlib
from collections.abc import Sequence
from pathlib import Path

from pancfs._utils.files import atomic_file
from pancfs._utils.progress import log


def save_result(result: object, file: Path) -> None:
    with atomic_file(file, overwrite=True) as draft:
        draft.write_bytes(zlib.compress(pickle.dumps(result, 5), level=1))


def load_results(files: Sequence[Path]) -> dict[int, object]:
    """The results that are whole, by their position in ``files``."""
    results = {}
    for number, file in enumerate(files):
        if file.exists():
            try:
                results[number] = pickle.loads(zlib.decompress(file.read_bytes()))
            except zlib.error:
                log.info("The checkpoint %s is damaged, so its task runs again.", file.name)
    return results
