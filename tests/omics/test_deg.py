import anndata
import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import pancfs as pf
from pancfs._utils.errors import InputError

pytestmark = pytest.mark.r
COLUMNS = ["log2fc", "log_cpm", "pvalue", "padj"]
QLF = """
    qlf <- function(y, design) {
      legacy <- if (packageVersion("edgeR") >= "4.0") list(legacy = TRUE)
      glmQLFTest(do.call(glmQLFit, c(list(y, design), legacy)))
    }
    save <- function(test, name) write.csv(topTags(test, n = Inf)$table, name)
"""


def assert_equals_edger(adata, path):
    expected = pd.read_csv(path, index_col=0, keep_default_na=False)[["logFC", "logCPM", "PValue", "FDR"]]
    table = pf.get.deg(adata)
    assert set(table.index) == set(expected.index)
    np.testing.assert_allclose(table.loc[expected.index, COLUMNS], expected, rtol=1e-6, atol=1e-9)
    called = expected.index[(expected["FDR"] < 0.05) & (expected["logFC"].abs() > 1)]
    assert set(table.index[table["significant"]]) == set(called) != set()


def simulated():
    """Six patients' pairs, and one tumour alone. The first 20 genes are 8 times higher in tumours."""
    rng = np.random.default_rng(0)
    obs = pd.DataFrame(
        {
            "tissue": ["tumor", "normal"] * 6 + ["tumor"],
            "patient": [f"p{i // 2}" for i in range(13)],
            "RIN (1-10)": rng.uniform(5, 9, 13),
            "sex": list("ffffffmmmmmmm"),
        },
        [f"s{i:02}" for i in range(13)],
    )
    mean = rng.lognormal(4, 2, 200) * np.where(np.outer(obs["tissue"] == "tumor", np.arange(200) < 20), 8, 1)
    genes = ["NA", "HLA-DRB1", "HLA.DRB1", "5S_rRNA", "A1BG|1", *(f"g{i}" for i in range(195))]
    return anndata.AnnData(
        rng.negative_binomial(10, 10 / (10 + mean)).astype("f4"), obs, pd.DataFrame(index=genes)
    )


def test_real_counts_equal_a_direct_script(data, rscript, tmp_path):
    folder = data / "gse130688"
    rscript(f"""
        library(edgeR); {QLF}
        d <- read.delim("{folder}/expression.tsv.gz", row.names = 1)
        samples <- read.delim("{folder}/clinical.tsv")
        y <- DGEList(d[samples$sample], group = samples$tissue)
        y <- calcNormFactors(y[filterByExpr(y), , keep.lib.sizes = FALSE])
        design <- model.matrix(~ tissue, samples)
        save(qlf(estimateDisp(y, design), design), "expected.csv")
    """)
    adata = pf.read(folder / "expression.tsv.gz", clinical=folder / "clinical.tsv")
    pf.pp.normalize(adata)
    pf.tl.deg(adata, groupby="tissue", reference="normal")
    assert_equals_edger(adata, tmp_path / "expected.csv")
    assert list(np.sign(pf.get.deg(adata).loc[["LAMC2", "S100P", "PRSS1"], "log2fc"])) == [1, 1, -1]


def test_pairs_covariates_and_other_tests_equal_a_direct_script(rscript, tmp_path):
    adata = simulated()
    adata.to_df().T.to_csv(tmp_path / "counts.csv")
    adata.obs.set_axis(["tissue", "patient", "rin", "sex"], axis=1).to_csv(tmp_path / "samples.csv")
    rscript(f"""
        library(edgeR); {QLF}
        d <- read.csv("counts.csv", row.names = 1, na.strings = ""); samples <- read.csv("samples.csv")
        prepare <- function(rows, formula) {{
          y <- DGEList(d[rows], group = samples$tissue[rows])
          y <- calcNormFactors(y[filterByExpr(y), , keep.lib.sizes = FALSE])
          estimateDisp(y, model.matrix(formula, samples[rows, ]))
        }}
        y <- prepare(1:12, ~ patient + rin + tissue); save(qlf(y, y$design), "paired.csv")
        y <- prepare(1:13, ~ sex + tissue); save(glmLRT(glmFit(y, y$design)), "lrt.csv")
        save(exactTest(prepare(1:13, ~ tissue)), "exact.csv")
    """)
    pf.tl.deg(adata, pair_key="patient", covariates=["sex", "RIN (1-10)"])
    adata.write_h5ad(tmp_path / "a.h5ad")
    assert_equals_edger(anndata.read_h5ad(tmp_path / "a.h5ad"), tmp_path / "paired.csv")
    assert adata.uns["deg"]["flow"].iloc[0].tolist()[2:] == [1, 12]
    pf.tl.deg(adata, covariates="sex", test="lrt")
    assert_equals_edger(adata, tmp_path / "lrt.csv")
    adata.X = sparse.csr_matrix(adata.X)
    assert_equals_edger(pf.tl.deg(adata[::-1, ::-1], test="exact", copy=True), tmp_path / "exact.csv")


def test_a_third_group_a_mask_and_gaps_are_counted():
    adata = simulated()
    adata.obs.loc["s12", "tissue"] = "metastasis"
    adata.X[0, 7] = np.nan
    pf.tl.deg(adata, reference="tumor", group="normal", mask_var=np.arange(200) < 20)
    table, flow = pf.get.deg(adata), adata.uns["deg"]["flow"]
    assert list(flow["dropped"][:3]) == [1, 180, 1] and flow["remaining"].iloc[-1] == len(table)
    assert table["log2fc"].median() == pytest.approx(-3, abs=0.4)  # scaled on all genes, not on the mask


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda x: np.log2(x + 1), r"log-scale.*2 \*\* x - 1"),
        (lambda x: x / x.sum(axis=1, keepdims=True) * 1e6, "linear.*raw counts"),
        (lambda x: x * (np.arange(13) > 0)[:, None], "no reads: s00"),
        (lambda x: x % 2 * (np.arange(200) < 10), "enough reads"),
    ],
)
def test_values_that_edger_cannot_use(change, message):
    adata = simulated()
    adata.X = change(adata.X)
    with pytest.raises(InputError, match=message):
        pf.tl.deg(adata)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"covariates": "tissue"}, "confounded"),
        ({"groupby": "sex", "reference": "f", "pair_key": "patient"}, "Each group needs 2"),
        ({"reference": "healthy"}, "not among the classes"),
        ({"group": "normal"}, "other than"),
        ({"test": "exact", "pair_key": "patient"}, "exact test"),
        ({"alpha": 5}, "alpha"),
    ],
)
def test_bad_options(options, message):
    with pytest.raises(InputError, match=message):
        pf.tl.deg(simulated(), **options)
