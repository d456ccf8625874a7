"""The one way that trials, bases, folds and permutations are spread over workers."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from pancfs.core.progress import track

Shared = TypeVar("Shared")
Task = TypeVar("Task")
Result = TypeVar("Result")


def spread(
    function: Callable[[Shared, Task], Result], shared: Shared, tasks: Sequence[Task], description: str
) -> list[Result]:
    """``[function(shared, task) for task in tasks]``, on the workers in force.

    ``function`` is a module-level function. Its result depends on its arguments alone, and all three
    can be pickled. ``shared`` holds the data, and goes to each worker once.
    """
    return [function(shared, task) for task in track(tasks, len(tasks), description)]
