"""The command line: one file a command. Nothing heavy is imported until a command runs."""

import atexit
import gc
import io
import signal
import sys
import warnings
from typing import Annotated

import typer
from typer import Option

import pancfs as pf
from pancfs._utils.errors import PancfsError
from pancfs._utils.progress import log, show_log
from pancfs.cli import adapt, check, demo, doctor, evaluate, run, score, select
from pancfs.cli._groups import with_groups
from pancfs.cli._parsing import paired

app = typer.Typer(
    help="Find a short gene signature that holds on new patients.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for command in (
    demo.demo,
    check.check,
    run.run,
    evaluate.evaluate,
    select.select,
    score.score,
    adapt.adapt,
    doctor.doctor,
):
    app.command()(with_groups(command))


def _version(asked: bool) -> None:
    if asked:
        typer.echo(f"pancfs {pf.__version__}")
        raise typer.Exit


@app.callback()
def _root(
    version: Annotated[bool, Option("--version", help="Show the version.", callback=_version)] = False,
) -> None:
    pass


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):  # Windows would write a pipe or file in a narrow code page
        sys.stdout.reconfigure(encoding="utf-8")
    show_log()
    warnings.showwarning = lambda message, *_: log.warning("%s", message)
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # clean up as for Ctrl-C
    gc.set_threshold(100_000)  # imports make many objects and no garbage
    atexit.register(gc.freeze)  # sweeping the libraries' objects would only delay the exit
    try:
        app(list(paired(sys.argv[1:])), prog_name="pancfs")
    except (PancfsError, OSError) as error:
        sys.exit(f"Error: {error}")
    except MemoryError:
        sys.exit("Error: out of memory. Use fewer genes or fewer --jobs.")
