"""The command line. Nothing heavy is imported until a command runs."""

import atexit
import gc
import json
import logging
import signal
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any, cast

import typer
from typer import Argument, Option

import pancfs as pf
from pancfs._utils.errors import InputError, PancfsError

app = typer.Typer(
    help="Find a short gene signature that holds on new patients.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
log = logging.getLogger("pancfs")


def _option(panel: str, text: str, *names: str, **more: Any) -> Any:
    return Option(*names, help=text, rich_help_panel=panel, show_default=False, **more)


def _pairs(text: str) -> Any:
    """An option that takes two files and may be repeated. ``_paired`` joins the two for Typer."""
    return _option("Cohorts", text, metavar="EXPRESSION CLINICAL")


_PAIRED, _JOIN = ("--external", "--pool"), "\0"
_EXPRESSION = "Expression values: a table, xlsx, h5ad, Parquet or a folder of GDC files."
Text = str | None
Texts = list[str] | None
Out = Annotated[Path, Option("--out", "-o", help="The folder for the results.", show_default=False)]
Force = Annotated[bool, Option("--force", help="Replace an earlier result.")]
Clinical = Annotated[Path | None, Option(help="A table with a row for each sample or patient.")]
Method = Annotated[str, Option(help="gated, selection_layer, wavelet_cnn, swt_cnn, lasso or univariate.")]
Seed = Annotated[int, Option(help="The same seed gives the same result.", min=0)]
Settings = Annotated[Texts, _option("Method", "A setting of the method.", "--set", metavar="NAME=VALUE")]
Trials = Annotated[int | None, _option("Method", "selection_layer: the number of trials.")]
Shuffles = Annotated[int, _option("Evidence", "Shuffles for q-values and a permutation p.", min=0)]
Resamples = Annotated[int, _option("Evidence", "Refits for each gene's selection frequency.", min=0)]
Time = Annotated[Text, _option("Reading", "The column of the follow-up time.")]
Event = Annotated[Text, _option("Reading", "The column of the event.")]
TimeUnit = Annotated[Text, _option("Reading", "days, weeks, months or years.")]
Units = Annotated[Text, _option("Reading", "counts, linear, log or zscore.")]
SamplesIn = Annotated[Text, _option("Reading", "rows or columns, if the IDs do not show it.")]
ReadOthers = Annotated[
    Texts, _option("Reading", "One of these options, for the other cohorts.", metavar="NAME=VALUE")
]
Jobs = Annotated[int, _option("Workers", "Processes; -1 is one for each core.")]
Scheduler = Annotated[Text, _option("Workers", "The address of a Dask scheduler.")]
Checkpoint = Annotated[
    Path | None, _option("Workers", "Keep finished tasks in this folder, and resume from it.")
]


def _version(asked: bool) -> None:
    if asked:
        typer.echo(f"pancfs {pf.__version__}")
        raise typer.Exit


@app.callback()
def _root(
    version: Annotated[bool, Option("--version", help="Show the version.", callback=_version)] = False,
) -> None:
    pass


@app.command()
def demo(out: Out, seed: Seed = 0, jobs: Jobs = 1, force: Force = False) -> None:
    """Run the main job on a simulated cohort. Needs no files and no network."""
    _summarize(pf.demo(out, rng=seed, n_jobs=jobs, overwrite=force), out)


@app.command()
def run(
    out: Out,
    expression: Annotated[Path | None, Argument(help=_EXPRESSION, show_default=False)] = None,
    clinical: Clinical = None,
    method: Method = "gated",
    seed: Seed = 0,
    force: Force = False,
    tcga: Annotated[
        Text, _option("Cohorts", "Download this TCGA project, such as PAAD, in place of files.")
    ] = None,
    external: Annotated[Texts, _pairs("A cohort to validate on. May be repeated.")] = None,
    pool: Annotated[Texts, _pairs("A cohort to train on as well. May be repeated.")] = None,
    n_genes: Annotated[Text, _option("Method", "The most genes (10), or auto.")] = None,
    trials: Trials = None,
    wavelet: Annotated[Text, _option("Method", "wavelet_cnn: a basis, or scan to compare all 56.")] = None,
    settings: Settings = None,
    deg: Annotated[
        bool, _option("Filter", "Keep to genes that differ between tumours and normals.", "--deg")
    ] = False,
    methylation: Annotated[
        Text, _option("Filter", "Beta values: keep to DEGs with a DMP. With --tcga: tcga.")
    ] = None,
    annotation: Annotated[Path | None, _option("Filter", "A table of the probes' genes.")] = None,
    promoter_only: Annotated[
        bool, _option("Filter", "Count only promoter probes.", "--promoter-only")
    ] = False,
    covariates: Annotated[
        Texts, _option("Evidence", "Clinical columns to compare with, such as age,stage.")
    ] = None,
    baselines: Annotated[
        Texts, _option("Evidence", "Methods, mori2021, tang2021, or none. Default: lasso.")
    ] = None,
    gene_list: Annotated[Texts, _option("Evidence", "A rival gene list.", metavar="NAME=GENE,GENE")] = None,
    gene_sets: Annotated[
        Texts, _option("Evidence", "GO:BP, GO:CC, GO:MF, KEGG or a GMT file. May be repeated.")
    ] = None,
    permutations: Shuffles = 0,
    resamples: Resamples = 0,
    time: Time = None,
    event: Event = None,
    time_unit: TimeUnit = None,
    units: Units = None,
    samples_in: SamplesIn = None,
    read_others: ReadOthers = None,
    jobs: Jobs = 1,
    scheduler: Scheduler = None,
    checkpoint: Checkpoint = None,
) -> None:
    """Fit a prognostic signature, validate it, and write a report."""
    if (expression is None) == (tcga is None) or (tcga and clinical):
        raise InputError("Give either EXPRESSION with --clinical, or --tcga.")
    cohort: Any = expression
    betas: Any = methylation
    if tcga and methylation == "tcga":
        cohort, betas = pf.datasets.tcga(tcga, methylation=True)
    elif tcga:
        cohort = pf.datasets.tcga(tcga)
    size: Any = int(n_genes) if n_genes and n_genes.isdecimal() else n_genes
    with _client(scheduler) as client:
        adata = pf.run(
            cohort,
            clinical,
            out=out,
            method=method,
            n_genes=size,
            external=_unpaired(external),
            pool=_unpaired(pool),
            methylation=betas,
            annotation=annotation,
            deg=deg,
            promoter_only=promoter_only,
            gene_sets=gene_sets,
            baselines=None if baselines is None else [name for name in _listed(baselines) if name != "none"],
            gene_lists={name: _listed([genes]) for name, genes in _assignments(gene_list).items()},
            covariates=_listed(covariates),
            n_permutations=permutations,
            n_resamples=resamples,
            rng=seed,
            n_jobs=jobs,
            client=client,
            checkpoint=checkpoint,
            overwrite=force,
            **_reading(
                read_others, time=time, event=event, time_unit=time_unit, units=units, samples_in=samples_in
            ),
            **_settings(method, settings, trials=trials, wavelet=wavelet),
        )
    _summarize(adata, out)


@app.command()
def select(
    expression: Annotated[Path, Argument(help=_EXPRESSION, show_default=False)],
    out: Out,
    clinical: Clinical = None,
    groupby: Annotated[Text, Option(help="The clinical column of the class labels.")] = None,
    reference: Annotated[Text, Option(help="The class that directions are relative to.")] = None,
    horizon: Annotated[
        float | None, Option(help="In place of --groupby: death within this many days.")
    ] = None,
    method: Method = "gated",
    seed: Seed = 0,
    force: Force = False,
    external: Annotated[
        Texts, _pairs("A cohort in which to check the top genes' survival. May be repeated.")
    ] = None,
    n_genes: Annotated[int, _option("Method", "How many top genes to validate and check (10).")] = 10,
    trials: Trials = None,
    settings: Settings = None,
    permutations: Shuffles = 0,
    resamples: Resamples = 0,
    time: Time = None,
    event: Event = None,
    time_unit: TimeUnit = None,
    units: Units = None,
    samples_in: SamplesIn = None,
    read_others: ReadOthers = None,
    jobs: Jobs = 1,
    scheduler: Scheduler = None,
    checkpoint: Checkpoint = None,
) -> None:
    """Rank genes by class labels, such as tumour against normal, and write a report."""
    with _client(scheduler) as client:
        adata = pf.select(
            expression,
            clinical,
            out=out,
            groupby=groupby,
            reference=reference,
            horizon=horizon,
            method=method,
            n_genes=n_genes,
            external=_unpaired(external),
            n_permutations=permutations,
            n_resamples=resamples,
            rng=seed,
            n_jobs=jobs,
            client=client,
            checkpoint=checkpoint,
            overwrite=force,
            **_reading(
                read_others, time=time, event=event, time_unit=time_unit, units=units, samples_in=samples_in
            ),
            **_settings(method, settings, trials=trials),
        )
    typer.echo(f"Top genes: {', '.join(pf.get.ranking(adata).index[:n_genes])}")
    _summarize(adata, out)


@app.command()
def score(
    signature: Annotated[Path, Argument(help="A signature.json.", show_default=False)],
    expression: Annotated[Path, Argument(help=_EXPRESSION, show_default=False)],
    out: Annotated[Path | None, Option("--out", "-o", help="A file in place of standard output.")] = None,
    rescale: Annotated[Text, Option(help="cohort: for 20 or more samples from another platform.")] = None,
    units: Units = None,
    samples_in: SamplesIn = None,
    force: Force = False,
) -> None:
    """Give new patients a risk score, a risk group and survival probabilities."""
    from pancfs._utils.files import atomic_file, to_tsv

    model = pf.Signature.load(signature)
    adata = pf.read(expression, genes=model.genes, units=cast(Any, units), samples_in=cast(Any, samples_in))
    text = to_tsv(model.score(adata, rescale=cast(Any, rescale)))
    if not model.usable:
        log.warning("This signature has no usable signal: every patient gets the same survival.")
    if out is None:
        typer.echo(text, nl=False)
        return
    with atomic_file(out, overwrite=force) as draft:
        draft.write_text(text, encoding="utf-8")


@app.command()
def doctor() -> None:
    """Check TensorFlow, R and the R packages, and say how to install what is missing."""
    checks = pf.doctor()
    for part, required, ok, detail in checks:
        typer.echo(f"{'ok' if ok else 'BROKEN' if required else 'missing':8}{part:14}{detail}")
    if not all(check.ok for check in checks if check.required):
        raise typer.Exit(1)


def _summarize(adata: Any, out: Path) -> None:
    if "signature" in adata.uns:
        typer.echo(pf.get.signature(adata))
    if "validation" in adata.uns:
        for row in pf.get.validation(adata).query("metric in ['c_index', 'auc']").itertuples():
            name = "C" if row.metric == "c_index" else "AUC"
            typer.echo(
                f"  {row.method:16}{name} {row.estimate:.3f} ({row.low:.3f} to {row.high:.3f})  {row.cohort}"
            )
    typer.echo(f"Report: {out / 'report.html'}")


def _listed(values: Texts) -> list[str]:
    return [item.strip() for value in values or () for item in value.split(",") if item.strip()]


def _assignments(values: Texts) -> dict[str, str]:
    if bad := [value for value in values or () if "=" not in value]:
        raise InputError(f"Expected NAME=VALUE, not {bad[0]!r}.")
    return dict(value.split("=", 1) for value in values or ())


def _settings(method: str, assignments: Texts, **named: Any) -> dict[str, Any]:
    """The method's settings. A value is JSON (5, true, null, [10,50]) or else text."""
    settings = {name: value for name, value in named.items() if value is not None}
    for name, text in _assignments(assignments).items():
        try:
            settings[name] = json.loads(text)
        except ValueError:
            settings[name] = text
    pf.Recipe(method, settings=settings).selector()  # so that no setting can pass for an option of the study
    return settings


def _reading(others: Texts, **options: Text) -> dict[str, Any]:
    read_others = {name.replace("-", "_"): value for name, value in _assignments(others).items()}
    if unknown := read_others.keys() - options.keys():
        raise InputError(f"--read-others takes {', '.join(options)}, not {unknown.pop()}.")
    return {**options, "read_others": read_others}


def _paired(arguments: list[str]) -> Iterator[str]:
    """Join the two files after ``--external`` or ``--pool``: Typer can't repeat an option of two values."""
    rest = iter(arguments)
    for argument in rest:
        yield argument
        if argument in _PAIRED:
            files = [next(rest, "-"), next(rest, "-")]
            if any(file.startswith("-") for file in files):
                raise InputError(f"{argument} takes two files: EXPRESSION CLINICAL.")
            yield _JOIN.join(files)


def _unpaired(values: Texts) -> list[Any]:
    return [tuple(value.split(_JOIN)) for value in values or ()]


@contextmanager
def _client(scheduler: Text) -> Iterator[Any]:
    if scheduler is None:
        yield None
        return
    try:
        from distributed import Client
    except ImportError as error:
        raise PancfsError('--scheduler needs Dask: pip install "dask[distributed]"') from error
    try:
        client = Client(scheduler)
    except ValueError as error:
        raise InputError(f"--scheduler: {error}") from error
    with client:
        yield client


def main() -> None:
    from pancfs._utils.progress import show_log

    show_log()
    warnings.showwarning = lambda message, *_: log.warning("%s", message)
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # clean up as for Ctrl-C
    atexit.register(gc.freeze)  # sweeping the libraries' objects would only delay the exit
    if sys.argv[1:2] == ["score"]:  # anndata imports Dask if it finds it, which takes a fifth of this command
        sys.modules.setdefault("dask", cast(Any, None))
    try:
        app(list(_paired(sys.argv[1:])), prog_name="pancfs")
    except (PancfsError, OSError) as error:
        sys.exit(f"Error: {error}")
    except MemoryError:
        sys.exit("Error: out of memory. Use fewer genes or fewer --jobs.")
