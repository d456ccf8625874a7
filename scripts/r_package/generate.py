"""Write the R package's functions and help pages from Python's signatures and docstrings.

    python scripts/r_package/generate.py

Each function of ``pp``, ``tl``, ``datasets``, ``pl`` and ``get`` gets an R function in ``r/R/generated.R``.
roxygen2 then writes ``r/man`` and ``r/NAMESPACE``. The R examples are in ``examples.R``, beside this file.
"""

import inspect
import json
import re
import subprocess
import textwrap
import tomllib
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from operator import attrgetter
from pathlib import Path

from packaging.specifiers import SpecifierSet
from r_help import DESCRIPTIONS, R_ARGUMENTS, Docstring, in_r_terms

import pancfs as pf
from pancfs.signature.methods import METHODS

ROOT = Path(__file__).resolve().parents[2]
WIDTH = 108
#: R gives these in another form, or has no use for them.
HIDDEN = {"self", "adata", "expression", "reference_samples", "copy", "client", "ax", "rng", "read_others"}
FOLLOW_UP = ("time", "event")
RESULT = "A [pf_result], whose parts are those below."


@dataclass(frozen=True)
class Wrapper:
    """An R function that hands its arguments to the R function ``through``, for the ``python`` one."""

    python: str
    name: str
    through: str = "analyse"
    positional: tuple[str, ...] = ("x",)
    value: str = RESULT
    #: Whether it also takes the options of ``pf_read``.
    reads: bool = True

    @property
    def function(self) -> Callable[..., object]:
        return attrgetter(self.python)(pf)


def direct(python: str, name: str, through: str, value: str, *positional: str) -> Wrapper:
    return Wrapper(python, name, through, positional, value, reads=False)


COHORT, PATH = "A [pf_cohort].", "`path`, invisibly."
STUDY = "A [pf_result]. [pf_get()] fetches the study's other results from it."
SIGNATURE = "A [pf_result] that holds the signature and no cohort."
READING = ("x", *FOLLOW_UP, "clinical", "time_unit", "units", "assay", "samples_in")
#: Where to look for an analysis's option if its own docstring leaves it out.
RELATIVES = (pf.tl.validate, pf.tl.signature, pf.tl.select, pf.tl.evaluate, pf.run, pf.read)
#: The functions that do not follow the rule of their module.
SPECIAL = [
    direct("read", "pf_read", "read_cohort", COHORT, *READING),
    Wrapper("check", "pf_check", "check_cohort", ("x", *FOLLOW_UP), "A data frame."),
    Wrapper("run", "pf_run", "run_study", ("x", *FOLLOW_UP), STUDY),
    Wrapper("select", "pf_run_select", "run_study", ("x", *FOLLOW_UP), STUDY),
    Wrapper("evaluate", "pf_run_evaluate", "run_study", ("x", "signature", *FOLLOW_UP), STUDY),
    direct("demo", "pf_demo", "call_directly", COHORT, "out"),
    direct("report", "pf_report", "write_report", PATH, "x", "path"),
    direct("submission", "pf_submission", "write_report", "`out`, invisibly.", "x", "out"),
    direct("calculator", "pf_calculator", "write_calculator", PATH, "signature", "path"),
    direct("Signature.from_formula", "pf_from_formula", "from_formula", SIGNATURE, "weights"),
    Wrapper("Signature.adapt", "pf_adapt", "adapt_signature", ("signature", "x"), SIGNATURE),
    Wrapper("tl.evaluate", "pf_evaluate", positional=("x", "signature", *FOLLOW_UP)),
    Wrapper("tl.score", "pf_score", positional=("x", "signature")),
    Wrapper("tl.key_genes", "pf_key_genes", positional=("x", "methylation")),
    Wrapper("tl.enrich", "pf_enrich", positional=("x", "genes")),
    Wrapper("tl.rank_genes_groups", "pf_rank_genes_groups", "add_to_cohort", value=COHORT),
    Wrapper("pp.normalize", "pf_normalize", value=COHORT),
    direct("pp.combine", "pf_combine", "call_directly", COHORT, "cohorts"),
    direct("datasets.simulate_methylation", "pf_simulate_methylation", "call_directly", COHORT, "cohort"),
]


def public(module: str) -> dict[str, Callable[..., object]]:
    members = inspect.getmembers(getattr(pf, module), inspect.isfunction)
    return {
        name: function
        for name, function in members
        if not name.startswith("_") and function.__module__.startswith(f"pancfs.{module}")
    }


def wrappers() -> list[Wrapper]:
    found = []
    for module in ("pp", "tl"):
        for name, function in public(module).items():
            usual = Wrapper(f"{module}.{name}", f"pf_{name}")
            timed = "time_key" in inspect.signature(function).parameters
            found.append(replace(usual, positional=("x", *FOLLOW_UP)) if timed else usual)
    for name, function in public("datasets").items():
        required = [each.name for each in parameters(function) if each.default is each.empty]
        found.append(direct(f"datasets.{name}", f"pf_{name}", "call_directly", COHORT, *required))
    for name in public("pl"):
        found.append(direct(f"pl.{name}", f"pf_plot_{name}", "draw", "The image, invisibly.", "x"))
    for name in public("get"):
        value = SIGNATURE if name == "signature" else "A data frame."
        found.append(direct(f"get.{name}", f"pf_get_{name}", "fetch", value, "x", "key"))
    return list({wrapper.python: wrapper for wrapper in [*found, *SPECIAL]}.values())


def parameters(function: Callable[..., object]) -> list[inspect.Parameter]:
    everything = inspect.signature(function).parameters.values()
    return [each for each in everything if each.kind is not each.VAR_KEYWORD and each.name not in HIDDEN]


def r_literal(value: object) -> str:
    if value is None:
        return "NULL"
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, tuple | list):
        return f"c({', '.join(map(r_literal, value))})" if value else "NULL"
    return json.dumps(value)


def formals(wrapper: Wrapper) -> dict[str, str | None]:
    """Each argument's default, if any. Those after ``...`` must be named in full."""
    own = {
        each.name: None if each.default is each.empty else r_literal(each.default)
        for each in parameters(wrapper.function)
    }
    optional = READING[1:]
    arguments = {name: own.get(name, "NULL" if name in optional else None) for name in wrapper.positional}
    if wrapper.python == "tl.enrich":
        arguments["genes"] = "NULL"  # the result that is given decides
    arguments["..."] = None
    if wrapper.reads and "time" in arguments:
        arguments["clinical"] = "NULL"
    arguments |= {name: default for name, default in own.items() if name not in arguments}
    if "rng" in inspect.signature(wrapper.function).parameters:
        arguments["seed"] = "NULL"
    return arguments


def takes_settings(wrapper: Wrapper) -> bool:
    return "settings" in inspect.signature(wrapper.function).parameters


def settings_by_method() -> dict[str, dict[str, object]]:
    defaults = {name: method.selector_class().get_params() for name, method in METHODS.items()}
    return {
        name: {key: value for key, value in settings.items() if key not in ("n_genes", "seed")}
        for name, settings in defaults.items()
    }


def describe_dots(wrapper: Wrapper) -> str:
    parts = []
    if wrapper.reads:
        parts.append("Further options of [pf_read()], by name.")
    if takes_settings(wrapper):
        parts.append("The method's own settings, which [pf_methods] lists.")
    return " ".join(parts) or "Must be empty. Give the arguments after it by their full names."


def describe(wrapper: Wrapper, argument: str) -> str:
    """R's own words, or the docstring's, or those of a related function."""
    if argument == "...":
        return describe_dots(wrapper)
    if argument == "x" and wrapper.through in ("draw", "fetch", "write_report"):
        return "A result, or a cohort that holds one."
    if text := R_ARGUMENTS.get(f"{wrapper.name}:{argument}") or R_ARGUMENTS.get(argument):
        return text
    own = Docstring.of(wrapper.function)
    if argument in own.parameters:
        return own.parameters[argument]
    if argument in DESCRIPTIONS:
        return DESCRIPTIONS[argument]
    if wrapper.reads:
        for other in RELATIVES:
            if words := Docstring.of(other).parameters.get(argument):
                return words
    return "See the description above."


def examples() -> dict[str, str]:
    pieces = re.split(r"^## (\w+)\n", Path(__file__).with_name("examples.R").read_text("utf-8"), flags=re.M)
    return dict(zip(pieces[1::2], pieces[2::2], strict=True))


def comment(text: str) -> list[str]:
    """Roxygen lines. Each line of ``text`` is a paragraph, an item or a tag."""
    lines = []
    for line in text.split("\n"):
        indent = "  " if line.startswith(("@", "* ")) else ""
        lines += wrap(line, WIDTH - 3, "", indent) or [""]
    return [f"#' {line}".rstrip() for line in lines]


def wrap(text: str, width: int, first: str, later: str) -> list[str]:
    return textwrap.wrap(
        text, width, initial_indent=first, subsequent_indent=later, break_long_words=False,
        break_on_hyphens=False,
    )  # fmt: skip


def listed(opening: str, items: Iterable[str], closing: str) -> list[str]:
    """Items between brackets, with lines broken only between items."""
    text = ", ".join(item.replace(" ", "\0") for item in items) + closing.replace(" ", "\0")
    return [line.replace("\0", " ") for line in wrap(text, WIDTH, opening, " " * len(opening))]


def help_page(wrapper: Wrapper, names: dict[str, str]) -> list[str]:
    docstring = Docstring.of(wrapper.function)
    title = docstring.summary.rstrip(".")
    sharing: dict[str, list[str]] = {}
    for argument in formals(wrapper):
        sharing.setdefault(describe(wrapper, argument), []).append(argument)
    if wrapper.value == RESULT:
        value = f"{RESULT}\n\n{docstring.parts}" if docstring.parts else "A [pf_result]."
    else:
        value = wrapper.value
    text = [
        in_r_terms(title, names, wrapper.python, links=False),
        "",
        "@description",
        in_r_terms(f"{docstring.summary}\n\n{docstring.details}".strip(), names, wrapper.python),
        "",
        *(
            f"@param {','.join(each)} {in_r_terms(words, names, wrapper.python)}"
            for words, each in sharing.items()
        ),
        f"@return {in_r_terms(value, names, wrapper.python)}",
    ]
    lines = comment("\n".join(text))
    if example := examples().get(wrapper.name):
        lines += ["#' @examplesIf pf_available()", *(f"#' {line}" for line in example.strip().split("\n"))]
    return [*lines, "#' @export"]


def definition(wrapper: Wrapper) -> list[str]:
    arguments = [name if value is None else f"{name} = {value}" for name, value in formals(wrapper).items()]
    further = ["environment()", f'"{wrapper.name}"']
    if wrapper.reads:
        further.append("read_options()")
    if takes_settings(wrapper):
        further.append("method_settings")
    return [
        *listed(f"{wrapper.name} <- function(", arguments, ") {"),
        f"  options <- given({', '.join(further)})",
        f'  {wrapper.through}("{wrapper.python}", options)',
        "}",
    ]


def methods_page() -> list[str]:
    items = []
    for name, settings in settings_by_method().items():
        shown = ", ".join(f"`{key} = {r_literal(value)}`" for key, value in settings.items())
        items.append(f'* `"{name}"`: {METHODS[name].label}. Settings: {shown or "none"}.')
    introduction = (
        "Methods and their settings\n\n@description\nChoose one with `method`, and give its settings by "
        "name, "
        'as in `pf_signature(x, method = "selection_layer", trials = 100)`. The defaults are shown.\n'
    )
    return [*comment("\n".join([introduction, *items, "@name pf_methods"])), "NULL"]


def constants() -> list[str]:
    settings = {key for each in settings_by_method().values() for key in each}
    settings |= {key for method in METHODS.values() for key in method.retired}
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    versions = SpecifierSet(project["requires-python"]).filter(f"3.{minor}" for minor in range(30))
    return [
        *listed("method_settings <- c(", map(r_literal, sorted(settings)), ")"),
        *listed("python_versions <- c(", map(r_literal, versions), ")"),
    ]


def source() -> str:
    everything = wrappers()
    names = {wrapper.python: wrapper.name for wrapper in everything}
    blocks = [
        ["# Written by scripts/r_package/generate.py from Python's signatures and docstrings. Do not edit."],
        constants(),
        methods_page(),
        *([*help_page(wrapper, names), *definition(wrapper)] for wrapper in everything),
    ]
    return "\n\n".join("\n".join(block) for block in blocks) + "\n"


def write_help_pages(package: Path) -> None:
    script = 'roxygen2::roxygenise(load_code = "source")'
    subprocess.run(["Rscript", "--encoding=UTF-8", "-e", script], cwd=package, check=True)


if __name__ == "__main__":
    (ROOT / "r/R/generated.R").write_text(source(), "utf-8", newline="\n")
    write_help_pages(ROOT / "r")
