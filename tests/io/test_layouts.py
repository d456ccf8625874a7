import numpy as np
import pandas as pd
import pytest

import pancfs as pf


def assert_holds(adata, values, patients):
    pd.testing.assert_frame_equal(
        adata.to_df().T,
        values.astype("float32"),
        check_names=False,
        check_index_type=False,
        check_column_type=False,
    )
    assert adata.obs["time"].tolist() == patients["os_days"].tolist()
    assert adata.obs["event"].tolist() == patients["os_event"].tolist()
    assert adata.obs["age"].tolist() == patients["age"].tolist()


@pytest.fixture
def wide(values, patients):
    return patients.set_index("sample").assign(stage=["1", "2a", "3"] * 4).join(values.T)


@pytest.mark.parametrize("turned", [False, True])
@pytest.mark.parametrize("name", ["one.tsv", "one.xlsx"])
def test_one_table(wide, values, patients, turned, name, tmp_path):
    table, path = wide.T if turned else wide, tmp_path / name
    table.to_excel(path) if name.endswith("xlsx") else table.to_csv(path, sep="\t")
    for adata in (pf.read(path), pf.read(path, path), pf.read(table)):
        assert_holds(adata, values, patients)
        assert adata.obs["stage"].tolist() == wide["stage"].tolist()


def test_an_outcome_is_no_gene_beside_a_clinical_table(values, patients):
    table = values.T.assign(futime=np.arange(12.0)[::-1], fustat=[0, 1] * 6)
    assert_holds(pf.read(table, patients), values, patients)


def test_doubtful_columns_are_settled_by_genes(wide, values, patients):
    wide.insert(2, "cluster", ["4ER+", "3", "7"] * 4)
    wide.insert(3, "NPI", np.arange(12) / 2)
    with pytest.raises(pf.InputError, match=r"mixes clinical .*cluster, NPI.*genes="):
        pf.read(wide)
    assert_holds(pf.read(wide, are_genes="none"), values, patients)
    assert "NPI" in pf.read(wide, are_genes="NPI").var_names


def test_genes_with_clinical_names_stay(values):
    values.index = ["EFS", "T", "OS9", "AGER", "BMI1", "time", "DSS1", "TIMELESS"]
    assert pf.read(values).var_names.equals(values.index)


def test_one_workbook(values, patients, tmp_path):
    path = tmp_path / "book.xlsx"
    with pd.ExcelWriter(path) as book:
        patients.to_excel(book, sheet_name="patients", index=False)
        values.to_excel(book, sheet_name="logs")
    assert_holds(pf.read(path), values, patients)
    assert_holds(pf.read(path, path), values, patients)
    with pd.ExcelWriter(path, engine="openpyxl", mode="a") as book:
        (values + 1).to_excel(book, sheet_name="shifted")
    with pytest.raises(pf.InputError, match=r"logs, shifted.*sheet="):
        pf.read(path)
    with pytest.raises(pf.InputError, match="no sheet 'other'"):
        pf.read(path, sheet="other")
    assert_holds(pf.read(path, sheet="shifted"), values + 1, patients)
    assert_holds(pf.read(path, patients, sheet="logs"), values, patients)


@pytest.mark.parametrize("names", [("gene", "sample", "value"), ("Symbol", "Patient ID", "log2 level")])
def test_long_table(values, patients, names, tmp_path):
    long = values.reset_index().melt("gene").set_axis(names, axis=1)
    long.to_csv(tmp_path / "long.csv", index=False)
    assert_holds(pf.read(tmp_path / "long.csv", patients), values, patients)
    assert_holds(pf.read(long, patients), values, patients)
    with pytest.raises(pf.InputError, match="more than once"):
        pf.read(pd.concat([long, long]), patients)


def test_patients_in_columns(values, patients, tmp_path):
    turned = patients.set_index("sample").T
    turned.to_csv(tmp_path / "c.csv")
    assert_holds(pf.read(values, tmp_path / "c.csv"), values, patients)
    assert_holds(pf.read(values, turned), values, patients)


def test_a_bound_leaves_a_column_numeric(values, patients):
    obs = pf.read(values, patients.assign(nodes=[*range(11), ">25"], band=["<60", ">=60"] * 6)).obs
    assert obs["nodes"].tolist() == [*range(11), 25]
    assert obs["band"].tolist() == ["<60", ">=60"] * 6
