"""pancfs on other computers: without TensorFlow or a standard error, and with Windows's ways."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import pancfs as pf
from pancfs import r
from pancfs.r import process
from pancfs.signature.methods import METHODS

NETWORKS = [name for name, method in METHODS.items() if method.libraries]
posix_only = pytest.mark.skipif(os.name == "nt", reason="imitates Windows with POSIX links")


def python(code, *arguments, **variables):
    command = [sys.executable, "-c", code, *arguments]
    return subprocess.run(command, capture_output=True, encoding="utf-8", env=os.environ | variables)


@pytest.fixture
def no_tensorflow(monkeypatch):
    monkeypatch.setitem(sys.modules, "tensorflow", None)


@pytest.mark.parametrize("method", NETWORKS)
def test_a_network_says_what_it_needs_before_any_file_is_read(method, no_tensorflow, tmp_path):
    for study, options in (
        (pf.run, {"method": method}),
        (pf.run, {"baselines": [method]}),
        (pf.select, {"method": method, "horizon": 500}),
    ):
        with pytest.raises(pf.PancfsError, match=f"{method} needs TensorFlow.*Intel Macs"):
            study(tmp_path / "absent.tsv", out=tmp_path / "out", **options)


def test_the_keras_layer_says_what_it_needs():
    done = python("import sys, pancfs; sys.modules['tensorflow'] = None; pancfs.FeatureSelection")
    assert "needs TensorFlow" in done.stderr.splitlines()[-1]


def test_doctor_counts_tensorflow_as_optional(no_tensorflow, monkeypatch):
    monkeypatch.setenv("PANCFS_NO_R", "1")
    check = {check.part: check for check in pf.doctor()}["TensorFlow"]
    assert not check.ok and not check.required
    assert "default method works without it" in check.detail


@pytest.mark.tensorflow
def test_tensorflow_loads_without_a_standard_error():
    code = (
        "import os, sys; os.close(2); sys.stderr = None; from pancfs.nn.backend import tf; "
        "print(int(tf.add(1, 2)))"
    )
    assert python(code).stdout.split() == ["3"]


def test_a_command_prints_any_name_whatever_the_code_page(fitted, other, tmp_path):
    pf.get.signature(fitted).save(tmp_path / "signature.json")
    table = other.to_df().rename(index={other.obs_names[0]: "Łódź 1"}).T
    table.to_csv(tmp_path / "new.tsv", sep="\t", index_label="gene")
    arguments = ["score", tmp_path / "signature.json", tmp_path / "new.tsv"]
    done = python("from pancfs.cli import main; main()", *arguments, PYTHONIOENCODING="cp1252")
    assert "Łódź 1" in done.stdout, done.stderr


@pytest.fixture
def windows(monkeypatch):
    r.stop()
    monkeypatch.setattr(process, "_WINDOWS", True)
    yield
    r.stop()


def test_the_newest_r_for_windows_is_found_off_the_path(windows, monkeypatch, tmp_path):
    for home in ("all/R/R-4.9.3", "own/Programs/R/R-4.10.0", "all/R/R-3.6.1"):
        (tmp_path / home / "bin").mkdir(parents=True)
        (tmp_path / home / "bin" / "R.exe").touch()
    for variable, folder in {"PATH": "none", "PROGRAMFILES": "all", "LOCALAPPDATA": "own"}.items():
        monkeypatch.setenv(variable, str(tmp_path / folder))
    monkeypatch.delenv("R_HOME", raising=False)
    assert Path(process._find_r()) == tmp_path / "own/Programs/R/R-4.10.0/bin/R.exe"


@pytest.mark.r
@posix_only
def test_on_windows_a_python_with_a_space_starts_without_r_cmd(windows, monkeypatch, rscript, tmp_path):
    home = rscript("cat(R.home())")
    # Windows finds R's libraries on the PATH; here the linker has to be told.
    monkeypatch.setenv("LD_LIBRARY_PATH", rscript('cat(Sys.getenv("LD_LIBRARY_PATH"))'))
    launcher = tmp_path / "R"
    launcher.write_text(f'#!/bin/sh\n[ "$1" != CMD ] && exec "{shutil.which("R")}" "$@"\n')
    launcher.chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)
    monkeypatch.delenv("R_HOME", raising=False)
    (tmp_path / "Ann Lee").symlink_to(Path(sys.executable).parents[1])
    monkeypatch.setattr(sys, "executable", str(tmp_path / "Ann Lee/bin" / Path(sys.executable).name))
    assert r.call("list", x=2)["x"] == 2
    started = process._child.process.args
    assert started[0] == sys.executable
    assert process._launch(str(launcher))[1]["R_HOME"] == home
