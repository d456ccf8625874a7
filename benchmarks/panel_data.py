"""The accuracy panels: tasks on real cohorts, and each task's outside evidence."""

from functools import cache

import numpy as np
import pandas as pd
from anndata import AnnData
from common import DATA, cohort
from sklearn.model_selection import RepeatedStratifiedKFold

import pancfs as pf
from pancfs.data.units import record_units

PANCREATIC = ("tcga_paad", "icgc_paca_ca", "tcga_paad_lr>icgc_paca_ca", "icgc_paca_ca>tcga_paad_lr")
FIRST = (*PANCREATIC, "tcga_acc", "AML_Bull", "DBCD", "DLBCL", "NSBCD", "chop", "gse1992")
WIDE = (
    *PANCREATIC,
    *("pdac_pcsi", "tcga_paad>pdac_pcsi", "pdac_pcsi>tcga_paad", "tcga_acc", "bladder_gse1827"),
    *("bladder_imvigor210", "bladder_imvigor210_other", "breast_gse25066", "colorectal_gse17536"),
    *("colorectal_gse24549", "dlbcl_lenz_rchop", "lung_bhattacharjee", "melanoma_liu", "melanoma_icb_pooled"),
    *(f"tcga_{name}" for name in ("blca", "brca", "coadread", "gbm", "kirp", "lgg", "luad", "lusc")),
    *("colorectal_gse24549>colorectal_gse24550", "colorectal_gse24549>colorectal_gse17536"),
    *("lung_bhattacharjee>lung_beer", "breast_gse25066>breast_gse16446", "dlbcl_lenz_chop>dlbcl_lenz_rchop"),
    *("melanoma_icb_pooled>melanoma_liu", "melanoma_liu>melanoma_icb_pooled"),
    "bladder_imvigor210>bladder_imvigor210_other",
)
CV = RepeatedStratifiedKFold(n_splits=5, n_repeats=2, random_state=0)
IN_YEARS, IN_MONTHS = ("DBCD", "DLBCL", "chop"), ("NSBCD", "gse1992")
#: OncoLnc's columns for the cancer that a word in a task's name stands for.
CANCERS = {
    **dict.fromkeys(["paad", "paca", "pdac"], ("PAAD",)),
    **dict.fromkeys(["bladder", "blca"], ("BLCA",)),
    **dict.fromkeys(["breast", "brca"], ("BRCA",)),
    **dict.fromkeys(["colorectal", "coadread"], ("COAD", "READ")),
    **dict.fromkeys(["lung", "luad"], ("LUAD",)),
    **{name: (name.upper(),) for name in ("lusc", "gbm", "kirp", "lgg")},
    "melanoma": ("SKCM",),
}


@cache
def load(name):
    """Log values of the patients with follow-up. Of SurvSet's: the numeric columns, gaps at the median."""
    if (DATA / name).is_dir():
        adata = cohort(name)
        pf.pp.normalize(adata)
        if name == "tcga_acc":
            adata = adata[:, np.median(adata.X, axis=0) > 1]
        values, obs = adata.to_df(), adata.obs.filter(["time", "event", "age", "stage"])
        if name == "melanoma_icb_pooled":
            values -= values.groupby(adata.obs["study"], observed=True).transform("mean")
        values = values.fillna(values.mean())
    else:
        from SurvSet.data import SurvLoader

        table = SurvLoader().load_dataset(ds_name=name)["df"]
        table.index = [f"{name}-{row:04d}" for row in range(len(table))]
        values = table.filter(regex="^num_")
        values = values.fillna(values.median())
        days = 365.25 if name in IN_YEARS else 30.4375 if name in IN_MONTHS else 1
        obs = pd.DataFrame({"time": table["time"] * days, "event": table["event"]})
    followed = (obs["time"] > 0).to_numpy()
    adata = AnnData(values[followed].astype(np.float32), obs=obs[followed].rename(columns={"time": "days"}))
    record_units(adata, adata.X, "log")
    return adata


@cache
def oncolnc():
    return pd.read_csv(DATA / "evidence" / "oncolnc_z.tsv.gz", sep="\t", index_col=0)


def outside_evidence(task):
    """Other cancers, the same cancer unless the task has TCGA's patients, and other pancreatic cohorts."""
    same = list(next((columns for word, columns in CANCERS.items() if word in task), ()))
    sources = {"other cancers": oncolnc().drop(columns=same).mean(axis=1)}
    if same and "tcga" not in task:
        sources["same cancer"] = oncolnc()[same].mean(axis=1)
    if same == ["PAAD"]:
        sources["pdac_prince"] = load("pdac_prince")
        if "icgc" not in task and "pcsi" not in task:
            sources["icgc_paca_ca"] = load("icgc_paca_ca")
    return sources
