"""``methods.md``, and text that stays text in Markdown."""

import re

from pancfs.reporting.prose import written
from pancfs.reporting.submission.paper import Paper

#: What can start markup, HTML or a link inside a line. An underscore between letters or digits can't.
_MARKUP = re.compile(r"[\\`*\[\]<>|~$&#@^]|(?<![^\W_])_|_(?![^\W_])|:(?=//)|(?<=www)\.", re.IGNORECASE)


def escaped(text: str) -> str:
    """For use after the start of a line."""
    return _MARKUP.sub(r"\\\g<0>", " ".join(text.split()))


def methods(paper: Paper) -> str:
    prose = written(paper.results, paper.names, escaped)
    parts = [f"# Methods: {escaped(paper.title)}"]
    for heading, text in prose.paragraphs.items():
        parts += [f"## {heading}", text]
    parts += [
        "## References",
        "\n".join(f"{number}. {text}" for number, text in enumerate(prose.references, 1)),
    ]
    parts += ["Also cite:", "\n".join(f"- {text}" for text in prose.also_cite)]
    return "\n\n".join(parts) + "\n"
