import io
import itertools

import pytest
from rich.console import Console

from pancfs._utils import progress
from pancfs._utils.parallel import spread, workers
from pancfs._utils.progress import one_bar, track


@pytest.fixture
def lines(monkeypatch, caplog):
    """The log, with a clock on which each item takes a minute."""
    monkeypatch.setattr(progress, "monotonic", itertools.count(0, 60).__next__)
    with caplog.at_level("INFO", "pancfs"):
        yield caplog


def loop(count, description="Inner"):
    return list(track(range(count), count, description))


def test_loops_in_a_block_share_one_time_left(lines):
    with one_bar(8, "All", each=2):
        with one_bar(4, "First", each=2):
            loop(2)
        for _ in track(range(2), 2, "Second"):
            with one_bar(100, "Inside an item"):
                loop(100)
    assert lines.messages == [
        "All: 2 of 8, about 0:03:00 left.",
        "All: 4 of 8, about 0:02:00 left.",
        "All: 6 of 8, about 0:01:00 left.",
    ]


def test_an_error_ends_the_block(lines):
    with pytest.raises(ZeroDivisionError), one_bar(50, "Failed"):
        spread(divmod, 1, [0], "Inner")
    loop(2, "Next")
    assert lines.messages == ["Next: 1 of 2, about 0:01:00 left."]


def test_a_terminal_gets_one_bar(monkeypatch):
    screen = io.StringIO()
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr(progress, "console", Console(file=screen, force_terminal=True, width=100))
    with one_bar(5, "All"):
        loop(2)
        loop(3)
    assert "5/5" in screen.getvalue()
    assert "Inner" not in screen.getvalue()


def test_a_worker_draws_no_bar_of_its_own():
    def drawn(_shared, count):
        screen, own = io.StringIO(), progress.console
        progress.console = Console(file=screen, force_terminal=True)
        list(progress.track(range(count), count, "Inner"))
        progress.console = own
        return screen.getvalue()

    assert drawn(None, 3)
    with workers(2):
        assert spread(drawn, None, [3], "Outer") == [""]
