"""The verdict's questions. "Yes" needs a held-out or external interval that lies wholly on the right side."""

from collections.abc import Iterator

from pancfs.reporting.blocks import Answer, Tone
from pancfs.reporting.wording import count, sentence
from pancfs.results.validation import Interval, Validation, method_label
from pancfs.signature.methods import DEFAULT_BASELINE
from pancfs.validation.metrics import metric_label
from pancfs.validation.predictions import CLINICAL, COMBINED, FROZEN, HELD_OUT, NO_PRIOR, POOLED

CHANCE = 0.5
#: A score stands out if at most this share of random gene sets does as well.
RARE = 0.05
_WORDS = {"yes": "Yes", "unclear": "Inconclusive", "no": "No", "untested": "Can't tell"}


def against(estimate: Interval, level: float) -> Tone:
    if estimate.low > level:
        return "yes"
    if estimate.high < level:
        return "no"
    return "unclear" if estimate.low <= estimate.high else "untested"


def answers(validated: Validation) -> Iterator[Answer]:
    if not validated.evaluated:
        yield _chance(validated, HELD_OUT, "Better than chance in held-out patients?")
    for name in validated.left_out:
        yield _chance(validated, name, f"Does it hold in {name}, when trained without it?")
    for name in validated.external:
        yield _chance(validated, name, f"Does it hold in {name}?")
    if POOLED in validated.cohorts:
        yield _chance(validated, POOLED, "In the external cohorts together?")
    yield from _frozen(validated)
    yield from _random_genes(validated)
    skipped = dict(zip(validated.skipped["method"], validated.skipped["reason"], strict=True))
    if DEFAULT_BASELINE not in (*validated.methods, *skipped) and not validated.evaluated:
        skipped[DEFAULT_BASELINE] = "it was not among the baselines that were asked for"
    for rival in validated.gene_comparators:
        yield _rival(validated, rival)
    for rival, reason in skipped.items():
        if rival != validated.method:
            name = method_label(rival)
            yield Answer(f"Better than {name}?", "untested", "Not tested", f"{name} was not run: {reason}.")
    if validated.survival:
        yield _clinical(validated)
        yield from _independent(validated)
    yield from _batches(validated)


def better_rivals(validated: Validation) -> Iterator[str]:
    """The rivals that clearly beat the recipe, held-out or in an external cohort."""
    for rival in validated.methods[1:]:
        gaps = (validated.difference(validated.method, rival, each) for each in validated.tested)
        if any(against(gap, 0) == "no" for gap in gaps):
            yield {
                CLINICAL: "the clinical data alone",
                NO_PRIOR: "the same method without outside evidence",
            }.get(rival, method_label(rival))


def _chance(validated: Validation, cohort: str, question: str) -> Answer:
    estimate = validated.estimate(validated.headline, cohort)
    tone = against(estimate, CHANCE)
    reading = {
        "yes": "All of that range beats chance (0.5).",
        "unclear": "That range includes chance (0.5).",
        "no": "All of that range is worse than chance (0.5).",
        "untested": sentence(estimate.note or "too few patients can be compared"),
    }[tone]
    shown = format(estimate, _precision(estimate, CHANCE))
    if estimate.known:
        reading = f"{metric_label(validated.headline)} {shown}. {reading}"
    if cohort not in (*validated.external, POOLED) and tone == "yes" and validated.params.get("preselected"):
        return Answer(question, "untested", _WORDS["untested"], f"{reading} But the genes look pre-selected.")
    return Answer(question, tone, _WORDS[tone], reading)


def _rival(validated: Validation, rival: str) -> Answer:
    name = method_label(rival)
    cohorts = {_place(each): each for each in validated.tested}
    gaps = {label: validated.difference(validated.method, rival, each) for label, each in cohorts.items()}
    tones = {label: against(gap, 0) for label, gap in gaps.items()}
    wins, losses = ([label for label in tones if tones[label] == side] for side in ("yes", "no"))
    tone: Tone = "unclear"
    if wins and losses:
        answer = "Mixed"
    elif losses:
        tone, answer = "no", f"No, {name} did better {' and '.join(losses)}"
    elif len(wins) == len(tones):
        tone, answer = "yes", "Yes"
    elif wins:
        answer = f"Only {' and '.join(wins)}"
    elif set(tones.values()) == {"untested"}:
        tone, answer = "untested", _WORDS["untested"]
    else:
        behind = all(gap.estimate < 0 for gap in gaps.values())
        answer = f"Inconclusive: {name} is ahead, though not clearly" if behind else "No clear difference"
    metric = "C" if validated.survival else "AUC"
    detail = f"Difference in {metric}: {'; '.join(f'{_gap(gap)} {label}' for label, gap in gaps.items())}."
    if measured := validated.measured(rival):
        detail += f" The data measure {measured}."
    question = "Did the outside evidence help?" if rival == NO_PRIOR else f"Better than {name}?"
    return Answer(question, tone, answer, detail + _no_genes(validated, rival))


def _no_genes(validated: Validation, rival: str) -> str:
    ran = validated.rows(method=rival)["fold"].nunique() if validated.n_folds else 0
    empty = ran - validated.chosen["fold"][validated.chosen["method"] == rival].nunique()
    places = []
    if empty:
        places.append(f"in {empty} of {count(ran, 'fold')}")
    if not validated.final_genes(rival):
        places.append("on all the patients")
    text = f" {method_label(rival)} chose no gene {' and '.join(places)}; such a model scores as chance."
    return text if places else ""


def _clinical(validated: Validation) -> Answer:
    covariates = ", ".join(validated.params["covariates"])
    if not covariates:
        return Answer("Does it add to clinical data?", "untested", "Not tested", "No covariates were given.")
    gap = validated.difference(COMBINED, CLINICAL)
    tone = against(gap, 0)
    alone, both = (validated.estimate("c_index", method=each).estimate for each in (CLINICAL, COMBINED))
    detail = (
        f"C is {alone:.2f} with those alone and {both:.2f} with the genes too: {_gap(gap)} "
        f"{_place(validated.main)}."
    )
    for name, known in zip(validated.external, validated.params.get("external_covariates", ()), strict=False):
        if (outside := validated.difference(COMBINED, CLINICAL, name)).known:
            detail += f" In {name}, with {known or 'few of them known'}: {_gap(outside)}."
    if against(validated.difference(validated.method, CLINICAL), 0) == "no":
        detail += " The clinical data alone predict better than the genes alone."
    answer = "No, the genes make it worse" if tone == "no" else _WORDS[tone]
    return Answer(f"Does it add to the clinical data ({covariates})?", tone, answer, detail)


def _place(cohort: str) -> str:
    return "held-out" if cohort == HELD_OUT else f"in {cohort}"


def _independent(validated: Validation) -> Iterator[Answer]:
    for cohort in validated.tested:
        if (row := validated.score_row(cohort, adjusted=True)) is not None:
            ratio = Interval(row["hazard_ratio"], row["low"], row["high"])
            tone = against(ratio, 1)
            detail = (
                f"Hazard ratio per SD of the score: {ratio}." if ratio.known else "There are too few events."
            )
            yield Answer(
                f"Independent of {row['adjusted_for']}, {_place(cohort)}?", tone, _WORDS[tone], detail
            )


def _frozen(validated: Validation) -> Iterator[Answer]:
    for cohort in validated.external:
        question = f"Does it hold in {cohort} with each patient scored alone?"
        if (estimate := validated.estimate("c_index", cohort, FROZEN)).known:
            tone, rows = against(estimate, CHANCE), validated.rows(cohort, FROZEN)
            same = (rows["high"].to_numpy() == validated.rows(cohort)["high"].to_numpy()).mean()
            detail = (
                f"Harrell's C {estimate} without rescaling; {same:.0%} of patients keep their risk group."
            )
            yield Answer(question, tone, _WORDS[tone], detail)
        elif cohort in validated.params.get("not_frozen", ()):
            detail = "Its values are on another scale. To score single patients there, adapt the signature."
            yield Answer(question, "untested", "Not tested", detail)


def _random_pvalues(validated: Validation) -> dict[str, float]:
    """By cohort. With too few draws no p could be small, so they decide nothing."""
    found = {cohort: validated.random_genes(cohort) for cohort in validated.tested}
    return {name: null["pvalue"] for name, null in found.items() if null and len(null["draws"]) >= 1 / RARE}


def matched_by_random_genes(validated: Validation) -> bool:
    """Whether random genes were tried, and the score stood out from them in no cohort."""
    return min(_random_pvalues(validated).values(), default=0) > RARE


def _random_genes(validated: Validation) -> Iterator[Answer]:
    if pvalues := _random_pvalues(validated):
        wins = [_place(cohort) for cohort, pvalue in pvalues.items() if pvalue <= RARE]
        tone: Tone = "yes" if len(wins) == len(pvalues) else "unclear"
        answer = f"Only {' and '.join(wins)}" if wins and tone != "yes" else _WORDS[tone]
        shares = "; ".join(f"{pvalue:.0%} {_place(cohort)}" for cohort, pvalue in pvalues.items())
        yield Answer("Better than random genes?", tone, answer, f"Random sets that do as well: {shares}.")


def _batches(validated: Validation) -> Iterator[Answer]:
    for batch in validated.batches.itertuples():
        inside = Interval(batch.estimate, batch.low, batch.high)
        tone = against(inside, CHANCE)
        detail = (
            f"Its {batch.levels} levels differ in both the score and survival. Among patients of the same "
            f"level, held-out C is {inside}. To allow for it, run again with batch_key= (--batch)."
        )
        yield Answer(f"Does it hold inside each level of {batch.column}?", tone, _WORDS[tone], detail)


def doubtful_batches(validated: Validation) -> list[str]:
    """The batches or centres inside which the score is not shown to work."""
    return [batch.column for batch in validated.batches.itertuples() if not batch.low > CHANCE]


def _gap(gap: Interval) -> str:
    return format(gap, f"+{_precision(gap, 0)}")


def _precision(estimate: Interval, level: float) -> str:
    """A third decimal where two would hide which side of ``level`` an end lies on."""
    return ".3f" if any(0 < abs(end - level) < 0.005 for end in (estimate.low, estimate.high)) else ".2f"
