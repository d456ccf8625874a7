import gzip
import os
import subprocess

import anndata
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import pancfs as pf
from pancfs import r
from pancfs._utils.errors import InputError, PancfsWarning, RUnavailableError
from pancfs.results.kinds import Deg

pytestmark = pytest.mark.r
COLUMNS = ["delta_beta", "t", "pvalue", "padj"]

# A stand-in for ChAMP, with the interface and the failures of the real champ.DMP.
STAND_IN = """
probe_table <- function(arraytype) {
  stopifnot("package:ChAMP" %in% search())
  number <- if (arraytype == "EPIC") 0:299 else 0:197
  data.frame(gene = factor(ifelse(number %% 4 == 3, "", paste0("G", number %/% 2))),
             feature = factor(c("TSS200", "Body")), cgi = "island", row.names = sprintf("cg%03d", number))
}
champ.filter <- function(beta, pd, arraytype = "450K") {
  stopifnot(identical(pd$Sample_Name, colnames(beta)))
  list(beta = beta[setdiff(intersect(rownames(beta), rownames(probe_table(arraytype))), "cg020"), ], pd = pd)
}
champ.DMP <- function(beta, pheno, compare.group = NULL, adjPVal = 0.05, adjust.method = "BH",
                      arraytype = "450K") {
  message("start"); print("contrast")
  groups <- unique(pheno)
  if (min(table(pheno)) < 2) stop("a group of one")
  for (g in groups) if (any(rowSums(!is.na(beta[, pheno == g])) == 0)) stop("missing in a whole group")
  design <- stats::model.matrix(~ 0 + pheno)
  contrast <- limma::makeContrasts(contrasts = paste(colnames(design)[2:1], collapse = "-"), levels = design)
  fit <- limma::contrasts.fit(limma::lmFit(beta, design), contrast)
  if (any(fit$sigma < 1e-12)) stop("no sample variance")
  found <- limma::topTable(limma::eBayes(fit), number = Inf, adjust.method = adjust.method, p.value = adjPVal)
  if (!nrow(found)) stop("not one significant CpG")
  probes <- intersect(rownames(found), rownames(probe_table(arraytype)))
  means <- sapply(groups, function(g) rowMeans(beta[probes, pheno == g]))
  colnames(means) <- paste0(groups, "_AVG")
  deltaBeta <- means[, 2] - means[, 1]
  result <- data.frame(found[probes, ], means, deltaBeta, probe_table(arraytype)[probes, ])
  stats::setNames(list(result), paste(groups, collapse = "_to_"))
}
"""


def simulated(shift=0.3, seed=0):
    """12 tumours, then 3 normals. The first 10 probes are higher in tumours."""
    rng = np.random.default_rng(seed)
    x = 0.3 + rng.normal(size=(15, 200)).clip(-3, 3) * rng.uniform(0.01, 0.06, 200)
    x[:12, :10] += shift
    obs = pd.DataFrame({"tissue": ["primary tumor"] * 12 + ["normal"] * 3}, [f"s{i:02}" for i in range(15)])
    return anndata.AnnData(
        x.round(4).astype("f4"), obs, pd.DataFrame(index=[f"cg{i:03}" for i in range(200)])
    )


def awkward():
    adata = simulated()
    adata.X[:, 10], adata.X[:, 11] = np.nan, 0.5
    adata.X[12:, 12], adata.X[:2, 0], adata.X[12:14, 1] = np.nan, np.nan, np.nan
    adata.X[5, 100:130], adata.X[6:11, 13] = np.nan, np.nan
    return adata


@pytest.mark.parametrize("first", ["normal", "tumor"])
def test_real_betas_equal_champs_own_output(data, first):
    folder = data / "tcga_luad_methylation"
    expected = pd.read_csv(folder / "champ_dmp_expected.tsv.gz", sep="\t", index_col=0)
    adata = pf.read(folder / "methylation.tsv.gz", clinical=folder / "clinical.tsv")
    adata = adata[np.argsort((adata.obs["tissue"] != first).to_numpy(), kind="stable")].copy()
    adata.obs_names = [f"s{i:02}" for i in range(adata.n_obs)]
    pf.tl.dmp(adata, groupby="tissue", reference="normal", engine="limma")
    table = pf.get.dmp(adata).loc[expected.index, [*COLUMNS, "mean_reference", "mean_group"]]
    theirs = expected[["logFC", "t", "P.Value", "adj.P.Val", "normal_AVG", "tumor_AVG"]]
    np.testing.assert_allclose(table, theirs, rtol=1e-6, atol=1e-12)
    np.testing.assert_allclose(table["pvalue"], expected["P.Value"], rtol=1e-6)
    assert ((table["padj"] < 0.05).sum(), pf.get.dmp(adata)["significant"].sum()) == (425, 70)


def test_gaps_and_filters_are_counted(tmp_path):
    adata = awkward()
    adata.var_names = [*adata.var_names[:-1], "rs123"]
    adata.var["chrom"] = ["chr1"] * 197 + ["chrX", "Y", "2"]
    adata.var["MASK_general"] = np.arange(200) == 50
    pf.tl.dmp(adata, engine="limma", filter_probes=True, max_missing_probe=0.3)
    adata.write_h5ad(tmp_path / "a.h5ad")
    adata = anndata.read_h5ad(tmp_path / "a.h5ad")
    assert list(adata.uns["dmp"]["flow"]["dropped"]) == [1, 1, 1, 1, 1, 1, 2, 1]
    table = pf.get.dmp(adata)
    assert set(table.index[table["significant"]]) == set(adata.var_names[:10]) and len(table) == 192
    assert adata.uns["dmp"]["params"]["engine"] == "limma"


@settings(max_examples=8)
@given(st.integers(0, 1000))
def test_the_other_reference_flips_the_sign_alone(seed):
    adata, rng = simulated(seed=seed), np.random.default_rng(seed)
    other = adata[rng.permutation(15)][:, rng.permutation(200)]
    one = pf.get.dmp(pf.tl.dmp(adata, engine="limma", copy=True))
    two = pf.get.dmp(pf.tl.dmp(other, engine="limma", reference="primary tumor", copy=True))
    np.testing.assert_allclose(one[COLUMNS], two.loc[one.index, COLUMNS] * [-1, -1, 1, 1], atol=1e-9)


MANIFEST = """Illumina, Inc.,,,,,
[Heading],,,,,
Descriptor File Name,Example.bpm,,,,
Assay Format,Infinium 2,,,,
Loci Count ,3,,,,
[Assay],,,,,
IlmnID,Name,AddressA_ID,CHR,UCSC_RefGene_Name,UCSC_RefGene_Group
cg000,cg000,1234,1,A;A;B,Body;TSS200;Body
cg001,cg001,1235,1,,
cg002,cg002,1236,1,C,5'UTR
[Controls],,,,,
21630339,STAINING,-99,DNP(20K),,
"""
PROBE_MAP = "#id\tgene\tchrom\tchromStart\ncg000\tA,B\tchr1\t5\ncg001\t.\tchr1\t6\ncg002\tC\tchr1\t7\n"
LONG = "probe,gene,feature\ncg000,A,TSS200\ncg000,B,Body\ncg001,NA,NA\ncg002,C,1stExon\n"
R_TABLE = '"gene" "feature"\n"cg000" "A;B" "TSS200;Body"\n"cg001" "" "IGR"\n"cg002" "C" "TSS1500"\n'


@pytest.mark.parametrize("text", [MANIFEST, PROBE_MAP, LONG, R_TABLE], ids=["Illumina", "Xena", "long", "R"])
def test_annotation_files(tmp_path, text):
    (tmp_path / "probes.gz").write_bytes(gzip.compress(text.encode()))
    methylation = pf.tl.dmp(simulated(), engine="limma", annotation=tmp_path / "probes.gz", copy=True)
    expression = anndata.AnnData(var=pd.DataFrame(index=list("ABCD")))
    degs = pd.DataFrame({"log2fc": 2.0, "padj": 0.01, "significant": True}, expression.var_names)
    Deg(params={}, table=degs, flow=pd.DataFrame()).store(expression, "deg")
    pf.tl.key_genes(expression, methylation)
    assert list(pf.get.key_genes(expression)["n_dmps"].items()) == [("A", 1), ("B", 1), ("C", 1)]
    if text == PROBE_MAP:
        with pytest.raises(InputError, match="region"):
            pf.tl.key_genes(expression, methylation, promoter_only=True)
    else:
        pf.tl.key_genes(expression, methylation, promoter_only=True)
        assert list(expression.var["key_gene"]) == [True, False, True, False]


def test_bad_input():
    adata = simulated()
    for options, message in [
        ({"array": "27K"}, "450K, EPIC"),
        ({"min_delta_beta": 20}, "min_delta_beta"),
        ({"annotation": pd.DataFrame({"probe": ["cg000"]})}, "no column 'gene'"),
        ({"annotation": pd.DataFrame({"probe": ["x"], "gene": ["A"]})}, "not the data's"),
    ]:
        with pytest.raises(InputError, match=message):
            pf.tl.dmp(adata, **options)
    for x, message in [
        (adata.X * 10 - 3, "M-values"),
        (adata.X * 0, "200 constant"),
        (adata.X * np.nan, "200 missing"),
    ]:
        with pytest.raises(InputError, match=message):
            pf.tl.dmp(anndata.AnnData(x, adata.obs, adata.var))
    if not r.has("ChAMP"):
        with pytest.raises(RUnavailableError, match="BiocManager"):
            pf.tl.dmp(adata, engine="ChAMP")


class TestWithAStandInForChamp:
    @pytest.fixture(scope="class", autouse=True)
    @classmethod
    def _installed(cls, tmp_path_factory):
        source, library = tmp_path_factory.mktemp("source") / "ChAMP", tmp_path_factory.mktemp("library")
        (source / "R").mkdir(parents=True)
        (source / "R" / "champ.R").write_text(STAND_IN)
        (source / "NAMESPACE").write_text("export(champ.DMP, champ.filter)\n")
        (source / "DESCRIPTION").write_text("Package: ChAMP\nVersion: 0.0.1\nTitle: Stand-in\nLicense: MIT\n")
        command = ["R", "CMD", "INSTALL", "--no-test-load", "--no-byte-compile", "-l", library, source]
        subprocess.run(command, check=True, capture_output=True)
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("R_LIBS", str(library), prepend=os.pathsep)
            r.stop()
            yield
        r.stop()

    def test_champ_runs_when_installed_and_agrees_with_limma(self):
        adata = awkward()
        pf.tl.dmp(adata, max_missing_probe=0.3)
        pf.tl.dmp(adata, max_missing_probe=0.3, engine="limma", key_added="limma")
        table, params = pf.get.dmp(adata), adata.uns["dmp"]["params"]
        assert (params["engine"], params["version"]) == ("ChAMP", "0.0.1")
        np.testing.assert_allclose(
            table[COLUMNS], pf.get.dmp(adata, "limma").loc[table.index, COLUMNS], atol=1e-5
        )
        assert table.loc["cg000", "delta_beta"] > 0.2
        assert table.loc[["cg002", "cg003"], ["gene", "feature"]].to_numpy().tolist() == [
            ["G1", "TSS200"],
            ["", "Body"],
        ]
        assert adata.uns["dmp"]["flow"].iloc[-1].tolist()[1:] == [
            "absent from ChAMP's 450K annotation",
            2,
            194,
        ]

    def test_no_hit_epic_and_champs_filter(self):
        adata = simulated(shift=0)
        pf.tl.dmp(adata, array="EPIC", filter_probes=True)
        table = pf.get.dmp(adata)
        assert set(adata.var_names) - set(table.index) == {"cg020"} and not table["significant"].any()

    def test_the_wrong_array_is_noticed(self):
        adata = simulated()
        adata.var_names = [f"cg{i}" for i in range(100, 300)]
        with pytest.warns(PancfsWarning, match="only 49%"):
            pf.tl.dmp(adata, engine="ChAMP")

    @pytest.mark.parametrize("first", [100, 5000])
    @pytest.mark.parametrize("filter_probes", [False, True])
    def test_limma_takes_over_probes_that_champ_lacks(self, first, filter_probes):
        adata = simulated()
        adata.var_names = [f"cg{i}" for i in range(first, first + 200)]
        pf.tl.dmp(adata, engine="limma", key_added="limma", filter_probes=filter_probes)
        pf.tl.dmp(adata, filter_probes=filter_probes)
        assert adata.uns["dmp"]["params"]["engine"] == "limma"
        pd.testing.assert_frame_equal(pf.get.dmp(adata), pf.get.dmp(adata, "limma"))
