"""The two tasks of Mori et al. on real cohorts: each method's top 50 genes, checked in another cohort.

A gene's AUC in the other cohort takes its direction from the training cohort, so 0.5 is chance.
"""

import argparse

import numpy as np
import pandas as pd
from common import cohort
from scipy.stats import mannwhitneyu

import pancfs as pf
from pancfs.data.cohort import cohort_of
from pancfs.data.design import Design
from pancfs.data.genes import match_genes

METHODS = ("selection_layer", "gated", "univariate", "lasso")
GENES, TOP = 11_273, 50
FAST = {"settle": True, "tolerance": 0.05}


def paper_sized(per_class):
    """The first samples of each tissue in gse130688, and as many genes as the paper's, by median CPM."""
    adata = cohort("gse130688")
    adata = adata[adata.obs.groupby("tissue", observed=True).head(per_class).index].copy()
    pf.pp.normalize(adata)
    return adata[:, np.argsort(-np.median(np.exp2(adata.X), axis=0), kind="stable")[:GENES]].copy()


def one_year(name):
    return pf.pp.label_survival(cohort(name), horizon=365, copy=True)


TASKS = {
    "6+6": lambda: (paper_sized(6), cohort("gse211398"), "tissue"),
    "15+15": lambda: (paper_sized(15), cohort("gse211398"), "tissue"),
    "one-year": lambda: (one_year("tcga_paad_lr"), one_year("icgc_paca_ca"), "prognosis"),
}


def replication(adata, other, groupby, method, settings):
    """Of the best genes that the other cohort has: their mean AUC there, and how many go up."""
    pf.tl.select(adata, method=method, groupby=groupby, rng=0, **settings)
    ranking, check = pf.get.ranking(adata), cohort_of(other, Design.resolve(other, groupby=groupby))
    ranking["column"] = match_genes(ranking.index, check.genes)
    best = ranking[(ranking["column"] >= 0) & (ranking["score"] > 0)].head(TOP)
    values = check.values[:, best["column"]] * best["direction"].to_numpy()
    worse = check.outcome.codes == 1
    test = mannwhitneyu(values[worse], values[~worse], alternative="greater")
    return {
        "genes": len(best),
        "mean AUC": pd.Series(test.statistic).mean() / check.outcome.sizes.prod(),
        "one-sided p < 0.05": int((test.pvalue < 0.05).sum()),
        "share up": (best["direction"] > 0).mean(),
        "trials": adata.uns["ranking"].get("trials", ""),
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--methods", nargs="+", choices=METHODS, default=METHODS)
    parser.add_argument("--tasks", nargs="+", choices=TASKS, default=list(TASKS))
    parser.add_argument("--trials", type=int, default=1000, help="the most trials of selection_layer")
    parser.add_argument("--quick", action="store_true")
    options = parser.parse_args()
    settings = {"selection_layer": {**FAST, "trials": 4 if options.quick else options.trials}}
    rows = {}
    for task in options.tasks:
        adata, other, groupby = TASKS[task]()
        for method in options.methods:
            rows[task, method] = replication(adata, other, groupby, method, settings.get(method, {}))
    print(f"pancfs {pf.__version__}. Up is higher in tumour, or in patients who died within a year.")
    print(pd.DataFrame.from_dict(rows, orient="index").to_string(float_format="%.3f"))


if __name__ == "__main__":
    main()
