"""Whether new log2 values are on a signature's scale, judged by what a difference does to the risk."""

import numpy as np
import pandas as pd

from pancfs.data.scaling import FEWEST_TO_RESCALE, observed_moments
from pancfs.signature.linear import RiskModel

#: In training standard deviations: how far one patient's median gene, and their risk, can be from the mean.
_FURTHEST_TYPICAL_GENE, FURTHEST_RISK = 3, 6
N_ANCHORS = 200
#: With fewer anchor genes than this, a sample's scale can't be verified.
FEWEST_ANCHORS = 20
#: In standard errors: a difference that chance does not explain, and the same for a cohort's median gene.
BEYOND_CHANCE, GENES_BEYOND_CHANCE = 4, 2.5
#: A change of scale is harmless if it moves the risk by less (in standard deviations), or fewer patients.
HARMLESS_SHIFT, HARMLESS_SHARE = 0.1, 0.05
_LEAST_SCATTER_SD = 0.1


def furthest_typical_gene(n_genes: int) -> float:
    """The median of very few genes strays nearly as far as one gene does."""
    return max(_FURTHEST_TYPICAL_GENE, FURTHEST_RISK / n_genes**0.5)


def impossible_patients(values: np.ndarray, model: RiskModel) -> np.ndarray:
    """Which rows of log2 values of the model's genes alone, in stated units, can't be on its scale."""
    typical_gene = np.nanmedian(np.abs(values - model.mean) / model.sd, axis=1)
    risk = np.abs(model.standardized(model.risk(values)))
    return (typical_gene > furthest_typical_gene(len(model.genes))) | (risk > FURTHEST_RISK)


def anchor_columns(n_genes: int) -> np.ndarray:
    """Evenly spaced genes, among which ``learn_anchors`` chooses."""
    return np.unique(np.linspace(0, n_genes - 1, 2 * N_ANCHORS).astype(int))


def learn_anchors(values: np.ndarray, genes: pd.Index) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The ``mean`` and ``sd`` of the best-expressed genes, and those of each part of the ``profiles``."""
    mean, sd = observed_moments(values)
    table = pd.DataFrame({"mean": mean, "sd": sd}, genes)
    anchors = table[(table["sd"] > 0) & ~genes.duplicated(keep=False)].nlargest(N_ANCHORS, "mean")
    if len(anchors) < FEWEST_ANCHORS:
        return anchors, pd.DataFrame({"mean": [], "sd": []})
    parts = profiles(values[:, genes.get_indexer_for(anchors.index)], anchors)
    return anchors, pd.DataFrame({"mean": parts.mean(), "sd": parts.std()})


def profiles(values: np.ndarray, anchors: pd.DataFrame) -> pd.DataFrame:
    """Each sample's line against the anchors' training means: its ``level``, ``stretch`` and ``scatter``.

    A sample on the training scale has a level and a stretch near 0. Other units move the level, and another
    logarithm the stretch. Another platform raises the scatter, the log of the typical distance from the line.
    """
    sd, weights, x = _line_terms(anchors)
    change = np.nan_to_num(values - anchors["mean"].to_numpy())
    level = change @ weights
    stretch = change @ (weights * x) / (weights @ x**2) if _levels_differ(anchors) else np.zeros(len(values))
    distance = np.abs(change - level[:, None] - np.outer(stretch, x)) / sd
    scatter = np.log(np.median(distance, axis=1) + 0.01)
    return pd.DataFrame({"level": level, "stretch": stretch, "scatter": scatter})


def _line_terms(anchors: pd.DataFrame) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The anchors' deviations, their weights and their centred means. No steady gene may dominate."""
    sd = anchors["sd"].clip(lower=anchors["sd"].quantile(0.25)).to_numpy()
    weights, mean = sd**-2 / np.sum(sd**-2), anchors["mean"].to_numpy()
    return sd, weights, mean - weights @ mean


#: The limits of ``runs_backwards``, under the names that the calculator's script reads.
BACKWARDS = {"fewestGenes": 5, "leastSd": 0.5, "leastLevelSd": 0.25, "correlation": -0.4, "z": -1.8}


def _levels_differ(anchors: pd.DataFrame) -> bool:
    """False for centred data, in which every gene has the same level."""
    return bool(anchors["mean"].std() > BACKWARDS["leastLevelSd"] * anchors["sd"].median())


def runs_backwards(values: np.ndarray, genes: pd.DataFrame) -> bool:
    """Whether the genes that were high in training are low here, beyond chance, as Ct values are."""
    levels = pd.Series(observed_moments(values)[0], genes.index)
    if (
        levels.count() < BACKWARDS["fewestGenes"]
        or not _levels_differ(genes)
        or not levels.std() > BACKWARDS["leastSd"]
    ):
        return False
    bound = min(BACKWARDS["correlation"], BACKWARDS["z"] / np.sqrt(levels.count() - 1))
    return bool(levels.corr(genes["mean"]) < bound)


def typical_gene_fault(values: np.ndarray, genes: pd.DataFrame) -> str | None:
    """A gross difference: the median gene is far from its training mean."""
    shifts = np.abs(observed_moments(values)[0] - genes["mean"]) / genes["sd"]
    if shifts.median() > 1 + 2 / np.sqrt(len(values)):
        return f"a typical gene is {shifts.median():.1f} standard deviations from its training mean"
    return None


def profile_fault(
    chosen: np.ndarray, model: RiskModel, values: np.ndarray, anchors: pd.DataFrame, usual: pd.DataFrame
) -> str | None:
    """For a few samples: how their ``values`` of the anchors differ from training, if it matters."""
    found = profiles(values, anchors).mean()
    sd, weights, x = _line_terms(anchors)
    # The anchors that these data hold may be few, which adds their own noise to that of the patients.
    noise = np.sqrt(weights**2 @ sd**2 * max(0, 1 - len(anchors) / N_ANCHORS))
    added = pd.Series(
        {
            "level": noise,
            "stretch": noise / max(np.sqrt(weights @ x**2), 1e-6),
            "scatter": max(_LEAST_SCATTER_SD, 1 / np.sqrt(len(anchors))),
        }
    )
    z = (found - usual["mean"]) / np.hypot(usual["sd"], added).clip(lower=1e-6)
    if z["scatter"] > BEYOND_CHANCE:
        return "the genes' levels don't run with those in training"
    if max(abs(z["level"]), abs(z["stretch"])) < BEYOND_CHANCE:
        return None
    middle = weights @ anchors["mean"].to_numpy()
    undone = middle + (chosen - middle - found["level"]) / max(1 + found["stretch"], 0.01)
    if (shift := np.abs(model.risk(chosen) - model.risk(undone)).mean() / model.spread) < HARMLESS_SHIFT:
        return None
    return (
        f"the genes lie {found['level']:+.1f} log2 units from their training levels, over "
        f"{1 + found['stretch']:.2f} times the range, which moves the risk by {shift:.1f} standard deviations"
    )


def cohort_fault(
    chosen: np.ndarray, model: RiskModel, values: np.ndarray, genes: pd.DataFrame, trained_on: int
) -> str | None:
    """For a cohort: how its ``values`` of ``genes`` or its risk differ from training, if it matters."""
    error = np.sqrt(1 / len(chosen) + 1 / max(trained_on, FEWEST_TO_RESCALE))
    mean, sd = observed_moments(values)
    gene_shifts = np.abs(mean - genes["mean"]) / np.maximum(genes["sd"], sd)
    risk = model.risk(chosen)
    shift = float(model.standardized(risk).mean())
    if gene_shifts.median() < GENES_BEYOND_CHANCE * error and abs(shift) < BEYOND_CHANCE * error:
        return None
    mean, sd = observed_moments(chosen)
    rescaled = model.risk((chosen - mean) / np.where(sd > 0, sd, 1) * model.sd + model.mean)
    high = risk > model.cutoff
    moved = np.mean(high != (rescaled > model.cutoff))
    if moved <= HARMLESS_SHARE and abs(shift) < BEYOND_CHANCE * error:
        return None
    return (
        f"the mean risk is {shift:+.1f} standard deviations from that in training, with {high.sum()} high "
        f"and {(~high).sum()} low, and rescaling would move {moved:.0%} of the patients to the other group"
    )
