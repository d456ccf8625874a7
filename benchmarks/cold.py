"""Whole commands from a cold start on a simulated 178 × 20,000 cohort, beside peers that do the same job."""

import argparse
import compileall
import os
import shutil
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
from common import measure, seconds, write_cohort
from sklearn.model_selection import KFold

import pancfs as pf

FOLDS = 50
PANCFS = Path(sys.executable).with_name("pancfs")
GLMNET = """
suppressMessages(library(glmnet))
data <- matrix(readBin(commandArgs(TRUE), "double", 1e8), ncol = 20002, byrow = TRUE)
y <- survival::Surv(data[, 1], data[, 2]); x <- data[, -(1:2)]; set.seed(0)
cat(system.time(cv.glmnet(x, y, family = "cox"))[["elapsed"]])
"""


def coxnet(data, folder):
    """Seconds to tune scikit-survival's LASSO by ten inner folds, on one fold's training patients."""
    from sksurv.linear_model import CoxnetSurvivalAnalysis as Coxnet
    from sksurv.util import Surv

    x, y = data[:, 2:], Surv.from_arrays(data[:, 1] > 0, data[:, 0])

    def tuned():
        alphas = Coxnet(l1_ratio=1, normalize=True).fit(x, y).alphas_
        for train, _ in KFold(10).split(x):
            Coxnet(l1_ratio=1, normalize=True, alphas=alphas).fit(x[train], y[train])

    return seconds(tuned)


def glmnet(data, folder):
    data.tofile(folder / "data")
    return float(subprocess.check_output(["Rscript", "-e", GLMNET, folder / "data"], text=True))


def earlier(commit, folder):
    """The command of an earlier release, from this repository's history."""
    archive = folder / "earlier.tar"
    subprocess.run(["git", "archive", "-o", archive, commit], cwd=Path(__file__).parents[1], check=True)
    shutil.unpack_archive(archive, folder / "earlier", filter="data")
    compileall.compile_dir(folder / "earlier" / "pancfs", quiet=1)
    start = (
        f"import sys; sys.path.insert(0, {os.fspath(folder / 'earlier')!r}); from pancfs.cli import main; "
        "main()"
    )
    return [sys.executable, "-c", start]


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--earlier", metavar="COMMIT", help="also time this commit's default run")
parser.add_argument("--peer-folds", type=int, default=2, help=f"how many of the {FOLDS} folds the peers run")
parser.add_argument("--repeats", type=int, default=3)
options = parser.parse_args()
compileall.compile_dir(Path(pf.__file__).parent, quiet=1)  # as installing does

with tempfile.TemporaryDirectory() as scratch:
    folder = Path(scratch)
    counts = pf.datasets.simulate(178, 0, 20_000)
    expression, clinical = write_cohort(counts, folder)
    (folder / "other").mkdir()
    other = write_cohort(pf.datasets.simulate(178, 0, 20_000, rng=1), folder / "other")
    files, signature = [expression, "--clinical", clinical], folder / "run" / "signature.json"
    out = ["-o", folder / "out", "--force"]
    commands = {
        "run": [PANCFS, "run", *files, "-o", folder / "run", "--force"],
        "run --baselines none": [PANCFS, "run", *files, "--baselines", "none", *out],
        "evaluate": [PANCFS, "evaluate", signature, other[0], "--clinical", other[1], *out],
        "select --groupby sex": [PANCFS, "select", *files, "--groupby", "sex", *out],
        "check": [PANCFS, "check", *files],
        "score": [PANCFS, "score", signature, other[0]],
    }
    if options.earlier:
        command = earlier(options.earlier, folder)
        commands[f"run, at {options.earlier}"] = [*command, "run", *files, "-o", folder / "old", "--force"]
    # Watching the memory takes a part of a core, so times come from further runs. The commands take turns.
    peaks = {name: measure(command, quiet=True)[1] for name, command in commands.items()}
    runs = {
        name: partial(subprocess.run, command, check=True, capture_output=True)
        for name, command in commands.items()
    }
    rounds = [[seconds(run) for run in runs.values()] for _ in range(options.repeats)]
    times = {}
    for name, each in zip(commands, np.transpose(rounds), strict=True):
        times[name] = np.median(each)
        print(
            f"{name}: {times[name]:.1f} s ({min(each):.1f} to {max(each):.1f}), {peaks[name]:.2f} GB",
            flush=True,
        )

    logged = pf.pp.normalize(counts, copy=True)
    data = np.column_stack([logged.obs[["time", "event"]].to_numpy(float), logged.X])
    trained = [data[train] for train, _ in KFold(5, shuffle=True, random_state=0).split(data)]
    for peer in (coxnet, glmnet) if options.peer_folds else ():
        took = FOLDS * np.mean([peer(part, folder) for part in trained[: options.peer_folds]])
        print(
            f"{peer.__name__} in {FOLDS} folds: {took:.0f} s, {took / times['run']:.0f} times as long",
            flush=True,
        )
