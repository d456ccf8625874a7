"""The default fit beside cv.glmnet on a simulated 178 × 20,000 cohort, and the command line from cold."""

import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from common import measure, seconds, write_cohort

import pancfs as pf

GLMNET = """
suppressMessages(library(glmnet))
data <- matrix(readBin(commandArgs(TRUE), "double", 1e8), ncol = 20002, byrow = TRUE)
y <- survival::Surv(data[, 1], data[, 2]); x <- data[, -(1:2)]; set.seed(0)
cat(format(packageVersion("glmnet")), system.time(cv.glmnet(x, y, family = "cox"))[["elapsed"]])
"""
PANCFS = Path(sys.executable).with_name("pancfs")

with tempfile.TemporaryDirectory() as scratch:
    folder = Path(scratch)
    counts = pf.datasets.simulate(178, 0, 20_000)
    logged = pf.pp.normalize(counts, copy=True)
    adata = type(logged)(logged.X, obs=logged.obs[["time", "event"]])  # no filter: both fit all 20,000 genes
    np.column_stack([adata.obs.to_numpy(float), adata.X]).tofile(folder / "data")
    answer = subprocess.run(
        ["Rscript", "-e", GLMNET, folder / "data"], capture_output=True, text=True, check=True
    )
    version, peer = answer.stdout.split()
    print(f"cv.glmnet {version}: {float(peer):.1f} s")

    def whole():
        pf.tl.signature(adata)
        pf.tl.validate(adata, baselines=[])

    whole()
    steps = {
        "tl.select (the ranking and the distilled genes)": (lambda: pf.tl.select(adata), 9),
        "tl.select, lasso": (lambda: pf.tl.select(adata, method="lasso"), 1),
        "tl.signature and tl.validate, with calibration (66 fits)": (whole, 1),
    }
    for name, (step, repeats) in steps.items():
        took = seconds(step, repeats)
        print(f"{name}: {took:.2f} s warm, {float(peer) / took:.1f} times as fast")

    expression, clinical = write_cohort(counts, folder)
    commands = {
        "--help": ["--help"],
        "run --baselines none": [
            "run",
            expression,
            "--clinical",
            clinical,
            "--baselines",
            "none",
            "-o",
            folder / "run",
        ],
        "run": ["run", expression, "--clinical", clinical, "-o", folder / "lasso"],
        "score": ["score", folder / "run" / "signature.json", expression, "-o", folder / "scores.tsv"],
    }
    for name, command in commands.items():
        print("pancfs {}: {:.1f} s, {:.2f} GB".format(name, *measure([PANCFS, *command], quiet=True)))
