"""The one training loop, compiled by XLA once for each network and shape of data."""

import math
from collections.abc import Callable
from functools import lru_cache
from typing import Any

import numpy as np

from pancfs.nn.backend import tf

Tensors = dict[str, Any]
_LEAST_LENT = 2**16  # bytes
_ALIGNMENT = 64  # bytes; TensorFlow can use memory in place only if it starts at a multiple of this


class Network:
    """A model and its optimiser, as pure functions of tensors.

    Subclasses are frozen dataclasses: equal settings share one compiled loop. Whatever varies between
    trials or folds belongs in ``data``, padded by ``pad`` and masked, so that nothing is compiled again.
    ``seed`` is a pair of int32 for TensorFlow's stateless random functions.
    """

    def start(self, data: Tensors, seed: Any) -> Tensors:
        """The initial state: weights and the optimiser's slots."""
        raise NotImplementedError

    def step(self, state: Tensors, data: Tensors, epoch: Any, seed: Any) -> Tensors:
        """The state after one more epoch. ``epoch`` counts from 0, and ``seed`` differs in each."""
        raise NotImplementedError

    def converged(self, state: Tensors) -> Any:
        """Whether to stop before the last epoch."""
        return False

    def finish(self, state: Tensors, data: Tensors) -> Tensors:
        """What the caller needs of the trained network."""
        return state


def train(network: Network, data: Tensors, *, seed: int, epochs: int) -> dict[str, np.ndarray]:
    """Train from scratch, and return ``network.finish`` with the number of ``"epochs"`` run.

    Pass ``data`` through ``to_tensors`` first where several trials share it.
    """
    result = _compiled(network)(to_tensors(data), tf.constant(seed, tf.int32), tf.constant(epochs, tf.int32))
    return {name: value.numpy() for name, value in result.items()}


def to_tensors(data: Tensors) -> Tensors:
    """A large array from ``zeros`` or ``pad`` is lent to TensorFlow, not copied: don't change it later."""
    return {name: _tensor(value) for name, value in data.items()}


def _tensor(value: Any) -> Any:
    large = isinstance(value, np.ndarray) and value.nbytes >= _LEAST_LENT
    if large and value.flags.carray and value.ctypes.data % _ALIGNMENT == 0:
        return tf.experimental.dlpack.from_dlpack(value.__dlpack__())
    return tf.convert_to_tensor(value)


def padded_size(size: int) -> int:
    """The next of four sizes per doubling, and at least 16."""
    step = max(16, 2 ** (size.bit_length() - 3))
    return -(-size // step) * step


def zeros(shape: tuple[int, ...], dtype: Any = np.float32) -> np.ndarray:
    """``np.zeros``, in memory that TensorFlow can use without a copy."""
    size = math.prod(shape) * np.dtype(dtype).itemsize
    memory = np.zeros(size + _ALIGNMENT, np.uint8)
    return memory[-memory.ctypes.data % _ALIGNMENT :][:size].view(dtype).reshape(shape)


def pad(array: np.ndarray, *shape: int) -> np.ndarray:
    """``array`` with zeros appended to its leading axes, up to ``shape``."""
    padded = zeros((*shape, *array.shape[len(shape) :]), array.dtype)
    padded[tuple(map(slice, array.shape))] = array
    return padded


@lru_cache(maxsize=32)
def _compiled(network: Network) -> Callable[..., Tensors]:
    def loop(data: Tensors, seed: Any, epochs: Any) -> Tensors:
        done, state = tf.while_loop(
            lambda epoch, state: (epoch < epochs) & tf.logical_not(network.converged(state)),
            lambda epoch, state: (epoch + 1, network.step(state, data, epoch, tf.stack([seed, epoch + 1]))),
            (tf.constant(0), network.start(data, tf.stack([seed, 0]))),
        )
        return {**network.finish(state, data), "epochs": done}

    return tf.function(loop, jit_compile=True, autograph=False)
