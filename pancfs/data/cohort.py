"""An AnnData unpacked for one analysis: log values and an outcome, in a canonical order."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from anndata import AnnData

from pancfs._utils.blocks import gather, row_blocks
from pancfs._utils.errors import InputError, some
from pancfs.data.eligibility import eligible_samples
from pancfs.data.flow import Step, recorded_flow
from pancfs.data.genes import gene_keys
from pancfs.data.normalization import Normalization, log_values
from pancfs.data.outcomes import Outcome, Survival
from pancfs.data.scaling import FEWEST_TO_RESCALE, observed_moments

#: The reason given for the genes outside ``mask_var``.
MASKED = "outside the chosen genes"


@dataclass(frozen=True, eq=False)
class Cohort:
    """The samples that an analysis may use, sorted by name like the genes, so file order changes nothing.

    Attributes
    ----------
    store, positions
        A matrix that a cohort shares with its folds, and the rows of it that are this one's. Read them
        through ``values``, ``blocks`` and ``columns``, which give these samples alone.
    obs
        The samples' rows of ``adata.obs``.
    rows
        The samples' positions in the AnnData.
    flow
        Every sample and gene left out so far, with the reason.
    """

    store: np.ndarray
    positions: np.ndarray
    genes: pd.Index
    outcome: Outcome
    obs: pd.DataFrame
    patients: np.ndarray
    rows: np.ndarray
    normalization: Normalization
    flow: list[Step]

    def __len__(self) -> int:
        return len(self.positions)

    def __getitem__(self, rows: np.ndarray) -> "Cohort":
        return replace(
            self,
            positions=self.positions[rows],
            outcome=self.outcome[rows],
            obs=self.obs.iloc[rows],
            patients=self.patients[rows],
            rows=self.rows[rows],
        )

    @property
    def values(self) -> np.ndarray:
        """Samples × genes, float32, log2 scale, with NaN for a missing value. A fold's are a new copy."""
        whole = np.array_equal(self.positions, np.arange(len(self.store)))
        return self.store if whole else self.store[self.positions]

    def blocks(self) -> Iterator[np.ndarray]:
        """``values``, a few samples at a time."""
        return (self.store[self.positions[block]] for block in row_blocks(len(self), len(self.genes)))

    def columns(self, columns: np.ndarray) -> np.ndarray:
        """A copy of ``values[:, columns]``."""
        return gather(self.store, self.positions, columns)

    def of_genes(self, genes: pd.Index) -> np.ndarray:
        return self.columns(self.genes.get_indexer(genes))

    def keeping(self, genes: np.ndarray, reason: str) -> "Cohort":
        """The cohort with only the genes marked True; the others go for ``reason``."""
        if genes.all():
            return self
        step = Step("genes", reason, int((~genes).sum()), int(genes.sum()))
        if not step.remaining:
            raise InputError(f"None of the {step.dropped:,} genes is left: all are {reason}.")
        store = self.store.compress(genes, axis=1)
        return replace(self, store=store, genes=self.genes[genes], flow=[*self.flow, step])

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
    """The cohort for class labels in ``obs[groupby]`` or, without it, for survival.

    With ``batch_key``, each cohort named there has its own scaling and its own baseline hazard.
    """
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
        steps.append(Step("genes", MASKED, adata.n_vars - len(columns), len(columns)))
    names = adata.var_names[columns]
    columns = columns[np.lexsort((names.to_numpy(str), gene_keys(names).to_numpy(str)))]
    values, normalization = log_values(adata, layer)
    values = gather(values, rows, columns)
    if batch_key is not None and isinstance(outcome, Survival):
        _align(values, outcome.strata, adata.obs[batch_key].iloc[rows])
        normalization = Normalization("log", pooled=True)
    return Cohort(
        store=values,
        positions=np.arange(len(values)),
        genes=adata.var_names[columns].rename("gene"),
        outcome=outcome,
        obs=adata.obs.iloc[rows],
        patients=patients,
        rows=rows,
        normalization=normalization,
        flow=[*recorded_flow(adata), *steps],
    )


def _align(values: np.ndarray, strata: np.ndarray, names: pd.Series) -> None:
    """Give each gene one mean and deviation in every cohort: the mean and geometric mean of their own."""
    members = [np.flatnonzero(strata == code) for code in np.unique(strata)]
    if small := [f"{names.iloc[rows[0]]} ({len(rows)})" for rows in members if len(rows) < FEWEST_TO_RESCALE]:
        raise InputError(f"Scaling by cohort needs {FEWEST_TO_RESCALE} patients in each: {some(small)}.")
    means, sds = zip(*(observed_moments(values[rows]) for rows in members), strict=True)
    mean, sd = np.mean(means, axis=0), np.prod(sds, axis=0) ** (1 / len(sds))
    for rows, own_mean, own_sd in zip(members, means, sds, strict=True):
        scale = np.divide(sd, own_sd, out=np.zeros(len(sd)), where=own_sd > 0)
        values[rows] = (values[rows] - own_mean) * scale + mean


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
