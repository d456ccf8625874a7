"""The study of a signature that exists already, from a cohort to a folder of results."""

from collections.abc import Mapping, Sequence
from typing import Unpack

import pandas as pd
from anndata import AnnData

from pancfs import tl
from pancfs._utils.files import PathLike
from pancfs._utils.options import takes
from pancfs._utils.seeds import Rng
from pancfs.data.design import Design
from pancfs.io.formula import signature_from
from pancfs.io.options import ReadOptions
from pancfs.reporting.names import Names
from pancfs.reporting.submission import FILES
from pancfs.results.validation import Validation
from pancfs.signature.model import Signature
from pancfs.study.cohorts import (
    Table,
    columns_meant,
    load,
    name_of,
    note_batches,
    require_survival,
    start_afresh,
)
from pancfs.study.folder import check_folder, write_folder
from pancfs.validation.rivals import GeneList


@takes(ReadOptions)
def evaluate(
    signature: Signature | PathLike,
    expression: Table,
    clinical: PathLike | pd.DataFrame | None = None,
    *,
    out: PathLike,
    standardized: bool = False,
    covariates: Sequence[str] = (),
    subgroups: Sequence[str] | None = None,
    programs: Sequence[str] | None = None,
    horizons: Sequence[float] | None = None,
    baselines: Sequence[str] = (),
    gene_lists: Mapping[str, GeneList] | None = None,
    n_random: int = 100,
    batch: str | None = None,
    name: str | None = None,
    title: str | None = None,
    mix_endpoints: bool = False,
    rng: Rng = 0,
    overwrite: bool = False,
    **options: Unpack[ReadOptions],
) -> AnnData:
    """Test a saved signature or a published formula in a cohort, and write the report to the folder ``out``.

    The options not listed here are those of :func:`pancfs.read` and :func:`pancfs.tl.evaluate`.

    Parameters
    ----------
    signature
        A ``Signature``, its file, a table of genes and weights, ``"moffitt2015"`` or ``"proliferation"``.
    out
        The folder to write to.
    standardized
        Whether a table's weights are per standard deviation of each gene, and not per log2 unit.
    batch
        A clinical column of batches or centres, each of which gets its own scaling and baseline hazard.
    name
        What to call the cohort. By default, it is called after its file.
    title
        What to call the signature. It heads the report, the calculator and the tables.
    {ReadOptions}
    overwrite
        Whether the files may replace those of an earlier run.

    Returns
    -------
    A new AnnData with every result, as written to ``results.h5ad``.

    Examples
    --------
    Test a formula of two genes. Then open ``tested/report.html``.

    >>> adata = pf.datasets.simulate(n_tumors=100, n_genes=200)
    >>> formula = pf.Signature.from_formula({adata.var_names[0]: 0.5, adata.var_names[1]: -0.3})
    >>> results = pf.evaluate(formula, adata, out="tested", n_random=0)
    >>> pf.get.validation(results)
    """
    check_folder(out, overwrite=overwrite, names=["validation.tsv", "differences.tsv", "scores.tsv", *FILES])
    signature = signature_from(signature, standardized=standardized)
    if signature.assay is not None and options.get("units") in (None, signature.assay.units):
        options["units"] = signature.assay.units
        options["reference_genes"] = (
            options.get("reference_genes") or list(signature.assay.reference_genes) or None
        )
    adata = load(expression, clinical, options)
    require_survival(adata, "the cohort")
    if batch is not None:
        note_batches(adata, batch)
    start_afresh(adata, Design.resolve(adata))
    tl.cohort_check(adata)
    tl.evaluate(
        adata,
        signature,
        covariates=columns_meant(adata.obs, covariates),
        subgroups=None if subgroups is None else columns_meant(adata.obs, subgroups),
        programs=programs,
        horizons=horizons,
        baselines=baselines,
        gene_lists=gene_lists,
        n_random=n_random,
        name=name or name_of(expression),
        mix_endpoints=mix_endpoints,
        rng=rng,
    )
    validated = Validation.load(adata, "validation")
    rows = validated.rows().set_index("sample")
    scores = rows[["time", "event", "risk"]].astype({"event": int})
    scores["risk_group"] = rows["high"].map({False: "low", True: "high"})
    Names(title=title).store(adata)
    write_folder(
        out, adata, {"differences": validated.differences, "scores": scores}, overwrite=overwrite, paper=True
    )
    return adata
