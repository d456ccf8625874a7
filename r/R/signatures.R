#' Rank genes, fit a signature, and validate it
#'
#' `pf_select()` ranks the genes by what they say about survival, or about the classes in `groupby`.
#' `pf_signature()` fits a short risk formula. `pf_validate()` refits the whole recipe in each fold, and
#' measures it on the patients that the fold left out. Given the result of `pf_signature()`, it validates that
#' signature's recipe.
#'
#' @section Options:
#' [pf_help()] lists them all, as in `pf_help("tl.validate")`. The main ones:
#'
#' * `method`: `"gated"` (the default), `"selection_layer"`, `"wavelet_cnn"`, `"swt_cnn"`, `"lasso"` or
#'   `"univariate"`. A method's own settings, such as `trials`, are options too.
#' * `n_genes`: the most genes in the signature, or `"auto"`.
#' * `groupby`, `reference`: a column of class labels, in place of survival. Not for `pf_signature()`.
#' * `mask_var`: the genes to choose from, as a logical vector or the name of such a column of `$genes`.
#' * `measurable_in`: for `pf_signature()`, other data, or gene names, that the signature must keep to.
#' * `baselines`, `gene_lists`, `covariates`: for `pf_validate()`, rival methods, a named list of rival gene
#'   sets, and clinical columns.
#' * `external`: for `pf_validate()`, a named list of other cohorts, from [pf_read()] or as containers.
#' * `cv`: for `pf_validate()`, `"cohorts"` or a list of folds, each `list(train, test)` of sample names.
#' * `n_jobs`: the number of processes. It does not change the result.
#'
#' @inheritParams pf_read
#' @param ... Options by name: those of [pf_read()], such as `clinical` and `time_unit`, and the analysis's.
#' @param seed A whole number, which gives the same result as Python's `rng`. By default it is drawn from R's
#'   generator, so [set.seed()] governs the result.
#' @return A [pf_result]. Its `$table` is the ranking, the coefficients or the validation figures.
#' @examples
#' \dontrun{
#' fit <- pf_signature(pf_simulate(), n_genes = 5, seed = 0)
#' pf_validate(fit, covariates = "age", seed = 0)
#' }
#' @export
pf_signature <- function(x, time = NULL, event = NULL, ..., seed = NULL) {
  analyse("tl.signature", x, seeded(seed, ...), time, event)
}

#' @rdname pf_signature
#' @export
pf_select <- function(x, time = NULL, event = NULL, ..., seed = NULL) {
  analyse("tl.select", x, seeded(seed, ...), time, event)
}

#' @rdname pf_signature
#' @export
pf_validate <- function(x, time = NULL, event = NULL, ..., seed = NULL) {
  options <- seeded(seed, ...)
  options[["key"]] <- options[["key"]] %||% if (inherits(x, "pf_signature")) x$key
  analyse("tl.validate", x, options, time, event)
}

#' Score new patients
#'
#' `predict()` returns the scores. `pf_score()` adds them to the cohort's `$samples`, for further analyses.
#' Scores of a signature's own training patients are apparent, not held-out.
#'
#' @inheritParams pf_read
#' @param object,signature A result that holds a signature: that of [pf_signature()], [pf_load_signature()],
#'   [pf_run()], or [pf_validate()] on a signature. `signature` may also be a file. By default it is the one
#'   that `x` holds.
#' @param newdata Anything that [pf_read()] takes, or one patient's named vector, in the units that the
#'   signature was fitted on. By default, the training cohort.
#' @param type `"risk"` for the score, where higher means worse; `"all"` for its group and the chances of
#'   survival too.
#' @param rescale `"cohort"` for data from another platform: each gene is scaled by the new cohort's tumours.
#' @param clinical Covariates for the genes + clinical model, with the samples as row names.
#' @param years The horizons of the chances of survival.
#' @param ... For `predict()`, `units`, `assay` and `samples_in`, as in [pf_read()]. For `pf_score()`, those,
#'   `clinical`, `rescale`, `years` and `key_added`.
#' @return `predict()` gives a vector named by sample, or a data frame. `pf_score()` gives a [pf_result].
#' @examples
#' \dontrun{
#' fit <- pf_signature(pf_simulate(), seed = 0)
#' predict(fit, pf_simulate(seed = 1), type = "all")
#' }
#' @export
predict.pf_result <- function(object, newdata = NULL, type = c("risk", "all"), rescale = NULL,
                              years = c(1, 3, 5), ..., clinical = NULL) {
  type <- match.arg(type)
  signature <- as_signature(object)
  assay <- signature_in(object)$assay
  reading <- utils::modifyList(if (identical(rescale, "cohort")) list() else as.list(assay), list(...))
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

#' @rdname predict.pf_result
#' @export
pf_score <- function(x, signature = NULL, ...) {
  own <- if (inherits(x, "pf_signature")) x
  analyse("tl.score", x, list(signature = signature %||% own, ...))
}

#' Freeze a signature on your own assay
#'
#' The new signature scores that assay's patients one at a time, on the original scale of risk.
#'
#' @param signature A result that holds a signature.
#' @param x 20 or more tumours on the new assay, as anything that [pf_read()] takes. No outcome is used.
#' @param stand_ins Whether to replace a gene that the assay lacks by its stand-in.
#' @param ... Options of [pf_read()], such as `units = "ct"` and `reference_genes`.
#' @return A [pf_result] with no cohort, for `predict()` and [pf_save_signature()].
#' @examples
#' \dontrun{
#' pf_adapt(fit, "qpcr.csv", units = "ct", reference_genes = c("ACTB", "TBP"))
#' }
#' @export
pf_adapt <- function(signature, x, stand_ins = FALSE, ...) {
  tumours <- measured(x, names(signature_in(signature)$coefficients), ...)
  options <- list(signature = as_signature(signature), tumours = tumours, stand_ins = stand_ins)
  result(python_call("adapt", options), "signature")
}

#' Files that pass between R and Python
#'
#' A signature file is the JSON that Python's `Signature.load` and the command `pancfs score` read. Unlike a
#' result saved by [saveRDS()], it holds no patient's expression values or clinical table. An h5ad file holds
#' the cohort with all its results, for scanpy; [pf_read()] reads one. Call `pf_rank_genes_groups()` first
#' to add the ranking in the layout that scanpy's `rank_genes_groups` plots read.
#'
#' @param x A result that holds a signature or, for an h5ad file, any cohort or result.
#' @param path The file.
#' @param overwrite Whether to replace a file that exists.
#' @param ... Options, which `pf_help("tl.rank_genes_groups")` lists.
#' @return `pf_load_signature()` gives a [pf_result] with no cohort, and `pf_rank_genes_groups()` a
#'   [pf_cohort]. The others give `path`, invisibly.
#' @examples
#' \dontrun{
#' pf_save_signature(fit, "signature.json")
#' predict(pf_load_signature("signature.json"), new_counts)
#' }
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

#' @rdname pf_save_signature
#' @export
pf_rank_genes_groups <- function(x, ...) {
  python_call("tl.rank_genes_groups", list(adata = as_cohort(x), copy = TRUE, ...))
}
