import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pancfs.data.outcomes import Survival
from pancfs.survival.cox import fit_cox
from pancfs.survival.stepwise import stepwise_cox


def simulated(seed, n=150, p=30, effects=(0.9, -0.7, 0.6)):
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(n, p)) + 0.6 * rng.normal(size=(n, 1))
    death = rng.exponential(500 * np.exp(-x[:, : len(effects)] @ np.array(effects)))
    censor = rng.exponential(1500, n)
    return x * rng.uniform(0.5, 3, p) + 5, Survival.of(
        np.ceil(np.minimum(death, censor) / 10), death < censor
    )


def with_a_proxy():
    """The last gene is a noisy sum of the two true ones: the best alone, and useless beside them."""
    x, outcome = simulated(0, n=300, effects=(1, 1))
    z = (x[:, :2] - 5) / x[:, :2].std(axis=0)
    x[:, -1] = z.sum(axis=1) + np.random.default_rng(1).normal(0, 0.6, len(x))
    return x, outcome


@pytest.mark.r
@pytest.mark.parametrize(
    ("data", "fewest", "removed"),
    [(simulated(0, effects=(0.9, -1.2, 0.6, 0.3, 0.3)), 3, 0), (with_a_proxy(), 2, 1)],
)
def test_equals_the_selection_written_in_r(rscript, tmp_path, data, fewest, removed):
    x, outcome = data
    pd.DataFrame(x).assign(time=outcome.time, event=outcome.event * 1).to_csv(tmp_path / "d.csv", index=False)
    printed = rscript("""
        library(survival)
        d <- read.csv("d.csv"); y <- Surv(d$time, d$event); x <- as.matrix(d[1:30])
        left <- which(apply(x, 2, function(g) summary(coxph(y ~ g))$coefficients[5]) < 0.05)
        kept <- c(); beta <- c()
        while (length(left)) {
          score <- sapply(left, function(j) coxph(y ~ x[, c(kept, j)], init = c(beta, 0), iter.max = 0)$score)
          if (max(score) < qchisq(0.95, 1)) break
          kept <- c(kept, left[which.max(score)]); left <- left[-which.max(score)]
          beta <- coef(coxph(y ~ x[, kept]))
        }
        entered <- length(kept)
        repeat {
          fit <- summary(coxph(y ~ x[, kept]))$coefficients
          if (max(fit[, 5]) < 0.05) break
          kept <- kept[-which.max(fit[, 5])]
        }
        cat(entered, kept - 1, format(fit[, 1], digits = 12))
    """)
    entered, *model = printed.split()
    expected_columns, expected = np.array(model, float).reshape(2, -1)
    columns, coefficients = stepwise_cox(x, outcome, most=30)
    assert len(columns) >= fewest
    assert int(entered) - len(columns) == removed
    np.testing.assert_array_equal(columns, expected_columns)
    np.testing.assert_allclose(coefficients, expected, rtol=1e-5)


def test_a_gene_that_later_ones_explain_leaves_the_model():
    x, outcome = with_a_proxy()
    assert stepwise_cox(x, outcome, most=1)[0].tolist() == [29]
    assert set(stepwise_cox(x, outcome, most=3)[0]) == {0, 1}


@given(st.integers(0, 10_000), st.integers(15, 80))
def test_every_gene_is_significant_beside_the_others(seed, n):
    x, outcome = simulated(seed, n=n)
    columns, coefficients = stepwise_cox(x, outcome, most=10)
    if len(columns):
        assert (np.abs(coefficients) > 1.959 * fit_cox(x[:, columns], outcome).se).all()


def test_stops_at_the_limit_with_the_planted_genes():
    x, outcome = simulated(1, n=400, effects=(0.9, -1.4))
    columns, coefficients = stepwise_cox(x, outcome, most=2)
    assert dict(zip(columns, np.sign(coefficients), strict=True)) == {0: 1, 1: -1}


@pytest.mark.parametrize("width", [0, 3])
def test_may_choose_nothing(width):
    _, outcome = simulated(2)
    columns, coefficients = stepwise_cox(np.ones((len(outcome), width)), outcome, most=5)
    assert columns.shape == coefficients.shape == (0,)


def test_passes_over_a_gene_that_would_complete_a_perfect_ordering():
    rng = np.random.default_rng(3)
    x = rng.normal(size=(40, 2))
    outcome = Survival.of(np.exp(-x.sum(axis=1)), np.ones(40))
    columns, coefficients = stepwise_cox(x, outcome, most=2)
    assert len(columns) == 1
    assert 0 < coefficients[0] < 3


@given(st.integers(0, 10_000), st.integers(8, 60))
def test_copies_never_enter_twice_and_coefficients_stay_finite(seed, n):
    x, outcome = simulated(seed, n=n)
    columns, coefficients = stepwise_cox(np.hstack([x, 2 * x]), outcome, most=10)
    assert len(set(columns % 30)) == len(columns) <= 10
    assert np.isfinite(coefficients).all()
