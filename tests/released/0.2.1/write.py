"""How the h5ad files beside this script were written, by pancfs 0.2.1 (121fe1e), from simulated data."""

import lzma
import tempfile
from pathlib import Path

import anndata

import pancfs as pf

assert pf.__version__ == "0.2.1"
simulate = pf.datasets.simulate


def keep(name, folder):
    """Only compressed, to keep the repository small."""
    Path(f"{name}.h5ad.xz").write_bytes(lzma.compress((folder / "results.h5ad").read_bytes()))


with tempfile.TemporaryDirectory() as scratch:
    out = Path(scratch)
    pf.run(
        simulate(70, 4, 60, 8),
        external={"second": simulate(50, 0, 60, 8, rng=1)},
        covariates=["age", "stage"],
        n_random=10,
        out=out / "survival",
    )
    pf.run(
        simulate(50, 0, 60, 8), pool={"second": simulate(50, 0, 60, 8, rng=1)}, n_random=0, out=out / "pooled"
    )
    pf.select(simulate(20, 12, 60, 8), groupby="tissue", reference="normal", out=out / "classes")
    counts = simulate(80, 8, 200, 8)
    pf.run(
        counts,
        methylation=pf.datasets.simulate_methylation(counts, 600),
        method="wavelet_cnn",
        repeats=2,
        epochs=5,
        horizon=600,
        baselines=["lasso"],
        gene_sets=[{"planted": counts.var_names[counts.var["planted"] | (counts.var["module"] < 6)]}],
        n_random=0,
        out=out / "wavelet",
    )
    steps = anndata.read_h5ad(out / "survival" / "results.h5ad")
    pf.tl.score(steps)
    pf.tl.km_scan(steps, pf.get.signature(steps).genes[:3])
    pf.pp.label_survival(steps)
    pf.tl.table_one(steps, groupby="prognosis", columns=["age", "sex"])
    pf.pp.normalize(steps)
    pf.pp.wavelet_denoise(steps)
    pf.tl.rank_genes_groups(steps)
    (out / "steps").mkdir()
    steps.write_h5ad(out / "steps" / "results.h5ad")
    for name in ("survival", "pooled", "classes", "wavelet", "steps"):
        keep(name, out / name)
