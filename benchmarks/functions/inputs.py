"""The simulated files that the cases read."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pooch.utils
import pyarrow as pa
import pyarrow.csv
from common import write_cohort

import pancfs as pf

SYMBOLS = """
suppressMessages(library(org.Hs.eg.db))
writeLines(unique(unlist(mget(mappedkeys(org.Hs.egGO), org.Hs.egSYMBOL))))
"""


def write_inputs(folder, n, p):
    """Cohorts of n × p, under real gene symbols so that GO knows them."""
    folder.mkdir(parents=True)
    symbols = pd.Index(subprocess.check_output(["Rscript", "-e", SYMBOLS], text=True).split()[:p])
    cohorts = {
        "counts": pf.datasets.simulate(n, 0, p),
        "other": pf.datasets.simulate(max(n, 20), 0, p, rng=1),
        "tissues": pf.datasets.simulate(n // 2, n // 2, p),
    }
    if n < 20:  # a signature needs 10 events
        cohorts["counts"].obs["event"] = 1.0
    for adata in cohorts.values():
        adata.var_names = symbols
    cohorts["betas"] = pf.datasets.simulate_methylation(cohorts["tissues"], p)
    # The plot of a scan is the same for any cohort, so a small one stands behind it.
    cohorts["scanned"] = pf.datasets.simulate(178, 0, 64)
    pf.tl.select(cohorts["scanned"], method="wavelet_cnn", wavelet="scan", repeats=1, epochs=1)
    for name, adata in cohorts.items():
        adata.write_h5ad(folder / f"{name}.h5ad")
    write_cohort(cohorts["counts"], folder)
    pf.Recipe("univariate").fit(cohorts["counts"]).signature_.save(folder / "signature.json")
    _fill_cache(cohorts["counts"], folder / "cache")


def _fill_cache(counts, cache):
    """Xena's files, as if they had been downloaded."""
    cache.mkdir()
    samples, ids = counts.obs_names, [f"ENSG{number:011d}.1" for number in range(counts.n_vars)]
    logged = np.log2(counts.X + 1, dtype=float).round(6)
    tables = {
        "TCGA-LUAD.star_counts.tsv.gz": {"Ensembl_ID": ids, **dict(zip(samples, logged, strict=True))},
        "TCGA-LUAD.survival.tsv.gz": {
            "sample": samples,
            "OS": counts.obs["event"],
            "OS.time": counts.obs["time"],
        },
        "TCGA-LUAD.clinical.tsv.gz": {"sample": samples, "age_at_index.demographic": counts.obs["age"]},
        "gencode.v36.annotation.gtf.gene.probemap": {"id": ids, "gene": counts.var_names},
    }
    for name, columns in tables.items():
        with pa.output_stream(cache / pooch.utils.unique_file_name(f"file://hub/{name}")) as file:
            pyarrow.csv.write_csv(pa.table(columns), file, pyarrow.csv.WriteOptions(delimiter="\t"))


if __name__ == "__main__":
    write_inputs(Path(sys.argv[1]), *map(int, sys.argv[2:]))
