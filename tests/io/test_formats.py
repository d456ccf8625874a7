import numpy as np
import pandas as pd
import pytest

import pancfs as pf


def assert_same(adata, table):
    assert adata.obs_names.tolist() == table.columns.tolist()
    assert adata.var_names.tolist() == table.index.astype(str).tolist()
    np.testing.assert_allclose(adata.X, table.T, rtol=1e-6)


def with_samples(ids, clinical, **options):
    return pf.read(pd.DataFrame(1.5, ["A", "B"], pd.unique(ids)), clinical, **options).obs


@pytest.mark.parametrize(
    ("file", "units"),
    [
        *(
            (f"{name}/expression", "counts")
            for name in ("gse130688", "gse211398", "tcga_acc", "tcga_paad_counts24")
        ),
        *((f"{name}/expression", "log") for name in ("icgc_paca_ca", "tcga_paad_lr", "tcga_paad_meth81")),
        *((f"{name}/methylation", "beta") for name in ("tcga_luad_methylation", "tcga_paad_meth81")),
        ("tcga_paad/expression", "linear"),
        ("tcga_paad_zscore/expression", "zscore"),
    ],
)
def test_real_cohorts_need_no_option(data, file, units):
    path = data / f"{file}.tsv.gz"
    adata = pf.read(path, path.with_name("clinical.tsv"))
    assert adata.uns["pancfs"]["units"] == units
    assert_same(adata, pd.read_csv(path, sep="\t", index_col=0))
    clinical = pd.read_csv(path.with_name("clinical.tsv"), sep="\t", index_col=0).loc[adata.obs_names]
    if "os_days" in clinical:
        np.testing.assert_array_equal(adata.obs[["time", "event"]], clinical[["os_days", "os_event"]])


def test_ncbi_counts(data):
    path = data / "formats" / "GSE130688_ncbi_raw_counts.head.tsv"
    assert_same(pf.read(path), pd.read_csv(path, sep="\t", index_col=0))


def test_featurecounts(data):
    path = data / "formats" / "featureCounts_counts.txt"
    table, adata = pd.read_csv(path, sep="\t", index_col=0, skiprows=1), pf.read(path)
    assert_same(adata, table.iloc[:, 5:])
    assert adata.var["Length"].tolist() == table["Length"].tolist()


def test_geo_series_matrix(data):
    path = data / "formats" / "GSE20333_series_matrix.head.txt"
    adata = pf.read(path)
    assert_same(adata, pd.read_csv(path, sep="\t", index_col=0, comment="!"))
    assert adata.obs[["age", "gender"]].iloc[5].tolist() == [86, "F"]


def test_geo_series_matrix_without_values_is_a_clinical_table(data):
    path = data / "formats" / "GSE93326-GPL11154_series_matrix.txt.gz"
    with pytest.raises(pf.InputError, match="this file as the clinical table"):
        pf.read(path)
    obs = with_samples(np.array(["GSM2451247", "GSM2451246"]), path)
    assert obs[["patient", "tumor"]].to_numpy().tolist() == [["CUMC2", "stroma"], ["CUMC1", "epithelium"]]


def test_gdc_star_file(data):
    path = data / "formats" / "gdc_augmented_star_gene_counts.fixture.tsv"
    table = pd.read_csv(path, sep="\t", skiprows=1)[4:]
    table = table[~table["gene_id"].str.endswith("_PAR_Y")]
    assert pf.read(path).to_df().iloc[0].to_dict() == table.set_index("gene_name")["unstranded"].to_dict()


def test_cbioportal_patients(data):
    path = data / "formats" / "cbioportal_data_clinical_patient.txt"
    table = pd.read_csv(path, sep="\t", skiprows=4)
    obs = with_samples(table["PATIENT_ID"] + "-01", path)
    np.testing.assert_allclose(obs["time"], table["OS_MONTHS"] * 365.25 / 12)
    np.testing.assert_array_equal(obs["event"], table["OS_STATUS"].str[0].astype(float))


def test_xena_survival(data):
    path = data / "formats" / "xena_PAAD_survival.txt"
    table = pd.read_csv(path, sep="\t")
    np.testing.assert_array_equal(
        with_samples(table["sample"], path)[["time", "event"]], table[["OS.time", "OS"]]
    )


def test_xena_clinical_matrix(data):
    path = data / "formats" / "xena_PAAD_clinicalMatrix.head.txt"
    table = pd.read_csv(path, sep="\t")
    obs, dead = with_samples(table["sampleID"], path), table["vital_status"] == "DECEASED"
    np.testing.assert_array_equal(obs["event"], dead)
    np.testing.assert_array_equal(
        obs["time"], table["days_to_death"].where(dead, table["days_to_last_followup"])
    )


def test_gdc_clinical_is_refused_where_the_living_have_no_follow_up(data):
    path = data / "formats" / "gdc_clinical.head.tsv"
    table = pd.read_csv(path, sep="\t", na_values="'--").drop_duplicates("case_submitter_id")
    samples = table["case_submitter_id"] + "-01A"
    with pytest.raises(pf.InputError, match="3 of the 3 patients without an event"):
        with_samples(samples, path)
    obs = with_samples(samples, path, time="days_to_death", event="vital_status", event_value="Dead")
    np.testing.assert_array_equal(obs["time"], table["days_to_death"])
    np.testing.assert_array_equal(obs["event"], table["vital_status"] == "Dead")
    assert obs["ajcc_pathologic_n"].iloc[0] == "N1"


def test_gdc_folder(tmp_path):
    sheet = ["File ID\tFile Name\tCase ID\tSample ID\tSample Type"]
    for number, (code, kind) in enumerate([("01A", "Primary Tumor"), ("11A", "Solid Tissue Normal")] * 2, 1):
        name, case = f"f{number}.rna_seq.augmented_star_gene_counts.tsv", f"TCGA-AA-000{number // 4}"
        (tmp_path / f"id{number}").mkdir()
        (tmp_path / f"id{number}" / name).write_text(
            "# gene-model: GENCODE v36\ngene_id\tgene_name\tgene_type\tunstranded\ttpm_unstranded\n"
            f"N_unmapped\t\t\t99\t\nENSG1.1\tA\tcoding\t{number}\t0.5\nENSG2.1\tB\tcoding\t7\t0.5\n"
            "ENSG2.1_PAR_Y\tB\tcoding\t0\t0.0\n"
        )
        sheet.append(f"id{number}\t{name}\t{case}\t{case}-{code}\t{kind}")
    with pytest.raises(pf.InputError, match="0 sheets"):
        pf.read(tmp_path)
    (tmp_path / "gdc_sample_sheet.2024-01-01.tsv").write_text("\n".join(sheet))
    adata = pf.read(tmp_path)
    assert adata.to_df().to_dict("list") == {"A": [1, 2, 3, 4], "B": [7] * 4}
    assert adata.obs_names[[0, 2]].tolist() == ["TCGA-AA-0000-01A", "TCGA-AA-0000-01A-2"]
    assert adata.obs["tissue"].tolist() == ["tumor", "normal"] * 2
    next((tmp_path / "id2").iterdir()).unlink()
    with pytest.raises(pf.InputError, match=r"only one of .*f2"):
        pf.read(tmp_path)
