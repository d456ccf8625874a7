cohort_in <- function(x) {
  if (inherits(x, "pf_cohort")) {
    return(x)
  }
  x$cohort %||% input_error("This signature came from a file, so it has no cohort. Give the data too.")
}

# A cohort as it is, unless there is something new to read.
as_cohort <- function(x, reading = list()) {
  reading <- compact(reading)
  if (inherits(x, c("pf_cohort", "pf_result")) && is_own_follow_up(reading[["time"]])) {
    reading$time <- NULL
  }
  if (inherits(x, c("pf_cohort", "pf_result")) && length(reading) == 0) {
    return(cohort_in(x))
  }
  do.call(pf_read, c(list(x), reading), quote = TRUE)
}

#' Cohorts
#'
#' A cohort is a plain list. `$samples` and `$genes` are data frames, whose columns may be edited and added
#' to. `$matrices` and `$state` hold the values and the results so far, as bytes.
#'
#' @param x A cohort.
#' @param i,j The genes and the samples to keep.
#' @param layer Such as `"counts"` after [pf_normalize()], or `"wavelet"`.
#' @param ... Not used.
#' @return `as.matrix()` gives the values, with genes in rows. `[` gives a smaller cohort.
#' @examplesIf pf_available()
#' cohort <- pf_simulate(n_tumors = 20, n_genes = 100, seed = 0)
#' as.matrix(cohort[1:5, cohort$samples$tissue == "normal"])
#' @name pf_cohort
NULL

#' @rdname pf_cohort
#' @export
as.matrix.pf_cohort <- function(x, layer = NULL, ...) {
  values <- readBin(python_call("values", list(adata = x, layer = layer)), "double", prod(dim(x)), size = 4)
  if (anyNA(values)) values[is.na(values)] <- NA
  attributes(values) <- list(dim = dim(x), dimnames = dimnames(x))
  values
}

#' @rdname pf_cohort
#' @export
`[.pf_cohort` <- function(x, i, j) {
  if (nargs() != 3) {
    return(unclass(x)[i])
  }
  keep <- function(table, which) {
    rows <- stats::setNames(seq_len(nrow(table)), rownames(table))[which]
    if (anyNA(rows) || anyDuplicated(rows)) {
      input_error("Some of the genes or samples asked for are NA, repeated or not in the cohort.")
    }
    table[rows, , drop = FALSE]
  }
  if (!missing(i)) x$genes <- keep(x$genes, i)
  if (!missing(j)) x$samples <- keep(x$samples, j)
  x
}

#' @export
dim.pf_cohort <- function(x) c(nrow(x$genes), nrow(x$samples))

#' @export
dimnames.pf_cohort <- function(x) list(rownames(x$genes), rownames(x$samples))

#' @export
print.pf_cohort <- function(x, ...) {
  cat("A pancfs cohort of", nrow(x), "features and", ncol(x), "samples\n")
  for (part in c("samples", "genes")) cat("$", part, ": ", toString(names(x[[part]]), 100), "\n", sep = "")
  invisible(x)
}

#' @export
summary.pf_cohort <- function(object, ...) summary(object$samples, ...)
