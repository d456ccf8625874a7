"""Every public function, as a call from Python, from R and from the shell, with its peers.

The calls are text, so that each runs in a new process that imports only what the call does. They run in
a folder of simulated files (``inputs.py``), with the cohort that ``data`` names loaded as ``x``.
"""

from typing import NamedTuple


class Case(NamedTuple):
    """``name`` starts with the function's. A case that ``keeps`` leaves its ``x`` for later ones."""

    name: str
    python: str
    r: str = ""
    shell: str = ""
    data: str = "counts"
    peers: tuple[str, ...] = ()
    keeps: str = ""


def tl(name, python="", r=None, **more):
    """A function of ``tl`` whose R wrapper has the same name and, unless ``r`` says otherwise, options."""
    function = name.split()[0]
    r = python if r is None else r
    return Case(f"tl.{name}", f"pf.tl.{function}(x, {python})", f"pf_{function}(x{r and ', '}{r})", **more)


def plot(name, data="results", **more):
    draw = f"pf.pl.{name}(x).figure.savefig('plot.png', dpi=300); close()"  # as R does
    return Case(f"pl.{name}", draw, f"plot(x, '{name}')", data=data, **more)


FILES = "expression.tsv --clinical clinical.tsv"
LASSO = ("cv.glmnet", "Coxnet, 10 folds")
GETTERS = {
    "results": (
        "cohort_check",
        "cox",
        "differences",
        "independence",
        "km_scan",
        "programs",
        "ranking",
        "risk_groups",
        "subgroups",
        "signature",
        "stand_ins",
        "validation",
    ),
    "compared": ("deg", "enrich", "key_genes", "table_one"),
}
CASES = [
    Case(
        "read",
        "pf.read('expression.tsv', 'clinical.tsv')",
        "pf_read('expression.tsv', clinical = 'clinical.tsv')",
        data="",
        peers=("fread", "pyarrow.csv", "pandas.read_csv"),
    ),
    Case(
        "datasets.tcga, cached",
        "pf.datasets.tcga('LUAD', hub='file://hub', cache='cache')",
        "pf_tcga('LUAD', hub = 'file://hub', cache = 'cache')",
        data="",
    ),
    Case(
        "datasets.simulate",
        "pf.datasets.simulate(n, 0, p)",
        "pf_simulate(n_tumors = n, n_normals = 0, n_genes = p)",
        data="",
    ),
    Case(
        "datasets.simulate_methylation",
        "pf.datasets.simulate_methylation(x, p)",
        "pf_simulate_methylation(x, n_probes = p)",
    ),
    Case(
        "pp.normalize",
        "pf.pp.normalize(x, copy=True)",
        "pf_normalize(x)",
        peers=("scanpy normalize_total, log1p", "edgeR cpm"),
    ),
    Case(
        "pp.combine",
        "pf.pp.combine({'a': x, 'b': load('other')})",
        "pf_combine(list(a = x, b = load('other')))",
        peers=("anndata.concat",),
    ),
    Case("pp.label_survival", "pf.pp.label_survival(x)", "pf_label_survival(x)"),
    Case(
        "pp.wavelet_denoise",
        "pf.pp.wavelet_denoise(x)",
        "pf_wavelet_denoise(x)",
        peers=("pywt.swt",),
        keeps="smoothed",
    ),
    Case("wavelets.approximation", "pf.wavelets.approximation(x.X)", peers=("pywt.swt",)),
    Case("wavelets.distortion", "pf.wavelets.distortion(x.X, 'bior1.5', range(1, 6))"),
    tl("select gated", peers=LASSO),
    tl("select univariate", "method='univariate'", peers=("coxph.fit in a loop",)),
    tl("select lasso", "method='lasso'", peers=LASSO),
    tl(
        "select univariate, classes",
        "method='univariate', groupby='tissue'",
        data="tissues",
        peers=("limma", "scanpy t-test"),
    ),
    tl(
        "select selection_layer, 2 × 20 epochs",
        "method='selection_layer', groupby='tissue', trials=2, epochs=20",
        data="tissues",
        peers=("Keras, selection layer",),
        keeps="trials",
    ),
    tl(
        "select wavelet_cnn, 2 × 10 epochs",
        "method='wavelet_cnn', groupby='tissue', repeats=2, epochs=10",
        data="tissues",
        peers=("Keras, wavelet CNN",),
    ),
    tl(
        "select swt_cnn, 2 × 10 epochs",
        "method='swt_cnn', groupby='tissue', repeats=2, epochs=10",
        data="tissues",
        peers=("Keras, SWT-CNN",),
    ),
    tl("signature", peers=LASSO, keeps="signed"),
    tl(
        "validate",
        "baselines=['univariate'], covariates=['age'], n_random=10, external=external()",
        "baselines = 'univariate', covariates = 'age', n_random = 10, external = external()",
        data="signed",
        peers=tuple(f"10 × {name}" for name in LASSO),
        keeps="results",
    ),
    Case(
        "tl.evaluate",
        "pf.tl.evaluate(load('other'), 'signature.json', covariates=['age'], n_random=10)",
        "pf_evaluate(load('other'), 'signature.json', covariates = 'age', n_random = 10)",
    ),
    Case(
        "tl.reference_genes, get.reference_genes",
        "pf.tl.reference_genes(x); pf.get.reference_genes(x)",
        "pf_reference_genes(x)",
    ),
    tl("cohort_check", data="results", keeps="results", peers=("scanpy pca",)),
    tl("cox", data="results", keeps="results", peers=("coxph, cox.zph",)),
    tl("km_scan", "min_group=3", data="results", keeps="results", peers=("maxstat in a loop",)),
    Case(
        "tl.score",
        "pf.tl.score(x, 'signature.json')",
        "pf_score(x, 'signature.json')",
        "score signature.json expression.tsv",
    ),
    Case(
        "Signature: load, predict, save",
        "it = pf.Signature.load('signature.json'); it.predict(x); it.save('copy.json', overwrite=True)",
        "it <- pf_load_signature('signature.json'); predict(it, x); pf_save_signature(it, 'copy.json', TRUE)",
    ),
    Case("Recipe.fit", "pf.Recipe(calibrate=False).fit(x)", peers=LASSO),
    tl("rank_genes_groups", data="trials", peers=("scanpy t-test",)),
    tl("table_one", "groupby='tissue'", data="tissues", keeps="compared"),
    tl("deg", data="compared", keeps="compared", peers=("edgeR",)),
    tl("dmp", data="betas", keeps="probes", peers=("limma",)),
    tl("key_genes", "load('probes')", data="compared", keeps="compared"),
    tl("enrich GO", "'deg'", data="compared", keeps="compared", peers=("limma goana",)),
    *(
        Case(
            f"get.{', get.'.join(names)}",
            "; ".join(f"pf.get.{name}(x)" for name in names),
            "; ".join(f"pf_get(x, '{name}')" for name in names if name not in ("differences", "stand_ins")),
            data=data,
        )
        for data, names in {**GETTERS, "probes": ("dmp",)}.items()
    ),
    *map(
        plot, ("ranking", "signature", "validation", "forest", "size_curve", "nulls", "selection_frequency")
    ),
    *map(plot, ("roc", "calibration", "decision_curve", "cox", "cohort_check", "km_genes", "km_scan")),
    *map(plot, ("nomogram", "score_cox", "subgroups", "programs", "heatmap")),
    plot("kaplan_meier", peers=("plot.survfit",)),
    *(plot(name, "compared") for name in ("volcano", "overlap", "enrich")),
    plot("top_counts", "trials"),
    plot("wavelet_decomposition", "smoothed"),
    plot("basis_comparison", "scanned"),
    Case("write_h5ad", "x.write_h5ad('copy.h5ad')", "pf_save_h5ad(x, 'copy.h5ad', TRUE)", data="results"),
    Case(
        "report",
        "pf.report(x, 'report.html', overwrite=True)",
        "pf_report(x, 'report.html', overwrite = TRUE)",
        data="results",
    ),
    Case(
        "run without LASSO",
        "pf.run('expression.tsv', 'clinical.tsv', out='run', baselines=[], overwrite=True)",
        "pf_run('expression.tsv', clinical = 'clinical.tsv', out = 'run', "
        "baselines = character(), overwrite = TRUE)",
        f"run {FILES} --baselines none -o run --force",
        data="",
        peers=tuple(f"10 × {name}" for name in LASSO),
    ),
    Case(
        "select",
        "pf.select('tissues.h5ad', groupby='tissue', out='select', overwrite=True)",
        shell="select tissues.h5ad --groupby tissue -o select --force",
        data="",
    ),
]
#: These take no cohort, so they are timed once.
UNSIZED = [
    Case("demo", "pf.demo('demo', overwrite=True)", shell="demo -o demo --force", data=""),
    Case("check", "pf.check(x)", "pf_check(x)"),
    Case("doctor", "pf.doctor()", "pf_doctor()", "doctor", data=""),
    Case("workers: start 2", "with pf.workers(2): pf.tl.select(x, method='univariate', n_permutations=2)"),
]
