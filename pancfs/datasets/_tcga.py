"""Any TCGA project, from UCSC Xena's GDC hub."""

import os
import re
from pathlib import Path
from typing import Literal, overload

import numpy as np
import pandas as pd
import pooch
from anndata import AnnData

from pancfs._utils.errors import InputError, PancfsError, warn
from pancfs._utils.files import PathLike
from pancfs.data.endpoints import OVERALL
from pancfs.data.flow import Step
from pancfs.data.record import note, note_steps
from pancfs.data.tissue import are_tumours
from pancfs.data.unit_checks import undo_log
from pancfs.data.units import HIGHEST_LOG
from pancfs.datasets._download import fetch
from pancfs.io import read
from pancfs.io.tables import read_table

HUB = "https://gdc-hub.s3.us-east-1.amazonaws.com/download"
_GENES = "gencode.v36.annotation.gtf.gene.probemap"
_PROBES = "HM450.hg38.manifest.gencode.v36.probeMap"
_COVARIATES = {
    "sample_type.samples": "sample_type",
    "primary_diagnosis.diagnoses": "histology",
    "age_at_index.demographic": "age",
    "gender.demographic": "sex",
    "race.demographic": "race",
    "ajcc_pathologic_stage.diagnoses": "stage",
    "tumor_grade.diagnoses": "grade",
}
# The PAAD patients whose tumours TCGA's pathology review rejected, by reason: Raphael et al. 2017, Cancer
# Cell 32:185, Table S1. The GDC's recorded diagnosis does not tell them from the rest.
_REJECTED = {
    "neuroendocrine": "2L-AAQM 3A-A9IJ 3A-A9IL 3A-A9IN 3A-A9IO 3A-A9IR 3A-A9IS 3A-A9IV",
    "with under 1% tumour cells": "F2-6880 F2-7273 F2-7276 H8-A6C1 HZ-7920 HZ-7923 HZ-7924 IB-AAUV IB-AAUW "
    "RL-AAAS US-A77J",
    "ampullary": "FB-A7DR HZ-7289 HZ-8638",
    "IPMN": "FB-AAPP HV-A7OP",
    "acinar": "HZ-7918",
    "undifferentiated": "2J-AABP",
    "pre-treated": "IB-7654",
    "adenosquamous": "L1-A7W4",
}


@overload
def tcga(
    project: str,
    methylation: Literal[False] = ...,
    *,
    all_histologies: bool = ...,
    hub: str | None = ...,
    cache: PathLike | None = ...,
) -> AnnData: ...
@overload
def tcga(
    project: str,
    methylation: Literal[True],
    *,
    all_histologies: bool = ...,
    hub: str | None = ...,
    cache: PathLike | None = ...,
) -> tuple[AnnData, AnnData]: ...
def tcga(
    project: str,
    methylation: bool = False,
    *,
    all_histologies: bool = False,
    hub: str | None = None,
    cache: PathLike | None = None,
) -> AnnData | tuple[AnnData, AnnData]:
    """A TCGA project's read counts and overall survival, downloaded once from UCSC Xena's GDC hub.

    Parameters
    ----------
    project
        Such as "PAAD" or "TCGA-LUAD".
    methylation
        Also fetch the 450K betas, and return the pair ``(counts, betas)``.
    all_histologies
        For PAAD, keep the 28 tumours that TCGA's pathology review rejected. The neuroendocrine ones
        live far longer, and make thousands of genes look prognostic.
    hub
        The address that the files are under. By default ``$PANCFS_XENA_HUB``, or else Xena's.
    cache
        The folder for the downloads. By default ``$PANCFS_CACHE``, or else the user's cache folder.

    Returns
    -------
    Samples × genes as from ``pf.read``: counts under gene symbols, with ``var["gene_id"]``; and ``obs`` with
    ``patient``, ``tissue``, ``time``, ``event``, ``histology``, ``age``, ``sex``, ``stage`` and ``grade``.
    The betas have the same ``obs`` columns, and ``var["gene"]``, with several genes joined by ";".

    Examples
    --------
    This needs the network, so the tests skip it.

    >>> adata = pf.datasets.tcga("PAAD")  # doctest: +SKIP
    """
    name = "TCGA-" + project.strip().upper().removeprefix("TCGA-")
    if not re.fullmatch(r"TCGA-[A-Z]{2,4}", name):
        raise InputError(f"{project!r} is not the name of a TCGA project, such as PAAD or LUAD.")
    base = (hub or os.environ.get("PANCFS_XENA_HUB") or HUB).rstrip("/")
    folder = Path(cache or os.environ.get("PANCFS_CACHE") or pooch.os_cache("pancfs")).expanduser()

    def get(file: str) -> Path:
        return fetch(f"{base}/{file}", folder)

    reviewed = name == "TCGA-PAAD" and not all_histologies
    clinical = _clinical(get(f"{name}.survival.tsv.gz"), get(f"{name}.clinical.tsv.gz"))
    counts = _counts(get(f"{name}.star_counts.tsv.gz"), clinical, _genes_of(get(_GENES)))
    counts = _only_accepted(counts) if reviewed else counts
    if not methylation:
        return counts
    betas = read(get(f"{name}.methylation450.tsv.gz"), clinical, units="beta")
    genes = _genes_of(get(_PROBES)).str.replace(",", ";")
    betas.var["gene"] = pd.Categorical(genes.reindex(betas.var_names))
    return counts, _only_accepted(betas) if reviewed else betas


def _table(path: Path, *needed: str) -> pd.DataFrame:
    """A table of the hub, indexed by the first of the ``needed`` columns."""
    table = read_table(path)
    if absent := [name for name in needed if name not in table]:
        raise PancfsError(f"{path} lacks the columns {absent}: the hub's layout has changed. Use pf.read.")
    return table.drop_duplicates(needed[0]).set_index(needed[0])


def _genes_of(probe_map: Path) -> pd.Series:
    genes = _table(probe_map, "id", "gene")["gene"]
    return genes[~genes.isin(["", "."])]


def _clinical(survival: Path, clinical: Path) -> pd.DataFrame:
    outcomes = _table(survival, "sample", "OS", "OS.time")
    covariates = _table(clinical, "sample")
    table = covariates.filter(list(_COVARIATES)).rename(columns=_COVARIATES).map(_first_listed)
    days = pd.to_numeric(outcomes["OS.time"], errors="coerce")
    return table.join(
        pd.DataFrame({"os_days": days.where(days >= 0), "os_event": outcomes["OS"]}), how="outer"
    )


def _first_listed(cell: str) -> str:
    """Xena writes a patient's several diagnoses as a list: "['Stage IIB', '']" is "Stage IIB"."""
    if not re.fullmatch(r"\[(['\"].*['\"])?\]", cell):
        return cell
    return next(filter(None, (text for _, text in re.findall(r"(['\"])(.*?)\1", cell))), "")


def _counts(path: Path, clinical: pd.DataFrame, symbols: pd.Series) -> AnnData:
    logged = read(path, clinical, units="log")
    if np.nanmax(logged.X) > HIGHEST_LOG:
        raise PancfsError(f"{path} does not hold log2(count + 1): the hub's layout has changed. Use pf.read.")
    undo_log(logged.X)
    ids = logged.var_names
    names = symbols.reindex(ids).fillna(ids.to_series())
    logged.var = pd.DataFrame({"gene_id": ids}, pd.Index(names.to_numpy()))
    logged.varm = {}
    counts = read(logged, units="counts")
    note(counts, outcome={"time": "OS.time", "event": "OS", "unit": "days", "endpoint": OVERALL})
    return counts


def _only_accepted(adata: AnnData) -> AnnData:
    reasons = {
        f"TCGA-{patient}": reason for reason, listed in _REJECTED.items() for patient in listed.split()
    }
    found = adata.obs_names.str[:12].map(reasons)
    rejected = found.notna() & are_tumours(adata)
    if not rejected.any():
        return adata
    kinds = "; ".join(f"{count} {kind}" for kind, count in found[rejected].value_counts().items())
    warn(
        f"Left out {rejected.sum()} tumours that TCGA's pathology review rejected ({kinds}; Raphael et al. "
        "2017). Pass all_histologies=True to keep them."
    )
    adata = adata[~rejected].copy()
    reason = "rejected by TCGA's pathology review (Raphael et al. 2017)"
    note_steps(adata, Step("samples", reason, int(rejected.sum()), adata.n_obs))
    return adata
