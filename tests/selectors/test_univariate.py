import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import stats

from pancfs.selectors.univariate import UnivariateSelector


@pytest.fixture
def x():
    return np.random.default_rng(0).normal(6, 1, (61, 40)).astype(np.float32)


def test_survival_finds_planted_genes_in_both_directions(x):
    time = np.random.default_rng(1).exponential(np.exp(x[:, 9] - x[:, 4]))
    selector = UnivariateSelector(n_genes=2).fit(x, pd.DataFrame({"time": time, "event": 1}))
    assert selector.table_["direction"][selector.get_support()].to_dict() == {4: 1, 9: -1}
    assert selector.table_["hazard_ratio"][4] > 1.5


@pytest.mark.parametrize("classes", [2, 3])
def test_classes_match_scipy(x, classes):
    labels = np.arange(len(x)) % classes
    table = UnivariateSelector().fit(x, labels).table_
    groups = [x[labels == label].astype(float) for label in range(classes)]
    expected = stats.ttest_ind(*groups, equal_var=False) if classes == 2 else stats.f_oneway(*groups)
    assert_allclose(table["score"], np.abs(expected.statistic), rtol=1e-6)
    assert_allclose(table["pvalue"], expected.pvalue, rtol=1e-6)
    assert_allclose(table["padj"], stats.false_discovery_control(expected.pvalue), rtol=1e-6)
    assert_allclose(table["log2fc"], groups[1].mean(axis=0) - x[labels != 1].mean(axis=0), atol=1e-5)
    assert (table["direction"] == np.sign(table["log2fc"])).all()


@pytest.mark.parametrize("classes", [2, 3])
def test_a_constant_gene_is_last_and_a_perfect_marker_first(x, classes):
    labels = np.arange(len(x)) % classes
    x[:, 0], x[:, 1] = 0.1, labels
    selector = UnivariateSelector().fit(x, labels)
    assert selector.order_[[0, -1]].tolist() == [1, 0]
    assert np.isfinite(selector.table_).all(axis=None)
