"""What the author calls the training cohort and the signature. Other cohorts' names are in the validation."""

from typing import NamedTuple, Self

from anndata import AnnData

from pancfs.data import record

_PART = "display_names"


class Names(NamedTuple):
    cohort: str | None = None
    title: str | None = None

    @classmethod
    def of(cls, adata: AnnData) -> Self:
        return cls(**adata.uns.get(record.KEY, {}).get(_PART, {}))

    def store(self, adata: AnnData) -> None:
        """In place of any earlier ones."""
        record.note(adata, **{_PART: {kind: name for kind, name in self._asdict().items() if name}})
