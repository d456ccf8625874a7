"""The methods paragraph, written from the stored settings, and what to cite."""

import json
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

import pancfs
from pancfs.data.cohort import MASKED
from pancfs.pl._validated import Validated, method_label
from pancfs.reporting.blocks import Blocks, Items, Text
from pancfs.reporting.citations import CITATIONS
from pancfs.reporting.omics import criteria
from pancfs.reporting.results import Results
from pancfs.reporting.wording import count, listed
from pancfs.signature.model import SCALES
from pancfs.survival.stepwise import CANDIDATES

_RANKED_BY = {
    "gated": "their association with the outcome and with the output of an ensemble of gated neural networks",
    "selection_layer": "how often their weight in a neural network's selection layer was among the largest",
    "wavelet_cnn": "a convolutional network trained on wavelet-smoothed profiles",
    "swt_cnn": "a one-block convolutional network trained on wavelet-smoothed profiles (SWT-CNN)",
    "lasso": "LASSO (glmnet, cross-validated, at lambda.min)",
    "univariate": "a test of each gene alone",
    "gene_list": "their coefficients in a ridge Cox model of a given list",
}
_BUILT_BY = {
    "gated": "forward ridge regression of the ensemble's output on the top genes",
    "lasso": "taking LASSO's coefficients",
    "gene_list": "taking that model's coefficients",
}
_STEPWISE = f"univariate Cox screening of the top {CANDIDATES} genes and forward stepwise Cox regression"
_NOT_SETTINGS = {
    *("method", "seed", "n_genes", "groupby", "reference", "n_permutations", "n_resamples"),
    *("time_key", "event_key", "batch_key", "layer"),
}


def methods(results: Results) -> Blocks:
    made_by = results.signature.versions["pancfs"] if results.signature else pancfs.__version__
    sentences = [f"The analysis used pancfs {made_by}."]
    sentences += ["The data were simulated."] * ("" in results.simulated)
    sentences += [*_filters(results), *_model(results)]
    if results.validation:
        sentences += [*_validation(results.validation, _given(results)), *_comparisons(results.validation)]
    yield Text(" ".join([*sentences, *_others(results)]))
    yield Text("What to cite", "heading")
    used = set(_used(results))
    cited = [text for name, text in CITATIONS.items() if name in used]
    yield Items(
        [f"pancfs {made_by}.", *cited, *["The source of each cohort."] * ("" not in results.simulated)]
    )


def _filters(results: Results) -> Iterator[str]:
    if results.has("deg"):
        params = results.params_of("deg")
        terms = [*params["covariates"], *filter(None, [params.get("pair_key")])]
        adjusted = f", adjusted for {listed(terms)}" * bool(terms)
        test = f"{params['test']} test{adjusted}"
        yield f"Differentially expressed genes were called for {criteria(params)} ({test})."
    if params := _dmp_params(results):
        yield f"Differentially methylated probes were called for {criteria(params)}."


def _dmp_params(results: Results) -> dict[str, Any]:
    if results.has("dmp"):
        return results.params_of("dmp")
    return results.params_of("key_genes").get("dmp", {}) if results.has("key_genes") else {}


def _model(results: Results) -> Iterator[str]:
    if results.subject is None:
        return
    params, signature = results.params, results.signature
    method = params["method"]
    if signature:
        yield (
            f"Expression of {count(signature.patients, 'patient')} with {count(signature.events, 'event')} "
            f"was analysed on the {SCALES[signature.normalization.units]} scale."
        )
    if results.groupby:
        yield f"The classes came from {results.groupby} ({listed(results.classes)}).{results.class_meaning}"
    if "batch_key" in params:
        yield f"Each level of {params['batch_key']} had its own scaling and baseline hazard."
    if "layer" in params:
        yield f"The values were those of the layer {params['layer']}."
    flow = results.table(results.subject, "flow")
    for step in flow[flow["reason"] == MASKED].itertuples():
        yield f"The search was kept to {count(step.remaining, 'gene')} chosen beforehand, outside any folds."
    own = {name: value for name, value in _given(results).items() if name not in _NOT_SETTINGS}
    settings = _settings({**own, "seed": params["seed"]})
    yield f"Genes were ranked by {_RANKED_BY.get(method, method)} (method {method}; {settings})."
    if results.subject == "ranking" or results.own_ranking:
        yield from _ranking(results.adata.uns["ranking"])
    if signature and signature.genes:
        auto = ", a number chosen by inner cross-validation," * (params.get("n_genes") == "auto")
        yield (
            f"A linear risk score of {count(len(signature.genes), 'gene')}{auto} was built by "
            f"{_BUILT_BY.get(method, _STEPWISE)}, and split at its training median. Survival probabilities "
            f"use its out-of-fold Cox slope ({signature.calibration.slope:.2f} per standard deviation)."
        )


def _given(results: Results) -> Mapping[str, Any]:
    if results.signature:
        return results.signature.settings
    return results.params if results.subject == "ranking" else json.loads(results.params["settings"])


def _settings(settings: Mapping[str, Any]) -> str:
    def shown(value: Any) -> str:
        if np.ndim(value) == 0:
            return str(value)
        return "/".join(map(str, value)) if len(value) <= 12 else f"{len(value):,} given"

    return ", ".join(f"{name} = {shown(value)}" for name, value in settings.items())


def _ranking(result: Mapping[str, Any]) -> Iterator[str]:
    params = result["params"]
    if result.get("trials", 0) < params.get("trials", 0):
        yield f"The top list had settled after {count(result['trials'], 'trial')}."
    if "bases" in result:
        yield f"Of {len(result['bases'])} bases, {result['wavelet']} was chosen on patients set aside."
    if params["n_permutations"]:
        yield f"The q-values come from {count(params['n_permutations'], 'refit')} on shuffled outcomes."
    if params["n_resamples"]:
        yield f"Gene frequencies come from {count(params['n_resamples'], 'refit')} on subsets of patients."


def _validation(validated: Validated, given: Mapping[str, Any]) -> Iterator[str]:
    params = validated.params
    if validated.left_out:
        yield (
            f"The whole procedure was refitted without each of {listed(validated.left_out)} in turn, "
            "and their figures were pooled by DerSimonian and Laird's random-effects mean."
        )
    else:
        each, odd = divmod(validated.n_folds, validated.n_repeats)
        repeated = validated.n_repeats > 1 and not odd
        folds = f"{each} folds × {validated.n_repeats}" if repeated else count(validated.n_folds, "fold")
        yield (
            f"Everything from the gene filter on was refitted in {folds} (seed {params['fold_seed']}), with "
            "each patient's samples kept together; the 95% intervals allow for the folds' overlap by Nadeau "
            "and Bengio's correction."
        )
    in_folds = json.loads(params["fold_settings"])
    if changed := {name: it for name, it in in_folds.items() if not np.array_equal(it, given.get(name, ()))}:
        yield f"The refits in the folds used {_settings(changed)}."
    if not validated.survival:
        yield "Accuracy is the AUC of a linear model of the top genes, averaged over folds."
        return
    yield (
        "Accuracy was measured by Harrell's and Uno's C, by time-dependent AUC weighted for censoring, and "
        "by the hazard ratio between risk groups."
    )
    if validated.horizons("brier"):
        yield "Predicted chances were assessed by calibration slope, Brier score and decision curve."
    if validated.external:
        yield (
            f"For {listed(validated.external)}, each gene was rescaled within the cohort, and the "
            "coefficients and cut-off stayed frozen."
        )


def _comparisons(validated: Validated) -> Iterator[str]:
    if rivals := [method_label(it) for it in validated.methods[1:] if it not in ("clinical", "combined")]:
        yield f"It was compared with {listed(rivals)} on the same folds, by paired differences."
    for method, reason in validated.skipped.to_numpy():
        yield f"{method_label(method)} was not run: {reason}."
    if len(covariates := validated.params["covariates"]):
        yield f"Ridge Cox models of {listed(covariates)}, alone and with the score, used the same folds."
    nulls = {"random_genes": "random gene sets of the same size", "permutations": "shuffles of the outcomes"}
    if drawn := [f"{len(it['draws']):,} {nulls[name]}" for name, it in validated.result["nulls"].items()]:
        yield f"The held-out figure was set against those of {listed(drawn)}."


def _others(results: Results) -> Iterator[str]:
    if results.has("cox"):
        params = results.params_of("cox")
        strata = f", stratified by {params['strata']}" if "strata" in params else ""
        yield f"Cox models were fitted by R's survival {params['survival']}, with Efron's ties{strata}."
    scanned = {f" in {name}": other for name, other in results.external.items()}
    for place, adata in (scanned | ({"": results.adata} if results.has("km_scan") else {})).items():
        yield (
            f"Each gene's best Kaplan–Meier cut-off{place} was sought among those that leave "
            f"{count(adata.uns['km_scan']['params']['min_group'], 'patient')} on each side, and its "
            "log-rank p was corrected for that search."
        )
    if results.has("table_one"):
        tests = filter(None, results.table("table_one")["test"].unique())
        yield f"Patient groups were compared by these tests: {listed(tests)}."
    if results.has("enrich"):
        params = results.params_of("enrich")
        yield (
            f"Enrichment of {count(params['n_genes'], 'gene')} in {listed(params['gene_sets'])} was tested "
            f"against the {params['n_universe']:,} that could have been chosen, by the hypergeometric test "
            "with Benjamini and Hochberg's adjustment."
        )


def _used(results: Results) -> Iterator[str]:
    names = [results.params_of(key)["method"] for key in ("signature", "ranking") if results.has(key)]
    names += results.validation.methods if results.validation else []
    yield from names
    yield from ["lasso_cox"] * ("lasso" in names and not results.groupby)
    yield from ["survival"] * results.has("cox") + ["edgeR"] * results.has("deg")
    if params := _dmp_params(results):
        yield from (params["engine"], "limma")
