"""How time grows with ten times the patients or genes, and a validated signature at 10,000 × 20,000.

All cohorts are simulated. Times are warm: the least of up to five calls. A call of over 20 s is made once.
"""

import argparse
import sys
import time
from functools import partial

from common import measure, seconds

import pancfs as pf
from pancfs.data.cohort import cohort_of
from pancfs.survival.concordance import harrell_c

PAIRS = [
    ((178, 20_000), (1_780, 20_000)),
    ((1_000, 20_000), (10_000, 20_000)),
    ((178, 2_000), (178, 20_000)),
    ((178, 20_000), (178, 200_000)),
]
STEPS = {
    "`pp.normalize`": lambda adata: pf.pp.normalize(adata, copy=True),
    "`tl.cohort_check`": pf.tl.cohort_check,
    "`tl.km_scan`": pf.tl.km_scan,
    "`tl.select` univariate": lambda adata: pf.tl.select(adata, method="univariate"),
    "`tl.select` lasso": lambda adata: pf.tl.select(adata, method="lasso"),
    "`tl.select` gated": pf.tl.select,
    "`tl.select` selection_layer, 1 × 10 epochs": partial(
        pf.tl.select, method="selection_layer", groupby="sex", trials=1, epochs=10
    ),
    "`tl.select` wavelet_cnn, 2 × 10 epochs": partial(
        pf.tl.select, method="wavelet_cnn", repeats=2, epochs=10
    ),
    "`tl.select` swt_cnn, 2 × 10 epochs": partial(pf.tl.select, method="swt_cnn", repeats=2, epochs=10),
    "`tl.signature`": pf.tl.signature,
    "`tl.validate` without LASSO": lambda adata: pf.tl.validate(adata, baselines=[]),
    "`tl.score`": pf.tl.score,
}


def warm(step, adata):
    times = [seconds(lambda: step(adata))]
    while len(times) < 5 and (sum(times) < 5 or (len(times) < 2 and times[0] < 20)):
        times.append(seconds(lambda: step(adata)))
    return min(times)


def growth():
    times = {}
    for size in sorted({size for pair in PAIRS for size in pair}):
        adata = pf.datasets.simulate(size[0], 0, size[1])
        times[size] = {name: warm(step, adata) for name, step in STEPS.items()}
        print(size, times[size], file=sys.stderr)
    titles = [" → ".join(f"{n:,} × {p:,}" for n, p in pair) for pair in PAIRS]
    print("| |", " | ".join(titles), "|\n|" + "---|" * (1 + len(PAIRS)))
    for name in STEPS:
        cells = [f"{times[b][name] / times[a][name]:.1f}× ({times[b][name]:.3g} s)" for a, b in PAIRS]
        print("|", " | ".join([name, *cells]), "|")


def validated(patients, lasso):
    adata = pf.datasets.simulate(patients, 0, 20_000)
    start = time.perf_counter()
    pf.tl.signature(adata)
    pf.tl.validate(adata, baselines=["lasso"] if lasso else [])
    print(f"{patients:,} × 20,000: signature and validation in {time.perf_counter() - start:.0f} s")
    print(pf.get.validation(adata).query("metric == 'c_index' and cohort == 'held-out'").round(4))
    signature = pf.get.signature(adata)
    print("Planted genes in the signature:", adata.var.loc[signature.genes, "planted"].sum())
    del adata
    new = pf.datasets.simulate(3_000, 0, 20_000, rng=1)
    cohort = cohort_of(new)
    c = harrell_c(signature.predict(new).to_numpy()[cohort.rows], cohort.survival)
    print(f"C in 3,000 new patients: {c.value:.4f}", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=["growth", "large"])
    parser.add_argument(
        "--patients", nargs="+", type=int, default=[2_000, 10_000], help="of the large cohorts"
    )
    parser.add_argument("--no-lasso", action="store_true", help="leave LASSO out of the large cohorts")
    parser.add_argument("--child", type=int, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.part == "growth":
        growth()
    elif options.child:
        validated(options.child, lasso=not options.no_lasso)
    else:
        for patients in options.patients:
            _, peak = measure([sys.executable, __file__, *sys.argv[1:], "--child", patients])
            print(f"Peak memory, R included: {peak:.2f} GB", flush=True)
