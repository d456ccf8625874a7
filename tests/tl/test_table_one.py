import anndata as ad
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import fisher_exact

import pancfs as pf
from pancfs._utils.errors import InputError, PancfsWarning
from pancfs.omics.association import fisher_test


def patients(size):
    """Simulated clinical columns."""
    rng = np.random.default_rng(0)
    columns = {
        "two": rng.choice(["I/II", "III"], size),
        "three": rng.choice(list("abc"), size),
        "age": rng.integers(40, 80, size),
        "size": np.where(rng.random(size) < 0.1, np.nan, rng.gamma(3, size=size)),
        "smoker": rng.integers(2, size=size),
        "grade": rng.choice(["G1", "G2", "G3", "G4", None], size),
        "os_days": rng.exponential(500, size),
        "slide": [f"slide {i}" for i in range(size)],
        "site": "pancreas",
    }
    return ad.AnnData(obs=pd.DataFrame(columns, [f"S{i}" for i in range(size)]))


@pytest.mark.r
@pytest.mark.parametrize(("size", "groupby"), [(30, "two"), (150, "two"), (30, "three"), (150, "three")])
def test_pvalues_match_r(size, groupby, rscript, tmp_path):
    adata = patients(size)
    adata.obs.to_csv(tmp_path / "d.csv")
    printed = rscript(
        f"""d <- read.csv("d.csv", na.strings = ""); g <- factor(d${groupby})
        ranks <- if (nlevels(g) == 2) wilcox.test else kruskal.test
        cat(format(digits = 15, c(ranks(d$age ~ g)$p.value, ranks(d$size ~ g)$p.value,
          fisher.test(d$smoker, g)$p.value, fisher.test(d$grade, g, workspace = 2e7)$p.value)))"""
    )
    pf.tl.table_one(adata, groupby=groupby, columns=["age", "size", "smoker", "grade"])
    tests = pf.get.table_one(adata).drop_duplicates("variable")
    tolerance = np.where(tests["test"].str.contains("Monte Carlo"), 0.006, 1e-7)
    assert (np.abs(tests["pvalue"] - np.array(printed.split(), float)) < tolerance).all()


@given(st.lists(st.integers(1, 60), min_size=4, max_size=4))
def test_two_by_two_tables_match_scipy(cells):
    counts = np.reshape(cells, (2, 2))
    assert fisher_test(counts)[1] == pytest.approx(fisher_exact(counts).pvalue)


def test_a_large_table_is_sampled_the_same_way_each_time():
    counts = np.random.default_rng(0).poisson(30, (4, 4))
    assert "Monte Carlo" in fisher_test(counts)[0]
    assert fisher_test(counts) == fisher_test(counts[::-1, ::-1])


def test_default_columns_and_a_round_trip(tmp_path):
    adata = patients(40)
    pf.tl.table_one(adata, groupby="two")
    adata.write_h5ad(tmp_path / "a.h5ad")
    table = pf.get.table_one(ad.read_h5ad(tmp_path / "a.h5ad"))
    assert list(table["variable"].unique()) == ["three", "age", "size", "smoker", "grade"]
    assert table.to_numpy().tolist() == pf.get.table_one(adata).to_numpy().tolist()


def test_each_patient_counts_once():
    obs = pd.DataFrame(
        {
            "patient": list("AABCDE"),
            "tissue": ["normal"] + ["tumor"] * 5,
            "arm": ["x", "x", "x", "y", "y", None],
            "age": [99, 50, 60, 70, np.nan, 1],
            "sex": ["f", "f", "m", "m", "m", "f"],
        },
        list("abcdef"),
    )
    table = pf.get.table_one(pf.tl.table_one(ad.AnnData(obs=obs), groupby="arm", copy=True))
    assert table["x (n = 2)"].tolist() == ["55 [52.5, 57.5]", "0", "1 (50%)", "1 (50%)"]
    assert table["y (n = 2)"].tolist() == ["70 [70, 70]", "1", "0 (0%)", "2 (100%)"]
    with pytest.warns(PancfsWarning, match="several groups"):
        pf.tl.table_one(ad.AnnData(obs=obs), groupby="tissue")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"groupby": "nope"}, "no column"),
        ({"groupby": "site"}, "Two or more"),
        ({"groupby": "age"}, "up to 12"),
        ({"groupby": "two", "columns": "slide"}, "not numbers"),
    ],
)
def test_bad_input_is_named(options, message):
    with pytest.raises(InputError, match=message):
        pf.tl.table_one(patients(60), **options)
