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
        For PAAD, keep the tumours that are not recorded as ductal adenocarcinoma. The neuroendocrine ones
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
    """
    name = "TCGA-" + project.strip().upper().removeprefix("TCGA-")
    if not re.fullmatch(r"TCGA-[A-Z]{2,4}", name):
        raise InputError(f"{project!r} is not the name of a TCGA project, such as PAAD or LUAD.")
    base = (hub or os.environ.get("PANCFS_XENA_HUB") or HUB).rstrip("/")
    folder = Path(cache or os.environ.get("PANCFS_CACHE") or pooch.os_cache("pancfs")).expanduser()

    def get(file: str) -> Path:
        return fetch(f"{base}/{file}", folder)

    ductal = name == "TCGA-PAAD" and not all_histologies
    clinical = _clinical(get(f"{name}.survival.tsv.gz"), get(f"{name}.clinical.tsv.gz"), ductal=ductal)
    counts = _counts(get(f"{name}.star_counts.tsv.gz"), clinical, _genes_of(get(_GENES)))
    counts = _only_ductal(counts) if ductal else counts
    if not methylation:
        return counts
    betas = read(get(f"{name}.methylation450.tsv.gz"), clinical, units="beta")
    genes = _genes_of(get(_PROBES)).str.replace(",", ";")
    betas.var["gene"] = pd.Categorical(genes.reindex(betas.var_names))
    return counts, _only_ductal(betas) if ductal else betas


def _table(path: Path, *needed: str) -> pd.DataFrame:
    """A table of the hub, indexed by the first of the ``needed`` columns."""
    table = read_table(path)
    if absent := [name for name in needed if name not in table]:
        raise PancfsError(f"{path} lacks the columns {absent}: the hub's layout has changed. Use pf.read.")
    return table.drop_duplicates(needed[0]).set_index(needed[0])


def _genes_of(probe_map: Path) -> pd.Series:
    genes = _table(probe_map, "id", "gene")["gene"]
    return genes[~genes.isin(["", "."])]


def _clinical(survival: Path, clinical: Path, *, ductal: bool) -> pd.DataFrame:
    outcomes = _table(survival, "sample", "OS", "OS.time")
    covariates = _table(clinical, "sample", *["primary_diagnosis.diagnoses"] * ductal)
    table = covariates.filter(list(_COVARIATES)).rename(columns=_COVARIATES)
    days = pd.to_numeric(outcomes["OS.time"], errors="coerce")
    return table.join(
        pd.DataFrame({"os_days": days.where(days >= 0), "os_event": outcomes["OS"]}), how="outer"
    )


def _counts(path: Path, clinical: pd.DataFrame, symbols: pd.Series) -> AnnData:
    logged = read(path, clinical, units="log")
    if np.nanmax(logged.X) > HIGHEST_LOG:
        raise PancfsError(f"{path} does not hold log2(count + 1): the hub's layout has changed. Use pf.read.")
    for row in logged.X:
        row[:] = np.rint(np.exp2(row, dtype=np.float64) - 1)
    ids = logged.var_names
    names = symbols.reindex(ids).fillna(ids.to_series())
    logged.var = pd.DataFrame({"gene_id": ids}, pd.Index(names.to_numpy()))
    logged.varm = {}
    counts = read(logged, units="counts")
    note(counts, outcome={"time": "OS.time", "event": "OS", "unit": "days", "endpoint": OVERALL})
    return counts


def _only_ductal(adata: AnnData) -> AnnData:
    histology = adata.obs["histology"].astype(object).fillna("not recorded").astype(str)
    other = ~histology.str.contains("duct", case=False) & are_tumours(adata)
    if not other.any():
        return adata
    kinds = "; ".join(f"{count} {kind}" for kind, count in histology[other].value_counts().items())
    warn(
        f"Left out {other.sum()} tumours that are not ductal adenocarcinoma ({kinds}). "
        "Pass all_histologies=True to keep them."
    )
    adata = adata[~other].copy()
    note_steps(adata, Step("samples", "not ductal adenocarcinoma", int(other.sum()), adata.n_obs))
    return adata
