import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

import pancfs as pf
from pancfs.data.cohort import cohort_of
from pancfs.data.design import Design
from pancfs.data.outcomes import Survival
from pancfs.data.twins import twin_groups


def groups(x, outcome=None):
    x = np.array(x, np.float32)
    x.flags.writeable = False
    return twin_groups(x, np.arange(len(x)), outcome).tolist()


def simulated(patients, genes, seed=0):
    adata = pf.datasets.simulate(patients, 0, max(genes, 500), rng=seed)
    return adata.X[:, :genes], Survival.of(adata.obs["time"], adata.obs["event"])


@pytest.mark.parametrize("copies", [[3], range(50), [*range(100)] * 2])
@pytest.mark.parametrize(
    ("genes", "noise", "equal_outcomes"),
    [(10, 0, False), (30, 0.3, True), (2000, 0.5, False), (500, 1, True)],
)
def test_planted_twins_are_found(copies, genes, noise, equal_outcomes):
    counts, outcome = simulated(100, genes)
    truth = [*range(100), *copies]
    x = np.log2(counts + 1)[truth]
    x[100:] += noise * x.std(axis=0) * np.random.default_rng(0).standard_normal(x[100:].shape)
    outcome = outcome[truth] if equal_outcomes else None
    assert groups(x, outcome) == groups(x[:, ::-1], outcome) == truth


def test_twins_at_another_depth_and_with_missing_values():
    counts, _ = simulated(100, 2000)
    random = np.random.default_rng(0)
    x = np.vstack([counts, random.poisson(0.2 * counts[:10])])
    x[random.random(x.shape) < 0.03] = np.nan
    assert groups(x) == [*range(100), *range(10)]


def test_positions_are_within_rows():
    counts, _ = simulated(60, 500)
    counts[5] = counts[50]
    assert twin_groups(counts, np.arange(59, 0, -1), None)[54] == 9


@pytest.mark.parametrize("genes", [1, 3, 10, 30, 1000])
@pytest.mark.parametrize("patients", [30, 600])
def test_strangers_stay_apart(patients, genes):
    counts, outcome = simulated(patients, genes)
    months = Survival.of(30 * np.ceil(outcome.time / 30).clip(max=24), outcome.event & (outcome.time < 720))
    batches = np.log2(counts + 1)
    batches[::2] += np.random.default_rng(0).normal(0, 2, genes)
    low = np.random.default_rng(0).poisson(0.3, counts.shape)
    for x in (counts, batches, low, np.ones_like(counts)):
        assert groups(x, months) == [*range(patients)]


@settings(max_examples=60, derandomize=True, deadline=None)
@given(
    arrays(
        "f4",
        array_shapes(min_dims=2, max_dims=2, max_side=9),
        elements=st.sampled_from([0, 1, -2, 900, np.nan]),
    )
)
def test_any_small_matrix_gives_groups(x):
    found = groups(x, Survival.of(np.ones(len(x)), np.ones(len(x))))
    assert all(first <= row and found[first] == first for row, first in enumerate(found))


def test_a_large_cohort_with_many_equal_outcomes_has_no_twins():
    x, outcome = simulated(8000, 500)
    assert groups(x, outcome) == list(range(8000))


def test_a_few_alike_normals_are_not_one_patient():
    adata = pf.datasets.simulate_methylation(pf.datasets.simulate(30, 4, 300), 600)
    assert list(cohort_of(adata, Design.resolve(adata, groupby="tissue")).outcome.sizes) == [4, 30]
