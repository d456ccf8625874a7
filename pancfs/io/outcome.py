"""A clinical table's follow-up, as the columns ``time`` and ``event``."""

import numpy as np
import pandas as pd

from pancfs._utils.errors import warn
from pancfs._utils.progress import log
from pancfs.data.follow_up import Request, find_endpoint, follow_up
from pancfs.data.names import header_key


def add_outcome(table: pd.DataFrame, request: Request) -> tuple[pd.DataFrame, dict[str, str]]:
    """The table with ``time`` (days) and ``event`` (1 or 0) if it has follow-up, and where they came from."""
    endpoint, source = find_endpoint(table, request), request.source
    if endpoint is None:
        return table, {}
    days, status = follow_up(table, endpoint, source)
    time, event = " or ".join([endpoint.time, *endpoint.last_seen[:1]]), endpoint.event or endpoint.time
    if "censor" in header_key(event):
        warn(f"{source}: 1 or TRUE in {event!r} is taken as an event. If it means censored, invert it.")
    if (status == 0).any() and np.isnan(days[status == 0]).all() and not np.isnan(days).all():
        warn(
            f"{source}: no patient without an event has a follow-up time in {time!r}, so only those with an "
            "event can be used, and survival will look far worse than it is. Add the last follow-up's time."
        )
    log.info("Follow-up for %s: %s (%s), with the events in %s.", endpoint.name, time, endpoint.unit, event)
    others = {name: f"{name}_original" for name in ("time", "event") if name not in (time, event)}
    origin = {"time": time, "event": event, "unit": endpoint.unit, "endpoint": endpoint.name}
    return table.rename(columns=others).assign(time=days, event=status), origin
