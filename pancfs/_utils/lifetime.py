"""How worker processes end: when asked to, or with their parent."""

import multiprocessing
import os
import threading
import time
from contextlib import suppress

import psutil
from joblib.externals.loky import get_reusable_executor

_LOOK_SECONDS = 0.5


def end_with(parent: int) -> None:
    """End this process once ``parent`` has gone. A killed parent can't tell its workers to stop."""

    def watch() -> None:
        with suppress(psutil.NoSuchProcess):
            process = psutil.Process(parent)
            while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                time.sleep(_LOOK_SECONDS)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def end_workers() -> None:
    """End the idle workers that joblib keeps for the next call."""
    if multiprocessing.active_children():
        get_reusable_executor(reuse=True).shutdown()
