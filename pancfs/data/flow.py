"""The patient flow: every sample or gene that was left out, with the reason."""

from typing import Literal, NamedTuple

import pandas as pd


class Step(NamedTuple):
    """``dropped`` samples or genes went for ``reason``, and ``remaining`` stayed."""

    axis: Literal["samples", "genes"]
    reason: str
    dropped: int
    remaining: int


def flow_table(steps: list[Step]) -> pd.DataFrame:
    return pd.DataFrame(steps, columns=list(Step._fields))
