"""What to cite for each method, metric or R package that a study used."""

from pancfs.reporting.omics import dmp_params
from pancfs.reporting.results import Results
from pancfs.signature.methods import METHODS, MORI, TANG
from pancfs.signature.published import PROGRAMS
from pancfs.validation.metrics import metric_named

_OTHERS = {
    "mori2021": f"The gene list mori2021: {MORI}",
    "tang2021": f"The gene list tang2021: {TANG}",
    "survival": "survival: Therneau TM, Grambsch PM (2000). Modeling Survival Data: Extending the Cox Model. "
    "Springer, New York.",
    "edgeR": "edgeR: Robinson MD, McCarthy DJ, Smyth GK (2010). edgeR: a Bioconductor package for "
    "differential expression analysis of digital gene expression data. Bioinformatics 26(1):139–140. "
    "doi:10.1093/bioinformatics/btp616",
    "limma": "limma: Ritchie ME, Phipson B, Wu D, Hu Y, Law CW, Shi W, Smyth GK (2015). limma powers "
    "differential expression analyses for RNA-sequencing and microarray studies. Nucleic Acids Research "
    "43(7):e47. doi:10.1093/nar/gkv007",
    "ChAMP": 'ChAMP: the papers that citation("ChAMP") lists in R.',
}


def citations(results: Results) -> list[str]:
    used = [result.params["method"] for result in (results.fitted, results.ranking) if result]
    cited: list[str] = []
    if results.validation:
        used += results.validation.methods
        cited += [metric.citation for metric in map(metric_named, results.validation.metrics) if metric]
    for method in (METHODS[name] for name in used if name in METHODS):
        cited += method.citations if results.groupby else method.citations + method.survival_citations
    if results.cox:
        used.append("survival")
    if results.deg:
        used.append("edgeR")
    if params := dmp_params(results):
        used += [params["engine"], "limma"]
    cited += [PROGRAMS[name].citation for name in used if name in PROGRAMS]
    cited += [text for name, text in _OTHERS.items() if name in used]
    return list(dict.fromkeys(filter(None, cited)))
