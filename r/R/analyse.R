# The paths from a generated function to Python. Each takes the Python function's name and the given options.

analyse <- function(name, options) {
  kind <- sub("^...", "", name)
  options <- from_result(kind, options)
  cohort <- cohort_for(options)
  if (kind == "cox" && inherits(options[["time"]], "formula")) {
    options <- formula_genes(options, cohort)
  }
  value <- python_call("analyse", list(name = name, adata = cohort, options = for_python(options, cohort)))
  if (is.null(value$key)) value$cohort else result(value, kind)
}

cohort_for <- function(options) as_cohort(options$x, options[names(options) %in% read_options()])

for_python <- function(options, cohort) keywords(prepared(without(options, c("x", read_options())), cohort))

result <- function(value, kind) {
  classes <- paste0("pf_", c(if (kind == "evaluate") "validate" else kind, "result"))
  structure(value, class = classes)
}

# The options that follow from the result that an analysis is given.
from_result <- function(kind, options) {
  x <- options$x
  key_of <- function(result, kinds) if (inherits(result, paste0("pf_", kinds))) result$key
  own <- if (inherits(x, "pf_signature")) x
  implied <- switch(kind,
    validate = list(key = key_of(x, "signature")),
    key_genes = list(deg_key = key_of(x, "deg"), dmp_key = key_of(options[["methylation"]], "dmp")),
    enrich = list(genes = own$params$ranking_key %||% key_of(x, c("select", "deg", "key_genes"))),
    score = c(list(signature = own), if (!inherits(x, c("pf_cohort", "pf_result"))) {
      scoring_reading(options[["signature"]], list(), options[["rescale"]])
    })
  )
  options <- without(options, setdiff(names(implied), names(compact(options))))
  implied <- without(compact(implied), names(options))
  options[names(implied)] <- implied
  options
}

run_study <- function(name, options) {
  methylation <- options[["methylation"]]
  unread <- !is.null(methylation) && !inherits(methylation, c("pf_cohort", "pf_result"))
  if (unread && !is.null(options[["clinical"]])) {
    shared <- options[names(options) %in% c("time", "event", "clinical", "time_unit")]
    options$methylation <- as_cohort(methylation, shared)
  }
  cohort <- cohort_for(options)
  kind <- if (name == "select") "select" else "validate"
  arguments <- list(name = name, adata = cohort, options = for_python(options, cohort))
  result(python_call("study", c(arguments, key = usual_keys[[kind]])), kind)
}

call_directly <- function(name, options) {
  names(options)[names(options) == "cohort"] <- "adata"
  python_call(name, prepared(options))
}

add_to_cohort <- function(name, options) {
  own <- without(options, c("x", read_options()))
  call_directly(name, c(list(adata = cohort_for(options), copy = TRUE), own))
}

write_report <- function(name, options) {
  call_directly(name, c(list(adata = as_cohort(options$x)), without(options, "x")))
  invisible(options[["path"]] %||% options[["out"]])
}

fetch <- function(name, options) {
  value <- python_call("get", stored_result_call(name, options))
  if (name == "get.signature") result(value, "signature") else value
}

# The arguments for a plot or a getter, with the keys under which x and what it came from are stored.
stored_result_call <- function(name, options) {
  x <- options$x
  keys <- list()
  if (inherits(x, "pf_result")) {
    keys[[lookup(usual_keys, kind_of(x))]] <- x$key
    keys$ranking <- x$params[["ranking_key"]] %||% keys[["ranking"]]
    keys$signature <- x$params[["signature_key"]] %||% keys[["signature"]]
  }
  list(name = name, adata = as_cohort(x), keys = keywords(keys), options = keywords(without(options, "x")))
}

lookup <- function(table, name) if (name %in% names(table)) table[[name]] else name
