# A call's arguments, checked and in the form that Python expects.

# The arguments that the caller gave to the function `owner`. `...` names the further ones that it takes.
given <- function(frame, owner, ...) {
  arguments <- as.list(frame)
  known <- setdiff(names(arguments), "...")
  further <- eval(quote(list(...)), frame)
  check_names(if ("seed" %in% known) without(further, "rng") else further, c(known, ...), owner)
  for (name in known) {
    if (is.symbol(arguments[[name]])) input_error(owner, "() needs the argument ", name, ".")
  }
  supplied <- Filter(function(name) !eval(call("missing", as.name(name)), frame), known)
  options <- with_formulas(c(arguments[supplied], further), known, owner)
  if ("seed" %in% known) {
    options$rng <- options[["seed"]] %||% options[["rng"]] %||% sample.int(.Machine$integer.max, 1)
  }
  without(options, "seed")
}

check_names <- function(options, known, owner) {
  keywords(lapply(options, is.null)) # refuses those without a name
  for (name in setdiff(names(options), known)) {
    python_call("refuse_option", list(name = name, known = I(known), owner = paste0(owner, "()")))
  }
}

without <- function(options, unwanted) {
  options[unwanted] <- NULL
  options
}

compact <- function(options) Filter(Negate(is.null), options)

# The options that hold data or positions, in the form that Python expects.
prepared <- function(options, cohort = NULL) {
  as_sets <- function(x) if (is_plain_list(x) && !is.null(names(x))) lapply(x, I) else I(x)
  steps <- list(
    external = named_cohorts,
    pool = named_cohorts,
    cohorts = named_cohorts,
    methylation = as_cohort,
    baselines = I,
    horizons = I,
    columns = function(x) if (is.character(x)) I(x) else x,
    measurable_in = function(x) {
      sources <- if (is_plain_list(x)) x else list(x)
      lapply(sources, function(source) if (is.character(source)) I(source) else measured(source))
    },
    gene_lists = gene_lists,
    gene_sets = as_sets,
    programs = as_sets,
    prior = function(x) if (is_plain_list(x)) lapply(x, prior_source) else prior_source(x),
    signature = function(x) {
      as_signature(if (is.numeric(x)) pf_from_formula(x, standardized = isTRUE(options$standardized)) else x)
    },
    out = path.expand,
    path = path.expand,
    cv = function(x) if (is.list(x)) lapply(x, positions, colnames(cohort)) else x
  )
  for (name in intersect(names(steps), names(compact(options)))) {
    options[[name]] <- steps[[name]](options[[name]])
  }
  options
}

by_gene <- function(x) {
  if (!is.numeric(x) || is.null(names(x)) || !all(nzchar(names(x)))) {
    input_error("Give a number for each gene, named by it, as in c(MET = 0.5, AREG = -0.3).")
  }
  encoded(list(type = "named", values = encode_column(as.double(x)), names = encode_column(names(x))))
}

gene_lists <- function(lists) {
  if (!is_plain_list(lists) || sum(nzchar(unique(names(lists)))) != length(lists)) {
    input_error("Give gene_lists as a list with a name for each, as in list(ours = c(\"MET\", \"AREG\")).")
  }
  keywords(lapply(lists, function(x) {
    if (inherits(x, "pf_result")) as_signature(x) else if (is.numeric(x)) by_gene(x) else I(x)
  }))
}

prior_source <- function(x) {
  if (is.numeric(x) && is.null(dim(x))) {
    by_gene(x)
  } else if (inherits(x, c("SummarizedExperiment", "DGEList"))) {
    as_cohort(x)
  } else {
    x
  }
}

as_signature <- function(x) {
  if (is.character(x)) path.expand(x) else encoded(list(type = "signature", json = signature_in(x)$json))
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
