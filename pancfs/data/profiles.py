"""Expression profiles on a scale where samples can be compared, whatever their units."""

import numpy as np

from pancfs._utils.blocks import row_blocks
from pancfs.data.scaling import observed_moments, standardize

_SAMPLES_TO_RANK_GENES = 100
_LARGEST_LOG = 50
_DAMPED_ABOVE = 2  # times the mean component's variance


def widest_genes(values: np.ndarray, rows: np.ndarray, most: int) -> np.ndarray:
    """At most ``most`` columns that vary most in ``rows``, in an order that their values alone decide."""
    if values.shape[1] > most:
        rows = rows[:: -(-len(rows) // _SAMPLES_TO_RANK_GENES)]
    spread, trend = np.zeros((2, values.shape[1]))
    for block in row_blocks(values.shape[1], len(rows)):
        x = np.ascontiguousarray(values[rows, block], np.float64)
        unknown = ~np.isfinite(x)
        x[unknown] = 0
        x -= x.sum(axis=0) / np.maximum(len(x) - unknown.sum(axis=0), 1)
        x[unknown] = 0
        spread[block] = (x * x).sum(axis=0)
        trend[block] = (x * np.sqrt(np.arange(len(x)))[:, None]).sum(axis=0)  # settles ties
    wide = np.flatnonzero((spread > 0) & (spread >= np.sort(spread)[-most:].min(initial=np.inf)))
    return wide[np.lexsort((trend[wide], -spread[wide]))][:most]


def z_scores(x: np.ndarray, clip: float = 4) -> np.ndarray:
    """Standardised columns, clipped so that no one value dominates."""
    return standardize(x).clip(-clip, clip)


def profile_scores(x: np.ndarray) -> np.ndarray:
    """Centred z-scores of log values, after taking out each sample's depth. What is missing is average."""
    known = np.isfinite(x)
    x = np.where(known, x, np.float32(np.nan))
    blank = ~(np.fmax.reduce(x, axis=1) > np.fmin.reduce(x, axis=1))  # such as a failed library
    if not (x < 0).any() and (x > _LARGEST_LOG).any():
        x = np.log1p(x)
    x = np.where(known, x - observed_moments(x)[0].astype(np.float32), 0)
    x = np.where(known, x - np.median(x, axis=1, keepdims=True), 0)
    scores = z_scores(x, clip=3)
    scores -= scores.mean(axis=0)
    scores[blank] = 0
    return scores


def tie_chance(x: np.ndarray) -> float:
    """The chance that two draws from a gene's values are equal, as a geometric mean over the genes."""
    chances = [np.sum((np.unique_counts(gene).counts / len(x)) ** 2) for gene in np.nan_to_num(x.T)]
    return float(np.exp(np.mean(np.log(chances))))


def directions(scores: np.ndarray) -> np.ndarray:
    """Rows of length 1, with the main components damped: a subtype or a batch then counts for little."""
    wide = len(scores) <= scores.shape[1]
    squares, axes = np.linalg.eigh(scores @ scores.T if wide else scores.T @ scores)
    squares = np.maximum(squares, 0)
    rows = axes * np.sqrt(squares) if wide else scores @ axes
    rows /= np.sqrt(squares + _DAMPED_ABOVE * squares.mean() + 1e-12)
    rows[~scores.any(axis=1)] = 0
    return rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-12)
