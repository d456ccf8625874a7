import numpy as np
import pandas as pd
import pytest
from anndata import AnnData
from hypothesis import given
from hypothesis import strategies as st
from sklearn.model_selection import GroupKFold, KFold, PredefinedSplit, RepeatedStratifiedKFold

import pancfs as pf
from pancfs.data.cohort import cohort_of
from pancfs.data.design import Design
from pancfs.data.folds import given_folds, random_folds, require_events


def table(**columns):
    obs = pd.DataFrame(columns).rename(index=str, columns={"time": "months"})
    return AnnData(np.random.default_rng(0).normal(8, 1, (len(obs), 3)), obs=obs)


@given(st.integers(10, 40), st.integers(0, 40), st.integers(0, 99))
def test_each_repeat_tests_everyone_once_with_the_events_spread_evenly(events, censored, seed):
    count = events + censored
    cohort = cohort_of(table(time=np.arange(count) + 1.0, event=np.arange(count) < events))
    folds = random_folds(cohort, seed, n_repeats=2)
    for repeat in (folds[:5], folds[5:]):
        assert sorted(np.concatenate([fold.test for fold in repeat])) == list(range(count))
        assert np.ptp([cohort.outcome.event[fold.test].sum() for fold in repeat]) <= 1
    assert all(sorted([*fold.train, *fold.test]) == list(range(count)) for fold in folds)


@given(st.lists(st.integers(0, 14), min_size=0, max_size=30), st.integers(0, 99))
def test_a_patient_never_spans_folds(further, seed):
    patients = [*range(15), *further]
    adata = table(patient=patients, kind=np.arange(len(patients)) % 2)
    cohort = cohort_of(adata, Design.resolve(adata, groupby="kind"))
    for fold in random_folds(cohort, seed, n_repeats=2):
        assert not {*cohort.patients[fold.train]} & {*cohort.patients[fold.test]}


def test_a_splitter_sees_the_users_order_and_may_not_split_a_patient():
    adata = table(patient=np.arange(30) // 2, kind=np.arange(30) % 2)[::-1]
    cohort = cohort_of(adata, Design.resolve(adata, groupby="kind"))
    first = given_folds(cohort, KFold(3), 30)[0]
    assert set(cohort.obs.index[first.test]) == set(adata.obs_names[:10])
    assert len(given_folds(cohort, GroupKFold(3), 30)) == 3
    with pytest.raises(pf.InputError, match="both its training and its test set"):
        given_folds(cohort, KFold(3, shuffle=True, random_state=0), 30)


def test_given_positions_count_rows_that_are_left_out_and_repeats_are_recognised():
    cohort = cohort_of(table(time=np.arange(30.0), event=1))
    folds = given_folds(cohort, PredefinedSplit(np.arange(30) // 10), 30)
    assert sorted(cohort.rows[folds[0].test]) == list(range(1, 10))
    repeated = given_folds(cohort, RepeatedStratifiedKFold(n_splits=3, n_repeats=2, random_state=0), 30)
    assert [fold.repeat for fold in repeated] == [0, 0, 0, 1, 1, 1]


def test_too_few_events_are_an_error_with_the_numbers():
    with pytest.raises(pf.InputError, match="9 in 30 patients"):
        require_events(cohort_of(table(time=np.arange(30.0) + 1, event=np.arange(30) < 9)))
    with pytest.raises(pf.InputError, match="no events among the 30"):
        cohort_of(table(time=np.arange(30.0) + 1, event=0))
