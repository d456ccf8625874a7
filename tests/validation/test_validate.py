import anndata
import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.metrics import roc_auc_score
from statsmodels.stats.meta_analysis import combine_effects

import pancfs as pf
from pancfs import r
from pancfs.results.validation import Validation
from pancfs.survival.concordance import harrell_c
from pancfs.validation.estimates import Estimate, over_cohorts
from pancfs.validation.predictions import outcome_of


def part(adata, name):
    return getattr(Validation.load(adata, "validation"), name)


def figure(adata, method="gated", cohort="held-out", metric="c_index"):
    return pf.get.validation(adata).set_index(["method", "cohort", "metric"]).loc[method, cohort, metric]


def concordance(rows):
    time, event, score = (rows[name].to_numpy() for name in ("time", "event", "score"))
    pairs = event[:, None] & ((time[:, None] < time) | ((time[:, None] == time) & ~event))
    return ((score[:, None] > score) + 0.5 * (score[:, None] == score))[pairs].mean()


@pytest.fixture(scope="module")
def validated(_fitted):
    others = {name: pf.datasets.simulate(110, 0, 200, 10, rng=rng) for name, rng in (("B", 1), ("C", 2))}
    return pf.tl.validate(
        _fitted,
        baselines=["univariate", "tang2021"],
        gene_lists={"noise": _fitted.var.query("not planted").index[:5]},
        covariates=["age", "stage"],
        external=others,
        horizons=[1, 3, 5],
        n_repeats=2,
        n_random=19,
        n_permutations=4,
        copy=True,
    )


def test_held_out_c_and_differences_have_nadeau_and_bengios_interval(validated):
    held = part(validated, "scores").query("cohort == 'held-out'")
    c = held.groupby(["method", "fold"])[["time", "event", "score"]].apply(concordance)
    difference = pf.get.differences(validated).query("rival == 'univariate' and cohort == 'held-out'").iloc[0]
    folds = held.query("method == 'gated'").groupby("fold")
    within = np.mean([harrell_c(rows["score"].to_numpy(), outcome_of(rows)).se ** 2 for _, rows in folds])
    cases = (figure(validated), c["gated"], 4 / 5 * within), (difference, c["gated"] - c["univariate"], 0)
    for found, values, least in cases:
        half = stats.t.ppf(0.975, 9) * np.sqrt((1 / 10 + 1 / 4) * max(values.var(), least))
        np.testing.assert_allclose(
            found[["estimate", "low", "high"]].astype(float), values.mean() + np.r_[0, -half, half]
        )


def test_planted_signal_beats_chance_and_both_nulls(validated):
    assert figure(validated)["low"] > 0.5
    assert figure(validated, cohort="B", metric="hazard_ratio")["low"] > 1
    assert figure(validated, cohort="external (pooled)", metric="hazard_ratio")["low"] > 1
    assert figure(validated, "noise")["estimate"] < figure(validated)["low"]
    assert (
        figure(validated, metric="brier_1y")["estimate"]
        < figure(validated, "no_genes", metric="brier_1y")["estimate"]
    )
    assert figure(validated, "combined")["estimate"] > figure(validated, "clinical")["estimate"] > 0.5
    nulls = validated.uns["validation"]["nulls"]
    assert nulls["permutations"]["pvalue"] == 1 / 5
    assert nulls["permutations"]["draws"].mean() == pytest.approx(0.5, abs=0.1)  # each has an SD of 0.06
    assert nulls["random_genes"]["pvalue"] <= 0.1
    assert part(validated, "skipped")["method"].tolist() == ["tang2021"]
    assert part(validated, "sizes").set_index("n_genes")["estimate"][10] == pytest.approx(
        figure(validated)["estimate"]
    )


def test_an_external_cohort_is_scored_by_the_saved_signature(validated, other):
    expected = pf.get.signature(validated).score(other, rescale="cohort")
    found = part(validated, "scores").query("cohort == 'B' and method == 'gated'").set_index("sample")
    np.testing.assert_allclose(found["risk"], expected["risk"][found.index])
    assert (found["high"] == (expected["risk_group"][found.index] == "high")).all()
    assert figure(validated, cohort="B")["estimate"] == pytest.approx(concordance(found))


def test_a_reversed_external_cohort_is_not_flipped(fitted, other):
    other.obs["time"] = np.exp(stats.zscore(pf.get.signature(fitted).predict(other))) * 400
    pf.tl.validate(fitted, baselines=[], external={"B": other}, calibration=False, n_repeats=2)
    assert figure(fitted, cohort="B")["estimate"] < 0.1


def test_results_survive_h5ad(validated, tmp_path):
    validated.write_h5ad(tmp_path / "results.h5ad")
    again = anndata.read_h5ad(tmp_path / "results.h5ad")
    for getter in (pf.get.validation, pf.get.differences, pf.get.ranking, pf.get.stand_ins):
        pd.testing.assert_frame_equal(getter(again), getter(validated), check_index_type=False)
    pf.tl.validate(again, baselines=[], calibration=False, n_repeats=2)
    assert figure(again).equals(figure(validated))


@pytest.mark.parametrize("method", ["gated", "univariate", pytest.param("lasso", marks=pytest.mark.r)])
def test_a_folds_model_ignores_its_test_patients(small, method):
    small = small[:, :60].copy() if method == "lasso" else small
    rows = np.arange(small.n_obs)
    options = {"method": method, "baselines": [], "cv": [(rows[22:110], rows[:22])], "copy": True}
    options |= {"covariates": ["age"], "n_genes": "auto"} if method == "gated" else {}
    before = pf.tl.validate(small, **options)
    small.obs.loc[small.obs_names[:22], "time"] = np.arange(22) * 9 + 5
    small.obs.loc[small.obs_names[:22], "event"] = np.arange(22) % 2
    after = pf.tl.validate(small, **options)
    assert len(part(before, "chosen"))
    pd.testing.assert_frame_equal(part(before, "chosen"), part(after, "chosen"), check_exact=True)
    said = [
        part(it, "scores").query("cohort == 'held-out'").drop(columns=["time", "event"])
        for it in (before, after)
    ]
    pd.testing.assert_frame_equal(*said, check_exact=True)


def test_shuffled_outcomes_look_good_only_where_apparent(small):
    small = small[:110].copy()
    found = []
    for seed in range(8):
        small.obs[["time", "event"]] = np.random.default_rng(seed).permutation(
            small.obs[["time", "event"]].to_numpy()
        )
        pf.tl.validate(small, baselines=[], calibration=False, n_repeats=2, rng=seed)
        found.append([figure(small, cohort=cohort)["estimate"] for cohort in ("held-out", "apparent")])
    held_out, apparent = np.mean(found, axis=0)
    assert held_out == pytest.approx(0.5, abs=0.05)
    assert apparent > 0.65


def test_the_stored_recipe_is_the_one_validated(small):
    mask = np.arange(200) < 50
    pf.tl.signature(small, method="univariate", n_genes=2, mask_var=mask)
    pf.tl.validate(small, baselines=[], n_repeats=2)
    chosen = part(small, "chosen")
    assert set(chosen["method"]) == {"univariate"}
    assert chosen.groupby("fold").size().max() == 2
    assert set(chosen["gene"]) <= set(small.var_names[mask])
    with pytest.warns(pf.PancfsWarning, match="fitted afresh"):
        pf.tl.validate(small[20:].copy(), baselines=[], n_repeats=2)


def test_a_horizon_past_follow_up_alone_is_withheld(small):
    late = small.obs["time"] > 800
    small.obs.loc[late, ["time", "event"]] = (800, 0)
    pf.tl.validate(small, method="univariate", baselines=[], horizons=[1, 3], n_repeats=2)
    assert figure(small, "univariate", metric="auc_1y")["estimate"] > 0.5
    assert np.isnan(figure(small, "univariate", metric="auc_3y")["estimate"])
    assert "800 days" in figure(small, "univariate", metric="auc_3y")["note"]


def test_a_model_with_no_gene_scores_one_half(small):
    pf.tl.signature(small, method="gene_list", genes=["ABSENT"])
    pf.tl.validate(small, baselines=[], n_repeats=2)
    assert "No usable signal" in repr(pf.get.signature(small))
    assert figure(small, "gene_list")["estimate"] == 0.5
    assert "one risk group" in figure(small, "gene_list", metric="hazard_ratio")["note"]


def test_class_auc_is_the_mean_over_folds(small):
    small.obs["group"] = np.where(small.obs["time"] < 400, "early", "late")
    pf.tl.validate(small, groupby="group", baselines=["univariate"], n_repeats=2)
    held = part(small, "scores").query("cohort == 'held-out' and method == 'gated'")
    expected = np.mean([roc_auc_score(rows["label"], rows["score_1"]) for _, rows in held.groupby("fold")])
    assert figure(small, metric="auc")["estimate"] == pytest.approx(expected)
    assert expected > 0.55


def test_training_patients_are_not_external(fitted):
    with pytest.raises(pf.InputError, match="also in the training cohort"):
        pf.tl.validate(fitted, external={"again": fitted[:60]})


def test_without_r_lasso_is_skipped_unless_asked_for(fitted, monkeypatch):
    monkeypatch.setenv("PANCFS_NO_R", "1")
    r.stop()
    pf.tl.validate(fitted, calibration=False, n_repeats=2)
    assert part(fitted, "skipped")["method"].tolist() == ["lasso"]
    with pytest.raises(pf.PancfsError, match="needs R"):
        pf.tl.validate(fitted, baselines=["lasso"])


def test_pooled_cohorts_keep_their_own_scale_and_hazard(small, other):
    pf.pp.normalize(other)
    moved = anndata.AnnData(other.to_df() * 0.5 + 3, obs=other.obs.assign(time=other.obs["time"] * 3))
    plain, shifted = (pf.pp.combine({"A": small, "B": it}) for it in (other, moved))
    for pooled in (plain, shifted):
        pf.tl.signature(pooled)
        pf.tl.validate(pooled, baselines=[], calibration=False)
    assert pf.get.signature(plain).genes == pf.get.signature(shifted).genes
    assert figure(shifted, cohort="B")["estimate"] == pytest.approx(
        figure(plain, cohort="B")["estimate"], abs=1e-3
    )
    held = part(plain, "scores").query("cohort == 'held-out'")
    assert set(held.query("fold == 1")["sample"]) == set(other.obs_names)
    assert figure(plain, metric="hazard_ratio")["low"] > 1
    with pytest.raises(pf.InputError, match="no fixed scale"):
        pf.get.signature(plain).predict(other)


def test_cohorts_are_pooled_as_statsmodels_does():
    values, errors = np.array([0.1, 0.9, 0.5]), np.array([0.2, 0.15, 0.3])
    expected = combine_effects(values, errors**2, method_re="dl")
    found = over_cohorts([Estimate(*pair) for pair in zip(values, errors, strict=True)])
    np.testing.assert_allclose(found[:2], [expected.mean_effect_re, expected.sd_eff_w_re])


def test_q_values_and_frequencies_single_out_planted_genes(small):
    pf.tl.signature(small, n_permutations=40, n_resamples=10)
    ranking = pf.get.ranking(small).join(small.var["planted"])
    found = ranking.query("qvalue <= 0.1")
    assert found["planted"].sum() >= 8
    assert found["planted"].mean() >= 0.7
    assert ranking["qvalue"].is_monotonic_increasing
    assert ranking["frequency"].sum() == pytest.approx(10)
    assert (
        ranking.query("planted")["frequency"].mean() > 10 * ranking.query("not planted")["frequency"].mean()
    )


def test_a_near_copy_of_a_gene_stands_in_for_it(small):
    values = pf.pp.normalize(small, copy=True)[:110].to_df()
    gene = values.columns[0]
    values["TWIN"] = 30 - values[gene] + np.random.default_rng(0).normal(0, 0.1, 110)
    adata = anndata.AnnData(values.astype(np.float32), obs=small.obs[:110])
    pf.tl.signature(adata, method="gene_list", genes=[gene])
    best = pf.get.stand_ins(adata).iloc[0]
    assert best["stand_in"] == "TWIN"
    assert best["correlation"] == pytest.approx(values[gene].corr(values["TWIN"]), abs=1e-4)
