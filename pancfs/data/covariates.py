"""Clinical columns as the numeric terms of a model. Every model takes them from here."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from pancfs._utils.errors import InputError, some
from pancfs.data.events import is_missing
from pancfs.data.names import column
from pancfs.data.scaling import observed_moments

#: A level with fewer patients than this is merged with another.
FEWEST_IN_LEVEL = 5
MOST_LEVELS = 30
GRADED = re.compile(r"(?:stage|grade|[cp]?[tnmg])?[ _]*(0|[1-4]|iv|i{1,3})([a-c]?\d?)", re.IGNORECASE)
SEXES = {"m": "male", "f": "female"}
ROMAN = {"i": "1", "ii": "2", "iii": "3", "iv": "4"}


def as_list(names: str | Sequence[str] | None) -> list[str]:
    """One name or several, each once."""
    if names is None:
        return []
    return [names] if isinstance(names, str) else list(dict.fromkeys(names))


def covariate(obs: pd.DataFrame, name: str) -> pd.Series:
    """A column as floats or as a Categorical, with ``[Not Available]`` and the like as missing."""
    values = column(obs, name, "a covariate")
    if not pd.api.types.is_numeric_dtype(values):
        labels = values.astype("category").cat
        known = [label for label in labels.categories if not is_missing(label)]
        numbers = pd.to_numeric(pd.Series(known, dtype=object), errors="coerce")
        if isinstance(values.dtype, pd.CategoricalDtype) or numbers.isna().any():
            return _one_spelling(labels.set_categories(known))
        values = pd.to_numeric(values.astype(object), errors="coerce")
    values = pd.Series(values.to_numpy(np.float64, na_value=np.nan), obs.index, name=name)
    if np.isinf(values).any():
        raise InputError(f"The covariate {name!r} is infinite for {some(obs.index[np.isinf(values)])}.")
    return values


def level_key(level: object) -> str:
    """One key for the spellings of a level: "Stage IIB", "iib" and "2B"; "G2" and "2"; "M" and "male"."""
    text = str(level).strip().casefold().removesuffix(".0")
    if GRADED.fullmatch(text):
        prefix = re.sub(r"^(stage|grade|g|[cp](?=[tnm]))", "", text)[:1]
        return (prefix if prefix in "tnm" else "") + "".join(_grade(text))
    return SEXES.get(text, text)


def _one_spelling(values: pd.Series) -> pd.Series:
    """Each level under the first of its spellings."""
    first: dict[str, object] = {}
    spelled = {level: first.setdefault(level_key(level), level) for level in values.cat.categories}
    if len(first) == len(spelled):
        return values
    return (
        values.astype(object)
        .map(spelled)
        .astype(pd.CategoricalDtype(list(first.values()), values.cat.ordered))
    )


@dataclass(frozen=True)
class Coding:
    """How one covariate becomes terms: a number as it is, and each group of levels against the first.

    Attributes
    ----------
    groups
        None for a number. Else the commonest group comes first, and one of several levels holds rare ones.
    """

    name: str
    groups: tuple[tuple[str, ...], ...] | None = None

    @classmethod
    def learn(cls, values: pd.Series, fewest: int = FEWEST_IN_LEVEL) -> Self:
        """From a ``covariate``'s values in the patients that a model is fitted to. No outcome is used."""
        if not isinstance(values.dtype, pd.CategoricalDtype):
            return cls(str(values.name))
        sizes = values.value_counts(sort=False).rename(str)
        sizes = sizes[sizes > 0]
        if len(sizes) > max(2, len(values) / 2) or (fewest > 1 and len(sizes) > MOST_LEVELS):
            raise InputError(
                f"The covariate {values.name!r} has {len(sizes)} levels for {len(values)} samples "
                f"({some(sizes.index)}). Merge its levels, or make it numeric."
            )
        graded = [level for level in sizes.index if GRADED.fullmatch(level)]
        if values.cat.ordered:
            groups = _with_neighbours(sizes, fewest)
        elif 2 * len(graded) > len(sizes):  # a level such as GX has no place in the order
            groups = _with_neighbours(sizes[sorted(graded, key=_grade)], fewest)
            groups += [[level] for level in sizes.index.difference(graded, sort=False)]
        else:
            groups = [[level] for level in sizes.index]
        groups = _with_each_other(groups, sizes, fewest)
        if groups:
            groups.insert(0, groups.pop(int(np.argmax([sizes[group].sum() for group in groups]))))
        return cls(str(values.name), tuple(map(tuple, groups)))

    @property
    def labels(self) -> list[str]:
        return [" or ".join(group) for group in self.groups or ()]

    def codes(self, values: pd.Series) -> np.ndarray:
        """Each value's group, or -1 for one that is missing or was never seen."""
        codes, distinct = pd.factorize(values)
        known = {level_key(level): code for code, group in enumerate(self.groups or ()) for level in group}
        return np.array([known.get(level_key(value), -1) for value in distinct] + [-1], int)[codes]

    def terms(self, values: pd.Series) -> pd.DataFrame:
        """The model's columns. They are NaN for a value that is missing or was never seen."""
        if self.groups is None:
            return (
                pd.to_numeric(values.astype(object), errors="coerce").astype(np.float64).to_frame(self.name)
            )
        if len(self.groups) < 2:
            return pd.DataFrame({self.name: 0.0}, values.index)
        codes = self.codes(values)[:, None]
        indicators = np.where(codes < 0, np.nan, codes == np.arange(1, len(self.groups)))
        reference, *others = self.labels
        return pd.DataFrame(
            indicators, values.index, [f"{self.name}: {name} vs {reference}" for name in others]
        )


@dataclass(frozen=True, eq=False)
class Terms:
    """Several covariates as centred columns, numbers in training deviations. What is unknown is average."""

    codings: tuple[Coding, ...]
    mean: np.ndarray
    scale: np.ndarray

    @classmethod
    def learn(cls, obs: pd.DataFrame, names: Sequence[str]) -> Self:
        codings = tuple(Coding.learn(covariate(obs, name)) for name in names)
        blocks = [coding.terms(covariate(obs, coding.name)) for coding in codings]
        mean, sd = observed_moments(np.hstack(blocks))
        numeric = np.repeat(
            [coding.groups is None for coding in codings], [block.shape[1] for block in blocks]
        )
        return cls(codings, np.nan_to_num(mean), np.where(numeric & (sd > 0), sd, 1))

    def of(self, obs: pd.DataFrame) -> np.ndarray:
        obs = obs.reindex(columns=[coding.name for coding in self.codings])
        blocks = [coding.terms(covariate(obs, coding.name)) for coding in self.codings]
        return np.nan_to_num((np.hstack(blocks) - self.mean) / self.scale)

    def known_in(self, obs: pd.DataFrame) -> list[str]:
        """The covariates that most of these patients have, in a form that the training patients had too."""
        present = [coding for coding in self.codings if coding.name in obs]
        shares = [coding.terms(covariate(obs, coding.name)).iloc[:, 0].notna().mean() for coding in present]
        return [coding.name for coding, share in zip(present, shares, strict=True) if share > 0.5]


def merged_levels(obs: pd.DataFrame, names: Sequence[str]) -> list[str]:
    """Each group of levels that counts as one, such as "stage: III or IV"."""
    codings = [Coding.learn(covariate(obs, name)) for name in names]
    return [
        f"{coding.name}: {' or '.join(group)}"
        for coding in codings
        for group in coding.groups or ()
        if group[1:]
    ]


def _grade(level: str) -> tuple[str, str]:
    main, detail = GRADED.findall(level.lower())[0]
    return ROMAN.get(main, main), detail


def _with_neighbours(sizes: pd.Series, fewest: int) -> list[list[str]]:
    """Ordered levels, each rare one joined to its smaller neighbour."""
    groups = [[level] for level in sizes.index]
    while len(groups) > 2:
        totals = [sizes[group].sum() for group in groups]
        rarest = int(np.argmin(totals))
        if totals[rarest] >= fewest:
            break
        neighbours = [place for place in (rarest - 1, rarest + 1) if 0 <= place < len(groups)]
        first = min(rarest, min(neighbours, key=totals.__getitem__))
        groups[first : first + 2] = [groups[first] + groups[first + 1]]
    return groups


def _with_each_other(groups: list[list[str]], sizes: pd.Series, fewest: int) -> list[list[str]]:
    """The rare groups as one, which joins the commonest if it is still rare. Two groups always remain."""
    common = [group for group in groups if sizes[group].sum() >= fewest]
    rare = [level for group in groups if group not in common for level in group]
    if not rare or not common:
        return groups
    if sizes[rare].sum() >= fewest or len(common) == 1:
        return [*common, rare]
    commonest = max(common, key=lambda group: sizes[group].sum())
    return [group + rare if group is commonest else group for group in common]
