"""The data of one design: log values and an outcome, in a canonical order."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from anndata import AnnData

from pancfs._utils.blocks import gather, row_blocks
from pancfs._utils.errors import InputError, some
from pancfs.data.design import Design
from pancfs.data.eligibility import Samples, eligible_samples
from pancfs.data.flow import Step
from pancfs.data.genes import gene_keys
from pancfs.data.leaks import outcome_features
from pancfs.data.normalization import Normalization, dense, log_values
from pancfs.data.outcomes import Outcome, Survival
from pancfs.data.record import Record
from pancfs.data.scaling import FEWEST_TO_RESCALE, observed_moments

#: The reason given for the genes that are no candidates, by where the candidates came from.
NO_CANDIDATES = {
    "mask": "outside the chosen genes",
    "measurable": "not measured in every external cohort",
    "assayable": "below the least expression, or not protein-coding",
}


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
    source_var
        ``adata.var``, which may hold the genes' other names.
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
    design: Design
    source_var: pd.DataFrame | None = None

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

    @property
    def var(self) -> pd.DataFrame:
        """The genes' rows of ``adata.var``."""
        return (
            pd.DataFrame(index=self.genes) if self.source_var is None else self.source_var.reindex(self.genes)
        )

    def blocks(self) -> Iterator[np.ndarray]:
        """``values``, a few samples at a time."""
        return (self.store[self.positions[block]] for block in row_blocks(len(self), len(self.genes)))

    def columns(self, columns: np.ndarray) -> np.ndarray:
        """A copy of ``values[:, columns]``."""
        return gather(self.store, self.positions, columns)

    def of_genes(self, genes: pd.Index) -> np.ndarray:
        return self.columns(self.genes.get_indexer(genes))

    @property
    def samples(self) -> Samples:
        return Samples(self.rows, self.patients, self.outcome, self.flow)

    def steps(self, axis: str) -> list[Step]:
        """The part of the ``flow`` that is about "samples" or about "genes"."""
        return [step for step in self.flow if step.axis == axis]

    def measurable(self, genes: np.ndarray) -> "Cohort":
        """The cohort with only the genes marked True, which other cohorts measure too."""
        if genes.all():
            return self
        step = Step("genes", NO_CANDIDATES["measurable"], int((~genes).sum()), int(genes.sum()))
        if not step.remaining:
            raise InputError(f"None of the {step.dropped:,} genes is left: all are {step.reason}.")
        design = replace(self.design, genes=tuple(self.genes[genes]))
        if design.gene_origin == "all":
            design = replace(design, gene_origin="measurable")
        store = self.store.compress(genes, axis=1)
        return replace(self, store=store, genes=self.genes[genes], flow=[*self.flow, step], design=design)

    @property
    def survival(self) -> Survival:
        if not isinstance(self.outcome, Survival):
            raise InputError("This analysis needs survival times, not class labels. Leave out groupby.")
        return self.outcome


def cohort_of(adata: AnnData, design: Design | None = None) -> Cohort:
    """The samples, genes and outcome that ``design`` describes. By default, survival on all of ``X``."""
    design = design or Design.resolve(adata)
    for kind, names in (("Gene", adata.var_names), ("Sample", adata.obs_names)):
        if names.has_duplicates:
            raise InputError(
                f"{kind} names must be unique, but these repeat: {some(names[names.duplicated()])}."
            )
    rows, patients, outcome, steps = eligible_samples(adata, design)
    columns = np.arange(adata.n_vars)
    if design.genes is not None:
        columns = columns[adata.var_names.isin(design.genes)]
    if len(columns) < adata.n_vars:
        reason = NO_CANDIDATES[design.gene_origin]
        steps.append(Step("genes", reason, adata.n_vars - len(columns), len(columns)))
    names = adata.var_names[columns]
    columns = columns[np.lexsort((names.to_numpy(str), gene_keys(names).to_numpy(str)))]

    if design.units == "beta":  # they are used as they are, so there is nothing to find out
        values, normalization = dense(adata, design.layer), Normalization("beta")
    else:
        values, normalization = log_values(adata, design.layer)
    values = gather(values, rows, columns)
    if isinstance(outcome, Survival):
        _refuse_outcome_features(adata, design, rows, outcome)
    design = replace(design, units=normalization.units)
    if design.batch_key is not None and align(values, adata.obs[design.batch_key].iloc[rows]):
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
        flow=[*Record.of(adata).steps, *steps],
        design=design,
        source_var=adata.var,
    )


def _refuse_outcome_features(adata: AnnData, design: Design, rows: np.ndarray, outcome: Survival) -> None:
    found = adata.var_names[outcome_features(dense(adata, design.layer), rows, outcome.time, outcome.event)]
    if design.genes is not None:
        found = found.intersection(design.genes)
    if len(found):
        raise InputError(
            f"{some(found)}, among the genes, hold the time or the event of {design.outcome_name}, and would "
            "predict themselves. pf.read(adata) leaves them out, as does a mask_var."
        )


def align(values: np.ndarray, batches: pd.Series) -> bool:
    """Give each gene one mean and deviation in every batch: the mean and geometric mean of their own.

    A batch too small to set a scale keeps its values. Returns whether any value was moved.
    """
    members = list(batches.groupby(batches.astype(str).to_numpy()).indices.values())
    members = [rows for rows in members if len(rows) >= FEWEST_TO_RESCALE]
    if len(members) < 2:
        return False
    means, sds = zip(*(observed_moments(values[rows]) for rows in members), strict=True)
    mean, sd = np.mean(means, axis=0), np.prod(sds, axis=0) ** (1 / len(sds))
    for rows, own_mean, own_sd in zip(members, means, sds, strict=True):
        scale = np.divide(sd, own_sd, out=np.zeros(len(sd)), where=own_sd > 0)
        values[rows] = (values[rows] - own_mean) * scale + mean
    return True
