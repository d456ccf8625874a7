"""What is analysed is settled once: samples, endpoint, batches and units."""

import numpy as np
import pandas as pd
import pytest
import scanpy as sc
from anndata import AnnData, concat
from hypothesis import given
from hypothesis import strategies as st

import pancfs as pf
from pancfs.data.cohort import cohort_of
from pancfs.data.covariates import Coding
from pancfs.data.design import Design
from pancfs.data.normalization import log_values

QUICK = {"method": "univariate", "n_genes": 3}


def noise(n=60, genes=40, seed=0, prefix="P", **columns):
    random = np.random.default_rng(seed)
    obs = {"time": np.ceil(random.exponential(600, n)), "event": (random.random(n) < 0.7) * 1, **columns}
    return AnnData(
        random.normal(8, 1, (n, genes)).astype(np.float32),
        pd.DataFrame(obs, [f"{prefix}{row:03}" for row in range(n)]),
        pd.DataFrame(index=[f"G{gene}" for gene in range(genes)]),
    )


def resolved(adata, **given):
    return cohort_of(adata, Design.resolve(adata, **given))


def pairs(suffixes=("_b", "_a"), labels=("Tumour", "Normal")):
    parts = [noise(seed=seed) for seed in (0, 1)]
    obs = parts[0].obs.assign(patient=parts[0].obs_names)
    for part, suffix, label in zip(parts, suffixes, labels, strict=True):
        part.obs = obs.assign(condition=label).set_axis(obs.index + suffix)
    return concat(parts)


@pytest.mark.parametrize(
    ("labels", "tissue"),
    [
        (("Tumour", "Normal"), "condition"),
        (("T", "N"), "condition"),
        (("pre", "post"), "condition=pre"),
        ((1, 0), "condition=1"),
    ],
)
def test_a_column_that_tells_a_patients_samples_apart_must_be_named(labels, tissue):
    adata = pairs(labels=labels)
    with pytest.raises(pf.InputError, match="tissue='condition"):
        pf.tl.signature(adata, **QUICK)
    assert resolved(adata, tissue=tissue).obs.index.str.endswith("_b").all()
    assert cohort_of(pf.read(adata, tissue=tissue)).obs.index.str.endswith("_b").all()


def test_names_can_tell_the_tumours_and_nothing_else_is_guessed():
    assert cohort_of(pairs(("_T", "_N"))).obs.index.str.endswith("_T").all()
    blind = pairs(labels=("same", "same"))
    with pytest.raises(pf.InputError, match="nothing says which is the tumour"):
        cohort_of(blind)
    assert len(resolved(blind, tissue="all")) == 60
    with pytest.raises(pf.InputError, match="which label"):
        resolved(pairs(labels=("A", "B")), tissue="condition")


@pytest.mark.parametrize("genes", [12, 300])
def test_twins_are_one_patient_in_every_analysis(genes):
    once = noise(genes=genes)
    again = once.copy()
    again.obs_names = "Z" + again.obs_names
    again.X = again.X + np.random.default_rng(1).normal(0, 0.1, again.shape).astype(np.float32)
    twice = concat([once, again])
    for adata in (once, twice):
        pf.tl.validate(adata, baselines=[], **QUICK)
        pf.tl.km_scan(adata)
        pf.pp.label_survival(adata)
    pd.testing.assert_frame_equal(pf.get.validation(twice), pf.get.validation(once))
    pd.testing.assert_frame_equal(pf.get.km_scan(twice), pf.get.km_scan(once))
    assert twice.uns["prognosis"]["counts"] == once.uns["prognosis"]["counts"]


def with_endpoints():
    adata = noise()
    obs = adata.obs
    adata.obs = pd.DataFrame(
        {
            "OS_MONTHS": obs["time"] / 30.4375,
            "OS_STATUS": obs["event"].map({0: "0:LIVING", 1: "1:DECEASED"}),
            "pfi_days": obs["time"] / 2,
            "pfi_event": np.maximum(obs["event"], np.arange(60) % 2),
        }
    )
    return adata, obs


def test_an_anndata_gets_the_unit_pairing_and_coding_of_a_file():
    adata, truth = with_endpoints()
    for cohort in (cohort_of(adata), resolved(adata, time_key="OS_MONTHS")):
        np.testing.assert_allclose(cohort.survival.time, truth["time"])
        assert cohort.survival.event.tolist() == (truth["event"] == 1).tolist()
        assert cohort.design.outcome_name == "overall survival"
    read = pf.read(adata)
    for options in ({"time_key": "pfi_days"}, {"endpoint": "PFI"}, {"event_key": "pfi_event"}):
        cohort = resolved(read, **options)
        assert cohort.survival.event.sum() == adata.obs["pfi_event"].sum()
        assert cohort.design.outcome_name == "progression-free interval"
    with pytest.raises(pf.InputError, match="'pfi_days' is of progression-free interval, but the event"):
        resolved(read, time_key="pfi_days", event_key="event")
    with pytest.raises(pf.InputError, match="no columns of disease-free survival"):
        resolved(read, endpoint="DFS")


def test_times_that_may_be_months_need_their_unit():
    adata = noise()
    days = adata.obs["time"].copy()
    adata.obs["time"] = days / 30.4375
    with pytest.raises(pf.InputError, match="time_unit"):
        cohort_of(adata)
    np.testing.assert_allclose(resolved(adata, time_unit="months").survival.time, days)


def test_another_endpoint_is_refused_unless_the_user_says_so(tmp_path):
    adata, other = pf.read(with_endpoints()[0]), pf.datasets.simulate(40, 0, 200)
    other.var_names = [*adata.var_names, *other.var_names[adata.n_vars :]]
    pf.tl.signature(adata, time_key="pfi_days", method="gene_list", genes=["G1", "G2"])
    assert pf.get.signature(adata).endpoint == "progression-free interval"
    with pytest.raises(pf.InputError, match="progression-free interval, but other has overall survival"):
        pf.tl.validate(adata, external={"other": other}, baselines=[])
    with pytest.raises(pf.InputError, match="endpoints differ"):
        pf.pp.combine({"a": pf.read(adata, endpoint="PFI"), "b": other})
    pf.tl.validate(adata, external={"other": other}, baselines=[], mix_endpoints=True)
    assert pf.pl.kaplan_meier(adata).get_ylabel() == "Progression-free interval"
    assert pf.pl.kaplan_meier(adata, cohort="other").get_ylabel() == "Overall survival"
    assert "The endpoint in other was overall survival" in pf.report(adata, tmp_path / "r.html").read_text(
        "utf-8"
    )


def two_centres():
    """Noise, in two cohorts that differ in survival and in every gene's level."""
    first, second = noise(80, 200), noise(80, 200, seed=1, prefix="Q")
    second.X = second.X + np.random.default_rng(2).normal(0, 1, 200).astype(np.float32)
    second.obs["time"] *= 5
    return first, second


def test_every_analysis_respects_pooled_cohorts():
    pooled = pf.pp.combine(dict(zip("ab", two_centres(), strict=True)))
    pf.tl.km_scan(pooled)
    assert (pf.get.km_scan(pooled)["pvalue"] < 0.05).mean() < 0.1
    pf.tl.signature(pooled, **QUICK)
    assert pf.Recipe(**QUICK).fit(pooled).signature_.formula() == pf.get.signature(pooled).formula()


@pytest.mark.r("survival")
def test_cox_models_are_stratified_by_pooled_cohorts():
    pooled = pf.pp.combine(dict(zip("ab", two_centres(), strict=True)))
    pf.tl.cox(pooled, list(pooled.var_names[:30]))
    assert (pf.get.cox(pooled).query("model == 'univariate'")["pvalue"] < 0.05).mean() < 0.15


def test_a_centre_behind_the_score_is_flagged_until_it_is_allowed_for(tmp_path):
    adata = concat(two_centres(), label="centre", keys=["north", "south"])
    flagged = pf.run(adata, out=tmp_path / "a", baselines=[], n_random=0, **QUICK)
    assert pf.get.validation(flagged)["low"].iloc[0] > 0.5
    assert flagged.uns["validation"]["batches"]["estimate"].iloc[0] == pytest.approx(0.5, abs=0.07)
    page = (tmp_path / "a" / "report.html").read_text("utf-8")
    assert "It may only reflect centre" in page and 'class="verdict yes"' not in page
    allowed = pf.run(adata, out=tmp_path / "b", batch="centre", baselines=[], n_random=0, **QUICK)
    assert pf.get.validation(allowed)["low"].iloc[0] < 0.5


def test_scanpys_base_belongs_to_the_matrix_that_it_logged(small):
    log2 = log_values(small)[0]
    small.layers["array"] = np.random.default_rng(0).normal(8, 1, small.shape).astype(np.float32)
    sc.pp.normalize_total(small, target_sum=1e6)
    sc.pp.log1p(small)
    small.layers["copy"] = small.X.copy()
    np.testing.assert_array_equal(log_values(small, "array")[0], small.layers["array"])
    for layer in (None, "copy"):
        np.testing.assert_allclose(log_values(small, layer)[0], log2, atol=1e-4)
    sc.pp.scale(small)
    np.testing.assert_array_equal(log_values(small, "array")[0], small.layers["array"])
    np.testing.assert_allclose(log_values(small, "copy")[0], log2, atol=1e-4)


def test_the_commonest_level_is_the_reference_and_rare_stages_join_a_neighbour():
    sizes = {"Stage IA": 1, "Stage IB": 8, "Stage IIA": 20, "Stage IIB": 90, "Stage III": 3, "Stage IV": 3}
    stage = pd.Series(np.repeat(list(sizes), list(sizes.values())), dtype="category", name="stage")
    assert Coding.learn(stage).labels == [
        "Stage IIB",
        "Stage IA or Stage IB",
        "Stage IIA",
        "Stage III or Stage IV",
    ]


@given(
    st.dictionaries(
        st.sampled_from(["I", "II", "III", "IV", "GX", "a", "b", "c"]), st.integers(2, 30), min_size=2
    )
)
def test_a_coding_keeps_every_level_once_and_at_least_two_groups(sizes):
    values = pd.Series(np.repeat(list(sizes), list(sizes.values())), dtype="category", name="x")
    coding = Coding.learn(values)
    assert sorted(level for group in coding.groups for level in group) == sorted(sizes)
    counts = np.bincount(coding.codes(values))
    assert len(counts) >= 2 and counts[0] == counts.max()
    np.testing.assert_array_equal(coding.terms(values).sum(), counts[1:])
