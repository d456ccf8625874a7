"""``pancfs score``."""

from pathlib import Path
from typing import Annotated, cast

import typer
from typer import Argument, Option

import pancfs as pf
from pancfs._utils.progress import log
from pancfs.cli._groups import MatrixReading
from pancfs.cli._options import EXPRESSION, Force, Text


def score(
    *,
    signature: Annotated[Path, Argument(help="A signature.json.", show_default=False)],
    expression: Annotated[Path, EXPRESSION],
    out: Annotated[Path | None, Option("--out", "-o", help="A file in place of standard output.")] = None,
    rescale: Annotated[
        Text,
        Option(
            help="cohort: for 20 or more samples from another platform. none: the assay is that of training."
        ),
    ] = None,
    clinical: Annotated[Path | None, Option(help="Covariates, for the genes + clinical model.")] = None,
    id: Annotated[Text, Option(help="The clinical column of the IDs.")] = None,
    reading: MatrixReading,
    force: Force = False,
) -> None:
    """Give new patients a risk score, a risk group and survival probabilities."""
    from pancfs._utils.files import atomic_file, to_tsv
    from pancfs.io.patient_table import covariates_for
    from pancfs.signature.new_data import Rescale

    model = pf.Signature.load(signature)
    if model.assay is not None and rescale != "cohort" and reading.units in (None, model.assay.units):
        reading.units = model.assay.units
        reading.reference_genes = reading.reference_genes or ",".join(model.assay.reference_genes)
    adata = pf.read(expression, genes=model.genes, **reading.keywords())
    covariates = None if clinical is None else covariates_for(adata.obs, clinical, id)
    text = to_tsv(model.score(adata, rescale=cast(Rescale, rescale), clinical=covariates))
    if not model.usable:
        log.warning("This signature has no usable signal: every patient gets the same survival.")
    if out is None:
        typer.echo(text, nl=False)
        return
    with atomic_file(out, overwrite=force) as draft:
        draft.write_text(text, encoding="utf-8")
