"""What a release wrote opens whole, draws and reports in every later one."""

import lzma
from pathlib import Path

import anndata
import pandas as pd
import pytest

import pancfs as pf

HERE = Path(__file__).parent
VALIDATION_PLOTS = ["validation", "roc", "selection_frequency", "ranking", "cohort_check"]
SURVIVAL_PLOTS = [*VALIDATION_PLOTS, "kaplan_meier", "forest", "signature", "km_genes", "cox"]
PLOTS = {
    "survival": [*SURVIVAL_PLOTS, "calibration", "decision_curve", "size_curve", "nulls"],
    "pooled": SURVIVAL_PLOTS,
    "classes": VALIDATION_PLOTS,
    "wavelet": [*SURVIVAL_PLOTS, "volcano", "overlap", "enrich"],
    "steps": [*SURVIVAL_PLOTS, "km_scan"],
}
SECTIONS = {
    "survival": ["second", "Cox models"],
    "pooled": ["when trained without it"],
    "classes": ["Top genes"],
    "wavelet": ["Differential expression", "Key genes", "Enrichment"],
    "steps": ["Cut-off scan", "Patients by prognosis"],
}
TABLES = [
    "ranking",
    "validation",
    "cox",
    "km_scan",
    "table_one",
    "deg",
    "key_genes",
    "enrich",
    "cohort_check",
]


@pytest.fixture(params=sorted(HERE.glob("*/*.h5ad.xz")), ids=lambda path: f"{path.parent.name}/{path.name}")
def released(request, tmp_path):
    path = tmp_path / "results.h5ad"
    path.write_bytes(lzma.decompress(request.param.read_bytes()))
    return request.param.name.partition(".")[0], path


@pytest.mark.parametrize("read", [anndata.read_h5ad, pf.read])
def test_every_table_opens_as_it_was_stored(released, read):
    _, path = released
    stored, adata = anndata.read_h5ad(path).uns, read(path)
    for key in set(TABLES) & set(stored):
        pd.testing.assert_frame_equal(
            getattr(pf.get, key)(adata), stored[key]["table"], check_dtype=False, check_categorical=False
        )


def test_every_plot_draws(released):
    name, path = released
    adata = anndata.read_h5ad(path)
    for plot in PLOTS[name]:
        assert any(ax.has_data() for ax in getattr(pf.pl, plot)(adata).figure.axes), plot


def test_the_report_has_every_part(released, tmp_path):
    name, path = released
    adata = anndata.read_h5ad(path)
    page = pf.report(adata, tmp_path / "report.html").read_text(encoding="utf-8")
    table = adata.uns["validation"]["table"]
    assert f"{table['estimate'].iloc[0]:.2f}" in page
    assert "Not drawn" not in page
    assert "has not been validated" not in page
    assert "have changed" not in page
    for words in SECTIONS[name]:
        assert words in page


@pytest.mark.parametrize(
    "released",
    [HERE / "0.2.1" / f"{name}.h5ad.xz" for name in ("survival", "wavelet", "steps")],
    indirect=True,
)
def test_the_signature_scores_its_patients_as_it_did(released):
    _, path = released
    adata = anndata.read_h5ad(path)
    scores = adata.uns["validation"]["scores"]
    signature = pf.get.signature(adata)
    then = scores[(scores["cohort"] == "apparent") & (scores["method"] == signature.method)]
    now = signature.predict(adata)[then["sample"].astype(str)]
    assert now.to_numpy() == pytest.approx(then["risk"].to_numpy(), abs=1e-4)
