import os
import subprocess
from pathlib import Path

import matplotlib
import pytest
from hypothesis import settings

matplotlib.use("Agg")
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=25, database=None)
settings.load_profile("seeded")


def pytest_runtest_setup(item):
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
