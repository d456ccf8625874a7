import numpy as np
import pytest
from scipy.stats import f_oneway

from pancfs.data.outcomes import Classes, Survival
from pancfs.survival.screen import score_test, screen_cox
from pancfs.validation.preselection import looks_preselected


def noise(seed, genes=1000):
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(120, genes)) + 0.3 * rng.normal(size=(120, 5)) @ rng.normal(size=(5, genes))
    return x, Survival.of(rng.exponential(size=120), rng.random(120) < 0.6, rng.integers(2, size=120))


@pytest.mark.parametrize("seed", range(5))
def test_genes_filtered_on_survival_are_noticed(seed):
    x, outcome = noise(seed)
    z = screen_cox(x, outcome)["z"].to_numpy()
    split = score_test(x > np.median(x, axis=0), outcome)
    best = np.argsort(-np.abs(z))
    for kept in (best[:5], best[:50], best[:500], z > 0, z > 1.96, np.abs(split) > 0.67):
        assert looks_preselected(x[:, kept], outcome)
    assert not looks_preselected(x, outcome)


@pytest.mark.parametrize("n_classes", [2, 3, 5])
def test_genes_filtered_on_classes_are_noticed(n_classes):
    x, _ = noise(0)
    classes = Classes.of(np.arange(120) % n_classes)
    pvalues = f_oneway(*(x[classes.codes == code] for code in range(n_classes))).pvalue
    assert looks_preselected(x[:, pvalues < 0.05], classes)
    assert not looks_preselected(x, classes)
    x[:, :200] += classes.codes[:, None]
    assert not looks_preselected(x, classes)


@pytest.mark.parametrize("genes", [10, 50, 300])
def test_real_signal_is_seldom_taken_for_a_filter(genes):
    flagged = 0
    for seed in range(100):
        x, outcome = noise(seed, genes)
        x[:, : genes // 5] -= np.log(outcome.time)[:, None]
        flagged += looks_preselected(x, outcome)
    assert flagged <= 3


def test_constant_genes_and_a_single_gene_show_nothing():
    x, outcome = noise(0, 1)
    assert not looks_preselected(x, outcome)
    assert not looks_preselected(np.ones((120, 20)), outcome)
    assert not looks_preselected(np.eye(120), outcome)
