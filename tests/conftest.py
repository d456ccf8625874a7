import os
import subprocess
import tomllib
from pathlib import Path

import matplotlib
import pytest
from hypothesis import settings
from packaging.requirements import Requirement

from pancfs._utils.errors import MissingLibraryError
from pancfs._utils.libraries import require_libraries

matplotlib.use("Agg")
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=25, database=None)
settings.load_profile("seeded")


def tensorflow_is_due():
    """In CI, on a platform where pancfs depends on it."""
    project = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text(encoding="utf-8"))
    needs = {need.name: need for need in map(Requirement, project["project"]["dependencies"])}
    return bool(os.environ.get("CI")) and needs["tensorflow"].marker.evaluate()


def skip_if_it_lacked_tensorflow(report, error, path):
    while error is not None and not isinstance(error, MissingLibraryError):
        error = error.__cause__
    if report.failed and error is not None and not tensorflow_is_due():
        report.outcome, report.longrepr = "skipped", (str(path), 0, "Skipped: needs TensorFlow")
    return report


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report(collector):
    report = yield
    return skip_if_it_lacked_tensorflow(
        report, report.call.excinfo and report.call.excinfo.value, collector.path
    )


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item, call):
    return skip_if_it_lacked_tensorflow((yield), call.excinfo and call.excinfo.value, item.path)


def pytest_runtest_setup(item):
    if item.get_closest_marker("tensorflow"):
        require_libraries("tensorflow", purpose="This test")
    if marker := item.get_closest_marker("r"):
        from pancfs import r

        if not r.has(*marker.args):
            (pytest.fail if os.environ.get("CI") else pytest.skip)(
                f"needs {', '.join(('R', 'rpy2', *marker.args))}"
            )


@pytest.fixture(autouse=True)
def _close_figures():
    yield
    import matplotlib.pyplot as plt

    plt.close("all")


@pytest.fixture(scope="session")
def data():
    """The folder of real cohorts."""
    folder = Path(os.environ.get("PANCFS_DATA", Path(__file__).parents[2] / "shared" / "data"))
    if not folder.is_dir():
        pytest.skip("no real data: set PANCFS_DATA")
    return folder


@pytest.fixture
def rscript(tmp_path):
    """Run R code in ``tmp_path`` with a plain Rscript, as a reference that shares nothing with the bridge."""

    def run(code):
        (tmp_path / "reference.R").write_text(code)
        done = subprocess.run(["Rscript", "reference.R"], cwd=tmp_path, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout

    return run


@pytest.fixture(scope="session")
def _small():
    import pancfs as pf

    return pf.datasets.simulate(110, 4, 200, 10)


@pytest.fixture
def small(_small):
    """A simulated cohort of counts. Tests share its shape, so that the network is compiled few times."""
    return _small.copy()


@pytest.fixture(scope="session")
def _fitted(_small):
    import pancfs as pf

    return pf.tl.signature(_small, copy=True)


@pytest.fixture
def fitted(_fitted):
    """``small``, with the default signature."""
    return _fitted.copy()


@pytest.fixture
def other():
    """An independent cohort with ``small``'s planted genes."""
    import pancfs as pf

    return pf.datasets.simulate(110, 0, 200, 10, rng=1)
