"""``pancfs check``."""

from pathlib import Path
from typing import Annotated

import typer

import pancfs as pf
from pancfs.cli._groups import CohortReading
from pancfs.cli._options import EXPRESSION, Clinical


def check(
    *, expression: Annotated[Path, EXPRESSION], clinical: Clinical = None, reading: CohortReading
) -> None:
    """Say what was understood of your files, and check the cohort. Fits nothing."""
    for topic, level, finding in pf.check(expression, clinical, **reading.keywords()).itertuples(index=False):
        typer.echo(f"{topic + ':':18}{finding}" if level == "read" else f"[{level}] {finding}")
