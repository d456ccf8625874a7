import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import pancfs as pf
from pancfs.data.cohort import cohort_of
from pancfs.data.design import Design
from pancfs.data.record import Record

CODINGS = [(0, 1), (False, True), ("FALSE", "TRUE"), ("Alive", "Dead"), ("0:LIVING", "1:DECEASED"), (1, 2)]
LENGTHS = [12, 15, 16, 28]


def restyle(barcodes, length, mark):
    return [barcode[:length].replace("-", mark) for barcode in barcodes]


@pytest.mark.parametrize("ours", LENGTHS)
@pytest.mark.parametrize("theirs", LENGTHS)
def test_barcodes_of_any_length_are_joined_by_id(values, patients, ours, theirs):
    values.columns = restyle(values.columns, ours, ".")
    adata = pf.read(values, patients.assign(sample=restyle(patients["sample"], theirs, "-"))[::-1])
    assert adata.obs_names.tolist() == values.columns.tolist()
    assert adata.obs["time"].tolist() == patients["os_days"].tolist()


@pytest.mark.parametrize(
    ("ours", "theirs"), [("X{}", "{}"), ("{:03d}", "{:03d}"), ("X{:03d}", "{}"), ("a/{}.bam", "{}")]
)
def test_numeric_ids_keep_their_spelling(values, patients, ours, theirs, tmp_path):
    values.columns = [ours.format(number) for number in range(1, 13)]
    values.to_csv(tmp_path / "e.csv")
    shuffled = patients.assign(sample=[theirs.format(number) for number in range(1, 13)])[::-1]
    shuffled.set_axis(range(1, 13)).to_csv(tmp_path / "c.csv")  # with R's row numbers, which are no IDs
    adata = pf.read(tmp_path / "e.csv", tmp_path / "c.csv")
    assert adata.obs["time"].to_dict() == dict(zip(values.columns, patients["os_days"], strict=True))


def test_unmatched_ids_are_counted(values, patients):
    adata = pf.read(values.iloc[:, :10], patients[3:])
    assert [tuple(step) for step in Record.of(adata).steps] == [
        ("samples", "no row in the clinical table", 3, 7),
        ("samples", "2 IDs of the clinical table have no measurements", 0, 7),
    ]
    with pytest.raises(pf.InputError, match=r"No ID of the clinical table.*P0"):
        pf.read(values, patients.assign(sample=[f"P{number}" for number in range(12)]))


def test_one_tumour_a_patient_enters_survival(values, patients):
    first = values.columns[0]
    for code in ("11A", "01B", "06A"):
        values[first.replace("01A", code)] = values[first] + 1
    adata = pf.read(values, patients.assign(sample=restyle(patients["sample"], 12, "-")))
    assert adata.obs["tissue"].value_counts().to_dict() == {"tumor": 14, "normal": 1}
    assert adata.obs["patient"].nunique() == 12
    assert cohort_of(adata).obs.index.tolist() == values.columns[:12].tolist()


def test_a_normal_never_takes_its_tumours_row(values, patients):
    values[values.columns[0].replace("01A", "11A")] = 3.5
    assert pf.read(values, patients.assign(sample=restyle(patients["sample"], 15, "-"))).n_obs == 12


def test_a_repeated_patient_is_merged_if_the_outcomes_agree(values, patients):
    twice = pd.concat([patients, patients[:1].assign(site="Bern", age=np.nan)], ignore_index=True)
    first = pf.read(values, twice).obs.iloc[0]
    assert (first["time"], first["age"], pd.isna(first["site"])) == (120, 50.5, True)
    twice.loc[12, "os_days"] = 5
    with pytest.raises(pf.InputError, match="different outcomes: TCGA-AB-0000"):
        pf.read(values, twice)


@pytest.mark.parametrize("coding", CODINGS)
def test_event_codings(values, patients, coding):
    coded = patients.assign(os_event=[coding[event] for event in patients["os_event"]])
    assert pf.read(values, coded).obs["event"].tolist() == patients["os_event"].tolist()


@pytest.mark.parametrize("status", [[0, 1, 2], ["Alive", "Dead", "Lost"], [0, 1, 0.5], [0, 1, -1]])
def test_a_third_status_is_an_error(values, patients, status):
    with pytest.raises(pf.InputError, match="'os_event' must have two values"):
        pf.read(values, patients.assign(os_event=status * 4))


@pytest.mark.parametrize(
    ("time", "event", "option", "days"),
    [
        ("OS_MONTHS", "OS_STATUS", None, 30.4375),
        ("Overall Survival (Months)", "Overall Survival Status", None, 30.4375),
        ("survival.years", "dead", None, 365.25),
        ("OS.time", "OS", None, 1),
        ("OS", "vital_status", "months", 30.4375),
        ("futime", "fustat", "years", 365.25),
        ("time", "status", "days", 1),
        ("pfs_days", "pfs_event", None, 1),
    ],
)
def test_time_units(values, patients, time, event, option, days):
    table = patients.assign(os_days=patients["os_days"] / days)
    table = table.rename(columns={"os_days": time, "os_event": event})
    obs = pf.read(values, table, time_unit=option).obs
    np.testing.assert_allclose(obs["time"], patients["os_days"])
    assert obs["event"].tolist() == patients["os_event"].tolist()
    if option:
        with pytest.raises(pf.InputError, match="days, months or years"):
            pf.read(values, table)


def test_a_unit_is_never_assumed_or_overruled(values, patients):
    in_years = patients.assign(os_days=patients["os_days"] / 365).rename(columns={"os_days": "OS.time"})
    with pytest.raises(pf.InputError, match="days, months or years"):
        pf.read(values, in_years)
    with pytest.raises(pf.InputError, match="is in days, but time_unit says months"):
        pf.read(values, patients, time_unit="months")


def test_overall_survival_is_the_default_and_other_endpoints_keep_their_events(values, patients):
    table = patients.assign(pfi_days=70, pfi_event=1, dss_days=9)
    assert pf.read(values, table).obs["time"].tolist() == patients["os_days"].tolist()
    chosen = pf.read(values, table, time="PFI_days")
    for adata in (chosen, pf.read(chosen)):
        assert (adata.obs[["time", "event"]] == [70, 1]).all(axis=None)
    with pytest.raises(pf.InputError, match="no event column goes with 'dss_days'"):
        pf.read(values, table, time="dss_days")
    with pytest.raises(pf.InputError, match="no column 'nothing'"):
        pf.read(values, table, event="nothing")


def test_death_and_last_follow_up_are_combined(values, patients):
    table = pd.DataFrame(
        {
            "sample": patients["sample"],
            "vital_status": ["Dead", "Alive", "Dead", "Not Reported"] * 3,
            "days_to_death": ["300", "'--", "[Not Available]", "'--"] * 3,
            "days_to_last_follow_up": ["100", "500", "50", "'--"] * 3,
        }
    )
    adata = pf.read(values, table)
    np.testing.assert_array_equal(adata.obs["time"], [300, 500, np.nan, np.nan] * 3)
    assert cohort_of(adata).flow[-1][1:] == ("no follow-up time or status", 6, 6)


def test_time_zero_negative_times_and_no_events(values, patients):
    patients.loc[0, "os_days"] = 0
    assert cohort_of(pf.read(values, patients)).flow[-1][1:] == ("no follow-up (time 0)", 1, 11)
    with pytest.raises(pf.InputError, match="no events among the 11"):
        cohort_of(pf.read(values, patients.assign(os_event=0)))
    patients.loc[1, "os_days"] = -3
    adata = pf.read(values, patients)
    assert cohort_of(adata).flow[-2][1:] == ("no follow-up time or status", 1, 11)
    assert Record.of(adata).outcome["notes"] == "negative or impossible times left out: 1"
    patients.loc[2:4, "os_days"] = -3
    with pytest.raises(pf.InputError, match=r"negative or infinite.* 4 patients.*TCGA-AB-0001"):
        pf.read(values, patients)


def test_class_labels_need_no_survival(values, patients):
    table = patients[["sample"]].assign(status=["treated", "untreated"] * 6, time="24h")
    adata = pf.read(values, table)
    assert cohort_of(adata, Design.resolve(adata, groupby="status")).outcome.names == ("treated", "untreated")


@pytest.fixture(scope="module")
def rewrite(tmp_path_factory):
    """One simulated cohort, written in some way and read again."""
    cohort, folder = pf.datasets.simulate(60, 0, 80, 8), tmp_path_factory.mktemp("forms")
    barcodes = [f"TCGA-A{number % 7}-{number:04d}-01A-11R-A000-07" for number in range(60)]

    def read(separator="\t", turned=False, coding=(0, 1), ours=(28, "-"), theirs=(28, "-"), seed=0):
        table = cohort.to_df().set_axis(restyle(barcodes, *ours))
        table = table.sample(frac=1, random_state=seed).T.sample(frac=1, random_state=seed)
        (table.T if turned else table).to_csv(folder / "e.txt", sep=separator)
        status = [coding[int(event)] for event in cohort.obs["event"]]
        clinical = {"id": restyle(barcodes, *theirs), "days": cohort.obs["time"], "status": status}
        pd.DataFrame(clinical).to_csv(folder / "c.txt", sep=separator, index=False)
        return pf.read(folder / "e.txt", folder / "c.txt")

    return read


styles = st.tuples(st.sampled_from(LENGTHS), st.sampled_from("-._"))
forms = st.tuples(
    st.sampled_from("\t,;"), st.booleans(), st.sampled_from(CODINGS), styles, styles, st.integers(0, 99)
)


@given(forms)
def test_the_form_of_the_files_does_not_change_the_cohort(rewrite, form):
    clean, other = cohort_of(rewrite()), cohort_of(rewrite(*form))
    np.testing.assert_array_equal(other.values, clean.values)
    np.testing.assert_array_equal(other.patients, clean.patients)
    np.testing.assert_array_equal(other.outcome.time, clean.outcome.time)
    np.testing.assert_array_equal(other.outcome.event, clean.outcome.event)


def coefficients(adata):
    pf.tl.signature(adata, rng=0)
    return pf.get.signature(adata).coefficients


@settings(max_examples=6)
@given(forms)
def test_the_form_of_the_files_does_not_change_the_signature(rewrite, form):
    pd.testing.assert_series_equal(coefficients(rewrite(*form)), coefficients(rewrite()), check_exact=True)


def test_a_frames_row_numbers_are_not_ids(values, patients):
    values.columns = range(1, 13)
    table = patients.drop(columns="sample")[::-1].reset_index(drop=True)
    with pytest.raises(pf.InputError, match="never joined by position"):
        pf.read(values, table)
    table.insert(0, "case", range(12, 0, -1))
    assert pf.read(values, table).obs["time"].tolist() == patients["os_days"].tolist()
