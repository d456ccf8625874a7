"""The HTML report. Each section is a function from ``Results`` to blocks, and ``SECTIONS`` orders them."""

from collections.abc import Mapping
from pathlib import Path

from anndata import AnnData
from jinja2 import Environment, PackageLoader, StrictUndefined

import pancfs
from pancfs._utils.files import PathLike, atomic_file
from pancfs.reporting import cohort, evidence, genes, methods, omics, opening, scans
from pancfs.reporting.blocks import Section
from pancfs.reporting.results import Results
from pancfs.results.base import already_checked

SECTIONS = {
    "The signature": genes.signature,
    "Top genes": genes.selection,
    "Survival check": scans.external,
    "Patients": cohort.patients,
    "Accuracy": evidence.accuracy,
    "Risk groups": evidence.risk_groups,
    "ROC curves": evidence.roc,
    "Choice of genes": evidence.stability,
    "Predicted chances": evidence.probabilities,
    "Against chance": evidence.nulls,
    "Gene by gene": genes.one_by_one,
    "Cox models": genes.cox,
    "Cut-off scan": scans.own,
    "Differential expression": omics.deg,
    "Differential methylation": omics.dmp,
    "Key genes": omics.key_genes,
    "Wavelet bases": omics.bases,
    "Enrichment": omics.enrich,
    "Methods": methods.methods,
}


def report(
    adata: AnnData,
    path: PathLike,
    *,
    overwrite: bool = False,
    title: str | None = None,
    external: Mapping[str, AnnData] | None = None,
) -> Path:
    """Write one self-contained HTML page on the results that are stored under their default keys.

    It opens with a verdict that rests on held-out and external estimates alone. Nothing is refitted, so it
    needs neither TensorFlow nor R. A result whose data have since changed is left out, and named.

    Parameters
    ----------
    adata
        Holds at least one result of ``pf.tl``.
    path, overwrite
        The file to write, and whether it may replace an earlier one.
    title
        The page's heading.
    external
        Other cohorts by name, each after ``tl.km_scan`` on the top genes. The external cohorts of
        ``tl.validate`` are already in its result.

    Returns
    -------
    The path of the file.
    """
    results = Results(adata, {} if external is None else external)
    with atomic_file(path, overwrite=overwrite) as draft:
        with already_checked():
            sections = [Section(name, list(blocks(results))) for name, blocks in SECTIONS.items()]
        templates = Environment(
            loader=PackageLoader(__name__),
            autoescape=True,
            undefined=StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
        )
        page = templates.get_template("report.html").render(
            title=title or opening.title(results),
            facts=opening.facts(results),
            simulated=results.simulated,
            stale=results.stale,
            alarms=cohort.alarms(results),
            verdict=opening.verdict(results),
            sections=[section for section in sections if section.blocks],
            version=pancfs.__version__,
        )
        draft.write_text(page, encoding="utf-8")
    return Path(path).expanduser()
