"""The text of options as values: lists, assignments and pairs of files."""

from collections.abc import Iterator

from pancfs._utils.errors import InputError

_PAIRED, _JOIN = ("--external", "--pool"), "\0"


def listed(values: list[str] | None) -> list[str]:
    return [item.strip() for value in values or () for item in value.split(",") if item.strip()]


def assignments(values: list[str] | None) -> dict[str, str]:
    if bad := [value for value in values or () if "=" not in value]:
        raise InputError(f"Expected NAME=VALUE, not {bad[0]!r}.")
    return dict(value.split("=", 1) for value in values or ())


def paired(arguments: list[str]) -> Iterator[str]:
    """Join the two files after ``--external`` or ``--pool``: Typer can't repeat an option of two values."""
    rest = iter(arguments)
    for argument in rest:
        yield argument
        if argument in _PAIRED:
            files = [next(rest, "-"), next(rest, "-")]
            if any(file.startswith("-") for file in files):
                raise InputError(f"{argument} takes two files: EXPRESSION CLINICAL.")
            yield _JOIN.join(files)


def unpaired(values: list[str] | None) -> list[tuple[str, str]]:
    parts = (value.partition(_JOIN) for value in values or ())
    return [(expression, clinical) for expression, _, clinical in parts]
