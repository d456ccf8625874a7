"""Convolution (width 4, stride 2, same padding), ReLU and max-pooling (4) as one step, with its gradients.

TensorFlow's own CPU kernels are slow at so few channels, and its pooling gradient repeats the pooling. Here a
pooled value carries the position of its maximum in its two lowest bits, so the gradients need nothing else
from the forward pass. Tensors are samples × positions × channels, a few samples at a time.

``store`` ends a fused XLA loop. Without it XLA merges the reshapes into the arithmetic and no longer
vectorises, which is several times slower: run ``benchmarks/wavelet_speed.py`` after moving one.
"""

from collections.abc import Callable, Sequence
from functools import reduce
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from pancfs.nn.backend import tf
from pancfs.nn.trainer import pad

WIDTH, STRIDE, POOL = 4, 2, 4
#: Input positions for each pooled one.
SHRINK = STRIDE * POOL
_SPAN = WIDTH + STRIDE * (POOL - 1)  # the inputs that one pooled value sees
WINDOW = _SPAN + 1
_TAG = POOL - 1  # the bits that hold the position; the first gets the highest tag, so that it wins a tie


def store(tensor: Any) -> Any:
    """``tensor``, computed and written to memory before anything uses it."""
    from tensorflow.compiler.tf2xla.python import xla  # after the backend, which loads TensorFlow quietly

    return xla.optimization_barrier(tensor)[0]


def windows(x: np.ndarray, positions: int) -> np.ndarray:
    """For each of ``positions`` pooled values, its inputs and then a 1, which takes the bias.

    ``x`` is samples × genes, padded here with zeros. The result is samples × positions × ``WINDOW``.
    """
    padded = pad(np.pad(x, ((0, 0), (1, 0))), len(x), positions * SHRINK + 2)
    spans = sliding_window_view(padded, _SPAN, axis=1)[:, ::SHRINK]
    return np.pad(spans, ((0, 0), (0, 0), (0, 1)), constant_values=1)


def first_block(spans: Any, kernel: Any, bias: Any) -> Any:
    """The pooled output for ``windows``. A window of zeros, its last value included, gives 0."""
    inputs = tf.unstack(spans[..., None], axis=2)
    offset = inputs[_SPAN] * bias
    return _pool(
        [sum((inputs[STRIDE * j + k] * kernel[k, 0] for k in range(WIDTH)), offset) for j in range(POOL)]
    )


def first_gradients(spans: Any, pooled: Any, upstream: Callable[[int], Any]) -> tuple[Any, Any]:
    """The gradients of the kernel and the bias. ``upstream(i)`` is that of ``pooled[i]``."""
    for_kernel, for_bias = [], []
    for i in range(pooled.shape[0]):  # unrolled, so that XLA sums the samples in registers
        flow = _active(pooled[i], upstream(i))
        choices = [spans[i, :, STRIDE * j : STRIDE * j + WIDTH, None] for j in range(POOL)]
        for_kernel.append(flow[:, None] * _winner(pooled[i][:, None], choices))
        for_bias.append(flow)
    return _total(for_kernel)[:, None], _total(for_bias)


def second_block(h: Any, kernel: Any, bias: Any) -> Any:
    """The pooled output for ``h``, which has one position of zeros at each end.

    Each pair of positions meets both halves of the kernel in one matrix product.
    """
    samples, _, channels = h.shape
    halves = store(
        tf.reshape(tf.reshape(h, [-1, 2 * channels]) @ _by_half(kernel), [samples, -1, 2, channels])
    )
    return _pool([halves[:, j:-1:POOL, 0] + halves[:, j + 1 :: POOL, 1] + bias for j in range(POOL)])


def second_gradients(h: Any, kernel: Any, pooled: Any, upstream: Any) -> tuple[Any, Any, Any]:
    """The gradients of the kernel, the bias and ``h``, from that of ``pooled``."""
    samples, _, channels = h.shape
    flow = store(_active(pooled, upstream))
    won = (_bits(pooled) & _TAG)[:, :, None] == tf.range(_TAG, -1, -1)[:, None]
    unpooled = store(tf.reshape(store(tf.where(won, flow[:, :, None], 0.0)), [samples, -1, channels]))
    unpooled = store(tf.pad(unpooled, [[0, 0], [1, 1], [0, 0]]))
    halves = tf.reshape(store(tf.concat([unpooled[:, 1:], unpooled[:, :-1]], 2)), [-1, 2 * channels])
    by_half = tf.matmul(tf.reshape(h, [-1, 2 * channels]), halves, transpose_a=True)
    return (
        tf.reshape(tf.concat(tf.split(by_half, 2, axis=1), 0), kernel.shape),
        tf.reduce_sum(flow, [0, 1]),
        store(tf.reshape(tf.matmul(halves, _by_half(kernel), transpose_b=True), h.shape)),
    )


def _by_half(kernel: Any) -> Any:
    return tf.concat(tf.split(tf.reshape(kernel, [-1, kernel.shape[-1]]), 2), 1)


def _bits(values: Any) -> Any:
    return tf.bitcast(values, tf.int32)


def _pool(values: Sequence[Any]) -> Any:
    """The tagged maximum, or 0. Positive floats sort as their bits do, and negative ones fall below 0."""
    tagged = [(_bits(value) & ~_TAG) | (_TAG - j) for j, value in enumerate(values)]
    return store(tf.bitcast(reduce(tf.maximum, [*tagged, 0]), tf.float32))


def _active(pooled: Any, flow: Any) -> Any:
    return tf.where(_bits(pooled) > _TAG, flow, 0.0)


def _winner(pooled: Any, choices: Sequence[Any]) -> Any:
    early, even = _bits(pooled) & 2 == 2, _bits(pooled) & 1 == 1
    return tf.where(early, tf.where(even, *choices[:2]), tf.where(even, *choices[2:]))


def _total(terms: Sequence[Any]) -> Any:
    """The sum over ``terms`` and over their positions."""
    summed = store(reduce(tf.add, terms))
    return tf.reshape(store(tf.reduce_sum(tf.reshape(summed, [summed.shape[0], -1]), 0)), summed.shape[1:])
