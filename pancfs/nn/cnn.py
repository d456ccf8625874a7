"""The one-dimensional CNNs of Tang et al. (two blocks) and of SWT-CNN (one)."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from pancfs._utils.blocks import row_blocks
from pancfs.nn import convolution
from pancfs.nn.backend import tf
from pancfs.nn.convolution import SHRINK, WIDTH, store
from pancfs.nn.trainer import Network, Tensors, pad, padded_size, to_tensors, train, zeros

BATCH, DROPOUT = 80, 0.6
RATE, RHO, EPSILON = 1e-3, 0.9, 1e-7  # RMSprop, at Keras's defaults
_CHUNK = 8  # samples whose activations stay in the cache together; divides BATCH and every padded size


@dataclass(frozen=True)
class Cnn(Network):
    """``blocks`` × (convolution, pooling), flatten, dense 2, dropout and softmax, trained by RMSprop.

    The input is taken to end in zeros up to a whole pooled position, so no gene is dropped. Kernels have
    Keras's shapes; ``dense`` is classes × positions × channels.
    """

    blocks: int
    filters: int

    def positions(self, genes: int) -> int:
        """The length of the last pooling layer's output."""
        return -(-genes // SHRINK**self.blocks)

    def inputs(self, x: np.ndarray, labels: np.ndarray) -> Tensors:
        """What all repeats share, for float32 samples × genes. Training samples have the label 0 or 1."""
        samples, used = padded_size(len(x)), self.positions(x.shape[1])
        positions, inner = self.positions(padded_size(x.shape[1])), SHRINK ** (self.blocks - 1)
        margin = self.blocks - 1  # the second convolution's padding
        spans = zeros((samples, positions * inner + 2 * margin, convolution.WINDOW))
        filled = spans[: len(x), margin : margin + used * inner]
        for rows in row_blocks(*x.shape):
            filled[rows] = convolution.windows(x[rows], used * inner)
        return to_tensors(
            {
                "spans": spans,
                "targets": pad(np.eye(2, dtype=np.float32)[labels], samples),
                "used": pad(np.ones((used, 1), np.float32), positions),
            }
        )

    def draw(self, inputs: Tensors, rows: np.ndarray, seed: int, epochs: int) -> Tensors:
        """All that is random in training on ``rows``: first weights, and each epoch's order and dropout."""
        rng = np.random.default_rng(seed)
        used, filters = int(np.sum(inputs["used"])), self.filters

        def glorot(fans: int, *shape: int) -> np.ndarray:
            return (rng.uniform(-1, 1, shape) * np.sqrt(6 / fans)).astype(np.float32)

        weights = {
            "dense": pad(glorot(used * filters + 2, 2, used, filters), 2, len(inputs["used"])),
            "bias": np.zeros(2, np.float32),
        }
        for block, channels in enumerate((1, filters)[: self.blocks], 1):
            weights[f"kernel{block}"] = glorot(WIDTH * (channels + filters), WIDTH, channels, filters)
            weights[f"bias{block}"] = np.zeros(filters, np.float32)
        order = rng.permuted(np.tile(rows.astype(np.int32), (epochs, 1)), axis=1)
        kept = (rng.random((*order.shape, 2)) >= DROPOUT).astype(np.float32) / (1 - DROPOUT)
        size = epochs, len(inputs["targets"])
        return {**weights, "order": pad(order, *size), "kept": pad(kept, *size), "count": np.int32(len(rows))}

    def fit(self, inputs: Tensors, rows: np.ndarray, *, seed: int, epochs: int) -> dict[str, np.ndarray]:
        """Train on ``rows``. See ``finish`` for the result, which keeps the padding of ``inputs``."""
        return train(self, {**inputs, **self.draw(inputs, rows, seed, epochs)}, seed=seed, epochs=epochs)

    @property
    def _names(self) -> list[str]:
        return ["dense", "bias", "kernel1", "bias1", "kernel2", "bias2"][: 2 + 2 * self.blocks]

    def start(self, data: Tensors, seed: Any) -> Tensors:
        weights = {name: data[name] for name in self._names}
        return {"weights": weights, "squares": tf.nest.map_structure(tf.zeros_like, weights)}

    def step(self, state: Tensors, data: Tensors, epoch: Any, seed: Any) -> Tensors:
        order, kept = data["order"][epoch], data["kept"][epoch]

        def batch(first: Any, state: Tensors) -> tuple[Any, Tensors]:
            stop, weights = tf.minimum(first + BATCH, data["count"]), state["weights"]

            def chunk(at: Any, totals: Tensors) -> tuple[Any, Tensors]:
                rows, keep = tf.slice(order, [at], [_CHUNK]), tf.slice(kept, [at, 0], [_CHUNK, 2])
                return at + _CHUNK, tf.nest.map_structure(
                    tf.add, totals, self._gradients(weights, data, rows, keep)
                )

            nothing = tf.nest.map_structure(tf.zeros_like, weights)
            _, totals = tf.while_loop(lambda at, _: at < stop, chunk, (first, nothing))
            totals["dense"] *= data["used"]
            return stop, _rmsprop(state, totals, tf.cast(stop - first, tf.float32))

        return tf.while_loop(lambda first, _: first < data["count"], batch, (tf.constant(0), state))[1]

    def finish(self, state: Tensors, data: Tensors) -> Tensors:
        """The weights, and each sample's ``log_odds`` of label 1 and channel-averaged ``pooled``."""

        def predict(spans: Any) -> tuple[Any, Any]:
            *_, pooled, logits = self._forward(state["weights"], store(spans))
            return logits[:, 1] - logits[:, 0], tf.reduce_mean(pooled, 2)

        samples, *shape = data["spans"].shape
        chunks = tf.reshape(data["spans"], [-1, _CHUNK, *shape])
        odds, pooled = tf.map_fn(predict, chunks, fn_output_signature=(tf.float32, tf.float32))
        return {
            **state["weights"],
            "log_odds": tf.reshape(odds, [-1]),
            "pooled": tf.reshape(pooled, [samples, -1]),
        }

    def _forward(self, weights: Tensors, spans: Any) -> tuple[Any, Any, Any]:
        """The first block's output, the last block's, and the logits."""
        first = last = convolution.first_block(spans, weights["kernel1"], weights["bias1"])
        if self.blocks == 2:
            last = convolution.second_block(first, weights["kernel2"], weights["bias2"])
        dense = tf.reshape(weights["dense"], [2, -1])
        return (
            first,
            last,
            tf.matmul(tf.reshape(last, [_CHUNK, -1]), dense, transpose_b=True) + weights["bias"],
        )

    def _gradients(self, weights: Tensors, data: Tensors, rows: Any, kept: Any) -> Tensors:
        """The gradients of the summed cross-entropy. A padded row adds nothing, as its ``kept`` is 0."""
        spans, dense = store(tf.gather(data["spans"], rows)), weights["dense"]
        first, last, logits = self._forward(weights, spans)
        errors = store(kept * (tf.nn.softmax(kept * logits) - tf.gather(data["targets"], rows)))
        found = {
            "dense": tf.reshape(
                tf.matmul(errors, tf.reshape(last, [_CHUNK, -1]), transpose_a=True), dense.shape
            ),
            "bias": tf.reduce_sum(errors, 0),
        }

        def upstream(samples: int | slice) -> Any:
            return errors[samples, 0, None, None] * dense[0] + errors[samples, 1, None, None] * dense[1]

        to_first = upstream
        if self.blocks == 2:
            found["kernel2"], found["bias2"], flow = convolution.second_gradients(
                first, weights["kernel2"], last, upstream(slice(None))
            )
            to_first = flow.__getitem__
        found["kernel1"], found["bias1"] = convolution.first_gradients(spans, first, to_first)
        return found


def _rmsprop(state: Tensors, totals: Tensors, samples: Any) -> Tensors:
    weights, squares = {}, {}
    for name, total in totals.items():
        gradient = total / samples
        squares[name] = RHO * state["squares"][name] + (1 - RHO) * tf.square(gradient)
        weights[name] = state["weights"][name] - RATE * gradient * tf.math.rsqrt(squares[name] + EPSILON)
    return {"weights": weights, "squares": squares}
