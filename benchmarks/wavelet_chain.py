"""Tang et al.'s whole chain on a simulated cohort of the paper's size: time, memory and genes recovered."""

import argparse
import sys
import time

from common import measure

import pancfs as pf
from pancfs import r
from pancfs.survival.stepwise import CANDIDATES


def timed(step, *data, **options):
    start = time.perf_counter()
    step(*data, **options)
    print(f"tl.{step.__name__}: {time.perf_counter() - start:.1f} s", flush=True)


def run(n_genes, n_probes, **settings):
    adata = pf.datasets.simulate(n_tumors=178, n_normals=4, n_genes=n_genes, n_planted=20)
    methylation = pf.datasets.simulate_methylation(adata, n_probes=n_probes)
    print(f"Simulated: {adata.n_obs} samples, {n_genes:,} genes, {n_probes:,} probes. {r.versions()}")
    timed(pf.tl.deg, adata)
    timed(pf.tl.dmp, methylation)
    timed(pf.tl.key_genes, adata, methylation)
    timed(pf.tl.signature, adata, method="wavelet_cnn", mask_var="key_gene", **settings)
    timed(pf.tl.validate, adata, baselines=[])

    planted, key = adata.var_names[adata.var["planted"]], adata.var["key_gene"]
    print(f"Of {len(planted)} planted genes, {key[planted].mean():.0%} are among the {key.sum():,} key genes")
    top = pf.get.ranking(adata).index[:CANDIDATES]
    print(f"and {planted.isin(top).mean():.0%} in the top {CANDIDATES} (target: 80% or more).")
    genes = pf.get.signature(adata).genes
    print(f"{planted.isin(genes).sum()} of the signature's {len(genes)} genes are planted.")
    figures = pf.get.validation(adata).query("metric == 'c_index'")
    print(figures[["cohort", "metric", "estimate", "low", "high"]].round(3).to_string(index=False))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="a tenth of the genes and probes, and 2 repeats")
    parser.add_argument("--inner", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if not options.inner:
        seconds, gigabytes = measure([sys.executable, *sys.argv, "--inner"])
        print(f"In all: {seconds:.0f} s (target: 360) and {gigabytes:.2f} GB (target: 6), R included")
    elif options.quick:
        run(2_000, 48_500, repeats=2)
    else:
        run(20_000, 485_000)
