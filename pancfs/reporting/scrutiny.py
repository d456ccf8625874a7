"""What reviewers ask of a score beyond its accuracy: the clinic, subgroups and known programs."""

import pandas as pd
from anndata import AnnData

from pancfs import pl
from pancfs.reporting.blocks import Blocks, Table, Text
from pancfs.reporting.drawing import draw, plots
from pancfs.reporting.evidence import by_cohort, external_first, if_validated
from pancfs.reporting.wording import listed, number, p_value
from pancfs.results.validation import Interval, Validation, method_label
from pancfs.validation.independence import MULTIVARIABLE, SCORE, UNIVARIATE
from pancfs.validation.predictions import CLINICAL, COMBINED


def _ratio(row: pd.Series | None) -> str:
    if row is None:
        return "–"
    ratio = Interval(row["hazard_ratio"], row["low"], row["high"])
    return f"{ratio}" if ratio.known else "not estimable"


def _adjusted(validated: Validation) -> dict[str, pd.Series]:
    """The score's multivariable row, in each cohort that has one."""
    rows = {name: validated.score_row(name, adjusted=True) for name in external_first(validated)}
    return {name: row for name, row in rows.items() if row is not None}


@if_validated
def hazard_ratio(adata: AnnData, validated: Validation) -> Blocks:
    if validated.independence.empty:
        return
    adjusted, rows = _adjusted(validated), []
    for cohort in external_first(validated):
        rows.append([validated.cohort_label(cohort), _ratio(validated.score_row(cohort, adjusted=False))])
        if (row := adjusted.get(cohort)) is not None:
            rows[-1] += [_ratio(row), p_value(row["pvalue"]), row["adjusted_for"]]
        elif adjusted:
            rows[-1] += ["–", "–", "it has none of the covariates"]
    columns = ["", "Score alone", *(["Adjusted", "p", "Adjusted for"] if adjusted else [])]
    caption = (
        "Hazard ratios (95% CI) per standard deviation (SD) of the score. At 1.3, a patient who scores one "
        "SD higher has events at a 30% higher rate."
    )
    yield Table(columns, rows, caption, prose=[0, 1, 2, 4])
    if not adjusted:
        yield Text("To adjust it for stage, age or other columns, give covariates= (--covariates).", "note")
    yield from plots(by_cohort(pl.score_cox, adata, validated, list(adjusted)[:1], "Multivariable Cox model"))


@if_validated
def independence(adata: AnnData, validated: Validation) -> Blocks:
    if validated.independence.empty:
        return
    yield Text(
        "A score is independent of the clinical data if its hazard ratio holds beside them. The "
        "likelihood-ratio test asks whether adding the score improves their model. A small PH p "
        "(proportional hazards) says that a ratio changes over time, so it is an average over the follow-up."
    )
    adjusted = _adjusted(validated)
    for cohort in external_first(validated):
        yield Text(validated.cohort_label(cohort), "heading")
        if cohort in adjusted:
            yield Text(_adjustment(validated, cohort, adjusted[cohort]))
        yield _cox_table(validated.part(validated.independence, cohort))
        if cohort in list(adjusted)[1:]:  # the first one's is at the top of the page
            yield from plots(by_cohort(pl.score_cox, adata, validated, [cohort], "Multivariable Cox model"))


def _adjustment(validated: Validation, cohort: str, row: pd.Series) -> str:
    text = f"Adjusted for {row['adjusted_for']}."
    used = f", {row['adjusted_for']}, "
    if lacking := [name for name in validated.params["covariates"] if f", {name}, " not in used]:
        text += f" This cohort has no usable {listed(lacking)}."
    if not pd.isna(row["lr_pvalue"]):
        text += (
            f" Likelihood-ratio test: χ² = {number(row['lr_statistic'])}, p = {p_value(row['lr_pvalue'])}."
        )
    models = {"the clinical data": CLINICAL, "the genes": validated.method, "both": COMBINED}
    found = {label: validated.estimate("c_index", cohort, method) for label, method in models.items()}
    if all(each.known for each in found.values()):
        text += f" Harrell's C is {listed(f'{each} with {label}' for label, each in found.items())}."
    return text


def _cox_table(table: pd.DataFrame) -> Table:
    rows = []
    for model, heading in (
        (UNIVARIATE, "Each alone (univariate)"),
        (MULTIVARIABLE, "Together (multivariable)"),
    ):
        if len(terms := table[table["model"] == model]):
            rows.append([heading])
        for _, row in terms.iterrows():
            term = "Risk score, per SD" if row["term"] == SCORE else row["term"]
            tests = p_value(row["pvalue"]), p_value(row["ph_pvalue"])
            rows.append([term, _ratio(row), *tests, f"{row['n']:,} / {row['events']:,}"])
    return Table(["Term", "Hazard ratio (95% CI)", "p", "PH p", "Patients / events"], rows, prose=[0])


@if_validated
def subgroups(adata: AnnData, validated: Validation) -> Blocks:
    cohorts = [name for name in external_first(validated) if len(validated.part(validated.subgroups, name))]
    if not cohorts:
        return
    yield Text(
        "Does the score work alike in every kind of patient? Read the interaction p, and not whether one "
        "subgroup's interval crosses 1. The p-values are not corrected for the number of columns."
    )
    yield Text(
        "For a treatment column, the interaction is the test of whether the score predicts benefit from "
        "that treatment. It is causal only if the treatment was randomised."
    )
    yield from plots(by_cohort(pl.subgroups, adata, validated, cohorts, "Hazard ratios in subgroups"))


@if_validated
def programs(adata: AnnData, validated: Validation) -> Blocks:
    if validated.programs.empty:
        return
    yield Text(
        "Is the score only subtype, purity or proliferation by another name? If so, it follows that program "
        "closely, and its hazard ratio falls towards 1 once the program is allowed for."
    )
    rows = []
    for cohort in external_first(validated):
        rows.append([validated.cohort_label(cohort)])
        for _, row in validated.part(validated.programs, cohort).iterrows():
            name, genes = row["program"], "clinical column"
            if row["listed"]:
                name, genes = method_label(name), f"{row['measured']:,} of {row['listed']:,}"
            ratio = "not tested" if pd.isna(row["correlation"]) else _ratio(row)
            rows.append([name, genes, number(row["correlation"]), ratio, p_value(row["pvalue"])])
    columns = ["Program", "Genes measured", "Correlation", "Score's hazard ratio after it", "p"]
    yield Table(
        columns, rows, "A program needs half of its genes. Ratios are per SD, with 95% intervals.", [0]
    )
    if validated.programs["correlation"].notna().any():
        yield from plots([draw(pl.programs, adata, "The hazard ratio after each program", name="programs")])


@if_validated
def heatmap(adata: AnnData, validated: Validation) -> Blocks:
    if validated.survival and validated.final_genes():
        caption = "Each column is a patient, under their time to the event or to the last follow-up."
        if not validated.evaluated:
            caption += (
                " The order comes from models that never saw the patient; the genes are the final model's."
            )
        alt = "The genes' expression in patients ordered by risk, with outcomes"
        yield from plots([draw(pl.heatmap, adata, alt, name="heatmap")], caption)
