import anndata as ad
import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.stats import false_discovery_control

import pancfs as pf
from pancfs._utils.errors import InputError, PancfsWarning


@pytest.fixture
def adata():
    """Simulated: CXCL8 is harmful, GOOD is protective and FLAT is constant."""
    rng = np.random.default_rng(0)
    x = rng.normal(6, 1, (90, 200))
    x[:, 2] = 3
    time = np.ceil(rng.exponential(600 * np.exp(x[:, 1] - x[:, 0])))
    obs = pd.DataFrame({"time": time, "event": rng.random(90) < 0.8}, [f"S{i}" for i in range(90)])
    return ad.AnnData(x, obs, pd.DataFrame(index=["CXCL8", "GOOD", "FLAT", *(f"G{i}" for i in range(197))]))


def test_the_whole_genome_puts_planted_genes_first(adata):
    pf.tl.km_scan(adata)
    table = pf.get.km_scan(adata)
    assert table["direction"][:2].to_dict() == {"CXCL8": 1, "GOOD": -1}
    assert list(table.columns[:2]) == ["pvalue", "padj"]
    np.testing.assert_allclose(table["padj"], false_discovery_control(table["pvalue"]))
    assert ((table["cutoff"].to_numpy() >= adata[:, table.index].X).sum(axis=0) == table["n_low"]).all()
    assert adata.uns["km_scan"]["untestable"] == ["FLAT"]


def test_a_list_stands_beside_random_genes_and_survives_a_file(adata, tmp_path):
    genome = pf.get.km_scan(pf.tl.km_scan(adata, copy=True))
    with pytest.warns(PancfsWarning, match="NOPE|FLAT") as caught:
        pf.tl.km_scan(adata, ["il8", "GOOD", "GOOD", "NOPE", "FLAT"])
    assert len(caught) == 2
    adata.write_h5ad(tmp_path / "a.h5ad")
    back = ad.read_h5ad(tmp_path / "a.h5ad")
    result, others = back.uns["km_scan"], genome[2:][["pvalue_uncorrected", "pvalue"]]
    assert (list(result["absent"]), list(result["untestable"])) == (["NOPE"], ["FLAT"])
    np.testing.assert_allclose(result["rates"], [[2, 1, 1], [197, *(others < 0.05).mean()]])
    pd.testing.assert_frame_equal(pf.get.km_scan(back).drop(columns="padj"), genome[:2].drop(columns="padj"))
    assert len(pf.pl.km_scan(back).axes) == 2


def test_known_markers_of_pancreatic_cancer(data):
    cohort = pf.read(data / "tcga_paad/expression.tsv.gz", clinical=data / "tcga_paad/clinical.tsv")
    pf.tl.km_scan(cohort, ["MET", "KRT19"])
    assert pf.get.km_scan(cohort).eval("padj < 0.05 and direction == 1").all()
    random = cohort.uns["km_scan"]["rates"].loc["random"]
    assert random["corrected"] < 0.2 < 0.5 < random["uncorrected"]


def test_order_and_storage_change_nothing(adata):
    turned = adata[::-1, ::-1].copy()
    turned.X = sparse.csr_matrix(turned.X)
    first, second = (pf.tl.km_scan(a, "G5", n_random=30, copy=True).uns["km_scan"] for a in (adata, turned))
    assert first["table"].equals(second["table"])
    assert first["rates"].equals(second["rates"])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"genes": ["NOPE"]}, "None of these"),
        ({"genes": []}, "empty"),
        ({"genes": "FLAT"}, "no cut-off"),
        ({"min_group": 46}, "Lower min_group"),
        ({"min_group": 0}, "whole number"),
    ],
)
def test_bad_input_is_named(adata, options, message):
    with pytest.raises(InputError, match=message):
        pf.tl.km_scan(adata, **options)


def test_panels_show_the_corrected_p_and_the_numbers_at_risk(adata, tmp_path):
    adata.X[:5, 0] = np.nan
    pf.tl.km_scan(adata, "CXCL8", n_random=0)
    (ax,) = pf.pl.km_scan(adata, "IL8", save=tmp_path / "km.png").axes
    row = pf.get.km_scan(adata).loc["CXCL8"]
    assert f"corrected p = {row['pvalue']:.2g}" in ax.get_title()
    high = adata.obs["time"][adata.X[:, 0] > row["cutoff"]]
    texts = [text.get_text() for text in ax.texts]
    assert texts[texts.index("High") + 1 :] == [
        str((high >= 365.25 * year).sum()) for year in ax.get_xticks()
    ]
    assert min(text.get_window_extent().y0 for text in ax.texts) > 0
    with pytest.raises(InputError, match="no result: GOOD"):
        pf.pl.km_scan(adata, "GOOD")
    with pytest.raises(InputError, match="have changed"):
        pf.pl.km_scan(adata[:50])
