"""prior=, adjust_for= and the genes that a lab can measure, on planted truth."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from anndata import AnnData
from hypothesis import given
from hypothesis import strategies as st
from typer.testing import CliRunner

import pancfs as pf
from pancfs.cli import app
from pancfs.cli._parsing import paired
from pancfs.data.cohort import cohort_of
from pancfs.selectors import _teacher
from pancfs.survival.concordance import harrell_c
from pancfs.validation.outside import z_statistics


def modules(n, seed, effects=(0.4, 0.4), stage=0.0):
    """30 modules of 20 genes. The first two act on survival, and stage may follow the first."""
    random = np.random.default_rng(seed)
    factors = random.normal(size=(n, 30))
    x = 8 + np.repeat(factors, 20, axis=1) + random.normal(size=(n, 600))
    days = np.ceil(600 * random.exponential(size=n) / np.exp(factors[:, :2] @ effects))
    obs = {"time": days, "event": 1, "stage": stage * factors[:, 0] + 0.1 * random.normal(size=n)}
    names = [f"M{gene // 20}G{gene}" for gene in range(600)]
    return AnnData(
        x.astype(np.float32),
        pd.DataFrame(obs, [f"C{seed}P{row}" for row in range(n)]),
        pd.DataFrame(index=names),
    )


def c_in(adata, new):
    return harrell_c(
        pf.get.signature(adata).predict(new).to_numpy(), pf.Survival.of(new.obs["time"], new.obs["event"])
    ).value


def test_a_real_prior_helps_a_small_cohort_and_a_random_one_does_not_count():
    large, new = modules(400, 100), modules(500, 101)
    noise = pd.Series(np.random.default_rng(0).normal(size=600), large.var_names)
    priors = {"none": None, "real": {"large": large}, "random": {"noise": noise}}
    found = pd.DataFrame(
        {
            name: c_in(pf.tl.signature(modules(40, seed), prior=prior, copy=True), new)
            for name, prior in priors.items()
        }
        for seed in range(6)
    ).mean()
    assert found["real"] > found["none"] + 0.015
    assert found["random"] == pytest.approx(found["none"], abs=0.01)


def test_a_source_with_the_training_or_external_patients_is_refused():
    adata, other = modules(80, 0), modules(80, 1)
    for own in (adata, z_statistics(cohort_of(adata))):
        with pytest.raises(pf.InputError, match="training cohort"):
            pf.tl.signature(adata, prior={"own": own})
    pf.tl.signature(adata, prior={"other": other})
    with pytest.raises(pf.InputError, match="hold the patients of again"):
        pf.tl.validate(adata, external={"again": other}, baselines=[])


def test_the_shell_takes_tables_and_cohorts_and_reports_what_was_borrowed(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    adata, source = modules(60, 0), modules(200, 1)
    adata.write_h5ad("own.h5ad")
    source.to_df().T.to_csv("genes.csv")
    source.obs.rename(columns={"time": "os_days"}).to_csv("clinical.csv")
    table = {
        "OWN": z_statistics(cohort_of(adata)),
        "ELSE": z_statistics(cohort_of(modules(200, 2))),
        "p": 0.5,
    }
    pd.DataFrame(table).to_csv("z.csv")

    def run(*prior):
        return CliRunner().invoke(
            app, list(paired(["run", "own.h5ad", *prior, "--baselines", "none", "-o", "out"]))
        )

    assert "column OWN" in str(run("--prior", "z.csv").exception)
    assert run("--prior", "z.csv:-OWN", "--prior", "genes.csv", "clinical.csv").exit_code == 0
    page = (tmp_path / "out" / "report.html").read_text("utf-8")
    assert "Did the outside evidence help?" in page and "Agreement" in page
    saved = pf.read("out/results.h5ad")
    pf.tl.validate(saved, baselines=[], key_added="again")
    pd.testing.assert_frame_equal(pf.get.differences(saved, "again"), pf.get.differences(saved))


def test_a_tcga_project_is_a_source_by_name(monkeypatch):
    monkeypatch.setattr(pf.datasets, "tcga", {"TCGA-LUAD": modules(200, 1)}.get)
    adata = pf.tl.select(modules(60, 0), prior="TCGA-LUAD", copy=True)
    assert adata.uns["ranking"]["borrowed"]["weight"].iloc[0] > 0.3


@pytest.mark.parametrize(
    "method", ["gated", "univariate", pytest.param("lasso", marks=pytest.mark.r("glmnet"))]
)
def test_adjusting_for_stage_chooses_the_module_that_stage_does_not_explain(method):
    adata = modules(300, 0, effects=(0.9, 0.5), stage=1)
    top = {}
    for name, covariates in {"plain": None, "adjusted": ["stage"]}.items():
        pf.tl.signature(adata, method=method, adjust_for=covariates)
        top[name] = pf.get.ranking(adata).index[:5].str[:3]
    assert (top["plain"] == "M0G").sum() >= 3
    assert (top["adjusted"] == "M1G").sum() >= 4


def test_genes_that_a_lab_can_measure():
    adata = modules(80, 0)
    adata.X[:, :10] -= 7
    with pytest.raises(pf.InputError, match="gene_map"):
        pf.tl.select(adata, protein_coding=True)
    adata.var["gene_type"] = np.where(np.arange(600) % 2, "protein_coding", "lncRNA")
    pf.tl.signature(adata, min_expression=4, protein_coding=True)
    assert set(pf.get.ranking(adata).index) == set(adata.var_names[11::2])


def test_a_few_strong_genes_among_large_modules_fill_the_signature():
    random = np.random.default_rng(0)
    x = np.repeat(random.normal(size=(178, 40)), 250, axis=1) + random.normal(size=(178, 10_000))
    x[:, :12] = 0.8 * random.normal(size=(178, 1)) + 1.2 * random.normal(size=(178, 12))
    days = np.ceil(600 * random.exponential(size=178) / np.exp(0.1 * x[:, :12].sum(axis=1)))
    adata = AnnData(x.astype(np.float32), pd.DataFrame({"time": days, "event": 1}).rename(index=str))
    pf.tl.signature(adata)
    assert sum(int(gene) < 12 for gene in pf.get.signature(adata).genes) >= 8


@given(st.integers(0, 1000))
def test_both_solvers_give_the_ridge_model(seed):
    random = np.random.default_rng(seed)
    z, residuals = random.normal(size=(30, 50)).astype(np.float32), random.normal(size=(30, 2))
    curvature = random.uniform(0.1, 2, 30)
    primal = np.linalg.solve(z.T * curvature @ z + 50 * np.eye(50), z.T @ residuals)
    for limit in (0, 1000):
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(_teacher, "_MOST_SAMPLES_SOLVED_DIRECTLY", limit)
            np.testing.assert_allclose(
                z.T @ _teacher.ridge_duals(z, residuals, curvature) / 50, primal, atol=2e-3
            )


def test_no_default_step_imports_tensorflow(tmp_path):
    code = (
        "import sys, pancfs as pf\n"
        "pf.run(pf.datasets.simulate(60, 0, 100), out='out', baselines=[], n_random=2)\n"
        "assert 'tensorflow' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", code], cwd=tmp_path, check=True)
