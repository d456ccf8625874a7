import csv
import gzip

import anndata
import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import pancfs as pf
from pancfs.data import limits
from pancfs.io import matrix


def text(edit=str, encoding="utf-8", **options):
    def write(table, path):
        path.write_bytes(edit(table.to_csv(**{"lineterminator": "\n", **options})).encode(encoding))

    return write


def titled_workbook(table, path):
    with pd.ExcelWriter(path) as book:
        pd.DataFrame(["About"]).to_excel(book, sheet_name="notes", header=False, index=False)
        pd.DataFrame(["Table S1"]).to_excel(book, sheet_name="data", header=False, index=False)
        table.to_excel(book, sheet_name="data", startrow=2, startcol=1)


FORMS = {
    "comma.csv": text(),
    "tab.txt": text(sep="\t"),
    "semicolon.csv": text(sep=";"),
    "decimal-comma.csv": text(sep=";", decimal=","),
    "decimal-comma.tsv": text(sep="\t", decimal=","),
    "quoted-decimal-comma.csv": text(decimal=","),
    "bom.csv": text(encoding="utf-8-sig"),
    "windows.csv": text(encoding="cp1252", lineterminator="\r\n"),
    "unicode.txt": text(encoding="utf-16", sep="\t"),
    "title.csv": text(lambda body: "Table S1. Our cohort, 2024\n\n" + body),
    "padded-title.csv": text(lambda body: "Table S1,,,,\n,,,,\n" + body),
    "comments.tsv": text(lambda body: "# made by\ta tool\n#\n" + body + "# the end\n", sep="\t"),
    "hash-header.tsv": text(lambda body: "#" + body, sep="\t"),
    "empty-rows.csv": text(lambda body: body.replace("\n", "\n\n")),
    "spaces.tsv": text(lambda body: body.replace("\t", " \t "), sep="\t"),
    "trailing-separator.csv": text(lambda body: body.replace("\n", ",\n")),
    "write-table.tsv": text(sep="\t", index_label=False),
    "write-table.txt": text(sep=" ", index_label=False, quoting=csv.QUOTE_NONNUMERIC),
    "write-csv.csv": lambda table, path: table.reset_index().rename(lambda row: row + 1).to_csv(path),
    "names-last.csv": lambda table, path: table.assign(**{table.index.name: table.index}).to_csv(
        path, index=False
    ),
    "zipped.tsv.gz": lambda table, path: table.to_csv(path, sep="\t"),
    "book.xlsx": lambda table, path: table.to_excel(path),
    "titled.xlsx": titled_workbook,
    "table.parquet": lambda table, path: table.to_parquet(path),
    "plain.parquet": lambda table, path: table.reset_index().to_parquet(path),
}


def assert_holds(adata, values, patients):
    assert adata.obs_names.tolist() == values.columns.tolist()
    assert adata.var_names.tolist() == values.index.tolist()
    np.testing.assert_array_equal(adata.X, values.to_numpy(np.float32).T)
    for ours, theirs in {"time": "os_days", "event": "os_event", "age": "age", "site": "site"}.items():
        assert adata.obs[ours].tolist() == patients[theirs].tolist()


@pytest.mark.parametrize("form", FORMS)
def test_every_form_reads_like_the_clean_file(form, values, patients, tmp_path):
    FORMS[form](values, tmp_path / f"e-{form}")
    FORMS[form](patients.set_index("sample")[::-1], tmp_path / f"c-{form}")
    assert_holds(pf.read(tmp_path / f"e-{form}", tmp_path / f"c-{form}"), values, patients)


def test_blocks_of_a_long_file_join_up(tmp_path, monkeypatch):
    monkeypatch.setattr(matrix, "_BLOCK", 1)
    table = pd.DataFrame(np.arange(9000).reshape(-1, 3), [f"g{n}" for n in range(3000)], list("abc"))
    (tmp_path / "e.csv").write_text(table.to_csv().replace("g2000,6000", "# a note\ng2000,[Not Available]"))
    expected = table.replace(6000, np.nan)
    np.testing.assert_array_equal(pf.read(tmp_path / "e.csv").to_df().T.loc[table.index], expected)


def test_header_case_does_not_matter(values, patients):
    adata = pf.read(values, patients.rename(columns=lambda name: name.upper().replace("_", " ")))
    assert adata.obs["time"].tolist() == patients["os_days"].tolist()


def test_frames_and_anndata_are_read_and_left_unchanged(values, patients, tmp_path):
    before = values.copy()
    adata = pf.read(values.reset_index(), patients)
    assert_holds(adata, values, patients)
    pf.read(values.astype("float32"), patients).X[:] = 0
    adata.X = sparse.csr_matrix(adata.X)
    adata.write_h5ad(tmp_path / "a.h5ad")
    for source in (adata, adata[:], tmp_path / "a.h5ad", anndata.read_h5ad(tmp_path / "a.h5ad", backed="r")):
        assert_holds(pf.read(source), values, patients)
    assert_holds(pf.read(anndata.AnnData(values), patients), values, patients)
    assert sparse.issparse(adata.X)
    pd.testing.assert_frame_equal(values, before)


def test_odd_clinical_columns_survive_h5ad(values, patients, tmp_path):
    patients["CA19/9"] = ["<2", 40, None] * 4
    patients["ER"] = ["+", "-"] * 6
    patients["empty"] = None
    patients["seen"] = pd.Timestamp("2020-01-01")
    patients["nodes"] = pd.array([1, None] * 6, "Int64")
    patients["<script>"] = "=cmd()"
    adata = pf.read(values, patients)
    adata.write_h5ad(tmp_path / "a.h5ad")
    back = anndata.read_h5ad(tmp_path / "a.h5ad")
    pd.testing.assert_frame_equal(back.obs, adata.obs, check_index_type=False, check_column_type=False)
    assert back.obs["ER"].tolist() == ["+", "-"] * 6
    assert back.obs["nodes"].sum() == 6


def test_samples_in_rows_are_recognised(values, patients):
    assert_holds(pf.read(values.T, patients), values, patients)
    assert pf.read(values.T).shape == pf.read(values).shape == (12, 8)


def test_ambiguous_orientation_is_an_error():
    table = pd.DataFrame(np.random.default_rng(0).uniform(2, 9, (6, 4)), list("123456"), list("1234"))
    clinical = pd.DataFrame({"sample": list("1234"), "group": list("aabb")})
    with pytest.raises(pf.InputError, match=r"both the rows .* samples_in"):
        pf.read(table, clinical)
    assert pf.read(table, clinical, samples_in="columns").shape == (4, 6)


@pytest.mark.parametrize("turned", [False, True])
def test_one_new_patient_either_way_round(values, turned, tmp_path):
    one = values.iloc[:, :1].set_axis(["new"], axis=1)
    (one.T if turned else one).to_csv(tmp_path / "one.csv")
    adata = pf.read(tmp_path / "one.csv", genes=["KRAS", "TP53"])
    assert adata.obs_names.tolist() == ["new"]
    np.testing.assert_allclose(adata.X[0], one["new"], rtol=1e-6)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("e.csv", b"", "holds no table"),
        ("e.csv", b"gene,a,b\n", "no measurements"),
        ("e.csv", b"gene,a,b\nA,1,2\nB,3,4\nC,5,6\nD,7", "'D' has 2 cells"),
        ("e.csv", b"gene,a,b\nA,1,2\nB,3,low\n", "row 'B', column 'b' holds 'low'"),
        ("e.csv", b"gene,a,b\nA,1,2\nB,-Inf,4\n", "B is infinite in sample a"),
        ("e.csv", b"gene,a,b\nA,1,0\nB,3,0\n", "no reads or values: b"),
        ("e.csv", b"gene,a,a\nA,1,2\nB,3,4\n", "sample names repeat: a"),
        ("e.csv", b"gene,a,,c\nA,1,2,3\nB,3,4,5\n", "sample number 2 has no name"),
        ("e.csv", b"a,b\n1.5,2\n3,4\n", "no column of names"),
        ("e.csv", b"gene;a;b\nA;1.234;987\nB;12;3.456\n", "thousands separator"),
        ("e.tsv", b"ENSG00000000003\t5\nENSG00000000005\t7\n", "has no header"),
        ("e.csv.gz", gzip.compress(b"gene,a,b\n" + b"A,1,2\n" * 999, mtime=0)[:-12], "can't be read"),
        ("e.xlsx", b"text", "can't be read as an Excel"),
        ("e.h5ad", b"text", "can't be read as an h5ad"),
        ("e.parquet", b"text", "can't be read as Parquet"),
        ("e.rds", b"text", "Save it as text"),
        ("e.bin", bytes(range(256)) * 9, "table"),
    ],
)
def test_bad_files_are_named_with_the_cause(name, content, message, tmp_path):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(pf.InputError, match=message) as error:
        pf.read(tmp_path / name)
    assert name in str(error.value)


def test_missing_file_and_bad_options(values):
    with pytest.raises(pf.InputError, match="no file nowhere"):
        pf.read("nowhere.tsv")
    with pytest.raises(pf.InputError, match="not a ndarray"):
        pf.read(values.to_numpy())
    for option in ("units", "time_unit", "samples_in"):
        with pytest.raises(pf.InputError, match=f"{option} must be one of"):
            pf.read(values, **{option: "furlongs"})


def test_limits_are_above_real_cohorts_and_refuse_before_parsing(values, tmp_path, monkeypatch):
    assert max(10_000 * 60_000, 900_000 * 1000) < limits.MOST_VALUES
    with pytest.raises(pf.InputError, match="the limits are"):
        pf.read(anndata.AnnData(sparse.csr_matrix((90_000, 30_000), dtype=np.float32)))
    values.to_csv(tmp_path / "e.csv")
    monkeypatch.setattr(limits, "MOST_VALUES", 20)
    monkeypatch.setattr(matrix, "_blocks", None)
    with pytest.raises(pf.InputError, match="the limits are"):
        pf.read(tmp_path / "e.csv")
