"""``pf.read``: measurements and a clinical table, checked and joined."""

import warnings
from collections.abc import Sequence
from typing import Unpack

import numpy as np
import pandas as pd
from anndata import AnnData

from pancfs._utils.errors import InputError, some
from pancfs._utils.files import PathLike
from pancfs._utils.options import takes
from pancfs._utils.progress import announce
from pancfs.data.covariates import as_list
from pancfs.data.design import Design, request_in
from pancfs.data.eligibility import eligible_samples
from pancfs.data.endpoints import check_unit
from pancfs.data.flow import Step
from pancfs.data.follow_up import Request
from pancfs.data.leaks import outcome_features
from pancfs.data.limits import check_samples
from pancfs.data.names import as_names
from pancfs.data.normalization import dense, log_base
from pancfs.data.record import Record, note, note_steps
from pancfs.data.reference import STATED_UNITS, are_control_probes, gene_names, to_reference
from pancfs.data.samples import EACH_SAMPLE, are_barcodes, patient_ids
from pancfs.data.tissue import NORMAL, tissue_rank
from pancfs.data.units import Units, record_units
from pancfs.io import qpcr
from pancfs.io.clinical import find_rows, merge_repeats, safe_names, typed
from pancfs.io.expression import find_samples
from pancfs.io.features import subset, tidy_genes, true_genes
from pancfs.io.inputs import open_inputs
from pancfs.io.joining import choose_ids, id_columns, join_names, named_column, refuse_rival_ids
from pancfs.io.mixed import split_clinical
from pancfs.io.options import Axis, ReadOptions
from pancfs.io.outcome import add_outcome
from pancfs.io.single import refuse_measures
from pancfs.io.summary import as_text, summary
from pancfs.io.values import checked_units


@takes(ReadOptions)
def read(
    expression: PathLike | pd.DataFrame | AnnData,
    clinical: PathLike | pd.DataFrame | None = None,
    *,
    genes: Sequence[str] | pd.Index | None = None,
    **options: Unpack[ReadOptions],
) -> AnnData:
    """Read expression or methylation values, and join a clinical table to them by sample ID.

    It prints a summary of what it understood. The options settle what the files leave ambiguous; an error
    says when one is needed.

    Parameters
    ----------
    expression
        A table with genes in rows or in columns, or a long one (text, gzipped or not, a workbook, Parquet,
        GCT, a GEO series matrix); an h5ad file; a salmon, RSEM, kallisto or GDC STAR file, or a folder of
        them; a DataFrame or an AnnData. It may hold the clinical data too, and is never changed.
    clinical
        A file or DataFrame with a row for each sample or patient, or the GDC's clinical folder or archive.
        It need not hold survival.
    genes
        Genes to expect, such as a signature's. Without a clinical table they show where the samples are.
    {ReadOptions}

    Returns
    -------
    Samples × genes, under the user's own spelling of both, with:

    ``X``
        The values in their own units, as float32.
    ``obs``
        The clinical columns, ``patient`` and, if there is follow-up, ``time`` (days) and ``event`` (1 or 0).
    ``var``
        The table's describing columns, such as featureCounts' ``Length``.
    ``uns["pancfs"]``
        ``units``; ``outcome``, the columns that gave the follow-up; ``flow``, what was left out and why.
    ``varm["pancfs_<units>"]``
        Each gene's range, by which later steps see whether ``X`` is still in these units.

    Examples
    --------
    Write a simulated cohort as two files, and read them back. A column called just ``time`` needs its unit:

    >>> adata = pf.datasets.simulate(n_tumors=100, n_genes=200)
    >>> adata.to_df().T.to_csv("counts.csv")  # genes in rows, samples in columns
    >>> adata.obs.to_csv("clinical.csv")
    >>> cohort = pf.read("counts.csv", "clinical.csv", time_unit="days")
    >>> cohort.shape
    (104, 200)
    """
    stated, samples_in, tissue = options.get("units"), options.get("samples_in"), options.get("tissue")
    for option, value, choices in (
        ("units", stated, STATED_UNITS),
        ("samples_in", samples_in, ("rows", "columns")),
    ):
        if value is not None and value not in choices:
            raise InputError(f"{option} must be one of {', '.join(choices)}, not {value!r}.")
    time_unit = check_unit(options.get("time_unit"))

    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "(Variable|Observation) names are not unique")  # dealt with below
        wells = qpcr.from_wells(expression, options.get("sheet")) if stated == "ct" else None
        if wells is None:
            inputs = open_inputs(expression, clinical, options.get("sheet"))
        else:
            inputs, samples_in = open_inputs(wells, clinical, None), "columns"
        matrix, source, table, origin = inputs.matrix, inputs.source, inputs.table, inputs.origin
        if stated == "ct":
            matrix = qpcr.with_undetermined(matrix)
        ids = None if table is None else id_columns(table, options.get("id"))
        hint = None if genes is None else pd.Index(genes)
        samples_in = samples_in or find_samples(matrix, ids, hint, source)
        adata = _samples_in_rows(matrix.adata, samples_in, source)
        certain = hint if options.get("are_genes") is None else pd.Index(as_list(options["are_genes"]))
        adata, moved = split_clinical(adata, matrix, samples_in == "columns", certain, source)
        time, event, event_value = options.get("time"), options.get("event"), options.get("event_value")
        request = Request(origin, time, event, time_unit, options.get("endpoint"), event_value)
        if matrix.samples_in == "rows" and table is None:
            request = request_in(adata, request)
        obs, outcome, steps, key = _describe_samples(adata.obs, table, ids, request, options)
        steps += moved
        tissue_rank(obs, tissue)  # refuses a column or a label that is not there
        kept, dropped = true_genes(adata.var_names, np.isnan(np.fmax.reduce(adata.X, axis=0)))
        kept &= ~_clinical_columns(adata, obs, bool(outcome), kept, dropped)
        if (controls := kept & are_control_probes(adata.var_names)).any():
            kept &= ~controls
            dropped.append(Step("genes", "a control probe", int(controls.sum()), int(kept.sum())))
        if not kept.any():
            reasons = "; ".join(f"{step.dropped:,}: {step.reason}" for step in dropped)
            raise InputError(
                f"{source} holds no genes ({reasons}). Give genes and clinical data in two tables."
            )
        adata = subset(adata, adata.obs_names.isin(obs.index), kept)
        adata.obs = obs
        adata.var = typed(adata.var, source)
        units = checked_units(adata, "log" if stated == "ct" else stated or matrix.units, source)
        adata, merged = tidy_genes(adata, units, options.get("gene_map"), source)
    if units != "log" or log_base(adata, adata.X, None) == 2:  # what is noted as log is taken as log2
        record_units(adata, adata.X, units)
    note_steps(adata, *steps, *dropped, *merged)
    if (references := gene_names(options.get("reference_genes"))) or stated == "ct":
        adata, units = to_reference(adata, None, stated if stated == "ct" else units, references), "log"
    note(adata, units=units, outcome=outcome or None, tissue=tissue)
    patient = options.get("patient")
    note(
        adata,
        source=inputs.recognised,
        id=key,
        patient=patient and (patient if patient == EACH_SAMPLE else "patient"),
    )
    announce(f"Read {source}:\n{as_text(_understood(adata, units))}")
    return adata


def _understood(adata: AnnData, units: Units) -> dict[str, str]:
    if not Record.of(adata).outcome:
        return summary(adata, units, None, None)
    try:
        design = Design.resolve(adata)
        return summary(adata, units, design, eligible_samples(adata, design))
    except InputError as error:  # the data may still serve for class labels
        return summary(adata, units, None, None) | {"For survival": str(error)}


def _samples_in_rows(adata: AnnData, samples_in: Axis, source: str) -> AnnData:
    if 0 in adata.shape:
        raise InputError(f"{source} holds no measurements.")
    values = dense(adata)
    adata.X = None
    if samples_in == "columns":
        adata, values = adata.T, values.T
    adata.X = values
    check_samples(source, adata.n_obs)
    for frame in (adata.obs, adata.var):
        frame.index, frame.columns = as_names(frame.index), safe_names(as_names(frame.columns))
    names = adata.obs_names
    refuse_measures(names, source)
    if (names == "").any():
        raise InputError(f"{source}: sample number {names.get_indexer_for([''])[0] + 1} has no name.")
    if names.has_duplicates:
        raise InputError(
            f"{source}: these sample names repeat: {some(names[names.duplicated()])}. Rename them."
        )
    return adata


def _describe_samples(
    obs: pd.DataFrame,
    table: pd.DataFrame | None,
    ids: pd.DataFrame | None,
    request: Request,
    options: ReadOptions,
) -> tuple[pd.DataFrame, dict[str, str], list[Step], str | None]:
    """``obs`` for the samples with a clinical row, the outcome's origin, what was left out, and the key."""
    source, key, patient = request.source, None, options.get("patient")
    steps: list[Step] = []
    if table is None or ids is None:
        obs, outcome = add_outcome(obs, request)
        obs = typed(obs, source)
    else:
        names = join_names(obs, ids)
        key = choose_ids(names, ids, source)
        if options.get("id") is None:
            refuse_rival_ids(names, table, ids, key, source)
        table = table.set_axis(pd.Index(ids[key]).rename(None))
        rows, steps = find_rows(names, table.index)
        if not rows.any():
            raise InputError(
                f"No sample ({some(obs.index, 3)}) is among the IDs in {source} ({some(table.index, 3)})."
            )
        table = table[table.index.isin(rows[rows != ""])].drop(columns="index", errors="ignore")
        table, outcome = add_outcome(table, request)
        table = merge_repeats(typed(table, source), source)
        obs = obs[rows != ""]
        joined = table.loc[rows[rows != ""]].set_axis(obs.index)
        if key in joined and (joined[key].astype(str) == obs.index).all() and key not in ("patient", patient):
            joined = joined.drop(columns=key)  # the same as the index
        obs = pd.concat([joined, typed(obs.drop(columns=joined.columns, errors="ignore"), source)], axis=1)
    if patient not in (None, EACH_SAMPLE):
        obs["patient"] = patient_ids(obs, named_column(obs, str(patient), "patient"))
    elif "patient" not in obs or obs["patient"].isna().any():
        obs["patient"] = patient_ids(obs)
    if "tissue" not in obs and are_barcodes(obs.index).all():
        obs["tissue"] = pd.Categorical(np.where(tissue_rank(obs) == NORMAL, "normal", "tumor"))
    return obs, outcome, steps, key


def _clinical_columns(
    adata: AnnData, obs: pd.DataFrame, has_outcome: bool, kept: np.ndarray, steps: list[Step]
) -> np.ndarray:
    """The "genes" that repeat a clinical column. Left in, a follow-up time would predict itself."""
    found = np.zeros(adata.n_vars, bool)
    rows = adata.obs_names.get_indexer(obs.index)
    for position in np.flatnonzero(kept & adata.var_names.isin(obs.columns)):
        gene, fact = pd.Series(adata.X[rows, position], obs.index), obs[adata.var_names[position]]
        if fact.dtype.kind in "fiu" and fact.nunique() > 1 and fact.count() > 4:
            found[position] = gene[fact.notna()].rank().equals(fact.dropna().astype(np.float32).rank())
    if has_outcome:
        timed = obs[["time", "event"]].notna().all(axis=1).to_numpy()
        time, event = obs[["time", "event"]].to_numpy(float)[timed].T
        found[outcome_features(adata.X, rows[timed], time, event)] = True
    found &= kept
    if found.any():
        reason = f"a clinical column, not a gene: {some(adata.var_names[found])}"
        steps.append(Step("genes", reason, int(found.sum()), int((kept & ~found).sum())))
    return found
