import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pancfs.data.genes import match_genes
from pancfs.data.samples import patient_ids, sample_keys
from pancfs.data.tissue import tissue_rank


@pytest.mark.parametrize(
    ("wanted", "available", "expected"),
    [
        ("HLA-DRB1 5S_rRNA A1BG c1orf1", "C1ORF1 A1BG|1 X5S_rRNA HLA.DRB1", [3, 2, 1, 0]),
        ("PLA2G16 SEPTIN2 ENSG00000000003.14", "ENSG00000000003.15 SEPT2 PLAAT3", [2, 1, 0]),
        ("HLA-DRB1 HLA.DRB1", "HLA.DRB1 HLA-DRB1", [1, 0]),
        ("HLA-DRB1 HLA.DRB1", "HLA.DRB1", [-1, 0]),
        ("HLA_DRB1", "HLA.DRB1 HLA-DRB1", [-1]),
        ("A|1 A|2", "A", [-1, -1]),
        ("?|1 AC0001.1 ENSG00000000003.1", "?|2 AC0001.2 ENSG00000000003.1_PAR_Y", [-1, -1, -1]),
    ],
)
def test_genes_match_across_spellings_but_never_ambiguously(wanted, available, expected):
    assert match_genes(pd.Index(wanted.split()), pd.Index(available.split())).tolist() == expected


@given(st.lists(st.from_regex(r"TCGA-[A-Z0-9]{2}-[A-Z0-9]{4}", fullmatch=True), min_size=2, unique=True))
def test_barcodes_sort_alike_in_any_style(barcodes):
    long = pd.Index([f"{barcode}-01A".replace("-", ".").lower() for barcode in barcodes])
    assert sample_keys(long).argsort().tolist() == sample_keys(pd.Index(barcodes)).argsort().tolist()


def test_patients_come_from_a_column_a_barcode_or_the_name():
    obs = pd.DataFrame({"Donor ID": [7, None, None]}, ["a", "TCGA.AB.1234.11A", "c"])
    assert patient_ids(obs).tolist() == ["7", "TCGA-AB-1234", "c"]


def test_tissue_ranks():
    labels = {
        "Primary Tumor": 0,
        "pancreas": 0,
        "Metastatic": 1,
        "Solid Tissue Normal": 2,
        "non-tumor": 2,
        None: 0,
    }
    assert tissue_rank(pd.DataFrame({"Sample Type": list(labels)})).tolist() == list(labels.values())
    assert tissue_rank(pd.DataFrame(index=[f"TCGA-AB-1234-{n}A" for n in ("01", "06", "11")])).tolist() == [
        0,
        1,
        2,
    ]
