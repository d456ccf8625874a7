"""Numbers and lists as a reader wants them."""

import math
from collections.abc import Iterable


def count(number: float, noun: str) -> str:
    return f"{number:,.0f} {noun}{'' if number == 1 else 's'}"


def listed(names: Iterable[object]) -> str:
    *most, last = [str(name) for name in names] or [""]
    return f"{', '.join(most)} and {last}" if most else last


def quoted(names: Iterable[object]) -> str:
    return listed(f"“{name}”" for name in names)


def number(value: float, spec: str = ".2f") -> str:
    return "–" if math.isnan(value) else format(value, spec).replace("-", "−")


def p_value(value: float) -> str:
    return number(value, ".1e" if value < 0.001 else "#.2g").replace("0.0e+00", "< 1e−300")


def sentence(text: str) -> str:
    return f"{text[:1].upper()}{text[1:].removesuffix('.')}."
