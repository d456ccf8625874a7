"""Results know their data and their origin, and replace nothing but themselves."""

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

import pancfs as pf
from pancfs.cli import app
from pancfs.reporting.opening import verdict
from pancfs.reporting.results import Results
from pancfs.signature import methods
from pancfs.validation import metrics
from pancfs.validation.estimates import Estimate

QUICK = {"method": "univariate", "n_genes": 3}


@pytest.fixture
def validated(small):
    pf.tl.signature(small, **QUICK)
    pf.tl.validate(small, baselines=[], covariates=["age"], n_repeats=2)
    return small


@pytest.fixture
def shuffled():
    adata = pf.datasets.simulate(120, 0, 1000, 0)
    pf.pp.normalize(adata)
    return adata


def rescaled(adata):
    adata.X = adata.X[::-1].copy()
    return adata


def with_column(adata, name):
    adata.obs[name] = adata.obs[name].to_numpy()[::-1]
    return adata


@pytest.mark.parametrize(
    "change", [lambda adata: adata[:80].copy(), rescaled, lambda adata: with_column(adata, "time")]
)
def test_stale_results_are_refused_or_left_out_and_said_to_be(validated, change, tmp_path):
    adata = change(validated)
    with pytest.raises(pf.InputError, match="data have changed"):
        pf.pl.kaplan_meier(adata)
    with pytest.raises(pf.InputError, match="data have changed"):
        pf.report(adata, tmp_path / "report.html")
    with pytest.warns(pf.PancfsWarning, match="before a change"):
        pf.get.validation(adata)
    pf.tl.cohort_check(adata)
    page = pf.report(adata, tmp_path / "report.html").read_text("utf-8")
    assert "left out: signature, ranking, validation" in page and "risk =" not in page


def test_a_changed_covariate_makes_only_the_validation_stale(validated):
    assert Results(with_column(validated, "age"), {}).stale == ["validation"]


def test_harmless_changes_leave_results_current(validated):
    adata = validated[validated.obs["tissue"] == "tumor"][::-1, ::-1].copy()
    pf.pp.normalize(adata)
    adata.X = np.nextafter(adata.X, np.float32(100))  # as another processor might round
    adata.obs["note"] = "added"
    assert Results(adata, {}).stale == []


def test_validate_changes_only_what_is_given(small):
    small.obs["pfs_days"], small.obs["pfs_event"] = small.obs["time"] / 2, small.obs["event"]
    small.layers["raw"], small.X = small.X, np.zeros_like(small.X)
    pf.tl.signature(small, method="univariate", time_key="pfs_days", layer="raw", rng=3)
    pf.tl.validate(small, n_genes=2, baselines=[])
    params = small.uns["validation"]["params"]
    expected = {"method": "univariate", "n_genes": 2, "seed": 3, "time_key": "pfs_days", "layer": "raw"}
    assert {name: params[name] for name in expected} == expected
    pf.tl.score(small)
    assert small.obs["risk"].tolist() == pf.get.signature(small).predict(small, layer="raw").tolist()


def test_a_given_number_of_trials_runs_in_the_folds():
    assert pf.Recipe("selection_layer").for_fold().settings == {"trials": 16}
    assert pf.Recipe("selection_layer", settings={"trials": 200}).for_fold().settings == {"trials": 200}


@pytest.mark.r("survival")
def test_cox_follows_the_signature_and_knows_its_score_under_any_name(small):
    small.obs["pfs_days"], small.obs["pfs_event"] = small.obs["time"] / 2, 1
    pf.tl.signature(small, time_key="pfs_days", **QUICK)
    signature = pf.get.signature(small)
    risk = signature.predict(small)
    small.obs["mine"], small.obs["thirds"] = np.exp(risk), pd.qcut(risk, 3, ["a", "b", "c"])
    for term, apparent in {"mine": True, "thirds": True, "age": False}.items():
        pf.tl.cox(small, [term])
        assert pf.get.cox(small)[["apparent", "events"]].iloc[0].tolist() == [apparent, 110]
    del small.uns["signature"]
    pf.tl.score(small, signature, key_added="from_file")
    assert small.uns["from_file"]["params"]["apparent"]
    other = pf.tl.score(pf.datasets.simulate(110, 0, 200, 10, rng=1), signature, copy=True)
    assert not other.uns["risk"]["params"]["apparent"]


@pytest.mark.parametrize("route", ["mask", "slice", "signature", "list", "comparator", "scan", "run"])
def test_genes_that_a_stored_result_chose_are_not_validated(shuffled, route, tmp_path):
    adata = shuffled
    if route == "scan":
        pf.tl.km_scan(adata)
        top = pf.get.km_scan(adata).index[:30]
    else:
        pf.tl.select(adata, method="univariate")
        top = pf.get.ranking(adata).index[:30]
    options = {"mask_var": adata.var_names.isin(top), **QUICK}
    if route in ("slice", "signature", "run"):
        adata, options = adata[:, top].copy(), QUICK
    if route == "signature":  # which replaces the ranking that chose the genes
        pf.tl.signature(adata, **QUICK)
    if route == "list":
        options = {"method": "gene_list", "genes": list(top[:8])}
    if route == "comparator":
        options = {"gene_lists": {"mine": list(top[:8])}, **QUICK}
    with pytest.raises(pf.InputError, match="same patients' outcomes"):
        if route == "run":
            pf.run(adata, out=tmp_path)
        pf.tl.validate(adata, baselines=[], **options)


def test_genes_chosen_without_the_outcome_are_validated(shuffled):
    pf.tl.select(shuffled, method="univariate")
    spread = shuffled.X.std(axis=0)
    pf.tl.validate(shuffled, mask_var=spread > np.median(spread), baselines=[], **QUICK)
    assert not shuffled.uns["validation"]["params"]["preselected"]


def test_a_file_filtered_by_the_outcome_is_never_green(shuffled):
    ranking = pf.get.ranking(pf.tl.select(shuffled, method="univariate", copy=True))
    adata = shuffled[:, ranking.index[ranking["pvalue"] < 0.05]].copy()
    pf.tl.validate(adata, method="gene_list", genes=list(adata.var_names), baselines=[])
    assert pf.get.validation(adata)["low"].iloc[0] > 0.5
    found = verdict(Results(adata, {}))
    assert found.tone == "unclear" and "chosen by this same outcome" in found.headline
    assert "only their weights" in found.detail


def test_a_users_own_fields_are_never_overwritten(validated):
    validated.obs["risk_group"] = "clinical"
    with pytest.raises(pf.InputError, match="risk_group"):
        pf.tl.score(validated)
    assert "risk" not in validated.obs and set(validated.obs["risk_group"]) == {"clinical"}
    pf.tl.score(validated, key_added="genes", years=[1, 2])
    pf.tl.score(validated, key_added="genes", years=[1])
    assert list(validated.obs.filter(like="genes")) == ["genes", "genes_group", "genes_survival_1y"]

    validated.uns["km_scan"] = "my notes"
    with pytest.raises(pf.InputError, match="km_scan"):
        pf.tl.km_scan(validated)
    validated.layers["counts"] = validated.X + 1
    with pytest.raises(pf.InputError, match="holds other values"):
        pf.pp.normalize(validated)


def test_a_newer_layout_is_refused(validated):
    validated.uns["validation"]["record"]["version"] += 1
    with pytest.raises(pf.InputError, match="newer pancfs"):
        pf.get.validation(validated)


class Widest(pf.selectors.Selector):
    def __init__(self, n_genes=10, seed=0):
        self.n_genes, self.seed = n_genes, seed

    def _rank(self, x, outcome):
        return pd.DataFrame({"score": x.std(axis=0), "direction": 1})


def test_a_method_and_a_metric_are_each_registered_in_one_place(small, tmp_path, monkeypatch):
    monkeypatch.setitem(methods.METHODS, "widest", None)  # so that both are forgotten afterwards
    monkeypatch.setitem(metrics.METRICS, "share_high", None)
    methods.register(
        methods.Method(
            name="widest",
            label="Widest genes",
            selector=Widest,
            ranked_by="their spread",
            citations=("Toy et al.",),
        )
    )
    metrics.register(
        metrics.Metric(
            name="share_high",
            label="Share at high risk",
            measure=lambda rows, _: Estimate(rows["high"].mean(), 0.01),
            sentence="the share at high risk",
            citation="Plaything et al.",
            brief=True,
        )
    )
    small.write_h5ad(tmp_path / "in.h5ad")
    arguments = [
        "run",
        str(tmp_path / "in.h5ad"),
        "--method",
        "widest",
        "--baselines",
        "none",
        "-o",
        str(tmp_path / "out"),
    ]
    printed = CliRunner().invoke(app, arguments, catch_exceptions=False).stdout
    assert "widest" in printed and "Share at high risk 0.500" in printed
    table = pd.read_csv(tmp_path / "out" / "validation.tsv", sep="\t").set_index(
        ["method", "cohort", "metric"]
    )
    assert table.loc[("widest", "apparent", "share_high"), "estimate"] == 0.5
    page = (tmp_path / "out" / "report.html").read_text("utf-8")
    for words in (
        "Widest genes",
        "their spread",
        "Toy et al.",
        "Share at high risk",
        "the share at high risk",
        "Plaything",
    ):
        assert words in page
