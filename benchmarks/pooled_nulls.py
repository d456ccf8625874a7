"""Shuffle outcomes within two pooled cohorts: about 5% of held-out intervals should exclude chance."""

import argparse

import numpy as np
import pandas as pd
from common import cohort
from scipy.stats import binomtest

import pancfs as pf

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--runs", type=int, default=1000)
parser.add_argument("--cohorts", nargs="+", default=["tcga_paad_lr", "icgc_paca_ca"])
options = parser.parse_args()
pooled = pf.pp.combine({name: cohort(name) for name in options.cohorts})
outcomes = pooled.obs[["time", "event"]].copy()
tables = []
for seed in range(options.runs):
    rng, order = np.random.default_rng(seed), np.arange(pooled.n_obs)
    for rows in pooled.obs.groupby("cohort", observed=True).indices.values():
        order[rows] = rng.permutation(rows)
    for column, values in outcomes.items():
        pooled.obs[column] = values.to_numpy()[order]
    pf.tl.validate(pooled, baselines=[], calibration=False, rng=seed)
    tables.append(pf.get.validation(pooled).assign(run=seed))

table = pd.concat(tables).dropna(subset="estimate").query("cohort != 'apparent'")
chance = np.where(table["metric"] == "hazard_ratio", 1, 0.5)
table = table.assign(above=table["low"] > chance, below=table["high"] < chance)
table["excludes"] = table["above"] | table["below"]
print(
    table.groupby(["cohort", "metric"], sort=False)[["estimate", "above", "below", "excludes"]]
    .mean()
    .round(3)
)

c_index = table.query("metric == 'c_index'")
excludes = c_index.query("cohort == 'held-out'")["excludes"]
low, high = binomtest(int(excludes.sum()), len(excludes)).proportion_ci()
print(
    f"\nHeld-out C excludes 0.5 in {excludes.mean():.1%} of {len(excludes)} runs ({low:.1%} to {high:.1%})."
)
print("\nCorrelation between the cohorts' C:")
print(c_index.pivot_table(index="run", columns="cohort", values="estimate")[options.cohorts].corr().round(2))
