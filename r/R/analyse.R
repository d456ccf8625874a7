# The one path of every analysis: read the data, call Python by name, and give the result its class.

analyse <- function(name, x, options, time = NULL, event = NULL, kind = sub("^...", "", name)) {
  for_reading <- names(options) %in% names(formals(pf_read))
  reading <- c(list(time = time, event = event)[c(!is.null(time), !is.null(event))], options[for_reading])
  cohort <- as_cohort(x, reading)
  options <- prepared(if (any(for_reading)) options[!for_reading] else options, cohort)
  value <- python_call("analyse", list(name = name, adata = cohort, options = keywords(options)))
  if (is.null(value$key)) value$cohort else result(value, kind)
}

result <- function(value, kind) structure(value, class = c(paste0("pf_", kind), "pf_result"))

# The options, with a seed drawn from R's generator unless one is given.
seeded <- function(seed, ...) {
  options <- list(...)
  options$rng <- seed %||% options[["rng"]] %||% sample.int(.Machine$integer.max, 1)
  options
}

# The options that hold data or positions, in the form that Python expects.
prepared <- function(options, cohort) {
  as_sets <- function(x) if (is.list(x) && !is.null(names(x))) lapply(x, I) else I(x)
  steps <- list(
    external = named_cohorts,
    pool = named_cohorts,
    baselines = I,
    measurable_in = function(x) {
      lapply(if (is_plain_list(x)) x else list(x), function(it) if (is.character(it)) I(it) else measured(it))
    },
    gene_lists = as_sets,
    gene_sets = as_sets,
    signature = as_signature,
    cv = function(x) if (is.list(x)) lapply(x, positions, colnames(cohort)) else x
  )
  for (name in intersect(names(steps), names(Filter(Negate(is.null), options)))) {
    options[[name]] <- steps[[name]](options[[name]])
  }
  options
}

is_plain_list <- function(x) identical(class(x), "list")

named_cohorts <- function(cohorts) {
  if (!is_plain_list(cohorts) || sum(nzchar(unique(names(cohorts)))) != length(cohorts)) {
    input_error("Give the cohorts as a list with a name for each, as in list(ICGC = other).")
  }
  keywords(lapply(cohorts, as_cohort))
}

positions <- function(fold, samples) {
  if (length(fold) != 2 || !all(unlist(fold) %in% samples, vapply(fold, is.character, logical(1)))) {
    input_error("Each fold of cv must be list(train, test), with two vectors of the cohort's sample names.")
  }
  lapply(unname(fold), function(part) I(match(part, samples) - 1L))
}

# Samples whose follow-up does not matter. Labels stay, since they tell tumours from normals.
measured <- function(x, genes = NULL, assay = NULL, ...) {
  if (inherits(x, c("pf_cohort", "pf_result"))) {
    return(cohort_in(x))
  }
  if (is.numeric(x) && is.null(dim(x))) {
    x <- cbind(new_patient = x)
  }
  data <- unpack(x, assay)
  if (!is.null(data$samples)) {
    data$samples <- data$samples[vapply(data$samples, function(it) is.character(it) || is.factor(it), NA)]
  }
  options <- utils::modifyList(list(genes = if (length(genes) > 0) I(genes), units = data$units), list(...))
  read_parts(c(data, list(options = options)))
}

signature_in <- function(x) {
  x[["signature"]] %||% input_error("This result holds no signature. Fit one with pf_signature().")
}

as_signature <- function(x) {
  if (is.character(x)) path.expand(x) else encoded(list(type = "signature", json = signature_in(x)$json))
}
