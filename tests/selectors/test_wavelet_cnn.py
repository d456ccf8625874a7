import subprocess
import sys
from dataclasses import replace

import anndata as ad
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import roc_auc_score

import pancfs as pf
from pancfs.data.cohort import cohort_of
from pancfs.data.outcomes import Survival
from pancfs.results.kinds import Ranking
from pancfs.selectors import SwtCnnSelector, WaveletCnnSelector
from pancfs.selectors._basis_scan import BasisScan, _fit_basis
from pancfs.selectors._cnn_repeats import SMALLEST_CLASS, Repeats, _auc, hold_out
from pancfs.selectors._step_score import StepScore
from pancfs.selectors.swt_cnn import _row_mean_of_inverse
from pancfs.signature.builders import stepwise
from pancfs.signature.methods import METHODS
from pancfs.survival.horizon import time_auc

QUICK = {"repeats": 2, "epochs": 10}


@pytest.fixture(scope="module")
def simulated():
    return pf.datasets.simulate(n_tumors=110, n_genes=600, n_planted=10)


@pytest.fixture(scope="module")
def cohort(simulated):
    return cohort_of(simulated)


def fitted(cohort, kind=WaveletCnnSelector, **settings):
    return kind(**{**QUICK, **settings}).fit_arrays(cohort.values, cohort.genes, cohort.outcome)


@pytest.mark.parametrize("settings", [{}, {"wavelet": None}, {"gene_order": "shuffled"}])
def test_finds_planted_genes_and_their_directions(simulated, cohort, settings):
    selector = fitted(cohort, **settings)
    truth = simulated.var.loc[cohort.genes]
    assert truth["planted"].iloc[selector.order_[:30]].sum() >= 8
    assert (selector.table_["direction"] == truth["direction"])[truth["planted"]].all()
    assert sum(selector.details_["labels"].values()) == 110


def test_each_setting_reaches_the_network(cohort):
    changes = [{}, {"seed": 1}, {"wavelet": "db8"}, {"wavelet": None}, {"level": 3}, {"horizon": 500}]
    changes.append({"gene_order": list(cohort.genes[::-1])})
    assert len({fitted(cohort, **change).scores_.tobytes() for change in changes}) == len(changes)


@pytest.mark.parametrize("kind", [WaveletCnnSelector, SwtCnnSelector])
def test_the_order_of_the_columns_changes_nothing(cohort, kind):
    frame = pd.DataFrame(cohort.values, columns=cohort.genes)
    mixed = kind(**QUICK).fit(frame.sample(frac=1, axis=1, random_state=0), cohort.outcome)
    pd.testing.assert_frame_equal(mixed.table_.reindex(cohort.genes), fitted(cohort, kind).table_, rtol=1e-4)


def test_the_best_repeat_is_kept(cohort):
    many = fitted(cohort, repeats=7)
    winner = int(many.details_["repeats"]["test_auc"].idxmax())
    assert winner > 0
    np.testing.assert_array_equal(fitted(cohort, repeats=winner + 1).scores_, many.scores_)
    assert (fitted(cohort, repeats=winner).scores_ != many.scores_).any()


def test_the_network_learns_two_classes():
    labels = np.repeat(["a", "b"], 55)
    x = np.random.default_rng(0).normal(size=(110, 600))
    x[labels == "b", 100:200] += 2
    selector = WaveletCnnSelector(repeats=3).fit(x, labels)
    assert selector.details_["repeats"]["test_auc"].max() > 0.95
    assert set(selector.order_[:100]) == set(range(100, 200))


def test_the_score_is_the_step_matrix_times_the_damped_inverse(cohort):
    x, rng = cohort.values, np.random.default_rng(0)
    p = 5 + rng.normal(size=(110, 110))  # square, where the plain inverse is at its worst
    table = StepScore(x, cohort.outcome).table(p.T)
    steps = (table["effect"].to_numpy() * (x - np.median(x, axis=0)) > 0).T
    damping = np.linalg.eigvalsh(p @ p.T)[:-1].mean()
    weights = (steps @ p.T @ np.linalg.inv(p @ p.T + damping * np.eye(110))).mean(axis=1)
    np.testing.assert_allclose(table["score"], table["effect"].abs() * weights, rtol=1e-6)
    assert weights.std() < 0.2 * weights.mean()


def test_swt_cnn_scores_the_smoothed_unit_profiles_against_its_pooling(cohort):
    selector, x = fitted(cohort, SwtCnnSelector, wavelet="rbio2.2"), cohort.values
    for _ in range(3):
        x = (np.roll(x, 1, axis=1) + 2 * x + np.roll(x, -1, axis=1)) / 4
    x /= np.linalg.norm(x, axis=1, keepdims=True)
    p = Repeats.of(selector, cohort.outcome, blocks=1).best(x).pooled.T.astype(float)
    expected = (x.T @ p.T @ np.linalg.inv(p @ p.T)).mean(axis=1)  # the source's formula: P P' is regular here
    np.testing.assert_allclose(selector.scores_, expected, rtol=1e-3)


@given(st.integers(2, 30), st.integers(2, 30), st.booleans())
def test_swt_cnn_inverts_its_pooling_as_the_pseudo_inverse_does(samples, positions, with_twins):
    pooled = np.random.default_rng(samples).random((samples, positions), np.float32)
    if with_twins:  # a repeated sample and a dead position
        pooled[0], pooled[:, 0] = pooled[1], 0
    expected = np.linalg.pinv(pooled.T.astype(float), rtol=1e-10).mean(axis=1)
    np.testing.assert_allclose(_row_mean_of_inverse(pooled), expected, atol=2e-3 * np.abs(expected).max())


def test_the_scan_gives_the_table_of_all_bases(cohort, tmp_path):
    selector = fitted(cohort, wavelet="scan", repeats=1, n_genes=4)
    bases, chosen = selector.details_["bases"], selector.details_["wavelet"]
    assert tuple(bases.index) == pf.wavelets.BASES
    assert bases.loc["haar"].equals(bases.loc["rbio1.1"])
    leaders = bases[np.isclose(bases["held_out_c"], bases["held_out_c"].max())]
    assert chosen == leaders["n_genes"].idxmin()
    columns, coefficients = stepwise(selector, cohort.values, cohort.outcome, 4)
    auc = time_auc(cohort.values[:, columns] @ coefficients, cohort.outcome, 3 * 365.25).value
    assert (auc, len(columns)) == pytest.approx(tuple(bases.loc[chosen, ["apparent_auc_3y", "n_genes"]]))
    assert bases["apparent_auc_5y"].isna().all()
    assert "at risk" in selector.details_["withheld"]["apparent_auc_5y"]

    adata = ad.AnnData()
    Ranking(params={}, table=selector.table_, flow=selector.table_[:0], details=selector.details_).store(
        adata, "ranking"
    )
    adata.write_h5ad(tmp_path / "a.h5ad")
    labels = pf.pl.basis_comparison(ad.read_h5ad(tmp_path / "a.h5ad")).axes[0].get_yticklabels()
    assert (len(labels), labels[0].get_text()) == (56, chosen)
    del adata.uns["ranking"]["bases"]
    with pytest.raises(pf.InputError, match="wavelet='scan'"):
        pf.pl.basis_comparison(adata)


def test_held_out_outcomes_do_not_shape_the_scanned_models(cohort):
    """Turning the held-out patients' deaths back to front must turn C into 1 - C."""
    x, selector = cohort.values, fitted(cohort)
    outcome = Survival.of(cohort.outcome.time + np.arange(110) / 1000, np.ones(110))
    repeats = Repeats.of(selector, outcome, blocks=2)

    def scan(outcome):
        return BasisScan(x, x, outcome, StepScore(x, outcome), repeats, level=2, n_genes=5)

    first = scan(outcome)
    turned = scan(replace(outcome, time=np.where(first.held, 1e4 - outcome.time, outcome.time)))
    c, turned_c = (_fit_basis(one, "haar")[0]["held_out_c"] for one in (first, turned))
    assert c != pytest.approx(0.5)
    assert turned_c == pytest.approx(1 - c)
    assert (first.repeats.labels[first.held] == -1).all()


@given(st.integers(SMALLEST_CLASS, 30), st.integers(SMALLEST_CLASS, 30), st.integers(0, 100))
def test_nested_splits_keep_both_classes_and_whole_patients(negative, positive, seed):
    labels = np.repeat([0, 1, -1], [2 * negative, 2 * positive, 4])
    patients = np.arange(len(labels)) // 2
    for _ in range(2):
        held = hold_out(labels, patients, seed)
        assert {0, 1} <= set(labels[held]) & set(labels[~held])
        assert not set(patients[held]) & set(patients[~held])
        labels, patients = labels[~held], patients[~held]


@given(st.lists(st.integers(0, 5), min_size=4, max_size=30))
def test_auc_equals_scikit_learns(scores):
    positive = np.arange(len(scores)) % 3 == 0
    assert _auc(np.array(scores), positive) == pytest.approx(roc_auc_score(positive, scores))


@pytest.mark.parametrize("method", ["wavelet_cnn", "swt_cnn"])
def test_a_fold_may_have_a_smaller_class_than_a_cohort(cohort, method):
    kind, in_folds = METHODS[method].selector_class, METHODS[method].fold_settings
    horizon = np.sort(cohort.outcome.time)[-4] - 0.5
    with pytest.raises(pf.InputError, match="5 training patients in each class, but there are 4 followed"):
        fitted(cohort, kind, horizon=horizon)
    assert np.isfinite(fitted(cohort, kind, horizon=horizon, **in_folds).scores_).all()


@pytest.mark.parametrize(
    ("settings", "classes", "message"),
    [
        ({}, 3, "two classes, not 3"),
        ({"wavelet": "scan"}, 2, "needs survival times"),
        ({"wavelet": "morlet"}, 2, "no wavelet 'morlet'"),
        ({"repeats": 0}, 2, "repeats must be"),
        ({"gene_order": "start"}, 2, "gene_order must be"),
    ],
)
def test_refuses(cohort, settings, classes, message):
    with pytest.raises(pf.InputError, match=message):
        WaveletCnnSelector(**settings).fit(cohort.values, np.arange(110) % classes)


def test_importing_the_selectors_does_not_load_tensorflow():
    code = "import sys; from pancfs.selectors import SwtCnnSelector, WaveletCnnSelector; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    assert "tensorflow" not in loaded.stdout.split()
