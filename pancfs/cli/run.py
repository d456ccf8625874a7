"""``pancfs run``."""

from pathlib import Path
from typing import Annotated

from typer import Option

import pancfs as pf
from pancfs._utils.errors import InputError
from pancfs._utils.keywords import Keywords
from pancfs.cli._groups import Evidence, Method, Questions, StudyReading, Workers
from pancfs.cli._options import EXPRESSION, Clinical, Force, Out, Text, Texts, file_pairs, option
from pancfs.cli._parsing import listed, sources, unpaired
from pancfs.cli._summary import summarize


def run(
    *,
    out: Out,
    expression: Annotated[Path | None, EXPRESSION] = None,
    clinical: Clinical = None,
    method: Method,
    force: Force = False,
    title: Annotated[Text, Option(help="What to call the signature in the report and the tables.")] = None,
    name: Annotated[Text, option("Cohorts", "What to call the training cohort.")] = None,
    tcga: Annotated[
        Text, option("Cohorts", "Download this TCGA project, such as PAAD, in place of files.")
    ] = None,
    external: Annotated[Texts, file_pairs("A cohort to validate on. May be repeated.")] = None,
    pool: Annotated[Texts, file_pairs("A cohort to train on as well. May be repeated.")] = None,
    external_name: Annotated[
        Texts, option("Cohorts", "What to call each --external cohort, in order.")
    ] = None,
    pool_name: Annotated[Texts, option("Cohorts", "What to call each --pool cohort, in order.")] = None,
    batch: Annotated[Text, option("Cohorts", "A clinical column of batches or centres to allow for.")] = None,
    mix_endpoints: Annotated[
        bool, option("Cohorts", "Allow cohorts with different endpoints.", "--mix-endpoints")
    ] = False,
    n_genes: Annotated[Text, option("Method", "The most genes (10), or auto.")] = None,
    prior: Annotated[
        Texts,
        option(
            "Method",
            "Outside evidence: a table of z statistics, a cohort's two files, or a TCGA project. May be "
            "repeated.",
            metavar="FILE | EXPRESSION CLINICAL",
        ),
    ] = None,
    adjust_for: Annotated[
        Texts, option("Method", "Choose genes for what they add to these columns, such as stage,age.")
    ] = None,
    wavelet: Annotated[Text, option("Method", "wavelet_cnn: a basis, or scan to compare all 56.")] = None,
    deg: Annotated[
        bool, option("Filter", "Keep to genes that differ between tumours and normals.", "--deg")
    ] = False,
    methylation: Annotated[
        Text, option("Filter", "Beta values: keep to DEGs with a DMP. With --tcga: tcga.")
    ] = None,
    annotation: Annotated[Path | None, option("Filter", "A table of the probes' genes.")] = None,
    promoter_only: Annotated[
        bool, option("Filter", "Count only promoter probes.", "--promoter-only")
    ] = False,
    questions: Questions,
    repeats: Annotated[
        int | None, option("Evidence", "Repeats of the five folds. Default: 10, or 2 for a slow method.")
    ] = None,
    gene_sets: Annotated[
        Texts, option("Evidence", "GO:BP, GO:CC, GO:MF, KEGG or a GMT file. May be repeated.")
    ] = None,
    evidence: Evidence,
    reading: StudyReading,
    workers: Workers,
) -> None:
    """Fit a prognostic signature, validate it, and write a report."""
    if (expression is None) == (tcga is None) or (tcga and clinical):
        raise InputError("Give either EXPRESSION with --clinical, or --tcga.")
    others: Keywords = {
        "external": _named(external, external_name, "--external"),
        "pool": _named(pool, pool_name, "--pool"),
    }
    if questions.baselines is None:
        from pancfs import r

        r.prepare("glmnet")  # while Python's own libraries load
    given: Keywords = {"expression": expression, "methylation": methylation, "n_genes": n_genes}
    if tcga and methylation == "tcga":
        given["expression"], given["methylation"] = pf.datasets.tcga(tcga, methylation=True)
    elif tcga:
        given["expression"] = pf.datasets.tcga(tcga)
    if n_genes and n_genes.isdecimal():
        given["n_genes"] = int(n_genes)
    with workers.connected() as where:
        adata = pf.run(
            **given,
            clinical=clinical,
            out=out,
            name=name,
            title=title,
            **others,
            prior=sources(prior),
            adjust_for=listed(adjust_for),
            batch=batch,
            mix_endpoints=mix_endpoints,
            annotation=annotation,
            deg=deg,
            promoter_only=promoter_only,
            gene_sets=gene_sets,
            n_repeats=repeats,
            overwrite=force,
            **questions.keywords(),
            **reading.keywords(),
            **method.keywords(wavelet=wavelet),
            **evidence.keywords(),
            **where,
        )
    summarize(adata, out)


def _named(files: Texts, names: Texts, flag: str) -> list[tuple[str, str]] | dict[str, tuple[str, str]]:
    cohorts = unpaired(files)
    if not names:
        return cohorts
    if not len(cohorts) == len(names) == len({name for name in names if name.strip()}):
        raise InputError(f"Give one {flag}-name for each {flag}, in the same order, and no name twice.")
    return dict(zip(names, cohorts, strict=True))
