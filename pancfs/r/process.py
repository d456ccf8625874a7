"""The child process as its parent sees it: starting it, calling it and ending it."""

import atexit
import os
import pickle
import re
import shutil
import subprocess
import sys
import tempfile
import threading
from contextlib import suppress
from importlib.util import find_spec
from io import BufferedReader, BufferedWriter
from pathlib import Path
from typing import Any, cast

from pancfs._utils.errors import RError, RUnavailableError
from pancfs.r.wire import pack, unpack

#: An R function's named list: arrays, None for NULL, and further named lists.
Reply = dict[str, Any]

_INSTALL_RPY2 = 'pip install --no-cache-dir "rpy2>=3.5.17,<3.6"'
_WINDOWS = os.name == "nt"
#: On Windows, the child gets a hidden console of its own: no window opens, and Ctrl-C does not reach it.
_NO_WINDOW = getattr(subprocess, "CREATE_NO_WINDOW", 0)


def _find_r() -> str | None:
    home = os.environ.get("R_HOME")
    return (home and shutil.which("R", path=Path(home, "bin"))) or shutil.which("R") or _newest_windows_r()


def _newest_windows_r() -> str | None:
    """R's installer for Windows leaves the PATH alone. It installs for all users, or for one."""
    if not _WINDOWS:
        return None
    places = {"PROGRAMFILES": "R/R-*/bin/R.exe", "LOCALAPPDATA": "Programs/R/R-*/bin/R.exe"}
    found = [
        program
        for variable, pattern in places.items()
        if variable in os.environ
        for program in Path(os.environ[variable]).glob(pattern)
    ]
    return str(max(found, key=_version_of)) if found else None


def _version_of(program: Path) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", program.parents[1].name)]


def _find_python() -> str:
    """This environment's interpreter. In an embedded Python, ``sys.executable`` may be the host program."""
    if Path(sys.executable or "").name.lower().startswith("python"):
        return sys.executable
    name = "python.exe" if _WINDOWS else f"python3.{sys.version_info.minor}"
    places = [
        Path(prefix, part) for prefix in (sys.prefix, sys.base_prefix) for part in ("bin", "Scripts", "")
    ]
    return shutil.which(name, path=os.pathsep.join(map(str, places))) or name


def _obstacle() -> str | None:
    if os.environ.get("PANCFS_NO_R", "0") not in ("", "0"):
        return "R is switched off by the environment variable PANCFS_NO_R. Unset it."
    if _child is not None:
        return None
    if _find_r() is None:
        return (
            "R is not on the PATH. Install it (Debian and Ubuntu: apt install r-base r-base-dev; elsewhere: "
            f"https://www.r-project.org) or set R_HOME, then run: {_INSTALL_RPY2}"
        )
    if find_spec("rpy2") is None:
        return f"rpy2, the [r] extra of pancfs, is not installed. Run: {_INSTALL_RPY2}"
    return None


def _launch(r_program: str) -> tuple[list[str], dict[str, str]]:
    """The command that starts Python with R's libraries in reach, and the variables that it needs."""
    if not _WINDOWS:  # R CMD sets the library paths that R's own launcher would
        return [r_program, "CMD", _find_python()], {}
    # On Windows, R CMD hands the program to the shell unquoted, which fails on a path with a space.
    asked = subprocess.run([r_program, "RHOME"], input=b"", capture_output=True, creationflags=_NO_WINDOW)
    home = Path(os.fsdecode(asked.stdout).strip().rpartition("\n")[2])  # a warning may come first
    path = os.pathsep.join([str(home / "bin" / "x64"), os.environ.get("PATH", "")])
    return [_find_python()], {"R_HOME": str(home), "PATH": path}


class _Child:
    """One running R. Its temporary files and everything that it prints go to a folder of its own."""

    def __init__(self) -> None:
        self.scratch = Path(tempfile.mkdtemp(prefix="pancfs-r-"))
        command, variables = _launch(_find_r() or "R")
        environment = {
            **os.environ,
            **variables,
            "PYTHONPATH": os.pathsep.join(filter(None, map(str, sys.path))),
            "R_DEFAULT_PACKAGES": "NULL",  # rpy2 starts an Rscript of its own on import
            "R_PROFILE_USER": os.devnull,
            "LANGUAGE": "en",  # some of R's warnings are recognised by their text
            "TMPDIR": str(self.scratch),
        }
        if sys.platform != "darwin":  # load the R that was found, not the one that rpy2 was compiled against
            environment.setdefault("RPY2_CFFI_MODE", "ABI")
        with (self.scratch / "log").open("ab") as log:
            self.process = subprocess.Popen(
                [*command, "-P", Path(__file__).with_name("worker.py"), self.scratch],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
                env=environment,
                start_new_session=True,  # Ctrl-C is for the parent to handle
                creationflags=_NO_WINDOW,
            )
        self.requests = cast(BufferedWriter, self.process.stdin)
        self.replies = cast(BufferedReader, self.process.stdout)

    def greet(self) -> str:
        """Wait until R is ready; return its version."""
        while self.replies.read(1) not in (b"\0", b""):
            pass
        return self.ask("package_versions", {"names": "base"})["version"][0]

    def ask(self, function: str, arguments: dict[str, object]) -> Reply:
        try:
            packed = {name: pack(value) for name, value in arguments.items()}
            pickle.dump((function, packed), self.requests, protocol=5)
            del packed  # it may be large, and R may take long
            self.requests.flush()
            return cast(Reply, unpack(pickle.load(self.replies)))
        except (OSError, EOFError, pickle.UnpicklingError):
            raise RError(self._last_words()) from None

    def _last_words(self) -> str:
        with suppress(subprocess.TimeoutExpired):
            self.process.wait(2)
        if self.process.returncode == -9:
            return "it was killed, which most often means that memory ran out"
        with suppress(OSError):
            if lines := (self.scratch / "log").read_text(errors="replace").strip().splitlines():
                return f"exit status {self.process.returncode}, after printing: {lines[-1][:300]}"
        return f"exit status {self.process.returncode}"

    def close_pipes(self) -> None:
        """Without flushing: half a request is of no use."""
        self.requests.raw.close()
        self.replies.raw.close()

    def end(self) -> None:
        self.process.kill()
        self.process.wait()
        self.close_pipes()
        shutil.rmtree(self.scratch, ignore_errors=True)


_lock = threading.RLock()
_child: _Child | None = None
_failed_start: str | None = None
#: The versions of the R packages asked about so far; None for one that is not installed.
known_versions: dict[str, str | None] = {}


def problem() -> str | None:
    """Why R can't be used, with the fix, or None if it can. The first call starts R."""
    return _obstacle() or _failed_start or (None if known_versions else _start())


def _start() -> str | None:
    global _child, _failed_start
    with _lock:
        if _child is not None and _child.process.poll() is None:
            return None
        _end_child()
        _child = _Child()
        try:
            known_versions["base"] = _child.greet()
        except RError as error:
            _end_child()
            _failed_start = (
                f"rpy2 could not start R ({error}). Rebuild it for this R: {_INSTALL_RPY2} --force-reinstall"
            )
        except BaseException:
            _end_child()
            raise
        return _failed_start


def call(function: str, /, **arrays: object) -> Reply:
    """Call one of the R functions in ``r/``. Calls from several threads take turns.

    Parameters
    ----------
    function
        The function's name.
    arrays
        Its arguments: numbers, booleans and strings, arrays of them, or None for NULL. Shapes are kept.

    Returns
    -------
    The R function's named list as a dict of arrays, with R's warnings as a list under ``"warnings"``.
    """
    with _lock:
        if reason := problem() or _start():
            raise RUnavailableError(f"This step needs R. {reason}")
        assert _child is not None
        try:
            reply = _child.ask(function, arrays)
        except RError as error:
            _end_child()
            raise RError(f"R crashed in {function}: {error}. The next call starts a new R.") from None
        except BaseException:  # Ctrl-C: R is mid-call, and its reply would go to the next caller
            _end_child()
            raise
    if "error" in reply:
        raise RError(f"R stopped in {function}: {reply['error'][0]}")
    return {**reply, "warnings": list(reply["warnings"])}


def _end_child() -> None:
    global _child
    child, _child = _child, None
    if child is not None:
        child.end()


def stop() -> None:
    """End R, and forget what it had installed. The next call starts another in the current environment."""
    global _failed_start
    with _lock:
        _end_child()
        _failed_start = None
        known_versions.clear()


def _disown() -> None:
    """A forked copy of this process must neither share the pipes nor hold them open."""
    global _child, _lock
    if _child is not None:
        _child.close_pipes()
        _child.process.returncode = 0
    _child, _lock = None, threading.RLock()


atexit.register(_end_child)
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_disown)
