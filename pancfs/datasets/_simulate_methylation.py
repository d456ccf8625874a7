"""Simulated methylation for the samples of a simulated cohort."""

import numpy as np
import pandas as pd
from anndata import AnnData

from pancfs._utils.errors import InputError
from pancfs._utils.seeds import Rng, derive_seed, resolve_seed
from pancfs.data.limits import check_size
from pancfs.data.record import Record

PROMOTER = {"TSS1500": 0.18, "TSS200": 0.14, "5'UTR": 0.12, "1stExon": 0.06}
FEATURES = {**PROMOTER, "Body": 0.45, "3'UTR": 0.05}
INTERGENIC = 0.25


def simulate_methylation(adata: AnnData, n_probes: int = 10_000, *, rng: Rng = 0) -> AnnData:
    """Simulated methylation betas for the samples of :func:`simulate`.

    Each planted gene has a differentially methylated probe (DMP) in its promoter, which runs against its
    expression. Every other gene with ``var["true_dmp"]`` has a DMP too, as far as half of the probes reach.

    Parameters
    ----------
    adata
        A cohort from :func:`simulate`. Its ``disease`` decides the probes.
    n_probes
        How many probes to simulate. The 450K array has about 485,000.
    rng
        The seed for the noise.

    Returns
    -------
    Samples × probes, with float32 betas in ``X``, ``adata``'s ``obs``, and in ``var``: ``gene`` (missing
    between genes), ``feature`` (Illumina's regions, or "IGR") and the truth, ``true_dmp``.

    Examples
    --------
    >>> adata = pf.datasets.simulate(n_tumors=100, n_genes=200)
    >>> pf.datasets.simulate_methylation(adata, n_probes=500).shape
    (104, 500)
    """
    simulated = Record.of(adata).simulated
    if simulated is None or n_probes < 1:
        raise InputError(
            "simulate_methylation needs a cohort from pf.datasets.simulate, and 1 or more probes."
        )
    check_size("The simulated methylation", adata.n_obs, n_probes)
    probes = _probes(adata.var, n_probes, np.random.default_rng(derive_seed(simulated["disease"], "probes")))
    random = np.random.default_rng(derive_seed(resolve_seed(rng), "betas", simulated["seed"]))
    level, shift, slope, sd = probes[["level", "shift", "slope", "sd"]].to_numpy(np.float32).T.copy()
    betas = random.standard_normal((adata.n_obs, n_probes), dtype=np.float32)
    for row, tissue, risk in zip(betas, adata.obs["tissue"], adata.obsm["true_risk"][:, 0], strict=True):
        logit = level + sd * row + (tissue == "tumor") * shift + float(risk) * slope
        row[:] = 1 / (1 + np.exp(-logit))
    return AnnData(
        betas,
        obs=adata.obs.copy(),
        var=probes[["gene", "feature", "true_dmp"]].copy(),
        uns={"pancfs": {"units": "beta", "simulated": dict(simulated)}},
    )


def _probes(genes: pd.DataFrame, count: int, random: np.random.Generator) -> pd.DataFrame:
    planted, carries = genes["planted"].to_numpy(), genes["true_dmp"].to_numpy()
    owed = np.append(np.flatnonzero(planted), random.permutation(np.flatnonzero(carries & ~planted)))
    owed = owed[: (count + 1) // 2]
    gene = np.append(owed, random.integers(len(genes), size=count - len(owed)))
    first = np.arange(count) < len(owed)
    genic = first | (random.random(count) > INTERGENIC)
    dmp = first | ((carries[gene] | ~genic) & (random.random(count) < 0.1))
    feature = random.choice(list(FEATURES), count, p=list(FEATURES.values()))
    feature = np.where(first & planted[gene], "TSS200", np.where(genic, feature, "IGR"))
    promoter = np.isin(feature, list(PROMOTER))
    change = np.sign(genes["true_log2fc"].to_numpy()[gene])
    sign = np.where(promoter & (change != 0), -change, random.choice([1, -1], count))
    shift = dmp * sign * random.uniform(1.5, 2.5, count)
    methylated = random.random(count) < np.where(promoter, 0.2, 0.7)
    level = np.where(dmp, -shift / 2, np.where(methylated, 1.8, -2.4)) + random.normal(0, 0.4, count)
    probes = pd.DataFrame(
        {
            "gene": pd.Categorical.from_codes(np.where(genic, gene, -1), genes.index),
            "feature": pd.Categorical(feature),
            "true_dmp": dmp,
            "level": level,
            "shift": shift,
            "slope": -0.3 * genes["direction"].to_numpy()[gene] * (dmp & promoter),
            "sd": random.uniform(0.25, 0.55, count),
        }
    )
    return probes.iloc[random.permutation(count)].set_axis([f"cg{number:08d}" for number in range(count)])
