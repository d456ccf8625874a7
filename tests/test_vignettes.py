"""The vignettes run, what their prose claims holds, and the API reference is complete."""

import ast
import inspect
import re
import subprocess
import sys
from functools import reduce
from pathlib import Path

import pytest
from sphinx.util.inventory import InventoryFile

import pancfs as pf

ROOT = Path(__file__).parents[1]
PAGES = sorted(path.stem for path in (ROOT / "vignettes").glob("*.md"))
BLOCK = re.compile(r"^(<!-- not run -->\n)?```python\n(.*?)^```", re.MULTILINE | re.DOTALL)


def blocks(page, *, run):
    """The page's code blocks, padded so that a traceback gives the page's own line numbers."""
    text = (ROOT / "vignettes" / f"{page}.md").read_text(encoding="utf-8")
    found = (block for block in BLOCK.finditer(text) if bool(block[1]) != run)
    return ["\n" * text.count("\n", 0, block.start(2)) + block[2] for block in found]


def held_out_c(figures, method):
    return figures.set_index(["method", "cohort", "metric"]).loc[method, "held-out", "c_index"]


def first_signature(found, figures, patient, **_):
    assert found.mean() >= 0.4  # 2% of the genes are planted
    assert held_out_c(figures, "gated")["low"] > 0.5
    assert len(patient) == 1 and Path("report.html").exists()


def mori_2021(study, markers, rates, **_):
    assert study.var["true_deg"][markers.index].all()
    assert rates.loc["random", "uncorrected"] > 2 * rates.loc["random", "corrected"]


def tang_2021(adata, figures, **_):
    assert adata.var["key_gene"][pf.get.signature(adata).genes].all()
    assert pf.get.enrich(adata)["ID"][0] == "planted genes"
    assert held_out_c(figures, "wavelet_cnn")["estimate"] > 0.6
    assert {"auc_3y", "auc_5y"} <= set(figures["metric"])


def scanpy_workflow(adata, figures, accuracy, **_):
    assert adata.n_obs == 120 and held_out_c(figures, "gated")["low"] > 0.5
    assert accuracy.mean() > 0.9


def validation_figures(on_noise, figures, **_):
    assert on_noise.loc["apparent", "low"] > 0.6
    assert on_noise.loc["held-out", "low"] < 0.5 < on_noise.loc["held-out", "high"]
    assert held_out_c(figures, "gated")["low"] > 0.5
    assert {"uno_c", "auc_3y", "hazard_ratio", "calibration_slope", "brier_3y"} <= set(figures["metric"])


@pytest.mark.filterwarnings("ignore:FigureCanvasAgg is non-interactive")  # scanpy shows its plots
@pytest.mark.parametrize(
    "page", [pytest.param(it, marks=[pytest.mark.r] * (it == "tang-2021")) for it in PAGES]
)
def test_a_vignette_runs_and_its_claims_hold(page, tmp_path, monkeypatch):
    code = blocks(page, run=True)
    assert not re.search("tcga|KEGG", "".join(code)), "a vignette must run offline"
    monkeypatch.chdir(tmp_path)
    names = {}
    for block in code:
        exec(compile(block, ROOT / "vignettes" / f"{page}.md", "exec"), names)
    globals()[page.replace("-", "_")](**names)


@pytest.mark.parametrize("page", PAGES)
def test_the_lines_that_are_not_run_fit_the_functions_they_call(page):
    code = "".join(blocks(page, run=False))
    assert "pf.datasets.tcga(" in code
    for call in ast.walk(ast.parse(code)):
        if isinstance(call, ast.Call) and (path := ast.unparse(call.func).split("."))[0] == "pf":
            function = reduce(getattr, path[1:], pf)
            inspect.signature(function).bind(*call.args, **{it.arg: it.value for it in call.keywords})


def public_names(module):
    own = [name for name, it in vars(module).items() if getattr(it, "__module__", None) == module.__name__]
    for name in getattr(module, "__all__", [name for name in own if not name.startswith("_")]):
        member = getattr(module, name)
        yield from public_names(member) if inspect.ismodule(member) else [f"{module.__name__}.{name}"]


def test_the_docs_hold_every_public_name_and_vignette(tmp_path):
    """``make docs`` is what fails on a warning."""
    command = [sys.executable, "-m", "sphinx", "--fail-on-warning", "--quiet", ROOT / "docs", tmp_path]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    with (tmp_path / "objects.inv").open("rb") as file:
        inventory = InventoryFile.load(file, "", lambda *parts: parts[-1])
    listed = {name for names in inventory.values() for name in names}
    assert {*public_names(pf), *(f"vignettes/{page}" for page in PAGES)} - listed == set()
