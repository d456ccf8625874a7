"""Does the verdict depend on the seed, and how often do the held-out tests reject on shuffled outcomes?

LASSO is left out. It could only turn a green verdict amber.
"""

import argparse

import numpy as np
import pandas as pd
from common import cohort

import pancfs as pf
from pancfs.data.cohort import cohort_of
from pancfs.data.design import Design
from pancfs.data.folds import N_REPEATS, random_folds
from pancfs.reporting.opening import verdict
from pancfs.reporting.results import Results
from pancfs.signature.recipe import Recipe
from pancfs.validation.crossval import Job, cross_validate
from pancfs.validation.estimates import over_folds
from pancfs.validation.independence import MULTIVARIABLE, SCORE, score_models
from pancfs.validation.measures import discrimination
from pancfs.validation.subgroups import subgroup_effects
from pancfs.validation.tested import Tested

STUDIES = {"tcga_paad_lr": ["icgc_paca_ca"], "dlbcl_lenz_chop": [], "breast_gse25066": []}
COVARIATES = ["age", "sex", "stage", "grade"]
COLOURS = {"yes": "green", "unclear": "amber", "no": "red", "untested": "grey"}


def colour(adata, external, seed):
    pf.tl.signature(adata, measurable_in=list(external.values()), rng=seed)
    pf.tl.validate(
        adata, baselines=[], programs=[], external=external, calibration=False, n_random=100, rng=seed
    )
    return COLOURS[verdict(Results(adata, {})).tone]


def seeds(count):
    for name, others in STUDIES.items():
        adata, external, rows = cohort(name), {other: cohort(other) for other in others}, []
        for seed in range(count):
            found = colour(adata, external, seed)
            table = pf.get.validation(adata).query("metric == 'c_index' and cohort == 'held-out'")
            pvalue = adata.uns["validation"]["nulls"]["random_genes"]["pvalue"]
            rows.append((*table.iloc[0][["estimate", "low"]], pvalue, found))
        table = pd.DataFrame(rows, columns=["c_index", "low", "random_genes_p", "verdict"])
        print(f"{name}\n{table.round(3)}")
        print(f"range of C {np.ptp(table['c_index']):.3f}, of its lower bound {np.ptp(table['low']):.3f}\n")


def held_out_tests(adata, seed):
    """The part of ``validate`` that these tests rest on: whether each rejects, or NaN if it can't be made."""
    patients = cohort_of(adata, Design.resolve(adata))
    folds = random_folds(patients, seed, N_REPEATS)
    job = Job("gated", Recipe(seed=seed, calibrate=False))
    scores = cross_validate([job], patients, folds).scores
    values, errors = np.transpose([discrimination(rows)[:2] for _, rows in scores.groupby("fold")])
    c_index = over_folds(values, folds, errors)
    tested = Tested.of(patients, scores, folds)
    row = score_models(tested, COVARIATES).set_index(["model", "term"]).loc[MULTIVARIABLE, SCORE]
    interactions = subgroup_effects(tested, COVARIATES).groupby("column")["interaction_pvalue"].first()
    pvalues = pd.concat(
        [
            row[["pvalue", "lr_pvalue", "ph_pvalue"]].set_axis(
                ["adjusted hazard ratio", "likelihood ratio", "proportional hazards"]
            ),
            interactions.add_prefix("interaction with "),
        ]
    ).astype(float)
    return {"C above chance": c_index.interval()[1] > 0.5, **(pvalues < 0.05).where(pvalues.notna())}


def shuffles(count):
    adata, rows = cohort("tcga_paad_lr"), []
    outcomes = adata.obs[["time", "event"]].to_numpy()
    for seed in range(count):
        adata.obs[["time", "event"]] = np.random.default_rng(seed).permutation(outcomes)
        row = held_out_tests(adata, seed)
        row["green"] = row["C above chance"] and colour(adata.copy(), {}, seed) == "green"
        rows.append(row)
        if len(rows) % 20 == 0 or len(rows) == count:
            print(pd.DataFrame(rows).astype(float).agg(["sum", "count", "mean"]).T.round(3), flush=True)


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--seeds", type=int, default=6)
parser.add_argument("--shuffles", type=int, default=200)
arguments = parser.parse_args()
if arguments.seeds:
    seeds(arguments.seeds)
if arguments.shuffles:
    shuffles(arguments.shuffles)
