import tracemalloc
from unittest.mock import patch

import numpy as np
import pandas as pd
from anndata import AnnData
from hypothesis import given
from hypothesis import strategies as st

from pancfs._utils import blocks
from pancfs.data.cohort import cohort_of
from pancfs.data.filtering import usable_genes


def cohort_with(values):
    obs = pd.DataFrame({"days": 1.0 + np.arange(len(values)), "event": 1}).rename(index="s{:05}".format)
    return cohort_of(
        AnnData(values, obs, pd.DataFrame(index=[f"g{gene:05}" for gene in range(values.shape[1])]))
    )


def test_the_block_size_that_these_tests_set_takes_effect():
    with patch.object(blocks, "_BLOCK_VALUES", 20):
        assert list(blocks.row_blocks(4, 10)) == [slice(0, 2), slice(2, 4)]


@given(st.data(), st.sampled_from("CF"), st.integers(1, 200))
def test_gather_is_fancy_indexing(data, order, block):
    shape = data.draw(st.tuples(st.integers(1, 20), st.integers(1, 40)))
    values = np.arange(np.prod(shape), dtype=np.float32).reshape(shape).copy(order)
    rows, columns = (np.array(data.draw(st.lists(st.integers(0, size - 1))), int) for size in shape)
    with patch.object(blocks, "_BLOCK_VALUES", block):
        found = blocks.gather(values, rows, columns)
    assert found.flags.c_contiguous
    np.testing.assert_array_equal(found, values[np.ix_(rows, columns)])


@given(st.integers(0, 1000), st.integers(1, 200))
def test_a_folds_filter_and_filling_use_its_own_samples_alone(seed, block):
    rng = np.random.default_rng(seed)
    values = rng.uniform(2, 9, (30, 12)).astype(np.float32)
    rows = np.sort(rng.permutation(30)[:20])
    values[rows, 0] = 5  # constant in this fold only
    values[:, 2:][rng.random((30, 10)) < 0.15] = np.nan
    cohort = cohort_with(values)
    with patch.object(blocks, "_BLOCK_VALUES", block):
        columns, x, _ = usable_genes(cohort[rows])
    expected = pd.DataFrame(values[rows]).loc[
        :, lambda genes: (genes.isna().mean() <= 0.2) & (genes.nunique() > 1)
    ]
    assert columns.tolist() == expected.columns.tolist()
    np.testing.assert_allclose(x, expected.fillna(expected.mean()), rtol=1e-6)
    np.testing.assert_array_equal(cohort.values, values)


def test_an_inner_fold_costs_one_copy_of_its_own_values():
    values = np.random.default_rng(0).uniform(2, 9, (1000, 4000)).astype(np.float32)
    values[:, 0] = 5
    cohort = cohort_with(values)
    tracemalloc.start()
    x = usable_genes(cohort[np.arange(800)][np.arange(640)])[1]
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert x.shape == (640, 3999)
    assert peak < 1.3 * x.nbytes
