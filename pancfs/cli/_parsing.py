"""The text of options as values: lists, assignments and pairs of files."""

import re
from collections.abc import Iterator
from itertools import takewhile
from pathlib import Path
from typing import TYPE_CHECKING

from pancfs._utils.errors import InputError

if TYPE_CHECKING:
    from pancfs.validation.rivals import GeneList

_PAIRED, _JOIN = ("--external", "--pool"), "\0"


def listed(values: list[str] | None) -> list[str]:
    return [item.strip() for value in values or () for item in value.split(",") if item.strip()]


def assignments(values: list[str] | None) -> dict[str, str]:
    if bad := [value for value in values or () if "=" not in value]:
        raise InputError(f"Expected NAME=VALUE, not {bad[0]!r}.")
    return dict(value.split("=", 1) for value in values or ())


def numbers(texts: list[str], option: str) -> list[float]:
    try:
        return [float(text) for text in texts]
    except ValueError as error:
        raise InputError(f"{option} takes numbers, not {','.join(texts)}.") from error


def gene_list(text: str) -> "GeneList":
    """``A,B``, or ``A:0.5,B:-1``, or the file of a signature or of weights."""
    from pancfs.io.formula import signature_from

    if "," not in text and Path(text).is_file():
        return signature_from(text)
    items = listed([text])
    if not all(":" in item for item in items) or not items:
        if any(re.search(r":\s*[-+]?\d*\.\d+$", item) for item in items):
            raise InputError(f"--gene-list needs a weight for every gene or for none, not {text}.")
        return items
    genes, weights = zip(*(item.rsplit(":", 1) for item in items), strict=True)
    return dict(zip(genes, numbers(list(weights), "GENE:WEIGHT"), strict=True))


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
