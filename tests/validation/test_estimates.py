import numpy as np
import pytest
from scipy import stats

from pancfs.data.folds import Fold
from pancfs.validation.estimates import Estimate, over_cohorts, over_folds, over_left_out_cohorts


def test_cohorts_that_agree_are_weighted_by_precision_alone():
    found = over_cohorts([Estimate(0.6, 0.03), Estimate(0.61, 0.04)])
    assert (found.value, found.se) == pytest.approx((0.6036, 0.024))


def test_two_cohorts_that_disagree_have_half_their_distance_as_the_error():
    found = over_cohorts([Estimate(0.5, 0.02), Estimate(0.7, 0.02)])
    assert (found.value, found.se) == pytest.approx((0.6, 0.1))


@pytest.mark.parametrize("count", [2, 3, 10])
def test_equal_left_out_cohorts_inflate_the_variance_alike_whatever_their_number(count):
    found = over_left_out_cohorts([Estimate(0.6, 0.04)] * count + [Estimate(note="no events")])
    assert (found.value, found.se**2) == pytest.approx((0.6, 5 / 3 * 0.04**2 / count))


@pytest.mark.parametrize("sizes", [(150, 230), (80, 150, 250), (50, 80, 120, 160, 250)])
def test_left_out_cohorts_cover_chance_on_noise(sizes):
    """Correlated genes have a z in each cohort, on which the other cohorts' ten best genes are tested."""
    rng, root = np.random.default_rng(0), np.sqrt(sizes)[:, None]
    modules = rng.normal(size=(20, 2000)) * 0.55 / np.sqrt(np.arange(1, 21))[:, None]
    deviations = np.sqrt(1 + (modules**2).sum(axis=0))
    covered = []
    for _ in range(2000):
        z = (rng.normal(size=(len(sizes), 20)) @ modules + rng.normal(size=(len(sizes), 2000))) / deviations
        trained = (root * z).sum(axis=0) - root * z
        trained[np.abs(trained) < np.sort(np.abs(trained))[:, [-10]]] = 0
        errors = 1 / root[:, 0]
        weights = trained / deviations
        lengths = np.linalg.norm(np.hstack([weights @ modules.T, weights]), axis=1)
        values = errors * (trained * z).sum(axis=1) / lengths
        estimates = list(map(Estimate, values, errors))
        ours, independent = over_left_out_cohorts(estimates), over_cohorts(estimates)
        assert ours.value == independent.value
        covered.append([abs(found.value) < 1.96 * found.se for found in (ours, independent)])
    ours, independent = np.mean(covered, axis=0)
    assert independent < 0.93 < ours < 0.97


def test_the_folds_own_errors_steady_the_interval_of_a_mean_and_keep_its_width():
    """For the plain mean of independent values, whose true standard error is known."""
    random = np.random.default_rng(0)
    values, plain, floored = stats.zscore(random.normal(size=120)), [], []
    for _ in range(100):
        deals = [random.permutation(120).reshape(5, 24) for _ in range(10)]
        tests = np.concatenate(deals)
        folds = [Fold(n // 5, n, np.setdiff1d(np.arange(120), test), test) for n, test in enumerate(tests)]
        means, errors = values[tests].mean(axis=1), stats.sem(values[tests], axis=1)
        plain.append(over_folds(means, folds).se)
        floored.append(over_folds(means, folds, errors).se)
    assert (np.array(floored) >= plain).all()
    assert np.mean(floored) == pytest.approx(np.mean(plain), rel=0.06)
    assert min(plain) < 120**-0.5 < min(floored)
    assert np.std(floored) < 0.7 * np.std(plain)
