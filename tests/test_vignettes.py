"""The docs build, which runs the tutorials and checks their claims, and the API reference is complete."""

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
PAGES = sorted(path.stem for path in (ROOT / "docs" / "vignettes").glob("*.md"))


def code(page, fence):
    """The code of a tutorial: ``{code-cell}`` blocks are run by the build, and ``python`` ones only shown."""
    text = (ROOT / "docs" / "vignettes" / f"{page}.md").read_text(encoding="utf-8")
    return "".join(re.findall(rf"^```{re.escape(fence)}\n(.*?)^```", text, re.MULTILINE | re.DOTALL))


@pytest.mark.parametrize("page", PAGES)
def test_a_tutorial_runs_offline_and_asserts_its_claims(page):
    cells = code(page, "{code-cell}")
    assert not re.search("tcga|KEGG", cells)
    assert "\nassert " in cells


@pytest.mark.parametrize("page", PAGES)
def test_the_lines_that_are_not_run_fit_the_functions_they_call(page):
    shown = code(page, "python")
    assert "pf.datasets.tcga(" in shown
    for call in ast.walk(ast.parse(shown)):
        if isinstance(call, ast.Call) and (path := ast.unparse(call.func).split("."))[0] == "pf":
            function = reduce(getattr, path[1:], pf)
            inspect.signature(function).bind(*call.args, **{it.arg: it.value for it in call.keywords})


def public_names(module):
    own = [name for name, it in vars(module).items() if getattr(it, "__module__", None) == module.__name__]
    for name in getattr(module, "__all__", [name for name in own if not name.startswith("_")]):
        member = getattr(module, name)
        yield from public_names(member) if inspect.ismodule(member) else [f"{module.__name__}.{name}"]


def test_the_docs_run_every_tutorial_and_hold_every_public_name(tmp_path):
    site = tmp_path / "site"
    command = [sys.executable, "-m", "sphinx", "--fail-on-warning", "--quiet", ROOT / "docs", site]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    with (site / "objects.inv").open("rb") as file:
        inventory = InventoryFile.load(file, "", lambda *parts: parts[-1])
    listed = {name for names in inventory.values() for name in names}
    assert {*public_names(pf), *(f"vignettes/{page}" for page in PAGES)} - listed == set()
    assert "<img" in (site / "vignettes" / "first-signature.html").read_text(encoding="utf-8")
