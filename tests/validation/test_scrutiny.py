"""Independence, subgroups and programs, on simulated patients whose truth is planted."""

import anndata
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import stats

import pancfs as pf
from pancfs.data.cohort import cohort_of
from pancfs.data.design import Design
from pancfs.data.folds import random_folds
from pancfs.signature.formula import Formula
from pancfs.validation import tested
from pancfs.validation.independence import score_models
from pancfs.validation.programs import program_effects
from pancfs.validation.subgroups import subgroup_effects


def patients(log_hazard, seed=0, genes=None, **columns):
    random, size = np.random.default_rng(seed), len(log_hazard)
    outcome = {"time": 1 + 300 * random.exponential(np.exp(-log_hazard)), "event": random.random(size) < 0.8}
    values = random.normal(size=(size, 5)) if genes is None else genes
    adata = anndata.AnnData(
        (8 + values).astype(np.float32),
        obs=pd.DataFrame(outcome | columns, [f"P{number:03}" for number in range(size)]),
        var=pd.DataFrame(index=list("ABCDE")),
    )
    return cohort_of(adata, Design.resolve(adata, time="time", event="event", time_unit="days"))


def scored(cohort, *repeats, folds=None):
    rows = [
        pd.DataFrame({"sample": cohort.obs.index, "repeat": repeat, "score": score})
        for repeat, score in enumerate(repeats)
    ]
    return tested.Tested.of(cohort, pd.concat(rows), folds)


SCORE, NOISE, OTHER = np.random.default_rng(1).normal(size=(3, 600))
TREATED = np.arange(600) % 2


def test_a_score_that_works_only_in_the_treated_interacts_with_treatment_alone():
    cohort = patients(0.8 * SCORE * TREATED, treated=TREATED, age=60 + 9 * OTHER)
    table = subgroup_effects(scored(cohort, SCORE), ["treated", "age", "absent"])
    untreated, treated, young, _ = (row for _, row in table.iterrows())
    assert untreated["low"] < 1 < untreated["high"]
    assert 1 < treated["low"] < np.exp(0.8) < treated["high"]
    assert treated["interaction_pvalue"] < 1e-6
    assert young["interaction_pvalue"] > 0.05


def test_a_level_with_few_events_has_no_ratio_and_no_part_in_the_test():
    site = np.where(np.arange(600) < 8, "rare", np.where(TREATED, "head", "tail"))
    tables = [
        subgroup_effects(scored(patients(SCORE, site=column), SCORE), ["site"]).set_index("level")
        for column in (site, np.where(site == "rare", None, site))
    ]
    assert np.isnan(tables[0].loc["rare", "hazard_ratio"])
    pd.testing.assert_frame_equal(tables[0].drop("rare"), tables[1])


def test_a_number_whose_median_is_its_largest_value_is_still_split():
    status = np.where(np.arange(600) < 400, 100, 50 + 10 * (np.arange(600) % 5))
    table = subgroup_effects(scored(patients(SCORE, status=status), SCORE), ["status"])
    assert dict(zip(table["level"], table["n"], strict=True)) == {"< 100": 200, "≥ 100": 400}


def test_a_score_that_is_only_a_program_loses_its_ratio_after_that_program_alone():
    genes = np.random.default_rng(2).normal(size=(600, 5)) * [1, 3, 1, 1, 1]
    program = stats.zscore(stats.zscore(genes[:, :2]).mean(axis=1))
    score = program + 0.5 * NOISE
    programs = {
        name: Formula(pd.Series(1.0, list(listed)), standardized=True, averaged=True)
        for name, listed in {"true": "ABXY", "unrelated": "CD", "unmeasured": "AXY"}.items()
    }
    cohort = patients(0.8 * program, genes=genes)
    table = program_effects(scored(cohort, score), programs).set_index("program")
    assert table.loc["true", "correlation"] == pytest.approx(np.corrcoef(score, program)[0, 1], abs=1e-6)
    assert table.loc["true", "low"] < 1 < table.loc["true", "high"]
    assert table.loc["unrelated", "low"] > 1.5
    assert table.loc["unmeasured"].dropna().to_dict() == {"measured": 1, "listed": 3}


def test_a_score_that_equals_a_covariate_has_no_adjusted_ratio():
    table = score_models(scored(patients(SCORE, age=60 + 9 * SCORE), SCORE), ["age"])
    assert table["hazard_ratio"].notna().tolist() == [True, True, False, False]
    assert table["lr_pvalue"].isna().all()


def test_held_out_variances_of_the_score_are_widened_and_opposite_repeats_cancel():
    cohort = patients(0.2 * SCORE, age=60 + 9 * OTHER)
    folds = random_folds(cohort, 0, 2)
    plain, held, opposite = (
        score_models(each, ["age"]).query("model == 'multivariable'")
        for each in (
            scored(cohort, SCORE),
            scored(cohort, SCORE, SCORE, folds=folds),
            scored(cohort, SCORE, -SCORE, folds=folds),
        )
    )
    factor = 5 * (1 / 10 + 1 / 4)
    widths = np.log(held["high"] / held["low"]) / np.log(plain["high"] / plain["low"])
    assert_allclose(widths, [np.sqrt(factor), 1])
    assert_allclose(held["lr_statistic"], plain["lr_statistic"] / factor)
    assert_allclose(opposite.iloc[0][["hazard_ratio", "lr_pvalue"]].astype(float), 1, atol=1e-6)


@given(st.integers(0, 1000), st.integers(20, 70), st.floats(0.1, 100))
def test_reversing_a_score_inverts_its_ratios_and_its_unit_changes_nothing(seed, size, unit):
    random = np.random.default_rng(seed)
    score, age = random.normal(size=(2, size))
    arm = random.choice(np.array(["a", "b", "c", None]), size)
    cohort = patients(0.5 * score, seed, age=age, arm=arm)
    both = scored(cohort, score), scored(cohort, 3 - unit * score)
    for table_of in (score_models, subgroup_effects):
        first, second = (table_of(each, ["age", "arm"]) for each in both)
        assert_allclose(first.filter(like="pvalue"), second.filter(like="pvalue"), atol=1e-5)
        own = first["term"].str.startswith("score") if "term" in first else first.index
        assert_allclose(first.loc[own, "low"], 1 / second.loc[own, "high"], rtol=1e-5)


def test_a_planted_interaction_is_found_in_held_out_patients():
    adata = pf.datasets.simulate(300, 0, 200, 10)
    adata.obs["treated"] = treated = np.arange(300) % 2
    hazard = np.exp(1.5 * adata.obsm["true_risk"][:, 0] * treated)
    adata.obs["time"] = np.clip(300 * np.random.default_rng(0).exponential(1 / hazard), 1, 3000)
    adata.obs["event"] = (adata.obs["time"] < 3000).astype(int)
    pf.tl.validate(adata, baselines=[], subgroups="treated", calibration=False, n_repeats=2)
    without, treated = (row for _, row in pf.get.subgroups(adata).iterrows())
    assert without["low"] < 1 < treated["low"]
    assert treated["interaction_pvalue"] < 0.01
