"""``pancfs evaluate``."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import pancfs as pf
from pancfs.cli._groups import CohortReading, Questions
from pancfs.cli._options import EXPRESSION, Clinical, Force, Out, Seed, Text, option
from pancfs.cli._summary import summarize


def evaluate(
    *,
    signature: Annotated[
        str,
        Argument(
            help="A signature.json, a table of genes and weights, moffitt2015 or proliferation.",
            show_default=False,
        ),
    ],
    expression: Annotated[Path, EXPRESSION],
    out: Out,
    clinical: Clinical = None,
    standardized: Annotated[
        bool, Option("--standardized", help="The table's weights are per SD of each gene.")
    ] = False,
    title: Annotated[Text, Option(help="What to call the signature in the report and the tables.")] = None,
    name: Annotated[Text, option("Cohorts", "What to call the cohort.")] = None,
    batch: Annotated[Text, option("Cohorts", "A clinical column of batches or centres to allow for.")] = None,
    mix_endpoints: Annotated[
        bool, option("Cohorts", "Allow another endpoint than the signature's.", "--mix-endpoints")
    ] = False,
    seed: Seed = 0,
    force: Force = False,
    questions: Questions,
    reading: CohortReading,
) -> None:
    """Test a saved signature or a published formula in a cohort, with nothing refitted."""
    adata = pf.evaluate(
        signature,
        expression,
        clinical,
        out=out,
        standardized=standardized,
        name=name,
        title=title,
        batch=batch,
        mix_endpoints=mix_endpoints,
        rng=seed,
        overwrite=force,
        **questions.keywords(),
        **reading.keywords(),
    )
    summarize(adata, out)
