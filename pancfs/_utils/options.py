"""Options that many functions share, declared and described once."""

import inspect
from collections.abc import Callable, Iterable
from difflib import get_close_matches
from functools import wraps
from typing import ParamSpec, TypeVar

from pancfs._utils.errors import InputError

Arguments = ParamSpec("Arguments")
Returned = TypeVar("Returned")

#: Python, R and scikit-learn each have their own name for the seed.
_SEED = {"rng", "seed", "random_state"}


class UnknownOptionError(InputError):
    """``owner`` has no option ``name``. The message gives the nearest of those that are ``known``."""

    def __init__(self, name: str, known: Iterable[str], owner: str) -> None:
        self.name, self.known, self.owner = name, sorted(set(known)), owner
        super().__init__(self.name, self.known, self.owner)

    def __str__(self) -> str:
        problem = f"{self.owner} has no option {self.name!r}."
        seeds = [name for name in self.known if name in _SEED and self.name in _SEED]
        if nearest := seeds or get_close_matches(self.name, self.known, n=1):
            return f"{problem} Did you mean {nearest[0]!r}?"
        return f"{problem} Its options are: {', '.join(self.known) or 'none'}."


def takes(
    group: type, *, without: Iterable[str] = ()
) -> Callable[[Callable[Arguments, Returned]], Callable[Arguments, Returned]]:
    """Show the keys of the TypedDict ``group`` as named options of a function that ends in ``**options``.

    The group's docstring describes each key, and takes the place of the line ``{GroupName}`` in the
    function's. Any other keyword is refused, unless the function ends in ``**settings``.
    """
    names = [name for name in group.__annotations__ if name not in without]

    def decorate(function: Callable[Arguments, Returned]) -> Callable[Arguments, Returned]:
        signature = inspect.signature(function)
        *own, rest = signature.parameters.values()
        for name in names:
            kind = inspect.Parameter.KEYWORD_ONLY
            own.append(inspect.Parameter(name, kind, default=None, annotation=group.__annotations__[name]))
        known = [parameter.name for parameter in own]

        @wraps(function)
        def checked(*arguments: Arguments.args, **keywords: Arguments.kwargs) -> Returned:
            unknown = [name for name in keywords if name not in known]
            if unknown and rest.name != "settings":
                raise UnknownOptionError(unknown[0], known, function.__name__)
            try:
                return function(*arguments, **keywords)
            except UnknownOptionError as error:  # the method knows only its settings
                if error.name not in unknown:
                    raise
                raise UnknownOptionError(error.name, [*known, *error.known], function.__name__) from None

        if rest.name == "settings":
            own.append(rest)
        vars(checked)["__signature__"] = signature.replace(parameters=own)
        checked.__annotations__ = {"return": signature.return_annotation}
        checked.__annotations__ |= {
            each.name: each.annotation for each in own if each.annotation is not each.empty
        }
        del vars(checked)["__wrapped__"]  # or documentation tools would show the signature without them
        checked.__doc__ = (inspect.getdoc(function) or "").replace(
            f"{{{group.__name__}}}", _descriptions(group, names)
        )
        return checked

    return decorate


def _descriptions(group: type, names: list[str]) -> str:
    """The entries for ``names`` in the group's docstring: each is a name and its indented lines."""
    lines, wanted = [], False
    for line in (inspect.getdoc(group) or "").splitlines():
        if not line.startswith(" "):
            wanted = line in names
        if wanted:
            lines.append(line)
    return "\n".join(lines)
