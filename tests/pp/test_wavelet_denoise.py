import anndata as ad
import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import pancfs as pf


@pytest.fixture
def adata():
    values = np.random.default_rng(0).uniform(2, 12, (6, 37)).astype(np.float32)
    var = pd.DataFrame({"start": np.arange(37) * 5 % 37}, [f"G{i:02}" for i in range(37)])
    return ad.AnnData(values, obs=pd.DataFrame(index=list("abcdef")), var=var)


def test_blends_each_gene_with_its_neighbours_in_a_var_column(adata):
    pf.pp.wavelet_denoise(adata, "rbio2.2", level=1, gene_order="start")
    order = np.argsort(adata.var["start"].to_numpy())
    x = adata.X[:, order]
    expected = (np.roll(x, 1, axis=1) + 2 * x + np.roll(x, -1, axis=1)) / 4
    np.testing.assert_allclose(adata.layers["wavelet"][:, order], expected, rtol=1e-5)
    np.testing.assert_array_equal(adata.var["wavelet_position"], adata.var["start"])
    assert adata.uns["wavelet"]["table"]["rmse"][1] == pytest.approx(
        np.sqrt(np.mean((x - expected) ** 2)), 1e-4
    )


def test_column_order_and_storage_change_nothing(adata):
    other = adata[:, ::-1].copy()
    other.X = sparse.csr_matrix(other.X)
    expected = pf.pp.wavelet_denoise(adata, copy=True).layers["wavelet"]
    assert "wavelet" not in adata.layers
    pf.pp.wavelet_denoise(other)
    np.testing.assert_array_equal(other.layers["wavelet"][:, ::-1], expected)


def test_gaps_stay_gaps_and_do_not_spread(adata):
    adata.X[0, 3] = adata.X[:, 20] = np.nan
    pf.pp.wavelet_denoise(adata)
    np.testing.assert_array_equal(np.isnan(adata.layers["wavelet"]), np.isnan(adata.X))
    assert adata.uns["wavelet"]["table"]["distortion"].between(0, 1.2).all()


def test_is_drawn_from_a_saved_file(adata, tmp_path):
    pf.pp.wavelet_denoise(adata, "fk8", level=3, gene_order="shuffled")
    adata.write_h5ad(tmp_path / "a.h5ad")
    back = ad.read_h5ad(tmp_path / "a.h5ad")
    figure = pf.pl.wavelet_decomposition(back, "c", save=tmp_path / "a.png")
    top, *removed, errors = figure.axes
    measured, kept = (line.get_ydata() for line in top.lines)
    order = np.argsort(adata.var["wavelet_position"].to_numpy())
    np.testing.assert_allclose(kept, adata.layers["wavelet"][2, order], rtol=1e-5)
    np.testing.assert_allclose(kept + sum(ax.lines[0].get_ydata() for ax in removed), measured, rtol=1e-5)
    np.testing.assert_array_equal(errors.lines[0].get_ydata(), adata.uns["wavelet"]["table"]["distortion"])
    with pytest.raises(pf.InputError, match="no sample 'z'"):
        pf.pl.wavelet_decomposition(back, "z")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"wavelet": "db99"}, "no wavelet 'db99'"),
        ({"level": 0}, "level must be"),
        ({"gene_order": "chromosome"}, "columns are: start"),
        ({"gene_order": ["G00"]}, "lacks G01"),
        ({"layer": "wavelet"}, "its own input"),
    ],
)
def test_refuses(adata, options, message):
    with pytest.raises(pf.InputError, match=message):
        pf.pp.wavelet_denoise(adata, **options)
