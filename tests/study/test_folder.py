import lzma
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import anndata
import pandas as pd
import pytest

import pancfs as pf
from pancfs._utils.files import to_tsv
from pancfs.study.folder import check_folder, write_folder
from pancfs.study.manifest import MANIFEST, files_in, own_files


@pytest.fixture(autouse=True)
def _quick_report(monkeypatch):
    def report(adata, path, **_):
        path.write_text("report")
        (path.parent / "figures").mkdir()
        (path.parent / "figures" / f"{adata.uns['label']}.svg").write_text("figure")

    monkeypatch.setattr(pf, "report", report)


def write(out, label, *names, overwrite=False):
    tables = {name: pd.DataFrame({"run": [label]}) for name in ("ranking", *names)}
    write_folder(out, anndata.AnnData(uns={"label": label}), tables, overwrite=overwrite)


def contents(out):
    names = [name for name in files_in(out) if not name.startswith(("new-results-", ".pancfs-lock"))]
    return {name: (out / name).read_bytes() for name in names}


@pytest.fixture
def out(tmp_path):
    write(tmp_path / "out", "old", "cox", "enrich")
    return tmp_path / "out"


def test_only_unchanged_files_of_pancfs_are_replaced(out):
    mine = ["deg.tsv", "figures/mine.svg", "cox.tsv"]
    for name in mine:
        (out / name).write_text("mine")
    write(out, "new", overwrite=True)
    assert set(contents(out)) == {
        *mine,
        MANIFEST,
        "report.html",
        "results.h5ad",
        "ranking.tsv",
        "figures/new.svg",
    }
    assert {(out / name).read_text() for name in mine} == {"mine"}


@pytest.mark.parametrize("name", ["report.html", "deg.tsv"])
def test_a_name_known_to_be_needed_is_refused_before_the_work(out, name):
    (out / name).write_text("mine")
    with pytest.raises(pf.InputError, match=name):
        check_folder(out, overwrite=True, names=["deg.tsv"])


@pytest.mark.parametrize("name", ["cox", "deg"])
def test_a_clash_found_afterwards_loses_nothing(out, name):
    (out / f"{name}.tsv").write_text("mine")
    before = contents(out)
    with pytest.raises(pf.InputError, match=f"{name}.tsv") as error:
        write(out, "new", name, overwrite=True)
    [kept] = out.glob("new-results-*")
    assert str(kept) in str(error.value)
    assert (kept / f"{name}.tsv").read_text() == "run\nnew\n"
    assert contents(out) == before


@pytest.mark.parametrize("failing", range(12))  # seven files leave and five come
def test_a_failed_replace_rolls_back(out, monkeypatch, failing):
    before, rename, calls = contents(out), Path.rename, iter(range(99))

    def fail_once(source, target):
        if next(calls) == failing:
            raise PermissionError("open in another program")
        return rename(source, target)

    monkeypatch.setattr(Path, "rename", fail_once)
    with pytest.raises(pf.PancfsError, match="another program"):
        write(out, "new", overwrite=True)
    assert contents(out) == before
    assert len(own_files(next(out.glob("new-results-*")))) == 5


@pytest.mark.parametrize("exists", [False, True])
def test_of_two_runs_into_one_folder_one_succeeds(tmp_path, monkeypatch, exists):
    out, together, report = tmp_path / "out", threading.Barrier(2), pf.report
    if exists:
        out.mkdir()
    monkeypatch.setattr(pf, "report", lambda *given, **named: (report(*given, **named), together.wait(60)))
    with ThreadPoolExecutor(2) as pool:
        runs = {label: pool.submit(write, out, label) for label in "ab"}
    [winner] = [label for label, run in runs.items() if run.exception() is None]
    assert sum("earlier result" in str(run.exception()) for run in runs.values()) == 1
    assert (out / "ranking.tsv").read_text() == f"run\n{winner}\n"
    assert set(own_files(out)) == set(contents(out))


def test_a_killed_run_does_not_block_the_folder(out):
    code = (
        "import locket; lock = locket.lock_file('.pancfs-lock'); lock.acquire(); print(flush=True); input()"
    )
    with subprocess.Popen(
        [sys.executable, "-c", code], cwd=out, stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as holder:
        holder.stdout.readline()
        holder.kill()
    write(out, "new", overwrite=True)
    assert (out / "ranking.tsv").read_text() == "run\nnew\n"


def test_a_folder_without_a_manifest_is_told_from_its_results(tmp_path):
    released = Path(__file__).parents[1] / "released" / "0.2.1" / "survival.h5ad.xz"
    (tmp_path / "results.h5ad").write_bytes(lzma.decompress(released.read_bytes()))
    uns = anndata.read_h5ad(tmp_path / "results.h5ad").uns
    (tmp_path / "ranking.tsv").write_text(to_tsv(uns["ranking"]["table"]))
    (tmp_path / "signature.json").write_text(uns["signature"]["json"])
    (tmp_path / "validation.tsv").write_text(to_tsv(uns["validation"]["table"][1:], index=False))
    (tmp_path / "deg.tsv").write_text("gene\tlog2fc\n")
    with pytest.raises(pf.InputError, match="earlier result"):
        check_folder(tmp_path, overwrite=False)
    write(tmp_path, "new", overwrite=True)
    assert set(contents(tmp_path)) - set(own_files(tmp_path)) == {"validation.tsv", "deg.tsv"}
