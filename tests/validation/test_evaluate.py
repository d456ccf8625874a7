"""A signature or a formula in a cohort that it has never seen. All data are simulated."""

import anndata
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from typer.testing import CliRunner

import pancfs as pf
from pancfs.cli import app
from pancfs.io.formula import signature_from
from pancfs.signature.published import PROGRAMS

WEIGHTS = {"G0": 0.5, "G1": -0.3, "G2": 0.1}


def cohort(seed=0, size=120, genes=()):
    random = np.random.default_rng(seed)
    names = [*(f"G{number}" for number in range(60)), *genes]
    x = random.normal(np.linspace(3, 11, len(names)), 1, (size, len(names))).astype(np.float32)
    age = random.normal(60, 8, size).round()
    risk = 0.8 * (x[:, 0] - 3) - 0.5 * (x[:, 1] - 3) + 0.04 * (age - 60)
    days = np.ceil(random.exponential(700 * np.exp(-risk)).clip(max=3000))
    obs = pd.DataFrame(
        {"os_days": days, "os_event": (random.random(size) < 0.75).astype(int), "age": age},
        [f"S{seed}_{number:03}" for number in range(size)],
    )
    return pf.read(anndata.AnnData(x, obs=obs, var=pd.DataFrame(index=names)))


def c_index(adata, method):
    table = pf.get.validation(adata)
    return table.query("metric == 'c_index' and method == @method")["estimate"].item()


@pytest.fixture(scope="module")
def trained():
    adata = cohort(1)
    pf.tl.signature(adata, n_genes=3, covariates="age")
    return adata


@pytest.mark.r("survival")
def test_a_formula_gives_the_figures_of_survival(rscript, tmp_path):
    adata = cohort()
    pf.tl.evaluate(adata, pf.Signature.from_formula(WEIGHTS), covariates="age")
    values = adata.to_df()[list(WEIGHTS)].astype(float)
    values.join(adata.obs[["time", "event", "age"]].astype(float)).to_csv(tmp_path / "d.csv")
    printed = rscript(
        """library(survival); d <- read.csv("d.csv"); d$risk <- 0.5 * d$G0 - 0.3 * d$G1 + 0.1 * d$G2
        hr <- function(f) exp(coef(coxph(f, d))[1])
        cat(format(c(concordance(Surv(time, event) ~ risk, d, reverse = TRUE)$concordance,
          hr(Surv(time, event) ~ I(risk > median(risk))), hr(Surv(time, event) ~ scale(risk)),
          hr(Surv(time, event) ~ scale(risk) + age)), digits = 12))"""
    )
    groups = pf.get.validation(adata).query("metric == 'hazard_ratio' and method == 'formula'")
    scores = pf.get.independence(adata).query("term == 'score, per SD'")
    ours = [c_index(adata, "formula"), *groups["estimate"], *scores["hazard_ratio"]]
    assert_allclose(ours, np.array(printed.split(), float), rtol=1e-6)
    assert pf.get.validation(adata).query("metric == 'adjusted_hazard_ratio'")["estimate"].item() == ours[-1]


@settings(max_examples=5)
@given(st.lists(st.floats(0.01, 5), min_size=3, max_size=3), st.booleans())
def test_flipped_signs_give_one_minus_c(sizes, standardized):
    adata, found = cohort(size=60), []
    for sign in (1, -1):
        weights = sign * pd.Series(sizes, list(WEIGHTS))
        pf.tl.evaluate(adata, pf.Signature.from_formula(weights, standardized=standardized))
        found.append(c_index(adata, "formula"))
    assert sum(found) == pytest.approx(1)


def test_a_saved_signature_gives_what_an_external_validation_gave(trained):
    adata, other = trained.copy(), cohort(2)
    pf.tl.validate(adata, external={"new": other}, baselines=[], n_repeats=1, horizons=[1])
    pf.tl.evaluate(other, pf.get.signature(adata), name="new", horizons=[1])
    ours, theirs = (
        pf.get.validation(each).query("cohort == 'new' and metric != 'uno_c'").set_index(["method", "metric"])
        for each in (other, adata)
    )
    assert set(ours.index.get_level_values(0)) == {"gated", "frozen", "clinical", "combined"}
    assert_allclose(ours["estimate"], theirs["estimate"].loc[ours.index], rtol=1e-5)


def test_frozen_risks_are_those_of_patients_scored_alone(trained):
    other, signature = cohort(2), pf.get.signature(trained)
    pf.tl.evaluate(other, signature)
    frozen = other.uns["validation"]["scores"].query("method == 'frozen'").set_index("sample")["risk"]
    assert_allclose([signature.predict(other[[name]]).item() for name in frozen.index[:5]], frozen[:5])


def test_the_training_patients_are_refused(trained):
    with pytest.raises(pf.InputError, match="fitted on these same patients"):
        pf.tl.evaluate(cohort(1), pf.get.signature(trained))


def test_another_endpoint_is_refused(trained):
    other = cohort(2)
    obs = other.obs[["os_days", "os_event"]].set_axis(["pfs_days", "pfs_event"], axis=1)
    other = pf.read(anndata.AnnData(other.X, obs=obs, var=other.var))
    with pytest.raises(pf.InputError, match="endpoints differ"):
        pf.tl.evaluate(other, pf.get.signature(trained))


def test_comparators_need_weights_and_half_of_their_genes():
    adata, formula = cohort(), pf.Signature.from_formula(WEIGHTS)
    lists = {"half": {"G0": 1, "ABSENT": 1}, "less": {"G0": 1, "ABSENT": 1, "GONE": 1}}
    pf.tl.evaluate(adata, formula, gene_lists=lists)
    result = adata.uns["validation"]
    assert set(pf.get.differences(adata)["rival"]) == {"half"}
    assert "only 1 of its 3 genes" in result["skipped"]["reason"].item()
    assert result["coverage"].to_numpy().tolist() == [["half", 1, 2], ["less", 1, 3], ["formula", 3, 3]]
    with pytest.raises(pf.InputError, match="needs a weight for each gene"):
        pf.tl.evaluate(adata, formula, gene_lists={"bare": ["G0"]})
    with pytest.raises(pf.InputError, match="only 1 of its 3 genes"):
        pf.tl.evaluate(adata, pf.Signature.from_formula(lists["less"]))


def test_a_built_in_formula_is_a_difference_of_mean_z_scores():
    up, down = PROGRAMS["moffitt2015"].up.split()[:20], PROGRAMS["moffitt2015"].down.split()[:10]
    adata = cohort(genes=up + down)
    pf.tl.evaluate(adata, "moffitt2015")
    values = adata.to_df().astype(float)
    z = (values - values.mean()) / values.std(ddof=0)
    expected, risk = z[up].mean(axis=1) - z[down].mean(axis=1), adata.uns["validation"]["scores"]["risk"]
    assert_allclose(risk - risk.mean(), expected, atol=1e-5)


@pytest.mark.parametrize(
    "text",
    [
        "Gene,Coefficient\nG0,0.5\nG1,-0.3\n",
        "symbol;p;Beta\nG0;0,01;0,5\nG1;0,2;−0,3\n",
        f"gene\tHR\tp\nG0\t{np.exp(0.5)}\t0.01\nG1\t{np.exp(-0.3)}\t0.2\n",
    ],
)
def test_a_table_of_weights_is_read_as_papers_print_it(text, tmp_path):
    (tmp_path / "weights.csv").write_text(text, encoding="utf-8")
    assert signature_from(tmp_path / "weights.csv").coefficients.to_dict() == pytest.approx(
        {"G0": 0.5, "G1": -0.3}
    )


def test_a_table_whose_weights_are_not_named_is_refused(tmp_path):
    (tmp_path / "weights.csv").write_text("gene,value\nG0,1.5\nG1,0.7\n")
    with pytest.raises(pf.InputError, match="one column named weight"):
        signature_from(tmp_path / "weights.csv")


def test_the_command_writes_a_folder_that_opens(trained, tmp_path):
    cohort(2).write_h5ad(tmp_path / "other.h5ad")
    pf.get.signature(trained).save(tmp_path / "signature.json")
    files = [str(tmp_path / name) for name in ("signature.json", "other.h5ad")]
    options = ["--gene-list", "pub=G0:0.5,G1:-0.3", "-o", str(tmp_path / "out")]
    done = CliRunner().invoke(app, ["evaluate", *files, *options], catch_exceptions=False)
    assert "Hazard ratio per SD, after age" in done.output
    stored = anndata.read_h5ad(tmp_path / "out/results.h5ad")
    assert c_index(stored, "pub") > 0.6
    assert "The data measure 2 of its 2 genes" in (tmp_path / "out/report.html").read_text(encoding="utf-8")
    assert (tmp_path / "out/calculator.html").is_file()


def test_a_signature_on_qpcr_is_evaluated_the_right_way_up(trained, tmp_path):
    """Ct values fall as expression rises."""
    other, signature = cohort(2), pf.get.signature(trained)
    cycles = (34 - other.to_df()[signature.genes]).assign(ACTB=18.0)
    adapted = signature.adapt(cycles.iloc[:40], units="ct", reference_genes="ACTB")
    found = pf.evaluate(adapted, cycles, other.obs[["os_days", "os_event"]], out=tmp_path / "out")
    pf.tl.evaluate(other, signature)
    assert c_index(found, "gated") == pytest.approx(c_index(other, "gated"), abs=1e-3)
    assert c_index(found, "frozen") > 0.65
