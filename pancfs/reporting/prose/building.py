"""Sentences on the patients, and on how the signature was built or applied."""

import json
from collections.abc import Iterator

import pandas as pd

from pancfs.data.cohort import NO_CANDIDATES
from pancfs.data.filtering import MOST_MISSING
from pancfs.data.scaling import FEWEST_TO_RESCALE
from pancfs.reporting.citations import Cite, cite_model
from pancfs.reporting.names import Names
from pancfs.reporting.prose.settings import assigned
from pancfs.reporting.results import Results
from pancfs.reporting.wording import count, listed
from pancfs.results.kinds import Ranking
from pancfs.results.validation import Validation
from pancfs.signature.methods import method_named
from pancfs.signature.model import SCALES, Signature


def patients(results: Results, names: Names) -> Iterator[str]:
    if "" in results.simulated:
        yield "The data were simulated."
    if results.subject is None:
        return
    design, signature, validation = results.design, results.signature, results.validation
    if signature:
        source = f"the {names.cohort} cohort" if names.cohort else "a training cohort"
        if validation and validation.left_out:
            parts = f"the pooled data of {listed(validation.left_out)}"
            source = f"{source}, using {parts}" if names.cohort else parts
        yield f"The signature was developed in {source} ({_size(signature.patients, signature.events)})."
    if validation and validation.external:
        yield _tested_in(validation)
    if design.endpoint:
        yield f"The endpoint was {design.endpoint.name}."
    if validation:
        yield from _of_each_cohort(validation)
    if design.groupby:
        yield f"The classes came from {design.groupby} ({listed(results.classes)}).{results.class_meaning}"
    if signature:
        yield f"Expression was analysed on the {SCALES[signature.normalization.units]} scale."
    if design.layer:
        yield f"The values were those of the layer {design.layer}."
    if design.batch_key:
        yield (
            f"Each level of “{design.batch_key}” had its own baseline hazard and, with {FEWEST_TO_RESCALE} "
            "patients or more, its own scaling."
        )


def _size(patients: float, events: float) -> str:
    return f"{count(patients, 'patient')}, {count(events, 'event')}"


def _tested_in(validation: Validation) -> str:
    rows = {name: validation.rows(name) for name in validation.external}
    cohorts = listed(f"{name} ({_size(len(part), part['event'].sum())})" for name, part in rows.items())
    if validation.evaluated:
        return f"The study population was {cohorts}."
    return f"External validation used {cohorts}."


def _of_each_cohort(validation: Validation) -> Iterator[str]:
    for name in validation.external:
        if validation.endpoint_in(name) != validation.endpoint:
            yield f"The endpoint in {name} was {validation.endpoint_in(name)}."
    for name in validation.tested:
        steps = validation.part(validation.flow, name)
        if reasons := _left_out(steps):
            place = name if name in validation.external else "the training data"
            yield f"Samples were excluded from {place} as follows: {reasons}."
    if len(validation.groups):
        yield "Median follow-up was estimated by the reverse Kaplan–Meier method."


def _left_out(flow: pd.DataFrame) -> str:
    steps = (step for step in flow.itertuples() if step.axis == "samples" and step.dropped)
    return "; ".join(f"{step.reason}, n = {step.dropped:,}" for step in steps)


def model(results: Results) -> Iterator[str | Cite]:
    if results.evaluated and results.validation:
        yield from _applied(results.evaluated, results.validation)
    elif results.subject:
        yield from _candidates(results)
        yield from _built(results)


def _applied(signature: Signature, validation: Validation) -> Iterator[str | Cite]:
    kind = "formula" if signature.given else "signature"
    yield (
        f"An existing {kind} of {count(len(signature.genes), 'gene')} was tested in {validation.main}, and "
        "was not refitted."
    )
    yield cite_model(signature.method)
    if signature.patients:
        yield (
            f"It had been developed in {count(signature.patients, 'patient')}, with {signature.endpoint} as "
            "the endpoint."
        )
    if signature.given is None or not signature.is_bare:
        yield (
            "Each gene was rescaled within the cohort to the signature's own mean and standard deviation, "
            "and the coefficients and cut-off stayed fixed."
        )
        return
    if len(validation.final_genes()) < len(signature.genes):
        yield f"The cohort measured {validation.measured(validation.method)}, and the score used those alone."
    values = "z-scores within the cohort" if signature.given.standardized else "log2 expression"
    yield f"The weights were applied to {values}, and patients were split at the cohort's median score."


def _candidates(results: Results) -> Iterator[str]:
    assert results.subject is not None
    for step in results.subject.flow.itertuples():
        if step.reason == NO_CANDIDATES["mask"]:
            yield (
                f"The search was kept to {count(step.remaining, 'gene')} chosen beforehand, outside any "
                "folds."
            )
        elif step.reason == NO_CANDIDATES["measurable"]:
            yield (
                f"The search was kept to the {count(step.remaining, 'gene')} that the other cohorts or "
                "assays measure."
            )
    if results.signature:
        rare = (
            ", at 1 count per million or less in most samples"
            if results.signature.normalization.units == "counts"
            else ""
        )
        yield (
            f"Genes were removed if they were constant{rare} or missing in over {MOST_MISSING:.0%} of "
            "samples, and any other missing value was replaced by the gene's mean."
        )
    if results.validation and "n_candidates" in results.validation.params:
        yield f"There were {count(results.validation.params['n_candidates'], 'candidate gene')}."


def _built(results: Results) -> Iterator[str | Cite]:
    assert results.subject is not None
    params, signature = results.subject.params, results.signature
    method = method_named(params["method"])
    yield f"Genes were ranked by {method.ranked_by} (the pancfs method “{method.name}”)."
    yield cite_model(method.name, survival=not results.groupby)
    if given := json.loads(params.get("settings", "{}")):
        yield f"The method's defaults were used, except for {assigned(given)}."
    if len(covariates := params.get("adjust_for", ())):
        yield f"Genes were chosen and weighted for what they add to {listed(covariates)}."
    if len(sources := params.get("prior", ())):
        yield (
            f"Outside evidence from {listed(sources)} was added, with weights learned on the training "
            "patients."
        )
    if results.ranking and (results.is_of_ranking or results.own_ranking):
        yield from _ranking(results.ranking)
    if signature and not signature.genes:
        yield "No gene was selected."
    elif signature:
        size = count(len(signature.genes), "gene")
        if params.get("n_genes") == "auto":
            size += ", a number chosen by inner cross-validation,"
        yield f"A linear risk score of {size} was built by {method.built_by}."
        yield "Patients above the training patients' median score were classed as high risk."
        yield (
            "Survival probabilities came from a Cox model of out-of-fold scores (log hazard ratio "
            f"{signature.calibration.slope:.2f} per standard deviation)."
        )


def _ranking(ranking: Ranking) -> Iterator[str]:
    params, details = ranking.params, ranking.details
    if details.get("trials", 0) < params.get("trials", 0):
        yield f"The top list had settled after {count(details['trials'], 'trial')}."
    if "bases" in details:
        yield f"Of {len(details['bases'])} bases, {details['wavelet']} was chosen on patients set aside."
    if params["n_permutations"]:
        yield f"The q-values come from {count(params['n_permutations'], 'refit')} on shuffled outcomes."
    if params["n_resamples"]:
        yield f"Gene frequencies come from {count(params['n_resamples'], 'refit')} on subsets of patients."
