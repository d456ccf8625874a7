"""The validation, section by section."""

from collections.abc import Callable, Iterator
from functools import wraps

from anndata import AnnData

from pancfs import pl
from pancfs.reporting.blocks import Blocks, Image, Table, Text
from pancfs.reporting.drawing import draw, plots
from pancfs.reporting.results import Results
from pancfs.reporting.wording import count, listed, p_value
from pancfs.results.validation import Validation, method_label
from pancfs.validation.horizons import horizon_label, horizon_years
from pancfs.validation.metrics import metric_label, metric_named
from pancfs.validation.predictions import APPARENT, NO_GENES, POOLED


def _if_validated(section: Callable[[AnnData, Validation], Blocks]) -> Callable[[Results], Blocks]:
    @wraps(section)
    def blocks(results: Results) -> Blocks:
        if results.validation:
            yield from section(results.adata, results.validation)

    return blocks


@_if_validated
def accuracy(adata: AnnData, validated: Validation) -> Blocks:
    text = (
        "Held-out estimates come from repeating the whole analysis without the patients who are then tested. "
        "Apparent estimates come from the patients the model was fitted to, and look good even for noise."
    )
    if validated.evaluated:
        text = "Nothing of the formula was refitted on these patients."
    elif validated.external:
        text += " External estimates test the finished model on another cohort."
    yield Text(text)
    metric = validated.headline
    alt = f"{metric_label(metric)} of each method; {validated.method} held-out: {validated.estimate(metric)}"
    yield from plots([draw(pl.validation, adata, alt)])
    rows = [
        (metric_label(name), name, validated.method) for name in validated.metrics if not _of_chances(name)
    ]
    caption = "Estimates with 95% intervals. For C and AUC, 0.5 is chance and 1 is perfect."
    yield from _estimates(validated, rows, validated.cohorts, caption)
    if len(validated.differences):
        yield from _comparison(validated)


def _of_chances(name: str) -> bool:
    metric = metric_named(name)
    return metric is not None and metric.of_chances


def _estimates(
    validated: Validation, rows: list[tuple[str, str, str]], cohorts: list[str], caption: str
) -> Blocks:
    """A row for each (label, metric, method), and the reason for each estimate that is withheld."""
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


@_if_validated
def risk_groups(adata: AnnData, validated: Validation) -> Blocks:
    if not validated.survival:
        return
    yield Text(
        "In these curves, patients are put at high or low risk by a model that never saw them. A hazard "
        "ratio of 2 means that the high-risk group has events twice as fast; 1 means no difference."
    )
    yield from plots(
        (
            draw(pl.kaplan_meier, adata, f"Kaplan–Meier curves: {validated.once_label(name)}", cohort=name)
            for name in _tested(validated)
        ),
        "Bands are 95% intervals, and ticks mark patients whose follow-up ended without an event.",
    )
    pooled = validated.left_out or POOLED in validated.cohorts
    yield from plots(
        [draw(pl.forest, adata, f"Forest plot; held-out hazard ratio {validated.estimate('hazard_ratio')}")],
        "A pooled row is the cohorts' random-effects mean." if pooled else "",
    )


@_if_validated
def roc(adata: AnnData, validated: Validation) -> Blocks:
    if not validated.survival:
        yield from plots([draw(pl.roc, adata, f"Held-out ROC curves; AUC {validated.estimate('auc')}")])
    elif drawn := list(_by_horizon(pl.roc, adata, validated, "auc", _tested(validated), "ROC curves")):
        yield Text(
            "How well the score tells patients who had the event by each time from those who had not. The "
            "further a curve lies above the diagonal, the better. Times with too few patients are left out."
        )
        yield from plots(drawn)


@_if_validated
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


@_if_validated
def probabilities(adata: AnnData, validated: Validation) -> Blocks:
    if not validated.survival:
        return
    if not validated.estimate("calibration_slope").known and NO_GENES not in set(validated.table["method"]):
        if not validated.evaluated:
            yield Text("Not assessed: run pf.tl.validate with calibration=True.", "note")
        return
    yield Text(
        "A score can rank patients well and still give them the wrong chances. A calibration slope of 1 is "
        "ideal, and below 1 the predictions are too extreme. The Brier score is the error of the predicted "
        "chances: it should be lower than with no genes."
    )
    rows = []
    for name in filter(_of_chances, validated.metrics):
        rows.append((metric_label(name), name, validated.method))
        if validated.estimate(name, method=NO_GENES).known:
            rows.append(("… with no genes", name, NO_GENES))
    cohorts = [name for name in validated.cohorts if name != APPARENT]
    yield from _estimates(validated, rows, cohorts, "Estimates with 95% intervals.")
    tested = _tested(validated)
    yield from plots(
        [
            *_by_horizon(pl.calibration, adata, validated, "brier", tested, "Calibration plot"),
            *_by_horizon(pl.decision_curve, adata, validated, "brier", tested, "Decision curve"),
        ],
        "Calibration: each point is a group of patients with similar predictions, which come true on the "
        "diagonal. Decision curve: acting on the model helps only where its curve is above both others.",
    )


@_if_validated
def nulls(adata: AnnData, validated: Validation) -> Blocks:
    what = {"random_genes": "sets of as many random genes", "permutations": "reruns on shuffled outcomes"}
    for name, null in validated.nulls.items():
        yield Text(
            f"Of {len(null['draws']):,} {what[name]}, {(null['draws'] >= null['observed']).sum():,} did at "
            f"least as well in held-out patients (p = {p_value(null['pvalue'])})."
        )
    if validated.nulls:
        yield from plots([draw(pl.nulls, adata, "The held-out estimate among those that chance gives")])


def _tested(validated: Validation) -> list[str]:
    """The sets of patients that get curves. Left-out cohorts differ in survival, so they stay apart."""
    return [*validated.left_out, *validated.external] if validated.left_out else validated.tested


def _by_horizon(
    plot: Callable, adata: AnnData, validated: Validation, kind: str, cohorts: list[str], name: str
) -> Iterator[Image | Text]:
    """One image for each panel, so that a narrow page can stack them."""
    for cohort in cohorts:
        for horizon in validated.horizons(kind, cohort):
            alt = f"{name} at {horizon_label(horizon)}: {validated.cohort_label(cohort)}"
            yield draw(plot, adata, alt, cohort=cohort, years=horizon_years(horizon))
