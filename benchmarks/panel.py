"""Harrell's C on the wide panel, beside the peers, with paired standard errors.

python benchmarks/panel.py                      # the default and its peers; half an hour on one core
python benchmarks/panel.py gated prior          # some columns
python benchmarks/panel.py gated --first        # the first panel
python benchmarks/panel.py gated prior --train 50
"""

import argparse
import logging
import warnings
from importlib.metadata import version

import numpy as np
import pandas as pd
from panel_data import CV, FIRST, WIDE, load, outside_evidence

import pancfs as pf
from pancfs.data.cohort import cohort_of
from pancfs.data.scaling import moments
from pancfs.io.prior import read_prior
from pancfs.survival.concordance import harrell_c
from pancfs.validation.outside import evidence_for

COLUMNS = ("gated", "prior", "random_prior", "lasso", "ridge", "forest")


def splits(task, seed, train_size):
    """Each training cohort, with its test patients' values on the training scale and their outcome."""
    first, _, second = task.partition(">")
    if second:
        genes = load(first).var_names.intersection(load(second).var_names)
        train, test = (cohort_of(load(name)[:, genes]) for name in (first, second))
        (mean, sd), (own_mean, own_sd) = moments(train.values), moments(test.values)
        yield train, (test.values - own_mean) / own_sd * sd + mean, test.survival
        return
    adata = load(first)
    whole = cohort_of(adata)
    for number, (rows, _) in enumerate(CV.split(adata.X, adata.obs["event"])):
        if train_size:
            rows = np.random.default_rng([seed, number]).permutation(rows)[:train_size]
        known = np.isin(whole.rows, rows)
        test = whole[np.flatnonzero(~known)]
        twins = np.isin(whole.patients, test.patients)
        yield whole[np.flatnonzero(known & ~twins)], test.values, test.survival


def all_genes(name, train, new, seed):
    from sksurv import ensemble, linear_model, util

    mean, sd = moments(train.values)
    x, new = (train.values - mean) / sd, (new - mean) / sd
    y = util.Surv.from_arrays(train.survival.event, train.survival.time)
    if name == "ridge":  # the same fit as on the genes, in the space that the patients span
        basis = np.linalg.svd(x, full_matrices=False)[2].T
        return linear_model.CoxPHSurvivalAnalysis(alpha=x.shape[1]).fit(x @ basis, y).predict(new @ basis)
    return ensemble.RandomSurvivalForest(low_memory=True, random_state=seed).fit(x, y).predict(new)


def mean_c(name, task, seed, train_size):
    results, prior = [], None
    for train, new, outcome in splits(task, seed, train_size):
        if name == "prior" and prior is None:
            prior = evidence_for(train, read_prior(outside_evidence(task)))
        if name == "random_prior":
            prior = pd.DataFrame(
                {"random": np.random.default_rng(seed).normal(size=len(train.genes))}, train.genes
            )
        if name in ("ridge", "forest"):
            risk = all_genes(name, train, new, seed)
        else:
            method = "gated" if prior is not None else name
            model = pf.Recipe(method, seed=seed, prior=prior, calibrate=False).fit(train).model_
            risk = model.risk(new[:, train.genes.get_indexer(model.genes)])
        results.append(harrell_c(risk, outcome).value)
    return np.mean(results)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("columns", nargs="*", default=COLUMNS)
    parser.add_argument("--first", action="store_true", help="the first panel, which shaped the method")
    parser.add_argument("--train", type=int, help="train on this many patients, in the single cohorts")
    parser.add_argument("--seeds", type=int, default=1, help="the default itself has nothing random")
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    logging.getLogger("pancfs").setLevel(logging.ERROR)
    tasks = [task for task in (FIRST if options.first else WIDE) if not (options.train and ">" in task)]
    print(f"scikit-survival {version('scikit-survival')}")
    table = pd.DataFrame(index=tasks)
    for name in options.columns:
        table[name] = [
            np.mean([mean_c(name, task, seed, options.train) for seed in range(options.seeds)])
            for task in tasks
        ]
        gaps = table[name] - table.iloc[:, 0]
        print(
            f"{name}: {table[name].mean():.4f}; against {table.columns[0]} {gaps.mean():+.4f} ± "
            f"{gaps.sem():.4f}",
            flush=True,
        )
    print(table.round(3).to_string())
