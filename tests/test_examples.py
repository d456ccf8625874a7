"""Every public function describes its parameters, and has an example that runs.

An example starts after ``import pancfs as pf``, in an empty folder. Its text may say two things:

- "from the example of :func:`pancfs.tl.validate`": it starts with what that example made.
- "needs R" or "needs R with edgeR": it is skipped where those are missing.

An output is compared only where the example shows one.
"""

import contextlib
import copy
import doctest
import inspect
import pkgutil
import re
from functools import cache

import pytest
from anndata import AnnData

import pancfs as pf
from pancfs._utils.libraries import require_libraries

MODULES = ["pp", "tl", "pl", "get", "datasets", "wavelets", "selectors"]
REFERENCE = r":(?:func|meth|class):`([\w.]+)`"
# A Keras layer takes all of Keras's options, and can't be imported without TensorFlow.
EXEMPT = {"pancfs.FeatureSelection"}


def public_names():
    for path in ["pancfs", "pancfs.Signature", *(f"pancfs.{module}" for module in MODULES)]:
        owner = pkgutil.resolve_name(path)
        for name in getattr(owner, "__all__", vars(owner)):
            if name.startswith("_") or f"{path}.{name}" in EXEMPT:
                continue
            member = getattr(owner, name)
            if not callable(member) or (inspect.isclass(member) and issubclass(member, Exception)):
                continue
            if owner is not pf.get or member.__module__ == "pancfs.get":
                yield f"{path}.{name}"


PUBLIC = sorted(public_names())


def docstring(name):
    return inspect.getdoc(pkgutil.resolve_name(name)) or ""


def section(name, title):
    parts = re.split(r"^(\w+)\n-{3,}\n", docstring(name), flags=re.MULTILINE)
    return dict(zip(parts[1::2], parts[2::2], strict=True)).get(title, "")


def example_text(name):
    return " ".join(section(name, "Examples").split())


def described(name):
    """The parameters with an entry here, or in a function that the docstring refers the rest to."""
    entries = re.findall(r"^(\w[\w, ]*)\n    \S", section(name, "Parameters"), flags=re.MULTILINE)
    names = {parameter for entry in entries for parameter in entry.split(", ")}
    if pointer := re.search(r"options not listed here(.*?)\n\n", docstring(name), flags=re.DOTALL):
        for other in re.findall(REFERENCE, pointer[1]):
            names |= described(other if "." in other else f"{name.rpartition('.')[0]}.{other}")
    return names


def set_up_of(name):
    found = re.search(f"from the example of {REFERENCE}", example_text(name))
    return found[1] if found else None


def r_marks(name):
    if found := re.search(r"needs R\b(?: with (\w+))?", example_text(name)):
        return [pytest.mark.r(*filter(None, found.groups()))]
    return r_marks(set_up_of(name)) if set_up_of(name) else []


class ShownOutput(doctest.OutputChecker):
    def check_output(self, want, got, optionflags):
        return not want or super().check_output(want, got, optionflags)


@pytest.fixture(scope="module")
def run_example(tmp_path_factory):
    """Run a function's example once, and give the variables that it made."""

    @cache
    def run(name):
        variables = {"pf": pf}
        if set_up := set_up_of(name):
            variables |= {
                key: copy.deepcopy(value) if isinstance(value, AnnData) else value
                for key, value in run(set_up).items()
            }
        example = doctest.DocTestParser().get_doctest(section(name, "Examples"), variables, name, None, 0)
        assert example.examples, f"{name} has no example"
        runner = doctest.DocTestRunner(ShownOutput(), verbose=False, optionflags=doctest.FAIL_FAST)
        failures = []
        if re.search("selection_layer|_cnn|CNN|SelectionLayer|keras", example_text(name)):
            require_libraries("tensorflow", purpose="This example")
        with contextlib.chdir(tmp_path_factory.mktemp("example")):
            outcome = runner.run(example, out=failures.append, clear_globs=False)
        assert not outcome.failed, "".join(failures)
        return example.globs

    return run


@pytest.mark.parametrize("name", [pytest.param(name, marks=r_marks(name)) for name in PUBLIC])
def test_the_example_runs(name, run_example):
    run_example(name)
    assert f".{name.rpartition('.')[2]}" in example_text(name), "the example never uses it"
    if "+SKIP" in example_text(name):
        assert "needs the network" in example_text(name)
        pytest.skip("needs the network")


# A Signature is fitted or loaded, and never made from its fields.
@pytest.mark.parametrize("name", [name for name in PUBLIC if name != "pancfs.Signature"])
def test_every_parameter_and_the_result_are_described(name):
    member = pkgutil.resolve_name(name)
    assert set(inspect.signature(member).parameters) - {"self"} - described(name) == set()
    assert inspect.isclass(member) or section(name, "Returns")
