"""Groups of options. A field of a group is an option of every command that takes the group."""

import inspect
import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, fields, is_dataclass
from functools import wraps
from pathlib import Path
from typing import Annotated

from typer import Context, Option

import pancfs as pf
from pancfs._utils.errors import InputError, PancfsError
from pancfs._utils.keywords import Keywords
from pancfs._utils.options import UnknownOptionError
from pancfs.cli._options import Seed, Text, Texts, option
from pancfs.cli._parsing import assignments, gene_list, listed, numbers
from pancfs.signature.methods import DEFAULT_METHOD, METHODS


@dataclass
class MatrixReading:
    """The options of ``pf.read`` for expression values, under the same names."""

    units: Annotated[Text, option("Reading", "counts, linear, log, zscore, or ct for qPCR.")] = None
    reference_genes: Annotated[
        Text, option("Reading", "For qPCR or NanoString: the genes to normalise to, as in ACTB,TBP.")
    ] = None
    samples_in: Annotated[Text, option("Reading", "rows or columns, if the IDs do not show it.")] = None
    sheet: Annotated[Text, option("Reading", "The workbook's sheet to read.")] = None
    are_genes: Annotated[
        Texts, option("Reading", "In a mixed table, a doubtful column that is a gene; or none.")
    ] = None
    gene_map: Annotated[Path | None, option("Reading", "A table of IDs and their gene symbols.")] = None

    def keywords(self) -> Keywords:
        return asdict(self)


@dataclass
class CohortReading(MatrixReading):
    """With the options of ``pf.read`` for a clinical table."""

    time: Annotated[Text, option("Reading", "The column of the follow-up time.")] = None
    event: Annotated[Text, option("Reading", "The column of the event.")] = None
    event_value: Annotated[Text, option("Reading", "The value, or values (A,B), that mean the event.")] = None
    id: Annotated[Text, option("Reading", "The clinical column of the IDs.")] = None
    patient: Annotated[Text, option("Reading", "The column that says which samples are one patient.")] = None
    time_unit: Annotated[Text, option("Reading", "days, weeks, months or years.")] = None
    endpoint: Annotated[Text, option("Reading", "The endpoint to analyse, such as OS or PFS.")] = None
    tissue: Annotated[
        Text, option("Reading", "The column that tells tumours from normals; COLUMN=LABEL; or all.")
    ] = None


@dataclass
class StudyReading(CohortReading):
    """With the same options for a study's other cohorts."""

    read_others: Annotated[
        Texts, option("Reading", "One of these options, for the other cohorts.", metavar="NAME=VALUE")
    ] = None

    def keywords(self) -> Keywords:
        known = [field.name for field in fields(CohortReading)]
        others = {name.replace("-", "_"): value for name, value in assignments(self.read_others).items()}
        if unknown := others.keys() - known:
            raise InputError(f"--read-others takes {', '.join(known)}, not {unknown.pop()}.")
        return super().keywords() | {"read_others": others}


@dataclass
class Method:
    method: Annotated[str, Option(help=f"One of: {', '.join(METHODS)}.")] = DEFAULT_METHOD
    seed: Seed = 0
    trials: Annotated[int | None, option("Method", "selection_layer: the number of trials.")] = None
    min_expression: Annotated[
        float | None, option("Filter", "Keep to genes whose median log2 expression reaches this.")
    ] = None
    protein_coding: Annotated[bool, option("Filter", "Keep to protein-coding genes.", "--protein-coding")] = (
        False
    )
    settings: Annotated[
        Texts, option("Method", "A setting of the method.", "--set", metavar="NAME=VALUE")
    ] = None

    def keywords(self, **further: object) -> Keywords:
        """A value of ``--set`` is JSON (5, true, null, [10,50]) or else text."""
        named = {"trials": self.trials, **further}
        settings = {name: value for name, value in named.items() if value is not None}
        for name, text in assignments(self.settings).items():
            try:
                settings[name] = json.loads(text)
            except ValueError:
                settings[name] = text
        pf.Recipe(self.method, settings=settings).selector()  # no setting may pass for an option of the study
        genes = {"min_expression": self.min_expression, "protein_coding": self.protein_coding}
        return {"method": self.method, "rng": self.seed, **genes, **settings}


@dataclass
class Questions:
    """What a score is examined against."""

    covariates: Annotated[
        Texts, option("Evidence", "Clinical columns to adjust for and compare with, such as age,stage.")
    ] = None
    subgroups: Annotated[
        Texts, option("Evidence", "Columns in whose levels to test the score. Default: the covariates.")
    ] = None
    programs: Annotated[
        Texts, option("Evidence", "What the score might only reflect: built-in names, GMT files, columns.")
    ] = None
    horizons: Annotated[Texts, option("Evidence", "Times in years, such as 0.5,1,2.")] = None
    baselines: Annotated[
        Texts,
        option(
            "Evidence",
            "moffitt2015 or proliferation. For run, also methods (default: lasso), mori2021, tang2021 or "
            "none.",
        ),
    ] = None
    gene_list: Annotated[
        Texts,
        option(
            "Evidence",
            "Genes to refit and compare with; or GENE:WEIGHT pairs or a signature's file, kept as they are.",
            metavar="NAME=GENE,GENE",
        ),
    ] = None

    def keywords(self) -> Keywords:
        keywords: Keywords = {"covariates": listed(self.covariates)}
        for name in ("subgroups", "programs", "baselines"):
            if (given := getattr(self, name)) is not None:
                keywords[name] = [item for item in listed(given) if item != "none"]
        if self.horizons:
            keywords["horizons"] = numbers(listed(self.horizons), "--horizons")
        lists = {name: gene_list(text) for name, text in assignments(self.gene_list).items()}
        return keywords | {"gene_lists": lists}


@dataclass
class Evidence:
    permutations: Annotated[int, option("Evidence", "Shuffles for q-values and a permutation p.", min=0)] = 0
    resamples: Annotated[int, option("Evidence", "Refits for each gene's selection frequency.", min=0)] = 0

    def keywords(self) -> Keywords:
        return {"n_permutations": self.permutations, "n_resamples": self.resamples}


Jobs = Annotated[int, option("Workers", "Processes; -1 is one for each core.")]


@dataclass
class Workers:
    jobs: Jobs = 1
    scheduler: Annotated[Text, option("Workers", "The address of a Dask scheduler.")] = None
    checkpoint: Annotated[
        Path | None, option("Workers", "Keep finished tasks in this folder, and resume from it.")
    ] = None

    @contextmanager
    def connected(self) -> Iterator[Keywords]:
        """The keywords, with a client that stays open for the block if there is a scheduler."""
        keywords = {"n_jobs": self.jobs, "checkpoint": self.checkpoint}
        if self.scheduler is None:
            yield keywords
            return
        try:
            from distributed import Client
        except ImportError as error:
            raise PancfsError('--scheduler needs Dask: pip install "dask[distributed]"') from error
        try:
            client = Client(self.scheduler)
        except ValueError as error:
            raise InputError(f"--scheduler: {error}") from error
        with client:
            yield keywords | {"client": client}


def with_groups(command: Callable[..., None]) -> Callable[..., None]:
    """The command as Typer needs it, with each group's fields in place of the group."""
    groups: dict[str, type] = {}
    flat = [inspect.Parameter("context", inspect.Parameter.KEYWORD_ONLY, annotation=Context)]
    for name, parameter in inspect.signature(command).parameters.items():
        if isinstance(parameter.annotation, type) and is_dataclass(parameter.annotation):
            groups[name] = parameter.annotation
            flat += inspect.signature(parameter.annotation).parameters.values()
        else:
            flat.append(parameter)

    @wraps(command)
    def flattened(context: Context, **given: object) -> None:
        gathered = {
            name: group(**{field.name: given.pop(field.name) for field in fields(group)})
            for name, group in groups.items()
        }
        try:
            command(**given, **gathered)
        except UnknownOptionError as error:  # only --set takes a name that Typer does not check
            flags = [flag for each in context.command.params for flag in each.opts if flag.startswith("--")]
            raise UnknownOptionError(error.name, [*error.known, *flags], "--set") from None

    signature = inspect.Signature([parameter.replace(kind=parameter.KEYWORD_ONLY) for parameter in flat])
    flattened.__signature__ = signature  # type: ignore[attr-defined]
    flattened.__annotations__ = {parameter.name: parameter.annotation for parameter in flat}
    return flattened
