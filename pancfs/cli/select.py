"""``pancfs select``."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Option

import pancfs as pf
from pancfs.cli._groups import Evidence, Method, StudyReading, Workers
from pancfs.cli._options import EXPRESSION, Clinical, Force, Out, Text, Texts, file_pairs, option
from pancfs.cli._parsing import unpaired
from pancfs.cli._summary import summarize


def select(
    *,
    expression: Annotated[Path, EXPRESSION],
    out: Out,
    clinical: Clinical = None,
    groupby: Annotated[Text, Option(help="The clinical column of the class labels.")] = None,
    reference: Annotated[Text, Option(help="The class that directions are relative to.")] = None,
    horizon: Annotated[
        float | None, Option(help="In place of --groupby: death within this many days.")
    ] = None,
    method: Method,
    force: Force = False,
    external: Annotated[
        Texts, file_pairs("A cohort in which to check the top genes' survival. May be repeated.")
    ] = None,
    n_genes: Annotated[int, option("Method", "How many top genes to validate and check (10).")] = 10,
    evidence: Evidence,
    reading: StudyReading,
    workers: Workers,
) -> None:
    """Rank genes by class labels, such as tumour against normal, and write a report."""
    with workers.connected() as where:
        adata = pf.select(
            expression,
            clinical,
            out=out,
            groupby=groupby,
            reference=reference,
            horizon=horizon,
            n_genes=n_genes,
            external=unpaired(external),
            overwrite=force,
            **reading.keywords(),
            **method.keywords(),
            **evidence.keywords(),
            **where,
        )
    typer.echo(f"Top genes: {', '.join(pf.get.ranking(adata).index[:n_genes])}")
    summarize(adata, out)
