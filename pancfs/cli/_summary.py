"""What a study prints when it ends."""

from pathlib import Path
from typing import TYPE_CHECKING

import typer

import pancfs as pf

if TYPE_CHECKING:
    from anndata import AnnData


def summarize(adata: "AnnData", out: Path) -> None:
    from pancfs.validation.metrics import metric_label, metric_named

    if "signature" in adata.uns:
        typer.echo(pf.get.signature(adata))
    if "validation" in adata.uns:
        for row in pf.get.validation(adata).itertuples():
            if (metric := metric_named(row.metric)) and metric.brief:
                estimate = f"{row.estimate:.3f} ({row.low:.3f} to {row.high:.3f})"
                typer.echo(f"  {row.method:16}{metric_label(row.metric)} {estimate}  {row.cohort}")
        for row in pf.get.independence(adata).itertuples():
            if row.adjusted_for:
                ratio = f"{row.hazard_ratio:.2f} ({row.low:.2f} to {row.high:.2f})"
                typer.echo(f"  Hazard ratio per SD, after {row.adjusted_for}: {ratio}  {row.cohort}")
    typer.echo(f"Report: {out / 'report.html'}")
