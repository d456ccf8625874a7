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
#'   ratios of [pf_cox()]. `summary()` gives all of the result's tables. `pf_get()` gives an earlier result.
#' @examples
#' \dontrun{
#' checked <- pf_simulate() |> pf_signature() |> pf_validate()
#' summary(checked)
#' coef(checked)
#' pf_get(checked, "ranking")
#' }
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
  cat("pancfs validation. Apparent figures come from the training patients, and are too good.\n")
  figures <- x$table[x$table$metric == x$table$metric[1], ]
  if (!any(nzchar(figures$note), na.rm = TRUE)) figures$note <- NULL
  rows <- order(figures$cohort != "held-out", figures$cohort == "apparent")
  print(figures[rows, ], digits = 3, row.names = FALSE)
  cat("summary() shows every metric, and the differences between the methods.\n")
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
    signature = object[["signature"]]$text, rows = n, whole = if (inherits(object, "pf_validate")) first,
    class = "summary.pf_result"
  )
}

#' @export
print.summary.pf_result <- function(x, ...) {
  writeLines(as.character(attr(x, "signature")))
  for (name in names(x)) {
    cat("\n$", name, "\n", sep = "")
    print_table(x[[name]], if (name %in% attr(x, "whole")) nrow(x[[name]]) else attr(x, "rows"))
  }
  invisible(x)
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
