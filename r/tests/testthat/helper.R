quiet <- suppressMessages

# CI and scripts/test-r.sh set CI, so that a missing Python fails there.
needs_python <- function() {
  if (!nzchar(Sys.getenv("CI"))) testthat::skip_if_not(pf_available(), "Python has no pancfs")
  pancfs:::python()
}

# The quickest method, for tests that are about the data and not the method.
fit_on <- function(x, ...) quiet(pf_signature(x, ..., method = "univariate", n_genes = 3, seed = 0))

# A simulated cohort, as the pieces that R users have.
if (pf_available()) {
  cohort <- pf_simulate(n_tumors = 80, n_normals = 6, n_genes = 200, n_planted = 8, seed = 0)
  counts <- as.matrix(cohort)
  clinical <- with(cohort$samples, data.frame(tissue, os_days = time, os_event = event, age, stage))
  rownames(clinical) <- colnames(counts)
  fit <- fit_on(cohort)
  other <- pf_simulate(n_tumors = 60, n_normals = 0, n_genes = 200, n_planted = 8, seed = 1)
  planted <- rownames(cohort)[cohort$genes$planted]
}

read <- function(...) quiet(pf_read(...))

expect_refusal <- function(code, pattern) {
  testthat::expect_error(quiet(code), pattern, class = "pancfs_input_error")
}

# Lines of code in a process of their own. The output has an attribute "status" if it failed.
run_lines <- function(program, lines, arguments = character(), env = character()) {
  script <- tempfile()
  writeLines(lines, script)
  suppressWarnings(system2(program, shQuote(c(script, arguments)), stdout = TRUE, stderr = TRUE, env = env))
}

run_r <- function(lines, ...) run_lines(file.path(R.home("bin"), "Rscript"), lines, ...)

run_python <- function(lines, ...) run_lines(reticulate::py_config()$python, lines, ...)

expect_clean_exit <- function(output) {
  testthat::expect(is.null(attr(output, "status")), paste(output, collapse = "\n"))
}

real_files <- function(name) {
  folder <- file.path(Sys.getenv("PANCFS_DATA"), name)
  testthat::skip_if_not(dir.exists(folder), "PANCFS_DATA does not point to the real cohorts")
  file.path(folder, c("expression.tsv.gz", "clinical.tsv"))
}

real_matrix <- function(name) {
  as.matrix(utils::read.delim(real_files(name)[1], row.names = 1, check.names = FALSE))
}

real_clinical <- function(name) utils::read.delim(real_files(name)[2])

drawn <- function(...) {
  grDevices::png(tempfile())
  on.exit(grDevices::dev.off())
  plot(...)
}

expect_figure <- function(...) testthat::expect_gt(stats::sd(drawn(...)[, , 1]), 0.03)
