"""A signature on other scales and assays. The assays are simulated from simulated counts."""

import json
import os
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from typer.testing import CliRunner

import pancfs as pf
from pancfs.cli import app

REFERENCES = ["ACTB", "TBP"]


@pytest.fixture
def signature(_fitted):
    return pf.get.signature(_fitted)


@pytest.fixture
def logs(other):
    return pf.pp.normalize(other, copy=True).to_df().astype(float)


def panel(logs, genes, seed=0):
    """log2 signals, with a probe effect for each gene and a different amount of RNA in each sample."""
    random = np.random.default_rng(seed)
    values = logs[genes] + random.uniform(-1, 1, len(genes))
    return values.assign(ACTB=14.0, TBP=9.0).add(random.normal(0, 1, len(logs)), axis=0)


def run(*arguments):
    done = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert done.exit_code == 0, done.output


@pytest.mark.parametrize(
    "change", [lambda x: x * np.log(2), lambda x: x * np.log10(2), lambda x: x + 2, lambda x: 38 - x]
)
@pytest.mark.parametrize("count", [1, 110])
def test_a_wrong_scale_is_refused(signature, logs, change, count):
    with pytest.raises(pf.InputError):
        signature.predict(change(logs[:count]))


def test_a_cohort_shifted_along_the_risk_is_refused_unless_the_assay_is_vouched_for(signature, logs):
    weights, before = signature.coefficients, signature.predict(logs)
    logs[signature.genes] += weights * signature.model.spread / (weights @ weights)
    with pytest.raises(pf.InputError, match="other group"):
        signature.predict(logs)
    np.testing.assert_allclose(
        signature.predict(logs, rescale="none"), before + signature.model.spread, atol=1e-4
    )


def test_simulated_cohorts_of_the_same_disease_are_scored(signature):
    for seed in range(2, 14):
        new = pf.datasets.simulate(20 + 15 * (seed - 2), 3, 200, 10, rng=seed)
        assert set(signature.score(new)["scaling"]) == {"frozen"}


def test_the_genes_alone_need_their_units_and_possible_values(signature, logs):
    patient = logs.iloc[0][signature.genes]
    with pytest.raises(pf.InputError, match="units="):
        signature.predict(patient)
    assert signature.predict(patient, units="log").item() == pytest.approx(
        patient @ signature.coefficients, abs=1e-4
    )
    patient.iloc[0] += 60
    with pytest.raises(pf.InputError, match="typing"):
        signature.predict(patient, units="log")


@pytest.mark.parametrize("top", [0, 36])
@pytest.mark.parametrize("units", [None, "log"])
def test_cycles_are_never_rescaled_as_expression(signature, logs, top, units):
    cycles = top - logs[signature.genes]
    with pytest.raises(pf.InputError, match="Ct"):
        signature.predict(cycles, rescale="cohort", units=units)
    with pytest.raises(pf.InputError, match="Ct"):
        signature.adapt(cycles, units=units)


@settings(max_examples=5, deadline=None)
@given(st.integers(0, 1000))
def test_adapting_to_qpcr_equals_rescaling_by_the_reference_tumours(_fitted, _small, seed):
    signature = pf.get.signature(_fitted)
    logs = pf.pp.normalize(_small[_small.obs["tissue"] == "tumor"].copy(), copy=True).to_df()[signature.genes]
    cycles = 33 - panel(logs, signature.genes, seed)
    local = signature.adapt(cycles[:40], units="ct", reference_genes=REFERENCES)
    local = pf.Signature.from_json(local.to_json())
    z = (logs - logs[:40].mean()) / logs[:40].std(ddof=0)
    expected = signature.outlook((z * signature.model.sd + signature.model.mean) @ signature.coefficients)
    found = local.score(cycles.iloc[50].to_dict()).iloc[0]
    assert found["scaling"] == "frozen on qPCR"
    for column in ("risk", "survival_1y"):
        assert found[column] == pytest.approx(expected[column].iloc[50], abs=1e-3)


def test_a_panel_of_counts_needs_reference_genes(signature, logs):
    counts = (2 ** panel(logs, signature.genes)).round().assign(**{"POS_A(128)": 9e4, "NEG_A(0)": 3.0})
    for attempt in (signature.adapt, lambda data: signature.predict(data, rescale="cohort")):
        with pytest.raises(pf.InputError, match="targeted panel"):
            attempt(counts)
    read = pf.read(counts.T, reference_genes=REFERENCES)
    assert read.var_names.tolist() == signature.genes
    risk = signature.adapt(read).predict(counts)
    np.testing.assert_allclose(risk, signature.predict(logs, rescale="cohort"), atol=0.02)


def test_wells_are_averaged_and_undetermined_ones_follow_the_rule(tmp_path):
    wells = {
        ("s1", "MET"): [25, 26],
        ("s1", "ACTB"): [20, 20],
        ("s1", "AREG"): [35, "Undetermined"],
        ("s2", "MET"): ["Undetermined", "Undetermined"],
        ("s2", "ACTB"): [18, 19],
        ("s2", "AREG"): [30, 30],
        ("NTC", "MET"): ["Undetermined"],
    }
    lines = [f"A1,{sample},{gene},{ct},1" for (sample, gene), cts in wells.items() for ct in cts]
    (tmp_path / "long.csv").write_text("\n".join(["Well,Sample Name,Target Name,CT,Ct Mean", *lines]))
    (tmp_path / "wide.csv").write_text("gene,s1,s2\nMET,25.5,Undetermined\nACTB,20,18.5\nAREG,35,30\n")
    for name in ("long.csv", "wide.csv"):
        found = pf.read(tmp_path / name, units="ct", reference_genes=["ACTB"]).to_df()
        assert found.to_dict() == {"MET": {"s1": -5.5, "s2": -21.5}, "AREG": {"s1": -15, "s2": -11.5}}
        with pytest.raises(pf.InputError, match=r"not detected in .?s2"):
            pf.read(tmp_path / name, units="ct", reference_genes="MET")
    with pytest.raises(pf.InputError, match='units="ct"'):
        pf.read(tmp_path / "wide.csv")


def test_a_stand_in_replaces_a_missing_gene_with_its_sign(small, logs, signature):
    gene = signature.genes[0]
    fields = json.loads(signature.to_json())
    fields["stand_ins"] = {"gene": [gene], "stand_in": ["MIRROR"], "correlation": [-1.0]}
    signature = pf.Signature.from_json(json.dumps(fields))
    mirrored = logs.assign(MIRROR=25 - logs[gene]).drop(columns=gene)
    with pytest.raises(pf.InputError, match="stand_ins=True"):
        signature.adapt(mirrored)
    local = pf.Signature.from_json(signature.adapt(mirrored, stand_ins=True).to_json())
    assert local.assay.replaced == {gene: "MIRROR"}
    np.testing.assert_allclose(local.predict(mirrored), signature.predict(logs, rescale="cohort"), atol=1e-4)


def test_batches_are_rescaled_one_by_one(signature, logs):
    adata = pf.read(pd.concat([logs[:50], logs[50:] + 3]).T)
    adata.obs["lab"] = ["a"] * 50 + ["b"] * 60
    adata.uns["pancfs"]["batch_key"] = "lab"
    pf.tl.score(adata, signature, rescale="cohort")
    expected = pd.concat([signature.predict(part, rescale="cohort") for part in (logs[:50], logs[50:])])
    np.testing.assert_allclose(adata.obs["risk"], expected, atol=1e-4)
    assert adata.uns["risk"]["params"]["scaling"] == "rescaled within each batch"


@pytest.mark.parametrize("standardized", [False, True])
def test_a_formula_scores_a_cohort_and_once_adapted_one_patient(logs, standardized):
    weights = pd.Series([0.5, -0.3], logs.columns[:2])
    formula, values = pf.Signature.from_formula(weights, standardized=standardized), logs[weights.index]
    expected = (values / values.std(ddof=0) if standardized else values) @ weights
    scores = formula.score(logs)
    assert list(scores) == ["risk", "risk_group", "scaling"]
    np.testing.assert_allclose(scores["risk"], expected, atol=1e-4)
    assert (scores["risk_group"] == "high").tolist() == (expected > expected.median()).tolist()
    alone = pf.Signature.from_json(formula.adapt(logs).to_json()).score(logs[:1])
    assert alone["risk"].item() == pytest.approx(expected.iloc[0], abs=1e-4)
    assert alone["risk_group"].item() == scores["risk_group"].iloc[0]
    if standardized:
        with pytest.raises(pf.InputError, match="at least 20"):
            formula.score(logs[:1])
    else:
        assert formula.score(logs[:1])["risk_group"].isna().all()


def test_the_shell_adapts_and_scores_with_the_clinical_model(small, other, logs, tmp_path):
    pf.tl.signature(small, covariates=["age"])
    signature = pf.get.signature(small)
    signature.save(tmp_path / "rna.json")
    cycles = 33 - panel(logs, signature.genes)
    cycles.T.to_csv(tmp_path / "all.csv")
    cycles[:1].T.to_csv(tmp_path / "one.csv")
    other.obs[["age"]].assign(os_days=-5, os_event="?").to_csv(
        tmp_path / "clinical.csv", index_label="sample"
    )
    options = ("--units", "ct", "--reference-genes", "ACTB,TBP")
    run("adapt", tmp_path / "rna.json", tmp_path / "all.csv", "-o", tmp_path / "qpcr.json", *options)
    options = ("--clinical", tmp_path / "clinical.csv", "-o", tmp_path / "scores.tsv")
    run("score", tmp_path / "qpcr.json", tmp_path / "one.csv", *options)
    found = pd.read_csv(tmp_path / "scores.tsv", sep="\t").iloc[0]
    expected = signature.score(other, rescale="cohort").iloc[0]
    typed = pf.Signature.load(tmp_path / "qpcr.json").score(
        {**cycles.iloc[0], "age": other.obs["age"].iloc[0]}
    )
    for column in ("risk", "combined_risk", "combined_survival_1y"):
        assert found[column] == pytest.approx(expected[column], abs=1e-3)
        assert typed[column].item() == pytest.approx(expected[column], abs=1e-3)


@pytest.mark.parametrize(
    ("part", "name", "value"),
    [("baseline_hazard", "cumulative", -0.1), ("training", "sd", 0), (None, "genes", None)],
)
def test_an_impossible_file_is_refused(signature, part, name, value):
    fields = json.loads(signature.to_json())
    numbers = (fields[part] if part else fields)[name]
    numbers[0] = numbers[1] if value is None else value
    with pytest.raises(pf.InputError, match="can't be read"):
        pf.Signature.from_json(json.dumps(fields))


def test_reference_genes_are_steady_high_and_unrelated_to_survival(other, logs):
    noise = np.random.default_rng(0).normal(0, 0.01, (len(logs), 1))
    noise = np.where(other.obs[["event"]], 0, noise - noise[other.obs["event"] == 0].mean())
    logs = logs.assign(
        STEADY=15 + noise[:, 0], FAINT=1 + noise[:, 0], RELATED=15 + 0.001 * other.obs["event"]
    )
    adata = pf.read(logs.T, other.obs[["time", "event"]], time_unit="days")
    pf.tl.reference_genes(adata)
    table = pf.get.reference_genes(adata)
    assert table.index[0] == "STEADY"
    assert not {"FAINT", "RELATED"} & set(table.index)


def test_icgc_is_not_scored_on_the_scale_of_tcga():
    folder = Path(os.environ.get("PANCFS_DATA", "../shared/data"))
    if not (folder / "icgc_paca_ca").is_dir():
        pytest.skip("The real cohorts are absent. Set PANCFS_DATA.")
    tcga, icgc = (
        pf.read(folder / name / "expression.tsv.gz", folder / name / "clinical.tsv")
        for name in ("tcga_paad_lr", "icgc_paca_ca")
    )
    pf.tl.signature(tcga, measurable_in=[icgc])
    signature = pf.get.signature(tcga)
    assert len(signature.predict(tcga)) == tcga.n_obs
    with pytest.raises(pf.InputError, match="not on the signature's scale"):
        signature.predict(icgc)
