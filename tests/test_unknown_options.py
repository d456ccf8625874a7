"""An unknown option names the nearest right one."""

import pickle
import subprocess
import sys

import pytest

import pancfs as pf
from pancfs._utils.options import UnknownOptionError


@pytest.fixture(scope="module")
def cohort():
    return pf.datasets.simulate(n_tumors=40, n_genes=100)


@pytest.mark.parametrize("function", ["select", "signature", "validate"])
@pytest.mark.parametrize(
    ("wrong", "right"),
    [("time_units", "time_unit"), ("ngenes", "n_genes"), ("non_linear", "nonlinear"), ("seed", "rng")],
)
def test_an_analysis_looks_among_its_options_and_the_settings(cohort, function, wrong, right):
    with pytest.raises(pf.InputError, match=f"^{function} has no option '{wrong}'. Did you mean '{right}'"):
        getattr(pf.tl, function)(cohort, **{wrong: 1})


def test_a_study_looks_among_the_options_of_reading(cohort, tmp_path):
    with pytest.raises(pf.InputError, match=r"^run has no option 'time_key'\. Did you mean 'time'"):
        pf.run(cohort, out=tmp_path / "out", time_key="days")


def test_a_setting_of_another_method_names_that_method(cohort):
    with pytest.raises(pf.InputError, match="for the method selection_layer"):
        pf.tl.signature(cohort, trials=5)


@pytest.mark.parametrize(("wrong", "right"), [("time_unit", "--time-unit"), ("nonlinar", "nonlinear")])
def test_the_shell_looks_among_its_flags(tmp_path, wrong, right):
    (tmp_path / "x.tsv").touch()
    command = [sys.executable, "-m", "pancfs", "run", "x.tsv", "-o", "out", "--set", f"{wrong}=1"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert done.returncode != 0
    assert f"Did you mean '{right}'?" in done.stderr


def test_the_error_can_leave_a_worker():
    error = UnknownOptionError("alpah", ["alpha"], "deg")
    assert str(pickle.loads(pickle.dumps(error))) == str(error)
