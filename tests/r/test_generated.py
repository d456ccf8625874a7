"""The R package's functions and help pages are those that Python's would give."""

import importlib
import inspect
import re
import shutil
import subprocess
from pathlib import Path

import pytest

import pancfs as pf

ROOT = Path(__file__).parents[2]
ADVICE = "Run: python scripts/r_package/generate.py"


@pytest.fixture
def generate(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "scripts/r_package")
    return importlib.import_module("generate")


def test_the_functions_have_not_drifted(generate):
    assert (ROOT / "r/R/generated.R").read_text("utf-8") == generate.source(), ADVICE


def test_the_help_pages_have_not_drifted(generate, tmp_path):
    version = re.search(r"RoxygenNote: (.*)", (ROOT / "r/DESCRIPTION").read_text())[1]
    check = f'quit(status = packageVersion("roxygen2") != "{version}")'
    if not shutil.which("Rscript") or subprocess.run(["Rscript", "-e", check], check=False).returncode:
        pytest.skip(f"needs roxygen2 {version}")
    copy = shutil.copytree(ROOT / "r", tmp_path / "r", ignore=shutil.ignore_patterns("man"))
    generate.write_help_pages(copy)

    def pages(package):
        return {
            path.name: path.read_text("utf-8") for path in [*package.glob("man/*"), package / "NAMESPACE"]
        }

    assert pages(ROOT / "r") == pages(copy), ADVICE


def test_every_public_function_is_in_r(generate):
    wanted = {name for name in pf.__all__ if inspect.isfunction(getattr(pf, name))} - {"workers", "doctor"}
    wanted |= {
        f"{part}.{name}" for part in ("pp", "tl", "pl", "datasets") for name in getattr(pf, part).__all__
    }
    assert wanted | {"get.independence"} <= {wrapper.python for wrapper in generate.wrappers()}
    assert generate.examples().keys() <= {wrapper.name for wrapper in generate.wrappers()}


def test_a_new_plot_gets_a_function_and_a_page(generate, monkeypatch):
    def spiral(adata, *, turns=(1, 2.5), filled=True, ax=None):
        """Draw the result of :func:`pancfs.tl.validate`.

        Parameters
        ----------
        turns, filled
            From ``obs``, or
            None.

        Examples
        --------
        >>> pf.pl.spiral(adata)
        """

    spiral.__module__ = "pancfs.pl._spiral"
    monkeypatch.setattr(pf.pl, "spiral", spiral, raising=False)
    monkeypatch.setattr(pf.pl, "__dir__", lambda: ["spiral"])
    source = generate.source()
    assert "pf_plot_spiral <- function(x, ..., turns = c(1, 2.5), filled = TRUE) {" in source
    assert "#' @param turns,filled From `$samples`, or NULL.\n" in source
    assert "#' Draw the result of [pf_validate()].\n" in source
    assert ">>>" not in source
