"""The calculator, in a real browser, against ``Signature.score``. All data are simulated."""

import html
import json
import os
import re
import shutil
import subprocess
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import pancfs as pf

LAPTOP, PHONE = 1280, 360
LOG_CPM = "log2(CPM + 1)"
MEASURES = ["risk", "risk_group", "survival_1y", "survival_3y", "survival_5y"]
COMBINED = [f"combined_{name}" for name in MEASURES]
FLAGS = (
    "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking "
    "--disable-component-update --disable-sync --disable-dev-shm-usage --dump-dom"
)


@pytest.fixture
def browse(tmp_path):
    """What a signature's page shows after each entry. A frame sets the width, as a window can't be narrow."""
    chromium = shutil.which("chromium")
    if chromium is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs chromium")

    def run(signature, entries, width=LAPTOP, **options):
        page = pf.calculator(signature, tmp_path / "calculator.html", overwrite=True, **options)
        driver = Path(__file__).with_name("calculator_driver.js").read_text()
        given = json.dumps(entries).replace("<", r"\u003c")
        (tmp_path / "frame.html").write_text(
            f'<meta charset="utf-8"><iframe width="{width}" srcdoc="{html.escape(page.read_text("utf-8"))}">'
            f"</iframe><pre></pre><script>const ENTRIES = {given};{driver}</script>",
            "utf-8",
        )
        command = [chromium, *FLAGS.split(), f"--user-data-dir={tmp_path / 'profile'}"]
        if os.name == "posix" and os.geteuid() == 0:
            command.append("--no-sandbox")
        done = subprocess.run(
            [*command, (tmp_path / "frame.html").as_uri()], capture_output=True, encoding="utf-8", timeout=120
        )
        shown = re.search("<pre>(.+?)</pre>", done.stdout)
        assert shown, done.stderr
        return json.loads(html.unescape(shown[1]))

    return run


@pytest.fixture(scope="module")
def cohort():
    adata = pf.datasets.simulate(110, 0, 200, 10)
    rng = np.random.default_rng(0)
    adata.obs["age"] = rng.normal(65, 9, 110).round(1)
    adata.obs["sex"] = rng.choice(["male", "female"], 110)
    adata.obs["stage"] = rng.choice(
        ["Stage I", "Stage IIB", "Stage III", "Stage IV"], 110, p=[0.3, 0.4, 0.28, 0.02]
    )
    pf.tl.signature(adata, covariates=["age", "sex", "stage"])
    return adata


@pytest.fixture(scope="module")
def signature(cohort):
    return pf.get.signature(cohort)


@pytest.fixture(scope="module")
def cpm(cohort):
    counts = cohort.to_df().astype(float)
    return 1e6 * counts.div(counts.sum(axis=1), axis=0)


@pytest.fixture(scope="module")
def logs(cpm, signature):
    return np.log2(cpm[signature.genes] + 1)


def table_of(shown, columns=MEASURES + COMBINED):
    rows = shown["all"][1:]
    return pd.DataFrame([row[1 : len(columns) + 1] for row in rows], [row[0] for row in rows], columns)


def assert_same(found, expected):
    assert list(found.index) == list(expected.index)
    for name in found:
        if name.endswith("group"):
            assert list(found[name]) == list(expected[name].astype(object).fillna("NaN"))
        else:
            np.testing.assert_allclose(found[name].astype(float), expected[name], atol=1e-6, rtol=0)


@pytest.mark.parametrize("width", [LAPTOP, PHONE])
def test_typed_and_pasted_patients_equal_python(browse, cohort, signature, cpm, logs, width):
    facts = cohort.obs[["age", "sex", "stage"]]
    linear, logged = cpm[signature.genes].join(facts), logs.join(facts)
    typed, *pasted = browse(
        cohort,
        [
            {"units": "CPM", "typed": linear.iloc[0].astype(str).to_dict()},
            {"units": "CPM", "table": linear.to_csv()},
            {"units": "CPM", "table": linear.to_csv(sep=";", decimal=",", lineterminator="\r\n")},
            {"units": LOG_CPM, "table": logged.T.to_csv(sep="\t")},
            {
                "units": LOG_CPM,
                "table": logged.rename(columns=str.lower).to_csv(quoting=1, index_label=False),
            },
        ],
        width,
    )
    expected = signature.score(cohort)
    for shown in pasted:
        assert_same(table_of(shown), expected)
    cells = [row[column] for column in (1, 2) for row in typed["one"][1:]]
    assert_same(pd.DataFrame([cells], expected.index[:1], MEASURES + COMBINED), expected[:1])
    assert {(shown["width"], shown["overflow"]) for shown in [typed, *pasted]} == {(width, 0)}
    assert "not a clinical test" in typed["text"]

    heights = np.array(re.findall(r"V([\d.]+)", typed["curves"]["genes"]), float)
    risk = signature.model.standardized(expected["risk"].to_numpy()[:1])
    curve = signature.calibration.survival(risk, signature.calibration.times)[0]
    np.testing.assert_allclose(1 - (heights - 10) / 190, curve, atol=1e-6)


def test_it_refuses_the_patients_that_python_refuses(browse, signature, logs):
    some, model = logs[:8], signature.model
    mistyped = some.copy()
    mistyped.iloc[:, 0] *= np.arange(1, 9)
    gaps = some.mask(np.arange(some.shape[1]) < np.arange(8)[:, None] * some.shape[1] / 8)
    mirrored = model.mean - 1.3 * (model.mean - model.mean.mean()) + 0 * some
    wrong = [some, some + 2, some - 3, some * np.log(2), 35 - some, mistyped, gaps, mirrored]
    patients = pd.concat(wrong, ignore_index=True).rename(str)
    (shown,) = browse(signature, [{"units": LOG_CPM, "table": patients.to_csv()}])

    refused = 0
    for name, risk, *_ in shown["all"][1:]:
        try:
            expected = signature.predict(patients.loc[name], units="log")
        except pf.InputError:
            refused += 1
            assert risk.startswith("Not scored"), name
        else:
            assert float(risk) == pytest.approx(expected.item(), abs=1e-6), name
    assert 16 < refused < len(patients) - 8


def test_impossible_entries_are_named(browse, signature, cpm):
    good, gene = cpm[signature.genes].iloc[0].astype(str).to_dict(), signature.genes[0]
    table = cpm[signature.genes][:1]
    cases = {
        "Choose the units": {"typed": good, "units": None},
        "can't be negative": {"typed": good | {gene: "-1"}},
        'a number, not "12x"': {"typed": good | {gene: "12x"}},
        'a number, not "1e999"': {"typed": good | {gene: "1e999"}},
        "could be 1.234 or 1234": {"typed": good | {gene: "1,234"}},
        "age is 23000": {"typed": good | {"age": "23000"}},
        "have no value": {"typed": {}},
        'knows no stage "V"': {"table": table.assign(stage="V").to_csv()},
        "lacks 1 of": {"table": table.drop(columns=gene).to_csv()},
        f"{gene} twice": {"table": table[[gene, *table]].to_csv()},
        "but the first has": {"table": table.to_csv() + "short,1"},
        "holds no patient": {"table": table[:0].to_csv()},
        "names a gene": {"table": ""},
    }
    shown = browse(signature, [{"units": "CPM"} | entry for entry in cases.values()])
    for message, page in zip(cases, shown, strict=True):
        assert message in page["refusal"]
        assert not page["one"]


def test_levels_match_in_any_spelling_and_a_missing_one_leaves_the_genes(browse, signature, logs):
    patients = logs[:6].assign(
        age=60.0,
        sex=["M", "f", "Female", "male", "F", "m"],
        stage=["2B", "iib", "stage 1", "IV", "3.0", "[Not Available]"],
    )
    (shown,) = browse(signature, [{"units": LOG_CPM, "table": patients.to_csv()}])
    assert_same(table_of(shown), signature.score(patients, units="log"))
    assert "estimate needs stage" in shown["all"][-1][-1]


@pytest.mark.parametrize("units", ["ct", "counts"])
def test_an_adapted_signature_takes_the_assays_raw_values(browse, cohort, signature, cpm, units):
    references = list(cpm.drop(columns=signature.genes).min().nlargest(2).index)
    panel = cohort.to_df()[signature.genes + references].astype(float)
    if units == "ct":
        panel = (41 - np.log2(panel + 1)).round(2)
    adapted = signature.adapt(panel[:40], units=units, reference_genes=references)
    patients = panel[40:50].astype(object)
    patients.loc[patients.index[0], panel[signature.genes].mean().idxmax()] = {
        "ct": "Undetermined",
        "counts": 900,
    }[units]
    failed = patients[:1].assign(**{references[0]: {"ct": "Undetermined", "counts": 0}[units]})
    shown, refused = browse(adapted, [{"table": patients.to_csv()}, {"table": failed.to_csv()}])
    assert_same(table_of(shown, MEASURES), adapted.score(patients))
    assert f"not detected: {references[0]}" in refused["refusal"]
    assert {"ct": "Ct values", "counts": "raw counts"}[units] in shown["text"]


def test_names_stay_text(browse, cohort, cpm):
    markup = "</script><img src=x><b>&amp;"
    adata = pf.datasets.simulate(110, 0, 200, 10)
    adata.var_names = [f"{markup}{gene}" for gene in adata.var_names]
    adata.obs[markup] = np.where(cohort.obs["sex"] == "male", f'"{markup}', "<!-- other")
    pf.tl.signature(adata, covariates=[markup])
    signature = pf.get.signature(adata)
    patients = cpm.set_axis(adata.var_names, axis=1)[signature.genes].join(adata.obs[markup])[:3]
    patients.index = [f"{markup}, {number}" for number in range(3)]
    (shown,) = browse(signature, [{"units": "CPM", "table": patients.to_csv()}], PHONE, title=markup)
    assert_same(table_of(shown), signature.score(adata)[:3].set_axis(patients.index))
    assert (shown["injected"], shown["overflow"]) == (0, 0)
    assert all(name in shown["text"] for name in signature.genes)


def test_no_usable_signal_is_said(browse, signature, logs):
    flat = replace(signature, calibration=replace(signature.calibration, slope=0.0))
    (shown,) = browse(flat, [{"units": LOG_CPM, "table": logs[:5].to_csv()}])
    assert "No usable signal" in shown["text"]
    assert table_of(shown)["survival_1y"].nunique() == 1


def test_a_formula_needs_adapting_and_then_gives_no_survival(browse, signature, logs, tmp_path):
    formula = pf.Signature.from_formula(signature.coefficients)
    pooled = replace(signature, normalization=replace(signature.normalization, pooled=True))
    for scaleless in (formula, pooled):
        with pytest.raises(pf.InputError, match=r"no fixed scale.*adapt"):
            pf.calculator(scaleless, tmp_path / "page.html")
    adapted = formula.adapt(logs[:40], units="log")
    (shown,) = browse(adapted, [{"table": logs[40:50].to_csv()}])
    assert_same(table_of(shown, MEASURES[:2]), adapted.score(logs[40:50]))
    assert not shown["curves"]


def test_the_page_may_load_nothing_and_replaces_no_file_unasked(signature, tmp_path):
    page = pf.calculator(signature, tmp_path / "page.html").read_text("utf-8")
    assert re.search("default-src 'none'; style-src 'unsafe-inline'; script-src 'sha256-[^' ]+';", page)
    with pytest.raises(pf.InputError, match="already exists"):
        pf.calculator(signature, tmp_path / "page.html")
