"""Time and peak memory of the DEG and DMP filter, on a simulated cohort of Tang et al.'s size."""

import argparse
import sys
import time

from common import measure

import pancfs as pf
from pancfs import r


def run(n_genes, n_probes):
    adata = pf.datasets.simulate(n_genes=n_genes)
    methylation = pf.datasets.simulate_methylation(adata, n_probes=n_probes)
    print(f"Simulated: {adata.n_obs} samples, {n_genes:,} genes, {n_probes:,} probes. {r.versions()}")
    for step, data in (
        (pf.tl.deg, [adata]),
        (pf.tl.dmp, [methylation]),
        (pf.tl.key_genes, [adata, methylation]),
    ):
        start = time.perf_counter()
        step(*data)
        print(f"tl.{step.__name__}: {time.perf_counter() - start:.1f} s")
    kept = adata.var["key_gene"]
    print(f"{kept.sum():,} key genes, with {kept[adata.var['planted']].mean():.0%} of the planted genes")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="a twentieth of the genes and probes")
    parser.add_argument("--inner", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.inner:
        run(*((1_000, 24_000) if options.quick else (20_000, 485_000)))
    else:
        seconds, gigabytes = measure([sys.executable, *sys.argv, "--inner"])
        print(f"In all: {seconds:.0f} s and {gigabytes:.2f} GB, R included")
