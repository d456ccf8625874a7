"""The teacher: a model of all genes, whose output is far less noisy than the outcome itself."""

import numpy as np

from pancfs._utils.blocks import row_blocks

#: No value counts for more than this many standard deviations.
CLIP = 2.5
#: The share of a patient's own outcome that is taken out of the teacher's output for that patient.
OWN_SHARE = 0.3
#: A gene stands out by how far its z passes this: about the largest z among 5,000 unrelated genes.
STANDS_OUT = 3.7
SPARSE_WEIGHT = 0.5
_MEDIAN_Z = 0.6745  # of unrelated genes
_MOST_SAMPLES_SOLVED_DIRECTLY = 1000
_BLOCK_GENES = 256


def winsorized(x: np.ndarray, out: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Write each gene's z-scores to ``out``, with outliers pulled in twice so that they can't set the scale.

    Returns the mean and the standard deviation of what remains, and each gene's plain standard deviation.
    """
    mean, sd, plain = np.empty((3, x.shape[1]), np.float32)
    average = np.full(len(x), 1 / len(x), np.float32)
    for genes in row_blocks(x.shape[1], len(x), least=_BLOCK_GENES):
        block = x[:, genes] - x[0, genes]  # makes a constant gene exactly 0
        mean[genes] = x[0, genes]
        for step in range(3):
            block -= (shift := average @ block)
            mean[genes] += shift
            sd[genes] = np.sqrt(np.einsum("ij,ij->j", block, block) / len(x))
            if step == 0:
                plain[genes] = sd[genes]
            if step < 2:
                np.minimum(block, CLIP * sd[genes], out=block)
                np.maximum(block, -CLIP * sd[genes], out=block)
        np.divide(block, np.where(sd[genes] > 0, sd[genes], 1), out=out[:, genes])
    return mean, sd, plain


def ridge_duals(z: np.ndarray, residuals: np.ndarray, curvature: np.ndarray) -> np.ndarray:
    """Each patient's weight a in a ridge model, whose output is K a for K = z zᵀ / inputs.

    This is one Newton step from the model with no gene: (I + diag(curvature) K) a = residuals.
    """
    samples, inputs = z.shape
    if samples <= _MOST_SAMPLES_SOLVED_DIRECTLY:
        return np.linalg.solve(np.eye(samples) + curvature[:, None] * (z @ z.T) / inputs, residuals)

    from scipy.sparse.linalg import LinearOperator, cg

    root = np.sqrt(np.maximum(curvature, 1e-12))  # which makes the system symmetric

    def times(vector: np.ndarray) -> np.ndarray:
        return vector + root * (z @ ((root * vector).astype(np.float32) @ z)) / inputs

    system = LinearOperator((samples, samples), times, dtype=np.float64)
    return np.column_stack([root * cg(system, column / root, rtol=1e-3)[0] for column in residuals.T])


def standing_out(evidence: np.ndarray) -> np.ndarray:
    """How far each z passes what the many genes reach. Where those are widely spread, the bar rises too."""
    usual = np.maximum(1, np.median(np.abs(evidence), axis=1, keepdims=True) / _MEDIAN_Z)
    return np.sign(evidence) * np.maximum(np.abs(evidence) / usual - STANDS_OUT, 0)
