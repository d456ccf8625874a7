import itertools

import pancfs as pf
from pancfs._utils import progress


def test_the_ranking_and_its_validation_share_one_time_left(monkeypatch, caplog, tmp_path):
    monkeypatch.setattr(progress, "monotonic", itertools.count(0, 60).__next__)
    adata = pf.datasets.simulate(20, 10, 100)
    settings = {"trials": 16, "epochs": 2, "hidden": (8,)}
    with caplog.at_level("INFO", "pancfs"):
        pf.select(adata, out=tmp_path / "out", groupby="tissue", method="selection_layer", **settings)
    shown = [line.split(",")[0] for line in caplog.messages if line.endswith("left.")]
    assert shown == [f"Trials: {done} of 192" for done in (8, 16, 24, *range(32, 192, 16))]
