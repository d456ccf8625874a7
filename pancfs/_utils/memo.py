"""Answers that are remembered by the content of their arrays, as each step of a study asks the same."""

import hashlib
from collections import OrderedDict
from collections.abc import Callable
from functools import wraps
from typing import ParamSpec

import numpy as np

Arguments = ParamSpec("Arguments")
_MOST_KEPT = 8


def remembered(function: Callable[Arguments, np.ndarray]) -> Callable[Arguments, np.ndarray]:
    """For a function of positional arrays, or of dataclasses that hold them, whose answer is small."""
    answers: OrderedDict[bytes, np.ndarray] = OrderedDict()

    @wraps(function)
    def recall(*arguments: Arguments.args, **keywords: Arguments.kwargs) -> np.ndarray:
        key = hashlib.sha256(b"|".join(map(_content, (*arguments, *keywords.values())))).digest()
        if key not in answers:
            answers[key] = function(*arguments, **keywords)
            if len(answers) > _MOST_KEPT:
                answers.popitem(last=False)
        return answers[key].copy()

    return recall


def _content(value: object) -> bytes:
    if not isinstance(value, np.ndarray):
        return b"" if value is None else b"|".join(map(_content, vars(value).values()))
    if value.ndim == 2 and value.dtype == np.float32:  # sums of the bits change with any edit or reordering
        bits = value.view(np.uint32)
        return b"|".join(bits.sum(axis=axis, dtype=np.uint32).tobytes() for axis in (0, 1))
    return value.tobytes()
