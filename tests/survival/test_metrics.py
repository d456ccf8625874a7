import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.special import expit

from pancfs.data.outcomes import Survival
from pancfs.survival.concordance import harrell_c, uno_c
from pancfs.survival.curves import kaplan_meier, log_rank, median_follow_up, median_time
from pancfs.survival.horizon import brier, net_benefit, roc_curve, time_auc, withheld

patients = st.lists(
    st.tuples(st.integers(1, 6), st.booleans(), st.integers(0, 1), st.integers(0, 4)), min_size=1, max_size=25
)


def unzip(rows):
    time, event, strata, score = map(np.array, zip(*rows, strict=True))
    return score.astype(float), Survival(time.astype(float), event, strata)


def pooled(outcome):
    return Survival(outcome.time, outcome.event, 0 * outcome.strata)


@pytest.mark.r
def test_concordance_matches_r(tied, in_r):
    x, outcome = tied
    expected = in_r(
        x,
        outcome,
        """for (w in c("n", "n/G2")) for (f in c(Surv(time, event) ~ x0, Surv(time, event) ~ x0 + strata(s)))
          for (tau in list(NULL, 10)) {
            fit <- concordance(f, d, reverse = TRUE, timewt = w, ymax = tau)
            out(fit$concordance, sqrt(fit$var))
          }""",
    )
    ours = [
        c(x[:, 0], y, tau)
        for c in (harrell_c, uno_c)
        for y in (pooled(outcome), outcome)
        for tau in (None, 10)
    ]
    assert_allclose(ours, expected, rtol=1e-9)


@pytest.mark.r("riskRegression")
def test_auc_and_brier_match_risk_regression(tied, in_r):
    x, outcome = tied
    expected = in_r(
        x,
        outcome,
        """suppressMessages(library(riskRegression))
        for (t in c(3, 10.5, 20)) {
          s <- Score(list(plogis(d$x0)), Surv(time, event) ~ 1, d, times = t, null.model = FALSE)
          out(s$AUC$score$AUC, s$AUC$score$se, s$Brier$score$Brier, s$Brier$score$se)
        }""",
    )
    risk = expit(x[:, 0].astype(float))
    ours = [(*time_auc(risk, outcome, days), *brier(risk, outcome, days)) for days in (3, 10.5, 20)]
    assert_allclose(ours, expected, rtol=1e-8)


@pytest.mark.r
@pytest.mark.parametrize("last_dies", [False, True])
def test_curves_match_r(tied, in_r, last_dies):
    x, outcome = tied
    outcome.event[outcome.time == outcome.time.max()] = last_dies
    outcome.event[outcome.time == 1] = False
    *columns, pvalues = in_r(
        x,
        outcome,
        """k <- survfit(Surv(time, event) ~ 1, d)
        for (v in c("time", "surv", "lower", "upper", "n.risk", "n.event", "n.censor")) out(k[[v]])
        out(survdiff(Surv(time, event) ~ I(x0 > 0), d)$pvalue,
            survdiff(Surv(time, event) ~ I(x0 > 0) + strata(s), d)$pvalue,
            survdiff(Surv(time, event) ~ I(time < 8), d)$pvalue)""",
    )
    assert_allclose(kaplan_meier(outcome).to_numpy().T, columns, rtol=1e-9)
    high = x[:, 0] > 0
    ours = (
        log_rank(high, pooled(outcome)),
        log_rank(high, outcome),
        log_rank(outcome.time < 8, pooled(outcome)),
    )
    assert_allclose(ours, pvalues, rtol=1e-8)


@given(patients)
def test_harrell_c_counts_pairs(rows):
    score, y = unzip(rows)
    first = (y.time[:, None] < y.time) | ((y.time[:, None] == y.time) & ~y.event)
    pairs = y.event[:, None] & first & (y.strata[:, None] == y.strata)
    wins = (1 + np.sign(score[:, None] - score)) / 2
    assert_allclose(harrell_c(score, y).value, wins[pairs].mean() if pairs.any() else np.nan, atol=1e-12)


@given(patients, st.integers(0, 7))
def test_any_small_cohort_gives_consistent_figures(rows, days):
    score, y = unzip(rows)
    auc = time_auc(score, y, days).value
    fpr, tpr = roc_curve(score, y, days)
    assert_allclose(np.trapezoid(tpr, fpr) if len(fpr) else np.nan, auc, atol=1e-12)
    assert_allclose(time_auc(-score, y, days).value, 1 - auc, atol=1e-12)
    assert_allclose(uno_c(-score, y).value, 1 - uno_c(score, y).value, atol=1e-12)
    assert_allclose(log_rank(score > 1, y), log_rank(score <= 1, y), atol=1e-7)
    curve = kaplan_meier(y)
    dead = 1 - np.append(1, curve["survival"][curve["time"] <= days])[-1]
    error = brier(0 * score, y, days).value
    assert np.isnan(error) or error == pytest.approx(dead)


def test_degenerate_input(tied):
    _, outcome = tied
    flat = np.ones(len(outcome))
    for estimate in (harrell_c(flat, outcome), uno_c(flat, outcome), time_auc(flat, outcome, 10)):
        assert estimate == pytest.approx((0.5, 0))
    censored = outcome[~outcome.event]
    assert np.isnan(harrell_c(censored.time, censored)).all()
    assert np.isnan(log_rank(censored.time > 5, censored))
    assert (kaplan_meier(censored)["survival"] == 1).all()
    assert np.isnan(time_auc(flat, outcome, 1e5)).all()
    assert np.isnan(harrell_c(flat[:0], outcome[:0])).all()


def test_net_benefit_without_censoring_is_a_count():
    outcome = Survival.of([1, 2, 3, 4, 5], [1] * 5)
    benefit = net_benefit(np.array([0.9, 0.2, 0.5, 0.1, 0.6]), outcome, 2, np.array([0, 0.2, 0.5, 0.95]))
    assert_allclose(benefit, [2 / 5, (2 - 2 / 4) / 5, (1 - 2) / 5, 0])


def test_withheld_says_why():
    outcome = Survival.of(np.arange(1, 31), [1] * 30)
    assert withheld(outcome, 20) is None
    assert "only 9 patients" in withheld(outcome, 21)
    assert "the longest is 30 days" in withheld(outcome, 40)
    assert "only 4 events" in withheld(outcome, 4)


@pytest.mark.r
def test_medians_match_r_in_small_cohorts_whose_curves_rest_at_one_half(in_r):
    random, cohorts = np.random.default_rng(0), np.repeat(np.arange(100), 6)
    outcome = Survival(random.integers(1, 9, 600).astype(float), random.random(600) < 0.6, cohorts)
    expected = in_r(
        cohorts[:, None],
        outcome,
        """for (y in list(Surv(d$time, d$event), Surv(d$time, 1 - d$event)))
          out(summary(survfit(y ~ d$s))$table[, "median"])""",
    )
    found = [
        [median(outcome[cohorts == n]) for n in range(100)] for median in (median_time, median_follow_up)
    ]
    assert_allclose(found, expected)
