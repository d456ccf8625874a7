import runpy
from pathlib import Path

import pancfs as pf

ROOT = Path(__file__).parents[1]


def test_the_speed_table_calls_every_public_function():
    cases = runpy.run_path(ROOT / "benchmarks/functions/cases.py")
    calls = " ".join(case.python for case in cases["CASES"] + cases["UNSIZED"])
    names = ["read", "report", "run", "select", "demo", "doctor", "workers", "Recipe", "Signature.load"]
    names += [f"{part}.{it}" for part in ("pp", "tl", "pl", "datasets") for it in getattr(pf, part).__all__]
    names += [
        f"get.{name}"
        for name, member in vars(pf.get).items()
        if getattr(member, "__module__", "") == "pancfs.get" and name[0] != "_"
    ]
    assert len(names) > 60
    assert [name for name in names if f"pf.{name}(" not in calls] == []
