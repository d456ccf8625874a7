"""New samples, brought to a signature's training scale, or refused."""

from typing import Literal

import numpy as np
import pandas as pd
from anndata import AnnData

from pancfs._utils.errors import InputError, some, warn
from pancfs.data.cohort import Cohort
from pancfs.data.gene_ids import differing_kinds, known_names
from pancfs.data.genes import match_genes
from pancfs.data.normalization import Normalization, dense, library_sizes, log_cpm
from pancfs.data.record import Record
from pancfs.data.reference import reference_genes_of
from pancfs.data.scaling import FEWEST_TO_RESCALE, observed_moments
from pancfs.data.tissue import are_tumours
from pancfs.data.unit_checks import look_like_ct
from pancfs.data.units import DESCRIPTIONS, units_of
from pancfs.omics.gene_matching import respelled
from pancfs.signature import scale_checks
from pancfs.signature.linear import RiskModel
from pancfs.signature.measurements import log2_values

Rescale = Literal["cohort", "none"] | None
#: New counts must cover genes that held this share of the training reads.
LEAST_LIBRARY = 0.99
_RESCALE = (
    f"For another platform or pipeline, adapt the signature on {FEWEST_TO_RESCALE} or more of its tumours "
    '(signature.adapt, pancfs adapt), or score that many at once with rescale="cohort" (--rescale cohort).'
)


def anchors_of(cohort: Cohort) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Some well-expressed genes and the patients' profile on them, by which another scale is recognised."""
    columns = scale_checks.anchor_columns(len(cohort.genes))
    return scale_checks.learn_anchors(cohort.columns(columns), cohort.genes[columns])


def other_names_of(cohort: Cohort, genes: pd.Index) -> pd.DataFrame | None:
    """What the training file's own columns call ``genes`` and the genes of the library, if anything."""
    if cohort.source_var is None or cohort.source_var.columns.empty:
        return None
    names = known_names(cohort.source_var)
    if names.equals(known_names(cohort.source_var[[]])):
        return None
    library = cohort.normalization.library
    return names.loc[genes if library is None else library.index]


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
            f"{some(genes[absent], 10)}. Adapt the signature with stand_ins=True (pancfs adapt --stand-ins), "
            "or fit it with measurable_in=[these data] (--external)."
        )
    chosen = values[:, columns].astype(np.float64)
    if (gaps := np.isnan(chosen)).any():
        if (empty := gaps.mean(axis=1) > 0.5).any():
            raise InputError(f"These samples lack most of the signature's genes: {some(samples[empty])}.")
        warn(f"{gaps.sum()} missing values of {some(genes[gaps.any(axis=0)])} count as the training mean.")
    return chosen


def tumours_of(adata: AnnData, purpose: str) -> np.ndarray:
    """Which samples are tumours. They must be enough to set a scale."""
    tumours = are_tumours(adata)
    if tumours.sum() < FEWEST_TO_RESCALE:
        raise InputError(f"{purpose} needs at least {FEWEST_TO_RESCALE} tumours, not {tumours.sum()}.")
    return tumours


def batches_of(adata: AnnData) -> dict[str, np.ndarray]:
    """The rows of each cohort or batch that was pooled; otherwise all the rows, under no name."""
    key = Record.of(adata).batch_key
    if key is None or key not in adata.obs:
        return {"": np.arange(adata.n_obs)}
    return adata.obs.groupby(adata.obs[key].astype(str).to_numpy()).indices


def known_genes(adata: AnnData, values: np.ndarray, genes: pd.DataFrame) -> tuple[np.ndarray, pd.DataFrame]:
    """The values of those ``genes`` that the data measure, and their rows of that table."""
    columns = match_genes(genes.index, adata.var_names)
    found = columns >= 0
    found[found] = ~np.isnan(values[:, columns[found]]).all(axis=0)
    return values[:, columns[found]], genes[found]


def levels_of(model: RiskModel, anchors: pd.DataFrame) -> pd.DataFrame:
    """The training ``mean`` and ``sd`` of the model's genes and the anchors."""
    own = pd.DataFrame({"mean": model.mean, "sd": model.sd}, model.genes)
    others = anchors[~anchors.index.isin(model.genes)]
    return pd.concat([own, others]) if len(others) else own


def refuse_backwards(adata: AnnData, values: np.ndarray, levels: pd.DataFrame) -> None:
    """Rescaling values that fall as expression rises would reverse every risk."""
    if Record.of(adata).measured_as in ("ct", "counts"):
        return
    known, genes = known_genes(adata, values, levels)
    cycles = look_like_ct(values) and not reference_genes_of(adata) and not levels["mean"].median() > 15
    if cycles or scale_checks.runs_backwards(known, genes):
        raise InputError(
            "The values seem to fall as expression rises, which would reverse every risk. For Ct values, say "
            'units="ct" and name the reference_genes (--units ct --reference-genes ACTB,TBP). For delta Ct, '
            "change the sign. If higher values do mean more expression, subtract each gene's mean, then "
            "adapt or rescale."
        )


def rescaled(
    adata: AnnData, model: RiskModel, trained: Normalization, anchors: pd.DataFrame, layer: str | None
) -> np.ndarray:
    """The model's genes, scaled by this cohort's own tumours, within each batch."""
    values = log2_values(adata, layer, trained)[0]
    chosen = gene_columns(values, adata.var_names, adata.obs_names, model.genes)
    for name, rows in batches_of(adata).items():
        tumours = rows[tumours_of(adata[rows], f'rescale="cohort" of {name}' if name else 'rescale="cohort"')]
        refuse_backwards(adata, values[tumours], levels_of(model, anchors))
        chosen[rows] = rescale(chosen[rows], chosen[tumours], model)
    return chosen


def refuse_flat(reference: np.ndarray, genes: pd.Index) -> None:
    if (flat := ~(observed_moments(reference)[1] > 0)).any():
        raise InputError(f"These genes of the signature don't vary in the new cohort: {some(genes[flat])}.")


def rescale(values: np.ndarray, reference: np.ndarray, model: RiskModel) -> np.ndarray:
    """Move each gene from its mean and deviation in ``reference`` to those in training."""
    refuse_flat(reference, model.genes)
    mean, sd = observed_moments(reference)
    return (values - mean) / sd * model.sd + model.mean


def frozen(adata: AnnData, trained: Normalization, layer: str | None) -> tuple[np.ndarray, Normalization]:
    """Every gene under the training normalisation, which needs one sample alone, and the data's own units."""
    if trained.pooled:
        raise InputError(f"The signature was fitted on several cohorts, so it has no fixed scale. {_RESCALE}")
    values, found = log2_values(adata, layer, trained)
    if found.units in ("counts", "linear") and found.units != trained.units:
        raise InputError(
            f"The data look like {DESCRIPTIONS[found.units]}, but the signature was fitted on "
            f"{DESCRIPTIONS[trained.units]}. {_RESCALE} Only if the values are in truth "
            f'{DESCRIPTIONS[trained.units]}, say units="{trained.units}" (--units {trained.units}).'
        )
    if found.library is not None and trained.library is not None:
        values = _same_library(adata, values, found.library, trained.library, layer)
    return values, found


def off_scale(fault: str, trained: Normalization, *, cohort: bool = False) -> InputError:
    message = (
        f"The data are not on the signature's scale: {fault}. It was fitted on "
        f"{DESCRIPTIONS[trained.units]}, and takes logarithms to be to base 2. {_RESCALE}"
    )
    if cohort:
        message += (
            " If the assay and pipeline are those of training, and it is the patients who differ, pass "
            'rescale="none" (--rescale none).'
        )
    return InputError(message)


def in_spelling_of(
    adata: AnnData, needed: pd.Index, wanted: pd.Index, other_names: pd.DataFrame | None, layer: str | None
) -> AnnData:
    """The data under the ``wanted`` names. Other names are looked up only if a ``needed`` gene is missing."""
    if (match_genes(needed, adata.var_names) >= 0).all():
        return adata
    return respelled(
        adata, wanted if other_names is None else other_names.reindex(wanted), layer, needed=needed
    )


def refuse_small_linear_values(values: np.ndarray, mean: np.ndarray, sd: np.ndarray) -> None:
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
