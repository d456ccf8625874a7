"""What a study prints when it ends."""

from pathlib import Path
from typing import TYPE_CHECKING

import typer

if TYPE_CHECKING:
    from anndata import AnnData


def summarize(adata: "AnnData", out: Path) -> None:
    from pancfs.results.kinds import FittedSignature
    from pancfs.results.validation import Validation
    from pancfs.validation.metrics import metric_label, metric_named

    if "signature" in adata.uns:
        typer.echo(FittedSignature.load(adata, "signature").signature)
    if "validation" in adata.uns:
        validated = Validation.load(adata, "validation")
        for row in validated.table.itertuples():
            if (metric := metric_named(row.metric)) and metric.brief:
                estimate = f"{row.estimate:.3f} ({row.low:.3f} to {row.high:.3f})"
                typer.echo(f"  {row.method:16}{metric_label(row.metric)} {estimate}  {row.cohort}")
        for row in validated.independence.itertuples():
            if row.adjusted_for:
                ratio = f"{row.hazard_ratio:.2f} ({row.low:.2f} to {row.high:.2f})"
                typer.echo(f"  Hazard ratio per SD, after {row.adjusted_for}: {ratio}  {row.cohort}")
    typer.echo(f"Report: {out / 'report.html'}")
