import numpy as np
import pytest

import pancfs as pf
from pancfs.data.outcomes import Classes, Survival
from pancfs.nn import trainer
from pancfs.nn.backend import tf
from pancfs.nn.losses import loss_inputs, negative_log_likelihood
from pancfs.nn.trainer import pad, to_tensors
from pancfs.survival.concordance import harrell_c


def test_cox_loss_is_breslows_with_ties_strata_and_padding():
    random = np.random.default_rng(0)
    outcome = Survival.of(random.integers(1, 9, 40), random.random(40) < 0.6, random.integers(3, size=40))
    risk = random.normal(size=48).astype(np.float32)
    at_risk = (outcome.time >= outcome.time[:, None]) & (outcome.strata == outcome.strata[:, None])
    expected = -(risk[:40] - np.log(at_risk @ np.exp(risk[:40])))[outcome.event].sum()
    loss = negative_log_likelihood(tf.constant(risk[:, None, None]), loss_inputs(outcome, 48))
    assert loss.numpy() == pytest.approx(expected, rel=1e-6)


def test_class_loss_starts_at_the_entropy_of_the_class_sizes():
    outcome = Classes.of(list("aaaaaabbbc"))
    loss = negative_log_likelihood(tf.zeros((16, 1, 3)), loss_inputs(outcome, 16))
    assert loss.numpy() == pytest.approx(-(6 * np.log(0.6) + 3 * np.log(0.3) + np.log(0.1)), rel=1e-6)


def test_a_linear_ungated_network_is_gradient_descent_on_the_logistic_loss():
    random = np.random.default_rng(1)
    x, y = random.normal(size=(60, 100)), random.integers(2, size=60)
    x = (x - x.mean(axis=0)) / x.std(axis=0)
    weights = np.zeros(100)
    for _ in range(20):
        weights += 0.04 / 100 * (y - 1 / (1 + (1 / y.mean() - 1) * np.exp(-x @ weights))) @ x
    selector = pf.selectors.GatedSelector(hidden=0, gate_step=0).fit(x, y)
    np.testing.assert_allclose(selector.predict(x), x @ weights, atol=0.03)  # the random start stays in
    assert np.std(x @ weights) > 0.3


def test_the_step_is_capped_where_one_module_dominates_many_patients():
    random = np.random.default_rng(2)
    factor = random.normal(size=3000)
    x = factor[:, None] + random.normal(size=(3000, 48))
    outcome = Survival.of(random.exponential(size=3000) / np.exp(0.7 * factor), np.ones(3000))
    risk = pf.selectors.GatedSelector().fit(x, outcome).predict(x)
    assert np.polyfit(factor, risk, 1)[0] == pytest.approx(0.7, abs=0.07)
    assert harrell_c(risk, outcome).value > harrell_c(factor, outcome).value - 0.01


def test_folds_of_slightly_different_sizes_share_one_compilation():
    random = np.random.default_rng(3)
    for n, p in [(58, 97), (61, 103), (64, 112)]:
        selector = pf.selectors.GatedSelector(epochs=n, members=1)
        selector.fit(random.normal(size=(n, p)), np.arange(n) % 2)
    assert trainer._compiled(selector.network_).experimental_get_tracing_count() == 1


def test_a_large_padded_array_is_lent_and_not_copied():
    lent, small = pad(np.ones((100, 200), np.float32), 128, 256), pad(np.ones(3, np.float32), 16)
    tensors = to_tensors({"lent": lent, "small": small})
    lent[0, 0] = small[0] = 7
    assert (tensors["lent"].numpy()[0, 0], tensors["small"].numpy()[0]) == (7, 1)
