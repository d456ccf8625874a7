"""The options of reading, which ``pf.read`` and the whole studies share."""

from typing import Literal, TypedDict

from pancfs.data.units import Units

Axis = Literal["rows", "columns"]


class ReadOptions(TypedDict, total=False):
    """They settle what the files leave open. An error says when one is needed.

    time
        The column of the follow-up time. By default, that of overall survival.
    event
        The column of the event. By default, the one that goes with the time.
    time_unit
        "days", "weeks", "months" or "years", if the time column's name does not say.
    endpoint
        Such as "OS" or "PFS". It chooses the columns, or names the endpoint of those that are given.
    tissue
        The column that tells tumours from other samples; ``"column=label"`` to say which label is the tumour;
        or ``"all"`` if every sample is one.
    units
        "counts", "linear", "log", "zscore" or "beta". By default the values decide.
    samples_in
        "rows" or "columns", if the IDs do not show it.
    """

    time: str | None
    event: str | None
    time_unit: str | None
    endpoint: str | None
    tissue: str | None
    units: Units | None
    samples_in: Axis | None
