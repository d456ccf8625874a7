"""Event status, however it is coded."""

import re
from collections.abc import Sequence
from typing import Literal, TypeAlias

import numpy as np
import pandas as pd

from pancfs._utils.errors import InputError, some
from pancfs.data.names import as_names, header_key

EventValue: TypeAlias = str | float | Sequence[str | float]
#: What counts as the event: any death, death from the cancer, or something else, such as a relapse.
Kind = Literal["death", "cancer death", "other"]

MISSING = re.compile(
    r"|na|n_a|nan|null|unknown|not_(available|applicable|reported|evaluated)|discrepancy|missing|pending"
)
_DEAD = "dead|deceased|died|death|expired"
_RELAPSE = "progress(?:ed|ion)|recurre(?:d|nce)|relapsed?|metastasis|recurred_progressed"
_CANCER = "(?:the_)?(?:disease|cancer|tumou?r)"
#: What a label says of a patient, and the labels that say it.
_STATES = {
    "dead": _DEAD,
    "dead of cancer": rf"dod|dwd|(?:{_DEAD})_(?:of|from|with)_{_CANCER}",
    "dead of another cause": rf"doc|dooc|(?:{_DEAD})_(?:(?:of|from)_)?(?:other(?:_causes?)?|{_CANCER}_free)",
    "alive": rf"alive|living|survived|(?:no|not)_(?:{_DEAD})",
    "alive and well": rf"ned|no_evidence_of_disease|alive_(?:without_{_CANCER}|{_CANCER}_free|ned)",
    "alive with cancer": rf"awd|alive_with_{_CANCER}",
    "relapsed": _RELAPSE,
    "not relapsed": rf"(?:no|not|non)_(?:{_RELAPSE})|(?:disease|relapse|recurrence|progression)_?free",
    "event": "event",
    "censored": "censored|censor|no_event",
    "yes": "true|t|yes|y",
    "no": "false|f|no|n",
}
_EVENTS: dict[Kind, set[str]] = {
    "death": {"dead", "dead of cancer", "dead of another cause", "relapsed", "event", "yes"},
    "cancer death": {"dead", "dead of cancer", "relapsed", "event", "yes"},
    "other": {"dead", "dead of cancer", "alive with cancer", "relapsed", "event", "yes"},
}
_STATE_PATTERNS = {state: re.compile(pattern) for state, pattern in _STATES.items()}
# 1, 1.0, cBioPortal's 1:DECEASED, and 0 (alive)
_NUMBER = re.compile(r"([+-]?\d+)(?:[.,]0*)?(?:\s*[:=(](.*)|[\s_-]+([^\W\d].*))?")
_WORD = "|".join(_STATES.values())
# A coding at the end of a name, by its words alone, since R turns "(alive=0; dead=1)" into dots.
_CODINGS = [
    re.compile(rf"(?:^|_)(?P<n1>\d)_(?P<w1>{_WORD})_(?P<n2>\d)_(?P<w2>{_WORD})$"),
    re.compile(rf"(?:^|_)(?P<w1>{_WORD})_(?P<n1>\d)_(?P<w2>{_WORD})_(?P<n2>\d)$"),
]
_HALF_CODINGS = [
    re.compile(rf"_(?P<n1>[01])_(?P<w1>{_WORD})$"),
    re.compile(rf"_(?P<w1>{_WORD})_(?P<n1>[01])$"),
]


def is_missing(value: object) -> bool:
    """Whether a cell says that it has no value: ``NA``, ``[Not Available]``, ``'--`` and the like."""
    return value is None or ("+" not in str(value) and MISSING.fullmatch(header_key(value)) is not None)


def state_of(label: object) -> str | None:
    """What a label's words say, such as "dead of cancer"; None for a bare number or an unknown word."""
    number = _NUMBER.fullmatch(str(label).strip())
    words = header_key((number[2] or number[3] or "") if number else label)
    return next((state for state, pattern in _STATE_PATTERNS.items() if pattern.fullmatch(words)), None)


def stated_coding(column: str) -> dict[int, str]:
    """The state of each number, by a name such as ``Censor (alive=0; dead=1)``."""
    found = _coding_in(column)
    if found is None:
        return {}
    parts = found.groupdict()
    return {int(parts[f"n{at}"]): str(state_of(parts[f"w{at}"])) for at in (1, 2) if f"n{at}" in parts}


def without_coding(column: str) -> str:
    """The ``header_key`` of a name, without the coding that it states."""
    if found := _coding_in(column):
        return header_key(column)[: found.start()]
    return header_key(re.sub(r"[(\[][^)\]]*=.*", "", column))


def _coding_in(column: str) -> re.Match[str] | None:
    patterns = _CODINGS + _HALF_CODINGS if column.count("=") == 1 else _CODINGS
    return next(filter(None, (pattern.search(header_key(column)) for pattern in patterns)), None)


def labels_of(status: pd.Series) -> list[str]:
    """The distinct values that are not missing, as text."""
    return sorted({label for label in as_names(pd.Index(status.dropna().unique())) if not is_missing(label)})


def could_be_events(status: pd.Series) -> bool:
    """Whether any value is a known way to write an event or its absence."""
    return any(_NUMBER.fullmatch(label) or state_of(label) for label in labels_of(status))


def event_labels(status: pd.Series, wanted: EventValue | None) -> tuple[str, ...]:
    """The column's own spelling of the values that ``event_value`` names."""
    if wanted is None:
        return ()
    labels = labels_of(status)
    if isinstance(wanted, str):
        wanted = [wanted] if any(_is_called(label, wanted) for label in labels) else wanted.split(",")
    found = []
    for value in as_names(pd.Index(np.atleast_1d(np.array(wanted, object)))):
        matches = [label for label in labels if _is_called(label, value)]
        if not matches:
            raise InputError(f"event_value: {status.name!r} never holds {value!r}, only: {some(labels, 8)}.")
        found += matches
    return tuple(found)


def _is_called(label: str, value: str) -> bool:
    """``1:DECEASED`` is called that, 1, or "deceased"; and TRUE is called 1 too."""
    spellings, value = {label.lower()}, value.strip().lower()
    if number := _NUMBER.fullmatch(label):
        spellings |= {number[1], f"{number[1]}.0", (number[2] or number[3] or label).strip(" )").lower()}
    elif label.lower() in ("true", "false"):
        spellings.add("1" if label.lower() == "true" else "0")
    return value in spellings


def is_blank(status: pd.Series) -> np.ndarray:
    """The cells with nothing in them, unlike those that say "unknown"."""
    codes, labels = pd.factorize(status)
    return np.array([*(header_key(label) in ("", "na", "nan") for label in labels), True])[codes]


def parse_events(status: pd.Series, kind: Kind = "death", event_value: Sequence[str] = ()) -> pd.Series:
    """1 for an event, 0 for censoring and NaN where the status is missing.

    Takes 0/1, TRUE/FALSE, words such as Alive/Dead, ``1:DECEASED`` and R's 1/2 (2 is the event). A third
    value is an error, unless ``event_value`` lists the events. If it lists every value, a blank is no event.
    """
    labels = labels_of(status)
    meanings = {label: label in event_value for label in labels} if event_value else _meanings(status, kind)
    codes, cells = pd.factorize(status)
    values = np.array([*(meanings.get(label, np.nan) for label in as_names(cells)), np.nan], float)[codes]
    if event_value and all(meanings.values()):
        values[is_blank(status)] = 0
    return pd.Series(values, status.index, name=status.name)


def _meanings(status: pd.Series, kind: Kind) -> dict[str, bool]:
    labels = labels_of(status)
    states = {label: state for label in labels if (state := state_of(label))}
    by_words = {label: state in _EVENTS[kind] for label, state in states.items()}
    numbers = {label: int(found[1]) for label in labels if (found := _NUMBER.fullmatch(label))}
    coding = {number: state in _EVENTS[kind] for number, state in stated_coding(str(status.name)).items()}
    if len(coding) == 1:
        coding |= {1 - number: not is_event for number, is_event in coding.items()}
    if not coding:
        from_one = set(numbers.values()) in ({1, 2}, {2}) and len(numbers) == len(labels)
        coding = {1: False, 2: True} if from_one else {0: False, 1: True}
    meanings = {label: coding[number] for label, number in numbers.items() if number in coding}
    if len(meanings | by_words) < len(labels):
        raise InputError(
            f"The event status {status.name!r} must have two values, such as 0/1, TRUE/FALSE, Alive/Dead or "
            f"1/2, but it holds: {some(labels, 8)}. Name those that are events with event_value= "
            "(--event-value), or choose another column."
        )
    if clash := [label for label in meanings if by_words.get(label, meanings[label]) != meanings[label]]:
        raise InputError(
            f"In the event status {status.name!r}, the number and the words of {some(map(repr, clash))} "
            "disagree on who had the event. If the words are right, pass "
            f"event_value={','.join(label for label in by_words if by_words[label])!r} (--event-value)."
        )
    if kind == "other" and "dead of another cause" in states.values():
        raise InputError(
            f"The event status {status.name!r} holds deaths from other causes, which some endpoints count "
            f"and some don't. Name the events among {some(labels, 8)} with event_value= (--event-value)."
        )
    return meanings | by_words
