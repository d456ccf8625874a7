"""No feature is the outcome, each patient is one row, and the summary says what was understood."""

import logging

import numpy as np
import pandas as pd
import pytest
from anndata import AnnData
from typer.testing import CliRunner

import pancfs as pf
from pancfs.cli import app
from pancfs.data.cohort import cohort_of
from pancfs.survival.curves import median_follow_up, median_time


@pytest.fixture
def tables():
    random = np.random.default_rng(0)
    ids = [f"S{row:02}" for row in range(60)]
    clinical = pd.DataFrame(
        {"os_days": np.ceil(random.exponential(900, 60)), "os_event": random.integers(2, size=60)}, ids
    )
    return pd.DataFrame(random.lognormal(5, 1, (30, 60)), [f"G{row}" for row in range(30)], ids), clinical


COPIES = {
    "days": lambda table: table["os_days"],
    "months": lambda table: (table["os_days"] / 30.4375).round(1),
    "logarithm": lambda table: np.log(table["os_days"]),
    "an earlier release": lambda table: (
        table["os_days"] * np.where(table["os_event"], 1, np.linspace(0.2, 1, 60))
    ).round(),
    "event": lambda table: table["os_event"],
    "alive": lambda table: 1 - table["os_event"],
}


@pytest.mark.parametrize("kind", COPIES)
def test_a_feature_that_is_the_outcome_is_never_a_gene(tables, kind):
    values, clinical = tables
    values.loc["X42"] = COPIES[kind](clinical)
    assert list(pf.read(values, clinical).var_names) == list(values.index[:30])
    adata = AnnData(values.T.astype(np.float32), clinical)
    with pytest.raises(pf.InputError, match="X42, among the genes"):
        pf.tl.signature(adata, method="univariate")
    assert len(cohort_of(pf.read(adata)).genes) == 30


def with_second_samples(values, clinical, count):
    again = clinical[:count].rename(index="T{}".format)
    other = pd.DataFrame(np.random.default_rng(1).lognormal(5, 1, (30, count)), values.index, again.index)
    return values.join(other), pd.concat([clinical, again])


@pytest.mark.parametrize(("name", "count"), [("MRN", 1), ("pid", 30), ("hospital_no", 4)])
def test_a_repeating_number_that_marks_patients_must_be_named(tables, name, count):
    values, clinical = tables
    clinical[name] = np.random.default_rng(2).permutation(9000)[:60]
    values, clinical = with_second_samples(values, clinical, count)
    with pytest.raises(pf.InputError, match=f"patient='{name}'"):
        cohort_of(pf.read(values, clinical))
    assert len(cohort_of(pf.read(values, clinical, patient=name, tissue="all"))) == 60


def test_many_pairs_with_one_outcome_are_refused_but_rounded_times_are_not(tables):
    values, clinical = with_second_samples(*tables, 40)
    with pytest.raises(pf.InputError, match="share their exact time and event"):
        cohort_of(pf.read(values, clinical))
    assert len(cohort_of(pf.read(values, clinical, patient="each"))) == 100
    values, clinical = tables
    assert (
        len(cohort_of(pf.read(values, clinical.assign(os_days=np.ceil(clinical["os_days"] / 91) * 91)))) == 60
    )


def test_reading_checking_and_the_report_give_one_summary(tables, tmp_path, caplog):
    values, clinical = tables
    clinical.loc["S00", "os_days"] = 0
    values.to_csv(tmp_path / "genes.csv")
    clinical.to_csv(tmp_path / "clinical.csv")
    files = [str(tmp_path / name) for name in ("genes.csv", "clinical.csv")]
    with caplog.at_level(logging.INFO, "pancfs"):
        adata = pf.read(*files)
    printed = CliRunner().invoke(app, ["check", files[0], "--clinical", files[1]]).stdout
    pf.tl.select(adata, method="univariate")
    page = pf.report(adata, tmp_path / "report.html").read_text("utf-8")
    facts = [
        f"59, with {clinical['os_event'][1:].sum()} events",
        "overall survival",
        "os_days, in days",
        "linear expression",
    ]
    for fact in [*facts, "30 gene symbols", "1 sample (no follow-up (time 0))", "Median follow-up"]:
        assert fact in caplog.text and fact in printed and fact in page
    assert "[warning] There are only" in printed


@pytest.mark.r("survival")
@pytest.mark.parametrize("everyone_dies", [False, True])
def test_medians_equal_survfits(tables, rscript, tmp_path, everyone_dies):
    clinical = tables[1].assign(os_event=1) if everyone_dies else tables[1]
    clinical.to_csv(tmp_path / "d.csv")
    printed = rscript("""
        library(survival); d <- read.csv("d.csv")
        for (e in list(d$os_event, 1 - d$os_event)) cat(summary(survfit(Surv(d$os_days, e) ~
        1))$table["median"], "")
    """)
    outcome = pf.Survival.of(clinical["os_days"], clinical["os_event"])
    expected = [float(word.replace("NA", "nan")) for word in printed.split()]
    np.testing.assert_allclose([median_time(outcome), median_follow_up(outcome)], expected)
