import io

import numpy as np
import pandas as pd
import pytest

from pancfs.data.outcomes import Survival


@pytest.fixture
def tied():
    """Simulated patients in three strata, with many tied times and tied scores."""
    rng = np.random.default_rng(0)
    x = rng.normal(size=(150, 6)).round(1).astype(np.float32)
    x[7, 4] = 170
    x[rng.random(150) < 0.9, 5] = 0
    time = np.ceil(rng.exponential(12 * np.exp(-0.7 * x[:, 0])))
    return x, Survival(time.astype(float), rng.random(150) < 0.65, rng.integers(3, size=150))


@pytest.fixture
def in_r(rscript, tmp_path):
    """Run R on ``d`` (time, event, s, x0, x1, …); give what each ``out(...)`` printed, as arrays."""

    def run(x, outcome, code):
        frame = pd.DataFrame(x.astype(float)).add_prefix("x")
        frame.assign(time=outcome.time, event=outcome.event * 1, s=outcome.strata).to_csv(tmp_path / "d.csv")
        start = 'library(survival); d <- read.csv("d.csv")\n'
        start += 'out <- function(...) cat(sprintf("%.15g", as.numeric(c(...))), "\\n")\n'
        lines = rscript(start + code).replace("NA", "nan").splitlines()
        return [np.loadtxt(io.StringIO(line)) for line in lines]

    return run
