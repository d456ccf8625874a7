import unicodedata

import pytest

import pancfs as pf
from pancfs.data.design import Design


@pytest.mark.parametrize("key", ["patient_id", "Study no"])
def test_a_row_counter_beside_the_key(values, patients, key):
    values.columns = range(1, 13)
    table = patients.drop(columns="sample").assign(ID=range(12, 0, -1), **{key: range(1, 13)})[::-1]
    with pytest.raises(pf.InputError, match=f"'ID' and '{key}'.*id="):
        pf.read(values, table)
    adata = pf.read(values, table, id=key)
    assert adata.obs["time"].tolist() == patients["os_days"].tolist()
    assert adata.uns["pancfs"]["id"] == key
    assert pf.read(values, table.assign(ID=table[key])).obs["time"].equals(adata.obs["time"])


def test_patient_option(values, patients):
    adata = pf.read(values, patients.assign(who=[*range(11), 0]).iloc[:11], patient="who")
    assert adata.obs["patient"].tolist() == list(map(str, range(11)))
    assert Design.resolve(adata).patient == "patient"
    with pytest.raises(pf.InputError, match="no column 'whom'"):
        pf.read(values, patients, patient="whom")


def test_target_barcodes(values, patients):
    patients["sample"] = [f"TARGET-10-PAAAB{letter}" for letter in "ABCDEFGHIJKL"]
    values.columns = (patients["sample"] + (["-09A-01R"] * 11 + ["-14A-01R"])).str.replace("-", ".")
    obs = pf.read(values, patients[::-1]).obs
    assert obs["patient"].tolist() == patients["sample"].tolist()
    assert obs["time"].tolist() == patients["os_days"].tolist()
    assert obs["tissue"].tolist() == ["tumor"] * 11 + ["normal"]


def test_unicode_normal_forms(values, patients):
    patients["sample"] = [f"Zürich-é{number}" for number in range(12)]
    values.columns = [unicodedata.normalize("NFD", name) for name in patients["sample"]]
    assert pf.read(values, patients[::-1]).obs["time"].tolist() == patients["os_days"].tolist()
