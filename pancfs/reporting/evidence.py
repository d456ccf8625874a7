"""The validation, section by section."""

from collections.abc import Callable, Iterator
from functools import wraps

import numpy as np
from anndata import AnnData

from pancfs import pl
from pancfs.data.outcomes import DAYS_PER_YEAR
from pancfs.reporting.blocks import Blocks, Image, Table, Text
from pancfs.reporting.drawing import draw, file_names, plots
from pancfs.reporting.results import Results
from pancfs.reporting.wording import count, listed, p_value
from pancfs.results.validation import Validation, method_label
from pancfs.validation.metrics import metric_label, metric_named
from pancfs.validation.predictions import APPARENT, CLINICAL, COMBINED, HELD_OUT, NO_GENES, POOLED


def if_validated(section: Callable[[AnnData, Validation], Blocks]) -> Callable[[Results], Blocks]:
    @wraps(section)
    def blocks(results: Results) -> Blocks:
        if results.validation:
            yield from section(results.adata, results.validation)

    return blocks


@if_validated
def accuracy(adata: AnnData, validated: Validation) -> Blocks:
    text = (
        "Held-out estimates come from repeating the whole analysis without the patients who are then tested. "
        "Apparent estimates come from the patients the model was fitted to, and look good even for noise."
    )
    if validated.evaluated:
        text = "Nothing of the formula was refitted on these patients."
        if not validated.params["own_clinical_models"]:
            text += " The clinical models were cross-validated in this cohort."
    elif validated.external:
        text += " External estimates test the finished model on another cohort."
    yield Text(text)
    metric = validated.headline
    alt = (
        f"{metric_label(metric)} of each method; {method_label(validated.method)}: "
        f"{validated.estimate(metric)}"
    )
    yield from plots([draw(pl.validation, adata, alt, name="accuracy")])
    rows = [
        (metric_label(name), name, validated.method) for name in validated.metrics if not _of_chances(name)
    ]
    caption = "Estimates with 95% intervals. For C and AUC, 0.5 is chance and 1 is perfect."
    yield from _estimates(validated, rows, validated.cohorts, caption)
    if validated.survival and (validated.left_out or POOLED in validated.cohorts):
        alt = "The hazard ratio between the risk groups in each cohort"
        caption = "A pooled row is the cohorts' random-effects mean."
        yield from plots([draw(pl.forest, adata, alt, name="forest")], caption)
    if len(validated.differences):
        yield from _comparison(validated)


def _of_chances(name: str) -> bool:
    metric = metric_named(name)
    return metric is not None and metric.of_chances


def _estimates(
    validated: Validation, rows: list[tuple[str, str, str]], cohorts: list[str], caption: str
) -> Blocks:
    """A row for each (label, metric, method), and the reason for each estimate that is missing."""
    cells = []
    for label, metric, method in rows:
        record = metric_named(metric)
        spec = f".{record.decimals if record else 2}f"
        cells.append([label, *(format(validated.estimate(metric, name, method), spec) for name in cohorts)])
    yield Table(
        ["", *map(validated.cohort_label, cohorts)],
        cells,
        caption,
        prose=[0],
        muted=[place for place, name in enumerate(cohorts, 1) if name == APPARENT],
    )
    reasons: dict[tuple[str, str], list[str]] = {}
    for label, metric, method in rows:
        for cohort in cohorts:
            if note := validated.estimate(metric, cohort, method).note:
                reasons.setdefault((label, note), []).append(validated.cohort_label(cohort))
    for (label, note), places in reasons.items():
        yield Text(f"{label} · {', '.join(places)}: {note}.", "note")


def _comparison(validated: Validation) -> Blocks:
    metric = "C" if validated.survival else "AUC"
    cohorts = [name for name in validated.cohorts if name != APPARENT]
    rows = []
    for method, rival in validated.differences[["method", "rival"]].drop_duplicates().to_numpy():
        gaps = [validated.difference(method, rival, name) for name in cohorts]
        label = f"{method_label(method)} against {method_label(rival)}"
        rows.append([label, *(f"{gap:+.3f}" if gap.known else "–" for gap in gaps)])
    yield Text("Beside its comparators", "heading")
    if validated.survival:
        yield _by_method(validated)
    caption = f"The difference in {metric} on the same patients. Above 0, the first model is better."
    if validated.n_repeats > 2:
        caption += " Clinical models and slow comparators are compared on the first two repeats."
    yield Table(["", *map(validated.cohort_label, cohorts)], rows, caption, prose=[0])


def _by_method(validated: Validation) -> Table:
    horizons = {name for cohort in validated.cohorts for name in validated.horizons("auc", cohort)}
    metrics = ["c_index", *(f"auc_{name}" for name in validated.all_horizons if name in horizons)]
    rows = []
    for cohort in validated.cohorts:
        rows.append([validated.cohort_label(cohort)])
        for method in validated.methods:
            if validated.estimate("c_index", cohort, method).known:
                figures = (f"{validated.estimate(name, cohort, method)}" for name in metrics)
                rows.append([method_label(method), *figures])
    models = [name for name in validated.methods if validated.final_genes(name)]
    sizes = listed(f"{len(validated.final_genes(name)):,} ({method_label(name)})" for name in models)
    return Table(["", *map(metric_label, metrics)], rows, f"Genes in the final models: {sizes or 'none'}.")


@if_validated
def risk_groups(adata: AnnData, validated: Validation) -> Blocks:
    if not validated.survival:
        return
    yield Text(
        "In these curves, patients are put at high or low risk by a model that never saw them. A hazard "
        "ratio of 2 means that the high-risk group has events twice as fast; 1 means no difference."
    )
    yield from plots(
        by_cohort(pl.kaplan_meier, adata, validated, _with_curves(validated), "Kaplan–Meier curves"),
        "Bands are 95% intervals, and ticks mark patients whose follow-up ended without an event. The axes "
        "end where too few patients remain.",
    )


@if_validated
def medians(_: AnnData, validated: Validation) -> Blocks:
    if validated.groups.empty:
        return
    names, rows = {"all": "All patients", "low": "Low risk", "high": "High risk"}, []
    for cohort in external_first(validated):
        rows.append([validated.once_label(cohort)])
        for row in validated.part(validated.groups, cohort).itertuples():
            times = _months(row.median_survival), _months(row.median_follow_up)
            rows.append(
                [names[row.group], f"{row.n:,} / {row.events:,}", *times, p_value(row.log_rank_pvalue)]
            )
    caption = "Times are in months. Follow-up is by the reverse Kaplan–Meier method."
    if not validated.evaluated:
        caption += (
            " Held-out groups get no log-rank p: their models share patients, which makes it too small."
        )
    yield Table(["", "Patients / events", "Median survival", "Median follow-up", "Log-rank p"], rows, caption)


def _months(days: float) -> str:
    return "not reached" if np.isnan(days) else f"{12 * days / DAYS_PER_YEAR:.1f}"


@if_validated
def coverage(_: AnnData, validated: Validation) -> Blocks:
    rows = [
        [
            method_label(row.method),
            f"{row.measured:,} of {row.listed:,}",
            "yes" if row.method in validated.methods else "no",
        ]
        for row in validated.coverage.itertuples()
    ]
    if rows:
        caption = (
            "A list needs half of its genes. One with genes missing may do worse here than as published."
        )
        yield Table(["Gene list", "Genes measured", "Tested"], rows, caption, prose=[0])


@if_validated
def roc(adata: AnnData, validated: Validation) -> Blocks:
    if not validated.survival:
        yield from plots(by_cohort(pl.roc, adata, validated, [HELD_OUT], "ROC curves"))
    elif cohorts := [name for name in _with_curves(validated) if validated.horizons("auc", name)]:
        yield Text(
            "How well the score tells patients who had the event by each time from those who had not. The "
            "further a curve lies above the diagonal, the better. Times with too few patients are left out."
        )
        yield from plots(by_cohort(pl.roc, adata, validated, cohorts, "ROC curves"))


@if_validated
def stability(adata: AnnData, validated: Validation) -> Blocks:
    if validated.evaluated:
        return
    counts, final = validated.frequency(), validated.final_genes()
    if counts.empty:
        yield Text(f"{method_label(validated.method)} chose no gene in any fold.")
        return
    steady = int((counts.reindex(final, fill_value=0) > validated.n_folds / 2).sum())
    text = f"The {validated.n_folds} refits chose {count(len(counts), 'different gene')} between them. "
    if final:
        text += f"Of the final model's {len(final)}, {steady} came up in more than half. "
    yield Text(text + "A gene that is seldom chosen owes its place to these particular patients.")
    drawn = [draw(pl.selection_frequency, adata, "In how many folds each gene was chosen")]
    if sized := len(validated.sizes) > 0:
        drawn.append(draw(pl.size_curve, adata, "Held-out accuracy against the number of genes"))
    yield from plots(drawn, "Picking the best size from the curve would flatter that size." if sized else "")


@if_validated
def probabilities(adata: AnnData, validated: Validation) -> Blocks:
    if not validated.survival:
        return
    tested = [name for name in _with_curves(validated) if _has_chances(validated, name)]
    if (
        not tested
        and not validated.estimate("calibration_slope").known
        and NO_GENES not in set(validated.table["method"])
    ):
        if not validated.evaluated:
            yield Text("Not assessed: run pf.tl.validate with calibration=True.", "note")
        return
    yield Text(
        "A score can rank patients well and still give them the wrong chances. A calibration slope of 1 is "
        "ideal, and below 1 the predictions are too extreme. The Brier score is the error of the predicted "
        "chances: it should be lower than with no genes."
    )
    rows, stored = [], set(zip(validated.table["method"], validated.table["metric"], strict=True))
    for name in filter(_of_chances, validated.metrics):
        for method in (validated.method, CLINICAL, COMBINED, NO_GENES):
            if (method, name) in stored:
                rows.append((f"{metric_label(name)}: {method_label(method)}", name, method))
    cohorts = [name for name in validated.cohorts if name != APPARENT]
    yield from _estimates(validated, rows, cohorts, "Estimates with 95% intervals.")
    yield from plots(
        [
            *by_cohort(pl.calibration, adata, validated, tested, "Calibration plot"),
            *by_cohort(pl.decision_curve, adata, validated, tested, "Decision curve"),
        ],
        "Calibration: each point is a group of patients with similar predictions, which come true on the "
        "diagonal. Decision curve: a model helps only where its curve is above acting on all and on none.",
    )


def _has_chances(validated: Validation, cohort: str) -> bool:
    return any(
        validated.estimate(f"brier_{horizon}", cohort, method).known
        for horizon in validated.all_horizons
        for method in (validated.method, COMBINED)
    )


@if_validated
def nulls(adata: AnnData, validated: Validation) -> Blocks:
    tried = [
        ("sets of as many random genes", name, validated.random_genes(name)) for name in validated.tested
    ]
    tried.append(("reruns on shuffled outcomes", HELD_OUT, validated.nulls.get("permutations")))
    for what, cohort, null in tried:
        if null:
            yield Text(
                f"Of {len(null['draws']):,} {what}, {(null['draws'] >= null['observed']).sum():,} did at "
                f"least as well in {'held-out patients' if cohort == HELD_OUT else cohort} "
                f"(p = {p_value(null['pvalue'])})."
            )
    if any(null for *_, null in tried):
        yield from plots([draw(pl.nulls, adata, "The estimate among those that chance gives", name="nulls")])


def external_first(validated: Validation) -> list[str]:
    return sorted(validated.tested, key=lambda name: name == HELD_OUT)


def _with_curves(validated: Validation) -> list[str]:
    """The sets of patients that get curves. Left-out cohorts differ in survival, so they stay apart."""
    return [*validated.external, *validated.left_out] if validated.left_out else external_first(validated)


def by_cohort(
    plot: Callable, adata: AnnData, validated: Validation, cohorts: list[str], what: str
) -> Iterator[Image | Text]:
    """One of the paper's figures for each cohort, named after the plot and the cohort."""
    names = file_names([*validated.tested, *validated.left_out])
    for cohort in cohorts:
        alt = f"{what}: {validated.cohort_label(cohort)}"
        yield draw(plot, adata, alt, name=f"{plot.__name__}_{names[cohort]}", cohort=cohort)
