"""How many planted twins are found in real cohorts, how often strangers are merged, and how long it takes."""

from collections import Counter

import numpy as np
import pandas as pd
from common import cohort, seconds

import pancfs as pf
from pancfs.data.cohort import cohort_of
from pancfs.data.outcomes import Survival
from pancfs.data.twins import twin_groups

random = np.random.default_rng(0)
real = [cohort_of(cohort(name)) for name in ("tcga_paad", "icgc_paca_ca", "dlbcl_lenz_rchop")]


def panel(x, genes):
    return x[:, random.permutation(x.shape[1])[:genes]]


def merged(x, outcome):
    return twin_groups(x, np.arange(len(x)), outcome)


found, wrong = [], Counter()
for source in real:
    size = len(source)
    for genes in (10, 30, 100, 1000):
        for copied, copies in (("5", np.arange(5)), ("all, 2 each", np.tile(np.arange(size), 2))):
            for noise in (0, 0.5, 1):
                truth = np.r_[np.arange(size), copies]
                x = panel(source.values, genes)[truth]
                x[size:] += noise * x.std(axis=0) * random.standard_normal(x[size:].shape)
                for evidence, outcome in (("profile", None), ("outcome", source.survival[truth])):
                    groups = merged(x, outcome)
                    found.append((evidence, copied, noise, genes, np.mean(groups[size:] == groups[copies])))
                    wrong[evidence, genes] += len(set(zip(groups, truth, strict=True))) - len(set(groups))
table = pd.DataFrame(found, columns=["evidence", "copied", "noise", "genes", "found"])
print(table.pivot_table("found", ["evidence", "copied", "noise"], "genes").round(2))
print(f"Patients put with a stranger in these {len(table)} cohorts: {dict(+wrong)}")

clean = [(panel(c.values, genes), c.survival) for c in real for genes in (10, 30, 100) * 20]
for size in (30, 178, 1000) * 5:
    for genes in (3, 5, 10, 30, 100, 1000):
        adata = pf.datasets.simulate(size, 0, 1000, rng=random)
        months = Survival.of(30 * np.ceil(adata.obs["time"] / 30), adata.obs["event"])
        clean += [(panel(adata.X, genes), months), (random.poisson(0.5, (size, genes)).astype("f4"), months)]
alarms = [x.shape for x, outcome in clean if (merged(x, outcome) != np.arange(len(x))).any()]
print(f"Real panels and simulated cohorts without twins: a merge in {len(alarms)} of {len(clean)}", alarms)

for shape in ((178, 20_000), (178, 485_000), (10_000, 20_000)):
    x = random.random(shape, np.float32)
    outcome = Survival.of(random.integers(1, 3000, len(x)), random.integers(0, 2, len(x)))
    print(shape, f"{seconds(lambda x=x, outcome=outcome: merged(x, outcome)):.3f} s")
