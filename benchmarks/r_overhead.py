"""What a call from R costs beyond the same call from Python, at 178 samples × 20,000 genes.

Both sides start from a matrix and a clinical table in memory, and end with the result in hand. Each first
makes one call that is not timed, so start-up is left aside. The R package is installed in a temporary folder.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

import pancfs as pf

HERE = Path(__file__).parent


def median_seconds(function, repeats):
    """The wall time and the CPU time."""
    function()
    times = []
    for _ in range(repeats):
        start = np.array([time.perf_counter(), time.process_time()])
        function()
        times.append([time.perf_counter(), time.process_time()] - start)
    return np.median(times, axis=0)


def from_python(methods, repeats):
    simulated = pf.datasets.simulate(178, 0, 20_000, rng=0)
    counts, clinical = simulated.to_df().T.astype(float), simulated.obs[["time", "event"]]

    def fit(method):
        adata = pf.read(counts, clinical, time_unit="days")
        pf.tl.signature(adata, method=method, rng=0)
        return pf.get.signature(adata)

    times = {method: median_seconds(lambda method=method: fit(method), repeats) for method in methods}
    signature = fit(methods[0])
    return times | {"predict": median_seconds(lambda: signature.predict(counts.T), repeats)}


def from_r(methods, repeats):
    with tempfile.TemporaryDirectory() as library:
        subprocess.run(
            ["R", "CMD", "INSTALL", "-l", library, HERE.parent / "r"], check=True, capture_output=True
        )
        command = ["Rscript", HERE / "r_overhead.R", library, str(repeats), *methods]
        environment = os.environ | {"RETICULATE_PYTHON": sys.executable}
        versions, *lines = subprocess.check_output(command, env=environment, text=True).splitlines()
    return versions, {name: np.array(times, float) for name, *times in map(str.split, lines)}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="the quickest method only, and 3 repeats")
    plan = (["univariate"], 3) if parser.parse_args().quick else (["univariate", "gated"], 5)
    python = from_python(*plan)
    versions, r = from_r(*plan)
    print(f"{versions}. Simulated, 178 × 20,000; median seconds of {plan[1]} calls, as wall time (CPU time).")
    print(f"{'call':<12}{'Python':>16}{'R':>16}{'R - Python':>16}")
    for name in python:
        cells = (f"{wall:.2f} ({cpu:.2f})" for wall, cpu in (python[name], r[name], r[name] - python[name]))
        print(f"{name:<12}" + "".join(f"{cell:>16}" for cell in cells))
