import numpy as np
import pytest

from pancfs.validation.estimates import Estimate, over_cohorts, over_left_out_cohorts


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
