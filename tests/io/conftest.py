import numpy as np
import pandas as pd
import pytest


@pytest.fixture
def values():
    """Log values, genes in rows."""
    samples = [f"TCGA-AB-{number:04d}-01A-11R-A000-07" for number in range(12)]
    genes = pd.Index(["TP53", "HLA-DRB1", "HLA.DRB1", "5S_rRNA", "time", "NA", "A1BG|1", "KRAS"], name="gene")
    return pd.DataFrame(np.random.default_rng(0).uniform(2, 12, (8, 12)).round(2), genes, samples)


@pytest.fixture
def patients(values):
    return pd.DataFrame(
        {
            "sample": values.columns,
            "os_days": np.arange(1, 13) * 120,
            "os_event": [1, 0, 1] * 4,
            "age": np.arange(12) + 50.5,
            "site": ["Zürich", "Köln, Süd"] * 6,
        }
    )
