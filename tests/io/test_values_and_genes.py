import anndata
import numpy as np
import pandas as pd
import pytest

import pancfs as pf
from pancfs.data.cohort import cohort_of
from pancfs.data.filtering import usable_genes
from pancfs.data.record import Record
from pancfs.data.units import DESCRIPTIONS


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
        ("log", lambda x: np.log2(x / x.sum() * 1e6 + 1)),
        ("log", lambda x: np.log2(x + 1) - 8),
        ("zscore", lambda x: ((x.T - x.T.mean()) / x.T.std()).T),
        ("beta", lambda x: x / (x + 200)),
    ],
)
def test_units_are_found_and_logged(counts, units, convert, caplog):
    with caplog.at_level("INFO", "pancfs"):
        adata = pf.read(convert(counts))
    assert adata.uns["pancfs"]["units"] == units
    assert DESCRIPTIONS[units] in caplog.text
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


@pytest.mark.parametrize("decimals", [2, 3, 4, 15])
def test_logged_counts_are_counts(counts, decimals):
    logs = np.log2(counts + 1).round(decimals)
    adata = pf.read(logs)
    assert adata.uns["pancfs"]["units"] == "counts"
    np.testing.assert_allclose(adata.X + 1, counts.T + 1, rtol=max(10.0**-decimals, 2e-6))
    kept = pf.read(logs, units="log")
    np.testing.assert_allclose(pf.read(kept).X, logs.T, rtol=1e-6)


def test_misleading_ranges_are_a_question(counts):
    rng = np.random.default_rng(0)
    fpkm = pd.DataFrame(rng.lognormal(0.5, 0.8, counts.shape).clip(max=29), counts.index, counts.columns)
    betas = pd.DataFrame(rng.beta(2, 2, (40, 20)), [f"p{n}" for n in range(40)], counts.columns)
    for table, words, units in [
        (np.log2(counts + 1).round(), "rounded logs", "log"),
        (fpkm, "such as FPKM", "linear"),
        (pd.concat([counts, betas]), "40 rows look like methylation", "counts"),
    ]:
        with pytest.raises(pf.InputError, match=f"{words}.*units="):
            pf.read(table)
        assert pf.read(table, units=units).uns["pancfs"]["units"] == units


def test_one_patients_small_fpkm_are_not_scored_as_logs():
    adata = pf.datasets.simulate(60, 0, 300)
    fpkm = pd.DataFrame(
        np.random.default_rng(0).lognormal(1, 0.7, adata.shape), adata.obs_names, adata.var_names
    )
    adata = pf.read(fpkm.T, adata.obs[["time", "event"]], units="linear", time_unit="days")
    signature = pf.get.signature(pf.tl.signature(adata, method="univariate", n_genes=3, copy=True))
    patient = fpkm.iloc[:1, :][signature.genes].T
    with pytest.raises(pf.InputError, match="units="):
        signature.predict(patient)
    for values, units in ((patient, "linear"), (np.log2(patient + 1), "log")):
        risk = signature.predict(pf.read(values, units=units, samples_in="columns"))
        np.testing.assert_allclose(risk, signature.predict(adata)[:1], atol=1e-4)
