"""h5ad files, measured before they are read."""

import math
from pathlib import Path

import anndata
import h5py
from anndata import AnnData

from pancfs.data.limits import check_expansion, check_memory, check_size
from pancfs.io.text import opening

_STRING = 64  # bytes that Python needs for a short one


def read_h5ad(path: Path) -> AnnData:
    sizes: list[int] = []

    def measure(name: str, part: h5py.Group | h5py.Dataset) -> None:
        is_array = isinstance(part, h5py.Dataset)
        if is_array:
            sizes.append((part.size or 0) * (_STRING if part.dtype.kind == "O" else part.dtype.itemsize))
        shape = part.shape if is_array else part.attrs.get("shape", ())
        if (name in ("X", "raw/X") or name.startswith("layers/")) and len(shape) == 2:
            check_size(str(path), *map(int, shape))
            if not is_array:  # a sparse matrix is made dense
                sizes.append(4 * math.prod(map(int, shape)))

    with opening(path, "an h5ad file"):
        with h5py.File(path) as file:
            file.visititems(measure)
        check_expansion(str(path), sum(sizes), path.stat().st_size)
        check_memory(f"{path} holds arrays", sum(sizes))
        return anndata.read_h5ad(path)
