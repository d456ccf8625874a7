"""Apparent beside held-out and external C and AUC for the wavelet CNN, its ablations and its rivals."""

import argparse
import time

from common import cohort

import pancfs as pf
from pancfs import r

COHORTS = {"tcga_paad": [], "tcga_paad_lr": ["icgc_paca_ca"], "tcga_acc": []}
METHODS = {
    "wavelet_cnn": {"method": "wavelet_cnn"},
    "no_wavelet": {"method": "wavelet_cnn", "wavelet": None},
    "shuffled_order": {"method": "wavelet_cnn", "gene_order": "shuffled"},
    "univariate": {"method": "univariate"},  # the same Cox steps with no network at all
    "swt_cnn": {"method": "swt_cnn"},
    "lasso": {"method": "lasso"},
    "gated": {"method": "gated"},
}
METRICS = ["c_index", "auc_1y", "auc_3y", "auc_5y"]


def row(*cells):
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def cell(figure):
    if figure.isna()["estimate"]:
        return "withheld"
    return "{estimate:.3f} ({low:.2f}–{high:.2f})".format(**figure)


def run(name, methods, quick):
    adata, external = cohort(name), {other: cohort(other) for other in COHORTS[name]}
    for label in methods:
        settings = METHODS[label]
        if quick and settings["method"].endswith("cnn"):
            settings = {**settings, "repeats": 1, "epochs": 5}
        start = time.process_time()
        folds = {"n_repeats": 2, "horizons": [1, 3, 5], "calibration": False}
        pf.tl.validate(adata, baselines=[], external=external, **folds, **settings)
        seconds, genes = time.process_time() - start, len(adata.uns["validation"]["genes"])
        table = pf.get.validation(adata).set_index(["cohort", "metric"])
        for patients in ("apparent", "held-out", *external):
            figures = [cell(table.loc[patients, metric]) for metric in METRICS]
            row(name, label, genes, patients, *figures, f"{seconds:.0f}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--methods", nargs="+", choices=METHODS, default=list(METHODS))
    parser.add_argument("--cohorts", nargs="+", choices=COHORTS, default=list(COHORTS))
    parser.add_argument("--quick", action="store_true", help="one short repeat of each network")
    options = parser.parse_args()
    print(f"5 folds × 2, the same for every method; 95% intervals. {r.versions()}\n")
    header = ["Cohort", "Method", "Genes", "Patients", *METRICS, "CPU s, without R"]
    row(*header)
    row(*["---"] * len(header))
    for name in options.cohorts:
        run(name, options.methods, options.quick)
