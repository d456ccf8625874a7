"""Time one call from Python. The arguments and the output are those of call.R."""

import sys
import time
import warnings
from pathlib import Path

import pancfs as pf

data, setup, code, keeps, n, p, longest = sys.argv[1:]
n, p = int(n), int(p)
warnings.simplefilter("ignore")


def load(name):
    import anndata

    return anndata.read_h5ad(f"{name}.h5ad")


def external():
    return {"other": load("other")}


def close():
    sys.modules["matplotlib.pyplot"].close("all")


x = load(data) if data else None
exec(setup)
times = []
while len(times) < 2 or (len(times) < 6 and sum(times[1:]) < 0.3):
    start = time.perf_counter()
    exec(code)
    times.append(time.perf_counter() - start)
    print("TIME", time.time(), times[-1], flush=True)
    if times[0] > float(longest):
        break
if keeps:
    x.write_h5ad(f"{keeps}.h5ad")
    Path(f"{keeps}.rds").unlink(missing_ok=True)
if keeps == "signed":
    pf.get.signature(x).save("signature.json", overwrite=True)
