"""Single options that several commands take."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option
from typer.models import OptionInfo


def option(
    panel: str, text: str, *names: str, metavar: str | None = None, min: int | None = None
) -> OptionInfo:
    """An option that ``--help`` lists under ``panel``."""
    return Option(*names, help=text, rich_help_panel=panel, show_default=False, metavar=metavar, min=min)


def file_pairs(text: str) -> OptionInfo:
    """An option that takes two files and may be repeated. ``_parsing.paired`` joins the two for Typer."""
    return option("Cohorts", text, metavar="EXPRESSION CLINICAL")


EXPRESSION = Argument(
    help="Expression values: a table, xlsx, h5ad, Parquet or a folder of GDC files.", show_default=False
)
Text = str | None
Texts = list[str] | None
Out = Annotated[Path, Option("--out", "-o", help="The folder for the results.", show_default=False)]
Force = Annotated[bool, Option("--force", help="Replace an earlier result.")]
Clinical = Annotated[Path | None, Option(help="A table with a row for each sample or patient.")]
Seed = Annotated[int, Option(help="The same seed gives the same result.", min=0)]
