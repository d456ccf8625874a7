"""Arrays as they cross the pipe: R's type, the shape, and the cells as R lays them out, or as strings."""

import pickle

import numpy as np

Packed = tuple[str, tuple[int, ...], list[str | None] | pickle.PickleBuffer | bytearray]

_DTYPES: dict[str, type] = {"double": np.float64, "integer": np.int32, "logical": np.int32}
_MODES = {"f": "double", "i": "integer", "u": "integer", "b": "logical"}


def pack(value: object) -> Packed | None:
    if value is None:
        return None
    array = np.asarray(value)
    if array.dtype.kind in "OU":
        return "character", array.shape, [None if text is None else str(text) for text in array.T.flat]
    mode = _MODES[array.dtype.kind]
    return mode, array.shape, pickle.PickleBuffer(np.ascontiguousarray(array.T, _DTYPES[mode]).ravel().data)


def unpack(value: Packed | dict | None) -> np.ndarray | dict | None:
    """An array, None, or a dict of those."""
    if value is None:
        return None
    if isinstance(value, dict):
        return {name: unpack(item) for name, item in value.items()}
    mode, shape, cells = value
    array = (
        np.array(cells, object)
        if isinstance(cells, list)
        else np.frombuffer(memoryview(cells), _DTYPES[mode])
    )
    return (array.astype(bool) if mode == "logical" else array).reshape(shape, order="F")
