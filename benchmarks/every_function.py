"""Time every public function from Python, R and the shell, cold and warm, beside its peers.

Each cell is a new process, on simulated cohorts. Finished cells stay in FOLDER, so a run can be taken up
again; --only times the matching rows and peers afresh. Prints the tables of docs/speed.md.
"""

import argparse
import json
import os
import re
import shlex
import signal
import statistics
import subprocess
import sys
import time
from pathlib import Path

from functions.cases import CASES, UNSIZED
from functions.peers import PEERS
from functions.table import markdown

HERE = Path(__file__).parent.absolute()
SIZES = {12: 11_000, 178: 20_000, 1780: 20_000}
LONGEST_REPEATED = 25  # seconds
LONGEST, LONGEST_PEER = 400, 60  # a process is stopped then


class Bench:
    """The files of one cohort size, and its finished cells."""

    def __init__(self, root, n):
        self.n, self.p, self.folder = n, SIZES[n], root / str(n)
        if not self.folder.exists():
            subprocess.run(
                [sys.executable, "-m", "functions.inputs", self.folder, str(n), str(self.p)], check=True
            )
        self.file = self.folder / "cells.json"
        self.cells = json.loads(self.file.read_text()) if self.file.exists() else {}

    def fill(self, name, interface, afresh, measure, *arguments):
        if afresh or interface not in self.cells.get(name, {}):
            cell = self.cells.setdefault(name, {})[interface] = measure(*arguments)
            self.file.write_text(json.dumps(self.cells, indent=1))
            print(self.n, name, interface, cell, file=sys.stderr)

    def call(self, language, data, code, keeps="", setup="", limit=LONGEST):
        """``cold`` runs from the start of the process to the end of the first call."""
        if language == "r":
            self.convert(data, "other", "probes")
        runner = (
            ["Rscript", HERE / "functions/call.R"]
            if language == "r"
            else [sys.executable, HERE / "functions/call.py"]
        )
        longest = 5 if limit == LONGEST_PEER else LONGEST_REPEATED
        start = time.time()
        output, failure = self.run([*runner, data, setup, code, keeps, self.n, self.p, longest], limit)
        calls = [
            tuple(map(float, line.split()[1:])) for line in output.splitlines() if line.startswith("TIME")
        ]
        if not calls:
            return failure
        warm = statistics.median(took for _, took in calls[1:]) if calls[1:] else None
        return {"cold": calls[0][0] - start, "first": calls[0][1], "warm": warm}

    def shell(self, arguments):
        start = time.time()
        _, failure = self.run([Path(sys.executable).with_name("pancfs"), *shlex.split(arguments)], LONGEST)
        return failure or {"cold": time.time() - start}

    def peer(self, peer):
        cell = self.call(peer.language, peer.data, peer.call, setup=peer.setup, limit=LONGEST_PEER)
        if "cold" not in cell:
            return cell
        return {"warm": (cell["warm"] or cell["first"]) * eval(peer.scale, {"p": self.p})}

    def convert(self, *names):
        """R users hold their cohorts in memory, as Python users do."""
        for name in names:
            if (self.folder / f"{name}.h5ad").exists() and not (self.folder / f"{name}.rds").exists():
                code = f"saveRDS(pancfs::pf_read('{name}.h5ad'), '{name}.rds', compress = FALSE)"
                self.run(["Rscript", "-e", code], LONGEST)

    def run(self, command, limit):
        """The output, and what went wrong if anything did."""
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        with subprocess.Popen(
            list(map(str, command)), cwd=self.folder, start_new_session=True, **pipes
        ) as process:
            try:
                output, errors = process.communicate(timeout=limit)
            except subprocess.TimeoutExpired:
                os.killpg(process.pid, signal.SIGKILL)
                return process.communicate()[0], {"over": limit}
        return output, {"error": errors.strip()[-300:]} if process.returncode else None


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--only", help="a regular expression for the rows")
    parser.add_argument("--sizes", nargs="+", type=int, choices=SIZES, default=list(SIZES))
    interfaces = ["python", "r", "shell", "peer"]
    parser.add_argument("--interfaces", nargs="*", choices=interfaces, default=interfaces)
    options = parser.parse_args()
    root = options.folder.absolute()
    (library := root / "library").mkdir(parents=True, exist_ok=True)
    subprocess.run(["R", "CMD", "INSTALL", "-l", library, HERE.parent / "r"], check=True, capture_output=True)
    os.environ.update(
        RETICULATE_PYTHON=sys.executable, R_LIBS=str(library), PYTHONPATH=str(HERE), MPLBACKEND="agg"
    )

    benches, afresh = [Bench(root, n) for n in options.sizes], bool(options.only)
    for bench in benches:
        timed = set()
        for case in CASES + UNSIZED * (bench.n == 178):
            if afresh and not re.search(options.only, case.name):
                continue
            for interface in options.interfaces:
                if interface == "peer":
                    for name in {name.removeprefix("10 × ") for name in case.peers} - timed:
                        bench.fill(name, "peer", afresh, bench.peer, PEERS[name])
                        timed.add(name)
                elif interface == "shell" and case.shell:
                    bench.fill(case.name, interface, afresh, bench.shell, case.shell)
                elif code := getattr(case, interface):
                    bench.fill(
                        case.name, interface, afresh, bench.call, interface, case.data, code, case.keeps
                    )
    for bench in benches:
        print(f"\n### {bench.n:,} × {bench.p:,}\n\n{markdown(CASES + UNSIZED, bench.cells)}")


if __name__ == "__main__":
    main()
