import anndata
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import pancfs as pf
from pancfs.data.normalization import dense
from pancfs.data.units import units_of

COUNTS = pf.datasets.simulate(40, 0, 400).to_df().T


def units(adata, layer=None):
    return units_of(adata, dense(adata, layer), layer)


@given(st.integers(1, 40), st.integers(1, 400), st.sampled_from(["counts", "linear", "log"]))
def test_the_users_units_hold_for_any_part_of_the_data(samples, genes, given):
    adata = pf.read(COUNTS / COUNTS.to_numpy().max() * 25, units=given)
    assert units(adata[-samples:, np.argsort(adata.X.max(axis=0))[:genes]]) == given


SOME_ZEROS = (
    np.arange(COUNTS.size).reshape(COUNTS.shape) % 7 > 0
)  # so that logs stay within each gene's range


@pytest.mark.parametrize("table", [COUNTS, COUNTS * 1.37, COUNTS * 1.37 * SOME_ZEROS])
def test_a_record_does_not_outlive_a_logarithm_by_hand(table):
    adata = pf.read(table)
    adata.layers["before"] = adata.X
    adata.X = np.log2(adata.X + 1)
    assert units(adata) == "log"
    assert units(adata, "before") == adata.uns["pancfs"]["units"] != "log"


def test_plain_anndata():
    random = np.random.default_rng(0)
    assert units(anndata.AnnData(random.normal(0, 0.3, (50, 80)))) == "log"
    assert units(anndata.AnnData(random.normal(0, 1, (50, 80)))) == "zscore"
    assert units(anndata.AnnData(random.random((50, 80)), uns={"log1p": {"base": None}})) == "log"
