import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from pancfs.data.outcomes import Survival
from pancfs.survival.cox import baseline_hazard, fit_cox, martingale_residuals
from pancfs.survival.screen import added_score_test, score_test, screen_cox

TIGHT = "control <- coxph.control(eps = 1e-11, toler.chol = 1e-13, iter.max = 50)\n"


@pytest.mark.r
def test_fit_matches_coxph(tied, in_r):
    x, outcome = tied
    coef, cov, loglik, residuals, added, ridge, times, hazard = in_r(
        x,
        outcome,
        TIGHT
        + """f <- coxph(Surv(time, event) ~ x0 + x1 + x2 + strata(s), d, control = control)
        out(coef(f)); out(vcov(f)); out(f$loglik); out(residuals(f))
        out(sapply(d[c("x3", "x4", "x5")], function(v)
          coxph(Surv(time, event) ~ x0 + x1 + x2 + v + strata(s), d, init = c(coef(f), 0))$score))
        r <- coxph(Surv(time, event) ~ ridge(x0, x1, theta = 9, scale = FALSE) + strata(s), d,
                   control = control)
        out(coef(r), sqrt(diag(r$var)))
        h <- basehaz(coxph(Surv(time, event) ~ x0, d, init = 1, iter.max = 0), centered = FALSE)
        h <- h[h$time %in% d$time[d$event == 1], ]; out(h$time); out(h$hazard)""",
    )
    fit = fit_cox(x[:, :3], outcome)
    assert fit.converged
    assert_allclose(fit.coef, coef, rtol=1e-6)
    assert_allclose(fit.cov.ravel(), cov, rtol=1e-6)
    assert_allclose([fit.null_loglik, fit.loglik], loglik, rtol=1e-9)
    assert_allclose(martingale_residuals(x[:, :3] @ fit.coef, outcome), residuals, atol=1e-7)
    assert_allclose(added_score_test(x[:, 3:], x[:, :3], fit.coef, outcome) ** 2, added, rtol=1e-6)
    shrunk = fit_cox(x[:, :2], outcome, ridge=9)
    assert_allclose([*shrunk.coef, *shrunk.se], ridge, rtol=1e-6)
    assert_allclose(baseline_hazard(x[:, 0], outcome), [times, hazard], rtol=1e-9)


@pytest.mark.r
@pytest.mark.parametrize("copies", [1, 4])  # small and large cohorts sum their risk sets differently
def test_screens_match_coxph(tied, in_r, copies):
    x, outcome = tied
    rows = np.tile(np.arange(len(x)), copies)
    expected = in_r(
        x[rows],
        outcome[rows],
        TIGHT
        + """for (v in d[paste0("x", 0:5)]) {
          f <- coxph(Surv(time, event) ~ v + strata(s), d, control = control)
          out(coef(summary(f))[c(1, 3:5)], f$score)
        }""",
    )
    ours = screen_cox(x[rows], outcome[rows]).assign(score=score_test(x[rows], outcome[rows]) ** 2)
    assert_allclose(ours, expected, rtol=1e-6)


@given(st.integers(0, 10**6), st.integers(3, 60))
def test_screen_agrees_with_single_fits_on_wild_genes(seed, size):
    rng = np.random.default_rng(seed)
    x = (rng.standard_cauchy((size, 12)) * (rng.random((size, 12)) < np.linspace(0, 1, 12))).astype(
        np.float32
    )
    outcome = Survival(rng.integers(1, 12, size) * 1.0, rng.random(size) < 0.6, rng.integers(2, size=size))
    table = screen_cox(x, outcome)
    assert np.isfinite(table[["coef", "z", "pvalue"]]).all(axis=None)
    assert np.isfinite(score_test(x, outcome)).all()
    for gene, row in table.iterrows():
        fit = fit_cox(x[:, [gene]], outcome)
        if fit.converged:
            assert row["z"] == pytest.approx(fit.coef[0] / fit.se[0], abs=1e-5)


def test_blocks_do_not_change_a_gene(tied):
    x, outcome = tied
    wide = np.tile(x, 100)
    assert_allclose(screen_cox(wide, outcome)["z"], np.tile(screen_cox(x, outcome)["z"], 100), rtol=1e-9)
    assert_allclose(score_test(wide, outcome), np.tile(score_test(x, outcome), 100), rtol=1e-9)


def test_undetermined_models_do_not_converge(tied):
    x, outcome = tied
    constant = np.full((len(x), 1), 0.1)
    separating = (outcome.time <= 3)[:, None]
    for columns in (x[:, [0, 0]], constant, separating, -outcome.time[:, None], np.c_[x[:, :2], separating]):
        fit = fit_cox(columns, outcome)
        assert not fit.converged
        assert np.isfinite([fit.coef, fit.se]).all()
    assert not fit_cox(x[~outcome.event], outcome[~outcome.event]).converged
    assert fit_cox(separating, outcome, ridge=1).converged
    assert screen_cox(constant, outcome).loc[0, ["coef", "z", "pvalue"]].tolist() == [0, 0, 1]
    assert score_test(constant, outcome) == 0
    fit = fit_cox(x[:, :2], outcome)
    assert (added_score_test(x[:, :2], x[:, :2], fit.coef, outcome) == 0).all()


@given(st.integers(401, 600), st.integers(1, 5), st.integers(1, 3), st.integers(0, 99))
def test_a_large_screen_equals_one_fit_for_each_gene(patients, genes, strata, seed):
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(patients, genes))
    time = np.ceil(10 * rng.exponential(np.exp(-x[:, 0])))
    outcome = Survival.of(time, rng.random(patients) < 0.6, rng.integers(strata, size=patients))
    fits = [fit_cox(gene, outcome) for gene in x.T]
    expected = [(fit.coef[0], fit.se[0]) for fit in fits]
    assert_allclose(screen_cox(x, outcome)[["coef", "se"]], expected, rtol=1e-6, atol=1e-7)
