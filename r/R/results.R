#' Results
#'
#' Every analysis returns a plain list, which survives [saveRDS()]. `print()`, `summary()`, `coef()` and
#' `as.data.frame()` need no Python.
#'
#' * `$table`: the main table.
#' * `$params`: the settings, with the seed.
#' * `$flow`: the samples and genes left out, and why.
#' * `$cohort`: the data with every result so far, by which one analysis feeds the next. It holds the
#'   patients' values: to share a signature alone, use [pf_save_signature()].
#' * The analysis's other parts, such as a signature's `$ranking` or a validation's `$differences`.
#'
#' @param x,object A result. `pf_get()` also takes a cohort.
#' @param key The name that an earlier result is stored under, such as `"ranking"`, `"deg"` or `"validation"`.
#' @param n The most rows to print of each table.
#' @param ... Not used.
#' @return `coef()` gives a signature's weights per unit of log2 expression, or the multivariable log hazard
#'   ratios of [pf_cox()]. `summary()` gives all of the result's tables, and prints the main ones in short.
#'   `pf_get()` gives an earlier result.
#' @examplesIf pf_available()
#' fit <- pf_signature(pf_simulate(n_tumors = 80, n_genes = 100, seed = 0), seed = 0)
#' summary(fit)
#' coef(fit)
#' pf_get(fit, "ranking")
#' @name pf_result
NULL

# The analysis behind each usual key, where the two names differ.
usual_keys <- c(
  select = "ranking", validate = "validation", score = "risk", label_survival = "prognosis",
  wavelet_denoise = "wavelet"
)

kind_of <- function(x) sub("^pf_", "", class(x)[1])

#' @rdname pf_result
#' @export
pf_get <- function(x, key) {
  cohort <- as_cohort(x)
  value <- c(python_call("result", list(adata = cohort, key = key)), list(cohort = cohort))
  result(value, c(names(usual_keys)[usual_keys == key], key)[1])
}

#' @rdname pf_result
#' @export
print.pf_result <- function(x, n = 10, ...) {
  cat("pancfs result: ", toString(c(kind_of(x), x$params[["method"]])), "\n", sep = "")
  print_table(x$table, n)
  invisible(x)
}

#' @export
print.pf_signature <- function(x, ...) {
  writeLines(x$signature$text)
  invisible(x)
}

#' @export
print.pf_validate <- function(x, ...) {
  estimates <- x$table[x$table$metric == x$table$metric[1], ]
  if ("apparent" %in% estimates$cohort) {
    cat("pancfs validation. Apparent estimates come from the training patients, and are too good.\n")
  } else {
    cat("pancfs evaluation of a finished signature.\n")
  }
  if (!any(nzchar(estimates$note), na.rm = TRUE)) estimates$note <- NULL
  rows <- order(estimates$cohort != "held-out", estimates$cohort == "apparent")
  print(estimates[rows, ], digits = 3, row.names = FALSE)
  cat("summary() shows the other metrics, and the differences between the methods.\n")
  invisible(x)
}

print_table <- function(table, n) {
  print(utils::head(table, n), digits = 3)
  if (nrow(table) > n) cat("... and", nrow(table) - n, "more rows\n")
}

#' @rdname pf_result
#' @export
summary.pf_result <- function(object, n = 10, ...) {
  tables <- Filter(function(part) is.data.frame(part) && nrow(part) > 0, unclass(object))
  first <- intersect(c("table", "differences"), names(tables))
  structure(
    tables[union(first, names(tables))],
    signature = object[["signature"]]$text, rows = n, validation = inherits(object, "pf_validate"),
    class = "summary.pf_result"
  )
}

#' @export
print.summary.pf_result <- function(x, ...) {
  writeLines(as.character(attr(x, "signature")))
  shown <- character()
  if (isTRUE(attr(x, "validation"))) {
    print_estimates(x$table)
    shown <- intersect("differences", names(x))
  } else if (is.null(attr(x, "signature"))) {
    shown <- intersect("table", names(x))
  }
  for (name in shown) {
    cat("\n$", name, "\n", sep = "")
    print_table(x[[name]], attr(x, "rows"))
  }
  writeLines(c("", strwrap(paste0("Tables: ", toString(paste0("$", names(x)))), exdent = 2)))
  invisible(x)
}

# The signature's own estimates, with a row for each metric and a column for each tested cohort.
print_estimates <- function(table) {
  own <- table[table$method == table$method[1] & table$cohort != "apparent" & !is.na(table$estimate), ]
  interval <- ifelse(is.na(own$low), "", sprintf(" (%.2f to %.2f)", own$low, own$high))
  sides <- list(unique(own$metric), unique(own$cohort))
  cells <- matrix("", length(sides[[1]]), length(sides[[2]]), dimnames = sides)
  cells[cbind(own$metric, own$cohort)] <- paste0(sprintf("%.2f", own$estimate), interval)
  cat("\nEstimates for ", table$method[1], ", with 95% intervals\n", sep = "")
  print(cells, quote = FALSE)
}

#' @rdname pf_result
#' @export
coef.pf_result <- function(object, ...) signature_in(object)$coefficients

#' @export
coef.pf_cox <- function(object, ...) {
  terms <- object$table[object$table$model == "multivariable", ]
  stats::setNames(terms$coef, terms$term)
}

#' @export
as.data.frame.pf_result <- function(x, ...) x$table
