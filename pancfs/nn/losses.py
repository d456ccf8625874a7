"""The Cox partial likelihood and cross-entropy, on padded samples."""

from typing import Any

import numpy as np

from pancfs.data.outcomes import Classes, Outcome
from pancfs.nn.backend import tf
from pancfs.nn.trainer import Tensors, pad


def loss_inputs(outcome: Outcome, size: int) -> Tensors:
    """What the loss needs of an outcome, padded to ``size``, and its typical ``curvature`` per sample."""
    if isinstance(outcome, Classes):
        shares = np.maximum(outcome.sizes, 0.5) / len(outcome)
        return {
            "classes": pad(np.eye(len(shares), dtype=np.float32)[outcome.codes], size),
            "offset": np.log(shares).astype(np.float32),
            "curvature": np.float32(0.25 if len(shares) == 2 else 0.5),
        }
    # Sorted by stratum and falling time, a risk set is a run of positions.
    order = np.lexsort((-outcome.time, outcome.strata))
    strata = outcome.strata[order]
    tie = np.cumsum(np.r_[True, (np.diff(strata) != 0) | (np.diff(outcome.time[order]) != 0)])
    return {
        "order": np.r_[order, len(order) : size].astype(np.int32),
        "event": pad(outcome.event[order].astype(np.float64), size),
        "first": pad(np.searchsorted(strata, strata).astype(np.int32), size),
        "past": np.maximum(pad(np.searchsorted(tie, tie, side="right").astype(np.int32), size), 1),
        "curvature": np.float32(outcome.event.mean()),
    }


def negative_log_likelihood(output: Any, data: Tensors) -> Any:
    """The loss of ``output`` (samples × members × outputs), summed over samples and members.

    Survival takes one output and Breslow's rule for ties. Two classes take one output, the second's logit.
    """
    if "classes" in data:
        logits = tf.concat([tf.zeros_like(output), output], axis=-1) if output.shape[-1] == 1 else output
        return -tf.reduce_sum(data["classes"][:, None] * tf.nn.log_softmax(logits + data["offset"]))
    risk = tf.cast(tf.gather(output[..., 0], data["order"]), tf.float64)
    totals = tf.pad(tf.cumsum(tf.exp(risk)), [[1, 0], [0, 0]])
    at_risk = tf.gather(totals, data["past"]) - tf.gather(totals, data["first"])
    return -tf.reduce_sum(data["event"][:, None] * (risk - tf.math.log(at_risk)))
