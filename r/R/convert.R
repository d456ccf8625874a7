# R values to and from the plain form that crosses to Python. pancfs/r/values.py is the other half.

encode <- function(x) {
  if (is.null(x)) {
    NULL
  } else if (inherits(x, c("pf_cohort", "pf_result"))) {
    x <- cohort_in(x)
    list(
      type = "cohort", state = x$state, samples = encode(x$samples), genes = encode(x$genes),
      matrices = as.list(unname(x$matrices)), names = as.list(names(x$matrices))
    )
  } else if (inherits(x, "pf_encoded")) {
    unclass(x)
  } else if (is.data.frame(x)) {
    encode_frame(x, if (.row_names_info(x) > 0 || ncol(x) == 0) rownames(x))
  } else if (is.matrix(x)) {
    encode_matrix(x)
  } else {
    encode_option(x)
  }
}

# A vector of one is a scalar unless it is wrapped in I(). Whole numbers need no L.
encode_option <- function(x) {
  if (is.list(x)) {
    names <- if (!is.null(names(x))) as.list(enc2utf8(names(x)))
    return(list(type = "list", values = lapply(unname(x), encode), names = names))
  }
  if (!is.atomic(x) || anyNA(x)) {
    input_error("An option is NA, or is not data. Use NULL for an option's default.")
  }
  values <- as.vector(x)
  if (is.character(values)) {
    values <- enc2utf8(values)
  } else if (is.double(values) && all(values == round(values), abs(values) <= .Machine$integer.max)) {
    values <- as.integer(values)
  }
  if (length(values) == 1 && !inherits(x, "AsIs")) values else as.list(values)
}

encoded <- function(node) structure(node, class = "pf_encoded")

# Named options, which are a dict in Python even if there are none.
keywords <- function(options) {
  if (length(options) > 0 && !all(nzchar(names(options) %||% ""))) {
    input_error("Give each option by its name, as in n_genes = 5.")
  }
  node <- encode(options)
  node$names <- as.list(names(options))
  encoded(node)
}

encode_matrix <- function(x) {
  if (!is.numeric(x)) {
    return(encode_frame(as.data.frame(unname(x)), rownames(x), colnames(x)))
  }
  list(
    type = "matrix", bytes = writeBin(as.double(x), raw()),
    rows = encode_column(rownames(x)), columns = encode_column(colnames(x))
  )
}

# List and matrix columns, such as those of some colData, have no place in a table and stay behind.
encode_frame <- function(x, rows, titles = names(x)) {
  plain <- vapply(x, function(column) is.atomic(column) && NCOL(column) == 1, logical(1))
  list(
    type = "frame", columns = lapply(unname(as.list(x)[plain]), encode_column),
    names = as.list(enc2utf8(as.character(titles[plain]))), rows = if (!is.null(rows)) encode_column(rows)
  )
}

encode_column <- function(x) {
  if (inherits(x, "difftime")) {
    x <- as.double(x, units = "days")
  }
  if (is.numeric(x) || is.logical(x)) {
    return(list(type = "numbers", mode = typeof(x), bytes = writeBin(as.double(x), raw())))
  }
  mode <- if (is.factor(x)) intersect(class(x), c("ordered", "factor"))[1] else "character"
  levels <- if (is.factor(x)) levels(x) else unique(as.character(x))
  levels <- levels[!is.na(levels)]
  codes <- match(as.character(x), levels, nomatch = 0L) - 1L
  list(type = "text", mode = mode, bytes = writeBin(codes, raw()), levels = as.list(enc2utf8(levels)))
}

# In a result's tables text is character. Only the cohort's own columns are factors.
decode <- function(node, factors = FALSE, lent = list()) {
  if (!is.list(node)) {
    return(node)
  }
  switch(node$type,
    list = stats::setNames(lapply(node$values, decode, lent = lent), unlist(node$names)),
    frame = decode_frame(node, factors),
    cohort = decode_cohort(node, lent),
    numbers = shaped(decode_numbers(node), node),
    text = shaped(decode_text(node, factors), node)
  )
}

# A matrix that Python left as it was comes back as its position in `lent`.
decode_cohort <- function(node, lent) {
  matrices <- lapply(node$matrices, function(it) if (is.raw(it)) it else lent[[it]])
  names(matrices) <- unlist(node$names)
  tables <- lapply(node[c("samples", "genes")], decode, factors = TRUE)
  structure(c(tables, list(matrices = matrices, state = node$state)), class = "pf_cohort")
}

shaped <- function(x, node) {
  dim(x) <- unlist(node$dim)
  names(x) <- decode(node$names)
  x
}

decode_numbers <- function(node) {
  x <- readBin(node$bytes, "double", length(node$bytes) / 8)
  x[is.na(x)] <- NA
  as.vector(x, node$mode)
}

decode_text <- function(node, factors) {
  codes <- readBin(node$bytes, "integer", length(node$bytes) / 4)
  levels <- as.character(unlist(node$levels))
  Encoding(levels) <- "UTF-8"
  x <- c(NA, levels)[codes + 2L]
  if (factors && node$mode != "character") factor(x, levels, ordered = node$mode == "ordered") else x
}

decode_frame <- function(node, factors) {
  frame <- list2DF(lapply(node$columns, decode, factors), nrow = node$length)
  names(frame) <- as.character(unlist(node$names))
  rows <- decode(node$rows)
  if (!anyDuplicated(rows)) {
    rownames(frame) <- rows
  }
  frame
}

`%||%` <- function(x, otherwise) if (is.null(x)) otherwise else x # nolint: object_name_linter.
