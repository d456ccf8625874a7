needs_python()

test_that("a whole study writes its folder, and comes back as a result", {
  out <- tempfile()
  betas <- pf_simulate_methylation(cohort, n_probes = 400, seed = 0)
  study <- quiet(pf_run(
    counts,
    clinical = clinical, out = out, method = "univariate", n_genes = 3, baselines = character(), n_random = 0,
    n_repeats = 2,
    methylation = as.matrix(betas), annotation = cbind(probe = rownames(betas), betas$genes), seed = 0
  ))
  expect_true(all(c("report.html", "signature.json", "validation.tsv", "results.h5ad") %in% dir(out)))
  expect_identical(coef(pf_load_signature(file.path(out, "signature.json"))), coef(study))
  expect_true(all(names(coef(study)) %in% rownames(pf_get(study, "key_genes")$table)))
  expect_true("methods.md" %in% dir(quiet(pf_submission(study, tempfile()))))
  expect_figure(study)
  expect_figure(study, "kaplan_meier")
  expect_figure(pf_get(study, "ranking"))
  expect_error(quiet(pf_run(cohort, out = out)), "overwrite|force", class = "pancfs_error")
})

test_that("a result under another key is the one that is drawn, and the report keeps text as text", {
  mine <- fit_on(cohort, key_added = "mine")
  expect_identical(drawn(mine), drawn(fit))
  expect_identical(drawn(mine, "ranking", n_genes = 3), drawn(fit, "ranking", n_genes = 3))
  ranked <- quiet(pf_select(cohort, method = "univariate"))
  path <- quiet(pf_report(ranked, tempfile(fileext = ".html"), title = "<b>Mine"))
  expect_true(any(grepl("&lt;b&gt;Mine", readLines(path, warn = FALSE), fixed = TRUE)))
})
