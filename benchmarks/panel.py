"""Harrell's C on the accuracy panel, beside the peers.

python benchmarks/panel.py                  # everything; over an hour on two cores
python benchmarks/panel.py gated lasso      # some columns
python benchmarks/panel.py ablation         # what the gate and the hidden layer each add
"""

import argparse
import itertools
import warnings
from importlib.metadata import version

import numpy as np
import pandas as pd
from panel_data import CV, PANCREATIC, TASKS, load, validate

import pancfs as pf
from pancfs import r
from pancfs.data.scaling import moments
from pancfs.survival.concordance import harrell_c

RECIPES = {
    "gated": {"calibration": True},
    "lasso": {"method": "lasso"},
    "univariate": {"method": "univariate"},
    "wavelet_cnn": {"method": "wavelet_cnn"},
    "selection_layer": {"method": "selection_layer", "trials": 4},
    "gated auto": {"n_genes": "auto", "calibration": False},
    "no gate": {"gate_step": 0, "calibration": False},
    "no hidden": {"hidden": 0, "calibration": False},
    "neither": {"gate_step": 0, "hidden": 0, "calibration": False},
}
GROUPS = {
    "all": [
        "gated",
        "teacher",
        "lasso",
        "univariate",
        "ridge",
        "forest",
        "boosting",
        "wavelet_cnn",
        "selection_layer",
    ],
    "ablation": ["no gate", "no hidden", "neither"],
}


def all_gene_scores(name, x, outcome, new, seed):
    """The risk of ``new`` by a model on all genes. Both matrices are standardised."""
    from sksurv import ensemble, linear_model, util

    y = util.Surv.from_arrays(outcome.event, outcome.time)
    if name == "ridge":  # the same fit as on the genes, in the space that the patients span
        basis = np.linalg.svd(x, full_matrices=False)[2].T
        return linear_model.CoxPHSurvivalAnalysis(alpha=x.shape[1]).fit(x @ basis, y).predict(new @ basis)
    if name == "forest":
        model = ensemble.RandomSurvivalForest(low_memory=True, random_state=seed)
    else:
        model = ensemble.GradientBoostingSurvivalAnalysis(max_features="sqrt", random_state=seed)
    return model.fit(x, y).predict(new)


def all_genes(name, task, seed):
    train, _, test = task.partition(">")
    if test:
        genes = load(train).var_names.intersection(load(test).var_names)
        pairs = [(load(train)[:, genes], load(test)[:, genes])]
    else:
        adata = load(train)
        pairs = [(adata[a], adata[b]) for a, b in CV.split(adata.X, adata.obs["event"])]
    results = []
    for known, new in pairs:
        mean, sd = moments(np.asarray(known.X))
        own_mean, own_sd = moments(np.asarray(new.X)) if test else (mean, sd)
        z = (np.asarray(new.X) - own_mean) / own_sd
        outcome, truth = (pf.Survival.of(it.obs["time"], it.obs["event"]) for it in (known, new))
        if name == "teacher":
            risk = (
                pf.selectors.GatedSelector(seed=seed).fit(np.asarray(known.X), outcome).predict(z * sd + mean)
            )
        else:
            risk = all_gene_scores(name, (np.asarray(known.X) - mean) / sd, outcome, z, seed)
        results.append(harrell_c(risk, truth).value)
    return np.mean(results)


def column(name, seeds, tasks):
    """The mean C of each task over the seeds. For a recipe, also prints what else its runs show."""
    if name not in RECIPES:
        return {task: np.mean([all_genes(name, task, seed) for seed in seeds]) for task in tasks}
    runs = {}
    for task in tasks:
        try:
            runs[task] = [validate(task, seed, **RECIPES[name]) for seed in seeds]
        except pf.InputError as error:
            print(f"{name} can't run on {task}: {error}")
    by_seed = np.mean([[figures["c_index"] for figures, _ in each] for each in runs.values()], axis=0)
    sizes = [len(genes) for each in runs.values() for _, genes in each]
    print(
        f"{name}: panel mean by seed {by_seed.round(4)}; median genes {np.median(sizes):g}, most {max(sizes)}"
    )
    if len(seeds) > 1:
        shared = [
            np.median([len(a[1] & b[1]) for a, b in itertools.combinations(it, 2)]) for it in runs.values()
        ]
        print(f"  genes shared by two seeds: median {np.median(shared):g}; by task {np.array(shared)}")
    if RECIPES[name].get("calibration"):
        slopes = np.array(
            [pd.Series([it["calibration_slope"] for it, _ in each]).mean() for each in runs.values()]
        )
        print(f"  held-out calibration slope: median {np.nanmedian(slopes):.2f}; by task {slopes.round(2)}")
    return {task: np.mean([figures["c_index"] for figures, _ in each]) for task, each in runs.items()}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("columns", nargs="*", default=["all"])
    parser.add_argument(
        "--seeds", type=int, default=5, help="for gated and its ablations; the rest take seed 0"
    )
    parser.add_argument("--tasks", nargs="+", default=TASKS, choices=TASKS)
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    print(f"scikit-survival {version('scikit-survival')}, glmnet {r.versions()['glmnet']}")
    table = pd.DataFrame(index=list(TASKS))
    for name in (name for asked in arguments.columns for name in GROUPS.get(asked, [asked])):
        ours = name in ("gated", "teacher", *GROUPS["ablation"])
        table[name] = pd.Series(column(name, range(arguments.seeds if ours else 1), arguments.tasks))
        print(
            f"{name}: {table[name].mean():.4f}, pancreatic {table[name][list(PANCREATIC)].mean():.4f}",
            flush=True,
        )
    means = {
        "Mean": table.mean(skipna=False),
        "Pancreatic mean": table.loc[list(PANCREATIC)].mean(skipna=False),
    }
    print(pd.concat([table, pd.DataFrame(means).T]).round(3).to_string())
