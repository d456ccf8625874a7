"""A trial of the selection layer beside ``model.fit``: 100 epochs on 178 simulated patients × 20,000 genes.

Both sides may use every core, and neither is charged for starting TensorFlow or for its first compilation.
"""

import argparse
import time
from pathlib import Path

import keras_peers
import numpy as np
import pandas as pd
import psutil
from common import seconds
from selection_layer_data import FAST, TOP, paper_sized

import pancfs as pf
from pancfs.data.cohort import cohort_of
from pancfs.data.design import Design
from pancfs.nn.backend import tf
from pancfs.nn.selection_net import SelectionNet, train_trials
from pancfs.selectors import SelectionLayerSelector
from pancfs.selectors.selection_layer import BATCH, min_max

K, EPOCHS = 1000, 100
REFERENCE_SEED = 1  # the timed runs use other seeds, so they share no trial with the reference


def simulated():
    """The classes are death within a year, and the rest, so that every patient has one."""
    adata = pf.datasets.simulate(178, 0, 20_000)
    pf.pp.normalize(adata)
    adata.obs["label"] = np.where((adata.obs["time"] <= 365) & (adata.obs["event"] == 1), "died", "other")
    return cohort_of(adata, Design.resolve(adata, groupby="label"))


def real():
    adata = paper_sized(6)
    return cohort_of(adata, Design.resolve(adata, groupby="tissue"))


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


def compare_times(cohort, x, codes, epochs, fits, trials):
    """Print both sides' time a trial. Returns Keras's, and the seconds that pancfs took to compile."""
    compiling = seconds(lambda: fitted(cohort, trials=1, epochs=1))
    keras_peers.selection_layer(x, codes, 1)
    peer, peer_cpu = each(lambda: [keras_peers.selection_layer(x, codes, epochs) for _ in range(fits)], fits)
    ours, ours_cpu = each(lambda: fitted(cohort, seed=2, trials=trials, epochs=epochs), trials)
    print(f"A trial of {epochs} epochs: model.fit {peer:.2f} s, pancfs {ours:.3f} s: {peer / ours:.1f}×")
    print(f"In CPU time: {peer_cpu:.2f} s and {ours_cpu:.3f} s: {peer_cpu / ours_cpu:.1f}×")
    print(f"Those are means of {fits} and {trials} trials. pancfs first compiled for {compiling:.1f} s.")
    return peer, compiling


def compare_weights(x, codes, epochs):
    """From the same start and dropout masks. The two drift apart once rounding has switched a ReLU unit."""
    network, seed = SelectionNet(), 0
    data = network.prepare(x, codes, 2, epochs)
    ours = train_trials(network, data, [seed])[0]["gate"][: x.shape[1]]
    theirs = keras_peers.replayed_trial(network, data, x, codes, seed)
    shared = np.intersect1d(np.argsort(-ours)[:TOP], np.argsort(-theirs)[:TOP])
    print(
        f"After {epochs} epochs, the weights span {np.ptp(theirs):.3f} and differ from "
        f"Keras's by at most {np.abs(ours - theirs).max():.1e}. The top {TOP} share {len(shared)} genes."
    )


def finish_sooner(cohort, peer, compiling, trials, reference):
    before, start = memory(), time.perf_counter()
    fit = fitted(cohort, seed=0, trials=trials, epochs=EPOCHS, **FAST)
    taken = compiling + time.perf_counter() - start
    print(
        f"With {FAST}: {fit.details_['trials']} trials of {fit.details_['mean_epochs']:.0f} epochs in "
        f"{taken:.0f} s, of which {compiling:.1f} s compiling; {trials:,} of model.fit would take "
        f"{trials * peer / 60:.0f} minutes: {trials * peer / taken:.0f}×"
    )
    print(f"Memory: {before:,.0f} MB before those trials, {memory():,.0f} MB after")
    if reference:
        best = reference_ranking(cohort, reference)[:TOP]
        shared = np.isin(cohort.genes[fit.order_[:TOP]], best).sum()
        print(f"Shared with the full run's top {TOP}: {shared}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--paper", action="store_true", help="the paper's size: 12 × 11,273 of GSE130688")
    parser.add_argument("--weights", action="store_true", help="compare the weights, and not the times")
    parser.add_argument("--settle", action="store_true", help=f"also time up to {K:,} trials with {FAST}")
    parser.add_argument(
        "--reference", type=Path, help=f"for --settle, the ranking of {K:,} full trials; made if absent"
    )
    parser.add_argument("--quick", action="store_true", help="a few epochs, only to check that this runs")
    options = parser.parse_args()
    cohort = real() if options.paper else simulated()
    varies = np.ptp(cohort.values, axis=0) > 0
    x, codes = min_max(cohort.values[:, varies]), cohort.outcome.codes
    source = "GSE130688" if options.paper else "simulated"
    print(
        f"{x.shape[0]} × {x.shape[1]:,}, {source}; TensorFlow {tf.__version__}, Keras {tf.keras.__version__}"
    )

    epochs = 3 if options.quick else EPOCHS
    if options.weights:
        for length in (5, epochs):
            compare_weights(x, codes, length)
        return
    fits, trials = (5, 4 * BATCH) if options.paper else (1, BATCH)
    peer, compiling = compare_times(cohort, x, codes, epochs, fits, trials)
    if options.settle:
        finish_sooner(cohort, peer, compiling, BATCH if options.quick else K, options.reference)


if __name__ == "__main__":
    main()
