"""The verdict's questions. "Yes" needs a held-out or external interval that lies wholly on the right side."""

from collections.abc import Iterator

from pancfs.pl._validated import Interval, Validated, method_label, metric_label
from pancfs.reporting.blocks import Answer, Tone
from pancfs.reporting.wording import count, sentence
from pancfs.validation.predictions import HELD_OUT, POOLED

CHANCE = 0.5
_WORDS = {"yes": "Yes", "unclear": "Not shown", "no": "No", "untested": "Can't tell"}


def against(figure: Interval, level: float) -> Tone:
    if figure.low > level:
        return "yes"
    if figure.high < level:
        return "no"
    return "unclear" if figure.low <= figure.high else "untested"


def answers(validated: Validated) -> Iterator[Answer]:
    yield _chance(validated, HELD_OUT, "Better than chance in held-out patients?")
    for name in validated.left_out:
        yield _chance(validated, name, f"Does it hold in {name}, when trained without it?")
    for name in validated.external:
        yield _chance(validated, name, f"Does it hold in {name}?")
    if POOLED in validated.cohorts:
        yield _chance(validated, POOLED, "In the external cohorts together?")
    skipped = dict(zip(validated.skipped["method"], validated.skipped["reason"], strict=True))
    if "lasso" not in (*validated.methods, *skipped):
        skipped["lasso"] = "it was not among the baselines that were asked for"
    for rival in validated.methods[1:]:
        if rival not in ("clinical", "combined"):
            yield _rival(validated, rival)
    for rival, reason in skipped.items():
        if rival != validated.method:
            name = method_label(rival)
            yield Answer(f"Better than {name}?", "untested", "Not tested", f"{name} was not run: {reason}.")
    if validated.survival:
        yield _clinical(validated)


def better_rivals(validated: Validated) -> Iterator[str]:
    """The rivals that clearly beat the recipe, held-out or in an external cohort."""
    for rival in validated.methods[1:]:
        gaps = (validated.difference(validated.method, rival, it) for it in (HELD_OUT, *validated.external))
        if any(against(gap, 0) == "no" for gap in gaps):
            yield "the clinical data alone" if rival == "clinical" else method_label(rival)


def _chance(validated: Validated, cohort: str, question: str) -> Answer:
    figure = validated.figure(validated.headline, cohort)
    tone = against(figure, CHANCE)
    reading = {
        "yes": "All of that range beats chance (0.5).",
        "unclear": "That range includes chance (0.5).",
        "no": "All of that range is worse than chance (0.5).",
        "untested": sentence(figure.note or "too few patients can be compared"),
    }[tone]
    shown = format(figure, _precision(figure, CHANCE))
    return Answer(
        question, tone, _WORDS[tone], f"{metric_label(validated.headline)} {shown}. " * figure.known + reading
    )


def _rival(validated: Validated, rival: str) -> Answer:
    name = method_label(rival)
    cohorts = {"held-out": HELD_OUT} | {f"in {it}": it for it in validated.external}
    gaps = {label: validated.difference(validated.method, rival, it) for label, it in cohorts.items()}
    tones = {label: against(gap, 0) for label, gap in gaps.items()}
    wins, losses = ([label for label in tones if tones[label] == it] for it in ("yes", "no"))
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
        answer = f"Not shown: {name} is ahead, though not clearly" if behind else "No clear difference"
    metric = "C" if validated.survival else "AUC"
    detail = f"Difference in {metric}: {'; '.join(f'{_gap(gap)} {label}' for label, gap in gaps.items())}."
    return Answer(f"Better than {name}?", tone, answer, detail + _no_genes(validated, rival))


def _no_genes(validated: Validated, rival: str) -> str:
    empty = validated.n_folds - validated.chosen["fold"][validated.chosen["method"] == rival].nunique()
    places = [f"in {empty} of {count(validated.n_folds, 'fold')}"] * bool(empty)
    places += ["on all the patients"] * (not validated.final_genes(rival))
    text = f" {method_label(rival)} chose no gene {' and '.join(places)}; such a model scores as chance."
    return text if places else ""


def _clinical(validated: Validated) -> Answer:
    covariates = ", ".join(validated.params["covariates"])
    if not covariates:
        return Answer("Does it add to clinical data?", "untested", "Not tested", "No covariates were given.")
    gap = validated.difference("combined", "clinical")
    tone = against(gap, 0)
    alone, both = (validated.figure("c_index", method=it).estimate for it in ("clinical", "combined"))
    detail = f"Held-out C is {alone:.2f} with those alone and {both:.2f} with the genes too: {_gap(gap)}."
    if against(validated.difference(validated.method, "clinical"), 0) == "no":
        detail += " The clinical data alone predict better than the genes alone."
    answer = "No, the genes make it worse" if tone == "no" else _WORDS[tone]
    return Answer(f"Does it add to the clinical data ({covariates})?", tone, answer, detail)


def _gap(gap: Interval) -> str:
    return format(gap, f"+{_precision(gap, 0)}")


def _precision(figure: Interval, level: float) -> str:
    """A third decimal where two would hide which side of ``level`` an end lies on."""
    return ".3f" if any(0 < abs(end - level) < 0.005 for end in (figure.low, figure.high)) else ".2f"
