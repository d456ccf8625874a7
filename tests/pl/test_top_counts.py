import numpy as np
import pandas as pd
import pytest
from anndata import AnnData, read_h5ad

import pancfs as pf


@pytest.fixture(scope="module")
def ranked():
    x = np.random.default_rng(0).normal(6, 0.5, (24, 100))
    x[1::2, :3] += 4
    obs = pd.DataFrame({"tissue": ["normal", "tumor"] * 12}, index=[f"s{i}" for i in range(24)])
    adata = AnnData(x, obs=obs, var=pd.DataFrame(index=[f"G{i}" for i in range(100)]))
    pf.tl.select(adata, method="selection_layer", groupby="tissue", trials=16, epochs=60, hidden=(64, 32))
    return adata


def test_bars_and_whiskers_are_the_stored_counts(ranked, tmp_path):
    ranked.write_h5ad(tmp_path / "ranked.h5ad")
    figure = pf.pl.top_counts(read_h5ad(tmp_path / "ranked.h5ad"), save=tmp_path / "counts.pdf")
    ranking = pf.get.ranking(ranked)
    for ax, column in zip(figure.axes, ["top_10", "top_50"], strict=True):
        shown = ranking.loc[[label.get_text() for label in ax.get_yticklabels()]]
        widths = [bar.get_width() for bar in ax.patches]
        assert widths == shown[column].tolist() == ranking[column].nlargest(25).tolist()
        whiskers = np.array(ax.collections[0].get_segments())[:, :, 0]
        np.testing.assert_allclose(whiskers, shown[[f"{column}_low", f"{column}_high"]])
    assert (tmp_path / "counts.pdf").stat().st_size > 0


def test_another_methods_ranking_is_refused(ranked):
    other = pf.tl.select(ranked, method="univariate", groupby="tissue", copy=True)
    with pytest.raises(pf.InputError, match="holds no counts"):
        pf.pl.top_counts(other)
