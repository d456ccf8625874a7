import gzip
import zipfile

import anndata
import h5py
import openpyxl
import pytest
from scipy import sparse

import pancfs as pf


def test_a_gz_that_expands(values, tmp_path):
    with gzip.open(tmp_path / "e.csv.gz", "wb") as file:
        file.write(b"gene,a,b\n")
        for _ in range(20):
            file.write(b"A,0,0\n" * 1_000_000)
    for files in ([tmp_path / "e.csv.gz"], [values, tmp_path / "e.csv.gz"]):
        with pytest.raises(pf.InputError, match="expands"):
            pf.read(*files)


def test_far_cells_of_a_workbook(values, tmp_path):
    path = tmp_path / "e.xlsx"
    values.to_excel(path)
    book = openpyxl.load_workbook(path)
    book.active["XFD1048576"].font = openpyxl.styles.Font(bold=True)
    book.save(path)
    assert pf.read(path).shape == (12, 8)
    book.active["XFD1048576"] = 1
    book.save(path)
    with pytest.raises(pf.InputError, match="cells, the limit"):
        pf.read(path)


def test_a_workbook_that_expands(values, tmp_path):
    values.to_excel(tmp_path / "e.xlsx")
    with zipfile.ZipFile(tmp_path / "e.xlsx", "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/worksheets/sheet2.xml", b" " * 110_000_000)
    with pytest.raises(pf.InputError, match="expands"):
        pf.read(tmp_path / "e.xlsx")


@pytest.mark.parametrize("part", ["layers/big", "obsm/big", "raw/X", "uns/big"])
def test_an_h5ad_that_expands(values, part, tmp_path):
    anndata.AnnData(values.T).write_h5ad(tmp_path / "e.h5ad")
    with h5py.File(tmp_path / "e.h5ad", "a") as file:
        file.create_dataset(part, (10_000, 10_000), "f8", compression="gzip")
    with pytest.raises(pf.InputError, match="expands"):
        pf.read(tmp_path / "e.h5ad")


def test_an_empty_sparse_h5ad(tmp_path):
    anndata.AnnData(sparse.csr_matrix((10_000, 10_000), dtype="f4")).write_h5ad(
        tmp_path / "e.h5ad", compression="gzip"
    )
    with pytest.raises(pf.InputError, match="expands"):
        pf.read(tmp_path / "e.h5ad")
