import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.stats import chi2, hypergeom

from pancfs.data.outcomes import Survival
from pancfs.survival import cutoffs
from pancfs.survival.curves import log_rank
from pancfs.survival.cutoffs import scan_cutoffs


def simulated(size, genes, seed=0):
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(size, genes)).astype(np.float32)
    return x, Survival.of(rng.exponential(np.exp(-0.5 * x[:, 0])), rng.random(size) < 0.6)


@pytest.mark.r
def test_best_cutoff_matches_a_survdiff_loop(tied, in_r):
    x, outcome = tied
    outcome = Survival.of(outcome.time, outcome.event)
    x[:20, 2], x[:, 5] = np.nan, np.abs(x[:, 5])
    expected = in_r(
        x,
        outcome,
        """for (v in d[paste0("x", 0:5)]) {
          cuts <- Filter(function(k) min(table(factor(v > k, c(FALSE, TRUE)))) >= 8, sort(unique(v)))
          tests <- lapply(cuts, function(k) survdiff(Surv(time, event) ~ I(v > k), d))
          p <- sapply(tests, `[[`, "pvalue"); best <- tests[[which.min(p)]]
          out(cuts[which.min(p)], best$n, sign(best$obs - best$exp)[2], min(p), min(1, min(p) * length(p)))
        }""",
    )
    assert_allclose(scan_cutoffs(x, outcome).drop(columns="pvalue"), expected, rtol=1e-6)


@pytest.mark.r
def test_corrected_p_matches_maxstat(in_r):
    x, outcome = simulated(80, 4)
    (expected,) = in_r(
        x,
        outcome,
        """library(maxstat); set.seed(1)
        out(sapply(d[paste0("x", 0:3)], function(v) maxstat.test(Surv(time, event) ~ v, cbind(d, v),
          smethod = "LogRank", pmethod = "condMC", minprop = 0.1, maxprop = 0.9, B = 9999)$p.value))""",
    )
    sampling_error = np.sqrt(expected * (1 - expected) * (1 / 9999 + 1 / cutoffs.PERMUTATIONS))
    assert (np.abs(scan_cutoffs(x, outcome)["pvalue"] - expected) < 4 * sampling_error + 1e-4).all()


def test_corrected_p_holds_its_level_with_and_without_tied_zeros():
    x, outcome = simulated(80, 20_001)
    noise = x[:, 1:]
    noise[:, 10_000:] = np.maximum(noise[:, 10_000:] - np.linspace(-1, 1, 10_000), 0)
    table = scan_cutoffs(noise, outcome)
    for part in (table.loc[:9_999], table.loc[10_000:]):
        assert 0.04 < (part["pvalue"] < 0.05).mean() < 0.058
        assert (part["pvalue"] < 0.001).mean() < 0.002
        assert (part["pvalue_uncorrected"] < 0.05).mean() > 0.2


def test_a_single_cutoff_has_the_hypergeometric_p():
    """With every event on one day, the log-rank scores are a 0/1 outcome."""
    outcome = Survival.of([1] * 20 + [2] * 20, [1] * 20 + [0] * 20)
    gene = np.array([1] * 14 + [0] * 6 + [1] * 6 + [0] * 14, np.float32)[:, None]
    assert scan_cutoffs(gene, outcome)["pvalue"][0] == pytest.approx(
        2 * hypergeom.sf(13, 40, 20, 20), rel=0.15
    )


def test_a_strong_gene_can_pass_a_genome_wide_threshold():
    x, outcome = simulated(600, 1)
    assert 0 < scan_cutoffs(x, outcome)["pvalue"][0] < 0.05 / 20_000


def test_the_shortlist_of_a_large_cohort_finds_the_same_cutoffs(monkeypatch):
    x, outcome = simulated(cutoffs.MOST_PATIENTS_FOR_ALL + 50, 40)
    x[:, 20:] = np.maximum(x[:, 20:], np.linspace(0, 2, 20)).round(1)
    shortlisted = scan_cutoffs(x, outcome)
    monkeypatch.setattr(cutoffs, "MOST_PATIENTS_FOR_ALL", len(x))
    pd.testing.assert_frame_equal(shortlisted, scan_cutoffs(x, outcome), rtol=1e-9)


@given(st.integers(0, 10**6), st.integers(2, 30), st.integers(1, 5))
def test_any_small_cohort_gives_the_logrank_p_of_its_split(seed, size, min_group):
    rng = np.random.default_rng(seed)
    x = rng.integers(0, [1, 2, 5, 50], (size, 4)).astype(np.float32)
    x[0, 3] = np.nan
    outcome = Survival.of(rng.integers(1, 6, size), rng.random(size) < 0.5)
    table = scan_cutoffs(x, outcome, min_group=min_group)
    assert 0 not in table.index
    for row in table.itertuples():
        known = ~np.isnan(x[:, row.Index])
        high = x[known, row.Index] > row.cutoff
        assert ((~high).sum(), high.sum()) == (row.n_low, row.n_high)
        assert min(row.n_low, row.n_high) >= min_group
        assert row.pvalue_uncorrected == pytest.approx(log_rank(high, outcome[known]))
        assert row.pvalue_uncorrected <= row.pvalue <= 1


@pytest.mark.r
@pytest.mark.parametrize("n_strata", [3, 40])
def test_best_cutoff_within_strata_matches_a_survdiff_loop(tied, in_r, n_strata):
    x, outcome = tied
    outcome = Survival.of(
        outcome.time, outcome.event, np.random.default_rng(1).integers(n_strata, size=len(x))
    )
    x[:20, 2], x[:, 1] = np.nan, x[:, 1] + outcome.strata % 3
    expected = in_r(
        x,
        outcome,
        """for (v in d[paste0("x", 0:4)]) {
          cuts <- Filter(function(k) min(table(factor(v > k, c(FALSE, TRUE)))) >= 8, sort(unique(v)))
          tests <- lapply(cuts, function(k) survdiff(Surv(time, event) ~ I(v > k) + strata(s), d))
          p <- sapply(tests, `[[`, "pvalue"); best <- tests[[which.min(p)]]
          out(cuts[which.min(p)], best$n, sign(rowSums(best$obs - best$exp))[2], min(p))
        }""",
    )
    found = scan_cutoffs(x[:, :5], outcome).drop(columns=["pvalue", "pvalue_bonferroni"])
    assert_allclose(found, expected, rtol=1e-6, atol=1e-12)


@pytest.mark.parametrize("n_strata", [2, 30])
def test_corrected_p_holds_its_level_when_strata_differ_in_survival_and_expression(n_strata):
    rng = np.random.default_rng(0)
    strata = rng.integers(n_strata, size=150)
    outcome = Survival.of(rng.exponential(4.0 ** (strata % 2)), rng.random(150) < 0.7, strata)
    x = (rng.normal(size=(150, 8000)) + rng.normal(size=(n_strata, 8000))[strata]).astype(np.float32)
    x[:, 4000:] = np.maximum(x[:, 4000:], 0)
    x[:, 0] -= 2 * np.log(outcome.time / 4.0 ** (strata % 2))
    pvalues = scan_cutoffs(x, outcome)["pvalue"]
    assert pvalues[0] < 0.001
    assert 0.03 < (pvalues.loc[1:3999] < 0.05).mean() < 0.06
    assert (pvalues.loc[4000:] < 0.05).mean() < 0.06


@given(st.integers(0, 10**6), st.integers(2, 40), st.integers(2, 12))
def test_any_small_strata_give_the_best_stratified_split(seed, size, n_strata):
    rng = np.random.default_rng(seed)
    x = rng.integers(0, [2, 5, 12], (size, 3)).astype(np.float32)
    outcome = Survival.of(rng.integers(1, 6, size), rng.random(size) < 0.5, rng.integers(n_strata, size=size))
    for row in scan_cutoffs(x, outcome, min_group=1).itertuples():
        gene = x[:, row.Index]
        best = np.nanmin([log_rank(gene > cutoff, outcome) for cutoff in np.unique(gene)])
        assert row.pvalue_uncorrected == pytest.approx(best, rel=1e-5)
        assert row.pvalue_uncorrected <= row.pvalue <= 1


@pytest.mark.r
def test_log_rank_of_several_groups_matches_survdiff(tied, in_r):
    x, outcome = tied
    x[:, 0] = np.digitize(x[:, 0], [-1, 0, 1])
    (expected,) = in_r(
        x,
        outcome,
        """out(survdiff(Surv(time, event) ~ x0 + strata(s), d)$pvalue,
          survdiff(Surv(time, event) ~ x0, d)$pvalue,
          sum(sapply(split(d, d$s), function(part) survdiff(Surv(time, event) ~ x0, part)$chisq)))""",
    )
    assert_allclose(log_rank(x[:, 0].astype(str), outcome), expected[0], rtol=1e-6)
    assert_allclose(log_rank(x[:, 0], Survival.of(outcome.time, outcome.event)), expected[1], rtol=1e-6)
    nested = x[:, 0] + 10 * outcome.strata
    assert_allclose(log_rank(nested, outcome), chi2.sf(expected[2], 9), rtol=1e-6)
    assert np.isnan(log_rank(outcome.strata, outcome))
