"""Comparing samples by their expression profiles, in time that grows only with their number."""

import numpy as np

from pancfs.data.scaling import moments

MOST_GENES = 2000
FEWEST_GENES = 200  # with fewer, unrelated samples can look alike
_CLIP = 4.0
_COMPONENTS = 10
_MOST_SAMPLES_FOR_ALL_PAIRS = 600  # up to here exact components are faster than sampled ones
_BANDS, _BITS, _WINDOW = 48, 16, 2
_SAME_OVERALL, _SAME_IN_DETAIL = 0.85, 0.8


def variable_genes(x: np.ndarray) -> np.ndarray:
    """The columns that vary most, of those without a missing value."""
    _, sd = moments(x)
    spread = np.where(x.max(axis=0) > x.min(axis=0), sd, 0)
    return np.sort(np.argsort(-spread, kind="stable")[: min(MOST_GENES, np.count_nonzero(spread))])


def z_scores(x: np.ndarray, reference: np.ndarray | None = None) -> np.ndarray:
    """``x`` on the scale of ``reference`` (by default its own), clipped so that no one value dominates."""
    mean, sd = moments(x if reference is None else reference)
    z = np.nan_to_num((x - mean.astype(np.float32)) / sd.astype(np.float32), copy=False)
    return np.clip(z, -_CLIP, _CLIP, out=z)


def principal_components(z: np.ndarray, count: int = _COMPONENTS) -> tuple[np.ndarray, np.ndarray]:
    """The samples on the first components, each of length 1, and the sizes that turn those into scores."""
    centred = z - z.mean(axis=0)
    if len(z) > _MOST_SAMPLES_FOR_ALL_PAIRS:
        from sklearn.utils.extmath import randomized_svd

        return randomized_svd(centred, count, n_oversamples=20, random_state=0)[:2]
    squares, directions = np.linalg.eigh(centred @ centred.T)
    first = np.argsort(-squares)[: min(count, z.shape[1])]
    return directions[:, first], np.sqrt(np.maximum(squares[first], 0))


def twins(z: np.ndarray) -> np.ndarray:
    """Pairs of rows that are one sample measured, or copied, twice.

    Tumours of one subtype agree in the main components. Twins also agree in what those leave over.
    """
    detail = z - z.mean(axis=0)
    if count := min(_COMPONENTS, len(z) // 10):
        main, _ = principal_components(z, count)
        detail -= main @ (main.T @ detail)
    detail = _unit(detail)
    pairs = _candidates(detail)
    pairs = pairs[_cosines(detail, pairs) > _SAME_IN_DETAIL]
    return pairs[_cosines(_unit(z), pairs) > _SAME_OVERALL]


def _unit(rows: np.ndarray) -> np.ndarray:
    return rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-12)


def _candidates(rows: np.ndarray) -> np.ndarray:
    """Rows that point the same way fall on the same side of most random planes, so they sort side by side."""
    planes = np.random.default_rng(0).standard_normal((rows.shape[1], _BANDS * _BITS), dtype=np.float32)
    sides = rows @ planes > 0
    codes = sides.reshape(len(rows), _BANDS, _BITS) @ (1 << np.arange(_BITS))
    order = np.argsort(codes, axis=0, kind="stable")
    shifted = [np.column_stack([order[:-by].ravel(), order[by:].ravel()]) for by in range(1, _WINDOW + 1)]
    pairs = np.sort(np.concatenate(shifted), axis=1)
    bits = np.packbits(sides, axis=1).view(np.uint64)
    differing = np.bitwise_count(bits[pairs[:, 0]] ^ bits[pairs[:, 1]]).sum(axis=1)
    return np.unique(pairs[differing < 0.28 * _BANDS * _BITS], axis=0)  # a cosine of 0.8 differs in 20%


def _cosines(rows: np.ndarray, pairs: np.ndarray) -> np.ndarray:
    return np.array([rows[first] @ rows[second] for first, second in pairs])
