"""The patient flow: every sample or gene that was left out, with the reason."""

from typing import Literal, NamedTuple

import pandas as pd
from anndata import AnnData


class Step(NamedTuple):
    """``dropped`` samples or genes went for ``reason``, and ``remaining`` stayed."""

    axis: Literal["samples", "genes"]
    reason: str
    dropped: int
    remaining: int


def flow_table(steps: list[Step]) -> pd.DataFrame:
    return pd.DataFrame(steps, columns=list(Step._fields))


def recorded_flow(adata: AnnData) -> list[Step]:
    """The steps taken while the data were read."""
    table = adata.uns.get("pancfs", {}).get("flow")
    return [] if table is None else [Step(*row) for row in table.itertuples(index=False)]


def record_flow(adata: AnnData, *steps: Step) -> None:
    adata.uns["pancfs"] = {**adata.uns.get("pancfs", {}), "flow": flow_table([*recorded_flow(adata), *steps])}
