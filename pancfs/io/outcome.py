"""A clinical table's follow-up, as the columns ``time`` and ``event``."""

import json

import numpy as np
import pandas as pd

from pancfs._utils.errors import some
from pancfs.data.endpoints import Endpoint
from pancfs.data.events import labels_of
from pancfs.data.follow_up import Request, find_endpoint
from pancfs.data.outcome_checks import check_outcome
from pancfs.data.outcome_values import as_written, follow_up, is_invalid


def add_outcome(table: pd.DataFrame, request: Request) -> tuple[pd.DataFrame, dict[str, str]]:
    """The table with ``time`` (days) and ``event`` (1 or 0) if it has follow-up, and where they came from."""
    endpoint, source = find_endpoint(table, request), request.source
    if endpoint is None:
        return table, {}
    days, status = follow_up(table, endpoint, source)
    final = _final_rows(table.index, days, status)
    latest = table.iloc[np.unique(final)]
    check_outcome(latest, endpoint, request)

    time, event = " or ".join([endpoint.time, *endpoint.last_seen]), endpoint.event or endpoint.time
    if endpoint.start:
        time = f"{endpoint.start} to {time}"
    origin = {"time": time, "event": event, "unit": endpoint.unit, "endpoint": endpoint.name}
    origin["coding"] = _coding(table, endpoint, status)
    if endpoint.event_value:
        origin["event_value"] = json.dumps(endpoint.event_value)
    notes = []
    if invalid := is_invalid(as_written(latest, endpoint, source)[0]).sum():
        notes.append(f"negative or impossible times left out: {invalid:,}")
    if len(latest) < len(table):
        notes.append(f"earlier or repeated rows of a patient set aside: {len(table) - len(latest):,}")
    if notes:
        origin["notes"] = "; ".join(notes)
    others = {name: f"{name}_original" for name in ("time", "event") if name not in (time, event)}
    return table.rename(columns=others).assign(time=days[final], event=status[final]), origin


def _final_rows(ids: pd.Index, days: np.ndarray, status: np.ndarray) -> np.ndarray:
    """For each row, the row with its ID's final outcome; or itself, if the ID's rows disagree."""
    rows = np.arange(len(ids))
    if not ids.has_duplicates:
        return rows
    codes = pd.factorize(ids, use_na_sentinel=False)[0]
    order = np.lexsort((np.nan_to_num(days, nan=-1), np.nan_to_num(status, nan=-1)))
    final = pd.Series(order).groupby(codes[order]).last().to_numpy()[codes]
    clash = (status[final] == 1) & (
        ((status == 0) & (days > days[final])) | ((status == 1) & (days < days[final]))
    )
    return np.where(np.isin(codes, codes[clash]), rows, final)


def _coding(table: pd.DataFrame, endpoint: Endpoint, status: np.ndarray) -> str:
    if endpoint.event is None:
        return f"event: a value in {endpoint.time}; no event: blank"
    sides = []
    for side, value in (("event", 1), ("no event", 0)):
        if (status == value).any():
            sides.append(f"{side}: {some(labels_of(table[endpoint.event][status == value]) or ['blank'], 8)}")
    return "; ".join(sides)
