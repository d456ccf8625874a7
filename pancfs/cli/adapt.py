"""``pancfs adapt``."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

import pancfs as pf
from pancfs.cli._groups import MatrixReading
from pancfs.cli._options import EXPRESSION, Force, Text


def adapt(
    *,
    signature: Annotated[Path, Argument(help="A signature.json.", show_default=False)],
    expression: Annotated[Path, EXPRESSION],
    out: Annotated[Path, Option("--out", "-o", help="The new signature file.", show_default=False)],
    stand_ins: Annotated[
        bool, Option("--stand-ins", help="Replace a gene that the assay lacks by its stand-in.")
    ] = False,
    assay: Annotated[Text, Option(help="The assay's name, for the file and its scores.")] = None,
    reading: MatrixReading,
    force: Force = False,
) -> None:
    """Freeze a signature on your own assay, from 20 or more tumours with no outcomes."""
    model = pf.Signature.load(signature)
    tumours = pf.read(expression, genes=model.genes, **reading.keywords())
    adapted = model.adapt(tumours, stand_ins=stand_ins, assay=assay)
    adapted.save(out, overwrite=force)
    typer.echo(repr(adapted))
