"""The top of the page: what was studied, and the verdict."""

from pancfs.pl._validated import Validated, method_label
from pancfs.reporting import scans
from pancfs.reporting.answers import CHANCE, against, answers, better_rivals
from pancfs.reporting.blocks import Tone, Verdict
from pancfs.reporting.cohort import alarms
from pancfs.reporting.results import Results
from pancfs.reporting.wording import count, listed, quoted
from pancfs.validation.predictions import HELD_OUT


def title(results: Results) -> str:
    if results.groupby:
        return f"Genes ranked by {results.groupby}: {quoted(results.classes)}"
    if results.signature and results.signature.genes:
        return f"A candidate signature of {count(len(results.signature.genes), 'gene')}"
    return "A search for prognostic genes" if results.subject else "Cohort analysis"


def facts(results: Results) -> list[str]:
    found = []
    if signature := results.signature:
        found += [count(signature.patients, "patient"), count(signature.events, "event")]
    elif results.subject == "ranking" and results.ranking is not None:
        found += [f"{count(results.adata.n_obs, 'sample')} read", f"{len(results.ranking):,} genes ranked"]
    else:
        found += [count(results.adata.n_obs, "sample")]
    if results.subject:
        found += [f"method: {method_label(results.params['method'])}", f"seed {results.params['seed']}"]
    return found


def verdict(results: Results) -> Verdict | None:
    checks = list(scans.answers(results))
    if results.subject is None:
        return Verdict("untested", "Survival check of a gene list.", "", checks) if checks else None
    validated = results.validation
    if validated is None:
        found = _unvalidated(results)
    elif validated.survival:
        found = _prognostic(validated, "This signature" if results.signature else "This method")
    else:
        found = _classes(validated, results.classes)
    if results.signature and not results.signature.usable:
        found = _unusable(results, found)
    if found.tone == "yes" and alarms(results):
        found = found._replace(tone="unclear")
    if results.subject == "ranking" and results.ranking is not None:
        top = f"The top genes are {listed(results.ranking.index[:5])}."
        found = found._replace(detail=f"{found.detail}{results.class_meaning} {top}")
    return found._replace(answers=[*(answers(validated) if validated else ()), *checks])


def _unvalidated(results: Results) -> Verdict:
    detail = "Nothing here says how well it predicts for new patients: run pf.tl.validate."
    if results.stray:
        detail += " The stored validation is of other settings or data, so it is left out."
    return Verdict("untested", f"This {results.subject} has not been validated.", detail)


def _unusable(results: Results, found: Verdict) -> Verdict:
    assert results.signature is not None
    why = (
        "In the signature's own inner folds, a higher score did not go with worse survival, so it gives "
        "every patient the same outlook. Do not use it."
        if results.signature.genes
        else f"{method_label(results.signature.method)} chose no gene, so there is no signature."
    )
    rest = "" if results.validation else f" {found.headline} {found.detail}"
    return Verdict("no", "No usable signal.", why + rest)


def _prognostic(validated: Validated, subject: str) -> Verdict:
    held = validated.figure("c_index")
    names = {HELD_OUT: "held-out patients"} | {it: it for it in (*validated.left_out, *validated.external)}
    tones = {cohort: against(validated.figure("c_index", cohort), CHANCE) for cohort in names}
    better, worse = ([names[it] for it in names if tones[it] == tone] for tone in ("yes", "no"))
    rest = [names[it] for it in names if tones[it] != "yes"]
    tone: Tone = "unclear"
    if not rest:
        tone, headline = "yes", f"{subject} predicts survival better than chance in {listed(better)}."
    elif better:
        but = f"worse than chance in {listed(worse)}" if worse else f"unproven in {listed(rest)}"
        headline = f"Mixed evidence: better than chance in {listed(better)}, but {but}."
    elif worse:
        tone, headline = "no", f"{subject} predicts survival worse than chance in {listed(worse)}."
    else:
        headline = f"{subject} is not shown to predict survival better than chance."
    if better and (winners := list(better_rivals(validated))):
        tone, headline = "unclear", f"{headline} But {listed(winners)} did better."
    detail = "Held-out patients were set aside while genes were chosen and weighted afresh."
    if held.known:
        detail += (
            f" Of two such patients, the one who fared worse had the higher score {held.estimate:.0%} of the "
            "time (this is Harrell's C); a coin would manage 50%."
        )
    if not validated.external and not validated.left_out:
        detail += " It has not been tested in an independent cohort."
    return Verdict(tone, headline, detail)


def _classes(validated: Validated, classes: list[str]) -> Verdict:
    tone = against(validated.figure("auc"), CHANCE)
    tells = "tell" if tone == "yes" else "are not shown to tell"
    headline = f"Genes chosen this way {tells} {quoted(classes)} apart in held-out samples."
    if tone == "yes" and (winners := list(better_rivals(validated))):
        tone, headline = "unclear", f"{headline} But {listed(winners)} did better."
    return Verdict(
        tone, headline, "For that test, genes were chosen afresh without the samples being tested."
    )
