from collections.abc import Mapping, Sequence
from typing import Unpack

import numpy as np
import pandas as pd
from anndata import AnnData

from pancfs._utils.errors import InputError, warn
from pancfs._utils.files import PathLike
from pancfs._utils.options import takes
from pancfs._utils.seeds import Rng, resolve_seed
from pancfs.data.cohort import Cohort, cohort_of
from pancfs.data.covariates import as_list, merged_levels
from pancfs.data.design import GENE_OPTIONS, DataOptions, Design
from pancfs.data.endpoints import UNNAMED, refuse_mixed_endpoints
from pancfs.data.flow import flow_table
from pancfs.data.folds import require_events
from pancfs.io.formula import signature_from
from pancfs.results.base import check_free
from pancfs.results.fingerprint import Fingerprint
from pancfs.results.origin import refuse_chosen_genes
from pancfs.results.storage import writable
from pancfs.results.validation import Validation
from pancfs.signature.formula import Formula
from pancfs.signature.model import Signature
from pancfs.tl._questions import GivenPrograms, questions_for
from pancfs.tl._recipe import check_counts
from pancfs.validation import nulls
from pancfs.validation.clinical import cross_fitted_predictions, with_columns
from pancfs.validation.coverage import measured_part, shortfall
from pancfs.validation.crossval import stack
from pancfs.validation.evaluation import draws_table, genes_of, labelled, pairs_of
from pancfs.validation.finished import Final, final_models, frozen_risks
from pancfs.validation.independence import with_adjusted_ratios
from pancfs.validation.predictions import APPARENT, FROZEN, HELD_OUT, POOLED, predictions, risk_in
from pancfs.validation.rivals import GeneList, Rivals, lists_of, named_lists, refuse_fitted_on
from pancfs.validation.scrutiny import scrutinize
from pancfs.validation.summary import Summary


@takes(DataOptions, without=GENE_OPTIONS)
def evaluate(
    adata: AnnData,
    signature: Signature | PathLike,
    *,
    covariates: Sequence[str] = (),
    subgroups: Sequence[str] | None = None,
    programs: GivenPrograms | None = None,
    horizons: Sequence[float] | None = None,
    baselines: Sequence[str] = (),
    gene_lists: Mapping[str, GeneList] | None = None,
    n_random: int = 0,
    name: str = "this cohort",
    mix_endpoints: bool = False,
    independent_genes: bool = False,
    rng: Rng = 0,
    key_added: str = "validation",
    copy: bool = False,
    **options: Unpack[DataOptions],
) -> AnnData | None:
    """Test a saved signature or a published formula in this cohort, with nothing refitted.

    A signature's genes are rescaled within the cohort; if the cohort is on its scale, it is also scored as
    single patients would be, under the method ``"frozen"``. A bare formula is split at its median here, and
    needs half of its genes. Read the result with :func:`pancfs.get.validation`.

    The options not listed here are those of :func:`validate`.

    Parameters
    ----------
    adata
        The cohort to test in: samples × genes, with follow-up in ``obs``.
    signature
        A ``Signature``, its file, a table of genes and weights, ``"moffitt2015"`` or ``"proliferation"``.
    covariates
        ``obs`` columns to adjust the score for. By default those of the signature's own clinical models,
        which are then tested too. For other columns, clinical models are cross-validated in this cohort.
    baselines, gene_lists
        Formulas to compare with: built-in names, and weights by gene or a ``Signature`` under any name.
    n_random
        How many random signatures to compare with. Each has the formula's weights on genes drawn at random.
    name
        What to call this cohort.
    {DataOptions}

    Returns
    -------
    The copy, if ``copy``. Writes ``uns[key_added]``.

    Examples
    --------
    With ``adata`` from the example of :func:`pancfs.tl.signature`:

    >>> other = pf.datasets.simulate(n_tumors=100, n_genes=200, rng=1)
    >>> pf.tl.evaluate(other, pf.get.signature(adata), name="second cohort")
    >>> pf.get.validation(other)
    """
    adata = writable(adata, copy=copy)
    check_counts(n_random=n_random)
    check_free(adata, key_added)
    if name in (HELD_OUT, APPARENT, POOLED, ""):
        raise InputError(f"The cohort can't be named {name!r}.")
    seed, signature = resolve_seed(rng), signature_from(signature)
    gene_lists = named_lists(gene_lists)
    if not signature.genes:
        raise InputError("This signature has no gene, so there is nothing to evaluate.")
    plain = cohort_of(adata, Design.resolve(adata, **options))
    require_events(plain)
    refuse_fitted_on(plain, {"The signature": signature, **gene_lists})
    if not independent_genes:
        refuse_chosen_genes(adata, plain, {"The formula's genes": signature.model.genes})
    if not mix_endpoints and signature.endpoint != UNNAMED:
        refuse_mixed_endpoints({"the signature": signature.endpoint, name: plain.design.outcome_name})
    saved = signature.clinical.covariates if signature.clinical else []
    cohort = with_columns(plain, [*saved, *as_list(covariates)])
    known = signature.clinical.terms.known_in(cohort.obs) if signature.clinical else []
    questions = questions_for(cohort, horizons, as_list(covariates) or known, subgroups, programs)
    method = signature.method
    rivals = _rivals(method, cohort, as_list(baselines), gene_lists)

    frozen: dict[str, np.ndarray] = {}
    not_frozen: list[str] = []
    if signature.given is not None and signature.is_bare:
        final = _formula(signature.given, method, cohort, rivals)
        risk = risk_in(cohort, final.model)
    else:
        final = Final.of(signature)
        risk = signature.predict(adata[cohort.rows], rescale="cohort", layer=cohort.design.layer).to_numpy()
        frozen, not_frozen = frozen_risks(signature, {name: (adata, cohort)})
    tables = final.tables(method, cohort, risk, questions.horizons)
    own_models = set(questions.covariates) == set(known)
    if not own_models:
        scores = final.model.standardized(risk)
        tables = {method: tables[method]}
        tables |= cross_fitted_predictions(cohort, questions.covariates, scores, questions.horizons, seed)
    finals = final_models(rivals.jobs(), cohort)
    for rival, each in finals.items():
        tables[rival] = predictions(cohort, each.model, risk_in(cohort, each.model))
    if frozen:
        tables[FROZEN] = predictions(cohort, final.model, frozen[name], final.calibration, questions.horizons)

    rows = stack(labelled(tables, name))
    summary = Summary(rows, questions.horizons, seed)
    scrutiny = scrutinize({name: cohort}, rows[rows["method"] == method], [], questions)
    draws = nulls.random_formulas(cohort, final.model.coefficients * final.model.sd, n_random)
    Validation(
        params={
            "method": method,
            "seed": seed,
            "n_folds": 0,
            "n_repeats": 0,
            "left_out": [],
            "covariates": list(questions.covariates),
            "merged_levels": merged_levels(cohort.obs, questions.covariates),
            "own_clinical_models": own_models,
            "external": [name],
            "external_endpoints": [cohort.design.outcome_name],
            "not_frozen": not_frozen,
        },
        design=cohort.design,
        fingerprint=Fingerprint.of(plain, [column for column in questions.columns if column in plain.obs]),
        json=signature.to_json(),
        table=with_adjusted_ratios(summary.estimates(), scrutiny["independence"], method),
        differences=summary.differences(pairs_of(method, list(finals))),
        scores=rows,
        chosen=pd.DataFrame({"method": [], "fold": [], "gene": [], "coefficient": []}),
        genes=genes_of({method: final, **finals}),
        sizes=pd.DataFrame(),
        nulls={},
        external_nulls=draws_table({name: draws}),
        skipped=rivals.skipped,
        coverage=rivals.coverage,
        flow=flow_table(cohort.flow).assign(cohort=name),
        **scrutiny,
    ).store(adata, key_added)
    return adata if copy else None


def _formula(formula: Formula, method: str, cohort: Cohort, rivals: Rivals) -> Final:
    """The model of the measured genes, whose number goes beside those of the ``rivals``."""
    part, coverage = measured_part(formula, cohort)
    if not coverage.enough:
        raise InputError(
            f"The formula can't be tested: {shortfall(coverage, formula.weights.index, cohort)}."
        )
    if coverage.measured < coverage.listed and not formula.averaged:
        warn(f"The cohort measures {coverage.measured} of the formula's {coverage.listed} genes.")
    rivals.coverages[method] = coverage
    return Final(part.model(cohort.of_genes(part.weights.index)))


def _rivals(
    method: str, cohort: Cohort, baselines: Sequence[str], gene_lists: Mapping[str, GeneList]
) -> Rivals:
    lists, rivals = lists_of(method, baselines, gene_lists), Rivals()
    for name in dict.fromkeys([*baselines, *lists]):
        if isinstance(formula := lists.get(name), Formula):
            rivals.add_list(name, formula, cohort, 0)
        elif name != method:
            raise InputError(
                f"Nothing is refitted here, so {name} needs a weight for each gene, as in "
                '{"MET": 0.5} (--gene-list NAME=MET:0.5). To refit it, use pf.tl.validate (pancfs run).'
            )
    return rivals
