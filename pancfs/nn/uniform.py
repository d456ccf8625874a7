"""Uniform random numbers by the million. Compiled for a CPU, TensorFlow's own take longer than training."""

from typing import Any

from pancfs.nn.backend import tf


def uniform(rows: int, columns: int, seed: Any, stream: int = 0) -> Any:
    """A float32 matrix in [0, 1), each entry a hash of its position, the ``seed`` pair and the ``stream``."""
    first, second = tf.unstack(tf.cast(seed, tf.uint32))
    key = _mixed(_mixed(_mixed(first) + second) + stream)
    position = tf.cast(tf.range(rows)[:, None] * columns + tf.range(columns), tf.uint32)
    bits = _mixed(_mixed(position + key) + _mixed(key + first))
    return tf.cast(tf.cast(tf.bitwise.right_shift(bits, 8), tf.int32), tf.float32) * 2.0**-24


def _mixed(bits: Any) -> Any:
    """MurmurHash3's finaliser, in which each input bit flips about half of the output bits."""
    for shift, factor in ((16, 0x85EBCA6B), (13, 0xC2B2AE35)):
        bits = (bits ^ tf.bitwise.right_shift(bits, shift)) * tf.constant(factor, tf.uint32)
    return bits ^ tf.bitwise.right_shift(bits, 16)
