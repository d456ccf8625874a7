import numpy as np
import pandas as pd
import pytest
from statsmodels.duration.hazard_regression import PHReg

import pancfs as pf
from pancfs.data.cohort import cohort_of
from pancfs.data.scaling import standardize


def test_planted_genes_have_the_stated_hazard_ratio():
    adata = pf.datasets.simulate(1500, 0, 600, 6)
    cohort = cohort_of(adata)
    time, event = cohort.outcome.time, cohort.outcome.event
    z = standardize(cohort.values).astype(float)

    def log_ratios(columns):
        return np.array([PHReg(time, z[:, column], event).fit().params[0] for column in columns])

    planted = np.flatnonzero(adata.var["planted"])
    np.testing.assert_allclose(
        np.exp(log_ratios(planted) * adata.var["direction"].iloc[planted]), 1.8, atol=0.2
    )
    assert np.abs(log_ratios(np.flatnonzero(~adata.var["planted"])[:4])).max() < 0.15
    assert 0.4 < 1 - event.mean() < 0.5
    assert (time > 3 * 365).mean() > 0.1


def test_another_seed_gives_other_patients_with_the_same_disease():
    first, again, other = (pf.datasets.simulate(30, 2, 100, rng=seed) for seed in (0, 0, 1))
    np.testing.assert_array_equal(first.X, again.X)
    pd.testing.assert_frame_equal(first.var, other.var)
    assert not set(first.obs["patient"]) & set(other.obs["patient"])
    assert not first.var["planted"].equals(pf.datasets.simulate(30, 2, 100, disease=1).var["planted"])
    with pytest.raises(pf.InputError, match="planted"):
        pf.datasets.simulate(n_genes=5)


def test_expression_and_methylation_follow_the_truth():
    adata = pf.datasets.simulate(60, 30, 1000)
    betas = pf.datasets.simulate_methylation(adata, 4000)
    tumor = (adata.obs["tissue"] == "tumor").to_numpy()
    logged = np.log2(adata.X + 1)
    assert np.corrcoef(logged[tumor].mean(0) - logged[~tumor].mean(0), adata.var["true_log2fc"])[0, 1] > 0.97
    changed = np.abs(betas.X[tumor].mean(0) - betas.X[~tumor].mean(0)) > 0.2
    assert (changed == betas.var["true_dmp"]).mean() > 0.995
    dmps = betas.var[betas.var["true_dmp"]]
    assert set(dmps["gene"].dropna()) == set(adata.var_names[adata.var["true_dmp"]])
    assert set(adata.var_names[adata.var["planted"]]) <= set(dmps["gene"][dmps["feature"] == "TSS200"])
