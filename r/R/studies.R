#' Run a whole study, or write a report
#'
#' `pf_run()` checks the cohort, fits a signature, validates it, and writes the folder that the command
#' `pancfs run` writes: `report.html`, `signature.json`, the tables and `results.h5ad`. `pf_report()` writes
#' the report alone, on whatever results `x` holds.
#'
#' `pf_run()` takes the options of [pf_signature()] and [pf_validate()] that `pf_help("run")` lists, and:
#'
#' * `pool`: a named list of cohorts to train on as well.
#' * `deg = TRUE`: keep to genes that differ between tumours and normals.
#' * `gene_sets`: test the top of the ranking for enrichment in these.
#'
#' @inheritParams pf_signature
#' @param out The folder to write.
#' @param methylation Beta values, as a cohort or as anything that [pf_read()] takes. The signature then keeps
#'   to differentially expressed genes that carry a differentially methylated probe.
#' @param path The HTML file to write.
#' @param overwrite Whether to replace earlier results.
#' @return `pf_run()` gives the validation, a [pf_result] that also holds the signature; [pf_get()] fetches
#'   the study's other results from it. `pf_report()` gives `path`, invisibly.
#' @examples
#' \dontrun{
#' study <- pf_run(counts, clinical = patients, out = "results", covariates = "age", seed = 0)
#' coef(study)
#' pf_report(study, "report.html", title = "Pancreatic cancer")
#' }
#' @export
pf_run <- function(x, time = NULL, event = NULL, ..., out, methylation = NULL, overwrite = FALSE,
                   seed = NULL) {
  options <- seeded(seed, out = path.expand(out), overwrite = overwrite, ...)
  if (!is.null(methylation)) {
    shared <- !is.null(options[["clinical"]]) && !inherits(methylation, c("pf_cohort", "pf_result"))
    reading <- c(list(time = time, event = event), options[names(options) %in% c("clinical", "time_unit")])
    options$methylation <- as_cohort(methylation, if (shared) reading else list())
  }
  analyse("run", x, options, time, event, kind = "validate")
}

#' @rdname pf_run
#' @export
pf_report <- function(x, path, ..., overwrite = FALSE) {
  options <- list(adata = as_cohort(x), path = path.expand(path), overwrite = overwrite, ...)
  python_call("report", prepared(options, options$adata))
  invisible(path)
}
