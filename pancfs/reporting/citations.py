"""What to cite for each method or R package that a study used."""

_MORI = "Mori et al. (2021). Scientific Reports 11:16521. doi:10.1038/s41598-021-95969-6"
_TANG = "Tang et al. (2021). BioMed Research International 2021:7865856. doi:10.1155/2021/7865856"

CITATIONS = {
    "selection_layer": f"The selection layer: {_MORI}",
    "mori2021": f"The gene list mori2021: {_MORI}",
    "wavelet_cnn": f"The wavelet CNN: {_TANG}",
    "tang2021": f"The gene list tang2021: {_TANG}",
    "swt_cnn": "SWT-CNN: Zhao et al. (2020). BMC Bioinformatics 21:195.",
    "lasso": "glmnet: Friedman J, Hastie T, Tibshirani R (2010). Regularization paths for generalized linear "
    "models via coordinate descent. Journal of Statistical Software 33(1):1–22. doi:10.18637/jss.v033.i01",
    "lasso_cox": "glmnet for survival: Simon N, Friedman J, Hastie T, Tibshirani R (2011). Regularization "
    "paths for Cox's proportional hazards model via coordinate descent. Journal of Statistical Software "
    "39(5):1–13. doi:10.18637/jss.v039.i05",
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
