"""Against a loopback server whose files have the layout of Xena's GDC hub."""

import gzip
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import numpy as np
import pandas as pd
import pytest

import pancfs as pf
from pancfs.data.record import Record

SAMPLES = [f"TCGA-AA-000{number}-01A" for number in range(3)] + ["TCGA-3A-A9IJ-01A", "TCGA-3A-A9IJ-11A"]
COUNTS = np.array([[0, 1, 25, 3000, 7], [5, 6, 7, 8, 9], [1, 1, 1, 1, 1], [0] * 5, [123456, 2, 3, 4, 5]])
COUNTS_FILE = "/TCGA-PAAD.star_counts.tsv.gz"


def hub_files():
    ids = ["ENSG1.1", "ENSG2.5", "ENSG3.1", "ENSG3.1_PAR_Y", "ENSG4.1"]
    duct, other = "Infiltrating duct carcinoma, NOS", "Neuroendocrine carcinoma, NOS"
    tables = {
        "star_counts": pd.DataFrame(
            np.log2(COUNTS + 1), pd.Index(ids, name="Ensembl_ID"), SAMPLES
        ).reset_index(),
        "methylation450": pd.DataFrame(
            {"probe": ["cg1", "cg2", "cg3"], **{s: [0.1, 0.9, None] for s in SAMPLES}}
        ),
        "survival": pd.DataFrame({"sample": SAMPLES[1:], "OS.time": [10, 20, 30, 30], "OS": [1, 0, 1, 1]}),
        "clinical": pd.DataFrame(
            {
                "sample": SAMPLES,
                "primary_diagnosis.diagnoses": [duct, "Adenocarcinoma, NOS", duct, duct, other],
                "ajcc_pathologic_stage.diagnoses": [
                    "['Stage IIB', '']",
                    "['', 'Stage IA']",
                    *["Stage IIB"] * 3,
                ],
                "age_at_index.demographic": [50, 51, 52, 53, 53],
            }
        ),
    }
    files = {
        f"/TCGA-PAAD.{name}.tsv.gz": gzip.compress(table.to_csv(sep="\t", index=False).encode())
        for name, table in tables.items()
    }
    return files | {
        "/gencode.v36.annotation.gtf.gene.probemap": b"id\tgene\nENSG1.1\tA\nENSG2.5\tB\nENSG3.1\tB\n",
        "/HM450.hg38.manifest.gencode.v36.probeMap": b"#id\tgene\tchromStart\ncg1\tA,B\t5\ncg2\t.\t9\n",
    }


@pytest.fixture
def hub(tmp_path, monkeypatch):
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            server.asked.append(self.path)
            body = server.files.get(self.path, b"")
            self.send_response(200 if body else 404)
            self.send_header("Content-Length", str(len(body) + 50 * (self.path == server.cut)))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.files, server.asked, server.cut = hub_files(), [], None
        monkeypatch.setenv("PANCFS_XENA_HUB", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("PANCFS_CACHE", str(tmp_path))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def test_counts_symbols_outcomes_and_the_cache(hub):
    adata = pf.datasets.tcga("paad", all_histologies=True)
    expected = {"A": COUNTS[0], "B": COUNTS[1] + COUNTS[2], "ENSG4.1": COUNTS[4]}
    assert adata.to_df().to_dict("list") == {gene: counts.tolist() for gene, counts in expected.items()}
    assert adata.uns["pancfs"]["units"] == "counts"
    np.testing.assert_array_equal(adata.obs["time"], [np.nan, 10, 20, 30, 30])
    assert adata.obs["age"].tolist() == [50, 51, 52, 53, 53]
    assert adata.obs["stage"].tolist() == ["Stage IIB", "Stage IA", *["Stage IIB"] * 3]
    asked = len(hub.asked)
    pf.datasets.tcga("TCGA-PAAD", all_histologies=True)
    assert len(hub.asked) == asked == 4


def test_paad_keeps_accepted_tumours_and_normals(hub, tmp_path):
    with pytest.warns(pf.PancfsWarning, match="1 neuroendocrine"):
        pair = pf.datasets.tcga("PAAD", methylation=True)
    for adata in pair:
        assert adata.obs_names.tolist() == [*SAMPLES[:3], SAMPLES[4]]
        assert adata.obs["tissue"].tolist() == ["tumor"] * 3 + ["normal"]
        assert Record.of(adata).steps[-1][1:] == (
            "rejected by TCGA's pathology review (Raphael et al. 2017)",
            1,
            4,
        )
        adata.write_h5ad(tmp_path / "a.h5ad")
    assert pair[1].var["gene"].dropna().to_dict() == {"cg1": "A;B"}


@pytest.mark.parametrize("damage", ["connection", "gzip", "page"])
def test_a_broken_download_is_never_cached(hub, damage, tmp_path):
    whole = hub.files[COUNTS_FILE]
    hub.cut = COUNTS_FILE if damage == "connection" else None
    hub.files[COUNTS_FILE] = {"connection": whole, "gzip": whole[:-9], "page": b"<html>Log in</html>"}[damage]
    with pytest.raises(pf.PancfsError, match="nothing was kept"):
        pf.datasets.tcga("PAAD", all_histologies=True)
    assert len(list(tmp_path.iterdir())) == 2
    hub.cut, hub.files[COUNTS_FILE] = None, whole
    assert pf.datasets.tcga("PAAD", all_histologies=True).shape == (5, 3)


def test_unknown_projects(hub):
    with pytest.raises(pf.InputError, match="not the name of a TCGA project"):
        pf.datasets.tcga("pancreas")
    with pytest.raises(pf.PancfsError, match="404"):
        pf.datasets.tcga("ZZZZ")


def test_the_command_line_runs_a_project(hub, small, tmp_path):
    tumours = small[small.obs["tissue"] == "tumor"]
    names = [f"TCGA-AA-{number:04d}-01A" for number in range(tumours.n_obs)]
    obs = tumours.obs.set_axis(names)
    tables = {
        "star_counts": np.log2(tumours.to_df().set_axis(names).T.astype(float) + 1).rename_axis("Ensembl_ID"),
        "survival": pd.DataFrame({"OS.time": obs["time"], "OS": obs["event"]}).rename_axis("sample"),
        "clinical": obs[[]].assign(**{"primary_diagnosis.diagnoses": "duct carcinoma"}).rename_axis("sample"),
    }
    for name, table in tables.items():
        hub.files[f"/TCGA-PAAD.{name}.tsv.gz"] = gzip.compress(table.to_csv(sep="\t").encode())
    options = ["--tcga", "PAAD", "--method", "univariate", "--baselines", "none", "-o", tmp_path / "out"]
    done = subprocess.run([sys.executable, "-m", "pancfs", "run", *options], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    expected = pf.get.signature(pf.tl.signature(small, method="univariate", copy=True))
    found = pf.Signature.load(tmp_path / "out" / "signature.json")
    pd.testing.assert_series_equal(found.coefficients, expected.coefficients, rtol=1e-4)
