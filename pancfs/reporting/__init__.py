"""The HTML report. Each section is a function from ``Results`` to blocks, in ``LEADING`` or ``FOLDED``."""

from collections.abc import Iterator, Mapping
from pathlib import Path

from anndata import AnnData
from jinja2 import Environment, PackageLoader, StrictUndefined

import pancfs
from pancfs._utils.files import PathLike, atomic_file
from pancfs.reporting import cohort, evidence, genes, methods, omics, opening, scans, scrutiny
from pancfs.reporting.blocks import PaperFigure, Plots, Section
from pancfs.reporting.drawing import write_figures
from pancfs.reporting.names import Names
from pancfs.reporting.results import Results
from pancfs.results.base import already_checked

LEADING = {
    "Survival by risk group": evidence.risk_groups,
    "Hazard ratio of the score": scrutiny.hazard_ratio,
    "The signature": genes.signature,
    "Top genes": genes.selection,
    "Survival check": scans.external,
}
FOLDED = {
    "Patients": cohort.patients,
    "Table 1": cohort.characteristics,
    "Median survival and follow-up": evidence.medians,
    "Accuracy": evidence.accuracy,
    "Independence from clinical data": scrutiny.independence,
    "Subgroups": scrutiny.subgroups,
    "Known programs": scrutiny.programs,
    "Expression by risk": scrutiny.heatmap,
    "ROC curves": evidence.roc,
    "Predicted chances": evidence.probabilities,
    "Against chance": evidence.nulls,
    "Choice of genes": evidence.stability,
    "Coverage of gene lists": evidence.coverage,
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
    figures: PathLike | None = None,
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
        The page's heading. By default the study's title, if it has one.
    external
        Other cohorts by name, each after ``tl.km_scan`` on the top genes. The external cohorts of
        ``tl.validate`` are already in its result.
    figures
        A folder in which to write the validation's figures too, as PDF and SVG with editable text, 89 or 183
        mm wide. ``overwrite`` applies to them as well.

    Returns
    -------
    The path of the file.

    Examples
    --------
    The page has a part for each stored result, here the cohort check alone:

    >>> adata = pf.datasets.simulate(n_tumors=100, n_genes=200)
    >>> pf.tl.cohort_check(adata)
    >>> pf.report(adata, "report.html", title="A first look").name
    'report.html'
    """
    results = Results(adata, {} if external is None else external)
    with atomic_file(path, overwrite=overwrite) as draft:
        with already_checked():
            sections = _sections(results)
        templates = Environment(
            loader=PackageLoader(__name__),
            autoescape=True,
            undefined=StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
        )
        page = templates.get_template("report.html").render(
            title=title or Names.of(adata).title or opening.title(results),
            facts=opening.facts(results),
            simulated=results.simulated,
            stale=results.stale,
            alarms=cohort.alarms(results),
            verdict=opening.verdict(results),
            sections=sections,
            version=pancfs.__version__,
        )
        draft.write_text(page, encoding="utf-8")
        if figures is not None:
            write_figures(_paper_figures(sections), figures, overwrite=overwrite)
    return Path(path).expanduser()


def _sections(results: Results) -> list[Section]:
    """Those with something to say. Nothing is folded on a page that has nothing to lead with."""
    made = {name: list(section(results)) for name, section in (LEADING | FOLDED).items()}
    leads = any(made[name] for name in LEADING)
    return [Section(name, blocks, leads and name in FOLDED) for name, blocks in made.items() if blocks]


def _paper_figures(sections: list[Section]) -> Iterator[PaperFigure]:
    for section in sections:
        for block in section.blocks:
            if isinstance(block, Plots):
                yield from (image.paper for image in block.images if image.paper)
