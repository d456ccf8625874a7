"""Genome-wide survival screens beside loops in R, and the error rate of the cut-off scan's p."""

import argparse
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
from anndata import AnnData
from common import cohort
from threadpoolctl import threadpool_limits

import pancfs as pf
from pancfs.data.cohort import cohort_of
from pancfs.survival.cutoffs import scan_cutoffs
from pancfs.survival.screen import score_test, screen_cox

PATIENTS, GENES = 178, 20_000
R_LOOPS = """
suppressMessages({library(survival); library(maxstat)})
d <- read.csv("cohort.csv"); y <- Surv(d$time, d$event); genes <- d[-(1:2)]
loop <- function(name, package, fit) {
  fit(genes[[1]])
  cat(name, format(packageVersion(package)), sum(system.time(for (x in genes) fit(x))[1:2]), "\n")
}
loop("coxph", "survival", function(x) coxph(y ~ x))
for (p in c("Lau92", "Lau94")) loop(p, "maxstat", function(x) maxstat.test(
  Surv(time, event) ~ x, data.frame(d[1:2], x), smethod = "LogRank", pmethod = p,
  minprop = 8 / nrow(d), maxprop = 1 - 8 / nrow(d)))
"""


def seconds(function, repeats):
    """The median CPU time, which other work on the machine changes less than wall time."""
    times = []
    for _ in range(repeats):
        start = time.process_time()
        function()
        times.append(time.process_time() - start)
    return np.median(times)


def speed(r_genes, repeats):
    rng = np.random.default_rng(0)
    x = rng.normal(6, 1, (PATIENTS, GENES)).astype(np.float32)
    obs = pd.DataFrame(
        {"time": np.ceil(rng.exponential(600, PATIENTS)), "event": rng.random(PATIENTS) < 0.52}
    )
    with tempfile.TemporaryDirectory() as folder:
        obs.astype(int).join(pd.DataFrame(x[:, :r_genes])).to_csv(Path(folder, "cohort.csv"), index=False)
        Path(folder, "loops.R").write_text(R_LOOPS)
        printed = subprocess.check_output(["Rscript", "loops.R"], cwd=folder, text=True)
    peers = {
        name: (version, float(spent) * GENES / r_genes)
        for name, version, spent in map(str.split, printed.splitlines())
    }
    adata = AnnData(x, obs.rename(index=str))
    outcome = cohort_of(adata).survival
    cox = seconds(lambda: screen_cox(x, outcome), repeats)
    scan = seconds(lambda: pf.tl.km_scan(adata), repeats)

    print(f"Simulated, {PATIENTS} × {GENES:,}; CPU time on one thread.")
    print(f"R is timed on {r_genes:,} genes and scaled up.")
    print(f"  score_test {seconds(lambda: score_test(x, outcome), repeats):.3f} s")
    for ours, spent, peer, key in (
        ("screen_cox", cox, "coxph, survival", "coxph"),
        ("tl.km_scan", scan, "maxstat.test with Lau92's p, maxstat", "Lau92"),
        ("tl.km_scan", scan, "maxstat.test with Lau94's p, maxstat", "Lau94"),
    ):
        version, theirs = peers[key]
        print(f"  {ours} {spent:.2f} s; {peer} {version}: {theirs:.0f} s; {theirs / spent:.0f}× faster")


def error_rate(name, shuffles, genes=2000):
    """Genes are correlated, so the standard errors come from the spread between shuffles."""
    data, rng = cohort_of(cohort(name)), np.random.default_rng(0)
    tied = (data.values == data.values.min(axis=0)).mean(axis=0) > 0.3
    rates = []
    for shuffle in range(shuffles):
        columns = rng.permutation(len(data.genes))[:genes]
        table = scan_cutoffs(data.values[:, columns], data.survival[rng.permutation(len(data))], seed=shuffle)
        pvalues = table.filter(like="pvalue")
        if tied.sum() >= 100:
            pvalues = pvalues.join(table["pvalue"][tied[columns][table.index]].rename("pvalue, tied zeros"))
        levels = {level: (pvalues < level).sum() / pvalues.count() for level in (0.05, 0.001, 0.00001)}
        rates.append(pd.DataFrame(levels))
    rates = pd.concat(rates).groupby(level=0, sort=False)
    print(f"\n{name}: share of genes below each level, over {shuffles} shuffles of the outcomes")
    print((rates.mean().map("{:.2e}".format) + " ± " + rates.sem().map("{:.0e}".format)).to_string())


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true")
    quick = parser.parse_args().quick
    with threadpool_limits(1):
        speed(r_genes=300 if quick else 1000, repeats=3 if quick else 5)
    for name in ("tcga_paad", "tcga_acc"):
        error_rate(name, shuffles=10 if quick else 200)
