import anndata
import numpy as np
import pandas as pd
import pytest

import pancfs as pf
from pancfs._utils.errors import InputError
from pancfs.results.kinds import Deg, Dmp


@pytest.fixture
def results():
    degs = pd.DataFrame(
        {"log2fc": [3, -2, 2, 2, 0.1], "padj": 1e-4, "significant": [True] * 4 + [False]},
        ["PLA2G16", "HLA.DRB1", "MET", "KRT19", "ACTB"],
    )
    dmps = pd.DataFrame(
        {
            "gene": ["PLAAT3", "PLAAT3;ACTB", "HLA-DRB1;OTHER", "MET", ""],
            "feature": ["TSS200", "Body;TSS1500", "Body;TSS200", "TSS200", "IGR"],
            "delta_beta": [0.3, -0.5, 0.4, 0.1, 0.3],
            "significant": [True, True, True, False, True],
        },
        [f"cg{i}" for i in range(5)],
    )
    expression, methylation = anndata.AnnData(var=degs[[]]), anndata.AnnData(var=dmps[[]])
    Deg(params={}, table=degs, flow=pd.DataFrame()).store(expression, "deg")
    Dmp(params={"engine": "limma"}, table=dmps, flow=pd.DataFrame()).store(methylation, "dmp")
    return expression, methylation


def test_key_genes_and_their_counts(results, tmp_path):
    pf.tl.key_genes(*results)
    results[0].write_h5ad(tmp_path / "a.h5ad")
    adata = anndata.read_h5ad(tmp_path / "a.h5ad")
    assert list(adata.var["key_gene"]) == [True, True, False, False, False]
    assert list(adata.uns["key_genes"]["counts"]["count"]) == [5, 4, 5, 4, 3, 4, 3, 2]
    assert pf.get.key_genes(adata).loc["PLA2G16"].tolist()[2:] == ["cg1", -0.5, 2]
    texts = [text.get_text() for text in pf.pl.overlap(adata).texts]
    assert texts[:5] == ["DEGs\n4", "2", "Genes with a DMP\n3", "1", "2\nkey genes"]
    pf.tl.key_genes(*results, promoter_only=True)
    assert list(pf.get.key_genes(results[0]).index) == ["PLA2G16"]


def test_without_methylation_they_are_the_degs(results):
    adata = pf.tl.key_genes(results[0], copy=True)
    assert list(adata.var["key_gene"]) == [True] * 4 + [False] and "key_gene" not in results[0].var
    with pytest.raises(InputError, match="without methylation"):
        pf.pl.overlap(adata)


def test_nothing_left_gives_the_counts(results):
    dmps = results[1].uns["dmp"]["table"]
    dmps["gene"] = "ENSG00000105976"
    with pytest.raises(InputError, match=r"4 DEGs; 5 probes tested; 4 DMPs.*name genes alike"):
        pf.tl.key_genes(*results)
    dmps["significant"] = False
    with pytest.raises(InputError, match="0 DMPs"):
        pf.tl.key_genes(*results)
    del dmps["gene"]
    with pytest.raises(InputError, match="annotation="):
        pf.tl.key_genes(*results)


@pytest.mark.r
def test_planted_genes_pass_both_filters():
    adata = pf.datasets.simulate(n_tumors=30, n_normals=6, n_genes=400, n_planted=10)
    methylation = pf.datasets.simulate_methylation(adata, n_probes=1500)
    pf.tl.deg(adata)
    pf.tl.dmp(methylation, engine="limma")
    pf.tl.key_genes(adata, methylation)
    found, truth = adata.var["key_gene"], adata.var["true_deg"] & adata.var["true_dmp"]
    assert found[adata.var["planted"]].mean() >= 0.8 and truth[found].mean() >= 0.9
    for each, table, effect in (
        (adata, pf.get.deg(adata), "log2fc"),
        (methylation, pf.get.dmp(methylation), "delta_beta"),
    ):
        higher = table[table["significant"] & (table[effect] > 0)]
        drawn = pf.pl.volcano(each).lines[2].get_xydata()
        np.testing.assert_allclose(drawn, np.column_stack([higher[effect], -np.log10(higher["padj"])]))
