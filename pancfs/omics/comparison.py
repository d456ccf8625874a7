"""What differential expression and methylation share: two groups, and what counts as a difference."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from pancfs._utils.errors import InputError, some
from pancfs.data.cohort import Cohort
from pancfs.data.flow import Step
from pancfs.data.outcomes import Classes


class Comparison(NamedTuple):
    """The samples compared: their positions, whether each is in ``group``, and why the others went."""

    rows: np.ndarray
    in_group: np.ndarray
    reference: str
    group: str
    steps: list[Step]

    def without(self, unusable: np.ndarray, reason: str) -> "Comparison":
        """The comparison less some of its samples. Each side must keep two."""
        if not unusable.any():
            return self
        kept = self.in_group[~unusable]
        if min(kept.sum(), (~kept).sum()) < 2:
            raise InputError(
                f"Each group needs 2 samples, but leaving out {unusable.sum()} ({reason}) leaves "
                f"{kept.sum()} {self.group} and {(~kept).sum()} {self.reference}."
            )
        steps = [*self.steps, Step("samples", reason, int(unusable.sum()), len(kept))]
        return self._replace(rows=self.rows[~unusable], in_group=kept, steps=steps)

    def described(self) -> dict[str, object]:
        sizes = {"n_group": int(self.in_group.sum()), "n_reference": int((~self.in_group).sum())}
        return {"reference": self.reference, "group": self.group, **sizes}


def compare(cohort: Cohort) -> Comparison:
    """The design's ``group`` against its ``reference``. Of two classes, ``group`` is the other one."""
    assert isinstance(cohort.outcome, Classes)
    reference, *others = cohort.outcome.names
    if len(others) > 1:
        raise InputError(
            f"{cohort.design.groupby!r} has {len(others) + 1} classes. Choose one with group=: "
            f"{some(others)}."
        )
    return Comparison(cohort.rows, cohort.outcome.codes == 1, reference, others[0], cohort.steps("samples"))


def check_thresholds(alpha: float, effect: float, name: str, highest: float = np.inf) -> None:
    if not 0 < alpha <= 1:
        raise InputError(f"alpha must be above 0 and at most 1, not {alpha!r}.")
    if not 0 <= effect < highest:
        raise InputError(f"{name} must be at least 0 and below {highest:g}, not {effect!r}.")


def called(table: pd.DataFrame, effect: str, least: float, alpha: float) -> pd.DataFrame:
    """The tests from the smallest p-value up, with ``significant``."""
    significant = (table["padj"] < alpha) & (table[effect].abs() > least)
    return table.assign(significant=significant).sort_index().sort_values("pvalue", kind="stable")
