"""An AnnData unpacked for one analysis: log values and an outcome, in a canonical order."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from anndata import AnnData

from pancfs.core.eligibility import eligible_samples
from pancfs.core.errors import InputError, some
from pancfs.core.flow import Step, recorded_flow
from pancfs.core.genes import gene_keys
from pancfs.core.normalization import Normalization, log_values
from pancfs.core.outcomes import Outcome, Survival


@dataclass(frozen=True, eq=False)
class Cohort:
    """The samples that an analysis may use, sorted by name like the genes, so file order changes nothing.

    Attributes
    ----------
    values
        Samples × genes, float32, log2 scale. Missing values are NaN.
    obs
        The samples' rows of ``adata.obs``.
    rows
        The samples' positions in the AnnData.
    flow
        Every sample and gene left out so far, with the reason.
    """

    values: np.ndarray
    genes: pd.Index
    outcome: Outcome
    obs: pd.DataFrame
    patients: np.ndarray
    rows: np.ndarray
    normalization: Normalization
    flow: list[Step]

    def __len__(self) -> int:
        return len(self.values)

    def __getitem__(self, rows: np.ndarray) -> "Cohort":
        return replace(
            self,
            values=self.values[rows],
            outcome=self.outcome[rows],
            obs=self.obs.iloc[rows],
            patients=self.patients[rows],
            rows=self.rows[rows],
        )

    @property
    def survival(self) -> Survival:
        if not isinstance(self.outcome, Survival):
            raise InputError("This analysis needs survival times, not class labels. Leave out groupby.")
        return self.outcome


def unpack(
    adata: AnnData,
    *,
    groupby: str | None = None,
    reference: str | None = None,
    time_key: str = "time",
    event_key: str = "event",
    batch_key: str | None = None,
    layer: str | None = None,
    mask_var: Any = None,
) -> Cohort:
    """The cohort for class labels in ``obs[groupby]`` or, without it, for survival."""
    for kind, names in (("Gene", adata.var_names), ("Sample", adata.obs_names)):
        if names.has_duplicates:
            raise InputError(
                f"{kind} names must be unique, but these repeat: {some(names[names.duplicated()])}."
            )
    rows, patients, outcome, steps = eligible_samples(
        adata.obs,
        groupby=groupby,
        reference=reference,
        time_key=time_key,
        event_key=event_key,
        batch_key=batch_key,
    )
    columns = np.flatnonzero(gene_mask(adata, mask_var))
    if len(columns) < adata.n_vars:
        steps.append(Step("genes", "outside the chosen genes", adata.n_vars - len(columns), len(columns)))
    names = adata.var_names[columns]
    columns = columns[np.lexsort((names.to_numpy(str), gene_keys(names).to_numpy(str)))]
    values, normalization = log_values(adata, layer)
    return Cohort(
        values=np.ascontiguousarray(values[np.ix_(rows, columns)]),
        genes=adata.var_names[columns].rename("gene"),
        outcome=outcome,
        obs=adata.obs.iloc[rows],
        patients=patients,
        rows=rows,
        normalization=normalization,
        flow=[*recorded_flow(adata), *steps],
    )


def gene_mask(adata: AnnData, mask_var: Any) -> np.ndarray:
    """``mask_var`` (None, a boolean array, or the name of a boolean ``var`` column) as an array."""
    if mask_var is None:
        return np.ones(adata.n_vars, bool)
    if isinstance(mask_var, str) and mask_var not in adata.var:
        raise InputError(f"mask_var: there is no column {mask_var!r} in var.")
    mask = np.asarray(adata.var[mask_var] if isinstance(mask_var, str) else mask_var)
    if mask.dtype != bool or mask.shape != (adata.n_vars,):
        raise InputError(f"mask_var must hold True or False for each of the {adata.n_vars:,} genes.")
    if not mask.any():
        raise InputError(f"mask_var keeps none of the {adata.n_vars:,} genes.")
    return mask
