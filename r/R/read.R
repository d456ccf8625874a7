# What users bring, as a cohort. The checks and the join are those of Python's pf.read.

#' Read a cohort
#'
#' Checks the measurements, recognises their units, and joins the follow-up and clinical data to them by
#' sample ID. Every analysis calls this on its `x`, so it is needed only to read once for many analyses, or
#' to make an external cohort.
#'
#' @param x Genes in rows and samples in columns: a matrix, a data frame, a `DGEList`, a
#'   `SummarizedExperiment` or the path of a file. Or a cohort, or an earlier result, which carries its cohort
#'   and everything found so far.
#' @param time,event The follow-up: two column names of the clinical data; or two vectors; or, as `time`
#'   alone, a `Surv` object or the name of a column that holds one. Vectors with names are joined by name,
#'   and those without must be in the order of the columns of `x`. By default, the columns of overall
#'   survival.
#' @param clinical A data frame or file with a row for each sample or patient, and IDs in its row names or in
#'   a column. By default, the container's `colData` or `$samples`.
#' @param time_unit `"days"`, `"weeks"`, `"months"` or `"years"`. A column needs it unless its name
#'   tells. Vectors and `Surv` objects are taken as days if some time is over 365, and else need it too.
#' @param endpoint Such as `"OS"` or `"PFS"`. It chooses the columns, or names the endpoint of those given.
#' @param tissue The column that tells tumours from other samples; `"column=label"` to say which label is the
#'   tumour; or `"all"` if every sample is one.
#' @param id The clinical column of the IDs.
#' @param event_value The value, or values, of the event that mean that it happened.
#' @param patient The clinical column that says which samples are one patient.
#' @param sheet The workbook's sheet to read.
#' @param gene_map A data frame or file of IDs and their gene symbols, such as a GEO platform table.
#' @param are_genes In a table that mixes genes and clinical data: the doubtful columns that are genes,
#'   or "none".
#' @param units `"counts"`, `"linear"`, `"log"`, `"zscore"` or `"beta"`. By default the values decide.
#' @param assay Which assay of a `SummarizedExperiment`. By default `"counts"`, or else the first.
#' @param samples_in `"rows"` or `"columns"`, if the IDs do not show it.
#' @return A `pf_cohort`: see [pf_cohort].
#' @examples
#' \dontrun{
#' pf_read("expression.tsv.gz", clinical = "clinical.tsv")
#' pf_read(counts, survival::Surv(months, died), time_unit = "months")
#' }
#' @export
pf_read <- function(x, time = NULL, event = NULL, clinical = NULL, time_unit = NULL, units = NULL,
                    assay = NULL, samples_in = NULL, endpoint = NULL, tissue = NULL, id = NULL,
                    event_value = NULL, patient = NULL, sheet = NULL, gene_map = NULL,
                    are_genes = NULL) {
  data <- unpack(x, assay)
  if (identical(samples_in, "rows") && is.null(data$samples)) {
    data$ids <- rownames(x)
  }
  options <- list(
    time_unit = time_unit, units = units %||% data$units, samples_in = samples_in, endpoint = endpoint,
    tissue = tissue, id = id, event_value = event_value, patient = patient, sheet = sheet,
    are_genes = are_genes,
    gene_map = if (is.character(gene_map)) path.expand(gene_map) else gene_map
  )
  read_parts(c(data, follow_up(data, time, event, clinical, options)))
}

#' @rdname pf_read
#' @param ... For `pf_check()`, the arguments of `pf_read()`.
#' @return `pf_check()` gives a data frame of what was understood, and of the cohort check's findings.
#' @export
pf_check <- function(x, ...) python_call("check", list(expression = suppressMessages(pf_read(x, ...))))

read_parts <- function(parts) {
  annotation <- function(frame, rows) if (!is.null(frame)) encoded(encode_frame(frame, rows))
  python_call("read", list(
    expression = parts$values, clinical = parts$clinical, options = keywords(parts$options),
    samples = annotation(parts$samples, parts$ids), genes = annotation(parts$genes, rownames(parts$values))
  ))
}

# The `values`, the samples' `ids` and, from a container, its tables of `samples` and `genes`.
unpack <- function(x, assay = NULL) {
  if (inherits(x, c("pf_cohort", "pf_result"))) {
    list(values = x, ids = rownames(cohort_in(x)$samples))
  } else if (inherits(x, "SummarizedExperiment")) {
    assay <- assay %||% match("counts", SummarizedExperiment::assayNames(x), nomatch = 1)
    tables <- list(SummarizedExperiment::colData(x), SummarizedExperiment::rowData(x))
    container(SummarizedExperiment::assay(x, assay), tables[[1]], tables[[2]])
  } else if (inherits(x, "DGEList")) {
    c(container(x$counts, x$samples, x$genes), units = "counts")
  } else if (is.data.frame(x)) {
    if (is.integer(attr(x, "row.names")) && !is.numeric(x[[1]])) {
      rownames(x) <- NULL # left by subsetting: the genes are in the first column
    }
    list(values = x, ids = names(x)[vapply(x, is.numeric, logical(1))])
  } else if (is.character(x) && length(x) == 1) {
    list(values = path.expand(x))
  } else {
    x <- named_matrix(x)
    list(values = x, ids = colnames(x))
  }
}

container <- function(values, samples, genes) {
  values <- named_matrix(values)
  plain <- function(table, n) list2DF(Filter(is.atomic, as.list(table)), nrow = n)
  list(
    values = values, ids = colnames(values),
    samples = plain(samples, ncol(values)), genes = plain(genes, nrow(values))
  )
}

named_matrix <- function(x) {
  if (length(dim(x)) != 2) {
    input_error("x must be a matrix, data frame, DGEList, SummarizedExperiment or file.")
  }
  x <- as.matrix(x)
  if (is.null(rownames(x))) {
    input_error("x has no row names. Put the genes in rows, and their names in rownames(x).")
  }
  colnames(x) <- colnames(x) %||% paste0("sample_", seq_len(ncol(x)))
  x
}

# The `clinical` table and the `options` that tell pf.read where the follow-up is.
follow_up <- function(data, time, event, clinical, options) {
  table <- clinical_table(data, clinical)
  if (is_name(time) && is.data.frame(table) && inherits(table[[time]], "Surv")) {
    event <- paste0(time, "_event") # the column's name may tell the endpoint and the unit
    table[c(time, event)] <- surv_parts(table[[time]])
    options$times_from_r <- TRUE
  }
  if (is_name(time %||% "") && is_name(event %||% "")) {
    return(list(clinical = table, options = c(options, list(time = time, event = event))))
  }
  if (!is.null(clinical)) {
    input_error("With clinical =, time and event must name its columns, as in time = \"os_days\".")
  }
  if (inherits(time, "difftime")) options$time_unit <- "days"
  options$times_from_r <- TRUE
  list(clinical = outcome_table(time, event, data$ids), options = c(options, time = "time", event = "event"))
}

clinical_table <- function(data, clinical) {
  if (is.character(clinical) && length(clinical) == 1) {
    path.expand(clinical)
  } else if (!is.null(clinical)) {
    as.data.frame(clinical, optional = TRUE)
  } else if (length(data$samples) > 0) {
    table <- data$samples
    table$sample <- data$ids
    table
  }
}

is_name <- function(x) is.character(x) && length(x) == 1

# Surv keeps its vectors' names in an attribute.
surv_parts <- function(surv) {
  if (attr(surv, "type") != "right") {
    input_error("Only right-censored follow-up can be used: Surv(time, event), with event as 0 or 1.")
  }
  given <- attr(surv, "inputAttributes")
  values <- unclass(surv)
  list(
    time = stats::setNames(values[, 1], rownames(values) %||% given$time$names),
    event = stats::setNames(values[, 2], rownames(values) %||% given$event$names)
  )
}

outcome_table <- function(time, event, ids) {
  if (inherits(time, "Surv")) {
    if (!is.null(event)) {
      input_error("A Surv object holds the events, so leave event out, and give other options by name.")
    }
    return(do.call(outcome_table, c(surv_parts(time), list(ids))))
  }
  if (!is.atomic(time) || !is.atomic(event) || length(time) != length(event)) {
    input_error("time and event must be vectors of one length, or column names. Give a table as clinical =.")
  }
  list2DF(list(sample = outcome_ids(time, event, ids), time = time, event = in_order(event, time)))
}

outcome_ids <- function(time, event, ids) {
  named <- names(time) %||% names(event)
  if (is.null(named) && length(time) != length(ids)) {
    input_error(
      "time has ", length(time), " values and no names, but x has ", length(ids), " columns of numbers. ",
      "Name the values by sample, or give one for each column."
    )
  }
  named %||% ids
}

in_order <- function(event, time) {
  if (is.null(names(time)) || is.null(names(event)) || identical(names(time), names(event))) {
    return(event)
  }
  if (anyDuplicated(names(time)) || !setequal(names(time), names(event))) {
    input_error("time and event must name the same samples, each once.")
  }
  event[match(names(time), names(event))]
}
