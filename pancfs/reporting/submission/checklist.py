"""``checklist.md``. The items are in its template; what this study can point to is worked out here."""

from collections.abc import Sequence
from importlib.resources import files

from jinja2 import StrictUndefined, Template

from pancfs.reporting.submission.markdown import escaped
from pancfs.reporting.submission.paper import Paper
from pancfs.reporting.submission.workbook import Sheet
from pancfs.results.validation import Validation


def checklist(paper: Paper, sheets: Sequence[Sheet]) -> str:
    validation, figures = paper.validation, _figures(paper.validation)
    numbers = {sheet.name: number for number, sheet in enumerate(sheets, 1)}

    def table(*names: str) -> str:
        return _joined(*(f"Table {numbers[name]} ({name})" for name in names if name in numbers))

    def figure(*stems: str) -> str:
        return _joined(*(f"`figures/{stem}`" for stem in stems if figures[stem]))

    source = (files(__package__) / "checklist.md.jinja").read_text(encoding="utf-8")
    return Template(source, undefined=StrictUndefined, trim_blocks=True, keep_trailing_newline=True).render(
        title=escaped(paper.title),
        at=_joined,
        table=table,
        figure=figure,
        developed=not validation.evaluated,
        external=bool(validation.external),
        clusters=len(validation.left_out) + len(validation.external) > 1,
        described=len(validation.characteristics) > 0,
        adjusted=any(validation.score_row(cohort, adjusted=True) is not None for cohort in validation.tested),
        correlated=figures["programs"],
        calibrated=figures["calibration_<cohort>"],
    )


def _joined(*places: str) -> str:
    return "; ".join(filter(None, places))


def _figures(validation: Validation) -> dict[str, bool]:
    """Whether the study has what each figure draws."""
    chances = any(validation.horizons("brier", cohort) for cohort in validation.tested)
    return {
        "kaplan_meier_<cohort>": True,
        "accuracy": True,
        "score_cox_<cohort>": True,
        "subgroups_<cohort>": len(validation.subgroups) > 0,
        "programs": len(validation.programs) > 0 and bool(validation.programs["correlation"].notna().any()),
        "calibration_<cohort>": chances,
        "decision_curve_<cohort>": chances,
        "roc_<cohort>": any(validation.horizons("auc", cohort) for cohort in validation.tested),
        "nulls": bool(validation.nulls) or len(validation.external_nulls) > 0,
    }
