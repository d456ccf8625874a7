"""The main job on real cohorts, with no option beyond the files; and the README's picture."""

import argparse
import sys
from pathlib import Path

import anndata
import matplotlib.pyplot as plt
from common import files, measure

import pancfs as pf

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("out", type=Path, help="a folder for the results")
out = parser.parse_args().out
for name, options in {
    "tcga_paad_lr": ["--external", *files("icgc_paca_ca")],
    "tcga_paad": [],
    "tcga_acc": [],
}.items():
    expression, clinical = files(name)
    command = [sys.executable, "-m", "pancfs", "run", expression, "--clinical", clinical, *options]
    print("{}: {:.0f} s, {:.2f} GB\n".format(name, *measure([*command, "-o", out / name])), flush=True)

adata = anndata.read_h5ad(out / "tcga_paad_lr" / "results.h5ad")
figure, (left, right) = plt.subplots(1, 2, figsize=(10, 4.2), layout="constrained")
for ax in (left, right):
    ax.spines[["top", "right"]].set_visible(False)
pf.pl.kaplan_meier(adata, cohort="icgc_paca_ca", ax=left)
pf.pl.validation(adata, ax=right)
figure.savefig(out / "result.png", dpi=110)
