needs_python()

test_that("R and Python give the same genes and scores, and read each other's signature files", {
  files <- real_files("tcga_paad")
  x <- real_matrix("tcga_paad")
  patients <- real_clinical("tcga_paad")
  ours <- quiet(pf_signature(x, clinical = patients[rev(seq_len(nrow(patients))), ], seed = 0))
  made <- c(pf_save_signature(ours, tempfile()), tempfile(), tempfile())
  expect_clean_exit(run_python(arguments = c(files, made), c(
    "import sys, pandas as pd, pancfs as pf",
    "expression, clinical, from_r, from_python, scores = sys.argv[1:]",
    "adata = pf.read(expression, clinical=clinical)",
    "pf.tl.signature(adata, rng=0)",
    "pf.get.signature(adata).save(from_python)",
    "both = {'python': pf.get.signature(adata), 'r': pf.Signature.load(from_r)}",
    "pd.DataFrame({name: it.predict(adata) for name, it in both.items()}).to_csv(scores)"
  )))
  expect_gt(length(coef(ours)), 0)
  expect_equal(coef(pf_load_signature(made[2])), coef(ours))
  scores <- utils::read.csv(made[3], row.names = 1)
  expect_equal(unname(predict(ours)[rownames(scores)]), scores$python)
  expect_equal(scores$r, scores$python)
})

test_that("edgeR, glmnet and survival run from inside R", {
  degs <- quiet(pf_deg(real_matrix("gse130688"), clinical = real_clinical("gse130688")))$table
  expect_true(all(degs[c("LAMC2", "S100P"), "log2fc"] > 1, degs["PRSS1", "log2fc"] < -1))
  x <- real_matrix("tcga_paad")
  x <- x[union(c("MET", "KRT19"), rownames(x)[1:20]), ]
  lasso <- quiet(pf_signature(x, clinical = real_clinical("tcga_paad"), method = "lasso", seed = 0))
  expect_gt(coef(lasso)[["MET"]], 0)
  model <- quiet(pf_cox(lasso, genes = c("MET", "KRT19")))
  genes <- scale(t(log2(x[1:2, ] + 1)))
  expected <- survival::coxph(survival::Surv(time, event) ~ genes, model$cohort$samples)
  expect_equal(unname(coef(model)), unname(coef(expected)), tolerance = 0.01)
})
