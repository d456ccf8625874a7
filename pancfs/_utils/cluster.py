"""Tasks on a Dask cluster, whose workers each get a large array once."""

import hashlib
import pickle
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from typing import TYPE_CHECKING, TypeVar

import numpy as np

from pancfs._utils.errors import PancfsError
from pancfs._utils.progress import log

if TYPE_CHECKING:
    from distributed import Client, Future

Task = TypeVar("Task")
Result = TypeVar("Result")

_LARGE = 2**16  # bytes; smaller arrays travel inside the pickle
_MOST_KEPT = 32


class Cluster:
    """A ``distributed.Client``, and the arrays that its workers hold for later stages of the same run."""

    def __init__(self, client: "Client") -> None:
        self._client = client
        self._sent: dict[bytes, Future] = {}

    def run(self, work: Callable[..., Result], shared: object, tasks: dict[int, Task]) -> Iterator[Result]:
        """``work(shared, number, task)`` for each task, as it ends. Dask reruns a dead worker's tasks."""
        from distributed import KilledWorker, as_completed

        if not self._client.nthreads():
            log.warning("The cluster has no worker yet. Waiting for one.")
            self._client.wait_for_workers(1)
        large: list[memoryview] = []

        def stays_inside(buffer: pickle.PickleBuffer) -> bool:
            if buffer.raw().nbytes >= _LARGE:
                large.append(buffer.raw())
            return buffer.raw().nbytes < _LARGE

        rest = pickle.dumps(shared, 5, buffer_callback=stays_inside)
        parts = [self._send(part) for part in (memoryview(rest), *large)]
        futures = [
            self._client.submit(_open, pickle.dumps((work, number, task)), *parts, pure=False)
            for number, task in tasks.items()
        ]
        try:
            for future in as_completed(futures, loop=self._client.loop):
                yield future.result()
        except (KilledWorker, CancelledError) as error:
            raise PancfsError(
                "The cluster lost all the workers that held the data, or one task killed several, perhaps "
                "short of memory. With checkpoint= (--checkpoint), a new run keeps what was finished."
            ) from error
        finally:
            self._client.cancel(futures)

    def release(self) -> None:
        """Dask frees an array once nothing refers to it."""
        self._sent.clear()

    def _send(self, content: memoryview) -> "Future":
        key = hashlib.sha256(content).digest()
        future = self._sent.pop(key, None)
        if future is None or future.status != "finished":
            [future] = self._client.scatter([np.frombuffer(content, np.uint8)], broadcast=True, hash=False)
        self._sent[key] = future  # the most recently used comes last
        if len(self._sent) > _MOST_KEPT:
            del self._sent[next(iter(self._sent))]
        return future


def _open(task: bytes, rest: np.ndarray, *large: np.ndarray) -> object:
    """All is pickled beforehand, or Dask would search its tuples and dataclasses for keys of its own."""
    work, number, item = pickle.loads(task)
    return work(pickle.loads(rest.data, buffers=large), number, item)
