"""The accuracy panel: eleven tasks on real cohorts."""

from functools import cache

import numpy as np
import pandas as pd
from anndata import AnnData
from common import cohort
from sklearn.model_selection import RepeatedStratifiedKFold

import pancfs as pf
from pancfs.data.units import record_units

PANCREATIC = ("tcga_paad", "icgc_paca_ca", "tcga_paad_lr>icgc_paca_ca", "icgc_paca_ca>tcga_paad_lr")
TASKS = (*PANCREATIC, "tcga_acc", "AML_Bull", "DBCD", "DLBCL", "NSBCD", "chop", "gse1992")
CV = RepeatedStratifiedKFold(n_splits=5, n_repeats=2, random_state=0)
IN_YEARS, IN_MONTHS = ("DBCD", "DLBCL", "chop"), ("NSBCD", "gse1992")


@cache
def load(name):
    """Log values of the patients with follow-up. Of SurvSet's: the numeric columns, gaps at the median."""
    if name.startswith(("tcga", "icgc")):
        adata = cohort(name)
        pf.pp.normalize(adata)
        if name == "tcga_acc":
            adata = adata[:, np.median(adata.X, axis=0) > 1]
        values, obs = adata.to_df(), adata.obs[["time", "event"]]
    else:
        from SurvSet.data import SurvLoader

        table = SurvLoader().load_dataset(ds_name=name)["df"]
        table.index = [f"{name}-{row:04d}" for row in range(len(table))]
        values = table.filter(regex="^num_")
        values = values.fillna(values.median())
        days = 365.25 if name in IN_YEARS else 30.4375 if name in IN_MONTHS else 1
        obs = pd.DataFrame({"time": table["time"] * days, "event": table["event"]})
    followed = (obs["time"] > 0).to_numpy()
    adata = AnnData(values[followed].astype(np.float32), obs=obs[followed])
    record_units(adata, adata.X, "log")
    return adata


def validate(task, seed, **options):
    """One task through ``tl.validate``: its figures by metric, and the size of the signature."""
    train, _, test = task.partition(">")
    adata = load(train).copy()
    if test:  # the folds are not used, so one will do
        rows = np.arange(adata.n_obs)
        options |= {"external": {"test": load(test)}, "cv": [(rows[rows % 5 > 0], rows[rows % 5 == 0])]}
    pf.tl.validate(adata, **{"baselines": [], "cv": CV, "rng": seed, **options})
    figures = pf.get.validation(adata)
    figures = figures[figures["cohort"] == ("test" if test else "held-out")].drop_duplicates("metric")
    return figures.set_index("metric")["estimate"], set(adata.uns["validation"]["genes"]["gene"])
