test_that("a saved result prints in short, and gives its weights", {
  saved <- readRDS(test_path("released", "0.2.1.rds"))
  printed <- utils::capture.output(summary(saved))
  expect_lt(length(printed), 50)
  expect_match(printed, sprintf("%.2f (", saved$table$estimate[1]), fixed = TRUE, all = FALSE)
  expect_identical(summary(saved)$scores, saved$scores)
  expect_named(coef(saved))
})

test_that("options are named arguments, with Python's defaults", {
  expect_equal(formals(pf_signature)$method, "gated")
  expect_true(all(c("n_repeats", "clinical", "seed") %in% names(formals(pf_validate))))
  expect_true(all(c("kaplan_meier", "volcano") %in% pf_plots()))
})
