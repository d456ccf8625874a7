"""The errors and warnings that users are meant to read."""

import warnings
from collections.abc import Iterable


class PancfsError(Exception):
    """A failure whose message names the cause and the fix. The command line prints it without a traceback."""


class InputError(PancfsError, ValueError):
    """The data or an option can't be used as given."""


class MissingLibraryError(PancfsError, ImportError):
    """A method needs a Python package, such as TensorFlow, that is not installed."""


class RUnavailableError(PancfsError):
    """A step needs R, rpy2 or an R package that is not installed."""


class RError(PancfsError):
    """R stopped with an error, or crashed."""


class PancfsWarning(UserWarning):
    """Something that the user should look at, though the result stands."""


def warn(message: str) -> None:
    warnings.warn(message, PancfsWarning, stacklevel=3)


def some(names: Iterable[object], most: int = 5) -> str:
    """The first few names, for a message."""
    listed = [str(name) for name in names]
    rest = f" and {len(listed) - most:,} more" if len(listed) > most else ""
    return ", ".join(listed[:most]) + rest
