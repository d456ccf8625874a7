"""Simulated cohorts with known truth: error control, and the recovery of planted genes beside the peers."""

import argparse
import itertools
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from anndata import AnnData

import pancfs as pf
from pancfs.survival.concordance import harrell_c


def with_survival(x, log_hazard, random, censored=0.4):
    death = random.exponential(size=len(x)) / np.exp(log_hazard)
    end = random.exponential(size=len(x))
    end *= np.quantile(death / end, 1 - censored)
    obs = pd.DataFrame({"days": 365 * np.minimum(death, end), "event": death <= end})
    return AnnData(x.astype(np.float32), obs=obs.rename(index=str))


def top(adata, count, **options):
    pf.tl.select(adata, **options)
    return pf.get.ranking(adata).index[:count].astype(int)


def error_control(simulations):
    """200 patients; 2,000 genes in 40 modules (correlation 0.5), two with a hazard ratio of 1.6 per SD."""
    rows = []
    for seed in range(simulations):
        random = np.random.default_rng(seed)
        factors = random.normal(size=(200, 40))
        x = np.sqrt(0.5) * (np.repeat(factors, 50, axis=1) + random.normal(size=(200, 2000)))
        adata = with_survival(x, np.log(1.6) * factors[:, :2].sum(axis=1), random)
        for method, column, shuffles in (("gated", "qvalue", 100), ("univariate", "padj", 0)):
            pf.tl.select(adata, method=method, n_permutations=shuffles, rng=seed)
            found = pf.get.ranking(adata).query(f"{column} <= 0.1").index.astype(int)
            rows.append((method, (found >= 100).sum() / max(len(found), 1), (found < 100).sum() / 100))
    table = pd.DataFrame(rows, columns=["method", "false-discovery rate", "power"])
    print(f"At q <= 0.1, over {simulations} simulations (univariate is Cox with Benjamini-Hochberg):")
    print(table.groupby("method").agg(["mean", "sem"]).round(3))


def limma_top(adata, count):
    """limma needs groups: death by the median time against follow-up past it."""
    time, event = adata.obs["days"].to_numpy(), adata.obs["event"].to_numpy()
    early = time <= np.median(time)
    known = event | ~early
    with tempfile.TemporaryDirectory() as folder:
        np.column_stack([early, adata.X])[known].astype(float).tofile(Path(folder, "data"))
        code = (
            f'x <- matrix(readBin("data", "double", 1e7), {adata.n_vars + 1}); library(limma);'
            "cat(order(-abs(eBayes(lmFit(x[-1, ], cbind(1, x[1, ])))$t[, 2])) - 1)"
        )
        order = subprocess.run(
            ["Rscript", "-e", code], cwd=folder, capture_output=True, text=True, check=True
        )
    return np.array(order.stdout.split()[:count], int)


EFFECTS = {
    "5 linear (0.3 z)": (5, lambda x: 0.3 * x[:, :5].sum(axis=1)),
    "5 U-shaped (0.4 z²)": (5, lambda x: 0.4 * (x[:, :5] ** 2).sum(axis=1)),
    "3 interacting pairs (0.5 z z')": (6, lambda x: 0.5 * (x[:, :3] * x[:, 3:6]).sum(axis=1)),
}


def recovery(simulations):
    """500 patients and 2,000 independent genes: how many planted genes each ranking has in its top 20."""
    rankings = {
        "gated": lambda adata: top(adata, 20),
        "gated, nonlinear=True": lambda adata: top(adata, 20, nonlinear=True),
        "lasso": lambda adata: top(adata, 20, method="lasso"),
        "limma": lambda adata: limma_top(adata, 20),
    }
    rows = []
    for name, (planted, effect) in EFFECTS.items():
        for seed in range(simulations):
            random = np.random.default_rng(seed)
            x = random.normal(size=(500, 2000))
            places = random.permutation(2000)  # so that no tie is broken in the planted genes' favour
            adata = with_survival(x[:, np.argsort(places)], effect(x), random)
            found = {it: np.isin(places[:planted], rank(adata)).sum() for it, rank in rankings.items()}
            rows.append({"effect": name, **found})
    print(f"Planted genes in the top 20, the mean of {simulations} simulations:")
    print(pd.DataFrame(rows).groupby("effect", sort=False).mean().round(1).to_string())


def few_genes(seed):
    """12 genes, correlated at 0.3 with a log hazard ratio of 0.14 each, among 40 modules with no effect."""
    random = np.random.default_rng(seed)
    x = np.sqrt(0.5) * (
        np.repeat(random.normal(size=(1178, 40)), 500, axis=1) + random.normal(size=(1178, 20_000))
    )
    x[:, :12] = np.sqrt(0.3) * random.normal(size=(1178, 1)) + np.sqrt(0.7) * random.normal(size=(1178, 12))
    return with_survival(x, 0.14 * x[:, :12].sum(axis=1), random)


def few_among_many(simulations):
    """178 patients with a few prognostic genes among 20,000: each signature's C in 1,000 new ones."""
    cases = {
        "20 planted genes": lambda seed: pf.datasets.simulate(1178, 0, 20_000, rng=seed, disease=seed),
        "12 genes among modules": few_genes,
    }
    rows = []
    for (case, make), seed in itertools.product(cases.items(), range(simulations)):
        everyone = make(seed)
        adata, new = everyone[:178].copy(), everyone[178:]
        outcome = pf.Survival.of(new.obs["days" if "days" in new.obs else "time"], new.obs["event"])
        for method in ("gated", "lasso", "univariate"):
            model = pf.Recipe(method, calibrate=False).fit(adata).model_
            risk = model.risk(pf.pp.normalize(new, copy=True)[:, model.genes].X)
            rows.append((case, method, harrell_c(risk, outcome).value))
    print(f"A few prognostic genes among many, over {simulations} simulations:")
    print(
        pd.DataFrame(rows, columns=["case", "method", "C"])
        .groupby(["case", "method"])
        .agg(["mean", "sem"])
        .round(3)
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--error-control", type=int, default=100, metavar="SIMULATIONS")
    parser.add_argument("--recovery", type=int, default=5, metavar="SIMULATIONS")
    parser.add_argument("--few-among-many", type=int, default=20, metavar="SIMULATIONS")
    arguments = parser.parse_args()
    if arguments.error_control:
        error_control(arguments.error_control)
    if arguments.recovery:
        recovery(arguments.recovery)
    if arguments.few_among_many:
        few_among_many(arguments.few_among_many)
