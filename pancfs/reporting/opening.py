"""The top of the page: what was studied, and the verdict."""

from pancfs.data.endpoints import same_endpoint
from pancfs.reporting import scans
from pancfs.reporting.answers import (
    CHANCE,
    against,
    answers,
    better_rivals,
    doubtful_batches,
    matched_by_random_genes,
)
from pancfs.reporting.blocks import Tone, Verdict
from pancfs.reporting.cohort import alarms
from pancfs.reporting.results import Results
from pancfs.reporting.wording import count, listed, quoted
from pancfs.results.validation import Validation, method_label
from pancfs.signature.methods import method_named
from pancfs.validation.predictions import HELD_OUT


def title(results: Results) -> str:
    if results.groupby:
        return f"Genes ranked by {results.groupby}: {quoted(results.classes)}"
    if results.evaluated and results.validation:
        size = count(len(results.evaluated.genes), "gene")
        return (
            f"A {'formula' if results.evaluated.given else 'signature'} of {size}, tested in "
            f"{results.validation.main}"
        )
    if results.signature and results.signature.genes:
        return f"A candidate signature of {count(len(results.signature.genes), 'gene')}"
    return "A search for prognostic genes" if results.subject else "Cohort analysis"


def facts(results: Results) -> list[str]:
    found = []
    if signature := results.signature:
        found += [count(signature.patients, "patient"), count(signature.events, "event")]
    elif results.evaluated and results.validation:
        rows = results.validation.rows()
        found += [count(len(rows), "patient"), count(rows["event"].sum(), "event")]
    elif results.ranking is not None and results.is_of_ranking:
        found += [
            f"{count(results.adata.n_obs, 'sample')} read",
            f"{len(results.ranking.table):,} genes ranked",
        ]
    else:
        found += [count(results.adata.n_obs, "sample")]
    if results.design.endpoint:
        found.append(f"endpoint: {results.design.endpoint.name}")
    if results.subject and not results.evaluated:
        params = results.subject.params
        found += [f"method: {method_label(params['method'])}", f"seed {params['seed']}"]
    return found


def verdict(results: Results) -> Verdict | None:
    checks = list(scans.answers(results))
    if results.subject is None:
        return Verdict("untested", "Survival check of a gene list.", "", checks) if checks else None
    validated = results.validation
    if validated is None:
        found = _unvalidated(results)
    elif validated.survival:
        found = _prognostic(
            validated, "This signature" if results.signature or results.evaluated else "This method"
        )
    else:
        found = _classes(validated, results.classes)
    if results.signature and not results.signature.usable:
        found = _unusable(results, found)
    if found.tone == "yes" and alarms(results):
        found = found._replace(tone="unclear")
    if results.ranking is not None and results.is_of_ranking:
        top = f"The top genes are {listed(results.ranking.table.index[:5])}."
        found = found._replace(detail=f"{found.detail}{results.class_meaning} {top}")
    return found._replace(answers=[*(answers(validated) if validated else ()), *checks])


def _unvalidated(results: Results) -> Verdict:
    detail = "Nothing here says how well it predicts for new patients: run pf.tl.validate."
    if results.stray:
        detail += " The stored validation is of other settings or data, so it is left out."
    if results.design.chosen_by:
        detail += " Its genes were narrowed beforehand by these patients' outcomes, which no fold can undo."
    assert results.subject is not None
    return Verdict("untested", f"This {results.subject.kind} has not been validated.", detail)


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


def _prognostic(validated: Validation, subject: str) -> Verdict:
    names = {} if validated.evaluated else {HELD_OUT: "held-out patients"}
    names |= {name: name for name in validated.left_out}
    for name in validated.external:
        other = validated.endpoint_in(name)
        names[name] = name if same_endpoint(other, validated.endpoint) else f"{name} (for {other})"
    tones = {cohort: against(validated.estimate("c_index", cohort), CHANCE) for cohort in names}
    better, worse = ([names[name] for name in names if tones[name] == tone] for tone in ("yes", "no"))
    rest = [names[name] for name in names if tones[name] != "yes"]
    tone: Tone = "unclear"
    if not rest:
        tone, headline = (
            "yes",
            f"{subject} predicts {validated.endpoint} better than chance in {listed(better)}.",
        )
    elif better:
        but = f"worse than chance in {listed(worse)}" if worse else f"inconclusive in {listed(rest)}"
        headline = (
            f"Mixed evidence for {validated.endpoint}: better than chance in {listed(better)}, but {but}."
        )
    elif worse:
        tone, headline = (
            "no",
            f"{subject} predicts {validated.endpoint} worse than chance in {listed(worse)}.",
        )
    else:
        headline = f"Inconclusive: {subject.lower()} may predict {validated.endpoint} no better than chance."

    detail = _refitted(validated, "Held-out patients")
    if (held := validated.estimate("c_index")).known:
        detail += (
            f" Of two {'patients' if validated.evaluated else 'such patients'}, the one who fared worse had "
            f"the higher score {held.estimate:.0%} of the time (this is Harrell's C); a coin would manage "
            "50%."
        )
    if not validated.external and not validated.left_out:
        detail += " It has not been tested in an independent cohort."
    return (
        _qualified(Verdict(tone, headline, detail), validated) if better else Verdict(tone, headline, detail)
    )


def _classes(validated: Validation, classes: list[str]) -> Verdict:
    tone = against(validated.estimate("auc"), CHANCE)
    tell = (
        "Genes chosen this way tell" if tone == "yes" else "Inconclusive: genes chosen this way may not tell"
    )
    headline = f"{tell} {quoted(classes)} apart in held-out samples."
    found = Verdict(tone, headline, _refitted(validated, "Held-out samples"))
    return _qualified(found, validated) if tone == "yes" else found


def _refitted(validated: Validation, tested: str) -> str:
    """What each fold did afresh, and what it was given."""
    if validated.evaluated:
        measured = validated.measured(validated.method)
        return "Nothing of the formula was refitted here." + (
            f" The cohort measures {measured}." if measured else ""
        )
    if method_named(validated.method).given_genes:
        return f"The genes were given. {tested} were set aside while only their weights were fitted afresh."
    given = ""
    if "n_candidates" in validated.params:
        given = f" from the {count(validated.params['n_candidates'], 'gene')} given"
    return f"{tested} were set aside while genes were chosen and weighted afresh{given}."


def _qualified(found: Verdict, validated: Validation) -> Verdict:
    """A verdict with some good evidence in it, less what casts doubt on that."""
    confirmed = any(validated.estimate("c_index", name).low > CHANCE for name in validated.external)
    if validated.params.get("preselected") and not confirmed:
        return Verdict(
            "unclear",
            "Inconclusive: the genes look as if they were chosen by this same outcome beforehand.",
            f"{found.detail} Nearly all of the given genes go with the outcome, as after a filter by "
            "p-value. Such genes pass a held-out test even when the outcome is noise. Start from all the "
            "measured genes, or test on an external cohort.",
        )
    doubts = []
    if winners := list(better_rivals(validated)):
        doubts.append(f"But {listed(winners)} did better.")
    if matched_by_random_genes(validated):
        doubts.append("But random genes often do as well.")
    if batches := doubtful_batches(validated):
        doubts.append(f"It may only reflect {listed(batches)}.")
    return Verdict("unclear", " ".join([found.headline, *doubts]), found.detail) if doubts else found
