"""The design: what an analysis is of. It is settled once, here, and every result carries it."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from typing import Literal, Self, TypeAlias, TypedDict, Unpack

import numpy as np
import pandas as pd
from anndata import AnnData

from pancfs._utils.errors import InputError, some
from pancfs.data import assayable
from pancfs.data.endpoints import UNNAMED, Endpoint, full_name
from pancfs.data.events import EventValue, labels_of
from pancfs.data.follow_up import Request, find_endpoint, has_endpoint
from pancfs.data.outcome_checks import check_outcome
from pancfs.data.record import Record
from pancfs.data.units import Units

Mask: TypeAlias = str | Sequence[bool] | np.ndarray | pd.Series
GeneOrigin = Literal["all", "mask", "measurable", "assayable"]


class DataOptions(TypedDict, total=False):
    """The options that say which data an analysis is of.

    time_key
        The ``obs`` column of the follow-up time. By default ``time``, or else that of overall survival.
    event_key
        The ``obs`` column of the event. By default, the one that goes with the time.
    event_value
        The value, or values, of that column that mean that the event happened.
    time_unit
        "days", "weeks", "months" or "years", if the time column's name does not say.
    endpoint
        Such as "OS" or "PFS". It chooses the columns, or names the endpoint of those that are given.
    tissue
        The ``obs`` column that tells tumours from other samples; ``"column=label"`` to say which label is
        the tumour; or ``"all"`` if every sample is one.
    patient
        The ``obs`` column of the patients' IDs. By default ``patient``, or a usual name for it.
        ``"each"`` says that no two samples are of one patient.
    batch_key
        An ``obs`` column of cohorts or batches, each with its own scaling and baseline hazard.
        ``pp.combine`` sets it.
    layer
        Take the values from this layer instead of ``X``.
    mask_var
        Keep to these genes: a boolean array, or the name of such a column of ``var``.
    min_expression
        Keep to genes whose median log2 expression reaches this. For counts, 1 is 1 CPM and 4 is 15 CPM.
    protein_coding
        Keep to protein-coding genes, as ``var["gene_type"]`` gives them.
    """

    time_key: str | None
    event_key: str | None
    event_value: EventValue | None
    time_unit: str | None
    endpoint: str | None
    tissue: str | None
    patient: str | None
    batch_key: str | None
    layer: str | None
    mask_var: Mask | None
    min_expression: float | None
    protein_coding: bool | None


#: The options that narrow the candidate genes.
GENE_OPTIONS = ("mask_var", "min_expression", "protein_coding")
#: The options that mean nothing for class labels.
SURVIVAL_OPTIONS = ("time_key", "event_key", "event_value", "time_unit", "endpoint", "tissue")


@dataclass(frozen=True)
class Design:
    """The outcome, the samples, the matrix and the genes of one analysis.

    Attributes
    ----------
    endpoint
        The survival outcome; None for class labels.
    groupby, reference, group
        The column of class labels, the class that comes first and, if only two are compared, the other.
    tissue, patient, batch_key, layer
        As in :class:`DataOptions`.
    units
        What the matrix measures, once it has been read.
    genes, gene_origin
        The candidate genes, or None for all; and whether a mask, other cohorts or a lab's needs narrowed
        them.
    chosen_by
        The key of a stored result that chose the candidates by this same outcome.
    """

    endpoint: Endpoint | None = None
    groupby: str | None = None
    reference: str | None = None
    group: str | None = None
    tissue: str | None = None
    patient: str | None = None
    batch_key: str | None = None
    layer: str | None = None
    units: Units | None = None
    genes: tuple[str, ...] | None = None
    gene_origin: GeneOrigin = "all"
    chosen_by: str | None = None

    @classmethod
    def resolve(
        cls,
        adata: AnnData,
        base: "Design | None" = None,
        *,
        groupby: str | None = None,
        reference: str | None = None,
        group: str | None = None,
        **given: Unpack[DataOptions],
    ) -> "Design":
        """What is ``given``, else what an earlier result's design (``base``) says, else what the data do."""
        record = Record.of(adata)
        base = base or cls(tissue=record.tissue, patient=record.patient, batch_key=record.batch_key)
        batch_key = given.get("batch_key") or base.batch_key
        design = replace(
            base,
            endpoint=None if groupby is not None else _endpoint(adata, base.endpoint, given),
            groupby=groupby,
            reference=None if reference is None else str(reference),
            group=None if group is None else str(group),
            tissue=given.get("tissue") or base.tissue,
            patient=given.get("patient") or base.patient,
            batch_key=None if batch_key == groupby else batch_key,
            layer=given.get("layer") or base.layer,
            units=None,
        )
        if given.get("mask_var") is not None:
            genes = adata.var_names[gene_mask(adata, given["mask_var"])]
            design = replace(design, genes=tuple(genes), gene_origin="mask", chosen_by=None)
        if (least := given.get("min_expression")) is not None:
            design = design._within(adata.var_names[assayable.well_expressed(adata, design.layer, least)])
        if given.get("protein_coding"):
            design = design._within(adata.var_names[assayable.protein_coding(adata)])
        return design

    def _within(self, genes: pd.Index) -> Self:
        if self.genes is None:
            return replace(self, genes=tuple(genes), gene_origin="assayable")
        return replace(self, genes=tuple(genes[genes.isin(self.genes)]))

    @property
    def outcome_name(self) -> str:
        """Such as "overall survival", or the column of the class labels."""
        return self.endpoint.name if self.endpoint else str(self.groupby)

    def in_other(self, other: AnnData) -> "Design":
        """The design of another cohort: with this endpoint if it has it, and else with its own."""
        given: DataOptions = {}
        endpoint, columns = self.endpoint, set(other.obs)
        if endpoint and endpoint.time != "time" and {endpoint.time, endpoint.event} <= columns:
            given = {"time_key": endpoint.time, "event_key": endpoint.event, "time_unit": endpoint.unit}
            given["endpoint"] = endpoint.name
            if endpoint.start:
                given["time_key"] = endpoint.time_option
            if endpoint.event_value and Record.of(other).outcome.get("event") != endpoint.event:
                shared = set(endpoint.event_value).intersection(labels_of(other.obs[endpoint.event]))
                given["event_value"] = sorted(shared) or None
        elif endpoint and endpoint.name != UNNAMED and has_endpoint(other.obs, endpoint.name):
            given = {"endpoint": endpoint.name}
        if self.tissue and self.tissue.partition("=")[0] in columns and not Record.of(other).tissue:
            given["tissue"] = self.tissue
        if self.patient in columns:
            given["patient"] = self.patient
        return Design.resolve(other, **given)

    def of_genes(self, genes: Sequence[str] | pd.Index | None) -> Self:
        """The same samples and matrix, with these genes alone, or with all."""
        if genes is None:
            return replace(self, genes=None, gene_origin="all", chosen_by=None)
        return replace(self, genes=tuple(genes), gene_origin="mask")

    def params(self) -> dict[str, str | None]:
        """The design as the options of a ``tl`` function, for a result's ``params``."""
        names = ("groupby", "reference", "tissue", "patient", "batch_key", "layer")
        params = {name: getattr(self, name) for name in names}
        if endpoint := self.endpoint:
            params |= {"time_key": endpoint.time_option, "event_key": endpoint.event}
            if endpoint.event_value:
                params["event_value"] = ",".join(endpoint.event_value)
            params |= {"time_unit": endpoint.unit, "endpoint": endpoint.name}
        return params

    def to_json(self) -> str:
        return json.dumps(asdict(self), ensure_ascii=False)

    @classmethod
    def from_json(cls, text: str) -> Self:
        fields = json.loads(text)
        if endpoint := fields["endpoint"]:
            lists = {name: tuple(part) for name, part in endpoint.items() if isinstance(part, list)}
            fields["endpoint"] = Endpoint(**endpoint | lists)
        if fields["genes"] is not None:
            fields["genes"] = tuple(fields["genes"])
        return cls(**fields)


def request_in(adata: AnnData, request: Request) -> Request:
    """In an AnnData, ``time`` and ``event`` come first, unless another endpoint is asked for."""
    obs, time, event = adata.obs, request.time, request.event
    record = Record.of(adata)
    own = record.endpoint(obs)
    if {"time", "event"} <= set(obs) and time in (None, "time") and (time or event in (None, "event")):
        wanted = full_name(request.endpoint or UNNAMED)
        only_named = own in (None, UNNAMED) and not has_endpoint(obs, wanted)
        if time or wanted in (own, UNNAMED) or only_named:
            time, event = "time", event or "event"
    unit = "days" if time == "time" and own and request.unit is None else request.unit
    request = replace(request, time=time, event=event, unit=unit, in_memory=True, own_endpoint=own or UNNAMED)
    return _as_settled(request, record, obs)


def _as_settled(request: Request, record: Record, obs: pd.DataFrame) -> Request:
    """The request with what ``pf.read`` settled, if it is for the columns that were made or used there."""
    outcome = record.outcome
    made = (request.time, request.event) == ("time", "event") and bool(outcome or record.simulated)
    if made and (request.event_value is None or "event_value" in outcome):  # it is never applied twice
        return replace(request, event_value=None, settled=True)
    if not outcome or request.event_value is not None or request.time != outcome["time"]:
        return request
    event = outcome["event"]
    if request.time == "time" or request.event not in (None, event) or event not in obs:
        return request
    values = json.loads(outcome.get("event_value", "[]")) if event != "event" else []
    present = [value for value in values if value in labels_of(obs[event])]  # a slice may lack some
    unit = request.unit or outcome["unit"]
    return replace(request, event=event, event_value=present or values or None, unit=unit, settled=True)


def _endpoint(adata: AnnData, earlier: Endpoint | None, given: DataOptions) -> Endpoint:
    time, event = given.get("time_key"), given.get("event_key")
    unit, name = given.get("time_unit"), given.get("endpoint")
    value = given.get("event_value")
    if earlier is not None and not (time or event or name):
        if unit is None and value is None:
            return earlier
        time, event, name = earlier.time_option, earlier.event, earlier.name
        unit = unit or earlier.unit
        if value is None:
            value = earlier.event_value or None

    request = request_in(adata, Request("obs", time, event, unit, name, value))
    found = find_endpoint(adata.obs, request)
    if found is None:
        raise InputError(
            "There is no column 'time' with a column 'event', nor other follow-up. Name the columns with "
            f"time_key= and event_key=. The columns are: {some(adata.obs.columns, 20)}."
        )
    check_outcome(adata.obs, found, request)
    return found


def gene_mask(adata: AnnData, mask_var: Mask | None) -> np.ndarray:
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
