"""The report, on simulated cohorts. Verdicts are tested by planting intervals in a stored validation."""

import base64
import os
import re
import subprocess
import sys
from html.parser import HTMLParser
from xml.etree import ElementTree

import matplotlib as mpl
import matplotlib.pyplot as plt
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import pancfs as pf
from pancfs.data.flow import Step
from pancfs.data.record import note_steps
from pancfs.reporting import cohort as cohort_section
from pancfs.reporting import evidence, methods, omics, opening
from pancfs.reporting.drawing import file_names
from pancfs.reporting.results import Results

QUICK = {"method": "univariate", "n_genes": 2, "n_jobs": 1}
HOSTILE = "<script>alert(1)</script>$\\x$"
AGE = "age" + HOSTILE.replace("/", "")  # an h5ad file can hold no slash in a column's name
GOOD, FLAT, BAD = (0.7, 0.6, 0.8), (0.55, 0.45, 0.65), (0.3, 0.2, 0.4)
AHEAD, LEVEL, BEHIND = (0.1, 0.05, 0.15), (0.01, -0.05, 0.07), (-0.1, -0.15, -0.05)


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.parts = [], []
        self.feed(path.read_text(encoding="utf-8"))
        self.text = " ".join("".join(self.parts).split())
        self.images = [attributes for tag, attributes in self.tags if tag == "img"]

    def handle_starttag(self, tag, attrs):
        self.tags.append((tag, dict(attrs)))
        self.parts.append(" ")

    def handle_data(self, data):
        self.parts.append(data)


def simulate(size, seed, normals=0):
    adata = pf.datasets.simulate(size, normals, 200, rng=seed)
    adata.var_names = adata.var_names + HOSTILE
    adata.obs[AGE] = adata.obs["age"]
    return adata


@pytest.fixture(scope="module")
def adata():
    adata, other = simulate(120, 0, normals=3), simulate(60, 1)[:, 10:].copy()
    pf.tl.cohort_check(adata, n_genes=50)
    pf.tl.signature(adata, measurable_in=[other], **QUICK)
    pf.tl.validate(
        adata,
        baselines=[],
        gene_lists={"rival": list(adata.var_names[20:23])},
        covariates=[AGE],
        external={f"B{HOSTILE}": other},
        horizons=[1, 3, 5],
        n_random=5,
        n_jobs=1,
    )
    return adata


@pytest.fixture(scope="module")
def written(adata, tmp_path_factory):
    folder = tmp_path_factory.mktemp("report")
    return pf.report(adata, folder / "report.html", title=HOSTILE, figures=folder / "figures")


def planted(adata, held=GOOD, external=GOOD, rival=LEVEL, clinical=LEVEL):
    """The verdict with these intervals, a rival named LASSO, a perfect apparent C, and no alarm."""
    adata = adata.copy()
    del adata.uns["cohort_check"]
    result, ends = adata.uns["validation"], ["estimate", "low", "high"]
    for name in ("table", "differences", "chosen", "genes", "scores"):
        for column in {"method", "rival"} & set(result[name]):
            result[name][column] = result[name][column].astype(object).replace("rival", "lasso")
    table, gaps = result["table"], result["differences"]
    for name, values in {"held-out": held, f"B{HOSTILE}": external, "apparent": (1, 1, 1)}.items():
        table.loc[(table["metric"] == "c_index") & (table["cohort"] == name), ends] = values
    gaps[ends] = LEVEL
    gaps.loc[gaps["rival"] == "lasso", ends] = rival
    gaps.loc[(gaps["method"] == "combined") & (gaps["rival"] == "clinical"), ends] = clinical
    return adata


def verdict(adata, external=None):
    return opening.verdict(Results(adata, external or {}))


def answer(found, words):
    (only,) = [it for it in found.answers if words in it.question]
    return only


def text_of(blocks):
    return " ".join(str(block) for block in blocks)


def test_the_page_is_self_contained_and_names_stay_text(adata, written):
    page = Page(written)
    assert not {"script", "link", "iframe", "object"} & {tag for tag, _ in page.tags}
    ids = {f"#{it['id']}" for _, it in page.tags if "id" in it}
    assert all(it["href"] in ids for _, it in page.tags if "href" in it)
    assert "url(" not in page.text and written.stat().st_size < 2e6
    gene = pf.get.signature(adata).genes[0]
    assert all(name in page.text for name in (gene, f"Does it hold in B{HOSTILE}?", AGE))
    drawn = ""
    for image in page.images:
        assert image["alt"] and image["src"].startswith("data:image/svg+xml;base64,")
        svg = ElementTree.fromstring(base64.b64decode(image["src"].partition(",")[2]))
        assert not [it for it in svg.iter() if it.tag.endswith("script")]
        drawn += "".join(svg.itertext())
    assert gene in drawn and f"B{HOSTILE} (external)" in drawn


def test_the_page_has_its_parts_in_order_with_the_stored_figures(adata, written):
    text, table = Page(written).text, pf.get.validation(adata)
    parts = ["Simulated data.", "raised a warning", "Verdict", "risk =", "cost 10 of 200 genes"]
    parts += ["123 samples −3 not tumour tissue 120 patients", "Held-out estimates come", "What to cite"]
    places = [text.index(part) for part in parts]
    assert places == sorted(places) and "Not drawn" not in text
    ours = table.query("method == 'univariate'")
    for row in ours.query("metric == 'c_index'").itertuples():
        assert f"{row.estimate:.2f} ({row.low:.2f} to {row.high:.2f})" in text
    notes = ours["note"][ours["estimate"].isna()]
    assert len(notes) and all(note in text for note in notes)
    assert "5-fold cross-validation, repeated 10 times" in text
    assert "Friedman" not in text and "Mori" not in text  # nothing that this study did not use


def test_the_main_results_lead_and_the_rest_is_folded(adata, written):
    page = Page(written)
    leading = [attributes["id"] for tag, attributes in page.tags if tag == "section"]
    assert leading == ["verdict", "survival-by-risk-group", "hazard-ratio-of-the-score", "the-signature"]
    folded = {attributes["id"] for tag, attributes in page.tags if tag == "details"}
    assert {"table-1", "subgroups", "independence-from-clinical-data", "expression-by-risk"} <= folded
    for row in adata.uns["validation"]["independence"].itertuples():
        assert f"{row.hazard_ratio:.2f} ({row.low:.2f} to {row.high:.2f})" in page.text
    tested = adata.uns["validation"]["scores"].query("cohort == 'held-out'")["sample"].unique()
    assert f"median (quartiles) {adata.obs.loc[list(tested), AGE].median():.4g} (" in page.text
    assert "randomised" in page.text and "Likelihood-ratio test" in page.text


def test_the_figures_are_a_journals_width_with_text_as_text(written):
    folder, outside = written.parent / "figures", "b_script_alert_1_script_x"
    plots = ("kaplan_meier", "score_cox", "subgroups", "calibration", "decision_curve", "roc")
    names = {f"{plot}_{cohort}" for plot in plots for cohort in ("held-out", outside)}
    names |= {"accuracy", "heatmap", "nulls"}
    assert {path.name for path in folder.iterdir()} == {f"{a}.{b}" for a in names for b in ("pdf", "svg")}
    for name in names:
        pdf, svg = (folder / f"{name}.pdf").read_bytes(), ElementTree.parse(folder / f"{name}.svg").getroot()
        points = float(re.search(rb"/MediaBox \[ 0 0 ([\d.]+)", pdf)[1])
        assert round(points / 72 * 25.4) in (89, 183) and float(svg.get("width")[:-2]) == pytest.approx(
            points
        )
        assert b"/FontFile2" in pdf and b"/Type3" not in pdf
        assert "Simulated data" in [text.text for text in svg.findall(".//{*}text")]


@given(st.lists(st.text("aA_ ./2é", max_size=4), unique=True, max_size=8))
def test_cohorts_get_safe_and_distinct_file_names(cohorts):
    names = list(file_names(cohorts).values())
    assert len(set(names)) == len(cohorts) and all(re.fullmatch("[a-z0-9_-]+", name) for name in names)


def test_an_evaluation_is_reported_without_held_out_patients(tmp_path):
    adata = simulate(120, 6)
    formula = pf.Signature.from_formula({adata.var_names[0]: 1.0, adata.var_names[1]: -0.5})
    pf.tl.evaluate(
        adata, formula, covariates=["age"], programs={"own": list(adata.var_names[:6])}, n_random=20, name="B"
    )
    text = Page(pf.report(adata, tmp_path / "report.html", figures=tmp_path)).text
    drawn = {path.stem: path.read_text("utf-8") for path in tmp_path.glob("*.svg")}
    assert {"kaplan_meier_b", "calibration_b", "score_cox_b", "programs", "heatmap", "nulls"} <= set(drawn)
    assert "Not drawn" not in text and "held-out" not in "".join([text, *drawn.values()]).lower()

    (tmp_path / "nulls.pdf").write_text("mine")
    (tmp_path / "heatmap.pdf").unlink()
    with pytest.raises(pf.InputError, match="already exists"):
        pf.report(adata, tmp_path / "again.html", figures=tmp_path)
    assert (tmp_path / "nulls.pdf").read_text() == "mine"
    assert not (tmp_path / "again.html").exists() and not (tmp_path / "heatmap.pdf").exists()


def test_a_saved_result_gives_the_same_page_without_tensorflow_r_or_a_display(adata, written, tmp_path):
    adata.copy().write_h5ad(tmp_path / "saved.h5ad")
    code = (
        "import sys, anndata, pancfs as pf\n"
        "pf.report(anndata.read_h5ad('saved.h5ad'), 'again.html', title=sys.argv[1])\n"
        "assert not {'tensorflow', 'rpy2'} & set(sys.modules)"
    )
    env = {name: value for name, value in os.environ.items() if "DISPLAY" not in name}
    env |= {"PANCFS_NO_R": "1", "MPLBACKEND": "TkAgg" if sys.platform == "linux" else "Agg"}
    subprocess.run([sys.executable, "-c", code, HOSTILE], cwd=tmp_path, env=env, check=True)
    assert (tmp_path / "again.html").read_text("utf-8") == written.read_text("utf-8")


@pytest.mark.parametrize(
    ("intervals", "tone", "words"),
    [
        ({}, "yes", "better than chance in held-out patients and B"),
        ({"external": FLAT}, "unclear", "but inconclusive in B"),
        ({"external": BAD}, "unclear", "but worse than chance in B"),
        ({"held": FLAT}, "unclear", "but inconclusive in held-out"),
        ({"held": FLAT, "external": FLAT}, "unclear", "Inconclusive: this signature"),
        ({"held": BAD, "external": FLAT}, "no", "worse than chance in held-out"),
        ({"held": (0.9, np.nan, np.nan), "external": FLAT}, "unclear", "Inconclusive: this signature"),
        ({"rival": BEHIND}, "unclear", "But LASSO did better"),
    ],
)
def test_the_headline_follows_the_intervals(adata, intervals, tone, words):
    found = verdict(planted(adata, **intervals))
    assert found.tone == tone and words in found.headline


@given(ends=st.lists(st.floats(0.3, 0.7), min_size=3, max_size=3).map(sorted))
def test_yes_needs_the_whole_interval_above_chance(adata, ends):
    found = verdict(planted(adata, held=(ends[1], ends[0], ends[2])))
    assert (found.tone == "yes") == (answer(found, "chance").answer == "Yes") == (ends[0] > 0.5)


@pytest.mark.parametrize(("gap", "tone"), [(AHEAD, "yes"), (LEVEL, "unclear"), (BEHIND, "no")])
def test_comparisons_follow_the_paired_differences(adata, gap, tone):
    assert answer(verdict(planted(adata, rival=gap)), "LASSO").tone == tone
    assert answer(verdict(planted(adata, clinical=gap)), "clinical").tone == tone


def test_a_missing_or_empty_lasso_is_explained(adata, monkeypatch):
    assert "not among the baselines" in answer(verdict(adata), "LASSO").detail

    empty = planted(adata)
    result = empty.uns["validation"]
    result["chosen"] = result["chosen"].query("method != 'lasso' or fold < 3")
    result["genes"] = result["genes"].query("method != 'lasso'")
    assert "no gene in 47 of 50 folds and on all the patients" in answer(verdict(empty), "LASSO").detail

    monkeypatch.setattr("pancfs.r.has", lambda *_: False)
    without = adata.copy()
    pf.tl.validate(without, n_jobs=1)
    assert "needs R" in answer(verdict(without), "LASSO").detail


def test_a_signature_without_genes_has_no_usable_signal(tmp_path):
    adata = simulate(60, 2)
    adata.X = np.random.default_rng(0).normal(5, size=adata.shape).astype(np.float32)
    adata = adata[:, :2].copy()
    del adata.uns["pancfs"]
    pf.tl.signature(adata, **QUICK)
    pf.tl.validate(adata, baselines=[], calibration=True, n_jobs=1)
    assert not pf.get.signature(adata).genes
    text = Page(pf.report(adata, tmp_path / "report.html")).text
    assert "No usable signal." in text and "risk =" not in text and "Simulated data" not in text


def test_another_signatures_validation_is_left_out(adata):
    refitted = adata.copy()
    pf.tl.signature(refitted, **QUICK | {"n_genes": 3})
    results = Results(refitted, {})
    found = opening.verdict(results)
    assert found.headline == "This signature has not been validated." and "left out" in found.detail
    assert not found.answers and not list(evidence.accuracy(results))
    assert "refitted" not in text_of(methods.methods(results))


def test_the_flow_adds_up_after_the_user_drops_samples():
    adata = simulate(60, 3)
    note_steps(adata, Step("samples", "no clinical row", 4, 60))
    adata = adata[:50].copy()
    pf.tl.select(adata, **QUICK)
    adata.obs.loc[adata.obs_names[0], "time"] = 0
    pf.tl.signature(adata, **QUICK)
    _, first, losses, last = next(cohort_section.patients(Results(adata, {}))).lanes[0]
    assert (first, [size for size, _ in losses], last[:11]) == (
        "64 samples",
        ["−4", "−10", "−1"],
        "49 patients",
    )


@pytest.fixture(scope="module")
def selection():
    adata, other = simulate(30, 4, normals=12), simulate(70, 5)
    pf.tl.select(adata, groupby="tissue", **QUICK)
    pf.tl.validate(adata, groupby="tissue", baselines=[], **QUICK)
    pf.tl.table_one(adata, groupby="sex", columns=[AGE])
    pf.tl.enrich(adata, gene_sets={HOSTILE: list(pf.get.ranking(adata).index[:20])})
    pf.tl.km_scan(other, pf.get.ranking(adata).index[:3], n_random=40)
    return adata, other


def test_a_selection_study_leaves_matplotlib_as_it_was(selection, tmp_path):
    adata, other = selection
    own = plt.figure()
    with mpl.rc_context({"axes.facecolor": "black"}):
        settings = dict(mpl.rcParams)
        page = Page(pf.report(adata, tmp_path / "report.html", external={HOSTILE: other}))
        assert dict(mpl.rcParams) == settings
    assert plt.get_fignums() == [own.number] and "script" not in {tag for tag, _ in page.tags}
    rates = other.uns["km_scan"]["rates"]["corrected"]
    assert f"{rates['list'] * 3:.0f} of 3 significant" in page.text
    assert f"{rates['random']:.0%} of random genes" in page.text
    parts = (pf.get.ranking(adata).index[0], "apart in held-out samples", "Patients by sex", "1 hold more")
    assert all(part in page.text for part in parts) and "Not drawn" not in page.text


@pytest.mark.parametrize("change", [{"groupby": "sex"}, {"mask_var": np.arange(200) < 100}])
def test_another_rankings_validation_is_left_out(selection, change):
    adata = selection[0].copy()
    assert verdict(adata).tone == "yes"
    pf.tl.select(adata, **{"groupby": "tissue", **QUICK, **change})
    assert verdict(adata).headline == "This ranking has not been validated."


def test_the_methods_give_the_folds_cheaper_settings(adata):
    cheaper = adata.copy()
    assert "refits in the folds" not in text_of(methods.methods(Results(cheaper, {})))
    cheaper.uns["validation"]["params"]["fold_settings"] = '{"trials": 16}'
    assert "The refits in the folds used trials = 16." in text_of(methods.methods(Results(cheaper, {})))


@pytest.mark.r
def test_the_sections_from_r(tmp_path):
    adata = pf.datasets.simulate(40, 6, 200)
    methylation = pf.datasets.simulate_methylation(adata, n_probes=600)
    pf.tl.deg(adata)
    pf.tl.dmp(methylation, engine="limma")
    pf.tl.key_genes(adata, methylation)
    pf.tl.cox(adata, list(adata.var_names[:2]), apparent=True)
    text, degs = Page(pf.report(adata, tmp_path / "report.html")).text, pf.get.deg(adata)
    assert f"{(degs['significant'] & (degs['log2fc'] > 0)).sum()} are higher" in text
    assert f"key genes {len(pf.get.key_genes(adata))}" in text and "Multivariable, apparent" in text
    assert all(it in text for it in ("Robinson", "Ritchie", "Therneau")) and "Verdict" not in text
    assert pf.get.dmp(methylation).query("significant").index[0] in text_of(
        omics.dmp(Results(methylation, {}))
    )


def test_bad_calls_and_failures_leave_files_as_they_were(adata, tmp_path, monkeypatch):
    path = tmp_path / "report.html"
    path.write_text("earlier")
    with pytest.raises(pf.InputError, match="already exists"):
        pf.report(adata, path)
    with pytest.raises(pf.InputError, match="nothing to report"):
        pf.report(simulate(30, 0), path, overwrite=True)
    with pytest.raises(pf.InputError, match="km_scan"):
        pf.report(adata, path, overwrite=True, external={"B": adata})

    def full(*_, **__):
        raise OSError("No space left on device")

    monkeypatch.setattr("matplotlib.figure.Figure.savefig", full)
    with pytest.raises(OSError, match="No space"):
        pf.report(adata, path, overwrite=True)
    assert list(tmp_path.iterdir()) == [path] and path.read_text() == "earlier" and not plt.get_fignums()


def test_a_check_of_other_genes_is_not_passed_off_as_the_top_genes(selection):
    adata, other = selection
    assert "not the ranking's top" not in answer(verdict(adata, {"B": other}), "survival").detail
    other = pf.tl.km_scan(other, pf.get.ranking(adata).index[50:53], n_random=5, copy=True)
    assert "not the ranking's top" in answer(verdict(adata, {"B": other}), "survival").detail
