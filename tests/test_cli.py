import json
import os
import resource
import signal
import subprocess
import sys

import anndata
import pandas as pd
import psutil
import pytest

import pancfs as pf
from pancfs import cli
from pancfs._utils.progress import log

RESULTS = {"report.html", "signature.json", "validation.tsv", "ranking.tsv", "scores.tsv", "results.h5ad"}
COMMAND = [sys.executable, "-m", "pancfs"]


def save(adata, folder):
    folder.mkdir()
    adata.to_df().T.astype(int).to_csv(folder / "expression.tsv", sep="\t", index_label="gene")
    clinical = adata.obs.rename(columns={"time": "os_days", "event": "os_event"})
    clinical.to_csv(folder / "clinical.tsv", sep="\t", index_label="sample")
    return [folder / "expression.tsv", "--clinical", folder / "clinical.tsv"]


@pytest.fixture
def files(small, tmp_path):
    return save(small, tmp_path / "first")


@pytest.fixture
def pancfs(monkeypatch, capsys):
    """The command line in this process, where TensorFlow is loaded already. Gives the exit and the output."""
    monkeypatch.setattr(signal, "signal", lambda *_: None)
    for name in ("handlers", "level", "propagate"):
        monkeypatch.setattr(log, name, getattr(log, name))

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["pancfs", *map(str, arguments)])
        with pytest.raises(SystemExit) as stop:
            cli.main()
        return stop.value.code, capsys.readouterr().out

    return run


def test_run_without_r_gives_the_same_signature_quietly_and_score_reads_it(
    files, fitted, other, pancfs, tmp_path
):
    new, _, outcomes = save(other, tmp_path / "second")
    out = tmp_path / "out"
    command = [*COMMAND, "run", *files, "--external", new, outcomes, "-o", out]
    done = subprocess.run(command, capture_output=True, text=True, env={**os.environ, "PANCFS_NO_R": "1"})
    assert done.returncode == 0, done.stderr
    assert "tensorflow" not in done.stderr.lower()
    assert "Not compared with lasso" in done.stderr
    assert {file.name for file in out.iterdir()} >= RESULTS
    expected = pf.get.signature(fitted)
    pd.testing.assert_series_equal(
        pf.Signature.load(out / "signature.json").coefficients, expected.coefficients
    )
    assert set(pd.read_csv(out / "validation.tsv", sep="\t")["cohort"]) == {"held-out", "second", "apparent"}
    assert pf.get.signature(anndata.read_h5ad(out / "results.h5ad")).genes == expected.genes

    assert pancfs("score", out / "signature.json", new, "-o", tmp_path / "new.tsv")[0] == 0
    scores = pd.read_csv(tmp_path / "new.tsv", sep="\t", index_col=0)
    assert scores["risk"].to_dict() == pytest.approx(expected.predict(other).to_dict(), abs=1e-6)
    assert "already exists" in pancfs("score", out / "signature.json", new, "-o", tmp_path / "new.tsv")[0]


def test_an_earlier_result_is_replaced_only_when_asked(files, pancfs, tmp_path):
    out = tmp_path / "out"
    out.mkdir()
    (out / "notes.txt").write_text("mine")
    (out / "deg.tsv").write_text("mine too")
    quick = ["run", *files, "-o", out, "--method", "univariate", "--baselines", "none", "--n-genes", "2"]
    assert pancfs(*quick, "--n-genes", "3")[0] == 0
    assert "earlier result" in pancfs(*quick)[0]
    assert len(json.loads((out / "signature.json").read_text())["genes"]) == 3
    assert pancfs(*quick, "--force")[0] == 0
    assert (out / "notes.txt").read_text() == "mine"
    assert (out / "deg.tsv").read_text() == "mine too"
    assert len(json.loads((out / "signature.json").read_text())["genes"]) == 2


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--method", "magic"], "no method 'magic'"),
        (["--set", "nonlinear=lots"], "nonlinear must be true or false"),
        (["--set", "out=1"], "Did you mean '--out'"),
        (["--n-genes", "few"], "n_genes must be"),
        (["--covariates", "shoe_size"], "no column 'shoe_size'"),
        (["--covariates", "os_days"], "outcome itself"),
        (["--time", "nothing"], "nothing"),
        (["--external", "only-one.tsv"], "takes two files"),
        (["--external", "absent.tsv", "absent.tsv"], "absent.tsv"),
        (["--baselines", "magic"], "no method 'magic'"),
        (["--jobs", "0"], "--jobs"),
    ],
)
def test_bad_input_is_an_error_that_leaves_nothing(files, pancfs, tmp_path, options, message):
    assert message in pancfs("run", *files, "-o", tmp_path / "out", *options)[0]
    assert [path.name for path in tmp_path.iterdir()] == ["first"]


def test_names_stay_text_in_spreadsheets(small, pancfs, tmp_path):
    small.var_names = ["=cmd()", "@SUM(1)", *small.var_names[2:]]
    small.obs = small.obs[["sex", "time", "event"]]  # nothing for the patient table to describe
    files = save(small, tmp_path / "first")
    assert (
        pancfs("select", *files, "--groupby", "Sex", "--method", "univariate", "-o", tmp_path / "out")[0] == 0
    )
    assert {"'=cmd()", "'@SUM(1)"} <= set(pd.read_csv(tmp_path / "out" / "ranking.tsv", sep="\t")["gene"])


@pytest.mark.tensorflow
def test_select_checks_the_top_genes_in_another_cohort(files, small, other, pancfs, tmp_path):
    new, _, outcomes = save(other, tmp_path / "second")
    options = [
        "--horizon",
        500,
        "--method",
        "selection_layer",
        "--trials",
        4,
        "--set",
        "epochs=30",
        "--set",
        "hidden=16",
    ]
    assert pancfs("select", *files, *options, "--external", new, outcomes, "-o", tmp_path / "out")[0] == 0
    ranking, scan = (
        pd.read_csv(tmp_path / "out" / name, sep="\t") for name in ("ranking.tsv", "km_scan.tsv")
    )
    assert set(scan["gene"]) == set(ranking["gene"][:10])
    assert "random genes" in (tmp_path / "out" / "report.html").read_text()


@pytest.mark.r
@pytest.mark.tensorflow
def test_methylation_keeps_the_signature_to_key_genes(files, small, pancfs, tmp_path):
    betas = pf.datasets.simulate_methylation(small, 1000)
    betas.to_df().T.to_csv(tmp_path / "betas.tsv", sep="\t", index_label="probe")
    betas.var[["gene", "feature"]].to_csv(tmp_path / "probes.tsv", sep="\t", index_label="probe")
    options = ["--methylation", tmp_path / "betas.tsv", "--annotation", tmp_path / "probes.tsv"]
    options += [
        "--method",
        "wavelet_cnn",
        "--set",
        "repeats=2",
        "--set",
        "horizon=500",
        "--baselines",
        "none",
    ]
    (tmp_path / "sets.gmt").write_text("\t".join(["planted", "", *small.var.query("planted").index]) + "\n")
    assert (
        pancfs("run", *files, *options, "--gene-sets", tmp_path / "sets.gmt", "-o", tmp_path / "out")[0] == 0
    )
    key_genes = set(pd.read_csv(tmp_path / "out" / "key_genes.tsv", sep="\t")["gene"])
    assert set(small.var.query("planted").index) <= key_genes <= set(small.var.query("true_dmp").index)
    assert set(pf.Signature.load(tmp_path / "out" / "signature.json").genes) <= key_genes


@pytest.mark.tensorflow
def test_the_papers_default_enrichment_does_not_end_a_run_on_unknown_gene_names(files, pancfs, tmp_path):
    options = ["--method", "wavelet_cnn", "--set", "repeats=2", "--set", "horizon=500", "--baselines", "none"]
    assert pancfs("run", *files, *options, "-o", tmp_path / "out")[0] == 0
    assert not (tmp_path / "out" / "enrich.tsv").exists()


def test_a_full_disk_leaves_no_result(files, tmp_path):
    def small_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (60_000, 60_000))

    command = [
        *COMMAND,
        "run",
        *files,
        "--method",
        "univariate",
        "--baselines",
        "none",
        "-o",
        tmp_path / "out",
    ]
    done = subprocess.run(command, capture_output=True, text=True, preexec_fn=small_disk)
    assert done.returncode == 1
    assert "Traceback" not in done.stderr
    assert "Error:" in done.stderr.splitlines()[-1]
    assert [path.name for path in tmp_path.iterdir()] == ["first"]


@pytest.mark.r
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupt_leaves_no_result_and_no_process(files, tmp_path, stop):
    command = [*COMMAND, "run", *files, "--method", "lasso", "-o", tmp_path / "out"]

    def heed_ctrl_c():  # a test runner in the background ignores it
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    with psutil.Popen(command, stderr=subprocess.PIPE, text=True, preexec_fn=heed_ctrl_c) as process:
        next(line for line in process.stderr if "Fitting" in line)
        children = process.children(recursive=True)
        process.send_signal(stop)
        assert "Traceback" not in process.stderr.read()
        assert process.wait() == 130
    assert children
    assert all(child.status() == psutil.STATUS_ZOMBIE for child in psutil.wait_procs(children, timeout=20)[1])
    assert [path.name for path in tmp_path.iterdir()] == ["first"]


def test_help_and_import_load_nothing_heavy():
    code = (
        "import sys, pancfs.cli; pancfs.cli.app(['--help'], standalone_mode=False);"
        "assert not {'tensorflow', 'rpy2', 'scanpy', 'pandas', 'numpy', 'joblib'} & set(sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


@pytest.mark.r
@pytest.mark.tensorflow
def test_doctor_finds_tensorflow_and_r(pancfs):
    code, out = pancfs("doctor")
    assert code == 0
    assert {line.split()[1] for line in out.splitlines() if line.startswith("ok")} >= {
        "TensorFlow",
        "R",
        "glmnet",
    }
