"""One job on tcga_paad in five ways, which must agree: alone, in processes, on Dask, with a kill, resumed.

The job has every kind of task: folds (LASSO's in R), permutations, trials, and wavelet bases.
"""

import multiprocessing
import os
import signal
import tempfile
import threading
import time
from pathlib import Path

import numpy as np
import pandas as pd
from common import cohort
from distributed import Client, LocalCluster

import pancfs as pf


def job(**where):
    adata = cohort("tcga_paad")
    some = np.arange(adata.n_vars) < 500
    with pf.workers(**where):
        pf.tl.signature(adata, n_permutations=10)
        pf.tl.validate(adata, n_permutations=2)
        pf.tl.select(adata, method="selection_layer", trials=16, epochs=10, mask_var=some, key_added="trials")
        pf.tl.select(adata, method="wavelet_cnn", wavelet="scan", repeats=1, mask_var=some, key_added="scan")
    validation = adata.uns["validation"]
    tables = [validation[name] for name in ("table", "chosen", "scores")]
    tables += [pd.DataFrame(validation["nulls"]["permutations"]["draws"]), adata.uns["scan"]["bases"]]
    return tables + [pf.get.ranking(adata, key) for key in ("ranking", "trials", "scan")]


def with_a_kill(client):
    address, victim = next(iter(client.run(os.getpid).items()))

    def finished():
        return client.run(lambda dask_worker: dask_worker.state.executed_count, workers=[address])[address]

    def kill_midway():
        before = finished()
        while finished() < before + 15 or not client.processing().get(address):
            time.sleep(0.01)
        os.kill(victim, signal.SIGKILL)

    threading.Thread(target=kill_midway, daemon=True).start()
    tables = job(client=client)
    assert victim not in client.run(os.getpid).values()
    return tables


def resumed(folder):
    process = multiprocessing.get_context("spawn").Process(target=job, kwargs={"checkpoint": folder})
    process.start()
    while process.is_alive() and len(list(Path(folder).glob("*.task"))) < 30:
        time.sleep(0.01)
    assert process.is_alive()
    process.kill()
    return job(checkpoint=folder)


def compare(name, run, reference=None):
    """Genes, their order and counts must be equal. Numbers may differ by rounding."""
    start = time.perf_counter()
    tables, largest = run(), 0.0
    for ours, theirs in zip(tables, reference or tables, strict=True):
        numbers = ours.select_dtypes("float").columns
        pd.testing.assert_frame_equal(ours.drop(columns=numbers), theirs.drop(columns=numbers))
        pd.testing.assert_frame_equal(ours, theirs, rtol=1e-4, atol=1e-5)
        largest = max(largest, (ours[numbers] - theirs[numbers]).abs().max().max())
    print(f"{name}: {time.perf_counter() - start:.0f} s; largest difference {largest:.1g}", flush=True)
    return tables


if __name__ == "__main__":
    alone = compare("1 process", job)
    compare("2 processes", lambda: job(n_jobs=2), alone)
    options = {"host": "127.0.0.1", "dashboard_address": None, "silence_logs": 50}
    with LocalCluster(n_workers=2, threads_per_worker=1, **options) as cluster, Client(cluster) as client:
        compare("Dask, 2 workers", lambda: job(client=client), alone)
        compare("Dask, one worker killed", lambda: with_a_kill(client), alone)
    with tempfile.TemporaryDirectory() as folder:
        compare("killed, then resumed", lambda: resumed(folder), alone)
