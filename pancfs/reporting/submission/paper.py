"""What the files of a submission are about."""

from typing import NamedTuple

from pancfs.reporting.names import Names
from pancfs.reporting.results import Results
from pancfs.reporting.wording import count
from pancfs.results.validation import Validation, method_label
from pancfs.signature.model import Signature
from pancfs.validation.predictions import APPARENT, HELD_OUT


class Paper(NamedTuple):
    results: Results
    validation: Validation
    signature: Signature
    names: Names

    @property
    def title(self) -> str:
        title = self.names.title or f"A signature of {count(len(self.signature.genes), 'gene')}"
        return f"{title} (simulated data)" if self.results.simulated else title

    @property
    def training(self) -> str:
        return self.names.cohort or ("Pooled data" if self.validation.left_out else "Training cohort")

    def cohort_label(self, cohort: str) -> str:
        if cohort in (HELD_OUT, APPARENT):
            return f"{self.training} ({cohort})"
        return self.validation.cohort_label(cohort)

    def model_label(self, method: str) -> str:
        return "Signature" if method == self.validation.method else method_label(method)
