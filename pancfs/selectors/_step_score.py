"""Tang et al.'s gene score, from the hazard ratio, a step matrix and the pooling layer."""

import numpy as np
import pandas as pd

from pancfs.data.outcomes import Outcome
from pancfs.selectors._cnn_repeats import effects


class StepScore:
    """The parts of the score that the network doesn't touch: each gene's effect, and the step matrix S.

    S is 1 where a sample is on the risky side of the gene's median.
    """

    def __init__(self, x: np.ndarray, outcome: Outcome) -> None:
        self.effect = effects(x, outcome)
        median = np.median(x, axis=0)
        self.steps = np.where(self.effect > 0, x > median, x < median)

    def table(self, pooled: np.ndarray) -> pd.DataFrame:
        """|effect| × the row mean of W = S P⁺, for the pooling layer's output Pᵀ (samples × positions).

        P⁺ is damped by the mean square of P's singular values after the first, which is only P's overall
        level. Undamped, W is mostly noise wherever there are about as many positions as samples.
        """
        left, values, right = np.linalg.svd(pooled.astype(np.float64), full_matrices=False)
        damped = values**2 + np.sum(values[1:] ** 2) / max(len(values) - 1, 1)
        inverse = np.divide(values, damped, out=np.zeros_like(values), where=damped > 0)
        weight = np.einsum("i,ij->j", left @ (inverse * right.mean(axis=1)), self.steps)
        return pd.DataFrame(
            {
                "score": np.abs(self.effect) * weight,
                "direction": np.where(self.effect > 0, 1, -1),
                "effect": self.effect,
                "weight": weight,
            }
        )
