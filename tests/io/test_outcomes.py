"""Outcomes as people write them, on one simulated cohort whose times and deaths are known."""

import anndata
import numpy as np
import pandas as pd
import pytest

import pancfs as pf
from pancfs.data.cohort import cohort_of
from pancfs.data.design import Design
from pancfs.data.record import Record

N = 60
RNG = np.random.default_rng(0)
IDS = [f"P{number:02d}" for number in range(N)]
DAYS, DEAD = RNG.integers(60, 3000, N), np.arange(N) % 5 < 2
MONTHS, ONE = (DAYS / 30.4375).round(3), DEAD.astype(int)
RELAPSED = (DEAD | (np.arange(N) % 5 == 2)).astype(int)
GENES = pd.DataFrame(RNG.uniform(2, 12, (8, N)).round(2), [f"GENE{number}" for number in range(8)], IDS)
START = pd.Timestamp("2005-01-01") + pd.to_timedelta(RNG.integers(0, 900, N), "D")
END = START + pd.to_timedelta(DAYS, "D")


def coded(alive, dead):
    """Each patient's label. Those of a list are used in turn."""
    return np.where(DEAD, np.resize(np.array(dead, object), N), np.resize(np.array(alive, object), N))


@pytest.fixture
def read(tmp_path):
    def read(columns, **options):
        pd.DataFrame({"sample": IDS} | columns).to_csv(tmp_path / "clinical.csv", index=False)
        return pf.read(GENES, tmp_path / "clinical.csv", **options)

    return read


def in_memory(columns):
    return anndata.AnnData(GENES.T.to_numpy("float32"), pd.DataFrame(columns, IDS), GENES[[]])


def is_right(adata, **options):
    outcome = cohort_of(adata, Design.resolve(adata, **options)).survival
    return (
        len(outcome.time) == N and np.allclose(outcome.time, DAYS, atol=1) and (outcome.event == DEAD).all()
    )


STATUSES = [
    {"status": coded("0 (alive)", "1 (dead)")},
    {"overall_event (death from any cause)": coded("no death", "death")},
    {"outcome": coded(["NED", "AWD"], ["DOD", "DOC"])},
    {"vital_status": coded("Living", ["Died of Disease", "Died of Other Causes"])},
    {"Censor (alive=0; dead=1)": ONE},
    {"Censor..alive.0..dead.1.": ONE},
    {"Status (0=dead, 1=alive)": 1 - ONE},
    {"Death (1=yes)": ONE},
    {"alive": coded("Alive", "Dead")},
    {"alive": 1 - ONE, "vital_status": coded("Alive", "Dead")},
    {"fustat": ONE + 1},
    {"dead": coded(None, 1), "death_date": END.where(DEAD)},
    {"event": RELAPSED, "vital_status": coded("Alive", "Dead")},
]
TIMES = [
    {"OverallSurvival_months": MONTHS},
    {"Overall Survival Time in Days": DAYS},
    {"5-year survival (months)": MONTHS},
    {"death_days": coded(None, DAYS), "followUp_days": coded(DAYS, DAYS // 2)},
    {"days_to_death": coded(None, DAYS), "days_to_last_follow_up": None, "days_to_follow_up": coded(DAYS, 9)},
    {"OS": MONTHS, "days_to_death": coded(None, DAYS)},
    {"os_days": DAYS, "Event Free Survival Time in Days": DAYS // 2, "os_years": (DAYS / 365.25).round()},
]
READ = [{"os_days": DAYS} | status for status in STATUSES] + [time | {"OS_STATUS": ONE} for time in TIMES]


@pytest.mark.parametrize("columns", READ, ids=",".join)
def test_tables_that_settle_the_matter(read, columns):
    assert is_right(read(columns))
    assert is_right(in_memory(columns))


LIVING = coded("Living", "Died of Disease")
#: Columns beside ``os_days``, what the error must say, and the options that it leads to.
CONFLICTS = [
    *(
        ({name: 1 - ONE}, f"'{name}' may mark", {"event_value": "0"})
        for name in ("alive", "censorship", "Survival")
    ),
    ({"survived": coded("yes", "no")}, "event_value=", {"event_value": "No"}),
    ({"status": coded("1:Alive", "0:Dead")}, "event_value='0:Dead'", {"event_value": "0:Dead"}),
    ({"status": coded(None, 1)}, "blank.*event_value='1'", {"event_value": 1}),
    ({"status": coded([0, 3], [1, 2])}, "two values.*event_value=", {"event_value": "1,2"}),
    ({"overall_survival": 1 - ONE, "cause": LIVING}, "'overall_survival' and 'cause'", {"event_value": 0}),
    ({"OS": 1 - ONE, "days_to_death": coded(None, DAYS)}, "'OS' and 'days_to_death'", {"event_value": 0}),
    ({"OS": 1 - ONE, "death_date": END.where(DEAD)}, "'OS' and 'death_date'", {"event_value": 0}),
    ({"event": RELAPSED, "x": LIVING}, "'event' and 'x'", {"event": "x", "event_value": "Died of Disease"}),
    (
        {"event": RELAPSED, "relapse": RELAPSED, "x": ONE},
        "values of 'relapse'",
        {"event": "x", "time": "os_days"},
    ),
]


@pytest.mark.parametrize(("columns", "message", "options"), CONFLICTS)
def test_a_conflict_is_refused_and_the_advice_settles_it(read, columns, message, options):
    columns = {"os_days": DAYS} | columns
    with pytest.raises(pf.InputError, match=message):
        read(columns)
    assert is_right(read(columns, **options))
    with pytest.raises(pf.InputError, match=message):
        Design.resolve(in_memory(columns))
    keys = {f"{name}_key" if name in ("time", "event") else name: options[name] for name in options}
    assert is_right(in_memory(columns), **keys)


@pytest.mark.parametrize(
    ("columns", "wrong", "message", "right"),
    [
        ({"futime": DAYS}, {"time_unit": "years"}, "'futime' gives a median", {"time_unit": "days"}),
        ({"os_days": DAYS / 365.25}, {}, "median follow-up of .* days", {"time_unit": "years"}),
        (
            {"OS.time": DAYS + 20000, "t": DAYS},
            {},
            "is an age",
            {"time": "t", "event": "status", "time_unit": "days"},
        ),
        (
            {"os_days": MONTHS, "pfs_days": DAYS},
            {},
            "and 'pfs_days'",
            {"time": "os_days", "time_unit": "months"},
        ),
        ({"os_days": coded(None, DAYS), "seen": DAYS}, {}, "36 of the 36", {"time": "os_days,seen"}),
        (
            {"os_days": coded(DAYS, DAYS // 2), "death_days": coded(None, DAYS)},
            {},
            "'os_days', read in days, and 'death_days'",
            {"time": ["death_days", "os_days"]},
        ),
    ],
)
def test_times_that_cannot_be_right(read, columns, wrong, message, right):
    with pytest.raises(pf.InputError, match=message):
        read(columns | {"status": ONE}, **wrong)
    assert is_right(read(columns | {"status": ONE}, **right))


def test_icgc_times_the_living_apart(read):
    columns = {"donor_survival_time": coded(None, DAYS), "donor_interval_of_last_followup": DAYS}
    assert is_right(read(columns | {"donor_vital_status": coded("alive", "deceased")}, time_unit="days"))


def test_other_causes_are_censored_for_disease_specific_survival(read):
    labels = coded(["NED", "AWD"], ["DOD", "DOC"])
    adata = read({"dss_days": DAYS, "dss_status": labels, "vital_status": ONE})
    assert adata.obs["event"].tolist() == (labels == "DOD").tolist()
    assert Record.of(adata).outcome["coding"] == "event: DOD; no event: AWD, DOC, NED"


def test_an_unknown_event_value_is_an_error(read):
    with pytest.raises(pf.InputError, match="never holds 'Died'"):
        read({"os_days": DAYS, "status": coded("Alive", "Dead")}, event_value="Dead,Died")


def test_what_was_settled_is_not_asked_again(read, tmp_path):
    read({"OS": MONTHS, "censored": 1 - ONE}, event_value=0, time_unit="months").write_h5ad(
        tmp_path / "a.h5ad"
    )
    adata = anndata.read_h5ad(tmp_path / "a.h5ad")
    for options in ({}, {"event_value": 0}, {"time_key": "OS"}, {"endpoint": "OS"}):
        assert is_right(adata, **options)
    assert is_right(pf.read(adata))
    assert cohort_of(adata[:30]).survival.event.sum() == DEAD[:30].sum()
    adata.obs[["time", "event"]] = adata.obs[["time", "event"]].to_numpy()[::-1]
    assert (cohort_of(adata).survival.event == DEAD[::-1]).all()


def test_a_design_keeps_its_event_value():
    design = Design.resolve(in_memory({"os_days": DAYS, "alive": 1 - ONE}), event_value=0)
    assert Design.from_json(design.to_json()) == design
    assert design.params()["event_value"] == "0"


def test_the_latest_visit_is_taken(read):
    visits = {"sample": IDS * 2, "os_days": [*DAYS, *DAYS // 2], "status": [*ONE, *[0] * N]}
    assert is_right(read(visits))
    with pytest.raises(pf.InputError, match="different outcomes"):
        read(visits | {"os_days": [*DAYS, *DAYS * 2]})


@pytest.mark.parametrize("form", ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%y", "%d-%b-%Y"])
def test_dates_in_place_of_a_time(read, form):
    dates = {"diagnosis_date": START, "last_contact": END.where(~DEAD), "death_date": END.where(DEAD)}
    written = {name: column.strftime(form) for name, column in dates.items()}
    with pytest.raises(pf.InputError, match="time='diagnosis_date,last_contact,death_date'"):
        read(written)
    assert is_right(read(written, time="diagnosis_date,last_contact,death_date"))
    assert is_right(in_memory(dates), time_key=",".join(dates))


def test_an_ambiguous_day_and_month(read):
    columns = {"dx": "01/02/2010", "seen": "01/03/2011", "status": ONE}
    with pytest.raises(pf.InputError, match="time='dx,seen,day-first'"):
        read(columns, time="dx,seen")
    assert read(columns, time="dx,seen,day-first").obs["time"].iloc[0] == 365 + 28
    assert read(columns, time="dx,seen,month-first").obs["time"].iloc[0] == 366


def random_table(rng):
    """Clinical columns, options, and whether the names and labels say all that is needed."""

    def pick(*choices):
        return choices[rng.integers(len(choices))]

    unit, length = pick(("days", 1), ("months", 30.4375), ("years", 365.25))
    time = pick(
        "os_{}", "OS ({})", "Overall Survival Time in {}", "survival.{}", "time_{}", "OS.time", "futime"
    )
    name = pick("status", "event", "OS", "Vital Status", "dead", "fustat", "alive", "censored", "Survival")
    words = [("Alive", "Dead"), ("0:LIVING", "1:DECEASED"), ("1:Alive", "0:Dead"), ("no death", "death")]
    words += [("0 (alive)", "1 (dead)"), (["NED", "AWD"], ["DOD", "DOC"])]
    labels = pick(*words, (0, 1), (1, 2), (False, True), ("no", "yes"), (None, 1))
    worded, doubtful = labels in words, name in ("alive", "censored", "Survival")
    columns = {}
    if rng.random() < 0.3:
        columns["days_to_death"] = coded(None, DAYS)
    if not worded and None not in labels and (doubtful or columns) and rng.random() < 0.5:
        labels = labels[::-1]
    settled = worded or (None not in labels and not doubtful) or bool(columns)
    columns |= {time.format(unit): (DAYS / length).round(4), name: coded(*labels)}
    if rng.random() < 0.5:
        stem = pick("pfs", "DFS", "relapse_free", "event_free_survival")
        columns |= {f"{stem}_days": DAYS // 2, f"{stem}_status": RELAPSED}
    options = {} if "{}" in time or rng.random() < 0.3 else {"time_unit": unit}
    settled &= "{}" in time or bool(options) or "days_to_death" in columns
    return {key: columns[key] for key in map(str, rng.permutation(list(columns)))}, options, settled


def test_every_reading_is_right_or_refused(tmp_path):
    rng, refused = np.random.default_rng(0), []
    for _ in range(200):
        columns, options, settled = random_table(rng)
        table = pd.DataFrame({"sample": IDS} | columns).sample(frac=1, random_state=rng)
        table.to_csv(tmp_path / "clinical.txt", sep=rng.choice([",", "\t"]), index=False)
        try:
            adata = pf.read(GENES.T if rng.random() < 0.5 else GENES, tmp_path / "clinical.txt", **options)
            assert is_right(adata), table
            was_refused = False
        except pf.InputError:
            was_refused = True
        if settled:
            refused.append(was_refused)
    print(f"Refused {sum(refused)} of {len(refused)} tables that settle the matter.")
    assert np.mean(refused) < 0.2
