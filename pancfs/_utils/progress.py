"""What the user sees while waiting: log lines and progress bars, both on standard error."""

import logging
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import timedelta
from time import monotonic
from typing import TypeVar

from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress

T = TypeVar("T")

log = logging.getLogger("pancfs")
console = Console(stderr=True)
_tracking = ContextVar("tracking", default=False)
_LINE_SECONDS = 30
_PACE_SECONDS = 86_400  # over rich's own 30, tasks that take longer than that would get no estimate


def track(items: Iterable[T], total: int, description: str) -> Iterator[T]:
    """Yield ``items``, and show the time left: as a bar on a terminal, else in the log now and then.

    Only the outermost loop does so.
    """
    if _tracking.get():
        yield from items
        return
    _tracking.set(True)
    try:
        shown = console.is_terminal or console.is_jupyter
        yield from (_with_bar if shown else _with_lines)(items, total, description)
    finally:
        _tracking.set(False)


def _with_bar(items: Iterable[T], total: int, description: str) -> Iterator[T]:
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    with Progress(*columns, console=console, transient=True, speed_estimate_period=_PACE_SECONDS) as bar:
        yield from bar.track(items, total=total, description=description)


def _with_lines(items: Iterable[T], total: int, description: str) -> Iterator[T]:
    start = logged = monotonic()
    for done, item in enumerate(items, 1):
        yield item
        if done < total and (now := monotonic()) - logged >= _LINE_SECONDS:
            left = timedelta(seconds=round((now - start) / done * (total - done)))
            log.info("%s: %d of %d, about %s left.", description, done, total, left)
            logged = now


class _AboveTheBar(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        prefix = "Warning: " if record.levelno >= logging.WARNING else ""
        console.print(
            prefix + record.getMessage(), markup=False, highlight=False, emoji=False, soft_wrap=True
        )


def show_log() -> None:
    """Print what pancfs is doing, as the command line does."""
    log.handlers = [_AboveTheBar()]
    log.setLevel(logging.INFO)
    log.propagate = False


def announce(text: str) -> None:
    """Log what every user should see. It is printed even without a log, unless a log level was set."""
    if log.level == logging.NOTSET and not log.isEnabledFor(logging.INFO):
        console.print(text, markup=False, highlight=False, emoji=False, soft_wrap=True)
    else:
        log.info("%s", text)


@contextmanager
def quiet() -> Iterator[None]:
    """Log nothing but warnings."""
    level = log.level
    log.setLevel(max(level, logging.WARNING))
    try:
        yield
    finally:
        log.setLevel(level)
