"""A dense layer over thousands of genes, which computes and trains only the units that can still fire.

On non-negative input, Adam's first steps push most ReLU units below zero for every sample. Such a unit has
no output and no gradient, so leaving it out changes nothing else in the network. The kernel is laid out as
units × genes, and each live row is updated in place while it is in the cache.
"""

from typing import Any, NamedTuple

from pancfs.nn.backend import tf

# isort: split
from tensorflow.compiler.tf2xla.python import xla

BETA_1, BETA_2, EPSILON = 0.9, 0.999, 1e-7  # Keras's Adam
#: Units in one matrix product. Each product reads all the inputs, so it is wide while many units are left.
WIDE, NARROW = 64, 16
COASTING = 12.0  # momentum alone carries a weight at most this many times its last step


class Adam(NamedTuple):
    """Weights with Adam's two moving averages."""

    value: Any
    mean: Any
    square: Any

    @classmethod
    def of(cls, value: Any) -> "Adam":
        return cls(value, tf.zeros_like(value), tf.zeros_like(value))

    def stepped(self, gradient: Any, rate: Any) -> "Adam":
        mean, square = _averages(self.mean, self.square, gradient)
        return Adam(_moved(self.value, mean, square, rate), mean, square)


def adam_rate(learning_rate: float, epoch: Any) -> Any:
    """The step size in ``epoch``, with Adam's bias correction."""
    steps = tf.cast(epoch + 1, tf.float32)
    return learning_rate * tf.sqrt(1 - BETA_2**steps) / (1 - BETA_1**steps)


def computed(tensor: Any) -> Any:
    """``tensor``, written to memory here and not merged into the operations that use it."""
    return xla.optimization_barrier(tensor)[0]


def can_fire(now: Any, before: Any, real: Any, margin: Any) -> Any:
    """Which units may yet be positive for a ``real`` sample, from two epochs' sums (units × samples)."""
    reach = now + COASTING * tf.nn.relu(now - before)
    return tf.reduce_any(real & (reach > -margin), axis=1)


def forward(kernel: Any, bias: Any, inputs: Any, scale: Any, live: Any, sums: Any) -> Any:
    """``sums`` (units × samples) with the ``live`` units' rows computed afresh, from ``inputs * scale``.

    The genes' ``scale`` goes on the few live rows of the kernel, which spares a pass over all the inputs.
    """

    def block(units: Any, _count: Any, sums: Any) -> Any:
        columns = computed(tf.transpose(tf.gather(kernel, units) * scale))
        fresh = tf.transpose(computed(inputs @ columns)) + tf.gather(bias, units)[:, None]
        return tf.tensor_scatter_nd_update(sums, units[:, None], fresh)

    return _over_blocks(block, live, sums)


def backward(
    kernel: Adam, errors: Any, inputs: Any, slopes: Any, gate: Any, live: Any, rate: Any
) -> tuple[Adam, Any]:
    """The kernel after one step, and the gate's gradient.

    ``errors`` is the gradient of the sums, and ``slopes`` the derivative of ``inputs`` by the gate.
    ``inputs`` is None where it equals ``slopes * gate``, which saves a matrix product.
    """

    def block(units: Any, count: Any, carried: tuple[Adam, Any]) -> tuple[Adam, Any]:
        own = tf.gather(errors, units)
        by_gate = own @ slopes
        by_kernel = None if inputs is None else own @ inputs

        def unit(i: Any, kernel: Adam, total: Any) -> tuple[Any, Adam, Any]:
            gradient = _row(by_gate, i) * gate if by_kernel is None else _row(by_kernel, i)
            kernel, old = _step_row(kernel, tf.gather(units, i), gradient, rate)
            return i + 1, kernel, total + (old * _row(by_gate, i))[0]

        return tuple(tf.while_loop(lambda i, *_: i < count, unit, (0, *carried))[1:])

    return _over_blocks(block, live, (kernel, tf.zeros_like(gate)))


def _over_blocks(function: Any, live: Any, carried: Any) -> Any:
    """Fold ``function(units, count, carried)`` over the live units. The last block repeats its last unit."""
    ends = tf.cumsum(tf.cast(live, tf.int32))
    total = ends[-1]

    def blocks(size: int, leave: int, first: Any, carried: Any) -> tuple[Any, Any]:
        def block(first: Any, carried: Any) -> tuple[Any, Any]:
            units = tf.searchsorted(ends, tf.minimum(first + tf.range(1, size + 1), total))
            return first + size, function(units, tf.minimum(size, total - first), carried)

        return tuple(tf.while_loop(lambda first, _: first + leave < total, block, (first, carried)))

    return blocks(NARROW, 0, *blocks(WIDE, 2 * NARROW, 0, carried))[1]


def _step_row(kernel: Adam, unit: Any, gradient: Any, rate: Any) -> tuple[Adam, Any]:
    """The kernel with one row stepped, and that row as it was.

    The barriers fix the order of reads and writes. Without them XLA copies the whole kernel for each row.
    """
    old = computed(_row(kernel.value, unit))
    mean, square = _averages(_row(kernel.mean, unit), _row(kernel.square, unit), gradient)
    mean, square = xla.optimization_barrier(_put(kernel.mean, unit, mean), _put(kernel.square, unit, square))
    new = _moved(old, _row(mean, unit), _row(square, unit), rate)
    return Adam(_put(kernel.value, unit, new), mean, square), old


def _averages(mean: Any, square: Any, gradient: Any) -> tuple[Any, Any]:
    return mean + (gradient - mean) * (1 - BETA_1), square + (gradient * gradient - square) * (1 - BETA_2)


def _moved(value: Any, mean: Any, square: Any, rate: Any) -> Any:
    return value - rate * mean / (tf.sqrt(square) + EPSILON)


def _row(matrix: Any, index: Any) -> Any:
    return xla.dynamic_slice(matrix, [index, 0], [1, matrix.shape[1]])


def _put(matrix: Any, index: Any, row: Any) -> Any:
    return xla.dynamic_update_slice(matrix, row, [index, 0])
