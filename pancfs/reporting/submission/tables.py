"""The tables of a paper. Each is a function from the ``Paper`` to a sheet, and ``sheets`` orders them."""

from collections.abc import Callable, Iterable, Iterator

import pandas as pd

from pancfs.reporting.submission import patients
from pancfs.reporting.submission.paper import Paper
from pancfs.reporting.submission.workbook import Cell, Number, Row, Sheet
from pancfs.reporting.wording import listed, number
from pancfs.results.validation import Interval, method_label
from pancfs.validation.independence import MULTIVARIABLE, SCORE, UNIVARIATE
from pancfs.validation.metrics import metric_label, metric_named
from pancfs.validation.predictions import APPARENT, FROZEN, HELD_OUT

_RATIO = "Hazard ratio (95% CI)"


def sheets(paper: Paper) -> list[Sheet]:
    """Those that have something to show."""
    makers = (
        patients.table_one,
        _signature,
        _accuracy,
        _comparisons,
        _chance,
        _cox,
        _subgroups,
        _programs,
        _risk_groups,
        patients.flow,
    )
    return [sheet for make in makers if (sheet := make(paper)).rows]


def _p(value: float) -> Number:
    return Number(value, '[<0.001]"<0.001";0.000')


def _ratio(row: pd.Series) -> str:
    return format(Interval(row["hazard_ratio"], row["low"], row["high"]))


def _by_cohort(
    paper: Paper, table: pd.DataFrame, rows_of: Callable[[pd.DataFrame], Iterable[Row]]
) -> list[Row]:
    rows: list[Row] = []
    for cohort in paper.validation.cohorts:
        if len(part := paper.validation.part(table, cohort)):
            rows += [[paper.cohort_label(cohort)], *rows_of(part)]
    return rows


def _held_out(paper: Paper) -> list[str]:
    if paper.validation.evaluated:
        return []
    return [
        "Held-out: each patient was scored by models that were fitted without that patient, so these "
        "estimates are of the procedure and not of the final genes."
    ]


def _signature(paper: Paper) -> Sheet:
    signature, validation = paper.signature, paper.validation
    extra: dict[str, Cell]
    if validation.evaluated:
        used, header = set(validation.final_genes()), "Measured under this name"
        extra = {gene: "yes" if gene in used else "no" for gene in signature.genes}
    else:
        chosen, header = validation.frequency(), "Folds that chose it"
        extra = {gene: Number(chosen.get(gene, 0) / validation.n_folds, "0%") for gene in signature.genes}
    rows: list[Row] = [
        [str(gene), Number(weight, "0.0000"), extra[gene]] for gene, weight in signature.coefficients.items()
    ]
    values = f"expression on the {signature.scale} scale"
    if signature.is_bare and signature.given and signature.given.standardized:
        values = "z-score within the cohort"
    offset = f", plus {number(signature.model.offset, '.6g')}" if signature.model.offset else ""
    cutoff = "the cohort's median" if signature.is_bare else number(signature.cutoff, ".6g")
    notes = [
        f"The score is the sum of each coefficient times the gene's {values}{offset}. A score above {cutoff} "
        "is high risk."
    ]
    if validation.evaluated and (renamed := sorted(used - set(signature.genes))):
        notes.append(f"Genes that the cohort measures under another name were used too: {listed(renamed)}.")
    if signature.is_bare and signature.given and signature.given.averaged:
        notes.append("The score is made of means, which were taken over the measured genes alone.")
    if not signature.usable:
        notes.append("This formula carries no usable signal. It is shown for the record only.")
    return Sheet("Signature", "Genes and coefficients", ["Gene", "Coefficient", header], rows, notes)


def _accuracy(paper: Paper) -> Sheet:
    validation = paper.validation

    def rows_of(part: pd.DataFrame) -> Iterator[Row]:
        for name in part["metric"].unique():
            metric = metric_named(name)
            digits = f".{metric.decimals if metric else 2}f"
            each = (
                validation.estimate(name, part["cohort"].iloc[0], method) for method in validation.methods
            )
            yield [metric_label(name), *(format(estimate, digits) for estimate in each)]

    notes = [
        "Each cell is an estimate with its 95% confidence interval. AUC: area under the time-dependent ROC "
        "curve. –: not estimated.",
        *_held_out(paper),
    ]
    if APPARENT in validation.cohorts:
        notes.append(
            "Apparent: on the patients that the model was fitted to. These estimates are optimistic, and "
            "are not validation."
        )
    if FROZEN in validation.methods:
        notes.append("Frozen: the signature with each patient scored alone, without rescaling to the cohort.")
    columns = ["Measure", *map(paper.model_label, validation.methods)]
    return Sheet(
        "Accuracy", "Accuracy of each model", columns, _by_cohort(paper, validation.table, rows_of), notes
    )


def _comparisons(paper: Paper) -> Sheet:
    def rows_of(part: pd.DataFrame) -> Iterator[Row]:
        for row in part.itertuples():
            reading = "better" if row.low > 0 else "worse" if row.high < 0 else "inconclusive"
            difference = Interval(row.estimate, row.low, row.high, row.note)
            yield [paper.model_label(row.method), paper.model_label(row.rival), f"{difference:.3f}", reading]

    notes = [
        "Differences are paired, and a positive one favours the model. Inconclusive: the interval does not "
        "exclude 0. CI: confidence interval."
    ]
    if paper.validation.n_repeats > 2:
        notes.append(
            "A held-out difference uses the repeats that both models ran in, so it may not equal the "
            "difference of their estimates."
        )
    columns = ["Model", "Comparator", "Difference in C (95% CI)", "The model is"]
    rows = _by_cohort(paper, paper.validation.differences, rows_of)
    return Sheet("Comparisons", "Differences in Harrell's C", columns, rows, notes, labels=2)


def _chance(paper: Paper) -> Sheet:
    validation = paper.validation
    tests = [(cohort, "Random genes", validation.random_genes(cohort)) for cohort in validation.tested]
    tests.append((HELD_OUT, "Shuffled outcomes", validation.nulls.get("permutations")))
    rows: list[Row] = [
        [
            paper.cohort_label(cohort),
            kind,
            Number(len(null["draws"])),
            Number(null["observed"], "0.00"),
            Number(pd.Series(null["draws"]).median(), "0.00"),
            _p(null["pvalue"]),
        ]
        for cohort, kind, null in tests
        if null
    ]
    columns = ["Cohort", "Against", "Draws", "Signature's C", "Median C of the draws", "p"]
    note = "p is the share of draws with a C at least as high, counting the signature as one of them."
    return Sheet("Against chance", "The signature against chance", columns, rows, [note], labels=2)


def _cox(paper: Paper) -> Sheet:
    validation = paper.validation
    models = [
        model for model in (UNIVARIATE, MULTIVARIABLE) if model in set(validation.independence["model"])
    ]

    def rows_of(part: pd.DataFrame) -> Iterator[Row]:
        for term, rows in part.groupby("term", sort=False, observed=True):
            cells: list[Cell] = ["Score, per SD" if term == SCORE else str(term)]
            for model in models:
                if len(found := rows[rows["model"] == model]):
                    row = found.iloc[0]
                    cells += [
                        f"{row['n']:,} / {row['events']:,}",
                        _ratio(row),
                        _p(row["pvalue"]),
                        _p(row["ph_pvalue"]),
                    ]
                else:
                    cells += ["–"] * 4
            yield cells

    columns = ["Variable"]
    for model in models:
        columns += ["Patients / events", f"{model.capitalize()} hazard ratio (95% CI)", "p", "PH p"]
    notes = [
        "Each model uses the patients who have all of its variables. Numeric variables are per unit. CI: "
        "confidence interval. SD: standard deviation. PH p: test of proportional hazards. –: not estimable."
    ]
    for cohort in validation.tested:
        if (row := validation.score_row(cohort, adjusted=True)) is not None and pd.notna(row["lr_pvalue"]):
            p = "p < 0.001" if row["lr_pvalue"] < 0.001 else f"p = {row['lr_pvalue']:.3f}"
            notes.append(
                f"{paper.cohort_label(cohort)}: likelihood-ratio test of adding the score to "
                f"{row['adjusted_for']}: χ² = {row['lr_statistic']:.2f}, {p}."
            )
    rows = _by_cohort(paper, validation.independence, rows_of)
    return Sheet(
        "Cox models", f"Cox models of {validation.endpoint}", columns, rows, [*notes, *_held_out(paper)]
    )


def _subgroups(paper: Paper) -> Sheet:
    def rows_of(part: pd.DataFrame) -> Iterator[Row]:
        for (_, row), later in zip(part.iterrows(), part["column"].duplicated(), strict=True):
            name, test = ("", "") if later else (row["column"], _p(row["interaction_pvalue"]))
            yield [
                name,
                row["level"],
                Number(row["n"]),
                Number(row["events"]),
                _ratio(row),
                _p(row["pvalue"]),
                test,
            ]

    columns = ["Variable", "Subgroup", "Patients", "Events", _RATIO, "p", "Interaction p"]
    note = (
        "Hazard ratios are per standard deviation of the score. The interaction p tests whether the "
        "subgroups share one, and is not adjusted for multiple testing. CI: confidence interval. –: too few "
        "events."
    )
    rows = _by_cohort(paper, paper.validation.subgroups, rows_of)
    return Sheet("Subgroups", "The score in subgroups", columns, rows, [note, *_held_out(paper)], labels=2)


def _programs(paper: Paper) -> Sheet:
    def rows_of(part: pd.DataFrame) -> Iterator[Row]:
        for _, row in part.iterrows():
            genes = f"{row['measured']} of {row['listed']}" if row["listed"] else "clinical column"
            yield [
                method_label(row["program"]),
                genes,
                Number(row["correlation"], "0.00"),
                _ratio(row),
                _p(row["pvalue"]),
            ]

    columns = ["Program", "Genes measured", "Correlation with the score", _RATIO, "p"]
    note = (
        "Hazard ratios are per standard deviation of the score, adjusted for that program. For a column "
        "with several levels, the correlation is the multiple one. CI: confidence interval. –: under half "
        "of the genes were measured, or not estimable."
    )
    rows = _by_cohort(paper, paper.validation.programs, rows_of)
    return Sheet("Programs", "The score after known programs", columns, rows, [note, *_held_out(paper)])


def _risk_groups(paper: Paper) -> Sheet:
    validation = paper.validation

    def rows_of(part: pd.DataFrame) -> Iterator[Row]:
        for row in part[part["group"] != "all"].itertuples():
            versus: list[Cell] = ["reference", ""]
            if row.group == "high":
                versus = [
                    format(validation.estimate("hazard_ratio", row.cohort)),
                    _p(part["log_rank_pvalue"].max()),
                ]
            medians = map(patients.months, (row.median_follow_up, row.median_survival))
            yield [f"{row.group.capitalize()} risk", Number(row.n), Number(row.events), *medians, *versus]

    columns = [
        "Group",
        "Patients",
        "Events",
        "Median follow-up, months",
        "Median survival, months",
        _RATIO,
        "Log-rank p",
    ]
    notes = [f"{patients.FOLLOW_UP} CI: confidence interval."]
    if not validation.evaluated:
        notes.append("Held-out groups have no log-rank p, which would be too small for out-of-fold scores.")
    if validation.n_repeats > 1:
        notes.append(
            "Held-out counts and medians are of the first repeat, and the hazard ratio is averaged over all "
            "repeats."
        )
    return Sheet(
        "Risk groups", "Survival by risk group", columns, _by_cohort(paper, validation.groups, rows_of), notes
    )
