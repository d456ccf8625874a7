"""The top of the page: what was studied, and the verdict."""

from pancfs.pl._validated import Validated, method_label
from pancfs.reporting.report import scans
from pancfs.reporting.report.answers import CHANCE, against, answers
from pancfs.reporting.report.blocks import Tone, Verdict
from pancfs.reporting.report.results import Results
from pancfs.reporting.report.wording import count, listed
from pancfs.validation.predictions import APPARENT, HELD_OUT


def title(results: Results) -> str:
    if results.groupby:
        return f"Genes that separate {listed(results.classes)}"
    if results.signature and results.signature.genes:
        return f"A {len(results.signature.genes)}-gene prognostic signature"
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
    if results.subject == "ranking" and results.ranking is not None:
        top = f"The top genes are {listed(results.ranking.index[:5])}."
        found = found._replace(detail=f"{top} {found.detail}")
    return found._replace(answers=[*(answers(validated) if validated else ()), *checks])


def _unvalidated(results: Results) -> Verdict:
    detail = "Nothing here says how well it predicts for new patients: run pf.tl.validate."
    if results.stray:
        detail += f" The stored validation is not of this {results.subject}, so it is left out."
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
    names = {HELD_OUT: "held-out patients"} | {name: name for name in validated.external}
    tones = {cohort: against(validated.figure("c_index", cohort), CHANCE) for cohort in names}
    better, worse = ([names[it] for it in names if tones[it] == tone] for tone in ("yes", "no"))
    rest = [names[it] for it in names if tones[it] != "yes"]
    tone: Tone = "unclear"
    if not rest:
        tone, headline = "yes", f"{subject} predicts survival better than chance in {listed(better)}."
    elif better:
        headline = f"Mixed evidence: better than chance in {listed(better)}, but "
        headline += f"worse in {listed(worse)}." if worse else f"not shown to be in {listed(rest)}."
    elif worse:
        tone, headline = "no", f"{subject} predicts survival worse than chance in {listed(worse)}."
    else:
        headline = f"{subject} is not shown to predict survival better than chance."
    detail = ""
    if held.known:
        detail = (
            f"Of two patients that it had not seen, it gave the higher risk to the one who fared worse "
            f"{held.estimate:.0%} of the time; a coin would manage 50%. On the patients it was fitted to, the "
            f"apparent figure is {validated.figure('c_index', APPARENT).estimate:.0%}: don't quote that one."
        )
    if not validated.external and not validated.left_out:
        detail += " It has not been tested in an independent cohort."
    return Verdict(tone, headline, detail)


def _classes(validated: Validated, classes: list[str]) -> Verdict:
    tone = against(validated.figure("auc"), CHANCE)
    tells = "tell" if tone == "yes" else "are not shown to tell"
    headline = f"The top genes {tells} {listed(classes)} apart better than chance in held-out samples."
    return Verdict(tone, headline, "The genes were chosen afresh in each fold, without the samples it tests.")
