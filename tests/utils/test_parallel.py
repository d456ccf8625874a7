import itertools
import os
import signal
import subprocess
import sys
import threading
import time

import numpy as np
import pandas as pd
import psutil
import pytest
from distributed import Client, LocalCluster

import pancfs as pf
from pancfs._utils import progress
from pancfs._utils.parallel import spread

OPTIONS = {"baselines": ["univariate"], "calibration": False, "n_random": 4, "copy": True}
TRIALS = {"method": "selection_layer", "groupby": "sex", "trials": 20, "epochs": 3, "hidden": 8, "copy": True}
LOOPBACK = {
    "host": "127.0.0.1",
    "dashboard_address": "127.0.0.1:0",  # any free port: with None, a second cluster asks for the first one's
    "silence_logs": 50,
    "threads_per_worker": 1,
}


def results(adata, **where):
    validation = pf.tl.validate(adata, **OPTIONS, **where).uns["validation"]
    return validation["chosen"], validation["scores"], pf.get.ranking(pf.tl.select(adata, **TRIALS, **where))


def assert_same(found, expected):
    for ours, theirs in zip(found, expected, strict=True):
        pd.testing.assert_frame_equal(ours, theirs, rtol=1e-4, atol=1e-5)


@pytest.fixture(scope="module")
def alone(_small):
    return results(_small)


@pytest.fixture(scope="module")
def client():
    with LocalCluster(n_workers=2, **LOOPBACK) as cluster, Client(cluster) as client:
        yield client


def test_two_processes_give_the_same_result(small, alone):
    assert_same(results(small, n_jobs=2), alone)


def test_a_cluster_gives_the_same_result_though_a_worker_is_killed(small, alone, client):
    address, victim = next(iter(client.run(os.getpid).items()))

    def kill_once_busy():
        for _ in range(2000):
            if client.processing().get(address):
                return os.kill(victim, signal.SIGKILL)
            time.sleep(0.02)

    killer = threading.Thread(target=kill_once_busy)
    killer.start()
    found = results(small, client=client)
    killer.join()
    assert victim not in client.run(os.getpid).values()
    assert_same(found, alone)


def test_a_matrix_goes_to_the_cluster_once_for_all_stages(small, client, monkeypatch):
    sizes, scatter = [], client.scatter
    monkeypatch.setattr(client, "scatter", lambda data, **k: sizes.append(len(data[0])) or scatter(data, **k))
    with pf.workers(client=client):
        pf.tl.signature(small, method="univariate", n_resamples=2)
        pf.tl.validate(small, baselines=[], n_permutations=1)
    assert len(sizes) > 2  # the stages differ in what else they share
    assert sizes.count(110 * 200 * 4) == 1


def test_the_command_line_takes_a_scheduler(small, client, tmp_path):
    small.write_h5ad(tmp_path / "small.h5ad")
    command = "-m pancfs run small.h5ad --method univariate --baselines none -o there --scheduler"
    counted = lambda dask_worker: dask_worker.state.executed_count  # noqa: E731
    before = sum(client.run(counted).values())
    subprocess.run([sys.executable, *command.split(), client.scheduler.address], cwd=tmp_path, check=True)
    assert sum(client.run(counted).values()) - before == 5 + 50 + 100  # inner folds, folds, random genes
    pf.run(tmp_path / "small.h5ad", method="univariate", baselines=[], out=tmp_path / "here")
    here, there = (pd.read_table(tmp_path / name / "scores.tsv") for name in ("here", "there"))
    pd.testing.assert_frame_equal(here, there)


def test_a_killed_process_is_replaced_but_not_for_ever(tmp_path):
    def square(marker, number):
        if number == 3 and not (marker and marker.exists()):
            if marker:
                marker.touch()
            os.kill(os.getpid(), signal.SIGKILL)
        return number**2

    with pf.workers(2):
        assert spread(square, tmp_path / "killed", range(6), "") == [0, 1, 4, 9, 16, 25]
        assert (tmp_path / "killed").exists()
        with pytest.raises(pf.PancfsError, match="fewer jobs"):
            spread(square, None, range(6), "")


def test_a_cluster_that_loses_every_worker_ends_with_an_error():
    with LocalCluster(n_workers=1, **LOOPBACK) as cluster, Client(cluster) as client:
        [worker] = client.run(os.getpid).values()
        with pf.workers(client=client), pytest.raises(pf.PancfsError, match="lost all the workers"):
            spread(os.kill, worker, [signal.SIGKILL], "")


def test_a_log_file_gets_the_time_left(monkeypatch, caplog):
    monkeypatch.setattr(progress, "monotonic", itertools.count(0, 20).__next__)
    with caplog.at_level("INFO", "pancfs"):
        assert spread(pow, 2, range(5), "Folds") == (2 ** np.arange(5)).tolist()
    assert caplog.messages == ["Folds: 2 of 5, about 0:01:00 left.", "Folds: 4 of 5, about 0:00:20 left."]


@pytest.mark.r
def test_r_runs_on_a_clusters_workers(small, client):
    options = {"method": "lasso", "groupby": "sex", "mask_var": small.var["planted"], "copy": True}
    here, there = (pf.get.validation(pf.tl.validate(small, **options, client=it)) for it in (None, client))
    pd.testing.assert_frame_equal(here, there)


def test_a_killed_run_resumes_and_a_changed_one_does_not(small, alone, tmp_path):
    small.write_h5ad(tmp_path / "small.h5ad")
    folder = tmp_path / "tasks"
    small = pf.read(tmp_path / "small.h5ad")
    code = f"import pancfs as pf; pf.tl.validate(pf.read('small.h5ad'), checkpoint='tasks', **{OPTIONS})"
    with subprocess.Popen([sys.executable, "-c", code], cwd=tmp_path) as process:
        while process.poll() is None and len(list(folder.glob("*.task"))) < 3:
            time.sleep(0.002)
        process.kill()
    kept = {file: file.stat().st_mtime_ns for file in folder.glob("*.task")}
    assert 3 <= len(kept) < 24
    validation = pf.tl.validate(small, checkpoint=folder, **OPTIONS).uns["validation"]
    assert_same([validation["chosen"], validation["scores"]], alone[:2])
    assert len(list(folder.glob("*.task"))) == 104  # 2 methods × 50 folds and 4 random sets: none twice
    assert all(file.stat().st_mtime_ns == written for file, written in kept.items())
    small.obs["time"] += 1
    pf.tl.validate(small, checkpoint=folder, **OPTIONS)
    assert len(list(folder.glob("*.task"))) == 2 * 104


def test_a_checkpoint_is_keyed_by_data_and_task(tmp_path):
    with pf.workers(checkpoint=tmp_path):
        assert spread(pow, 2, [1, 2], "") == [2, 4]
        assert spread(pow, 2, [3, 2], "") == [8, 4]
        assert spread(pow, 3, [3, 2], "") == [27, 9]
    assert len(list(tmp_path.iterdir())) == 5


@pytest.mark.parametrize(
    "damage",
    [lambda data: b"", lambda data: data[:-9], lambda data: data[:400] + bytes([data[400] ^ 1]) + data[401:]],
)
def test_a_damaged_checkpoint_is_redone(tmp_path, damage):
    values = np.random.default_rng(0).random(500)
    with pf.workers(checkpoint=tmp_path):
        spread(np.multiply, values, [2, 3], "")
        file = next(tmp_path.iterdir())
        whole = file.read_bytes()
        file.write_bytes(damage(whole))
        np.testing.assert_array_equal(spread(np.multiply, values, [2, 3], ""), [2 * values, 3 * values])
    assert file.read_bytes() == whole


@pytest.mark.parametrize("with_r", [False, pytest.param(True, marks=pytest.mark.r)])
def test_workers_and_their_r_end_when_the_parent_is_killed(tmp_path, with_r):
    code = f"""if True:
        import pathlib, time, pancfs, pancfs.r
        from pancfs._utils.parallel import spread
        def task(_, name):
            if {with_r}:
                pancfs.r.require()
            pathlib.Path(name).touch()
            time.sleep(600)
        with pancfs.workers(2):
            spread(task, None, ["a.busy", "b.busy"], "")
    """

    def running(processes):
        return [process for process in psutil.wait_procs(processes, 0.1)[1] if process.status() != "zombie"]

    with psutil.Popen([sys.executable, "-c", code], cwd=tmp_path) as parent:
        while parent.poll() is None and len(list(tmp_path.glob("*.busy"))) < 2:
            time.sleep(0.05)
        left = parent.children(recursive=True)
        parent.kill()
        assert len(left) >= (4 if with_r else 2)
        for _ in range(300):
            left = running(left)
    for process in left:
        process.kill()
    assert not left
