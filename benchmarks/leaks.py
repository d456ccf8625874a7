"""Shuffle tcga_paad's outcomes, and try each route by which noise could earn a green verdict."""

import argparse

import anndata
import numpy as np
import pandas as pd
from common import cohort

import pancfs as pf
from pancfs.reporting.opening import verdict
from pancfs.reporting.results import Results


def twice(adata, noise=0.0, share=1.0):
    again = adata[: round(share * adata.n_obs)].copy()
    again.obs = again.obs[["time", "event"]].set_axis([f"copy{row}" for row in range(again.n_obs)])
    again.X = again.X + noise * adata.X.std(axis=0) * random.standard_normal(again.shape, np.float32)
    return anndata.concat([adata, again]), {}


def ranked(adata, method):
    return pf.get.ranking(pf.tl.select(adata, method=method, copy=True))


def stored_top(adata, count):
    pf.tl.select(adata)
    return pf.get.ranking(adata).index[:count]


def sliced(adata):
    top = stored_top(adata, 50)
    return adata[:, top].copy(), {}


ROUTES = {
    "every patient twice": twice,
    "every patient twice, noise 0.5 SD": lambda adata: twice(adata, 0.5),
    "a third twice, noise 0.5 SD": lambda adata: twice(adata, 0.5, 1 / 3),
    "every patient twice, 30 genes": lambda adata: twice(adata[:, ::100].copy(), 0.3),
    "mask from the stored ranking": lambda adata: (
        adata,
        {"mask_var": adata.var_names.isin(stored_top(adata, 50))},
    ),
    "slice from the stored ranking": sliced,
    "list from the stored ranking": lambda adata: (
        adata,
        {"method": "gene_list", "genes": list(stored_top(adata, 10))},
    ),
    "file filtered at Cox p < 0.05": lambda adata: (
        adata[:, ranked(adata, "univariate").query("pvalue < 0.05").index].copy(),
        {},
    ),
    "file of the default's top 10": lambda adata: (adata[:, ranked(adata, "gated").index[:10]].copy(), {}),
    "file of the default's top half": lambda adata: (
        adata[:, ranked(adata, "gated").index[:1500]].copy(),
        {},
    ),
}

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--shuffles", type=int, default=100)
real = cohort("tcga_paad")
pf.pp.normalize(real)
rows = []
for seed in range(parser.parse_args().shuffles):
    random = np.random.default_rng(seed)
    outcomes = pd.DataFrame(
        random.permutation(real.obs[["time", "event"]]), real.obs_names, ["time", "event"]
    )
    for route, prepare in ROUTES.items():
        adata, options = prepare(anndata.AnnData(real.to_df(), outcomes.copy()))
        try:
            pf.tl.validate(adata, baselines=[], calibration=False, rng=seed, **options)
            found = "green" if verdict(Results(adata, {})).tone == "yes" else "not green"
        except pf.InputError:
            found = "refused"
        rows.append((route, found))
routes, found = zip(*rows, strict=True)
print(pd.crosstab(pd.Series(routes, name="route"), pd.Series(found, name="verdict")).loc[list(ROUTES)])
