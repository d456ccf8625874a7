import anndata as ad
import numpy as np
import pandas as pd
import pytest

import pancfs as pf
from pancfs._utils.errors import InputError
from pancfs.data.outcomes import Classes


@pytest.fixture
def adata():
    columns = {
        "time": [100, 365, 200, 365, 400, 900, 50, np.nan],
        "event": [1, 1, 0, 0, 1, 0, 1, 1],
        "dfs_days": [50, 60, 70, 365, 80, 900, 50, 500],
        "dfs_event": [1, 1, 1, 0, 1, 0, 1, 1],
        "tissue": ["tumor"] * 6 + ["normal", "tumor"],
    }
    return ad.AnnData(obs=pd.DataFrame(columns, list("hgfedcba")))


def test_labels_leave_out_and_count_the_censored(adata, tmp_path):
    pf.pp.label_survival(adata)
    adata.write_h5ad(tmp_path / "a.h5ad")
    back = ad.read_h5ad(tmp_path / "a.h5ad")
    labels = back.obs["prognosis"].dropna()
    assert labels.to_dict() == {"h": "poor", "g": "poor", "e": "good", "d": "good", "c": "good"}
    assert Classes.of(labels).names[1] == "poor"
    assert back.uns["prognosis"]["counts"] == {"good": 3, "poor": 2, "censored": 1}
    assert back.uns["prognosis"]["flow"]["remaining"].tolist() == [7, 6, 5]


def test_another_endpoint(adata):
    made = pf.pp.label_survival(adata, time_key="dfs_days", event_key="dfs_event", key_added="dfs", copy=True)
    assert "".join(made.obs_names[made.obs["dfs"] == "poor"]) == "hgfd"
    assert "dfs" not in adata.obs


@pytest.mark.parametrize(
    ("options", "message"),
    [({"horizon": 1}, "in days"), ({"horizon": "1y"}, "above 0"), ({"key_added": "time"}, "overwrite")],
)
def test_bad_input_is_named(adata, options, message):
    with pytest.raises(InputError, match=message):
        pf.pp.label_survival(adata, **options)
