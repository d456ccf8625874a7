import html
import io
import re

import anndata
import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from statsmodels.duration.hazard_regression import PHReg

import pancfs as pf
from pancfs.cli.run import _named
from pancfs.reporting.submission import FILES
from pancfs.reporting.submission.markdown import escaped
from pancfs.reporting.submission.workbook import Sheet, workbook

TITLE, ODD_NAME = "=SUM(1) *score*", "<b>[a](http://example.org)|x"
QUICK = {"method": "univariate", "n_genes": 3, "baselines": [], "n_random": 5, "n_jobs": 1}
MARKDOWN = MarkdownIt("commonmark").enable(["table", "strikethrough"])


def cohort(seed):
    return pf.datasets.simulate(110, 0, 60, 10, rng=seed)


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    out = tmp_path_factory.mktemp("study") / "out"
    options = {"name": "Home", "title": TITLE, "covariates": ["age", "stage"], "n_repeats": 3}
    pf.run(cohort(0), out=out, external={ODD_NAME: cohort(1)}, **options, **QUICK)
    return out


def rows(folder, sheet):
    return list(openpyxl.load_workbook(folder / "tables.xlsx")[sheet].values)


def text(folder, name):
    return (folder / name).read_text(encoding="utf-8")


def test_table_one_describes_each_cohort(study):
    table = {row[0].strip(): row[1:] for row in rows(study, "Patients")}
    assert table["Characteristic"] == ("Home (training)", f"{ODD_NAME} (external)")
    assert table["Patients"] == (110, 110)
    for place, obs in enumerate([cohort(0).obs, cohort(1).obs]):
        assert table["Events, n (%)"][place] == f"{obs['event'].sum():.0f} ({100 * obs['event'].mean():.1f})"
        assert float(table["Median (quartiles)"][place].split()[0]) == pytest.approx(
            obs["age"].median(), abs=0.06
        )
        for level, size in obs["stage"].value_counts().items():
            assert table[f"{level}, n (%)"][place].startswith(f"{size} (")


def test_the_external_hazard_ratio_is_that_of_the_written_scores(study):
    scores = pd.read_csv(study / "external_scores.tsv", sep="\t")
    per_sd = scores[["risk"]] / scores["risk"].std()
    fit = PHReg(scores["time"], per_sd, scores["event"], ties="efron").fit()
    low, high = np.exp(fit.conf_int()[0])
    external = [row for row in rows(study, "Cox models") if row[0] == "Score, per SD"][1]
    assert external[2] == f"{np.exp(fit.params[0]):.2f} ({low:.2f} to {high:.2f})"
    assert external[3] == pytest.approx(fit.pvalues[0], rel=1e-3)


def test_the_coefficients_keep_their_digits(study):
    written = {row[0]: row[1] for row in rows(study, "Signature")[3:-1]}
    assert written == pytest.approx(pf.Signature.load(study / "signature.json").coefficients.to_dict())


def test_names_head_each_file_and_stay_text(study):
    for sheet in openpyxl.load_workbook(study / "tables.xlsx"):
        assert sheet["A2"].value == f"{TITLE} (simulated data)"
        assert not any(cell.data_type == "f" or cell.hyperlink for row in sheet for cell in row)
    assert TITLE in text(study, "report.html") and TITLE in text(study, "calculator.html")
    page = MARKDOWN.render(text(study, "methods.md"))
    assert not re.search("<(a|b|em)[ >]", page)
    assert all(name in html.unescape(page) for name in (TITLE, ODD_NAME, "the Home cohort"))


@given(st.text("ab1 _*`[]()<>&#;!\\~|:/=é"))
def test_any_text_survives_markdown(words):
    page = MARKDOWN.render(f"x {escaped(words)} y")
    assert page.count("<") == 2
    assert html.unescape(page).split() == f"<p>x {words} y</p>".split()


@pytest.mark.parametrize("name", ["=1+1", "{=A1}", "@x", "http://example.org", "007", "<r>a & b</r>"])
def test_any_text_survives_the_workbook(name):
    content = workbook([Sheet("Genes", name, [name, "n"], [[name], [name, name]], [name])], name)
    cells = [row[0] for row in openpyxl.load_workbook(io.BytesIO(content))["Genes"]][1:]
    assert {(cell.value.strip(), cell.data_type, cell.hyperlink) for cell in cells} == {(name, "s", None)}


def test_references_are_numbered_as_they_are_cited(study):
    prose, references = text(study, "methods.md").split("## References")
    cited = [int(one) for marks in re.findall(r" \[([\d, ]+)\]\.", prose) for one in marks.split(",")]
    listed = dict(re.findall(r"^(\d+)\. (\w+)", references, re.MULTILINE))
    assert list(dict.fromkeys(cited)) == list(map(int, listed)) == list(range(1, len(listed) + 1))
    assert listed[re.search(r"overlap between training sets \[(\d+)", prose)[1]] == "Nadeau"


def test_the_methods_say_what_ran_as_the_report_does(study):
    methods, report = text(study, "methods.md"), html.unescape(text(study, "report.html"))
    for said in (
        "The data were simulated.",
        "5-fold cross-validation, repeated 3 times",
        "adjusted it for age and stage in the held-out patients and",
        "first two repeats were used for the clinical models",
        "5 random gene sets",
    ):
        assert said in methods and said in report
    assert "permutation" not in methods and "LASSO" not in methods


def test_the_checklist_has_every_item_and_points_to_what_exists(study):
    checklist, book = text(study, "checklist.md"), openpyxl.load_workbook(study / "tables.xlsx")
    remark, tripod = (
        re.findall(r"^\| (\d+)([a-g]?) \|", part, re.M) for part in checklist.split("## TRIPOD")
    )
    assert [int(number) for number, _ in remark] == list(range(1, 21))
    assert len(set(tripod)) == 52 and {int(number) for number, _ in tripod} == set(range(1, 28))
    assert MARKDOWN.render(checklist).count("<tr>") == 20 + 52 + 2 and "| – | – |" not in checklist
    tables = {(int(number), name) for number, name in re.findall(r"Table (\d+) \((.+?)\)", checklist)}
    assert tables and tables <= set(enumerate(book.sheetnames, 1))
    headings = set(re.findall(r"^## (.+)", text(study, "methods.md"), re.M))
    assert set(re.findall(r"Methods \((.+?)\)", checklist)) == headings - {"References"}


def test_the_stored_results_give_the_same_files(study, tmp_path):
    adata = anndata.read_h5ad(study / "results.h5ad")
    pf.submission(adata, tmp_path)
    assert all((tmp_path / name).read_bytes() == (study / name).read_bytes() for name in FILES)
    with pytest.raises(pf.InputError, match="already exists"):
        pf.submission(adata, tmp_path, title="Another")
    pf.submission(adata, tmp_path, title="Another", overwrite=True)
    assert text(tmp_path, "methods.md").startswith("# Methods: Another")


def test_a_bare_study_claims_no_more_than_it_did(tmp_path):
    adata = pf.tl.signature(cohort(0), method="univariate", n_genes=3, copy=True)
    with pytest.raises(pf.InputError, match=r"pf\.tl\.validate"):
        pf.submission(adata, tmp_path)
    pf.tl.validate(adata, baselines=[], n_repeats=1)
    pf.submission(adata, tmp_path)
    assert not re.search(
        "xternal|Multivariable|subgroup|random gene|repeat|decision", text(tmp_path, "methods.md")
    )
    checklist = text(tmp_path, "checklist.md")
    assert "no external validation" in checklist and "No adjusted model was fitted" in checklist
    assert not re.search("figures/(subgroups|nulls|calibration)|Subgroups|Against chance", checklist)


def test_an_evaluation_has_no_held_out_part(study, tmp_path):
    pf.evaluate(study / "signature.json", cohort(2), out=tmp_path, name="Away", title="Theirs", n_random=3)
    cells = [str(row) for sheet in openpyxl.load_workbook(tmp_path / "tables.xlsx") for row in sheet.values]
    methods, checklist = text(tmp_path, "methods.md"), text(tmp_path, "checklist.md")
    assert not re.search("held-out|fold|apparent", " ".join([*cells, methods]), re.IGNORECASE)
    assert "tested in Away, and was not refitted" in methods and "own clinical models" in methods
    assert checklist.count("no model was developed") == 8 and "signature.json" not in checklist
    assert "Theirs" in text(tmp_path, "report.html")


def test_pooled_cohorts_are_described_one_by_one(tmp_path):
    pf.run(cohort(0), out=tmp_path, name="A", pool={"B": cohort(1)}, covariates=["stage"], **QUICK)
    table = {row[0].strip(): row[1:] for row in rows(tmp_path, "Patients")}
    assert table["Characteristic"] == ("A (training)", "B (training)", "Pooled data (training)")
    assert table["Patients"] == (110, 110, 220)
    for level, size in cohort(1).obs["stage"].value_counts().items():
        assert table[f"{level}, n (%)"][1].startswith(f"{size} (")
    assert "without each of A and B in turn" in text(tmp_path, "methods.md")


@pytest.mark.parametrize("name", FILES)
def test_an_authors_own_file_stops_a_study_before_it_starts(name, tmp_path):
    (tmp_path / name).write_text("mine")
    with pytest.raises(pf.InputError, match=name):
        pf.run("unread.tsv", out=tmp_path, overwrite=True)
    with pytest.raises(pf.InputError, match=name):
        pf.evaluate("proliferation", "unread.tsv", out=tmp_path, overwrite=True)


def test_each_cohort_needs_its_own_name(tmp_path):
    with pytest.raises(pf.InputError, match="Two cohorts are named 'A'"):
        pf.run(cohort(0), out=tmp_path, name="A", external={"A": cohort(1)}, **QUICK)
    files = ["a\0b", "c\0d"]
    assert _named(files, ["X", "Y"], "--pool") == {"X": ("a", "b"), "Y": ("c", "d")}
    for names in (["X"], ["X", "X"], ["X", " "]):
        with pytest.raises(pf.InputError, match="one --pool-name for each --pool"):
            _named(files, names, "--pool")
