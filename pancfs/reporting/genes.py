"""The genes: the formula, the ranking, and each gene on the training patients."""

import pandas as pd

from pancfs import pl
from pancfs.pl._validated import Interval, method_label
from pancfs.reporting.blocks import Blocks, Formula, Image, Table, Text
from pancfs.reporting.drawing import draw, plots
from pancfs.reporting.results import Results
from pancfs.reporting.wording import count, number, p_value
from pancfs.signature.model import SCALES
from pancfs.validation.external import NOT_MEASURED

TOP, MOST_DRAWN = 20, 40
_STAND_INS = 3


def signature(results: Results) -> Blocks:
    fitted = results.signature
    if fitted is None:
        return
    if not fitted.genes:
        yield Text(f"{method_label(fitted.method)} chose no gene, so there is no formula.")
        return
    if not fitted.usable:
        yield Text("This formula carries no usable signal. It is shown for the record only.", "warning")
    terms = [f"{number(it, '+.4g')} × {gene}" for gene, it in fitted.coefficients.items()]
    yield Formula([terms[0].removeprefix("+"), *(f"{it[0]} {it[1:]}" for it in terms[1:])])
    pooled = ", after the pooled cohorts were put on one scale" * fitted.normalization.pooled
    yield Text(
        f"Each gene's name stands for its expression on the {SCALES[fitted.normalization.units]} scale"
        f"{pooled}. A risk above {number(fitted.cutoff, '.4g')}, the training patients' median, is high. "
        "The coefficients are rounded here: score patients with the signature's file."
    )
    flow = results.table("signature", "flow")
    for step in flow[flow["reason"] == NOT_MEASURED].itertuples():
        yield Text(
            f"The signature keeps to genes that the external cohorts measure, which cost {step.dropped:,} of "
            f"{count(step.dropped + step.remaining, 'gene')}."
        )
    yield _signature_table(results)


def _signature_table(results: Results) -> Table:
    assert results.signature is not None
    weights = results.signature.coefficients
    columns = {
        "Gene": list(weights.index),
        "Higher means": ["worse survival" if it > 0 else "better survival" for it in weights],
        "Weight per SD": [number(it, "+.3f") for it in weights * results.signature.model.sd],
        **_support(results, weights.index, ranked=results.own_ranking),
    }
    others = results.table("signature", "stand_ins").groupby("gene").head(_STAND_INS)
    columns["Stand-ins (correlation)"] = [
        ", ".join(f"{it.stand_in} ({number(it.correlation)})" for it in own.itertuples()) or "none"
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
        columns["Folds"] = [f"{it} of {results.validation.n_folds}" for it in counts]
    if ranked and results.ranking is not None:
        rows = results.ranking.loc[genes]
        if "frequency" in rows:
            columns["Resamples"] = [f"{it:.0%}" for it in rows["frequency"]]
        if "qvalue" in rows:
            columns["q-value"] = [p_value(it) for it in rows["qvalue"]]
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
    best, result = results.ranking.head(TOP), results.adata.uns["ranking"]
    if results.signature:
        yield Text("This ranking comes from another run than the signature.", "note")
    if "classes" in result:
        heading, up, down = f"In “{result['classes'][1]}”", "higher", "lower"
    else:
        heading, up, down = "Higher means", "worse survival", "better survival"
    columns = {
        "Gene": list(best.index),
        "Rank": [str(it) for it in best["rank"]],
        heading: [up if it > 0 else down for it in best["direction"]],
        "Score, apparent": [number(it, "#.3g").removesuffix(".") for it in best["score"]],
        **{
            f"Trials in the {name.replace('_', ' ')}": [f"{it:,} of {result['trials']:,}" for it in counts]
            for name, counts in best.filter(regex=r"^top_\d+$").items()
        },
        **_support(results, best.index, ranked=True, validated=results.subject == "ranking"),
    }
    caption = f"The top {len(best)} of {count(len(results.ranking), 'gene')}. {_explained(columns)}"
    yield Table(list(columns), list(zip(*columns.values(), strict=True)), caption)
    yield from _top_counts(results) if _counted(results) else plots([_ranking(results)])


def one_by_one(results: Results) -> Blocks:
    genes, drawn = results.signature.genes if results.signature else [], []
    if 0 < len(genes) <= MOST_DRAWN:
        drawn.append(draw(pl.signature, results.adata, "Each gene's coefficient per standard deviation"))
    if results.own_ranking:
        drawn.append(_ranking(results))
    if drawn:
        yield Text("All of this comes from the patients that chose the genes, so it is apparent.")
        yield from plots(drawn)
    if results.own_ranking and _counted(results):
        yield from _top_counts(results)
    if genes:
        alt = "Apparent Kaplan–Meier curves of the risk score and of its genes, each split at its median"
        caption = "Each is split at its median. Such curves part even when the outcomes are pure noise."
        yield from plots([draw(pl.km_genes, results.adata, alt, columns=4, at_risk=False)], caption)


def cox(results: Results) -> Blocks:
    if not results.has("cox"):
        return
    table = results.table("cox")
    apparent = bool(table["apparent"].any())
    caveat = " These patients chose the genes, so the ratios and p-values are apparent: far too strong."
    yield Text(f"A gene's hazard ratio is per standard deviation of its expression.{caveat * apparent}")
    rows = []
    for model, part in table.groupby("model", sort=False):
        rows.append([model.capitalize() + ", apparent" * apparent])
        for it in part.head(MOST_DRAWN).itertuples():
            ratio = Interval(it.hazard_ratio, it.low, it.high)
            figures = [p_value(it.pvalue), p_value(it.ph_pvalue), f"{it.n:,} / {it.events:,}"]
            rows.append([it.term, f"{ratio}" if ratio.known else "not estimable", *figures, it.flag])
        if len(part) > MOST_DRAWN:
            rows.append([f"… and {len(part) - MOST_DRAWN:,} more terms, in pf.get.cox"])
    columns = ["Term", "Hazard ratio (95% CI)", "p", "PH p", "Patients / events", ""]
    yield Table(columns, rows, "A small PH p says that the hazard ratio changes over time.", prose=[5])
    if 0 < (table["model"] == "multivariable").sum() <= MOST_DRAWN:
        alt = "Forest plot of the multivariable Cox model" + ", apparent" * apparent
        yield from plots([draw(pl.cox, results.adata, alt)])


def _ranking(results: Results) -> Image | Text:
    return draw(pl.ranking, results.adata, "The top genes' apparent scores and directions")


def _counted(results: Results) -> bool:
    return results.params_of("ranking")["method"] == "selection_layer"


def _top_counts(results: Results) -> Blocks:
    yield from plots(
        [draw(pl.top_counts, results.adata, "In how many trials each gene's weight was among the largest")],
        "The whiskers cover other random starts, not other patients.",
    )
