"""The default network: an ensemble of gated ReLU networks, stopped early."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from pancfs.data.outcomes import Outcome
from pancfs.nn.backend import tf
from pancfs.nn.losses import loss_inputs, negative_log_likelihood
from pancfs.nn.trainer import Network, Tensors, pad

BIAS = 1.0  # of every hidden unit: all start active, so training starts from the linear model
INITIAL_SD = 0.005  # of the output before training; more makes the genes depend on the seed


@dataclass(frozen=True)
class GatedNet(Network):
    """``members`` networks, trained side by side in one matrix product.

    Each is a non-negative gate per input, then ``hidden`` ReLU units for each output, with dropout. Only
    the gates and the first layer learn, by plain full-batch gradient steps, which act like a ridge penalty
    when stopped early. Genes run along the last axis of all weights.

    A step must stay below the inverse of the largest curvature, which grows with the number of patients
    and as the gates open. A ``probe`` vector rides along in the same product to track it by power iteration.
    """

    members: int
    hidden: int
    outputs: int
    dropout: float
    step_size: float
    gate_step: float

    def start(self, data: Tensors, seed: Any) -> Tensors:
        z, prior = data["z"], data["prior"]
        shape = (self.members, self.outputs * max(self.hidden, 1), z.shape[1])
        # One draw per gene, turned by one per unit, costs far less than a draw per weight.
        noise = tf.random.stateless_normal((z.shape[1] + shape[0] * shape[1],), seed)
        weights = tf.reshape(noise[z.shape[1] :], (*shape[:2], 1)) * noise[: z.shape[1]]
        probe = prior * tf.matmul(data["guess"][None], z)
        for _ in range(2):
            probe = prior * tf.matmul(tf.matmul(tf.math.l2_normalize(probe) * prior, z, transpose_b=True), z)
        return {
            "weights": weights * INITIAL_SD * tf.math.rsqrt(data["inputs"]),
            "gates": tf.tile(prior[None, None], (self.members, 1, 1)),
            "probe": tf.math.l2_normalize(probe),
            "pull": tf.zeros((z.shape[0], self.outputs)),
        }

    def step(self, state: Tensors, data: Tensors, epoch: Any, seed: Any) -> Tensors:
        z, weights, gates = data["z"], state["weights"], state["gates"]
        mean_gate = tf.reduce_mean(gates, axis=0)
        rows = tf.concat([tf.reshape(gates * weights, (-1, z.shape[1])), mean_gate * state["probe"]], axis=0)
        product = _by_sample(z, rows)
        sums, echo = product[:, :-1], product[:, -1:]
        with tf.GradientTape() as tape:
            tape.watch(sums)
            output = self._head(sums, seed)
            loss = negative_log_likelihood(output, data)
        by_sums, by_output = tape.gradient(loss, [sums, output])
        back = tf.matmul(tf.transpose(tf.concat([by_sums, echo], axis=1)), z)
        by_rows = tf.reshape(back[:-1], weights.shape)

        step = tf.minimum(
            self.step_size / data["inputs"], 1 / (data["curvature"] * tf.reduce_sum(echo**2) + 1e-9)
        )
        weights -= step * gates * by_rows
        by_gates = tf.reduce_sum(weights * by_rows, axis=1, keepdims=True)
        by_gates = tf.sign(by_gates) * tf.sqrt(tf.abs(by_gates))  # or a few genes would take the whole gate
        gates = tf.nn.relu(gates - self.gate_step * _unit_rms(by_gates, data["inputs"]))
        return {
            "weights": weights,
            "gates": _unit_rms(gates, data["inputs"]),
            "probe": tf.math.l2_normalize(mean_gate * back[-1:]),
            "pull": state["pull"] - step * tf.reduce_mean(by_output, axis=1),
        }

    def finish(self, state: Tensors, data: Tensors) -> Tensors:
        z, gates = data["z"], state["gates"]
        rows = tf.reshape(gates * state["weights"], (-1, z.shape[1]))
        length = tf.reduce_sum(z**2 * tf.reduce_mean(gates**2, axis=0), axis=1, keepdims=True)
        return {
            "rows": rows,
            "gate": tf.reduce_mean(gates, axis=(0, 1)),
            "output": self.output(_by_sample(z, rows)),
            # What each sample's own outcome added to its own output, to first order.
            "own": state["pull"] * length,
        }

    def output(self, sums: Any) -> Any:
        """The ensemble's mean output, samples × outputs, from ``z @ rows.T``."""
        return tf.reduce_mean(self._head(sums), axis=1)

    def _head(self, sums: Any, seed: Any = None) -> Any:
        sums = tf.reshape(sums, (-1, self.members, self.outputs, max(self.hidden, 1)))
        if not self.hidden:
            return sums[..., 0]
        units = tf.nn.relu(sums + BIAS)
        if seed is not None and self.dropout:
            kept = tf.random.stateless_uniform(units.shape, seed) >= self.dropout
            units = tf.where(kept, (units - BIAS) / (1 - self.dropout), 0.0)
        else:
            units -= BIAS
        return tf.reduce_sum(units * (-1.0) ** np.arange(self.hidden) / np.sqrt(self.hidden), axis=-1)


def gated_data(z: np.ndarray, prior: np.ndarray, outcome: Outcome, guess: np.ndarray) -> Tensors:
    """The network's data: padded standardised inputs, their gates' start, and a start for the probe."""
    return {
        "z": z,
        "prior": pad((prior / np.sqrt(np.mean(prior**2))).astype(np.float32), z.shape[1]),
        "inputs": np.float32(len(prior)),
        "guess": pad(guess.astype(np.float32), len(z)),
        **loss_inputs(outcome, len(z)),
    }


def _by_sample(z: Any, rows: Any) -> Any:
    """``z @ rows.T``. XLA's kernel is faster on a whole number of vector registers."""
    count = rows.shape[0]
    filled = tf.pad(rows, [[0, -count % 8 if count > 8 else 0], [0, 0]])
    return tf.matmul(z, filled, transpose_b=True)[:, :count]


def _unit_rms(values: Any, count: Any) -> Any:
    return tf.math.l2_normalize(values, axis=-1, epsilon=1e-30) * tf.sqrt(count)
