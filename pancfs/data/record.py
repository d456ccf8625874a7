"""``uns["pancfs"]``: what was found out about the data as they were read, simulated or pooled."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Self

import numpy as np
import pandas as pd
from anndata import AnnData

from pancfs.data.endpoints import DAYS, UNNAMED, endpoint_of
from pancfs.data.flow import Step, flow_table

KEY = "pancfs"


@dataclass(frozen=True, eq=False)
class Record:
    """Each part is absent from an AnnData that pancfs did not make.

    Attributes
    ----------
    outcome
        The ``endpoint``, and the ``time`` and ``event`` columns and the ``unit`` that it was read from;
        its ``coding`` in words, ``notes`` on what was left out, and any ``event_value`` as a JSON list.
    source, id
        The recognised kind of file, and the clinical column that joined the tables.
    stated_units
        The units, if the user said what they are.
    measured_as, reference_genes
        For values that were normalised to reference genes: their first units, and those genes between commas.
    tissue, patient, batch_key
        The options of those names, where they were settled for these data.
    normalization
        After ``pp.normalize``: the original ``units`` and, for counts, the ``library``.
    simulated
        The seeds of a simulated cohort.
    """

    outcome: Mapping[str, str] = field(default_factory=dict)
    source: str | None = None
    id: str | None = None
    stated_units: str | None = None
    measured_as: str | None = None
    reference_genes: str | None = None
    tissue: str | None = None
    patient: str | None = None
    batch_key: str | None = None
    flow: pd.DataFrame | None = None
    normalization: Mapping[str, str | pd.DataFrame] | None = None
    simulated: Mapping[str, int] | None = None

    @classmethod
    def of(cls, adata: AnnData) -> Self:
        parts = adata.uns.get(KEY, {})
        return cls(**{name: parts[name] for name in cls.__annotations__ if name in parts})

    @property
    def steps(self) -> list[Step]:
        """The samples and genes that were left out."""
        return [] if self.flow is None else [Step(*row) for row in self.flow.itertuples(index=False)]

    def endpoint(self, obs: pd.DataFrame) -> str | None:
        """The endpoint of ``obs["time"]``, if pancfs put that column in days and it has not been replaced."""
        if not self.outcome or "time" not in obs:
            return None
        time, event = self.outcome["time"], self.outcome["event"]
        if time != "time" and time in obs and obs[time].dtype.kind in "fiu":
            days = pd.to_numeric(obs["time"].astype(object), errors="coerce").to_numpy(float)
            if (np.abs(obs[time].to_numpy(float) * DAYS[self.outcome["unit"]] - days) > 0.5).mean() > 0.5:
                return None
        by_names = next((name for name in map(endpoint_of, (time, event)) if name != UNNAMED), UNNAMED)
        return self.outcome.get("endpoint", by_names)


def note(adata: AnnData, **parts: object) -> None:
    """Add to the record. A part that is None is not noted."""
    known = {name: part for name, part in parts.items() if part is not None}
    adata.uns[KEY] = {**adata.uns.get(KEY, {}), **known}


def note_steps(adata: AnnData, *steps: Step) -> None:
    note(adata, flow=flow_table([*Record.of(adata).steps, *steps]))
