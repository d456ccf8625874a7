"""What the user sees while waiting: log lines and progress bars, both on standard error."""

import logging
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, nullcontext
from contextvars import ContextVar
from dataclasses import dataclass
from datetime import timedelta
from multiprocessing import parent_process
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


#: Takes the work done so far, and the work in all.
_Show = Callable[[int, int], None]


@dataclass
class _Meter:
    """What one bar shows."""

    show: _Show
    total: int
    done: int = 0


@dataclass
class _Part:
    """The work ``left`` in one block of a bar, and how much of it ``each`` tracked item does."""

    meter: _Meter
    left: int
    each: int

    def advance(self) -> None:
        work = min(self.each, self.left)
        self.left -= work
        self.meter.done += work
        self.meter.show(self.meter.done, self.meter.total)


_part: ContextVar[_Part | None] = ContextVar("part", default=None)


def track(items: Iterable[T], total: int, description: str) -> Iterator[T]:
    """Yield ``items``, and show the time left: as a bar on a terminal, else in the log now and then.

    Only the outermost loop does so. Inside ``one_bar``, it moves that bar.
    """
    if _is_nested():
        yield from items
        return
    with one_bar(total, description) if _part.get() is None else nullcontext():
        part = _part.get()
        assert part is not None
        _tracking.set(True)
        try:
            for item in items:
                yield item
                part.advance()
        finally:
            _tracking.set(False)


@contextmanager
def one_bar(total: int, description: str, *, each: int = 1) -> Iterator[None]:
    """Give all the tracked loops in the block one bar and one time left.

    The block does ``total`` units of work, and an item of a loop does ``each``. A block inside another takes
    its total out of the outer one's. What it leaves undone, as a resumed run does, comes off the bar's total,
    so that it does not count towards the pace.
    """
    if _is_nested():
        yield
        return
    outer = _part.get()
    with ExitStack() as stack:
        if outer is None:
            display = _bar if console.is_terminal or console.is_jupyter else _lines
            meter = _Meter(stack.enter_context(display(total, description)), total)
        else:
            meter, total = outer.meter, min(total, outer.left)
            outer.left -= total
        part = _Part(meter, total, each)
        _part.set(part)
        try:
            yield
        finally:
            _part.set(outer)
            meter.total -= part.left


def _is_nested() -> bool:
    """Whether this is part of a tracked item. A worker process shares its parent's terminal."""
    return _tracking.get() or parent_process() is not None


@contextmanager
def _bar(total: int, description: str) -> Iterator[_Show]:
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    with Progress(*columns, console=console, transient=True, speed_estimate_period=_PACE_SECONDS) as bar:
        task = bar.add_task(description, total=total)
        yield lambda done, total: bar.update(task, completed=done, total=total)


@contextmanager
def _lines(total: int, description: str) -> Iterator[_Show]:
    start = logged = monotonic()

    def show(done: int, total: int) -> None:
        nonlocal logged
        if 0 < done < total and (now := monotonic()) - logged >= _LINE_SECONDS:
            left = timedelta(seconds=round((now - start) / done * (total - done)))
            log.info("%s: %d of %d, about %s left.", description, done, total, left)
            logged = now

    yield show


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
