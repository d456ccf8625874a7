needs_python()

test_that("a result saved by 0.2.1 opens whole, draws, scores and reports", {
  saved <- readRDS(test_path("released", "0.2.1.rds"))
  expect_output(print(saved), "held-out")
  expect_equal(pf_get(saved, "validation")$table, saved$table)
  expect_equal(coef(pf_get(saved, "signature")), coef(saved))
  expect_figure(saved)

  apparent <- saved$scores[saved$scores$cohort == "apparent" & saved$scores$method == "gated", ]
  expect_equal(unname(predict(saved)[as.character(apparent$sample)]), apparent$risk, tolerance = 1e-5)

  page <- paste(readLines(quiet(pf_report(saved, tempfile(fileext = ".html"))), warn = FALSE), collapse = "")
  expect_match(page, sprintf("%.2f", saved$table$estimate[1]), fixed = TRUE)
  expect_false(grepl("has not been validated", page, fixed = TRUE))
})
