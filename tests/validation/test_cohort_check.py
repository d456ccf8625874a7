from dataclasses import replace

import anndata
import numpy as np
import pytest

import pancfs as pf
from pancfs.data.cohort import cohort_of
from pancfs.data.design import Design
from pancfs.data.profiles import z_scores
from pancfs.validation.cohort_check import check_cohort, principal_components
from pancfs.validation.shared import shared_patients


def real(data, name):
    return pf.read(data / name / "expression.tsv.gz", data / name / "clinical.tsv")


def simulated(seed=0, patients=120):
    return pf.pp.normalize(pf.datasets.simulate(patients, 0, 800, rng=seed), copy=True)


def renamed(adata, prefix):
    adata = adata.copy()
    adata.obs_names = adata.obs["patient"] = [f"{prefix}{number}" for number in range(adata.n_obs)]
    adata.obs.index.name = None
    return adata


def warnings_of(adata, **options):
    pf.tl.cohort_check(adata, **options)
    found = pf.get.cohort_check(adata).query("level == 'warning'")
    return {row.check: set(row.samples.split(", ")) - {""} for row in found.itertuples()}


def test_neuroendocrine_tumours_are_found_without_their_labels(data):
    adata = real(data, "tcga_paad_zscore")
    expected = set(adata.obs_names[adata.obs["neuroendocrine"] == 1])
    adata.obs = adata.obs[["time", "event"]]
    assert warnings_of(adata) == {"subgroup": expected}


@pytest.mark.parametrize(
    "name", ["tcga_paad", "tcga_paad_lr", "icgc_paca_ca", "tcga_paad_meth81", "tcga_acc"]
)
def test_no_alarm_on_sound_cohorts(data, name):
    assert warnings_of(real(data, name), n_genes=5) == {}


@pytest.mark.parametrize("seed", range(3))
def test_planted_faults_are_found(seed, tmp_path):
    adata, random = simulated(seed), np.random.default_rng(seed)
    assert warnings_of(adata) == {}
    names = adata.obs_names
    adata.X[:8, :250] += random.choice([-2.5, 2.5], 250)
    adata.obs.loc[names[:8], ["time", "event"]] = [3000, 0]
    adata.X[20] = random.permutation(adata.X[20])
    adata.X[30] = adata.X[31] + random.normal(0, 0.15, 800)
    expected = {"subgroup": set(names[:8]), "outliers": {names[20]}, "duplicates": set(names[30:32])}
    assert warnings_of(adata) == warnings_of(adata[::-1, ::-1].copy()) == expected
    adata.write_h5ad(tmp_path / "a.h5ad")
    ax = pf.pl.cohort_check(anndata.read_h5ad(tmp_path / "a.h5ad"))
    assert [len(points.get_offsets()) for points in ax.collections] == [109, 8, 1, 2]


def test_a_class_is_no_subgroup():
    adata = pf.datasets.simulate(100, 6, 800)
    assert warnings_of(adata, groupby="tissue") == {"events": set()}
    assert "note" not in pf.get.cohort_check(adata)["level"].tolist()


@pytest.mark.parametrize("shape", [(6, 800), (40, 1)])
def test_small_cohorts_get_the_count_of_events_only(shape):
    adata = simulated()[: shape[0], : shape[1]].copy()
    assert warnings_of(adata) == {"events": set()}
    assert len(pf.pl.cohort_check(adata).collections[0].get_offsets()) == shape[0]


def test_generic_ids_alone_are_not_shared_patients():
    a, b = renamed(simulated(0), "S"), renamed(simulated(1), "S")
    assert shared_patients(cohort_of(a), cohort_of(b)) == []
    assert len(shared_patients(cohort_of(a[:, :3]), cohort_of(a[:30, 3:6]))) == 30  # the outcomes agree


def test_barcodes_are_shared_in_any_style():
    a, b = renamed(simulated(0), "TCGA-AB-100")[:10], renamed(simulated(1), "TCGA.AB.100")[8:10]
    assert shared_patients(cohort_of(a), cohort_of(b)) == ["TCGA.AB.1008", "TCGA.AB.1009"]


@pytest.mark.parametrize(("patients", "genes", "scale"), [(60, 800, 0.7), (8, 800, 1), (60, 10, 1)])
def test_profiles_are_known_under_other_names(patients, genes, scale):
    a, b = simulated(0), renamed(simulated(1, patients), "new")
    b.X[:3] = a.X[50:53]
    b.X *= scale
    assert shared_patients(cohort_of(a), cohort_of(b[:, :genes])) == ["new0", "new1", "new2"]


def test_real_cohorts_share_only_their_own_patients(data):
    tcga, again = real(data, "tcga_paad"), real(data, "tcga_paad_lr")
    assert shared_patients(cohort_of(again), cohort_of(real(data, "icgc_paca_ca"))) == []
    truth = set(renamed(again, "P").obs_names[again.obs_names.isin(tcga.obs_names)])
    found = set(shared_patients(cohort_of(tcga), cohort_of(renamed(again, "P"))))
    assert found <= truth
    assert len(found) > 0.9 * len(truth)


@pytest.mark.parametrize("patients", [400, 700])  # exact, and sampled
def test_a_large_cohorts_components_are_those_of_the_exact_decomposition(patients):
    z = z_scores(simulated(patients=patients).X)
    scores = principal_components(z)
    exact = np.linalg.svd(z - z.mean(axis=0), compute_uv=False)[:10]
    np.testing.assert_allclose(np.linalg.norm(scores, axis=0), exact, rtol=1e-3)


def test_explained_shares_are_exact():
    adata = simulated(patients=600)
    squares = np.linalg.svd((z := z_scores(adata.X).astype(float)) - z.mean(axis=0), compute_uv=False) ** 2
    np.testing.assert_allclose(
        check_cohort(cohort_of(adata)).explained, squares[:10] / squares.sum(), atol=1e-6
    )


def test_samples_joined_as_one_patient_are_a_warning():
    cohort = cohort_of(simulated()[:, :30])
    patients = cohort.patients.copy()
    patients[7] = patients[3]
    found = check_cohort(replace(cohort, patients=patients)).findings.set_index("check").loc["duplicates"]
    assert (found["level"], found["samples"]) == ("warning", ", ".join(cohort.obs.index[[3, 7]]))


def test_a_second_biopsy_is_shared_if_its_outcome_is_equal():
    a, b = simulated(0), renamed(simulated(1), "new")
    b.X[:3] = a.X[50:53] + 1.2 * a.X.std(axis=0) * np.random.default_rng(0).standard_normal((3, 800))
    b.X[3:] = b.X[3:] - b.X[3:].mean(axis=0) + a.X.mean(axis=0)
    assert shared_patients(cohort_of(a), cohort_of(b)) == []
    b.obs.loc[b.obs_names[:3], ["time", "event"]] = a.obs[["time", "event"]].to_numpy()[50:53]
    assert shared_patients(cohort_of(a), cohort_of(b)) == ["new0", "new1", "new2"]


def test_icgc_donors_are_known_under_their_pcsi_names(data):
    pcsi, icgc = real(data, "pdac_pcsi"), real(data, "icgc_paca_ca")
    found = set(shared_patients(cohort_of(pcsi), cohort_of(icgc)))
    assert found <= set(pcsi.obs["icgc_donor"])
    assert len(found) >= 140


def test_pooled_cohorts_are_checked_within_their_strata():
    adata = simulated(patients=200)
    adata.obs["study"] = ["small"] * 30 + ["large"] * 170
    adata.X[:30, :300] += 4
    adata.obs.loc[adata.obs_names[:30], "time"] *= 20
    assert "warning" in check_cohort(cohort_of(adata)).findings["level"].tolist()
    assert set(
        check_cohort(cohort_of(adata, Design.resolve(adata, batch_key="study"))).findings["level"]
    ) == {"ok"}
