"""The child process: a script that embeds R and answers requests in the form of ``wire.py``.

It imports neither pancfs nor NumPy. That is faster, and NumPy's C++ runtime may not be the one R needs.
"""

import ctypes
import math
import os
import pickle
import queue
import shutil
import sys
import threading
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, BinaryIO

if TYPE_CHECKING:
    from rpy2.rinterface import Sexp

Packed = tuple[str, tuple[int, ...], list[str | None] | bytearray]


def listen(requests: BinaryIO, inbox: queue.SimpleQueue, scratch: str) -> None:
    """Pass requests on. The pipe closes when the parent ends, however it ends; then go, even mid-call."""
    try:
        while True:
            inbox.put(pickle.load(requests))
    finally:
        shutil.rmtree(scratch, ignore_errors=True)
        os._exit(0)


def start_r() -> ModuleType:
    from rpy2 import rinterface
    from rpy2.rinterface_lib import embedded, openrlib

    embedded.set_initoptions(("pancfs", "--quiet", "--no-save", "--no-restore", "--no-init-file"))
    rinterface.initr_simple()
    openrlib.rlib.R_Interactive = False
    for path in sorted(Path(__file__).with_name("scripts").glob("*.R")):
        rinterface.baseenv["sys.source"](str(path), rinterface.globalenv)
    return rinterface


def memory_of(vector: "Sexp", mode: str) -> memoryview:
    """A numeric vector's bytes.

    rpy2 3.5's own ``memoryview()`` drops a reference to None, which in time ends Python 3.11.
    """
    first = ctypes.c_char.from_buffer(vector.__array_interface__["data"])
    size = len(vector) * (8 if mode == "double" else 4)
    return memoryview((ctypes.c_char * size).from_address(ctypes.addressof(first))).cast("B")


def to_r(r: ModuleType, value: Packed | None) -> "Sexp":
    if value is None:
        return r.NULL
    mode, shape, cells = value
    if isinstance(cells, list):
        vector = r.StrSexpVector([r.NA_Character if text is None else text for text in cells])
    else:
        vector = r.baseenv["vector"](mode, float(math.prod(shape)))
        if cells:
            memory_of(vector, mode)[:] = cells
    if len(shape) > 1:
        vector.do_slot_assign("dim", r.IntSexpVector(shape))
    return vector


def from_r(r: ModuleType, value: "Sexp") -> Packed | dict | None:
    mode = r.baseenv["typeof"](value)[0]
    if mode == "NULL":
        return None
    if mode == "list":
        return {name: from_r(r, item) for name, item in zip(value.names or (), value, strict=True)}
    shape = tuple(r.baseenv["dim"](value) or [len(value)])
    if mode == "character":
        return mode, shape, [text if isinstance(text, str) else None for text in value]
    return mode, shape, bytearray(memory_of(value, mode) if len(value) else b"")


def answer(r: ModuleType, function: str, arguments: dict[str, Packed | None]) -> Packed | dict | None:
    # Popping frees each array as soon as R has its copy.
    converted = {name: to_r(r, arguments.pop(name)) for name in list(arguments)}
    return from_r(r, r.globalenv[".answer"](function, r.baseenv["list"](**converted)))


def main(scratch: str) -> None:
    # Move the two pipes off standard input and output, which R and its packages may use as they like.
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    inbox: queue.SimpleQueue = queue.SimpleQueue()
    threading.Thread(target=listen, args=(requests, inbox, scratch), daemon=True).start()
    replies.write(b"\0")  # whatever came before is the chatter of R's launcher
    replies.flush()
    r = start_r()
    while True:
        function, arguments = inbox.get()
        large = any(value and math.prod(value[1]) > 2e7 for value in arguments.values())
        pickle.dump(answer(r, function, arguments), replies, protocol=5)
        replies.flush()
        if large:
            r.baseenv["gc"]()


if __name__ == "__main__":
    main(sys.argv[1])
