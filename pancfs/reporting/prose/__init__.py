"""The methods in prose, for the report and for ``methods.md``.

Each paragraph is a generator of plain sentences. A ``Cite`` that follows a sentence adds its references.
"""

from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from typing import NamedTuple

import pancfs
from pancfs.reporting.citations import Bibliography, Cite
from pancfs.reporting.names import Names
from pancfs.reporting.prose import building, further, testing
from pancfs.reporting.results import Results


class Prose(NamedTuple):
    """Paragraphs by heading, the references in the order of their numbers, and what else an author cites."""

    paragraphs: dict[str, str]
    references: list[str]
    also_cite: list[str]


def written(results: Results, names: Names | None = None, escape: Callable[[str], str] = str) -> Prose:
    """``escape`` is applied to all the text but the citations' numbers."""
    version = results.signature.versions["pancfs"] if results.signature else pancfs.__version__
    parts: dict[str, Iterable[str | Cite]] = {
        "Patients and data": building.patients(results, names or Names.of(results.adata)),
        "The signature": chain(further.filters(results), building.model(results)),
        "Validation": testing.validated(results),
        "Statistical analysis": testing.scrutinized(results.validation) if results.validation else (),
        "Software and further analyses": chain(_software(results, version), further.others(results)),
    }
    bibliography = Bibliography()
    paragraphs = {heading: _paragraph(part, bibliography, escape) for heading, part in parts.items()}
    return Prose(
        {heading: text for heading, text in paragraphs.items() if text},
        [escape(text) for text in bibliography.numbers],
        [escape(f"pancfs {version}."), *([] if "" in results.simulated else ["The source of each cohort."])],
    )


def _software(results: Results, version: str) -> Iterator[str]:
    seed = f", with the random seed {results.subject.params['seed']}" if results.subject else ""
    yield f"The analysis used pancfs {version}{seed}."


def _paragraph(parts: Iterable[str | Cite], bibliography: Bibliography, escape: Callable[[str], str]) -> str:
    sentences: list[str] = []
    for part in parts:
        if isinstance(part, Cite):
            sentences[-1] = f"{sentences[-1].removesuffix('.')}{bibliography.mark(part)}."
        else:
            sentences.append(escape(part))
    return " ".join(sentences)
