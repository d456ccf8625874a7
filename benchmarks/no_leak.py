"""Shuffle tcga_paad's outcomes: held-out figures must fall to chance, with intervals that cover it."""

import argparse

import numpy as np
import pandas as pd
from common import cohort
from panel_data import outside_evidence

import pancfs as pf

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--shuffles", type=int, default=200)
parser.add_argument("--prior", action="store_true", help="borrow the cohort's real outside evidence")
options = parser.parse_args()
prior = outside_evidence("tcga_paad") if options.prior else None
adata = cohort("tcga_paad")
outcomes = adata.obs[["time", "event"]].to_numpy()
tables = []
for seed in range(options.shuffles):
    adata.obs[["time", "event"]] = np.random.default_rng(seed).permutation(outcomes)
    try:
        pf.tl.validate(adata, prior=prior, baselines=[], calibration=False, rng=seed)
    except pf.InputError as error:
        print(f"Shuffle {seed} was refused: {error}")
        continue
    tables.append(pf.get.validation(adata))

table = pd.concat(tables).dropna(subset="estimate")
chance = np.where(table["metric"] == "hazard_ratio", 1, 0.5)
table["covers"] = (table["low"] <= chance) & (chance <= table["high"])
table["half_width"] = (table["high"] - table["low"]) / 2
print(
    table.groupby(["method", "cohort", "metric"], sort=False)
    .agg(
        estimate=("estimate", "mean"),
        error=("estimate", "sem"),
        covers=("covers", "mean"),
        half_width=("half_width", "median"),
        shuffles=("estimate", "size"),
    )
    .round(3)
    .to_string()
)
