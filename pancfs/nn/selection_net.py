"""The network of Mori et al.: a gate on each gene, dense ReLU layers with dropout, and softmax."""

import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import joblib
import numpy as np

from pancfs.nn import live_units
from pancfs.nn.backend import tf
from pancfs.nn.live_units import Adam
from pancfs.nn.trainer import Network, Tensors, pad, padded_size, to_tensors, train
from pancfs.nn.uniform import uniform

GENE_STEP = 512
MOST_THREADS = 4  # each holds a network, and more gain little: the update is bound by memory


@dataclass(frozen=True)
class SelectionNet(Network):
    """Full-batch Adam on the mean cross-entropy, as Keras computes it. ``data`` comes from ``prepare``.

    Attributes
    ----------
    hidden
        The width of each dense layer.
    activation
        The name of the gate's element-wise Keras activation.
    tolerance
        Training stops once the gate's mean step is under this share of the learning rate. 0 never stops.
    """

    hidden: tuple[int, ...] = (500, 500, 500)
    dropout: float = 0.5
    learning_rate: float = 1e-3
    activation: str = "linear"
    tolerance: float = 0.0

    def prepare(self, x: np.ndarray, codes: np.ndarray, classes: int, epochs: int) -> Tensors:
        """Samples × genes in [0, 1] and their class codes, padded so that folds share a shape."""
        # Time is proportional to both sizes, so they are padded in finer steps than usual.
        rows = padded_size(4 * len(x)) // 4
        columns = min(padded_size(x.shape[1]), -(-x.shape[1] // GENE_STEP) * GENE_STEP)
        return {
            "x": pad(x, rows, columns),
            "targets": pad(np.eye(classes, dtype=np.float32)[codes] / len(x), rows),
            "genes": pad(np.ones(x.shape[1], np.float32), columns),
            "epochs": np.int32(epochs),
        }

    def start(self, data: Tensors, seed: Any) -> Tensors:
        (rows, columns), units = data["x"].shape, self.hidden[0]
        sizes = (*self.hidden, data["targets"].shape[1])
        kernel = _glorot((units, columns), units + tf.reduce_sum(data["genes"]), seed, 0) * data["genes"]
        return {
            "gate": Adam.of(data["genes"]),
            "kernel": Adam.of(kernel),
            "bias": Adam.of(tf.zeros(units)),
            "head": [
                Adam.of(weights)
                for layer, shape in enumerate(pairwise(sizes), 1)
                for weights in (_glorot(shape, float(sum(shape)), seed, layer), tf.zeros(shape[1]))
            ],
            "sums": tf.fill((units, rows), np.float32(np.inf)),
            "live": tf.ones(units, tf.bool),
            "pace": tf.constant(np.inf),
        }

    def step(self, state: Tensors, data: Tensors, epoch: Any, seed: Any) -> Tensors:
        gate, bias, head = state["gate"], state["bias"], state["head"]
        inputs, scale, slopes = self._gated(data, gate.value)
        sums = live_units.forward(
            state["kernel"].value, bias.value, inputs, scale, state["live"], state["sums"]
        )
        real = tf.reduce_any(data["targets"] > 0, axis=1)
        # A gate can move about this far in the epochs left. A silent unit's sum drifts by much less.
        margin = self.learning_rate * tf.cast(data["epochs"] - epoch, tf.float32)
        live = live_units.can_fire(sums, state["sums"], real, margin)

        errors, gradients = self._gradients(sums, [part.value for part in head], data["targets"], seed)
        rate = live_units.adam_rate(self.learning_rate, epoch)
        curved = None if self.activation == "linear" else inputs
        kernel, by_gate = live_units.backward(state["kernel"], errors, curved, slopes, gate.value, live, rate)
        moved = gate.stepped(by_gate, rate)
        moved = moved._replace(value=tf.nn.relu(moved.value))
        return {
            "gate": moved,
            "kernel": kernel,
            "bias": bias.stepped(tf.reduce_sum(errors, axis=1), rate),
            "head": [part.stepped(gradient, rate) for part, gradient in zip(head, gradients, strict=True)],
            "sums": sums,
            "live": live,
            "pace": tf.reduce_sum(tf.abs(moved.value - gate.value)) / tf.reduce_sum(data["genes"]),
        }

    def converged(self, state: Tensors) -> Any:
        return state["pace"] < self.tolerance * self.learning_rate

    def finish(self, state: Tensors, data: Tensors) -> Tensors:
        return {"gate": state["gate"].value, "live": state["live"]}

    def dropout_masks(self, rows: int, seed: Any) -> list[Any]:
        """What each dense layer's output is multiplied by, in the epoch that has this seed."""
        kept = uniform(rows, sum(self.hidden), seed) >= self.dropout
        return tf.split(tf.cast(kept, tf.float32) / (1 - self.dropout), self.hidden, axis=1)

    def _gated(self, data: Tensors, gate: Any) -> tuple[Any, Any, Any]:
        """The selection layer's output as a matrix and a scale for each gene; its derivative by the gate."""
        if self.activation == "linear":
            return data["x"], gate, data["x"]
        scaled = data["x"] * gate
        with tf.GradientTape() as tape:
            tape.watch(scaled)
            output = tf.keras.activations.get(self.activation)(scaled) * data["genes"]
        return output, 1.0, tape.gradient(output, scaled) * data["x"]

    def _gradients(self, sums: Any, head: list[Any], targets: Any, seed: Any) -> tuple[Any, list[Any]]:
        """The loss's gradient by the first layer's sums, and by each kernel and bias of the later layers."""
        sums = tf.transpose(sums)
        layers = []
        masks = self.dropout_masks(sums.shape[0], seed)
        for mask, kernel, bias in zip(masks, head[::2], head[1::2], strict=True):
            slope = tf.where(sums > 0, mask, 0.0)
            layers.append((sums * slope, slope, kernel))
            sums = (sums * slope) @ kernel + bias
        errors = tf.nn.softmax(sums) * tf.reduce_sum(targets, axis=1, keepdims=True) - targets
        gradients: list[Any] = []
        for output, slope, kernel in reversed(layers):
            # Left to transpose inside the product, XLA rounds differently with each number of threads.
            gradients[:0] = live_units.computed(tf.transpose(output)) @ errors, tf.reduce_sum(errors, axis=0)
            errors = tf.matmul(errors, kernel, transpose_b=True) * slope
        return tf.transpose(errors), gradients


def train_trials(network: SelectionNet, data: Tensors, seeds: Sequence[int]) -> list[dict[str, np.ndarray]]:
    """A trial for each seed. One keeps a single core busy, so TensorFlow's cores take a trial each."""
    tensors, epochs = to_tensors(data), int(data["epochs"])
    train(network, tensors, seed=0, epochs=0)  # compiles in one thread, not in each
    cores = int(os.environ.get("TF_NUM_INTRAOP_THREADS", 0)) or joblib.cpu_count()
    with ThreadPoolExecutor(min(cores, MOST_THREADS)) as pool:
        return list(pool.map(lambda seed: train(network, tensors, seed=seed, epochs=epochs), seeds))


def _glorot(shape: tuple[int, int], fans: Any, seed: Any, layer: int) -> Any:
    return (2 * uniform(*shape, seed, layer) - 1) * tf.sqrt(6 / fans)
