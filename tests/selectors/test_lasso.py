from unittest.mock import Mock

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pancfs import r
from pancfs._utils.errors import InputError
from pancfs.data.outcomes import Classes, Survival
from pancfs.selectors.lasso import LassoSelector, lasso_folds


def simulated(n=90, p=25, effect=1.0, seed=0):
    rng = np.random.default_rng(seed)
    z = rng.normal(size=(n, p))
    risk = effect * (z[:, 0] - z[:, -1] * (p > 1))
    time = np.ceil(20 * rng.exponential(np.exp(-risk)))  # with ties
    x = (5 + z * rng.uniform(0.3, 3, p)).astype(np.float32)
    return x, time, rng.random(n) < 0.7, risk + rng.normal(size=n)


@pytest.mark.r
def test_coefficients_equal_a_direct_cv_glmnet(rscript, tmp_path):
    x, time, event, noisy = simulated()
    two, three = (noisy > 0) * 1, np.digitize(noisy, [-0.7, 0.7])
    outcomes = [Survival.of(time, event), Classes.of(two), Classes.of(three)]
    folds = {f"fold{i}": lasso_folds(y, np.arange(len(x)), 4, 7) + 1 for i, y in enumerate(outcomes)}
    pd.DataFrame({"time": time, "event": event * 1, "two": two, "three": three} | folds).to_csv(
        tmp_path / "y.csv"
    )
    np.savetxt(tmp_path / "x.txt", x)
    printed = rscript("""
        library(glmnet); x <- scale(read.table("x.txt"), scale = FALSE); d <- read.csv("y.csv")
        show <- function(y, family, foldid, ...) {
          b <- coef(cv.glmnet(x, y, family = family, foldid = foldid, ...), s = "lambda.min")
          cat(format(t(tail(as.matrix(do.call(cbind, c(b))), ncol(x))), digits = 15), "\n")
        }
        show(survival::Surv(d$time, d$event), "cox", d$fold0, cox.ties = "breslow")
        show(d$two, "binomial", d$fold1); show(d$three, "multinomial", d$fold2)
    """)
    for outcome, line in zip(outcomes, printed.splitlines(), strict=True):
        lasso = LassoSelector(seed=7, n_folds=4).fit(x, outcome)
        np.testing.assert_allclose(lasso.coef_.ravel(), np.array(line.split(), float), atol=1e-8)
        assert set(lasso.order_[:2]) == {0, 24}
        selected = lasso.table_["selected"].to_numpy()
        assert selected[lasso.order_[: selected.sum()]].all()
        assert len(set(lasso.scores_)) == 25
        if lasso.coef_.ndim == 1:
            assert lasso.table_["direction"].iloc[[0, 24]].tolist() == [1, -1]
    assert lasso.coef_.shape == (25, 3)


def with_a_late_minimum():
    """Two nearly equal genes whose difference matters. They enter only after a long, flat stretch."""
    rng = np.random.default_rng(0)
    x = rng.normal(size=(300, 8))
    risk = x[:, 0] + x[:, 2]
    x[:, 2] = x[:, 1] + 0.05 * x[:, 2]
    return x.astype(np.float32), np.ceil(20 * rng.exponential(np.exp(-risk))), rng.random(300) < 0.7


@pytest.mark.r
@pytest.mark.parametrize(
    "cohort",
    [simulated(60, 80), simulated(60, 80, 6), simulated(2000, 60), with_a_late_minimum()],
    ids=["weak", "strong", "large", "late minimum"],
)
def test_the_shortened_cox_path_chooses_as_the_whole_one_does(rscript, tmp_path, cohort):
    x, time, event = cohort[:3]
    outcome = Survival.of(time, event)
    # Events go half a day earlier in R, as glmnet 4 drops the censored from a late tie.
    np.savetxt(tmp_path / "x.txt", np.c_[time, event, lasso_folds(outcome, np.arange(len(x)), 4, 0) + 1, x])
    printed = rscript("""
        library(glmnet); d <- as.matrix(read.table("x.txt")); y <- survival::Surv(d[, 1] - d[, 2] / 2, d[, 2])
        x <- scale(d[, -(1:3)], scale = FALSE)
        fit <- cv.glmnet(x, y, family = "cox", foldid = d[, 3], cox.ties = "breslow")
        cat(format(as.numeric(coef(fit, s = "lambda.min")), digits = 15))
    """)
    found = LassoSelector(n_folds=4).fit(x, outcome).coef_
    assert found.any()
    np.testing.assert_allclose(found, np.array(printed.split(), float), atol=1e-6)


@pytest.mark.r
def test_a_late_minimum_finds_the_planted_difference():
    x, time, event = with_a_late_minimum()
    coef = LassoSelector(n_folds=4).fit(x, Survival.of(time, event)).coef_
    np.testing.assert_allclose(coef[:3], [1, -20, 20], rtol=0.25)


@pytest.mark.r
def test_without_signal_glmnet_never_gets_most_of_the_genes(monkeypatch):
    x, time, event, _ = simulated(n=500, p=3000, effect=0)
    monkeypatch.setattr(r, "call", spy := Mock(wraps=r.call))
    LassoSelector(n_folds=3).fit(x, Survival.of(time, event))
    assert max(call.kwargs["x"].shape[1] for call in spy.call_args_list) < 900


@pytest.mark.r
def test_a_working_set_of_genes_gives_the_model_of_all_genes(rscript, tmp_path, monkeypatch):
    monkeypatch.setattr("pancfs.selectors._lasso_path._FIRST_GENES", 1)
    x, time, event, noisy = simulated(n=80, p=400, effect=2)
    three = np.digitize(noisy, [-1, 1])
    outcomes = [Survival.of(time, event), Classes.of(noisy > 0), Classes.of(three)]
    folds = [lasso_folds(outcome, np.arange(80), 4, 0) + 1 for outcome in outcomes]
    np.savetxt(tmp_path / "x.txt", np.column_stack([time, event, noisy > 0, three, *folds, x]))
    printed = rscript("""
        library(glmnet); d <- as.matrix(read.table("x.txt"))
        show <- function(y, family, foldid, ...) {
          fit <- cv.glmnet(scale(d[, -(1:7)], scale = FALSE), y, family = family, foldid = foldid, ...)
          b <- as.matrix(do.call(cbind, c(coef(fit, s = "lambda.min"))))
          cat(format(c(fit$lambda.min, t(tail(b, 400))), digits = 15), "\n")
        }
        show(survival::Surv(d[, 1], d[, 2]), "cox", d[, 5], cox.ties = "breslow")
        show(d[, 3], "binomial", d[, 6]); show(d[, 4], "multinomial", d[, 7])
    """)
    for outcome, line in zip(outcomes, printed.splitlines(), strict=True):
        lasso, (best, *coef) = LassoSelector(n_folds=4).fit(x, outcome), map(float, line.split())
        assert lasso.details_["lambda_min"] == pytest.approx(best)
        assert lasso.details_["n_selected"] > 1
        np.testing.assert_allclose(lasso.coef_.ravel(), coef, atol=1e-4)


@pytest.mark.r
@pytest.mark.parametrize(("strata", "level"), [(1, 20), (6, 0), (6, 20)])
def test_the_model_is_at_the_penalised_optimum_of_coxph(rscript, tmp_path, strata, level):
    x, time, event, _ = simulated(n=120, p=16)
    x += level
    outcome = Survival.of(time, event, np.arange(120) % strata)
    lasso = LassoSelector(n_folds=3).fit(x, outcome)
    np.savetxt(tmp_path / "x.txt", np.c_[time, event, outcome.strata, x])
    np.savetxt(tmp_path / "coef.txt", lasso.coef_)
    printed = rscript("""
        library(survival); d <- as.matrix(read.table("x.txt"))
        model <- Surv(d[, 1], d[, 2]) ~ d[, -(1:3)] + strata(d[, 3])
        fit <- coxph(model, init = scan("coef.txt"), iter.max = 0, ties = "breslow")
        cat(colMeans(residuals(fit, "score")))
    """)
    pull = np.array(printed.split(), float) / x.std(axis=0) / lasso.details_["lambda_min"]
    chosen = lasso.coef_ != 0
    assert 1 < chosen.sum() < 16
    np.testing.assert_allclose(pull[chosen], np.sign(lasso.coef_[chosen]), atol=0.02)
    assert (np.abs(pull[~chosen]) < 1).all()


@pytest.mark.r
def test_a_gene_that_only_marks_the_stratum_is_not_selected():
    x, time, event, _ = simulated(n=40, p=2, effect=0, seed=1)
    batch = np.arange(40) % 2
    x[:, 0], time = batch, time * 20.0**batch
    assert LassoSelector(n_folds=3).fit(x, Survival.of(time, event)).coef_[0] < 0
    assert LassoSelector(n_folds=3).fit(x, Survival.of(time, event, batch)).coef_[0] == 0


@pytest.mark.r
def test_selecting_no_gene_is_a_result():
    x, time, event, _ = simulated(effect=0, seed=1)
    lasso = LassoSelector(n_genes=3).fit(x, Survival.of(time, event))
    assert not lasso.coef_.any() and lasso.details_["n_selected"] == 0
    assert lasso.transform(x).shape == (90, 3)


@pytest.mark.r
def test_one_gene_and_a_time_of_zero():
    x, time, event, _ = simulated(p=1)
    lasso = LassoSelector().fit(x, Survival.of(time - 1, event))
    assert lasso.coef_.shape == (1,) and lasso.coef_[0] > 0


@pytest.mark.r
def test_three_samples_a_class_are_enough():
    x = simulated(n=6)[0]
    x[3:, 4] += 50
    assert LassoSelector().fit(x, list("aaabbb")).order_[0] == 4


def test_too_little_data_is_refused():
    x, time, *_ = simulated(n=12)
    with pytest.raises(InputError, match="a: 2, b: 10"):
        LassoSelector().fit(x, list("aa" + "b" * 10))
    with pytest.raises(InputError, match="12 patients have 2"):
        LassoSelector().fit(x, Survival.of(time, np.arange(12) < 2))
    with pytest.raises(InputError, match="varies"):
        LassoSelector().fit(x * 0, list("ab" * 6))


@given(st.integers(3, 40), st.integers(0, 40), st.integers(0, 99))
def test_folds_keep_patients_together_and_spread_the_events(events, censored, seed):
    patients = np.repeat(np.arange(events + censored), 2)
    outcome = Survival.of(patients + 1, patients < events, patients % 3)
    folds = lasso_folds(outcome, patients, 10, seed)
    assert (folds[::2] == folds[1::2]).all()
    per_fold = np.bincount(folds[::2], outcome.event[::2])
    assert len(per_fold) == min(10, events) and per_fold.min() >= 1 and np.ptp(per_fold) <= 1
