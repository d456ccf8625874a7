"""The validation, section by section."""

from collections.abc import Callable, Iterator
from functools import wraps

from anndata import AnnData

from pancfs import pl
from pancfs.pl._validated import Validated, horizon_label, method_label, metric_label
from pancfs.reporting.blocks import Blocks, Image, Table, Text
from pancfs.reporting.drawing import draw, plots
from pancfs.reporting.results import Results
from pancfs.reporting.wording import count, listed, p_value
from pancfs.validation.crossval import NO_GENES
from pancfs.validation.predictions import APPARENT, HELD_OUT, HORIZONS, POOLED


def _if_validated(section: Callable[[AnnData, Validated], Blocks]) -> Callable[[Results], Blocks]:
    @wraps(section)
    def blocks(results: Results) -> Blocks:
        if results.validation:
            yield from section(results.adata, results.validation)

    return blocks


@_if_validated
def accuracy(adata: AnnData, validated: Validated) -> Blocks:
    yield Text(
        "Held-out figures come from repeating the whole analysis, the choice of genes included, without the "
        "patients who are then tested. "
        + "External figures test the finished model on another cohort. " * bool(validated.external)
        + "Apparent figures come from the patients the model was fitted to, and look good even for noise."
    )
    metric = validated.headline
    alt = f"{metric_label(metric)} of each method; {validated.method} held-out: {validated.figure(metric)}"
    yield from plots([draw(pl.validation, adata, alt)])
    if validated.survival:
        metrics = ["c_index", "uno_c", *(f"auc_{it}" for it in HORIZONS), "hazard_ratio"]
        rows = [(metric_label(it), it, validated.method) for it in metrics]
        caption = "Estimates with 95% intervals. For C and AUC, 0.5 is chance and 1 is perfect."
        yield from _figures(validated, rows, validated.cohorts, caption)
    if len(validated.differences):
        yield from _comparison(validated)


def _figures(
    validated: Validated, rows: list[tuple[str, str, str]], cohorts: list[str], caption: str
) -> Blocks:
    """A row for each (label, metric, method), and the reason for each figure that is withheld."""
    cells = []
    for label, metric, method in rows:
        spec = ".3f" if metric.startswith("brier") else ".2f"
        cells.append([label, *(format(validated.figure(metric, it, method), spec) for it in cohorts)])
    yield Table(
        ["", *map(validated.cohort_label, cohorts)],
        cells,
        caption,
        prose=[0],
        muted=[place for place, it in enumerate(cohorts, 1) if it == APPARENT],
    )
    reasons: dict[tuple[str, str], list[str]] = {}
    for label, metric, method in rows:
        for cohort in cohorts:
            if note := validated.figure(metric, cohort, method).note:
                reasons.setdefault((label, note), []).append(validated.cohort_label(cohort))
    for (label, note), places in reasons.items():
        yield Text(f"{label} · {', '.join(places)}: {note}.", "note")


def _comparison(validated: Validated) -> Blocks:
    metric = "C" if validated.survival else "AUC"
    cohorts = [it for it in validated.cohorts if it != APPARENT]
    rows = []
    for method, rival in validated.differences[["method", "rival"]].drop_duplicates().to_numpy():
        gaps = [validated.difference(method, rival, it) for it in cohorts]
        label = f"{method_label(method)} against {method_label(rival)}"
        rows.append([label, *(f"{gap:+.3f}" if gap.known else "–" for gap in gaps)])
    yield Text("Beside its rivals", "heading")
    if validated.survival:
        yield _by_method(validated)
    caption = f"The difference in {metric} on the same patients. Above 0, the first model is better."
    yield Table(["", *map(validated.cohort_label, cohorts)], rows, caption, prose=[0])


def _by_method(validated: Validated) -> Table:
    horizons = {it for cohort in validated.cohorts for it in validated.horizons("auc", cohort)}
    metrics = ["c_index", *(f"auc_{it}" for it in HORIZONS if it in horizons)]
    rows = []
    for cohort in validated.cohorts:
        rows.append([validated.cohort_label(cohort)])
        for method in validated.methods:
            if validated.figure("c_index", cohort, method).known:
                figures = (f"{validated.figure(it, cohort, method)}" for it in metrics)
                rows.append([method_label(method), *figures])
    models = [it for it in validated.methods if validated.figure("c_index", APPARENT, it).known]
    sizes = listed(f"{len(validated.final_genes(it)):,} ({method_label(it)})" for it in models)
    return Table(["", *map(metric_label, metrics)], rows, f"Genes in the final models: {sizes}.")


@_if_validated
def risk_groups(adata: AnnData, validated: Validated) -> Blocks:
    if not validated.survival:
        return
    yield Text(
        "In these curves, patients are put at high or low risk by a model that never saw them. A hazard "
        "ratio of 2 means that the high-risk group has events twice as fast; 1 means no difference."
    )
    yield from plots(
        (
            draw(pl.kaplan_meier, adata, f"Kaplan–Meier curves: {validated.once_label(it)}", cohort=it)
            for it in _tested(validated)
        ),
        "Bands are 95% intervals, and ticks mark patients whose follow-up ended without an event.",
    )
    pooled = "A pooled row is the cohorts' random-effects mean."
    yield from plots(
        [draw(pl.forest, adata, f"Forest plot; held-out hazard ratio {validated.figure('hazard_ratio')}")],
        pooled * bool(validated.left_out or POOLED in validated.cohorts),
    )


@_if_validated
def roc(adata: AnnData, validated: Validated) -> Blocks:
    if not validated.survival:
        yield from plots([draw(pl.roc, adata, f"Held-out ROC curves; AUC {validated.figure('auc')}")])
    elif drawn := list(_by_horizon(pl.roc, adata, validated, "auc", _tested(validated), "ROC curves")):
        yield Text(
            "How well the score tells patients who had the event by each time from those who had not. The "
            "further a curve lies above the diagonal, the better. Times with too few patients are left out."
        )
        yield from plots(drawn)


@_if_validated
def stability(adata: AnnData, validated: Validated) -> Blocks:
    counts, final = validated.frequency(), validated.final_genes()
    if counts.empty:
        yield Text(f"{method_label(validated.method)} chose no gene in any fold.")
        return
    steady = int((counts.reindex(final, fill_value=0) > validated.n_folds / 2).sum())
    yield Text(
        f"The {validated.n_folds} refits chose {count(len(counts), 'different gene')} between them. "
        + f"Of the final model's {len(final)}, {steady} came up in more than half. " * bool(final)
        + "A gene that is seldom chosen owes its place to these particular patients."
    )
    drawn = [draw(pl.selection_frequency, adata, "In how many folds each gene was chosen")]
    if sized := len(validated.result["sizes"]) > 0:
        drawn.append(draw(pl.size_curve, adata, "Held-out accuracy against the number of genes"))
    yield from plots(drawn, "Picking the best size from the curve would flatter that size." * sized)


@_if_validated
def probabilities(adata: AnnData, validated: Validated) -> Blocks:
    if not validated.survival:
        return
    if NO_GENES not in set(validated.table["method"]):
        yield Text("Not assessed: run pf.tl.validate with calibration=True.", "note")
        return
    yield Text(
        "A score can rank patients well and still give them the wrong chances. A calibration slope of 1 is "
        "ideal, and below 1 the predictions are too extreme. The Brier score is the error of the predicted "
        "chances: it should be lower than with no genes."
    )
    rows = [(metric_label("calibration_slope"), "calibration_slope", validated.method)]
    for horizon in HORIZONS:
        metric = f"brier_{horizon}"
        rows.append((metric_label(metric), metric, validated.method))
        if horizon in validated.horizons("brier"):
            rows.append(("… with no genes", metric, NO_GENES))
    cohorts = [it for it in validated.cohorts if it != APPARENT]
    yield from _figures(validated, rows, cohorts, "Estimates with 95% intervals.")
    tested = validated.left_out or [HELD_OUT]
    yield from plots(
        [
            *_by_horizon(pl.calibration, adata, validated, "brier", tested, "Calibration plot"),
            *_by_horizon(pl.decision_curve, adata, validated, "brier", tested, "Decision curve"),
        ],
        "Calibration: each point is a group of patients with similar predictions, which come true on the "
        "diagonal. Decision curve: acting on the model helps only where its curve is above both others.",
    )


@_if_validated
def nulls(adata: AnnData, validated: Validated) -> Blocks:
    what = {"random_genes": "sets of as many random genes", "permutations": "reruns on shuffled outcomes"}
    for name, null in validated.result["nulls"].items():
        yield Text(
            f"Of {len(null['draws']):,} {what[name]}, {(null['draws'] >= null['observed']).sum():,} did at "
            f"least as well in held-out patients (p = {p_value(null['pvalue'])})."
        )
    if validated.result["nulls"]:
        yield from plots([draw(pl.nulls, adata, "The held-out figure among those that chance gives")])


def _tested(validated: Validated) -> list[str]:
    """The sets of patients that get curves. Left-out cohorts differ in survival, so they stay apart."""
    return [*(validated.left_out or [HELD_OUT]), *validated.external]


def _by_horizon(
    plot: Callable, adata: AnnData, validated: Validated, kind: str, cohorts: list[str], name: str
) -> Iterator[Image | Text]:
    """One image for each panel, so that a narrow page can stack them."""
    for cohort in cohorts:
        for horizon in validated.horizons(kind, cohort):
            alt = f"{name} at {horizon_label(horizon)}: {validated.cohort_label(cohort)}"
            yield draw(plot, adata, alt, cohort=cohort, years=int(horizon.removesuffix("y")))
