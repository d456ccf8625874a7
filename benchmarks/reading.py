"""pf.read against pandas.read_csv on simulated counts and betas: time, and peak memory over the matrix.

Each reader runs in a process of its own, after its imports. pf.read also checks the values and joins the
clinical table. Memory is the rise of the peak resident size during the call.
"""

import argparse
import multiprocessing
import resource
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
import psutil
import pyarrow as pa
import pyarrow.csv

import pancfs as pf


def write(folder, kind, features, samples):
    adata = pf.datasets.simulate(samples, 0, features if kind == "counts" else 2000)
    if kind == "betas":
        adata = pf.datasets.simulate_methylation(adata, features)
    columns = [row.astype(np.int32) if kind == "counts" else row.round(4) for row in adata.X]
    table = pa.table([adata.var_names.to_numpy(), *columns], names=["id", *adata.obs_names])
    options = pyarrow.csv.WriteOptions(delimiter="\t", quoting_style="none")
    pyarrow.csv.write_csv(table, folder / "values.tsv", options)
    adata.obs.rename(columns={"time": "days"}).to_csv(folder / "clinical.tsv", sep="\t", index_label="sample")


def run(folder, reader):
    read = pf.read
    before, wall, cpu = psutil.Process().memory_info().rss, time.perf_counter(), time.process_time()
    if reader == "pandas":
        pd.read_csv(folder / "values.tsv", sep="\t", index_col=0)
    else:
        read(folder / "values.tsv", folder / "clinical.tsv")
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return time.perf_counter() - wall, time.process_time() - cpu, peak - before


def apart(function, *arguments):
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="a fifth of the genes and probes")
    share = 5 if parser.parse_args().quick else 1
    print(f"pandas {pd.__version__}, pyarrow {pa.__version__}; simulated data")
    for kind, features, samples in (("counts", 60_000 // share, 1200), ("betas", 485_000 // share, 200)):
        with tempfile.TemporaryDirectory() as scratch:
            apart(write, Path(scratch), kind, features, samples)
            for reader in ("pandas", "pancfs"):
                wall, cpu, peak = apart(run, Path(scratch), reader)
                print(
                    f"{features:,} × {samples:,} {kind}, {reader}: {wall:.1f} s ({cpu:.1f} s of CPU), "
                    f"peak {peak / 1e6:,.0f} MB = {peak / (4 * features * samples):.1f}× the float32 matrix"
                )


if __name__ == "__main__":
    main()
