needs_python()

test_that("set.seed governs results, and a given seed leaves R's generator alone", {
  simulated <- function(...) as.matrix(pf_simulate(n_tumors = 20, n_genes = 100, ...))
  set.seed(1)
  first <- simulated()
  expect_false(identical(simulated(), first))
  set.seed(1)
  expect_identical(simulated(), first)
  before <- .Random.seed
  simulated(seed = 3)
  expect_identical(.Random.seed, before)
})

test_that("results work in a new R process, which runs R steps and workers, and exits cleanly", {
  files <- c(tempfile(), tempfile())
  saveRDS(fit, files[1])
  output <- run_r(arguments = files, c(
    "library(pancfs)",
    "fit <- readRDS(commandArgs(TRUE)[1])",
    "print(fit); summary(fit); coef(fit)",
    "stopifnot(!reticulate::py_available())",
    "coxph <- glmnet <- DGEList <- x <- function(...) stop('the workspace was used')",
    "set.seed(1); before <- list(as.list(globalenv(), all.names = TRUE), search(), getwd())",
    "results <- list(predict(fit), pf_deg(fit), pf_cox(fit), pf_select(fit, method = 'lasso', seed = 0))",
    "after <- as.list(globalenv(), all.names = TRUE)",
    "stopifnot(setequal(names(after), c(names(before[[1]]), 'before', 'results')))",
    "stopifnot(identical(list(after[names(before[[1]])], search(), getwd()), before))",
    "stopifnot(!any(c('edgeR', 'glmnet') %in% loadedNamespaces()))",
    "results$parallel <- pf_validate(fit, baselines = character(), n_repeats = 2, seed = 0, n_jobs = 2)",
    "saveRDS(results, commandArgs(TRUE)[2])"
  ))
  expect_clean_exit(output)
  expect_false(any(grepl("leaked|Traceback|Error", output)))
  results <- readRDS(files[2])
  expect_identical(results[[1]], predict(fit))
  expect_named(coef(results[[3]]), names(coef(fit)))
  expect_true(cohort$genes[rownames(results[[4]]$table)[1], "planted"])
  serial <- quiet(pf_validate(fit, baselines = character(), n_repeats = 2, seed = 0))
  expect_equal(results$parallel$table, serial$table)
})

test_that("Python's child processes run on the same version of libpython", {
  python <- reticulate::import("sys")
  command <- list(python$executable, "-c", "import ssl, sys; print(sys.hexversion)")
  output <- reticulate::import("subprocess")$check_output(command, text = TRUE)
  expect_equal(as.integer(output), python$hexversion)
})

test_that("files are written once, and read back", {
  path <- pf_save_signature(fit, tempfile(fileext = ".json"))
  expect_identical(predict(pf_load_signature(path), cohort), predict(fit))
  expect_error(pf_save_signature(fit, path), "exists", class = "pancfs_error")
  expect_refusal(predict(pf_load_signature(path)), "no cohort")
  path <- pf_save_h5ad(pf_rank_genes_groups(fit), tempfile(fileext = ".h5ad"))
  expect_identical(coef(pf_get(read(path), "signature")), coef(fit))
  expect_refusal(pf_save_h5ad(fit, path), "exists")
})

test_that("without Python, the error says what to do", {
  output <- run_r("pancfs::pf_simulate()", env = paste0("RETICULATE_PYTHON=", tempfile()))
  expect_match(paste(output, collapse = " "), "pf_install.*shared library")
})

test_that("pf_install takes a folder or a URL, never a bare name", {
  expect_refusal(pf_install("pancfs-by-name"), "folder, a wheel or a git URL")
  dir.create(folder <- file.path(tempfile(), "my #1"), recursive = TRUE)
  expect_match(requirement(folder, "[r]"), "^pancfs.r. @ file:///.*/my%20%231$")
  expect_equal(requirement("https://example.org/p.git@v1", ""), "pancfs @ git+https://example.org/p.git@v1")
  expect_equal(requirement("git@example.org:a/p.git", "[r]"), "pancfs[r] @ git+ssh://git@example.org/a/p.git")
})

test_that("pf_install refuses a Python that R could not use, before it builds anything", {
  skip_on_os("windows")
  expect_no_error(check_python(reticulate::py_config()$python))
  reporting <- function(...) {
    writeLines(c("#!/bin/sh", paste("echo", c(...))), path <- tempfile())
    Sys.chmod(path)
    path
  }
  folder <- tempfile()
  expect_error(pf_install(".", reporting("3.9", "True"), folder), "3.9", class = "pancfs_setup_error")
  expect_error(pf_install(".", reporting("3.12", "False"), folder), "no shared library")
  expect_false(dir.exists(folder))
})

test_that("a call that changes no value shares the cohort's matrix, and one that does leaves it as it was", {
  skip_if_not(capabilities("profmem"))
  address <- function(matrix) {
    on.exit(untracemem(matrix))
    tracemem(matrix)
  }
  expect_identical(address(fit$cohort$matrices[[1]]), address(cohort$matrices[[1]]))
  logged <- quiet(pf_normalize(cohort))
  expect_equal(as.matrix(logged), log2(1 + 1e6 * proportions(counts, 2)), tolerance = 1e-6)
  expect_identical(as.matrix(logged, layer = "counts"), counts)
  expect_identical(as.matrix(quiet(pf_label_survival(cohort[200:1, ]))$cohort), counts[200:1, ])
  expect_identical(as.matrix(cohort), counts)
})

test_that("results that a call does not use pass through it whole, also when samples are dropped", {
  later <- quiet(pf_cohort_check(pf_label_survival(fit), n_genes = 3))
  parts <- c("table", "signature", "ranking", "flow")
  expect_identical(pf_get(later, "signature")[parts], fit[parts])
  fewer <- quiet(pf_normalize(later$cohort[, -1]))
  expect_identical(pf_get(fewer, "cohort_check")$table, later$table)
  expect_identical(pf_get(fewer, "signature")$cohort, fewer)
  pf_save_h5ad(later, file <- tempfile(fileext = ".h5ad"))
  expect_identical(pf_get(quiet(pf_read(file)), "signature")$ranking, fit$ranking)
})

test_that("a cohort saved by 0.1.0, with its values in $state, still opens", {
  files <- c(tempfile(fileext = ".h5ad"), tempfile())
  pf_save_h5ad(fit, files[1])
  expect_clean_exit(run_python(arguments = files, c(
    "import sys, anndata, h5py",
    "with h5py.File(sys.argv[2], 'w') as file:",
    "    anndata.io.write_elem(file, 'cohort', anndata.read_h5ad(sys.argv[1]))"
  )))
  state <- readBin(files[2], "raw", file.size(files[2]))
  old <- structure(list(samples = cohort$samples, genes = cohort$genes, state = state), class = "pf_cohort")
  expect_identical(as.matrix(old), counts)
  expect_identical(coef(pf_get(old, "signature")), coef(fit))
  expect_identical(coef(fit_on(old)), coef(fit))
})
