"""Shuffle tcga_paad's outcomes: held-out figures must fall to chance, with intervals that cover it."""

import argparse

import numpy as np
import pandas as pd
from common import cohort

import pancfs as pf

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--shuffles", type=int, default=200)
adata = cohort("tcga_paad")
outcomes = adata.obs[["time", "event"]].to_numpy()
tables = []
for seed in range(parser.parse_args().shuffles):
    adata.obs[["time", "event"]] = np.random.default_rng(seed).permutation(outcomes)
    pf.tl.validate(adata, baselines=[], calibration=False, rng=seed)
    tables.append(pf.get.validation(adata))

table = pd.concat(tables).dropna(subset="estimate")
chance = np.where(table["metric"] == "hazard_ratio", 1, 0.5)
table["covers"] = (table["low"] <= chance) & (chance <= table["high"])
table["half_width"] = (table["high"] - table["low"]) / 2
summary = {"estimate": "mean", "covers": "mean", "half_width": "median", "method": "size"}
print(
    table.groupby(["cohort", "metric"], sort=False)
    .agg(summary)
    .rename(columns={"method": "shuffles"})
    .round(3)
)
