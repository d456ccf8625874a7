"""Results that 0.2.1 and earlier stored, which carry no kind, design or fingerprint."""

import numpy as np
from anndata import AnnData

from pancfs._utils.errors import InputError
from pancfs.data.cohort import cohort_of
from pancfs.data.design import Design
from pancfs.data.eligibility import TWIN
from pancfs.data.endpoints import UNNAMED, Endpoint, endpoint_of
from pancfs.data.record import Record
from pancfs.data.scaling import observed_moments
from pancfs.results.storage import Parts
from pancfs.signature.model import Signature
from pancfs.validation.predictions import HELD_OUT

VERSION = 0
#: Each kind, with the parts and settings that only it has.
_MARKS = {
    "signature": {"json", "stand_ins"},
    "validation": {"differences", "scores"},
    "ranking": {"n_resamples", "table"},
    "cohort_check": {"explained", "samples"},
    "km_scan": {"untestable", "min_group"},
    "cox": {"survival", "apparent"},
    "deg": {"min_log2fc", "engine"},
    "dmp": {"min_delta_beta", "engine"},
    "key_genes": {"deg_key", "promoter_only"},
    "enrich": {"n_universe", "gene_sets"},
    "table_one": {"groupby", "columns", "table"},
    "score": {"formula"},
    "labels": {"horizon", "counts"},
    "wavelet": {"wavelet", "level", "gene_order"},
    "scanpy_ranking": {"ranking_key", "names"},
}


def record_of(adata: AnnData, key: str) -> Parts | None:
    """The record that the result would have been stored with."""
    parts = adata.uns[key]
    params = parts["params"]
    kind = next((kind for kind, marks in _MARKS.items() if marks <= {*parts, *params}), None)
    if kind is None:
        return None
    record = {"kind": kind, "version": VERSION, "wrote": _written(adata, key, kind)}
    if "time_key" in params or "groupby" in params:
        record["design"] = _design(adata, parts).to_json()
    return record


def has_changed(adata: AnnData, design: Design | None, parts: Parts) -> bool:
    """By what there is to go on: the samples that a result names, and the gene means of the signature."""
    if design is None:
        return False
    named = parts["samples"].index if "samples" in parts else []
    if "scores" in parts:
        named = parts["scores"]["sample"][parts["scores"]["cohort"] == HELD_OUT]
    if not set(named) <= set(adata.obs_names):
        return True
    if "untestable" in parts and not parts["table"].index.isin(adata.var_names).all():
        return True
    signed = parts if parts.get("json") else adata.uns.get("signature", {})
    if "json" not in signed or "record" in signed or design.endpoint is None:
        return False
    model = Signature.from_json(signed["json"]).model
    if not model.genes.isin(adata.var_names).all():
        return True
    try:
        cohort = cohort_of(adata, _design(adata, signed).of_genes(model.genes))
    except InputError:  # data that were accepted then may raise a question now
        return False
    if any(step.reason == TWIN for step in cohort.flow):
        return False
    return not np.allclose(observed_moments(cohort.of_genes(model.genes))[0], model.mean, rtol=0, atol=1e-3)


def _design(adata: AnnData, parts: Parts) -> Design:
    params, endpoint = parts["params"], None
    if "groupby" not in params:
        time, event = params["time_key"], params["event_key"]
        name = Record.of(adata).endpoint(adata.obs) if event == "event" else endpoint_of(event)
        endpoint = Endpoint(name or UNNAMED, time, event, "days")
    options = {name: params.get(name) for name in ("groupby", "reference", "group", "batch_key", "layer")}
    return Design(endpoint, **options).of_genes(parts.get("candidates"))


def _written(adata: AnnData, key: str, kind: str) -> list[str]:
    if kind == "score":
        chances = [f"obs/{name}" for name in adata.obs if str(name).startswith(f"{key}_survival_")]
        return [f"obs/{key}", f"obs/{key}_group", *chances]
    return {
        "validation": ["obs/held_out_risk" if key == "validation" else f"obs/{key}_risk"],
        "key_genes": ["var/key_gene" if key == "key_genes" else f"var/{key}"],
        "labels": [f"obs/{key}"],
        "wavelet": [f"layers/{key}", f"var/{key}_position"],
        "scanpy_ranking": [f"obs/{key}_group"],
    }.get(kind, [])
