"""Whether ``adjust_for`` gives a better genes + stage model."""

import logging

import numpy as np
import pandas as pd
from panel_data import WIDE, load
from planted import with_survival

import pancfs as pf

logging.getLogger("pancfs").setLevel(logging.ERROR)


def combined_c(adata, **options):
    table = pf.get.validation(pf.tl.validate(adata, covariates=["stage"], baselines=[], copy=True, **options))
    return table.query("method == 'combined' and metric == 'c_index'")["estimate"].iloc[0]


def simulated(seed):
    """200 patients and 40 modules, two of them prognostic. Stage follows the stronger one."""
    random = np.random.default_rng(seed)
    factors = random.normal(size=(200, 40))
    x = np.repeat(factors, 50, axis=1) + random.normal(size=(200, 2000))
    adata = with_survival(x, factors[:, :2] @ [0.8, 0.4], random)
    adata.obs["stage"] = np.digitize(factors[:, 0] + 0.2 * random.normal(size=200), [-1, 0, 1])
    return adata


def compare(title, cohorts):
    rows = {
        name: (combined_c(adata), combined_c(adata, adjust_for="stage")) for name, adata in cohorts.items()
    }
    table = pd.DataFrame(rows, ["plain", "adjusted"]).T
    gaps = table["adjusted"] - table["plain"]
    print(
        f"{title}, {len(table)}: {table.mean().round(3).to_dict()}, {gaps.mean():+.4f} ± {gaps.sem():.4f}",
        flush=True,
    )


compare("Simulated cohorts", {seed: simulated(seed) for seed in range(20)})
real = {task: load(task) for task in WIDE if ">" not in task}
compare(
    "Real cohorts",
    {
        name: adata
        for name, adata in real.items()
        if "stage" in adata.obs and adata.obs["stage"].nunique() > 1
    },
)
