# edgeR on genes x samples. The design's last column is the comparison, which `group` (0 or 1) repeats.
# Libraries are scaled on all expressed genes; of those, the `wanted` ones are tested.
edger <- function(counts, design, group, wanted, test) {
  y <- edgeR::DGEList(counts, group = factor(group))
  expressed <- edgeR::filterByExpr(y, group = y$samples$group)
  tested <- expressed & wanted
  if (!any(tested)) {
    return(list(tested = tested))
  }
  y <- edgeR::calcNormFactors(y[expressed, , keep.lib.sizes = FALSE])
  y <- edgeR::estimateDisp(y[wanted[expressed], ], design, tagwise = test != "qlf")
  result <- switch(test,
    exact = edgeR::exactTest(y),
    lrt = edgeR::glmLRT(edgeR::glmFit(y, design)),
    qlf = edgeR::glmQLFTest(ql_fit(y, design))
  )$table
  list(tested = tested, log2fc = result$logFC, log_cpm = result$logCPM, pvalue = result$PValue)
}

# edgeR 4 has a second quasi-likelihood method; `legacy` keeps the one that all versions share.
ql_fit <- function(y, design) {
  if (packageVersion("edgeR") < "4.0.0") edgeR::glmQLFit(y, design) else edgeR::glmQLFit(y, design, legacy = TRUE)
}

# limma's moderated t-test, from each probe's least-squares fit.
limma_moderate <- function(difference, unscaled_sd, sigma, df) {
  fit <- limma::eBayes(list(
    coefficients = cbind(difference), stdev.unscaled = cbind(unscaled_sd), sigma = sigma, df.residual = df
  ))
  list(t = drop(fit$t), pvalue = drop(fit$p.value))
}

# ChAMP finds its annotation only when attached, and some versions write plots to the working directory.
with_champ <- function(expression) {
  suppressPackageStartupMessages(library(ChAMP))
  before <- setwd(tempdir())
  on.exit(setwd(before))
  expression
}

# Which probes pass ChAMP's lists: SNP-masked, multi-hit and X/Y probes go. Only the names matter.
champ_keeps <- function(probes, arraytype) {
  with_champ({
    kept <- probes
    if ("champ.filter" %in% getNamespaceExports("ChAMP")) {
      beta <- matrix(0.5, length(probes), 2, dimnames = list(probes, c("a", "b")))
      samples <- data.frame(Sample_Name = colnames(beta), Sample_Group = colnames(beta))
      kept <- rownames(ChAMP::champ.filter(beta = beta, pd = samples, arraytype = arraytype)$beta)
    }
    list(keep = probes %in% kept)
  })
}

# champ.DMP on probes x samples. Its logFC is the second label in alphabetical order minus the first,
# while its deltaBeta follows the order of the samples, so only the former is used.
champ_dmp <- function(beta, probes, group, arraytype) {
  dimnames(beta) <- list(probes, paste0("s", seq_along(group)))
  pheno <- c("A", "B")[group + 1]
  found <- with_champ(ChAMP::champ.DMP(beta = beta, pheno = pheno, adjPVal = 1, arraytype = arraytype))[[1]]
  list(
    row = match(rownames(found), probes), t = found$t, pvalue = found$P.Value, padj = found$adj.P.Val,
    gene = as.character(found$gene), feature = as.character(found$feature)
  )
}
