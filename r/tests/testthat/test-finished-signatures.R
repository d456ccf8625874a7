needs_python()

logged <- log2(edgeR::cpm(as.matrix(other)) + 1)
weights <- stats::setNames(c(0.5, -1, 2), planted[1:3])

test_that("a formula is evaluated as survival would, and the result prints and draws", {
  tested <- quiet(pf_evaluate(other, weights, Surv(time, event) ~ age + stage, seed = 0))
  risk <- colSums(logged[names(weights), ] * weights)
  expected <- survival::concordance(survival::Surv(time, event) ~ risk, other$samples, reverse = TRUE)
  expect_equal(tested$table$estimate[1], expected$concordance, tolerance = 1e-3)
  expect_equal(coef(tested), weights)
  expect_output(print(tested), "evaluation.*this cohort")
  expect_output(print(summary(tested)), sprintf("%.2f (", expected$concordance), fixed = TRUE)
  expect_lt(length(utils::capture.output(summary(tested))), 40)
  expect_figure(tested)
  expect_figure(tested, "kaplan_meier")
  expect_true("age" %in% pf_get_independence(tested)$term)
  expect_true("stage" %in% pf_get_subgroups(tested)$column)
  expect_true(all(c("low", "high") %in% pf_get_risk_groups(tested)$group))
  published <- pf_from_formula(weights)
  expect_equal(coef(published), weights)
  expect_equal(quiet(pf_evaluate(other, published, seed = 0))$table$estimate[1], tested$table$estimate[1])
  expect_refusal(pf_from_formula(unname(weights)), "named by it")
})

test_that("named numbers are weights in gene_lists, and evidence in prior", {
  lists <- list(same = coef(fit), opposite = -coef(fit))
  programs <- list(planted = planted)
  tested <- quiet(pf_evaluate(other, fit, gene_lists = lists, programs = programs, key_added = "mine"))
  c_of <- function(method) tested$table$estimate[tested$table$method == method][1]
  expect_equal(c_of("same") + c_of("opposite"), 1)
  expect_equal(pf_get_programs(tested)$program, "planted")

  z <- apply(logged, 1, function(gene) {
    summary(survival::coxph(survival::Surv(time, event) ~ gene, other$samples))$coefficients[, "z"]
  })
  helped <- quiet(pf_signature(cohort, prior = z, seed = 0))
  expect_equal(coef(quiet(pf_signature(cohort, prior = list(ours = z), seed = 0))), coef(helped))
  alone <- quiet(pf_signature(cohort, seed = 0))
  expect_false(identical(coef(helped), coef(alone)))
  expect_refusal(pf_signature(cohort, prior = unname(z)), "named by it")
})

test_that("a signature adapts to qPCR, and then scores one patient as it does many", {
  steady <- rownames(quiet(pf_reference_genes(cohort))$table)
  references <- setdiff(steady, names(coef(fit)))[1:3]
  ct <- 35 - logged[c(names(coef(fit)), references), ]
  local <- quiet(pf_adapt(fit, ct, units = "ct", reference_genes = references, assay = "our qPCR"))
  risk <- quiet(predict(local, ct))
  genes <- names(coef(fit))
  spread <- apply(log2(edgeR::cpm(counts[, clinical$tissue == "tumor"]) + 1)[genes, ], 1, stats::sd)
  relative <- scale(colMeans(ct[references, ]) - t(ct[genes, ]))
  expect_equal(stats::cor(risk, c(relative %*% (coef(fit) * spread))), 1, tolerance = 1e-3)
  expect_equal(unname(quiet(predict(local, ct[, 4] + 2))), unname(risk[4]), tolerance = 1e-4)
  expect_equal(quiet(pf_score(ct, local))$table$risk, unname(risk), tolerance = 1e-4)
  rescaled <- quiet(predict(fit, ct, rescale = "cohort", units = "ct", reference_genes = references))
  expect_gt(stats::cor(rescaled, risk), 0.99)
  page <- readLines(pf_calculator(local, tempfile(fileext = ".html")), warn = FALSE)
  expect_true(any(grepl("our qPCR", page, fixed = TRUE)))
})

test_that("the other whole studies write their folders", {
  out <- tempfile()
  tested <- suppressWarnings(
    quiet(pf_run_evaluate(other, weights, standardized = TRUE, out = out, n_random = 0, seed = 0)),
    classes = "pancfs_warning" # the cohort check's, of few events
  )
  other$samples$risk <- c(scale(t(logged[names(weights), ])) %*% weights)
  expected <- survival::concordance(survival::Surv(time, event) ~ risk, other$samples, reverse = TRUE)
  expect_equal(tested$table$estimate[1], expected$concordance, tolerance = 1e-3)
  written <- utils::read.delim(file.path(out, "validation.tsv"))
  expect_equal(written$estimate, tested$table$estimate, tolerance = 1e-3)
  out <- tempfile()
  ranked <- quiet(pf_run_select(cohort, horizon = 500, n_genes = 3, out = out, seed = 0))
  expect_true(any(rownames(ranked$table)[1:3] %in% planted))
  expect_true(file.exists(file.path(out, "report.html")))
  expect_output(print(summary(pf_get(ranked, "validation"))), "auc")
  expect_output(print(quiet(pf_check(counts, clinical = clinical))), "read +Patients +80, with")
})
