"""What every result is: its parts, its design, and a fingerprint of its data."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field, fields
from typing import ClassVar, NamedTuple, Self, cast

import numpy as np
import pandas as pd
from anndata import AnnData

from pancfs._utils.errors import InputError
from pancfs.data.cohort import cohort_of
from pancfs.data.design import Design
from pancfs.results import storage, unversioned
from pancfs.results.fingerprint import Fingerprint
from pancfs.results.storage import Parts

#: The layout of a result in ``uns``. A change takes a new version, and a migration in ``record_of``.
VERSION = 1
RECORD = "record"
_HEADER = {"design", "fingerprint", "version", "details"}
#: Inside ``already_checked``: each result that was loaded, by its AnnData and key, and whether it is stale.
_loaded: ContextVar[dict[tuple[int, str], "Result"] | None] = ContextVar("loaded", default=None)
_stale: ContextVar[dict["Result", bool] | None] = ContextVar("stale", default=None)


class Choice(NamedTuple):
    """The genes that a result ordered by their link to its outcome, best first, and those that it picked."""

    ranked: pd.Index
    picked: pd.Index


@dataclass(frozen=True, kw_only=True, eq=False)
class Result:
    """A subclass's own fields are the parts of its entry in ``uns``.

    Attributes
    ----------
    design, fingerprint
        What was analysed. A result that travels with its rows, such as a score, has no fingerprint.
    details
        Further parts, which only some methods give.
    """

    kind: ClassVar[str]
    made_by: ClassVar[str]

    params: Parts
    design: Design | None = None
    fingerprint: Fingerprint | None = None
    version: int = VERSION
    details: Parts = field(default_factory=dict)

    @classmethod
    def is_in(cls, adata: AnnData, key: str) -> bool:
        record = record_of(adata, key)
        return record is not None and record["kind"] == cls.kind

    @classmethod
    def load(cls, adata: AnnData, key: str) -> Self:
        """The result under ``key``, as it was stored."""
        if key not in adata.uns:
            raise InputError(f"There is no result under uns[{key!r}]. Run {cls.made_by} first.")
        record = record_of(adata, key)
        if record is None or record["kind"] != cls.kind:
            raise InputError(f"uns[{key!r}] is not a result of {cls.made_by}.")
        if (loaded := _loaded.get()) is None:
            return cls._unpacked(adata, key, record)
        if (id(adata), key) not in loaded:
            loaded[id(adata), key] = cls._unpacked(adata, key, record)
        return cast(Self, loaded[id(adata), key])

    @classmethod
    def _unpacked(cls, adata: AnnData, key: str, record: Parts) -> Self:
        parts = storage.unpacked({name: part for name, part in adata.uns[key].items() if name != RECORD})
        own = {each.name: parts.pop(each.name) for each in fields(cls) if each.name in parts.keys() - _HEADER}
        design = Design.from_json(record["design"]) if "design" in record else None
        fingerprint = None
        if "digest" in record:
            fingerprint = Fingerprint(
                record["digest"], tuple(record["columns"]), np.asarray(record["sketch"])
            )
        return cls(
            **own, design=design, fingerprint=fingerprint, version=int(record["version"]), details=parts
        )

    @classmethod
    def current(cls, adata: AnnData, key: str) -> Self:
        """The result under ``key``, if it is still of these data."""
        result = cls.load(adata, key)
        if result.is_stale(adata):
            raise InputError(f"The data have changed since uns[{key!r}] was made. Run {cls.made_by} again.")
        return result

    @classmethod
    def all_in(cls, adata: AnnData) -> dict[str, Self]:
        return {key: cls.load(adata, key) for key in adata.uns if cls.is_in(adata, key)}

    @property
    def endpoint(self) -> str:
        """What the outcome is called."""
        return "" if self.design is None else self.design.outcome_name

    def is_stale(self, adata: AnnData) -> bool:
        """Whether the samples, outcomes or values that made the result are no longer those of ``adata``."""
        if (known := _stale.get()) is None:
            return self._differs_from(adata)
        if self not in known:
            known[self] = self._differs_from(adata)
        return known[self]

    def _differs_from(self, adata: AnnData) -> bool:
        if self.version == unversioned.VERSION:
            return unversioned.has_changed(adata, self.design, vars(self))
        if self.fingerprint is None:
            return False
        columns = self.fingerprint.columns
        try:
            if self.design is None or self.design.units is None:
                return not self.fingerprint.matches(Fingerprint.of_table(adata.obs, columns))
            return not self.fingerprint.matches(Fingerprint.of(cohort_of(adata, self.design), columns))
        except InputError:  # a column or a layer is gone
            return True

    def choice(self) -> Choice | None:
        return None

    def store(self, adata: AnnData, key: str, also: Mapping[str, object] | None = None) -> None:
        """Write the result to ``uns[key]``, and ``also`` other fields, at places such as ``"obs/risk"``."""
        also = also or {}
        check_free(adata, key, also)
        storage.remove(adata, set(_written(adata, key)) - set(also))
        for place, value in also.items():
            storage.put(adata, place, value)

        record: Parts = {"kind": self.kind, "version": VERSION, "wrote": list(also)}
        parts = {each.name: getattr(self, each.name) for each in fields(self) if each.name not in _HEADER}
        if self.design is not None:
            record["design"] = self.design.to_json()
            parts["params"] = self.design.params() | self.params
        if self.fingerprint is not None:
            record |= vars(self.fingerprint)
        adata.uns[key] = storage.packed({**parts, **self.details, RECORD: record})


def record_of(adata: AnnData, key: str) -> Parts | None:
    """What a stored result says of itself. None where ``uns[key]`` is not a result of pancfs."""
    parts = adata.uns.get(key)
    if not isinstance(parts, Mapping) or not isinstance(parts.get("params"), Mapping):
        return None
    if RECORD not in parts:
        return unversioned.record_of(adata, key)
    if (version := parts[RECORD]["version"]) > VERSION:
        raise InputError(f"uns[{key!r}] has format version {version}, which needs a newer pancfs.")
    return parts[RECORD]


def check_free(adata: AnnData, key: str, places: Iterable[str] = ()) -> None:
    """Refuse to write over anything but an earlier result under ``key``, and the fields that it wrote."""
    taken = [place for place in places if storage.exists(adata, place) and place not in _written(adata, key)]
    if key in adata.uns and record_of(adata, key) is None:
        taken.append(f"uns/{key}")
    if taken:
        slot, _, name = taken[0].partition("/")
        raise InputError(
            f"{slot}[{name!r}] was not written by this step, which would overwrite it. "
            "Choose another key_added, or rename it."
        )


def forget(adata: AnnData, keys: Iterable[str]) -> None:
    """Remove these results, with the fields that they wrote."""
    for key in keys:
        if record_of(adata, key) is not None:
            storage.remove(adata, [*_written(adata, key), f"uns/{key}"])


def written_columns(adata: AnnData, keys: Iterable[str]) -> list[str]:
    """The columns of ``obs`` that these results wrote."""
    places = [place for key in keys for place in _written(adata, key)]
    return [place.removeprefix("obs/") for place in places if place.startswith("obs/")]


@contextmanager
def already_checked() -> Iterator[None]:
    """For a block that changes no data and no result. Each result is then loaded and checked only once."""
    if _loaded.get() is not None:
        yield
        return
    loaded, stale = _loaded.set({}), _stale.set({})
    try:
        yield
    finally:
        _loaded.reset(loaded)
        _stale.reset(stale)


def _written(adata: AnnData, key: str) -> list[str]:
    record = record_of(adata, key)
    return [] if record is None else list(record["wrote"])
