"""A simulated pancreatic cancer cohort whose truth is known."""

import numpy as np
import pandas as pd
from anndata import AnnData

from pancfs._utils.errors import InputError
from pancfs._utils.seeds import Rng, derive_seed, resolve_seed
from pancfs.data.endpoints import OVERALL
from pancfs.data.limits import check_size

MODULES = 25
RISK_EFFECT = 1.1  # log hazard ratio per SD of the hidden risk factor
RISK_CORRELATION = 0.7  # of a planted gene with that factor, which makes its own hazard ratio about 1.8
PLANTED_SD = 0.65  # on the natural log scale
DEG_SHARE, DEG_WITH_DMP, OTHER_WITH_DMP = 0.25, 0.78, 0.25


def simulate(
    n_tumors: int = 178,
    n_normals: int = 4,
    n_genes: int = 3000,
    n_planted: int = 20,
    *,
    rng: Rng = 0,
    disease: int = 0,
) -> AnnData:
    """Simulated read counts and follow-up, with planted prognostic genes.

    Counts are negative binomial, in correlated modules, with uneven library sizes. A quarter of the genes
    differ between tumours and normals. The planted genes are among those, and follow one hidden risk factor,
    so that each has a hazard ratio near 1.8 (or 1/1.8) per SD on its own. Age and stage matter too. Median
    survival is about 20 months, and about 45% of the patients are censored.

    Parameters
    ----------
    n_tumors, n_normals
        One tumour a patient; the first patients also give a normal sample.
    n_genes, n_planted
        All genes, and those of them that are prognostic.
    rng
        The seed for the patients. Another value gives an independent cohort, with other IDs, of the same
        disease.
    disease
        The seed for the genes: their levels, modules and effects, and which are planted.

    Returns
    -------
    Samples × genes, with float32 counts in ``X``, and:

    ``obs``
        ``patient``, ``tissue`` ("tumor" or "normal"), ``time`` (days), ``event``, ``age``, ``sex``
        and ``stage``.
    ``var``
        The truth: ``planted``, ``direction`` (1 if more means worse, -1 if better, else 0), ``module``,
        ``true_log2fc`` (tumour against normal), ``true_deg`` and ``true_dmp`` (carries a DMP).
    ``obsm["true_risk"]``
        The hidden risk factor, in one column; 0 for normals.
    ``uns["pancfs"]["simulated"]``
        The two seeds.

    Examples
    --------
    >>> adata = pf.datasets.simulate(n_tumors=100, n_genes=200)
    >>> adata.shape  # with four normal samples
    (104, 200)
    >>> int(adata.var["planted"].sum())
    20
    """
    if min(n_tumors, n_genes) < 1 or n_normals < 0 or not 0 <= n_planted <= n_genes:
        raise InputError("A cohort needs a tumour and a gene, and from 0 to n_genes planted genes.")
    check_size("The simulated cohort", n_tumors + n_normals, n_genes)
    seed = resolve_seed(rng)
    genes = _genes(n_genes, n_planted, np.random.default_rng(derive_seed(disease, "genes")))
    random = np.random.default_rng(derive_seed(seed, "patients", disease))
    risk = np.append(random.standard_normal(n_tumors), np.zeros(n_normals))
    obs = _samples(risk[:n_tumors], n_normals, f"SIM{seed}", random)
    outcome = {"time": "time", "event": "event", "unit": "days", "endpoint": OVERALL}
    return AnnData(
        _counts(genes, risk, (obs["tissue"] == "tumor").to_numpy(), random),
        obs=obs,
        var=genes[["planted", "direction", "module", "true_log2fc", "true_deg", "true_dmp"]].copy(),
        obsm={"true_risk": risk[:, None]},
        uns={
            "pancfs": {"units": "counts", "outcome": outcome, "simulated": {"seed": seed, "disease": disease}}
        },
    )


def _genes(count: int, n_planted: int, random: np.random.Generator) -> pd.DataFrame:
    planted = random.permutation(count) < n_planted
    sign = np.where(random.random(count) < np.where(planted, 0.7, 0.5), 1, -1)
    deg = planted | (random.random(count) < DEG_SHARE)
    dispersion = np.where(planted, 0.1, np.exp(random.normal(np.log(0.1), 0.5, count)))
    level = np.where(planted, random.normal(6.3, 0.5, count), random.normal(5.5, 1.5, count))
    size = np.where(planted, random.uniform(2.5, 3.2, count), random.uniform(1.7, 3.2, count))
    # What is left of a planted gene's variance after the risk factor and the counting noise.
    rest = np.sqrt(PLANTED_SD**2 * (1 - RISK_CORRELATION**2) - 0.11)
    return pd.DataFrame(
        {
            "planted": planted,
            "direction": sign * planted,
            "module": random.integers(MODULES, size=count),
            "true_log2fc": sign * size * deg,
            "true_deg": deg,
            "true_dmp": planted | (random.random(count) < np.where(deg, DEG_WITH_DMP, OTHER_WITH_DMP)),
            "level": level,
            "loading": np.where(planted, rest, random.uniform(0.1, 0.6, count))
            * random.choice([1, -1], count),
            "dispersion": dispersion,
        },
        index=[f"GENE{number:05d}" for number in range(1, count + 1)],
    )


def _samples(risk: np.ndarray, n_normals: int, prefix: str, random: np.random.Generator) -> pd.DataFrame:
    tumors = len(risk)
    count = max(tumors, n_normals)
    age = np.clip(random.normal(65, 10, count), 30, 90).round()
    stage = random.choice(4, count, p=[0.15, 0.55, 0.2, 0.1])
    patients = pd.DataFrame(
        {
            "patient": [f"{prefix}-{number:05d}" for number in range(1, count + 1)],
            "age": age,
            "sex": pd.Categorical(random.choice(["female", "male"], count)),
            "stage": pd.Categorical(np.array(["I", "II", "III", "IV"])[stage]),
        }
    )
    log_hazard = RISK_EFFECT * risk + (0.03 * (age - 65) + 0.4 * (stage - 1.25))[:tumors]
    death = 880 * (random.exponential(size=tumors) / np.exp(log_hazard)) ** (1 / 1.3)
    last_seen = np.minimum(60 + random.exponential(1100, tumors), 2900)
    outcome = {"time": np.ceil(np.minimum(death, last_seen)), "event": (death <= last_seen).astype(float)}
    obs = pd.concat(
        [patients[:tumors].assign(tissue="tumor", **outcome), patients[:n_normals].assign(tissue="normal")]
    )
    obs.index = pd.Index(obs["patient"] + "-" + obs["tissue"].str[0].str.upper()).rename(None)
    return obs[["patient", "tissue", "time", "event", "age", "sex", "stage"]].astype({"tissue": "category"})


def _counts(
    genes: pd.DataFrame, risk: np.ndarray, tumor: np.ndarray, random: np.random.Generator
) -> np.ndarray:
    # Each sample's log mean is its row of `factors` times `effects`. `level` is the level in tumours.
    modules = np.equal.outer(np.arange(MODULES), genes["module"].to_numpy()) * genes["loading"].to_numpy()
    effects = np.vstack(
        [
            genes["level"] + np.log(genes["dispersion"]),  # the gamma draw below has a mean of 1 / dispersion
            np.ones(len(genes)),
            -np.log(2) * genes["true_log2fc"],
            genes["direction"] * PLANTED_SD * RISK_CORRELATION,
            modules,
        ]
    ).astype(np.float32)
    depth = random.normal(0, 0.3, len(risk))
    activity = random.standard_normal((len(risk), MODULES)) * np.where(tumor, 1, 0.5)[:, None]
    factors = np.column_stack([np.ones(len(risk)), depth, ~tumor, risk, activity]).astype(np.float32)
    shape = (1 / genes["dispersion"]).to_numpy(np.float32)
    counts = np.empty((len(risk), len(genes)), np.float32)
    for start in range(0, len(risk), 32):
        means = np.exp(factors[start : start + 32] @ effects)
        means *= random.standard_gamma(shape, means.shape, dtype=np.float32)
        counts[start : start + 32] = random.poisson(means)
    return counts
