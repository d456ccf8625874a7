"""The options of reading, which ``pf.read`` and the whole studies share."""

from collections.abc import Sequence
from typing import Literal, TypedDict

import pandas as pd

from pancfs._utils.files import PathLike
from pancfs.data.events import EventValue
from pancfs.data.reference import StatedUnits

Axis = Literal["rows", "columns"]


class ReadOptions(TypedDict, total=False):
    """They settle what the files leave open. An error says when one is needed.

    id
        The clinical column of the IDs that name the samples or patients in the expression table.
    time
        The column of the follow-up time. By default, that of overall survival. Or the columns of dates, as in
        ``"diagnosis,last_contact"``.
    event
        The column of the event. By default, the one that goes with the time.
    event_value
        The value, or values, of the event column that mean that the event happened.
    time_unit
        "days", "weeks", "months" or "years", if the time column's name does not say.
    endpoint
        Such as "OS" or "PFS". It chooses the columns, or names the endpoint of those that are given.
    tissue
        The column that tells tumours from other samples; ``"column=label"`` to say which label is the tumour;
        or ``"all"`` if every sample is one.
    patient
        The clinical column that says which samples are one patient, or ``"each"`` if no two are.
    units
        "counts", "linear", "log", "zscore" or "beta"; or "ct" for qPCR. By default the values decide.
    reference_genes
        For qPCR or a panel such as NanoString's: each sample is normalised to the mean of these genes.
    samples_in
        "rows" or "columns", if the IDs do not show it.
    sheet
        The workbook's sheet to read.
    are_genes
        In a table that mixes genes and clinical data: which of the doubtful columns are genes, or "none".
    gene_map
        A table or file of IDs and their gene symbols, such as a GEO platform table.
    """

    id: str | None
    time: str | Sequence[str] | None
    event: str | None
    event_value: EventValue | None
    time_unit: str | None
    endpoint: str | None
    tissue: str | None
    patient: str | None
    units: StatedUnits | None
    reference_genes: str | Sequence[str] | None
    samples_in: Axis | None
    sheet: str | None
    are_genes: str | Sequence[str] | None
    gene_map: PathLike | pd.DataFrame | None
