import pandas as pd
from anndata import AnnData

from pancfs._utils.errors import InputError
from pancfs._utils.files import PathLike
from pancfs._utils.progress import log
from pancfs.io.probes import read_probes
from pancfs.omics.key_genes import overlap
from pancfs.omics.probes import annotate
from pancfs.results.kinds import Deg, Dmp, KeyGenes
from pancfs.results.storage import Parts, writable


def key_genes(
    adata: AnnData,
    methylation: AnnData | None = None,
    *,
    promoter_only: bool = False,
    annotation: PathLike | pd.DataFrame | None = None,
    deg_key: str = "deg",
    dmp_key: str = "dmp",
    key_added: str = "key_genes",
    copy: bool = False,
) -> AnnData | None:
    """Mark the differentially expressed genes (DEGs) that carry a differentially methylated probe (DMP).

    Pass ``mask_var="key_gene"`` to any method to keep to them.

    Parameters
    ----------
    adata
        Expression, after ``tl.deg``.
    methylation
        Methylation, after ``tl.dmp``; its samples may be others. Without it, all DEGs are key genes.
    promoter_only
        Count a probe only for a gene in whose TSS1500, TSS200, 5'UTR or first exon it lies.
    annotation
        The probes' genes and regions, in place of those that ``tl.dmp`` had. See there.
    deg_key, dmp_key
        The two results' ``key_added``.
    key_added
        Where the result goes in ``uns``. Any other than the default also names the column of ``var``.
    copy
        Return a changed copy, and leave ``adata`` as it is.

    Returns
    -------
    The copy, if ``copy``. Writes:

    ``var["key_gene"]``
        True for each key gene.
    ``uns[key_added]["table"]``
        Each key gene's ``log2fc`` and ``padj`` and, with methylation, ``n_dmps`` and the ``probe`` with the
        largest ``delta_beta``.
    ``uns[key_added]["counts"]``
        The ``count`` of genes or probes at each ``step``.

    Examples
    --------
    With ``adata`` from the example of :func:`pancfs.tl.deg`:

    >>> betas = pf.datasets.simulate_methylation(adata, n_probes=500)
    >>> pf.tl.dmp(betas, engine="limma")
    >>> pf.tl.key_genes(adata, betas)
    >>> pf.get.key_genes(adata).head()
    """
    adata = writable(adata, copy=copy)
    tested = Deg.load(adata, deg_key)
    degs = tested.table
    if methylation is None and (promoter_only or annotation is not None):
        raise InputError("promoter_only and annotation need methylation.")
    dmps = None if methylation is None else _annotated(methylation, dmp_key, annotation, promoter_only)
    genes, counts = overlap(degs[degs.index.isin(adata.var_names)], dmps, promoter_only=promoter_only)
    log.info("Key genes: %s.", "; ".join(f"{count:,} {step}" for step, count in counts.items()))
    params: Parts = {
        "methylation": dmps is not None,
        "promoter_only": promoter_only,
        "deg_key": deg_key,
    }
    if methylation is not None:
        params["dmp"] = Dmp.load(methylation, dmp_key).params
    steps = pd.DataFrame({"step": list(counts), "count": list(counts.values())})
    result = KeyGenes(
        params=params, design=tested.design, fingerprint=tested.fingerprint, table=genes, counts=steps
    )
    mask = "var/key_gene" if key_added == "key_genes" else f"var/{key_added}"
    result.store(adata, key_added, {mask: adata.var_names.isin(genes.index)})
    return adata if copy else None


def _annotated(
    methylation: AnnData, key: str, annotation: PathLike | pd.DataFrame | None, needs_regions: bool
) -> pd.DataFrame:
    if not isinstance(methylation, AnnData):
        raise InputError(f"methylation must be an AnnData, not a {type(methylation).__name__}. See pf.read.")
    dmps = Dmp.current(methylation, key).table
    if annotation is not None or "gene" not in dmps:
        given = methylation.var if annotation is None else read_probes(annotation)
        fields = annotate(dmps.index, given, strict=annotation is not None)
        dmps = dmps[["delta_beta", "significant"]].join(fields)
    if "gene" not in dmps:
        raise InputError(
            "The probes have no genes. Pass annotation= (an Illumina manifest, Xena's probeMap, or a table "
            "of probe, gene and feature), fill the methylation's var['gene'], or install ChAMP."
        )
    if needs_regions and "feature" not in dmps:
        raise InputError(
            "promoter_only needs each probe's region. Pass annotation= with a column 'feature' or "
            "'UCSC_RefGene_Group', such as Illumina's manifest."
        )
    return dmps
