import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from anndata import AnnData
from hypothesis import given, settings
from hypothesis import strategies as st

import pancfs as pf
from pancfs.signature.recipe import calibration


def log_cpm(adata):
    counts = adata.to_df().astype(float)
    return np.log2(counts.div(counts.sum(axis=1), axis=0) * 1e6 + 1)


def test_risk_is_the_printed_formula_on_log_cpm(fitted, other):
    signature = pf.get.signature(fitted)
    expected = log_cpm(other)[signature.genes] @ signature.coefficients
    np.testing.assert_allclose(signature.predict(other), expected, atol=1e-5)
    assert len(signature.genes) == 10
    assert all(
        f"{abs(it):.4g} × {gene}" in signature.formula() for gene, it in signature.coefficients.items()
    )


def test_the_cutoff_halves_the_training_patients(fitted):
    groups = pf.get.signature(fitted).score(fitted[fitted.obs["tissue"] == "tumor"])["risk_group"]
    assert (groups == "high").sum() == 55


def test_one_patient_scores_as_within_a_cohort(fitted, other):
    signature = pf.get.signature(fitted)
    together = signature.score(other)
    for row in range(0, other.n_obs, 10):
        pd.testing.assert_frame_equal(signature.score(other[[row]]), together.iloc[[row]], check_exact=True)
    assert signature.predict(other.to_df().iloc[3][::-1]).item() == together["risk"].iloc[3]
    assert signature.predict(other.to_df().T).equals(together["risk"])
    logged = log_cpm(other).iloc[3][signature.genes].to_dict()
    assert signature.predict(logged, units="log").item() == pytest.approx(together["risk"].iloc[3], abs=1e-5)


def test_normalising_first_changes_nothing(small, fitted, other):
    pf.pp.normalize(small)
    pf.tl.signature(small)
    assert small.uns["signature"]["json"] == fitted.uns["signature"]["json"]
    signature = pf.get.signature(small)
    subset = pf.pp.normalize(other, copy=True)[:, signature.genes]
    pd.testing.assert_series_equal(signature.predict(subset), signature.predict(other))


@settings(max_examples=4)
@given(st.integers(0, 1000))
def test_the_order_of_rows_and_columns_changes_nothing(_small, _fitted, seed):
    random = np.random.default_rng(seed)
    shuffled = _small[random.permutation(_small.n_obs)][:, random.permutation(_small.n_vars)].copy()
    pf.tl.signature(shuffled)
    assert shuffled.uns["signature"]["json"] == _fitted.uns["signature"]["json"]


def test_rescaling_undoes_any_linear_change_of_each_gene(fitted, other):
    signature = pf.get.signature(fitted)
    values = log_cpm(other)
    random = np.random.default_rng(0)
    platform = values * random.uniform(0.3, 0.6, 200) + random.uniform(-3, 3, 200)
    with pytest.raises(pf.InputError, match=r'not on the signature\'s scale.*rescale="cohort"'):
        signature.predict(platform)
    with pytest.raises(pf.InputError, match="not on the signature's scale"):
        signature.predict(platform.iloc[0])
    expected = signature.predict(values, rescale="cohort")
    np.testing.assert_allclose(signature.predict(platform, rescale="cohort"), expected, atol=1e-4)
    with pytest.raises(pf.InputError, match="at least 20"):
        signature.predict(platform.iloc[:19], rescale="cohort")


def test_a_targeted_panel_is_refused_and_extra_genes_are_ignored(fitted, other):
    signature = pf.get.signature(fitted)
    with pytest.raises(pf.InputError, match="targeted panel"):
        signature.predict(other[:, signature.genes])
    wider = other.to_df().assign(EXTRA=1e6)
    np.testing.assert_allclose(signature.predict(wider), signature.predict(other), atol=1e-6)


def test_other_units_are_refused(small, fitted, other):
    lengths = np.random.default_rng(0).uniform(0.7, 1.4, 200)
    with pytest.raises(pf.InputError, match="look like linear"):
        pf.get.signature(fitted).predict((2 ** log_cpm(other).iloc[0] - 1) / lengths)
    logged = AnnData(log_cpm(small), obs=small.obs)
    pf.tl.signature(logged)
    with pytest.raises(pf.InputError, match="read counts"):
        pf.get.signature(logged).predict(other)


def test_a_missing_gene_is_an_error_and_a_missing_value_a_warning(fitted, other):
    signature = pf.get.signature(fitted)
    values, gene = log_cpm(other), signature.genes[2]
    for rescale in (None, "cohort"):
        with pytest.raises(pf.InputError, match=gene):
            signature.predict(values.drop(columns=gene), rescale=rescale)
    values.loc[values.index[0], gene] = np.nan
    with pytest.warns(pf.PancfsWarning, match=gene):
        risk = signature.predict(values)
    filled = values[signature.genes].fillna(signature.model.mean[2])
    np.testing.assert_allclose(risk, filled @ signature.coefficients, atol=1e-5)


def test_measurable_in_keeps_to_shared_genes_and_counts_the_cost(fitted, other):
    lost = pf.get.signature(fitted).genes[:3]
    pf.tl.signature(fitted, measurable_in=[other[:, ~other.var_names.isin(lost)]])
    assert not {*lost} & {*pf.get.ranking(fitted).index}
    assert fitted.uns["signature"]["flow"].query("reason.str.contains('external')")["dropped"].item() == 3


def test_auto_takes_few_genes_where_one_gene_carries_the_signal(small):
    values = log_cpm(small)
    time = np.random.default_rng(0).gamma(20, size=small.n_obs) * np.exp(
        -(values.iloc[:, 0] - values.iloc[:, 0].mean())
    )
    adata = AnnData(values, obs=pd.DataFrame({"days": time, "event": 1}))
    pf.tl.signature(adata, n_genes="auto")
    assert pf.get.signature(adata).genes == [values.columns[0]]


def test_calibration_recovers_a_true_slope_and_clips_a_negative_one():
    random = np.random.default_rng(0)
    score = random.normal(size=5000)
    outcome = pf.Survival.of(random.exponential(1000, 5000) / np.exp(0.5 * score), np.ones(5000))
    chances = calibration(score, outcome).survival(np.array([0.0, 1.0]), np.array([0, 500, 1e9]))
    np.testing.assert_allclose(chances[:, 1], np.exp(-0.5 * np.exp([0, 0.5])), atol=0.02)
    assert (chances[:, 0] == 1).all()
    assert np.isnan(chances[:, 2]).all()
    assert calibration(-score, outcome).slope == 0


def test_a_saved_file_scores_alike_without_tensorflow_or_r(fitted, other, tmp_path):
    signature = pf.get.signature(fitted)
    signature.save(tmp_path / "signature.json")
    with pytest.raises(pf.InputError, match="already exists"):
        signature.save(tmp_path / "signature.json")
    other.write_h5ad(tmp_path / "other.h5ad")
    code = (
        "import sys, pancfs as pf\n"
        "print(pf.Signature.load('signature.json').predict(pf.read('other.h5ad')).tolist())\n"
        "assert not {'tensorflow', 'rpy2', 'scanpy', 'sklearn', 'pancfs.r'} & set(sys.modules)"
    )
    done = subprocess.run(
        [sys.executable, "-c", code], cwd=tmp_path, capture_output=True, text=True, check=True
    )
    assert json.loads(done.stdout) == signature.predict(other).tolist()


VERSION_1 = Path(__file__).with_name("version_1.json")


def test_a_version_1_file_opens_whole():
    signature = pf.Signature.load(VERSION_1)
    assert json.loads(signature.to_json()) == json.loads(VERSION_1.read_text()) | {
        "format_version": 2,
        "endpoint": "survival",
    }
    scores = signature.score({"A": 2**18 - 1, "B": 2**17 - 1, "C": 1e6 - 2**18 - 2**17 + 2}).iloc[0]
    assert scores["risk"] == pytest.approx(0.5 * 18 - 0.25 * 17)
    assert scores["risk_group"] == "high"
    assert scores["survival_1y"] == pytest.approx(np.exp(-0.3 * np.exp(0.4 * (4.75 - 4.5) / 0.5)))
    assert np.isnan(scores["survival_5y"])


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"format_version": 1', '"format_version": 3', "newer pancfs"),
        ("[0.5, -0.25]", "[0.5]", "differ in length"),
        ("[0.5, -0.25]", "[0.5, null]", "missing"),
        ('"cutoff"', '"cut"', "cutoff"),
        ("}\n", "", "can't be read"),
    ],
)
def test_a_damaged_file_is_refused(old, new, message):
    with pytest.raises(pf.InputError, match=message):
        pf.Signature.from_json(VERSION_1.read_text().replace(old, new))
