"""New samples, brought to a signature's training scale, or refused."""

from collections.abc import Mapping
from typing import Literal, TypeAlias

import numpy as np
import pandas as pd
from anndata import AnnData

from pancfs._utils.errors import InputError, some, warn
from pancfs.data.cohort import Cohort
from pancfs.data.gene_ids import differing_kinds, known_names
from pancfs.data.genes import match_genes
from pancfs.data.normalization import Normalization, dense, library_sizes, log_cpm, log_values
from pancfs.data.record import Record
from pancfs.data.scaling import FEWEST_TO_RESCALE, observed_moments
from pancfs.data.tissue import are_tumours
from pancfs.data.units import DESCRIPTIONS, units_of
from pancfs.omics.gene_matching import find_genes, respelled
from pancfs.signature.linear import RiskModel

NewData: TypeAlias = AnnData | pd.DataFrame | pd.Series | Mapping[str, float]
Rescale = Literal["cohort"] | None
N_ANCHORS = 50
#: New counts must cover genes that held this share of the training reads.
LEAST_LIBRARY = 0.99
_RESCALE = (
    f"For {FEWEST_TO_RESCALE} or more samples from another platform or pipeline, "
    'pass rescale="cohort" (--rescale cohort).'
)


def anchors_of(cohort: Cohort) -> pd.DataFrame:
    """The ``mean`` and ``sd`` of some well-expressed genes, by which data on another scale are recognised."""
    columns = np.unique(np.linspace(0, len(cohort.genes) - 1, 2 * N_ANCHORS).astype(int))
    mean, sd = observed_moments(cohort.columns(columns))
    table = pd.DataFrame({"mean": mean, "sd": sd}, cohort.genes[columns])
    return table[table["sd"] > 0].nlargest(N_ANCHORS, "mean")


def other_names_of(cohort: Cohort, genes: pd.Index) -> pd.DataFrame | None:
    """What the training file's own columns call ``genes`` and the genes of the library, if anything."""
    if cohort.source_var is None or cohort.source_var.columns.empty:
        return None
    names = known_names(cohort.source_var)
    if names.equals(known_names(cohort.source_var[[]])):
        return None
    library = cohort.normalization.library
    return names.loc[genes if library is None else library.index]


def as_anndata(data: NewData, genes: pd.Index) -> AnnData:
    """An AnnData as it is; a DataFrame, with ``genes`` along either axis; one patient's Series or dict."""
    if isinstance(data, dict | pd.Series):
        data = pd.Series(data).to_frame(getattr(data, "name", None) or "patient").T
    if isinstance(data, pd.DataFrame):
        in_rows, in_columns = ((match_genes(genes, axis) >= 0).sum() for axis in data.axes)
        if not in_rows and not in_columns:
            in_rows, in_columns = ((find_genes(genes, axis) >= 0).sum() for axis in data.axes)
        data = data.T if in_rows > in_columns else data
        numbers = data.infer_objects().select_dtypes("number")
        obs, var = (pd.DataFrame(index=names.astype(str)) for names in (data.index, numbers.columns))
        return AnnData(numbers.to_numpy(np.float32, na_value=np.nan), obs=obs, var=var)
    if not isinstance(data, AnnData):
        raise InputError(
            f"Give an AnnData, a DataFrame or a Series that names the genes, not {type(data).__name__}."
        )
    return data


def gene_columns(values: np.ndarray, names: pd.Index, samples: pd.Index, genes: pd.Index) -> np.ndarray:
    """The columns of ``values`` for a signature's genes. None may be absent."""
    columns = match_genes(genes, names)
    absent = columns < 0
    if not absent.any():
        absent = np.isnan(values[:, columns]).all(axis=0)
    if absent.any() and (kinds := differing_kinds(genes, names)):
        raise InputError(
            f"The data lack {absent.sum()} of the signature's {len(genes)} genes: "
            f"{some(genes[absent], 10)}.{kinds}"
        )
    if absent.any():
        raise InputError(
            f"The data lack {absent.sum()} of the signature's {len(genes)} genes, or hold them twice: "
            f"{some(genes[absent], 10)}. Fit the signature with measurable_in=[these data] (--external)."
        )
    chosen = values[:, columns].astype(np.float64)
    if (gaps := np.isnan(chosen)).any():
        if (empty := gaps.mean(axis=1) > 0.5).any():
            raise InputError(f"These samples lack most of the signature's genes: {some(samples[empty])}.")
        warn(f"{gaps.sum()} missing values of {some(genes[gaps.any(axis=0)])} count as the training mean.")
    return chosen


def rescaled(adata: AnnData, model: RiskModel, layer: str | None) -> np.ndarray:
    """The model's genes, scaled by this cohort's own tumours."""
    values = gene_columns(log_values(adata, layer)[0], adata.var_names, adata.obs_names, model.genes)
    tumours = are_tumours(adata)
    if tumours.sum() < FEWEST_TO_RESCALE:
        raise InputError(f'rescale="cohort" needs at least {FEWEST_TO_RESCALE} tumours, not {tumours.sum()}.')
    return rescale(values, values[tumours], model)


def rescale(values: np.ndarray, reference: np.ndarray, model: RiskModel) -> np.ndarray:
    """Move each gene from its mean and deviation in ``reference`` to those in training."""
    mean, sd = observed_moments(reference)
    if (flat := ~(sd > 0)).any():
        raise InputError(
            f"These genes of the signature don't vary in the new cohort: {some(model.genes[flat])}."
        )
    return (values - mean) / sd * model.sd + model.mean


def frozen(
    adata: AnnData, model: RiskModel, trained: Normalization, anchors: pd.DataFrame, layer: str | None
) -> np.ndarray:
    """The model's genes under the training normalisation, which needs one sample alone."""
    if trained.pooled:
        raise InputError(f"The signature was fitted on several cohorts, so it has no fixed scale. {_RESCALE}")
    values, found = log_values(adata, layer)
    if found.units in ("counts", "linear") and found.units != trained.units:
        raise InputError(
            f"The data look like {DESCRIPTIONS[found.units]}, but the signature was fitted on "
            f"{DESCRIPTIONS[trained.units]}. If they are the same, say so with "
            f'pf.read(..., units="{trained.units}") or --units {trained.units}. {_RESCALE}'
        )
    if found.library is not None and trained.library is not None:
        values = _same_library(adata, values, found.library, trained.library, layer)
    chosen = gene_columns(values, adata.var_names, adata.obs_names, model.genes)

    columns = match_genes(anchors.index, adata.var_names)
    known = anchors[columns >= 0]
    compared = np.hstack([chosen, values[:, columns[columns >= 0]]])
    mean, sd = np.r_[model.mean, known["mean"]], np.r_[model.sd, known["sd"]]
    z = (compared - mean) / sd
    stated = Record.of(adata).stated_units or "log1p" in adata.uns
    if trained.units == "linear" and found.units in ("log", "beta") and not stated:
        _refuse_small_linear_values(compared, mean, sd)
    shifts = np.abs(observed_moments(z)[0])
    if len(shifts) and (shift := np.nanmedian(shifts)) > 1 + 2 / np.sqrt(len(z)):
        raise InputError(
            f"The data are not on the signature's scale: a typical gene is {shift:.1f} standard deviations "
            f"from its training mean. It was fitted on {DESCRIPTIONS[trained.units]}, and these look like "
            f"{DESCRIPTIONS[found.units]}. {_RESCALE}"
        )
    return chosen


def in_spelling_of(
    adata: AnnData, needed: pd.Index, wanted: pd.Index, other_names: pd.DataFrame | None, layer: str | None
) -> AnnData:
    """The data under the ``wanted`` names. Other names are looked up only if a ``needed`` gene is missing."""
    if (match_genes(needed, adata.var_names) >= 0).all():
        return adata
    return respelled(
        adata, wanted if other_names is None else other_names.reindex(wanted), layer, needed=needed
    )


def _refuse_small_linear_values(values: np.ndarray, mean: np.ndarray, sd: np.ndarray) -> None:
    """Small values pass for logs. They must fit the training data clearly better as logs than as linear."""
    if not values.size or np.nanmin(values) < 0:
        return
    as_logs, as_linear = (np.nanmean(((x - mean) / sd) ** 2) for x in (values, np.log2(values + 1)))
    if as_linear < 1.5 * as_logs:
        raise InputError(
            "The signature was fitted on linear values, and these are small enough to be linear or logs. "
            'Say which with pf.read(..., units="linear") or units="log" (--units).'
        )


def _same_library(
    adata: AnnData, values: np.ndarray, found: pd.Series, trained: pd.Series, layer: str | None
) -> np.ndarray:
    """log2(CPM + 1) over the genes that were counted in training. CPM depends on which those are."""
    if found.index.equals(trained.index):
        return values
    counts = dense(adata, layer)
    if units_of(adata, counts, layer) != "counts":
        counts = dense(adata, "counts")
    columns = match_genes(trained.index, adata.var_names)
    if (covered := trained[columns >= 0].sum() / trained.sum()) < LEAST_LIBRARY:
        raise InputError(
            f"The counts cover {(columns >= 0).sum():,} of the {len(trained):,} genes counted in training, "
            f"with {covered:.1%} of the reads. On a targeted panel or another annotation, every risk would "
            f"shift. {_RESCALE}"
        )
    return log_cpm(counts, library_sizes(counts[:, columns[columns >= 0]], adata.obs_names) / covered)
