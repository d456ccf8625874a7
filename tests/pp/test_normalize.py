import anndata
import numpy as np
import pytest
from scipy import sparse

import pancfs as pf
from pancfs.data.cohort import cohort_of
from pancfs.data.design import Design


@pytest.fixture
def adata():
    return pf.datasets.simulate(30, 2, 200)


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_matrix, lambda x: x.astype(int)])
def test_counts_become_log_cpm_once(adata, form, tmp_path):
    counts, before = adata.X.copy(), cohort_of(adata)
    adata = anndata.AnnData(form(adata.X), adata.obs, adata.var)
    pf.pp.normalize(adata)
    adata.write_h5ad(tmp_path / "a.h5ad")
    adata = anndata.read_h5ad(tmp_path / "a.h5ad")
    pf.pp.normalize(adata)
    np.testing.assert_allclose(adata.X, np.log2(counts / counts.sum(1, keepdims=True) * 1e6 + 1), rtol=1e-5)
    np.testing.assert_array_equal(sparse.csr_matrix(adata.layers["counts"]).toarray(), counts)
    for after in (cohort_of(adata), cohort_of(adata, Design.resolve(adata, layer="counts"))):
        np.testing.assert_array_equal(after.values, before.values)
        assert after.normalization.units == "counts"
        assert after.normalization.library.to_dict() == before.normalization.library.to_dict()


def test_scanpys_natural_log_becomes_log2(adata):
    expected = np.log2(adata.X + 1)
    adata.X, adata.uns["log1p"] = np.log1p(adata.X), {"base": None}
    for _ in range(2):
        pf.pp.normalize(adata)
        np.testing.assert_allclose(adata.X, expected, rtol=1e-5)


def test_copies_views_and_files_leave_the_original(adata, tmp_path):
    counts = adata.X.copy()
    adata.write_h5ad(tmp_path / "a.h5ad")
    expected = pf.pp.normalize(adata, copy=True).X
    for other in (adata[:10], anndata.read_h5ad(tmp_path / "a.h5ad", backed="r")):
        pf.pp.normalize(other)
        np.testing.assert_array_equal(other.X[:10], expected[:10])
    np.testing.assert_array_equal(adata.X, counts)
