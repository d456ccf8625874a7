"""What the user sees while waiting: log lines and progress bars, both on standard error."""

import logging
from collections.abc import Iterable, Iterator
from contextvars import ContextVar
from typing import TypeVar

from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress

T = TypeVar("T")

log = logging.getLogger("pancfs")
console = Console(stderr=True)
_bar_shown = ContextVar("bar_shown", default=False)


def track(items: Iterable[T], total: int, description: str) -> Iterator[T]:
    """Yield ``items`` under a bar with the time left. Only the outermost loop gets one, on a terminal."""
    if _bar_shown.get() or not (console.is_terminal or console.is_jupyter):
        yield from items
        return
    _bar_shown.set(True)
    try:
        with Progress(
            *Progress.get_default_columns(), MofNCompleteColumn(), console=console, transient=True
        ) as bar:
            yield from bar.track(items, total=total, description=description)
    finally:
        _bar_shown.set(False)


class _AboveTheBar(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        prefix = "Warning: " * (record.levelno >= logging.WARNING)
        console.print(
            prefix + record.getMessage(), markup=False, highlight=False, emoji=False, soft_wrap=True
        )


def show_log() -> None:
    """Print what pancfs is doing, as the command line does."""
    log.handlers = [_AboveTheBar()]
    log.setLevel(logging.INFO)
    log.propagate = False
