"""The other tools for each job. Only ``call`` is timed, warm, on data that ``setup`` has put in memory."""

from typing import NamedTuple


class Peer(NamedTuple):
    """A loop over genes runs on the first 1,000 or 2,000, and ``scale`` brings its time up to all of them."""

    language: str
    package: str
    setup: str
    call: str
    data: str = "counts"
    scale: str = "1"


LOGS = "v <- edgeR::cpm(as.matrix(x), log = TRUE); s <- x$samples; y <- survival::Surv(s$time, s$event)"
DESIGN = "v <- as.matrix(x); design <- model.matrix(~ x$samples$tissue)"
LOGGED = "pf.pp.normalize(x)"
KERAS = f"{LOGGED}; import keras_peers as k; codes = x.obs['tissue'].cat.codes.to_numpy()"
COXNET = """
from sklearn.model_selection import KFold
from sksurv.linear_model import CoxnetSurvivalAnalysis as Coxnet
from sksurv.util import Surv
pf.pp.normalize(x); v = x.X.astype(float); y = Surv.from_arrays(x.obs['event'] > 0, x.obs['time'])
def tuned():
    alphas = Coxnet(l1_ratio=1, normalize=True).fit(v, y).alphas_
    for train, _ in KFold(10).split(v):
        Coxnet(l1_ratio=1, normalize=True, alphas=alphas).fit(v[train], y[train])
"""
PEERS = {
    "fread": Peer(
        "r", "data.table", "data.table::setDTthreads(0)", "data.table::fread('expression.tsv')", ""
    ),
    "pyarrow.csv": Peer(
        "python",
        "pyarrow",
        "import pyarrow.csv as c",
        "c.read_csv('expression.tsv', parse_options=c.ParseOptions(delimiter='\\t')).to_pandas()",
        "",
    ),
    "pandas.read_csv": Peer(
        "python", "pandas", "import pandas", "pandas.read_csv('expression.tsv', sep='\\t', index_col=0)", ""
    ),
    "scanpy normalize_total, log1p": Peer(
        "python",
        "scanpy",
        "import scanpy as sc",
        "sc.pp.log1p(sc.pp.normalize_total(x, target_sum=1e6, copy=True), base=2)",
    ),
    "edgeR cpm": Peer("r", "edgeR", "v <- as.matrix(x)", "edgeR::cpm(v, log = TRUE)"),
    "anndata.concat": Peer("python", "anndata", "import anndata", "anndata.concat([x, load('other')])"),
    "pywt.swt": Peer("python", "pywavelets", "import pywt", "pywt.swt(x.X, 'bior1.5', 2)"),
    "cv.glmnet": Peer(
        "r",
        "glmnet",
        f"{LOGS}; v <- t(v); loadNamespace('glmnet')",
        "glmnet::cv.glmnet(v, y, family = 'cox')",
    ),
    "Coxnet, 10 folds": Peer("python", "scikit-survival", COXNET, "tuned()"),
    "coxph.fit in a loop": Peer(
        "r",
        "survival",
        f"{LOGS}; control <- survival::coxph.control()",
        "for (g in 1:1000) "
        "survival::coxph.fit(cbind(v[g, ]), y, NULL, NULL, NULL, control, NULL, 'efron', NULL, FALSE)",
        scale="p / 1000",
    ),
    "maxstat in a loop": Peer(
        "r",
        "maxstat",
        LOGS,
        "for (g in 1:1000) maxstat::maxstat.test(survival::Surv(time, event) ~ v, "
        "data.frame(s[c('time', 'event')], v = v[g, ]), smethod = 'LogRank', pmethod = 'Lau92')",
        scale="p / 1000",
    ),
    "coxph, cox.zph": Peer(
        "r",
        "survival",
        LOGS,
        "for (g in c(as.list(1:10), list(1:10))) "
        "try(survival::cox.zph(survival::coxph(y ~ t(v[g, , drop = FALSE]))))",
    ),
    "limma": Peer(
        "r", "limma", DESIGN, "limma::topTable(limma::eBayes(limma::lmFit(v, design)), 2, Inf)", "betas"
    ),
    "edgeR": Peer(
        "r",
        "edgeR",
        f"{DESIGN}; library(edgeR)",
        "y <- DGEList(v[1:2000, ]); y <- calcNormFactors(y[filterByExpr(y, design), ]); "
        "glmQLFTest(glmQLFit(estimateDisp(y, design, tagwise = FALSE), design))",
        "tissues",
        "p / 2000",
    ),
    "limma goana": Peer(
        "r",
        "limma",
        "ids <- unlist(AnnotationDbi::mget(rownames(x), org.Hs.eg.db::org.Hs.egSYMBOL2EG))",
        "limma::goana(ids[1:2000], ids)",
    ),
    "scanpy t-test": Peer(
        "python",
        "scanpy",
        f"{LOGGED}; import scanpy as sc",
        "sc.tl.rank_genes_groups(x, 'tissue', method='t-test')",
        "tissues",
    ),
    "scanpy pca": Peer(
        "python",
        "scanpy",
        f"{LOGGED}; import scanpy as sc",
        "sc.pp.pca(x[:, x.X.std(axis=0).argsort()[-2000:]].copy(), 10)",
    ),
    "plot.survfit": Peer(
        "r",
        "survival",
        LOGS,
        "png('plot.png', 1500, 1200, res = 300); "
        "plot(survival::survfit(y ~ s$sex), conf.int = TRUE); dev.off()",
    ),
    "Keras, selection layer": Peer(
        "python", "keras", KERAS, "k.selection_layer(x.X / 20, codes, 20)", "tissues", "2"
    ),
    "Keras, wavelet CNN": Peer(
        "python",
        "keras",
        f"{KERAS}; some = k.training_part(codes)",
        "k.cnn(x.X[some], codes[some], 2, 8, 10)",
        "tissues",
        "2",
    ),
    "Keras, SWT-CNN": Peer(
        "python",
        "keras",
        f"{KERAS}; some = k.training_part(codes)",
        "k.cnn(x.X[some], codes[some], 1, 64, 10)",
        "tissues",
        "2",
    ),
}
