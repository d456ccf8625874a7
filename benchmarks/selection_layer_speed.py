"""The selection layer's trials beside a ``model.fit`` loop, at the paper's size of 12 × 11,273."""

import argparse
import time
from pathlib import Path

import keras_peers
import numpy as np
import pandas as pd
import psutil
from common import seconds
from selection_layer_data import FAST, TOP, paper_sized

from pancfs.data.cohort import cohort_of
from pancfs.data.design import Design
from pancfs.nn.backend import tf
from pancfs.selectors import SelectionLayerSelector
from pancfs.selectors.selection_layer import min_max

K, EPOCHS = 1000, 100
REFERENCE_SEED = 1  # the timed runs use other seeds, so they share no trial with the reference


def fitted(cohort, **settings):
    return SelectionLayerSelector(**settings).fit_arrays(cohort.values, cohort.genes, cohort.outcome)


def reference_ranking(cohort, file):
    if not file.exists():
        print(f"Running all {K:,} trials for {file}.")
        fit = fitted(cohort, seed=REFERENCE_SEED, trials=K, epochs=EPOCHS)
        fit.table_.iloc[fit.order_].to_csv(file, sep="\t")
    return pd.read_csv(file, sep="\t", index_col=0, keep_default_na=False).index


def each(function, trials):
    """Wall and CPU seconds a trial."""
    start = time.process_time()
    return seconds(function) / trials, (time.process_time() - start) / trials


def memory():
    return psutil.Process().memory_info().rss / 1e6


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--reference", type=Path, help=f"the ranking of {K:,} full trials; made if absent")
    parser.add_argument("--quick", action="store_true")
    options = parser.parse_args()
    adata = paper_sized(6)
    cohort = cohort_of(adata, Design.resolve(adata, groupby="tissue"))
    x, codes = min_max(cohort.values), cohort.outcome.codes
    print(f"{x.shape[0]} × {x.shape[1]:,}; TensorFlow {tf.__version__}, Keras {tf.keras.__version__}")

    compiling = seconds(lambda: fitted(cohort, trials=1, epochs=1))
    fits, trials = (1, 8) if options.quick else (5, 32)
    if not options.quick:
        keras_peers.selection_layer(x, codes, EPOCHS)  # Keras's own start-up is not charged to it
    peer, peer_cpu = each(lambda: [keras_peers.selection_layer(x, codes, EPOCHS) for _ in range(fits)], fits)
    ours, ours_cpu = each(lambda: fitted(cohort, seed=2, trials=trials, epochs=EPOCHS), trials)
    print(f"A trial of {EPOCHS} epochs: model.fit {peer:.2f} s, pancfs {ours:.3f} s: {peer / ours:.1f}×")
    print(f"In CPU time: {peer_cpu:.2f} s and {ours_cpu:.3f} s: {peer_cpu / ours_cpu:.1f}×")

    before, start = memory(), time.perf_counter()
    fit = fitted(cohort, seed=0, trials=16 if options.quick else K, epochs=EPOCHS, **FAST)
    taken = compiling + time.perf_counter() - start
    print(
        f"With {FAST}: {fit.details_['trials']} trials of {fit.details_['mean_epochs']:.0f} epochs in "
        f"{taken:.0f} s, of which {compiling:.1f} s compiling; {K:,} of model.fit would take "
        f"{K * peer / 60:.0f} minutes: {K * peer / taken:.0f}×" + " (cut short by --quick)" * options.quick
    )
    print(f"Memory: {before:,.0f} MB before those trials, {memory():,.0f} MB after")
    if options.reference:
        best = reference_ranking(cohort, options.reference)[:TOP]
        shared = np.isin(cohort.genes[fit.order_[:TOP]], best).sum()
        print(f"Shared with the full run's top {TOP}: {shared}")


if __name__ == "__main__":
    main()
