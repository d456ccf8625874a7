"""Endpoints, such as overall survival, and what a column's name says about one."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache

from pancfs._utils.errors import InputError
from pancfs.data.events import without_coding
from pancfs.data.names import header_key
from pancfs.data.outcomes import DAYS_PER_YEAR

OVERALL = "overall survival"
#: The endpoint of columns such as ``time`` and ``event``, which do not say what the event is.
UNNAMED = "survival"
#: Each endpoint, with the stems that stand for it in a column's name, best first.
STEMS = {
    OVERALL: (
        *("os", "overall_survival", "survival", "surv", "vital", "death", "dead", "deceased"),
        *("donor_survival", "donor_vital", "overall", "overallsurvival", "died", "mortality"),
        *("alive", "living", "survived"),
    ),
    UNNAMED: ("", "follow_up", "followup", "fu", "last_follow_up", "last_followup"),
    "disease-specific survival": ("dss", "css", "disease_specific_survival", "cancer_specific_survival"),
    "progression-free interval": ("pfi", "progression_free_interval"),
    "progression-free survival": ("pfs", "progression_free_survival", "progression_free", "progression"),
    "disease-free interval": ("dfi", "disease_free_interval"),
    "disease-free survival": ("dfs", "disease_free_survival", "disease_free"),
    "relapse-free survival": (
        *("rfs", "relapse_free_survival", "recurrence_free_survival", "relapse_free", "recurrence_free"),
        *("relapse", "recurrence"),
    ),
    "event-free survival": ("efs", "eventfree_survival", "eventfree"),
    "distant-relapse-free survival": ("drfs", "distant_relapse_free_survival"),
    "metastasis-free survival": ("mfs", "dmfs", "metastasis_free_survival"),
}
#: The stems of columns that time the dead alone, and of those that time the last visit.
DEATH = ("death", "dead", "deceased", "donor_survival")
LAST_SEEN = (
    *("last_follow_up", "last_followup", "last_fu", "last_contact", "last_visit", "last_known_alive"),
    *("follow_up", "followup", "fu", "donor_interval_of_last_followup"),
)

DAYS = {"days": 1.0, "weeks": 7.0, "months": DAYS_PER_YEAR / 12, "years": DAYS_PER_YEAR}
UNIT_WORDS = {
    **dict.fromkeys(["day", "days", "d"], "days"),
    **dict.fromkeys(["week", "weeks", "wks"], "weeks"),
    **dict.fromkeys(["month", "months", "mo", "mos", "mths", "m"], "months"),
    **dict.fromkeys(["year", "years", "yr", "yrs", "y"], "years"),
}
# A column's name is a stem, such as "os", and words that say which half of the endpoint it holds.
TIME_WORDS = {"time", "futime", "duration", "in", "to", *UNIT_WORDS}
CENSOR_WORDS = {"censor", "censored", "censoring", "censorship", "cens", "cnsr"}
EVENT_WORDS = {"event", "status", "fustat", "ind", "indicator", "is", *CENSOR_WORDS}
_ASIDES = re.compile(
    r"^(demographic|diagnoses|follow_ups)_|_(demographic|diagnoses|ch1|(death_)?from_any_cause)$"
)
_HORIZON = re.compile(r"(?:^x?|_)(?:at_)?(\d+|five|ten)_?(?:years?|yrs?|y)(?=_|$)")
_ABBREVIATION = re.compile(r"((?:os|dss|dfs|pfs|rfs|efs)(?![a-z])[^(]*)\((.*)\)", re.IGNORECASE)


@dataclass(frozen=True)
class Endpoint:
    """What the event is, and the columns that hold it.

    Attributes
    ----------
    time, unit
        The column of the follow-up time, and its unit.
    event
        The column of the event. Without one, a patient with a ``time`` had the event.
    last_seen
        Where ``time`` is the time of death alone: the columns that time the living.
    event_value
        The values that mean an event, where the user gave them.
    start, date_order
        Where the times are dates: the column that follow-up starts from, and "day-first" or "month-first".
    """

    name: str
    time: str
    event: str | None
    unit: str
    last_seen: tuple[str, ...] = ()
    event_value: tuple[str, ...] = ()
    start: str | None = None
    date_order: str | None = None

    @property
    def time_option(self) -> str:
        """The ``time=`` that names these columns."""
        if self.start is None:
            return ",".join([self.time, *self.last_seen])
        return ",".join(filter(None, [self.start, *self.last_seen, self.time, self.date_order]))


@lru_cache(maxsize=4096)
def words_of(column: str) -> tuple[str, ...]:
    """The words of a name, without a coding such as "(1=dead)" or a horizon such as "5-year"."""
    name = re.sub(r"(?<=[a-z])(?=[A-Z][a-z])", "_", str(column))
    if explained := _ABBREVIATION.fullmatch(name):
        name = " ".join([explained[1], *(word for word in explained[2].lower().split() if word in DAYS)])
    key = without_coding(name).replace("event_free", "eventfree")
    return tuple(_HORIZON.sub("", _ASIDES.sub("", key)).strip("_").split("_"))


def horizon_of(column: str) -> str | None:
    """The "5" of "5-year survival"."""
    found = _HORIZON.search(header_key(column))
    return found[1] if found else None


@lru_cache(maxsize=4096)
def stem_of(column: str) -> str:
    stem = "_".join(word for word in words_of(column) if word not in TIME_WORDS | EVENT_WORDS)
    return re.sub(r"(^os|survival)_follow_?up$", r"\1", stem)


def unit_of(column: str) -> str | None:
    return next((UNIT_WORDS[word] for word in words_of(column) if word in UNIT_WORDS), None)


def endpoint_of(column: str) -> str:
    """The endpoint that a column's name speaks of."""
    stem = stem_of(column)
    return next((name for name, stems in STEMS.items() if stem in stems), UNNAMED)


def full_name(endpoint: str) -> str:
    """A user's name for an endpoint: "PFS" is spelled out, and one that we don't know stays as it is."""
    if endpoint in STEMS:
        return endpoint
    known = endpoint_of(endpoint)
    return str(endpoint).strip() if known == UNNAMED else known


def check_unit(unit: str | None) -> str | None:
    """``time_unit`` in its usual spelling."""
    if unit is None:
        return None
    if str(unit).lower() not in UNIT_WORDS:
        raise InputError(f"time_unit must be one of {', '.join(DAYS)}, not {unit!r}.")
    return UNIT_WORDS[unit.lower()]


def same_endpoint(first: str, second: str) -> bool:
    """Follow-up that is not named is by custom overall survival, and so matches no other endpoint."""
    return first == second or {first, second} == {OVERALL, UNNAMED}


def refuse_mixed_endpoints(endpoints: Mapping[str, str]) -> None:
    """Refuse cohorts, by name, whose endpoint is not that of the first."""
    (first, wanted), *others = endpoints.items()
    for cohort, found in others:
        if not same_endpoint(wanted, found):
            ours, theirs = (_described(name) for name in (wanted, found))
            raise InputError(
                f"The endpoints differ: {first} has {ours}, but {cohort} has {theirs}. Read both with the "
                "same endpoint= (--endpoint) or, if they are meant to differ, pass mix_endpoints=True "
                "(--mix-endpoints)."
            )


def _described(name: str) -> str:
    return "follow-up that names no endpoint" if name == UNNAMED else name
