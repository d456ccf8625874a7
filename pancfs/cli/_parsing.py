"""The text of options as values: lists, assignments and pairs of files."""

from collections.abc import Iterator
from itertools import takewhile

from pancfs._utils.errors import InputError

_PAIRED, _JOIN = ("--external", "--pool"), "\0"


def listed(values: list[str] | None) -> list[str]:
    return [item.strip() for value in values or () for item in value.split(",") if item.strip()]


def assignments(values: list[str] | None) -> dict[str, str]:
    if bad := [value for value in values or () if "=" not in value]:
        raise InputError(f"Expected NAME=VALUE, not {bad[0]!r}.")
    return dict(value.split("=", 1) for value in values or ())


def paired(arguments: list[str]) -> Iterator[str]:
    """Join the two files after ``--external`` and its like: Typer can't repeat an option of two values."""
    rest = list(arguments)
    while rest:
        yield (argument := rest.pop(0))
        files = list(takewhile(lambda word: not word.startswith("-"), rest[:2]))
        if argument in _PAIRED and len(files) < 2:
            raise InputError(f"{argument} takes two files: EXPRESSION CLINICAL.")
        if argument in (*_PAIRED, "--prior") and len(files) == 2:
            yield _JOIN.join(files)
            del rest[:2]


def sources(values: list[str] | None) -> list[str | tuple[str, str]] | None:
    """The values of ``--prior``: each is one file, or a pair."""
    return [unpaired([value])[0] if _JOIN in value else value for value in values] if values else None


def unpaired(values: list[str] | None) -> list[tuple[str, str]]:
    parts = (value.partition(_JOIN) for value in values or ())
    return [(expression, clinical) for expression, _, clinical in parts]
