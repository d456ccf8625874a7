import numpy as np
import pandas as pd
import pytest

from pancfs.data.folds import Fold
from pancfs.validation.batches import BARCODE_SITE, COLUMNS, batch_effects, names_a_batch


def validated(seed, n_levels, *, on_survival, own_signal=0.0, size=240):
    """Simulated patients whose noise genes shift by batch, and the held-out scores of a linear model."""
    rng = np.random.default_rng(seed)
    batch, own = rng.integers(n_levels, size=size), own_signal * rng.normal(size=size)
    x = rng.normal(size=(size, 100)) + rng.normal(size=(n_levels, 100))[batch] + own[:, None]
    time = rng.exponential(np.exp(-on_survival * np.linspace(-1, 1, n_levels)[batch] - own))
    obs = pd.DataFrame({"Batch": batch}, index=[f"p{number}" for number in range(size)])
    rows = pd.DataFrame({"sample": obs.index, "time": time, "event": rng.random(size) < 0.8, "stratum": 0})
    folds, tables = [], []
    for repeat in range(2):
        for test in np.array_split(rng.permutation(size), 5):
            train = np.setdiff1d(np.arange(size), test)
            weights = (np.log(time[train]).mean() - np.log(time[train])) @ x[train]
            score = x[test] @ weights / np.std(x[train] @ weights)
            tables.append(rows.iloc[test].assign(score=score, repeat=repeat, fold=len(folds)))
            folds.append(Fold(repeat, len(folds), train, test))
    return obs, pd.concat(tables, ignore_index=True), folds


@pytest.mark.parametrize("n_levels", [2, 6, 60])
def test_a_confounded_batch_is_flagged_and_leaves_chance_inside(n_levels):
    table = pd.concat(batch_effects(*validated(seed, n_levels, on_survival=2)) for seed in range(20))
    assert len(table) == 20
    assert table["estimate"].mean() == pytest.approx(0.5, abs=0.04)
    assert ((table["low"] < 0.5) & (table["high"] > 0.5)).sum() >= 18


def test_real_signal_is_left_inside_a_confounded_batch():
    assert batch_effects(*validated(0, 2, on_survival=1, own_signal=1))["low"].item() > 0.5


@pytest.mark.parametrize("n_levels", [3, 60])
def test_a_batch_that_shifts_only_the_genes_is_seldom_flagged(n_levels):
    assert sum(len(batch_effects(*validated(seed, n_levels, on_survival=0))) for seed in range(50)) <= 4


def test_a_batch_that_is_already_a_stratum_is_not_flagged():
    obs, scores, folds = validated(0, 3, on_survival=2)
    scores["stratum"] = scores["sample"].map(obs["Batch"])
    table = batch_effects(obs.assign(plate=np.nan, run=1, lab=obs.index), scores, folds)
    assert table.empty
    assert tuple(table.columns) == COLUMNS


def test_missing_levels_are_left_out_and_a_repeated_column_counts_once():
    obs, scores, folds = validated(0, 3, on_survival=2)
    centre = obs["Batch"].map({0: "Leeds", 1: "[Not Available]", 2: "York"}).astype("category")
    table = batch_effects(pd.DataFrame({"centre": centre, "hospital": centre}), scores, folds)
    assert table[["column", "levels"]].to_numpy().tolist() == [["centre", 2]]


def test_the_site_in_tcga_barcodes_is_a_batch():
    obs, scores, folds = validated(0, 3, on_survival=2)
    barcodes = {name: f"TCGA.A{batch}.{name[1:]:0>4}.01A" for name, batch in obs["Batch"].items()}
    scores["sample"] = scores["sample"].map(barcodes)
    table = batch_effects(pd.DataFrame(index=list(barcodes.values())), scores, folds)
    assert table[["column", "levels"]].to_numpy().tolist() == [[BARCODE_SITE, 3]]


def test_headers():
    batches = [
        "batch",
        "SeqBatch",
        "Treating Centre",
        "site",
        "SITE_ID",
        "tissue_source_site",
        "plate.no",
        "run2",
    ]
    others = ["tumor_site", "Metastatic Site", "site_of_resection", "PrimarySite", "biopsy site", "platelets"]
    others += ["label", "stage", "subtype", "days_on_study", "source_name_tissue", "germinal_center", 3]
    assert [header for header in batches + others if names_a_batch(header)] == batches
