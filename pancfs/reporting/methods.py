"""The methods paragraph, written from the stored settings, and what to cite."""

import json
from collections.abc import Iterator, Mapping

import numpy as np
from anndata import AnnData

import pancfs
from pancfs._utils.errors import InputError
from pancfs.data.cohort import NO_CANDIDATES
from pancfs.data.design import DataOptions, Design
from pancfs.data.eligibility import eligible_samples
from pancfs.io.summary import summary
from pancfs.reporting.blocks import Blocks, Items, Table, Text
from pancfs.reporting.citations import citations
from pancfs.reporting.omics import criteria, dmp_params
from pancfs.reporting.results import Results
from pancfs.reporting.wording import count, listed
from pancfs.results.kinds import Ranking
from pancfs.results.storage import Parts
from pancfs.results.validation import Validation, method_label
from pancfs.signature.methods import method_named
from pancfs.signature.model import SCALES
from pancfs.validation.metrics import metric_named

_NOT_SETTINGS = {
    *(
        "method",
        "seed",
        "n_genes",
        "groupby",
        "reference",
        "n_permutations",
        "n_resamples",
        "prior",
        "adjust_for",
    ),
    *DataOptions.__annotations__,
}
_NULLS = {"random_genes": "random gene sets of the same size", "permutations": "shuffles of the outcomes"}


def methods(results: Results) -> Blocks:
    if results.subject is not None and results.subject.design is not None:
        yield from _reading(results.adata, results.subject.design)
    made_by = results.signature.versions["pancfs"] if results.signature else pancfs.__version__
    sentences, cited = [f"The analysis used pancfs {made_by}."], [f"pancfs {made_by}.", *citations(results)]
    if "" in results.simulated:
        sentences.append("The data were simulated.")
    else:
        cited.append("The source of each cohort.")
    sentences += [*_filters(results), *_data(results), *_model(results)]
    if results.evaluated and results.validation:
        size = count(len(results.evaluated.genes), "gene")
        sentences.append(
            f"A formula of {size} was tested in {results.validation.main}, and was not refitted."
        )
    elif results.validation:
        sentences += [*_validation(results.validation, _given(results)), *_comparisons(results.validation)]
    yield Text(" ".join([*sentences, *_others(results)]))
    yield Text("What to cite", "heading")
    yield Items(cited)


def _reading(adata: AnnData, design: Design) -> Blocks:
    try:
        samples = eligible_samples(adata, design)
    except InputError:  # an older result, of data that would now raise a question
        return
    rows = [[heading, fact] for heading, fact in summary(adata, design.units, design, samples).items()]
    yield Table(["How the data were read", ""], rows, prose=[1])


def _filters(results: Results) -> Iterator[str]:
    if results.deg:
        params = results.deg.params
        test = f"{params['test']} test"
        if terms := [*params["covariates"], *filter(None, [params.get("pair_key")])]:
            test += f", adjusted for {listed(terms)}"
        yield f"Differentially expressed genes were called for {criteria(params)} ({test})."
    if params := dmp_params(results):
        yield f"Differentially methylated probes were called for {criteria(params)}."


def _data(results: Results) -> Iterator[str]:
    if results.subject is None:
        return
    design, signature = results.design, results.signature
    if design.endpoint:
        yield f"The endpoint was {design.endpoint.name}."
    if signature:
        yield (
            f"Expression of {count(signature.patients, 'patient')} with {count(signature.events, 'event')} "
            f"was analysed on the {SCALES[signature.normalization.units]} scale."
        )
    if design.groupby:
        yield f"The classes came from {design.groupby} ({listed(results.classes)}).{results.class_meaning}"
    if design.batch_key:
        yield (
            f"Each level of {design.batch_key} had its own baseline hazard and, with 20 patients or more, "
            "its own scaling."
        )
    if design.layer:
        yield f"The values were those of the layer {design.layer}."
    flow = results.subject.flow
    for step in flow[flow["reason"] == NO_CANDIDATES["mask"]].itertuples():
        yield f"The search was kept to {count(step.remaining, 'gene')} chosen beforehand, outside any folds."


def _model(results: Results) -> Iterator[str]:
    if results.subject is None or results.evaluated:
        return
    params, signature = results.subject.params, results.signature
    method = method_named(params["method"])
    own = {name: value for name, value in _given(results).items() if name not in _NOT_SETTINGS}
    settings = _settings({**own, "seed": params["seed"]})
    yield f"Genes were ranked by {method.ranked_by} (method {method.name}; {settings})."
    if len(covariates := params.get("adjust_for", ())):
        yield f"They were chosen and weighted for what they add to {listed(covariates)}."
    if len(sources := params.get("prior", ())):
        yield (
            f"Outside evidence from {listed(sources)} was added, with weights learned on the training "
            "patients."
        )
    if results.ranking and (results.is_of_ranking or results.own_ranking):
        yield from _ranking(results.ranking)
    if signature and signature.genes:
        size = count(len(signature.genes), "gene")
        if params.get("n_genes") == "auto":
            size += ", a number chosen by inner cross-validation,"
        yield (
            f"A linear risk score of {size} was built by {method.built_by}, and split at its training "
            "median. Survival probabilities use its out-of-fold Cox slope "
            f"({signature.calibration.slope:.2f} per standard deviation)."
        )


def _given(results: Results) -> Parts:
    if results.signature:
        return results.signature.settings
    assert results.subject is not None
    return results.subject.params if results.is_of_ranking else json.loads(results.subject.params["settings"])


def _settings(settings: Mapping[str, object]) -> str:
    def shown(values: np.ndarray) -> str:
        return "/".join(map(str, values)) if len(values) <= 12 else f"{len(values):,} given"

    return ", ".join(
        f"{name} = {shown(np.array(value, object, ndmin=1))}" for name, value in settings.items()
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


def _validation(validation: Validation, given: Parts) -> Iterator[str]:
    params = validation.params
    if validation.left_out:
        yield (
            f"The whole procedure was refitted without each of {listed(validation.left_out)} in turn, and "
            "their estimates were pooled by DerSimonian and Laird's random-effects mean."
        )
    else:
        each, odd = divmod(validation.n_folds, validation.n_repeats)
        repeated = validation.n_repeats > 1 and not odd
        folds = f"{each} folds × {validation.n_repeats}" if repeated else count(validation.n_folds, "fold")
        yield (
            f"Everything from the gene filter on was refitted in {folds} (seed {params['fold_seed']}), with "
            "each patient's samples kept together; the 95% intervals allow for the folds' overlap by Nadeau "
            "and Bengio's correction."
        )
    in_folds = json.loads(params["fold_settings"])
    changed = {
        name: value for name, value in in_folds.items() if not np.array_equal(value, given.get(name, ()))
    }
    if changed:
        yield f"The refits in the folds used {_settings(changed)}."
    measured = dict.fromkeys(metric.sentence for metric in map(metric_named, validation.metrics) if metric)
    yield f"Performance was measured by {listed(measured)}."
    if validation.external:
        yield (
            f"For {listed(validation.external)}, each gene was rescaled within the cohort, and the "
            "coefficients and cut-off stayed frozen."
        )
    for name in validation.external:
        if validation.endpoint_in(name) != validation.endpoint:
            yield f"The endpoint in {name} was {validation.endpoint_in(name)}."


def _comparisons(validation: Validation) -> Iterator[str]:
    if comparators := [method_label(name) for name in validation.gene_comparators]:
        yield f"It was compared with {listed(comparators)} on the same folds, by paired differences."
    for method, reason in validation.skipped.to_numpy():
        yield f"{method_label(method)} was not run: {reason}."
    if len(covariates := validation.params["covariates"]):
        yield f"Ridge Cox models of {listed(covariates)}, alone and with the score, used the same folds."
    if len(merged := validation.params.get("merged_levels", ())):
        yield f"Levels with under 5 patients were merged ({'; '.join(merged)})."
    if drawn := [f"{len(null['draws']):,} {_NULLS[name]}" for name, null in validation.nulls.items()]:
        yield f"The held-out estimate was set against those of {listed(drawn)}."


def _others(results: Results) -> Iterator[str]:
    if results.cox:
        params = results.cox.params
        strata = f", stratified by {params['strata']}" if "strata" in params else ""
        yield f"Cox models were fitted by R's survival {params['survival']}, with Efron's ties{strata}."
    scans = {f" in {name}": scan for name, scan in results.scans.items()}
    if results.km_scan:
        scans[""] = results.km_scan
    for place, scan in scans.items():
        yield (
            f"Each gene's best Kaplan–Meier cut-off for {scan.endpoint}{place} was sought among those that "
            f"leave {count(scan.params['min_group'], 'patient')} on each side, and its log-rank p was "
            "corrected for that search."
        )
    if results.table_one:
        tests = filter(None, results.table_one.table["test"].unique())
        yield f"Patient groups were compared by these tests: {listed(tests)}."
    if results.enrich:
        params = results.enrich.params
        yield (
            f"Enrichment of {count(params['n_genes'], 'gene')} in {listed(params['gene_sets'])} was tested "
            f"against the {params['n_universe']:,} that could have been chosen, by the hypergeometric test "
            "with Benjamini and Hochberg's adjustment."
        )
