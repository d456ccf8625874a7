"""Downloads, cached by pooch only once they are whole."""

import gzip
import zlib
from pathlib import Path

import pooch
from rich.progress import DownloadColumn, Progress

from pancfs._utils.errors import PancfsError
from pancfs._utils.progress import console, log


class _Bar:
    """A rich progress bar with the methods that pooch calls."""

    def __init__(self, progress: Progress, name: str) -> None:
        self.total = 0
        self._progress, self._task = progress, progress.add_task(name, total=None)

    def update(self, size: int) -> None:
        self._progress.update(self._task, advance=size, total=self.total or None)

    def reset(self) -> None:
        self._progress.reset(self._task)

    def close(self) -> None:
        self._progress.stop()


def fetch(url: str, cache: Path) -> Path:
    """The file at ``url``, from ``cache`` if it was downloaded before."""
    logger = pooch.get_logger()
    level = logger.level
    logger.setLevel("WARNING")  # its notes on hashes are for developers
    try:
        return Path(pooch.retrieve(url, known_hash=None, path=cache, downloader=_download))
    except (OSError, EOFError, zlib.error) as error:
        raise PancfsError(
            f"The download of {url} failed, and nothing was kept of it: {error}. "
            "Check the project's name and the connection, then try again."
        ) from error
    finally:
        logger.setLevel(level)


def _download(url: str, draft: str, _: object) -> None:
    log.info("Downloading %s", url)
    columns = (*Progress.get_default_columns(), DownloadColumn())
    shown = console.is_terminal or console.is_jupyter
    with Progress(*columns, console=console, transient=True, disable=not shown) as progress:
        bar = _Bar(progress, url.rpartition("/")[2])
        pooch.HTTPDownloader(progressbar=bar, chunk_size=2**18, timeout=60)(url, draft, None)
    # The hub publishes no hashes. gzip has its own; a plain table at least has tabs and a last line end.
    with gzip.open(draft) if url.endswith(".gz") else Path(draft).open("rb") as file:
        header = last = file.readline(2**20)
        while block := file.read(2**22):
            last = block
    if b"\t" not in header or not (url.endswith(".gz") or last.endswith(b"\n")):
        raise OSError("it is not a whole table")
