"""The wavelet CNN's 100 repeats against a model.fit loop, and one scan of the 56 bases. Simulated data."""

import argparse
import time

import keras_peers
import numpy as np

import pancfs as pf
from pancfs.data.cohort import cohort_of
from pancfs.data.outcomes import horizon_labels
from pancfs.data.scaling import standardize
from pancfs.nn.trainer import pad
from pancfs.selectors import WaveletCnnSelector
from pancfs.wavelets import approximation


def clocks(function):
    """Wall and CPU seconds."""
    start = np.array([time.perf_counter(), time.process_time()])
    function()
    return np.array([time.perf_counter(), time.process_time()]) - start


def fit(selector, cohort):
    return clocks(lambda: selector.fit_arrays(cohort.values, cohort.genes, cohort.outcome))


def against_keras(cohort, repeats, keras_repeats):
    selector = WaveletCnnSelector(repeats=repeats)
    labels = horizon_labels(cohort.outcome, selector.horizon)
    x, labels = approximation(standardize(cohort.values))[labels >= 0], labels[labels >= 0]
    x = pad(x, len(x), -(-x.shape[1] // 64) * 64)

    def keras_repeat(seed):
        some = keras_peers.training_part(labels, seed)
        return clocks(lambda: keras_peers.cnn(x[some], labels[some], 2, selector.filters, selector.epochs))

    keras_repeat(0)  # its first fit also warms TensorFlow up, so it is not counted
    theirs = np.mean([keras_repeat(seed) for seed in range(keras_repeats)], axis=0) * repeats
    ours = fit(selector, cohort)
    print(f"{repeats} repeats on 70% of {len(x)} labelled patients (target: 12× at 100 repeats)")
    print("  pancfs, with compiling, the transform and the score: {:.1f} s, {:.1f} CPU s".format(*ours))
    peer = f"Keras {keras_peers.keras.__version__} model.fit, scaled from {keras_repeats} fits"
    print("  {}: {:.1f} s, {:.1f} CPU s".format(peer, *theirs))
    print("  {:.1f}× faster; {:.1f}× in CPU time".format(*theirs / ours))


def scan(cohort, repeats, jobs):
    selector = WaveletCnnSelector(wavelet="scan", repeats=repeats)
    with pf.workers(jobs):
        seconds, _ = fit(selector, cohort)
    bases = selector.details_["bases"]
    print(f"Scan of {len(bases)} bases × {repeats} repeats, {jobs} job(s): {seconds:.0f} s (target: 900)")
    low, high = bases["held_out_c"].agg(["min", "max"])
    print(f"  Held-out C from {low:.3f} to {high:.3f}; chosen: {selector.details_['wavelet']}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--parts", nargs="+", choices=["repeats", "scan"], default=["repeats", "scan"])
    parser.add_argument("--keras-repeats", type=int, default=10, help="how many fits of Keras are timed")
    parser.add_argument("--jobs", type=int, default=1, help="processes for the scan")
    parser.add_argument("--quick", action="store_true", help="20 repeats, 1 of Keras, and 1 for each basis")
    options = parser.parse_args()
    simulated = cohort_of(pf.datasets.simulate(n_tumors=178, n_genes=3864))
    print("Simulated: {} patients × {:,} genes".format(*simulated.values.shape))
    if "repeats" in options.parts:
        against_keras(simulated, *((20, 1) if options.quick else (100, options.keras_repeats)))
    if "scan" in options.parts:
        scan(simulated, 1 if options.quick else 100, options.jobs)
