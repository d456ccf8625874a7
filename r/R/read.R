# What users bring, as a cohort. The checks and the join are those of Python's pf.read.

read_options <- function() setdiff(names(formals(pf_read)), c("x", "...", "genes"))

read_cohort <- function(name, options) {
  x <- options[["x"]]
  data <- unpack(x, options[["assay"]])
  if (identical(options[["samples_in"]], "rows") && is.null(data$samples)) {
    data$ids <- rownames(x)
  }
  rest <- without(options, c("x", "assay", "time", "event", "clinical"))
  rest$units <- rest[["units"]] %||% data$units
  if (!is.null(rest[["genes"]])) rest$genes <- I(rest[["genes"]])
  if (is.character(rest[["gene_map"]])) rest$gene_map <- path.expand(rest$gene_map)
  outcome <- list(time = options[["time"]], event = options[["event"]], clinical = options[["clinical"]])
  if (inherits(outcome$time, "formula")) {
    outcome <- formula_outcome(outcome, data)
  }
  read_parts(c(data, follow_up(data, outcome$time, outcome$event, outcome$clinical, rest)))
}

check_cohort <- function(name, options) {
  cohort <- suppressMessages(as_cohort(options$x, without(options, "x")))
  findings <- python_call(name, list(expression = cohort))
  structure(findings, class = c("pf_check", "data.frame"))
}

#' @export
print.pf_check <- function(x, ...) {
  if (!all(c("topic", "level", "finding") %in% names(x))) {
    return(NextMethod())
  }
  writeLines(formatDL(paste(format(x$level), x$topic), x$finding, indent = 26, width = getOption("width")))
  invisible(x)
}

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
