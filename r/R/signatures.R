#' Score new patients
#'
#' Gives each sample's score. [pf_score()] adds the scores to a cohort instead. Scores of a signature's own
#' training patients are apparent, not held-out.
#'
#' @param object A result that holds a signature, such as that of [pf_signature()], [pf_run()], [pf_adapt()]
#'   or [pf_load_signature()].
#' @param newdata Anything that [pf_read()] takes, or one patient's named vector, in the units that the
#'   signature was fitted on. By default, the training cohort.
#' @param type `"risk"` for the score, where higher means worse; `"all"` for its group and the chances of
#'   survival too.
#' @param rescale `"cohort"` for data from another platform: each gene is scaled by the new cohort's tumours.
#' @param clinical Covariates for the genes + clinical model, with the samples as row names.
#' @param years The horizons of the chances of survival.
#' @param ... Further options of [pf_read()], by name.
#' @inheritParams pf_read
#' @return A vector named by sample, or a data frame.
#' @examplesIf pf_available()
#' fit <- pf_signature(pf_simulate(n_tumors = 80, n_genes = 100, seed = 0), seed = 0)
#' head(predict(fit, pf_simulate(n_tumors = 20, n_genes = 100, seed = 1), type = "all"))
#' @export
predict.pf_result <- function(object, newdata = NULL, type = c("risk", "all"), rescale = NULL,
                              years = c(1, 3, 5), ..., clinical = NULL, units = NULL,
                              reference_genes = NULL) {
  check_names(list(...), c(names(formals()), read_options()), "predict")
  type <- match.arg(type)
  signature <- as_signature(object)
  reading <- c(list(...), compact(list(units = units, reference_genes = reference_genes)))
  reading <- scoring_reading(object, reading, rescale)
  genes <- names(signature_in(object)$coefficients)
  options <- list(
    data = do.call(measured, c(list(newdata %||% object, genes), reading)), clinical = clinical,
    layer = if (is.null(newdata)) object$params[["layer"]], rescale = rescale, years = years
  )
  scores <- python_call("method", list(target = signature, name = "score", options = keywords(options)))
  if (type == "risk") {
    return(stats::setNames(scores$risk, rownames(scores)))
  }
  scores$risk_group <- factor(scores$risk_group, c("low", "high"))
  scores
}

# A signature that is frozen on an assay says how that assay's samples are read.
scoring_reading <- function(signature, reading, rescale) {
  if (!inherits(signature, "pf_result") || identical(rescale, "cohort")) {
    return(reading)
  }
  utils::modifyList(as.list(signature_in(signature)$assay), reading)
}

from_formula <- function(name, options) {
  if (!is.character(options$weights)) options$weights <- by_gene(options$weights)
  result(python_call("from_formula", list(options = keywords(options))), "signature")
}

# A signature in any form, as a result that holds it.
held_signature <- function(x) {
  if (inherits(x, "pf_result")) {
    x
  } else if (is.character(x) && file.exists(x)) {
    pf_load_signature(x)
  } else {
    pf_from_formula(x)
  }
}

adapt_signature <- function(name, options) {
  signature <- held_signature(options$signature)
  reading <- options[names(options) %in% setdiff(read_options(), "assay")]
  arguments <- list(
    signature = as_signature(signature), tumours = do.call(measured, c(list(options$x), reading)),
    options = keywords(without(options, c("signature", "x", names(reading))))
  )
  result(python_call("adapt", arguments), "signature")
}

write_calculator <- function(name, options) {
  options$signature <- held_signature(options$signature)
  call_directly(name, options)
  invisible(options$path)
}

#' Files that pass between R and Python
#'
#' A signature file is the JSON that Python's `Signature.load` and the command `pancfs score` read. Unlike a
#' result saved by [saveRDS()], it holds no patient's expression values or clinical table. An h5ad file holds
#' the cohort with all its results, for scanpy; [pf_read()] reads one. Call [pf_rank_genes_groups()] first
#' to add the ranking in the layout that scanpy's `rank_genes_groups` plots read.
#'
#' @param x A result that holds a signature or, for an h5ad file, any cohort or result.
#' @param path The file.
#' @param overwrite Whether to replace a file that exists.
#' @return `pf_load_signature()` gives a [pf_result] with no cohort. The others give `path`, invisibly.
#' @examplesIf pf_available()
#' path <- pf_save_signature(pf_from_formula(c(MET = 0.5, AREG = -0.3)), tempfile(fileext = ".json"))
#' pf_load_signature(path)
#' @export
pf_save_signature <- function(x, path, overwrite = FALSE) {
  options <- keywords(list(path = path.expand(path), overwrite = overwrite))
  python_call("method", list(target = as_signature(x), name = "save", options = options))
  invisible(path)
}

#' @rdname pf_save_signature
#' @export
pf_load_signature <- function(path) {
  result(python_call("signature", list(path = path.expand(path))), "signature")
}

#' @rdname pf_save_signature
#' @export
pf_save_h5ad <- function(x, path, overwrite = FALSE) {
  if (file.exists(path) && !overwrite) {
    input_error(path, " exists. Pass overwrite = TRUE to replace it.")
  }
  options <- keywords(list(filename = path.expand(path)))
  python_call("method", list(target = as_cohort(x), name = "write_h5ad", options = options))
  invisible(path)
}
