import os
import signal
import subprocess
import sys
import textwrap
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import psutil
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

from pancfs import r
from pancfs._utils.errors import RError, RUnavailableError
from pancfs.r import process


def r_process():
    r.call("list")
    return psutil.Process(process._child.process.pid)


def gone(child):
    for _ in range(200):
        try:
            if child.status() == psutil.STATUS_ZOMBIE:
                return True
        except psutil.NoSuchProcess:
            return True
        time.sleep(0.05)
    return False


def script(folder, code, **options):
    (folder / "script.py").write_text(textwrap.dedent(code))
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return subprocess.Popen([sys.executable, "script.py"], cwd=folder, text=True, **pipes, **options)


@pytest.mark.r
@given(
    numbers=arrays.arrays(np.float32, arrays.array_shapes(max_dims=2)),
    text=st.lists(st.text(st.characters(codec="utf-8", exclude_characters="\0")) | st.none(), min_size=1),
)
def test_values_come_back_unchanged(numbers, text):
    names = ["NA", "HLA-DRB1", 'system("x")', *text]
    back = r.call("list", a=numbers, b=numbers.T, c=numbers > 0, d=[1, -2], g="one", e=names, f=None)
    np.testing.assert_array_equal(back["a"], numbers.astype(float), strict=True)
    np.testing.assert_array_equal(back["b"], numbers.T.astype(float), strict=True)
    np.testing.assert_array_equal(back["c"], numbers > 0, strict=True)
    assert (back["d"].tolist(), back["e"].tolist(), back["f"]) == ([1, -2], names, None)
    assert back["g"].tolist() == ["one"]


@pytest.mark.r
def test_r_sees_a_matrix_as_python_does():
    x = np.array([[1.0, 2], [2, 1], [3, 9]])
    np.testing.assert_allclose(r.call("cov.wt", x=x)["center"], x.mean(axis=0))


@pytest.mark.r
def test_errors_and_warnings_are_returned_and_nothing_is_printed(capfd):
    r.stop()
    child = r_process()
    with pytest.raises(RError, match="no such gene"):
        r.call("stop", text="no such gene")
    assert r.call("cat", text="chatter " * 10_000) == {"warnings": []}
    assert r.call("cat", text="x", fill=-1) == {"warnings": ["non-positive 'fill' argument will be ignored"]}
    assert r_process() == child
    assert capfd.readouterr() == ("", "")


@pytest.mark.r
def test_threads_get_their_own_answers():
    with ThreadPoolExecutor(8) as pool:
        answers = pool.map(lambda i: r.call("list", x=np.full(20_000, i))["x"].mean(), range(40))
    assert list(answers) == list(range(40))


@pytest.mark.r
def test_after_a_crash_the_next_call_works():
    child, scratch = r_process(), process._child.scratch
    threading.Timer(0.2, child.send_signal, [signal.SIGSEGV]).start()
    with pytest.raises(RError, match="R crashed"):
        r.call("Sys.sleep", time=60)
    assert not scratch.exists()
    idle = r_process()
    idle.kill()
    assert gone(idle)
    time.sleep(0.1)
    assert r.call("list", x=2)["x"] == 2


@pytest.mark.r
@pytest.mark.parametrize("sent", [signal.SIGKILL, signal.SIGINT])
def test_r_ends_with_its_parent_in_mid_computation(tmp_path, sent):
    code = """
        import signal
        from pancfs import r
        signal.signal(signal.SIGINT, signal.default_int_handler)
        r.require()
        print(flush=True)
        r.call("source", file="busy.R")
    """
    (tmp_path / "busy.R").write_text('file.create("started"); repeat sqrt(2)')
    with script(tmp_path, code, env={**os.environ, "TMPDIR": str(tmp_path)}) as parent:
        parent.stdout.readline()
        (child,) = psutil.Process(parent.pid).children(recursive=True)
        while not (tmp_path / "started").exists() and parent.poll() is None:
            time.sleep(0.02)
        parent.send_signal(sent)
    assert gone(child)
    assert not list(tmp_path.glob("pancfs-r-*"))


@pytest.mark.r
def test_an_unguarded_embedded_script_with_a_daemonic_worker_and_a_profile(tmp_path):
    (tmp_path / ".Rprofile").write_text('file.create("profile was run"); quit()')
    (tmp_path / ".RData").write_text("not a workspace")
    code = """
        import multiprocessing, sys
        from pancfs import r
        sys.executable = "/usr/lib/R/bin/exec/R"
        def work():
            print(r.call("list", x=2)["x"][0], flush=True)
        print(r.call("list", x=1)["x"][0], flush=True)
        worker = multiprocessing.get_context("fork").Process(target=work, daemon=True)
        worker.start()
        worker.join()
        print(r.call("list", x=3)["x"][0], "rpy2" in sys.modules)
    """
    with script(tmp_path, code) as parent:
        assert parent.communicate()[0].split() == ["1", "2", "3", "False"]
    assert not (tmp_path / "profile was run").exists()


@pytest.mark.r
def test_versions_and_missing_packages(rscript):
    assert r.versions()["R"] == rscript("cat(format(getRversion()))")
    assert r.has("stats") and not r.has("stats", "absentPackage")
    with pytest.raises(
        RUnavailableError, match=r'Plotting needs the R package absentPackage.*"absentPackage"'
    ):
        r.require("stats", "absentPackage", purpose="Plotting")


def test_r_switched_off(monkeypatch):
    monkeypatch.setenv("PANCFS_NO_R", "1")
    assert not r.available() and not r.has("stats")
    assert r.versions()["R"] is None
    with pytest.raises(RUnavailableError, match="PANCFS_NO_R"):
        r.call("list")


@pytest.mark.r
def test_no_r_and_a_broken_rpy2_name_the_fix(monkeypatch, tmp_path):
    r.stop()
    with monkeypatch.context() as patch:
        patch.setenv("PATH", str(tmp_path))
        patch.delenv("R_HOME", raising=False)
        with pytest.raises(RUnavailableError, match=r"LASSO needs R\. R is not on the PATH"):
            r.require(purpose="LASSO")
    (tmp_path / "rpy2.py").write_text("raise ImportError('undefined symbol')")
    with monkeypatch.context() as patch:
        patch.syspath_prepend(tmp_path)
        with pytest.raises(RUnavailableError, match=r"undefined symbol.*pip install"):
            r.require()
    r.stop()
    assert r.available()


@pytest.mark.r
def test_r_outlives_thousands_of_arrays():
    child, given = r_process(), {f"a{number}": [number] for number in range(100)}
    for _ in range(60):
        assert r.call("list", **given)["a99"] == [99]
    assert r_process() == child
