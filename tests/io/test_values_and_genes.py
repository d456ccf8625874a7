import anndata
import numpy as np
import pandas as pd
import pytest

import pancfs as pf
from pancfs.data.cohort import cohort_of
from pancfs.data.filtering import usable_genes
from pancfs.data.record import Record


def dropped(adata):
    return {step.reason: step.dropped for step in Record.of(adata).steps}


@pytest.fixture(scope="module")
def counts():
    return pf.datasets.simulate(20, 0, 300).to_df().T.astype(float)


@pytest.mark.parametrize(
    ("units", "convert"),
    [
        ("counts", lambda x: x),
        ("counts", lambda x: x.add(np.arange(len(x)) % 2 * 0.37, axis=0)),
        ("linear", lambda x: x / x.sum() * 1e6),
        ("log", lambda x: np.log2(x + 1)),
        ("log", lambda x: np.log2(x + 1) - 8),
        ("zscore", lambda x: ((x.T - x.T.mean()) / x.T.std()).T),
        ("beta", lambda x: x / (x + 200)),
    ],
)
def test_units_are_found_and_logged(counts, units, convert, caplog):
    with caplog.at_level("INFO", "pancfs"):
        adata = pf.read(convert(counts))
    assert adata.uns["pancfs"]["units"] == units
    assert "read as" in caplog.text
    pf.pp.normalize(adata)
    assert np.allclose(adata.X, convert(counts).T, atol=1e-5) == (units not in ("counts", "linear"))


def test_unsure_units_are_an_error_that_the_option_settles(counts):
    unsure = np.log2(counts + 1) * 4
    with pytest.raises(pf.InputError, match="log or a linear scale"):
        pf.read(unsure)
    adata = pf.read(unsure, units="linear")
    pf.pp.normalize(adata)
    np.testing.assert_allclose(adata.X, np.log2(unsure.T + 1), rtol=1e-5)
    with pytest.raises(pf.InputError, match="not read counts"):
        pf.read(counts - 50, units="counts")


def test_missing_and_constant_genes_are_counted(values, patients):
    values.iloc[0, :1], values.iloc[1, :6], values.iloc[2], values.iloc[3] = np.nan, np.nan, 5.0, np.nan
    adata = pf.read(values, patients)
    assert dropped(adata) == {"no value in any sample": 1}
    columns, x, steps = usable_genes(cohort_of(adata))
    assert len(columns) == 5
    assert not np.isnan(x).any()
    assert [step.dropped for step in steps] == [1, 1, 0]


def test_lines_that_are_not_genes_go():
    names = ["A", "N_unmapped", "__no_feature", "ENSG00000002586.20_PAR_Y", "", "ENSG00000002586.20"]
    adata = pf.read(pd.DataFrame({"s1": range(1, 7), "s2": range(2, 8), "Length": 9, "Chr": "X"}, names))
    assert adata.to_df().to_dict("list") == {"A": [1, 2], "ENSG00000002586.20": [6, 7]}
    assert sorted(dropped(adata).values()) == [1, 1, 2]


def test_duplicate_symbols_are_summed_or_averaged():
    table = pd.DataFrame({"s1": [1, 2, 4], "s2": [3, 5, 8]}, ["A", "B", "A"])
    assert pf.read(table).to_df().to_dict("list") == {"A": [5, 11], "B": [2, 5]}
    logged = pf.read(table + 0.5)
    assert logged.to_df()["A"].tolist() == [3, 6]
    assert dropped(logged) == {"a further row of the same gene (averaged)": 1}


@pytest.mark.filterwarnings("ignore:Variable names")
def test_layers_follow_the_merge():
    counts = np.array([[1, 2, 4], [3, 5, 8]])
    adata = anndata.AnnData(counts + 0.5, var=pd.DataFrame(index=["A", "B", "A"]), layers={"counts": counts})
    assert pf.read(adata).layers["counts"].tolist() == [[5, 2], [11, 5]]


def test_dates_are_named_and_never_merged():
    table = pd.DataFrame({"s1": [1, 20, 3, 4], "s2": [5, 60, 7, 8]}, ["1-Mar", "1-Mar", "2-Sep", "TP53"])
    for order in (table, table[::-1]):
        with pytest.warns(pf.PancfsWarning, match="into dates: .*2-Sep"):
            adata = pf.read(order)
        assert adata.to_df().loc["s1"].to_dict() == {"1-Mar": 20, "1-Mar (2)": 1, "2-Sep": 3, "TP53": 4}


def test_an_outcome_among_the_genes_is_left_out(values, patients):
    wide = values.T.assign(os_days=patients["os_days"].to_numpy(), os_event=patients["os_event"].to_numpy())
    adata = pf.read(wide, patients)
    assert adata.var_names.tolist() == values.index.tolist()
    assert dropped(adata) == {"a clinical column, not a gene": 2}
