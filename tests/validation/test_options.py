"""Horizons, repeats, comparators and external cohorts, as ``validate`` takes them."""

import anndata
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import stats
from sklearn.model_selection import ShuffleSplit

import pancfs as pf
from pancfs.data.outcomes import Survival
from pancfs.results.validation import Validation
from pancfs.signature.published import PROGRAMS
from pancfs.survival.concordance import harrell_c
from pancfs.validation.horizons import horizon_years, horizons_for
from pancfs.validation.predictions import outcome_of


def validate(adata, **options):
    options = {"baselines": [], "calibration": False, "n_repeats": 1, "copy": True} | options
    return Validation.load(pf.tl.validate(adata, **options), "validation")


def logs(adata):
    return pf.pp.normalize(adata, copy=True).to_df()


def c_by_fold(validated, method):
    folds = validated.rows(method=method).groupby("fold")
    return np.array([harrell_c(rows["score"].to_numpy(), outcome_of(rows)).value for _, rows in folds])


@pytest.mark.parametrize(
    ("name", "years"),
    [
        ("tcga_paad_lr", [0.5, 1, 2]),
        ("icgc_paca_ca", [0.5, 1, 2]),
        ("tcga_brca", [1, 3, 5]),
        ("breast_gse25066", [1, 2, 3]),
    ],
)
def test_real_cohorts_get_horizons_that_suit_them(data, name, years):
    clinical = pd.read_csv(data / name / "clinical.tsv", sep="\t").filter(regex="_days$|_event$")
    time, event = clinical.iloc[:, :2].dropna().to_numpy().T
    assert list(map(horizon_years, horizons_for(Survival.of(time, event), None))) == years


@given(st.floats(0.3, 30), st.floats(1, 30))
def test_the_default_horizons_lie_inside_the_follow_up(mean_years, longest):
    time = 365.25 * np.random.default_rng(0).exponential(mean_years, 200)
    outcome = Survival.of(np.minimum(time, 365.25 * longest), time < 365.25 * longest)
    years = list(map(horizon_years, horizons_for(outcome, None)))
    assert len(years) == 3
    assert years == sorted(years)
    assert years[-1] <= longest


@pytest.mark.parametrize("horizons", [[2, 0.75, 2.0], np.array([0.75, 2]), pd.Series([2, 0.75])])
def test_given_horizons_are_sorted_and_used_once(fitted, horizons):
    assert validate(fitted, horizons=horizons).horizons("auc") == ["0.75y", "2y"]


def test_ten_repeats_by_default_with_chances_and_clinical_models_on_the_first_two(fitted):
    validated = validate(fitted, covariates="age", n_repeats=None)
    assert (validated.n_repeats, validated.n_folds) == (10, 50)
    assert (validated.rows().groupby("sample").size() == 10).all()
    assert (
        set(validated.rows().dropna()["repeat"]) == set(validated.rows(method="clinical")["repeat"]) == {0, 1}
    )
    c = c_by_fold(validated, "gated")
    assert validated.estimate("c_index").estimate == pytest.approx(c.mean())
    two = validate(fitted, covariates="age", n_repeats=np.int64(2))
    assert_allclose(c_by_fold(two, "gated"), c[:10])
    assert two.estimate("brier_1y") == validated.estimate("brier_1y")


@pytest.mark.r("glmnet")
def test_a_slow_comparator_is_paired_on_the_first_two_repeats(small):
    validated = validate(small[:, :30].copy(), baselines="lasso", n_repeats=3)
    ours, theirs = (c_by_fold(validated, method) for method in ("gated", "lasso"))
    assert (len(ours), len(theirs)) == (15, 10)
    gaps = ours[:10] - theirs
    half = stats.t.ppf(0.975, 9) * np.sqrt((1 / 10 + 1 / 4) * gaps.var(ddof=1))
    assert_allclose(validated.difference("gated", "lasso")[:3], gaps.mean() + np.r_[0, -half, half])


def test_folds_that_test_a_patient_several_times_or_never(fitted):
    validated = validate(fitted, cv=ShuffleSplit(6, test_size=0.3, random_state=0), n_repeats=None)
    assert validated.score_row(adjusted=False)["hazard_ratio"] > 1


def test_weights_are_never_refitted_and_half_of_the_genes_are_needed(fitted, other):
    a, b = fitted.var.query("direction == 1").index[:2]
    elsewhere = pf.get.signature(pf.tl.signature(other, copy=True))
    lists = {
        "backwards": {a: -1, b: -2},
        "half": pd.Series({a: 1.0, b: 1.0, "NO1": 1.0, "NO2": 1.0}),
        "few weights": {a: 1, "NO1": 1, "NO2": 1},
        "few genes": np.array([a, "NO1", "NO2"]),
        "one gene": a,
        "saved": elsewhere,
    }
    validated = validate(fitted, gene_lists=lists, independent_genes=True)
    rows, values = validated.rows(method="backwards"), logs(fitted)
    assert stats.pearsonr(rows["risk"], (-values[a] - 2 * values[b])[rows["sample"]])[0] > 1 - 1e-6
    assert validated.estimate("c_index", method="backwards").high < 0.5
    assert validated.estimate("c_index", method="saved").low > 0.5
    assert validated.final_genes("saved") == list(elsewhere.genes)
    assert validated.final_genes("one gene") == [a]
    assert validated.measured("half") == "2 of its 4 genes"
    assert validated.skipped["method"].tolist() == ["few weights", "few genes"]
    assert validated.skipped["reason"].str.contains("only 1 of its 3 genes").all()


def test_a_signature_is_no_comparator_on_its_own_patients(fitted, other):
    theirs = pf.get.signature(pf.tl.signature(other, copy=True))
    for signature in (pf.get.signature(fitted), theirs):
        with pytest.raises(pf.InputError, match="fitted on these same patients"):
            validate(fitted, gene_lists={"own": signature}, external={"B": other}, independent_genes=True)


def test_a_built_in_formula_is_a_mean_of_z_scores(small):
    genes = PROGRAMS["proliferation"].signs.index
    small.var_names = [*genes, *small.var_names[len(genes) :]]
    validated = validate(small, baselines=["proliferation", "moffitt2015"])
    rows = validated.rows("apparent", "proliferation")
    expected = stats.zscore(logs(small).loc[rows["sample"], genes].to_numpy()).mean(axis=1)
    assert_allclose(stats.zscore(rows["risk"]), stats.zscore(expected), atol=1e-4)
    assert validated.skipped["method"].tolist() == ["moffitt2015"]


def test_programs_come_from_a_file_a_dict_or_a_column(fitted, tmp_path):
    genes = list(fitted.var.query("direction == 1").index)
    (tmp_path / "sets.gmt").write_text("\t".join(["up", "", *genes]))
    listed = validate(fitted, programs=np.array([str(tmp_path / "sets.gmt"), "age"])).programs
    named = validate(
        fitted, programs={"up": np.array(genes), "down": (-1 / logs(fitted)[:110][genes].std())}
    ).programs
    assert listed["program"].tolist() == ["up", "age"]
    assert listed["correlation"][0] > 0.7
    assert_allclose(named["correlation"], np.r_[1, -1] * listed["correlation"][0], rtol=1e-5)


@pytest.mark.parametrize("stored", [True, False])
def test_frozen_rows_are_what_each_patient_would_get_alone(fitted, small, other, stored):
    moved = pf.datasets.simulate(110, 0, 200, 10, rng=2)
    moved = anndata.AnnData(logs(moved) * 0.3 + 12, obs=moved.obs)
    validated = validate(fitted if stored else small, external={"B": other, "moved": moved})
    rows = validated.rows("B", "frozen").set_index("sample")
    assert_allclose(rows["risk"], pf.get.signature(fitted).predict(other)[rows.index], rtol=1e-6)
    assert list(validated.params["not_frozen"]) == ["moved"]
    assert not validated.estimate("c_index", "moved", "frozen").known
    assert validated.estimate("c_index", "moved").low > 0.5


@pytest.mark.parametrize("stored", [True, False])
def test_an_external_scale_that_runs_backwards_is_refused(fitted, small, other, stored):
    cycles = anndata.AnnData(20 - logs(other), obs=other.obs)
    with pytest.raises(pf.InputError, match="fall as expression rises"):
        validate(fitted if stored else small, external={"B": cycles})


def test_external_clinical_models_use_the_covariates_that_a_cohort_has(fitted, other):
    def with_obs(obs):
        changed = other.copy()
        changed.obs = obs
        return validate(fitted, covariates=["age", "sex"], external={"B": changed})

    obs = other.obs
    plain = with_obs(obs)
    initials = obs["sex"].astype(str).str[0].str.upper()
    respelled = with_obs(obs.assign(sex=initials).rename(columns={"age": "Age", "sex": "SEX"}))
    for method in ("clinical", "combined"):
        pd.testing.assert_frame_equal(plain.rows("B", method), respelled.rows("B", method))
    pd.testing.assert_series_equal(*(each.score_row("B", adjusted=True) for each in (plain, respelled)))

    ages = with_obs(obs.drop(columns="sex"))
    assert ages.score_row("B", adjusted=True)["adjusted_for"] == "age"
    rows = ages.rows("B", "clinical")
    assert abs(stats.pearsonr(rows["risk"], obs["age"][rows["sample"]])[0]) == pytest.approx(1)

    neither = with_obs(obs.drop(columns=["age", "sex"]))
    assert neither.score_row("B", adjusted=True) is None
    assert not neither.estimate("c_index", "B", "clinical").known
    with pytest.raises(pf.InputError, match="same units"):
        with_obs(obs.assign(age=obs["age"] * 365))


def test_columns_may_be_one_name_an_array_or_none_at_all(fitted):
    arrays = validate(fitted, covariates=np.array(["age", "sex"]), subgroups=pd.Index(["sex", "stage"]))
    assert arrays.subgroups["column"].unique().tolist() == ["sex", "stage"]
    one = validate(fitted, subgroups="sex", programs="age", horizons=1)
    assert (set(one.subgroups["column"]), set(one.programs["program"])) == ({"sex"}, {"age"})
    assert one.all_horizons == ["1y"]
    none = validate(fitted, covariates=["age"], subgroups=[], programs=[], gene_lists={})
    assert none.subgroups.empty
    assert none.programs.empty


@pytest.mark.parametrize(
    ("option", "values", "message"),
    [
        ("horizons", ["1y", [], [0], [-1], [np.nan], [1, np.inf], [[1, 2]], [1, [2]], True], "horizons must"),
        ("horizons", [[365, 730], [1, 365]], "are in years"),
        ("n_repeats", [0, 101, 2.5, "3", [2], np.array([2, 3]), True], "n_repeats must"),
        ("subgroups", ["absent", np.array(["sex", "absent"])], "absent"),
        ("subgroups", [3, True, [["age"]]], "subgroups must"),
        ("subgroups", ["time"], "the outcome itself"),
        ("programs", ["absent", ["age", "absent.gmt"]], "absent"),
        ("programs", [3, True, {"mine": 3}, {"mine": []}], "program"),
        ("gene_lists", ["MET", ["MET"], np.array(["MET", "AREG"]), {"mine": 3}, {"mine": []}], "gene.list"),
        ("gene_lists", [{"frozen": ["MET"]}], "a model has that name"),
        ("gene_lists", [{"mine": {"MET": np.nan}}], "not numbers"),
    ],
)
def test_bad_options_are_named(fitted, option, values, message):
    for value in values:
        with pytest.raises(pf.InputError, match=message):
            validate(fitted, **{option: value})


def test_options_that_do_not_go_together(small):
    for option in ({"horizons": np.array([1, 2])}, {"subgroups": np.array(["age", "stage"])}):
        with pytest.raises(pf.InputError, match="need survival"):
            validate(small, groupby="sex", **option)
    with pytest.raises(pf.InputError, match="can't go with cv"):
        validate(small, cv=ShuffleSplit(3), n_repeats=2)
