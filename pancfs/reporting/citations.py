"""The references, and their numbers in a text."""

from pancfs.signature.methods import METHODS, MORI, TANG
from pancfs.signature.published import PROGRAMS

REFERENCES = {
    "mori2021": MORI,
    "tang2021": TANG,
    "c_index": "Harrell FE, Califf RM, Pryor DB, Lee KL, Rosati RA (1982). Evaluating the yield of medical "
    "tests. JAMA 247(18):2543–2546. doi:10.1001/jama.1982.03320430047030",
    "uno_c": "Uno H, Cai T, Pencina MJ, D'Agostino RB, Wei LJ (2011). On the C-statistics for evaluating "
    "overall adequacy of risk prediction procedures with censored survival data. Statistics in Medicine "
    "30(10):1105–1117. doi:10.1002/sim.4154",
    "overlap": "Nadeau C, Bengio Y (2003). Inference for the generalization error. Machine Learning "
    "52(3):239–281. doi:10.1023/A:1024068626366",
    "random_effects": "DerSimonian R, Laird N (1986). Meta-analysis in clinical trials. Controlled Clinical "
    "Trials 7(3):177–188. doi:10.1016/0197-2456(86)90046-2",
    "proportional_hazards": "Grambsch PM, Therneau TM (1994). Proportional hazards tests and diagnostics "
    "based on weighted residuals. Biometrika 81(3):515–526. doi:10.1093/biomet/81.3.515",
    "random_genes": "Venet D, Dumont JE, Detours V (2011). Most random gene expression signatures are "
    "significantly associated with breast cancer outcome. PLoS Computational Biology 7(10):e1002240. "
    "doi:10.1371/journal.pcbi.1002240",
    "decision_curve": "Vickers AJ, Elkin EB (2006). Decision curve analysis: a novel method for evaluating "
    "prediction models. Medical Decision Making 26(6):565–574. doi:10.1177/0272989X06295361",
    "survival": "Therneau TM, Grambsch PM (2000). Modeling Survival Data: Extending the Cox Model. "
    "Springer, New York.",
    "edgeR": "Robinson MD, McCarthy DJ, Smyth GK (2010). edgeR: a Bioconductor package for "
    "differential expression analysis of digital gene expression data. Bioinformatics 26(1):139–140. "
    "doi:10.1093/bioinformatics/btp616",
    "limma": "Ritchie ME, Phipson B, Wu D, Hu Y, Law CW, Shi W, Smyth GK (2015). limma powers "
    "differential expression analyses for RNA-sequencing and microarray studies. Nucleic Acids Research "
    "43(7):e47. doi:10.1093/nar/gkv007",
    "ChAMP": 'ChAMP: the papers that citation("ChAMP") lists in R.',
}


class Cite:
    """The references of the words just before it."""

    def __init__(self, *references: str) -> None:
        self.references = [reference for reference in references if reference]


def cite(*names: str) -> Cite:
    """For those of these names that have a reference."""
    return Cite(*(REFERENCES.get(name, "") for name in names))


def cite_model(name: str, *, survival: bool = True) -> Cite:
    """For a method, a built-in program or a published list."""
    if name in METHODS:
        method = METHODS[name]
        return Cite(*method.citations, *(method.survival_citations if survival else ()))
    if name in PROGRAMS:
        return Cite(PROGRAMS[name].citation)
    return cite(name) if name in ("mori2021", "tang2021") else Cite()


class Bibliography:
    """References, numbered as they are first cited."""

    def __init__(self) -> None:
        self.numbers: dict[str, int] = {}

    def mark(self, cited: Cite) -> str:
        """Such as " [1, 2]"."""
        numbers = {self.numbers.setdefault(text, len(self.numbers) + 1) for text in cited.references}
        return f" [{', '.join(map(str, sorted(numbers)))}]" if numbers else ""
