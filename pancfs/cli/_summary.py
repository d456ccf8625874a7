"""What a study prints when it ends."""

from pathlib import Path
from typing import TYPE_CHECKING

import typer

import pancfs as pf

if TYPE_CHECKING:
    from anndata import AnnData


def summarize(adata: "AnnData", out: Path) -> None:
    if "signature" in adata.uns:
        typer.echo(pf.get.signature(adata))
    if "validation" in adata.uns:
        for row in pf.get.validation(adata).query("metric in ['c_index', 'auc']").itertuples():
            name = "C" if row.metric == "c_index" else "AUC"
            typer.echo(
                f"  {row.method:16}{name} {row.estimate:.3f} ({row.low:.3f} to {row.high:.3f})  {row.cohort}"
            )
    typer.echo(f"Report: {out / 'report.html'}")
