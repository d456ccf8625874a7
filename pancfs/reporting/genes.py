"""The genes: the formula, the ranking, and each gene on the training patients."""

import pandas as pd

from pancfs import pl
from pancfs.data.cohort import NO_CANDIDATES
from pancfs.reporting.blocks import Blocks, Formula, Image, Table, Text
from pancfs.reporting.drawing import draw, plots
from pancfs.reporting.results import Results
from pancfs.reporting.wording import count, number, p_value
from pancfs.results.validation import Interval, method_label
from pancfs.signature.model import SCALES, Signature

TOP, MOST_DRAWN = 20, 40
_STAND_INS = 3


def signature(results: Results) -> Blocks:
    if results.evaluated:
        yield _formula(results.evaluated)
        per_sd = (
            results.evaluated.is_bare and results.evaluated.given and results.evaluated.given.standardized
        )
        scale = (
            "z-score within the cohort" if per_sd else f"expression on the {results.evaluated.scale} scale"
        )
        split = "this cohort's median" if results.evaluated.is_bare else "the signature's own cut-off"
        yield Text(f"Each gene's name stands for its {scale}. The risk groups are split at {split}.")
        if results.validation and (measured := results.validation.measured(results.validation.method)):
            yield Text(f"The cohort measures {measured}, and the score uses those.", "note")
    if results.fitted is None:
        return
    fitted = results.fitted.signature
    if not fitted.genes:
        yield Text(f"{method_label(fitted.method)} chose no gene, so there is no formula.")
        return
    if not fitted.usable:
        yield Text("This formula carries no usable signal. It is shown for the record only.", "warning")
    yield _formula(fitted)
    pooled = ", after the pooled cohorts were put on one scale" if fitted.normalization.pooled else ""
    yield Text(
        f"Each gene's name stands for its expression on the {SCALES[fitted.normalization.units]} scale"
        f"{pooled}. A risk above {number(fitted.cutoff, '.4g')}, the training patients' median, is high. "
        "The coefficients are rounded here: score patients with the signature's file."
    )
    flow = results.fitted.flow
    for step in flow[flow["reason"] == NO_CANDIDATES["measurable"]].itertuples():
        yield Text(
            f"The signature keeps to genes that the external cohorts measure, which cost {step.dropped:,} of "
            f"{count(step.dropped + step.remaining, 'gene')}."
        )
    yield _signature_table(results)
    if results.ranking and results.own_ranking and "borrowed" in results.ranking.details:
        yield _borrowed(results.ranking.details["borrowed"])


def _formula(signature: Signature) -> Formula:
    terms = [f"{number(weight, '+.4g')} × {gene}" for gene, weight in signature.coefficients.items()]
    if signature.model.offset:
        terms.append(number(signature.model.offset, "+.4g"))
    return Formula([terms[0].removeprefix("+"), *(f"{term[0]} {term[1:]}" for term in terms[1:])])


def _borrowed(sources: pd.DataFrame) -> Table:
    rows = [
        [row.source, f"{row.genes:,}", number(row.agreement, "+.1f"), number(row.weight)]
        for row in sources.itertuples()
    ]
    caption = (
        "Agreement is the z statistic with which a source alone predicts the training patients. A weight of "
        "1 would count as much as the cohort's own evidence."
    )
    return Table(["Outside evidence", "Genes", "Agreement", "Weight"], rows, caption)


def _signature_table(results: Results) -> Table:
    assert results.signature is not None and results.fitted is not None
    weights = results.signature.coefficients
    columns = {
        "Gene": list(weights.index),
        "Higher means": ["worse survival" if weight > 0 else "better survival" for weight in weights],
        "Weight per SD": [number(weight, "+.3f") for weight in weights * results.signature.model.sd],
        **_support(results, weights.index, ranked=results.own_ranking),
    }
    others = results.fitted.stand_ins.groupby("gene").head(_STAND_INS)
    columns["Stand-ins (correlation)"] = [
        ", ".join(f"{row.stand_in} ({number(row.correlation)})" for row in own.itertuples()) or "none"
        for own in (others[others["gene"] == gene] for gene in weights.index)
    ]
    caption = (
        "Directions hold with the other genes fixed. A stand-in follows the gene so closely that it might "
        f"have been chosen instead. {_explained(columns)}"
    )
    return Table(list(columns), list(zip(*columns.values(), strict=True)), caption)


def _support(results: Results, genes: pd.Index, *, ranked: bool, validated: bool = True) -> dict[str, list]:
    """Whichever measures of trust in each gene were computed."""
    columns = {}
    if results.validation and validated:
        counts = results.validation.frequency().reindex(genes, fill_value=0)
        columns["Folds"] = [f"{folds} of {results.validation.n_folds}" for folds in counts]
    if ranked and results.ranking is not None:
        rows = results.ranking.table.loc[genes]
        if "frequency" in rows:
            columns["Resamples"] = [f"{share:.0%}" for share in rows["frequency"]]
        if "qvalue" in rows:
            columns["q-value"] = [p_value(q) for q in rows["qvalue"]]
    return columns


def _explained(columns: dict[str, list]) -> str:
    meanings = {
        "Folds": "Folds: how many of the validation's refits chose the gene.",
        "Resamples": "Resamples: the share of refits on four fifths of the patients that chose it.",
        "q-value": "q-value: the expected share of false findings among the genes ranked this high.",
    }
    return " ".join(meaning for name, meaning in meanings.items() if name in columns)


def selection(results: Results) -> Blocks:
    """A ranking that is not the signature's own."""
    if results.ranking is None or results.own_ranking:
        return
    best, result = results.ranking.table.head(TOP), results.ranking
    if results.signature:
        yield Text("This ranking comes from another run than the signature.", "note")
    if result.classes is not None:
        heading, up, down = f"In “{result.classes[1]}”", "higher", "lower"
    else:
        heading, up, down = "Higher means", "worse survival", "better survival"
    columns = {
        "Gene": list(best.index),
        "Rank": [str(rank) for rank in best["rank"]],
        heading: [up if direction > 0 else down for direction in best["direction"]],
        "Score, apparent": [number(score, "#.3g").removesuffix(".") for score in best["score"]],
        **{
            f"Trials in the {name.replace('_', ' ')}": [
                f"{hits:,} of {result.details['trials']:,}" for hits in counts
            ]
            for name, counts in best.filter(regex=r"^top_\d+$").items()
        },
        **_support(results, best.index, ranked=True, validated=results.is_of_ranking),
    }
    caption = f"The top {len(best)} of {count(len(result.table), 'gene')}. {_explained(columns)}"
    yield Table(list(columns), list(zip(*columns.values(), strict=True)), caption)
    yield from _top_counts(results) if _counted(results) else plots([_ranking(results)])


def one_by_one(results: Results) -> Blocks:
    if results.own_ranking:
        yield Text("This comes from the patients that chose the genes, so it is apparent.")
        yield from _top_counts(results) if _counted(results) else plots([_ranking(results)])


def cox(results: Results) -> Blocks:
    if not results.cox:
        return
    table, mark = results.cox.table, ""
    text = (
        f"The endpoint is {results.cox.endpoint}. A gene's hazard ratio is per standard deviation of its "
        "expression."
    )
    if table["apparent"].any():
        mark = ", apparent"
        text += " These patients chose the genes, so the ratios and p-values are apparent: far too strong."
    if len(merged := results.cox.params.get("merged_levels", ())):
        text += f" Levels with under 5 patients were merged ({'; '.join(merged)})."
    yield Text(text)
    rows = []
    for model, part in table.groupby("model", sort=False):
        rows.append([model.capitalize() + mark])
        for row in part.head(MOST_DRAWN).itertuples():
            ratio = Interval(row.hazard_ratio, row.low, row.high)
            tests = [p_value(row.pvalue), p_value(row.ph_pvalue), f"{row.n:,} / {row.events:,}"]
            rows.append([row.term, f"{ratio}" if ratio.known else "not estimable", *tests, row.flag])
        if len(part) > MOST_DRAWN:
            rows.append([f"… and {len(part) - MOST_DRAWN:,} more terms, in pf.get.cox"])
    columns = ["Term", "Hazard ratio (95% CI)", "p", "PH p", "Patients / events", ""]
    yield Table(columns, rows, "A small PH p says that the hazard ratio changes over time.", prose=[5])


def _ranking(results: Results) -> Image | Text:
    return draw(pl.ranking, results.adata, "The top genes' apparent scores and directions")


def _counted(results: Results) -> bool:
    return results.ranking is not None and "trials" in results.ranking.details


def _top_counts(results: Results) -> Blocks:
    yield from plots(
        [draw(pl.top_counts, results.adata, "In how many trials each gene's weight was among the largest")],
        "The whiskers cover other random starts, not other patients.",
    )
