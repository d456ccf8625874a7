"""Sentences on how a score was validated, and on what else was asked of it."""

import json
from collections.abc import Iterable, Iterator

import numpy as np

from pancfs.data.covariates import FEWEST_IN_LEVEL
from pancfs.reporting.citations import REFERENCES, Cite, cite, cite_model
from pancfs.reporting.prose.settings import all_settings, assigned
from pancfs.reporting.results import Results
from pancfs.reporting.wording import count, listed
from pancfs.results.validation import Validation, method_label
from pancfs.validation.horizons import horizon_label
from pancfs.validation.metrics import metric_named
from pancfs.validation.predictions import CLINICAL, FROZEN, HELD_OUT, POOLED


def validated(results: Results) -> Iterator[str | Cite]:
    if (validation := results.validation) is None:
        return
    if not validation.evaluated:
        yield from _internal(results, validation)
        yield from _external(validation)
    if FROZEN in validation.methods:
        scores = validation.scores
        cohorts = listed(scores["cohort"][scores["method"] == FROZEN].unique())
        yield f"Patients in {cohorts} were also scored one at a time, without rescaling."
    yield from _measures(validation)
    yield from _comparators(validation)
    yield from _clinical_models(validation)
    yield from _nulls(validation)
    yield from _fewer_repeats(validation)


def _internal(results: Results, validation: Validation) -> Iterator[str | Cite]:
    params = validation.params
    if validation.left_out:
        yield (
            "For internal validation, the whole procedure was refitted without each of "
            f"{listed(validation.left_out)} in turn, and tested in the cohort left out."
        )
        yield (
            "The estimates of accuracy were pooled by a random-effects mean, whose interval was widened "
            "because each cohort helps to train the others' models."
        )
        yield cite("random_effects")
    else:
        each, odd = divmod(validation.n_folds, validation.n_repeats)
        folds = f"cross-validation with {count(validation.n_folds, 'fold')}"
        if validation.n_repeats > 1 and not odd:
            folds = f"{each}-fold cross-validation, repeated {validation.n_repeats} times"
        yield f"Internal validation used {folds}."
        yield (
            "Every step from the gene filter on was refitted in each fold, and tested on the held-out "
            "patients."
        )
        yield "The 95% confidence intervals allow for the overlap between training sets."
        yield cite("overlap")
    if params["fold_seed"] != params["seed"]:
        yield f"The validation's random seed was {params['fold_seed']}."
    given, in_folds = all_settings(results), json.loads(params["fold_settings"])
    if changed := {
        name: value for name, value in in_folds.items() if not np.array_equal(value, given.get(name, ()))
    }:
        yield f"The refits in the folds used {assigned(changed)}."


def _external(validation: Validation) -> Iterator[str | Cite]:
    if validation.external:
        yield (
            f"In {listed(validation.external)}, each gene was rescaled within the cohort to its training "
            "mean and standard deviation, and the coefficients and cut-off stayed fixed."
        )
    if POOLED in validation.cohorts:
        yield "The external estimates of accuracy were pooled by a random-effects mean."
        yield cite("random_effects")


def _measures(validation: Validation) -> Iterator[str | Cite]:
    metrics = list(filter(None, map(metric_named, validation.metrics)))
    yield f"Performance was measured by {listed(dict.fromkeys(metric.sentence for metric in metrics))}."
    yield Cite(*(metric.citation or REFERENCES.get(metric.name, "") for metric in metrics))
    if CLINICAL in validation.methods and validation.evaluated and not validation.evaluated.patients:
        yield "A formula alone gives no probabilities, so only the models with clinical data were calibrated."
    if validation.all_horizons:
        yield (
            f"Time-dependent measures were taken at {listed(map(horizon_label, validation.all_horizons))}, "
            "where enough patients remained."
        )
    if any(validation.horizons("brier", cohort) for cohort in validation.tested):
        yield "Predicted probabilities were also examined with calibration plots and decision curves."
        yield cite("decision_curve")


def _cite_models(names: Iterable[str], survival: bool = True) -> Cite:
    return Cite(*(text for name in names for text in cite_model(name, survival=survival).references))


def _comparators(validation: Validation) -> Iterator[str | Cite]:
    if comparators := validation.gene_comparators:
        yield (
            "The score was compared with "
            f"{listed(map(_comparator, comparators, map(validation.measured, comparators)))} in the same "
            "patients, by paired differences."
        )
        yield _cite_models(comparators, validation.survival)
    if len(validation.differences) and validation.external:
        yield (
            f"In {listed(validation.external)}, the intervals of differences in C came from a bootstrap of "
            "patients."
        )
    for method, reason in validation.skipped.to_numpy():
        yield f"The comparator “{method_label(method)}” was not run: {reason}."


def _comparator(name: str, measured: str) -> str:
    return f"{method_label(name)} ({measured} measured)" if measured else method_label(name)


def _clinical_models(validation: Validation) -> Iterator[str]:
    if CLINICAL not in validation.methods:
        return
    models = f"ridge Cox models of {listed(validation.params['covariates'])}, alone and with the score"
    if not validation.evaluated:
        beyond = ", and applied unchanged to the external patients" if validation.external else ""
        yield f"For comparison with clinical data, {models}, were fitted in the same folds{beyond}."
    elif validation.params["own_clinical_models"]:
        yield (
            "The signature's own clinical models were tested unchanged, using "
            f"{listed(validation.params['covariates'])}."
        )
    else:
        yield f"For comparison with clinical data, {models}, were cross-validated in this cohort."
    yield (
        "In these models, a missing clinical value, or a variable that a cohort lacked, was set to its "
        "training mean."
    )


def _nulls(validation: Validation) -> Iterator[str | Cite]:
    drawn = {cohort: null for cohort in validation.tested if (null := validation.random_genes(cohort))}
    if drawn:
        sets = count(len(next(iter(drawn.values()))["draws"]), "random gene set")
        how = "given the same weights" if validation.evaluated else "each fitted by ridge Cox regression"
        yield (
            f"The score's C in {listed(map(_patients, drawn))} was ranked among those of {sets} of the same "
            f"size, {how}."
        )
        yield cite("random_genes")
    if null := validation.nulls.get("permutations"):
        yield (
            f"A permutation test repeated the internal validation on {count(len(null['draws']), 'shuffle')} "
            "of the outcomes."
        )


def _patients(cohort: str) -> str:
    return "the held-out patients" if cohort == HELD_OUT else cohort


def _fewer_repeats(validation: Validation) -> Iterator[str]:
    if validation.n_repeats <= 2:
        return
    held = validation.scores[validation.scores["cohort"] == HELD_OUT]
    repeats = held.groupby("method", observed=True)["repeat"].nunique()
    fewer = [name for name in validation.methods if repeats.get(name, np.inf) < validation.n_repeats]
    parts = [method_label(name) for name in fewer if name in validation.gene_comparators]
    if CLINICAL in fewer:
        parts.append("the clinical models")
    if (
        "log_hazard" in held
        and 0 < held["repeat"][held["log_hazard"].notna()].nunique() < validation.n_repeats
    ):
        parts.append("calibration")
    if validation.nulls:
        parts.append("the tests against chance")
    if parts:
        yield f"Only the first two repeats were used for {listed(parts)}."


def scrutinized(validation: Validation) -> Iterator[str | Cite]:
    if not len(validation.independence):
        return
    yield (
        "The score's hazard ratio per standard deviation was estimated by Cox regression, with Efron's "
        "method for ties."
    )
    yield from _adjusted(validation)
    yield "Proportional hazards were checked with a score test of each term against time."
    yield cite("proportional_hazards")
    if len(validation.subgroups):
        yield (
            "The hazard ratio was also estimated within subgroups of "
            f"{listed(validation.subgroups['column'].unique())}, with a Wald test of interaction; continuous "
            "variables were split at their median, and subgroups with too few events were left out."
        )
    yield from _programs(validation)
    if not validation.evaluated:
        averaged = "estimates were averaged over the repeats, and " if validation.n_repeats > 1 else ""
        yield (
            f"In the training data these analyses used out-of-fold scores; {averaged}the score's variance "
            "was increased for the overlap between training sets."
        )
        yield cite("overlap")
    compared = (
        f", and compared by the log-rank test in {listed(validation.external)}" if validation.external else ""
    )
    yield f"Survival in the risk groups was estimated by the Kaplan–Meier method{compared}."
    yield "P-values of Cox models were two-sided, and were not adjusted for multiple testing."


def _adjusted(validation: Validation) -> Iterator[str]:
    places: dict[str, list[str]] = {}
    for cohort in validation.tested:
        if (row := validation.score_row(cohort, adjusted=True)) is not None:
            places.setdefault(row["adjusted_for"], []).append(_patients(cohort))
    if not places:
        return
    each = "; and for ".join(
        f"{listed(terms.split(', '))} in {listed(names)}" for terms, names in places.items()
    )
    yield f"Multivariable models adjusted it for {each}."
    yield (
        "They used patients with complete data, and a likelihood-ratio test assessed what the score added "
        "to the clinical variables."
    )
    yield f"Any category with under {FEWEST_IN_LEVEL} patients was merged with others."


def _programs(validation: Validation) -> Iterator[str | Cite]:
    found = (row.program for row in validation.programs.itertuples() if not np.isnan(row.correlation))
    if programs := list(dict.fromkeys(found)):
        names = listed(f"“{method_label(name)}”" for name in programs)
        each = ", each in turn" if len(programs) > 1 else ""
        yield (
            "To see whether the score only reflects known factors, it was correlated with, and adjusted "
            f"for, {names}{each}."
        )
        yield _cite_models(programs)
