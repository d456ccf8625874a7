import itertools
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest

from pancfs._utils import progress
from pancfs._utils.errors import InputError
from pancfs._utils.parallel import workers
from pancfs.data.outcomes import Survival
from pancfs.selectors import SelectionLayerSelector, selection_layer
from pancfs.selectors._trial_counts import TrialCounts, wilson
from pancfs.selectors.selection_layer import SETTLING_ROUND, min_max

PLANTED = 6


def selector(**settings):
    return SelectionLayerSelector(
        **{"trials": 16, "epochs": 60, "hidden": (64, 32), "top_n": (3, 6), **settings}
    )


def simulated(classes=2):
    """Log values of 24 samples and 100 genes. Genes 0–2 are raised in the second class, 3–5 in another."""
    x = np.random.default_rng(0).normal(6, 0.5, (24, 100))
    y = np.arange(24) % classes
    x[y == 1, :3] += 4
    x[y == 2 % classes, 3:PLANTED] += 4
    return x, y


@pytest.mark.parametrize("classes", [2, 3])
def test_planted_genes_come_first_with_their_direction(classes):
    fit = selector(n_genes=PLANTED).fit(*simulated(classes))
    table = fit.table_
    assert fit.get_support(indices=True).tolist() == list(range(PLANTED))
    assert table["direction"][:PLANTED].tolist() == [1, 1, 1, -1, -1, -1]
    assert (table["top_3"].sum(), table["top_6"].sum()) == (3 * 16, 6 * 16)
    assert (table["top_3"] <= table["top_6"]).all()
    best = table.iloc[fit.order_]
    assert best.index.equals(table.sort_values(["top_6", "mean_weight"], ascending=False).index)
    assert (fit.details_["trials"], fit.details_["mean_epochs"]) == (16, 60)


def test_survival_is_labelled_at_the_horizon_and_early_censoring_is_counted():
    x, y = simulated()
    time, event = np.where(y == 1, 100, 900), np.ones(24, int)
    time[:2], event[:2] = 50, 0
    fit = selector(top_n=6, horizon=200).fit(x, Survival.of(time, event))
    pd.testing.assert_frame_equal(fit.table_, selector(top_n=6).fit(x[2:], y[2:]).table_)
    assert (fit.details_["left_out"], fit.details_["class_sizes"]) == (2, [11, 11])
    with pytest.raises(InputError, match=r"0 'event by 60 days'.*another horizon"):
        selector(horizon=60).fit(x, Survival.of(time, event))


def test_a_constant_gene_is_last_and_changes_nothing():
    x, y = simulated()
    fit = selector().fit(np.c_[x, np.full(24, 3.0)], y)
    assert fit.order_[-1] == 100
    pd.testing.assert_frame_equal(fit.table_[:100], selector().fit(x, y).table_)
    with pytest.raises(InputError, match="same value"):
        selector().fit(np.ones_like(x), y)


def test_settling_gives_the_first_trials_of_a_full_run_on_any_workers():
    x, y = simulated()
    with workers(2):
        settled = selector(trials=1000, settle=True).fit(x, y)
    assert settled.details_["trials"] == SETTLING_ROUND
    pd.testing.assert_frame_equal(settled.table_, selector(trials=SETTLING_ROUND).fit(x, y).table_)
    assert not settled.table_.equals(selector(trials=SETTLING_ROUND, seed=1).fit(x, y).table_)


def test_an_unsettled_list_takes_every_trial():
    fit = selector(trials=100, epochs=1, settle=True).fit(*simulated())
    assert fit.details_["trials"] == 100


def test_rounds_share_one_bar_that_leaves_out_resumed_trials(monkeypatch, caplog, tmp_path):
    monkeypatch.setattr(selection_layer, "ROUND", 16)
    monkeypatch.setattr(progress, "monotonic", itertools.count(0, 40).__next__)
    x, y = simulated()
    with workers(checkpoint=tmp_path):
        selector(trials=16).fit(x, y)
        with caplog.at_level("INFO", "pancfs"):
            resumed = selector(trials=44).fit(x, y)
    assert [line for line in caplog.messages if line.endswith("left.")] == [
        "Trials: 8 of 28, about 0:01:40 left.",
        "Trials: 16 of 28, about 0:01:00 left.",
        "Trials: 24 of 28, about 0:00:20 left.",
    ]
    pd.testing.assert_frame_equal(resumed.table_, selector(trials=44).fit(x, y).table_)


def test_a_tolerance_ends_converged_trials():
    fit = selector(epochs=1000, tolerance=0.05).fit(*simulated())
    assert 30 < fit.details_["mean_epochs"] < 500
    assert set(fit.order_[:PLANTED]) == set(range(PLANTED))


@pytest.mark.parametrize(
    "setting",
    [
        {"trials": 0},
        {"epochs": 2.5},
        {"top_n": ()},
        {"top_n": (10, 0)},
        {"hidden": "500"},
        {"dropout": 1},
        {"learning_rate": float("nan")},
        {"tolerance": -1},
        {"horizon": None},
        {"activation": "softmax"},
    ],
)
def test_a_bad_setting_is_named(setting):
    with pytest.raises(InputError, match=f"^{next(iter(setting))} must"):
        selector(**setting).fit(*simulated())


def test_importing_the_selector_leaves_tensorflow_unloaded():
    code = "import sys, pancfs.selectors.selection_layer; assert 'tensorflow' not in sys.modules"
    subprocess.run([sys.executable, "-c", code], check=True)


@given(st.integers(0, 1000), st.sampled_from([1e-3, 1, 200]))
def test_min_max_is_on_the_linear_scale(seed, spread):
    logs = (5 + spread * np.random.default_rng(seed).random((6, 4))).astype(np.float32)
    linear = 2 ** logs.astype(float) - 1
    np.testing.assert_allclose(min_max(logs), (linear - linear.min(0)) / np.ptp(linear, axis=0), atol=1e-5)


@given(st.integers(1, 2000), st.floats(0, 1))
def test_the_interval_is_scipys(trials, share):
    count = round(share * trials)
    expected = binomtest(count, trials).proportion_ci(method="wilson")
    np.testing.assert_allclose(np.ravel(wilson(np.array([count]), trials)) / trials, expected, atol=1e-9)


def tally(means, noise, trials):
    rng = np.random.default_rng(0)
    each = [TrialCounts.of(rng.normal(means, noise), (50,), 1, seed) for seed in range(trials)]
    return sum(each[1:], each[0])


def test_ties_are_broken_at_random():
    counts = tally(np.ones(100), 0, 400).counts
    assert 160 < counts.min() < counts.max() < 240


def test_turnover_estimates_the_share_of_wrong_genes():
    means = -np.sort(-np.random.default_rng(1).normal(size=3000))
    few, many = tally(means, 1, 48), tally(means, 1, 1000)
    for counts in (few, many):
        wrong = (counts.table()["score"].nlargest(50).index >= 50).mean()
        assert counts.turnover() == pytest.approx(wrong, abs=0.1)
    assert many.turnover() < few.turnover() / 2
