"""What the benchmarks share: real cohorts, a stopwatch and a memory gauge."""

import os
import subprocess
import time
from pathlib import Path

import psutil

import pancfs as pf

DATA = Path(os.environ.get("PANCFS_DATA", Path(__file__).parents[2] / "shared" / "data"))


def files(name):
    return DATA / name / "expression.tsv.gz", DATA / name / "clinical.tsv"


def cohort(name):
    expression, clinical = files(name)
    return pf.read(expression, clinical=clinical)


def write_cohort(counts, folder):
    """A simulated cohort as the two files that users have."""
    expression, clinical = folder / "expression.tsv", folder / "clinical.tsv"
    counts.to_df().T.astype(int).to_csv(expression, sep="\t", index_label="gene")
    counts.obs.rename(columns={"time": "os_days", "event": "os_event"}).to_csv(
        clinical, sep="\t", index_label="sample"
    )
    return expression, clinical


def seconds(function, repeats=1):
    """The median wall time of ``function()``."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        function()
        times.append(time.perf_counter() - start)
    return sorted(times)[len(times) // 2]


def measure(command, quiet=False):
    """Run a command; return its wall time and the peak memory of its whole process tree, in GB."""
    start, peak = time.perf_counter(), 0
    output = subprocess.DEVNULL if quiet else None
    process = psutil.Popen(list(map(str, command)), stdout=output, stderr=output)
    while process.poll() is None:
        try:
            peak = max(peak, sum(p.memory_info().rss for p in [process, *process.children(recursive=True)]))
        except psutil.NoSuchProcess:
            continue
        time.sleep(0.05)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, command)
    return time.perf_counter() - start, peak / 1e9
