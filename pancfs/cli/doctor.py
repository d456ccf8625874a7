"""``pancfs doctor``."""

import typer

import pancfs as pf


def doctor() -> None:
    """Check TensorFlow, R and the R packages, and say how to install what is missing."""
    checks = pf.doctor()
    for part, required, ok, detail in checks:
        typer.echo(f"{'ok' if ok else 'BROKEN' if required else 'missing':8}{part:14}{detail}")
    if not all(check.ok for check in checks if check.required):
        raise typer.Exit(1)
