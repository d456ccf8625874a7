# Surv(time, event) ~ age + stage. The left side goes to pf_read(), and the right side becomes options.

with_formulas <- function(options, known, owner) {
  if (inherits(options[["x"]], "formula")) {
    input_error("Give the data first and the formula second: ", owner, "(x, Surv(time, event) ~ age).")
  }
  for (name in intersect(c("covariates", "adjust_for", "subgroups"), names(options))) {
    if (inherits(options[[name]], "formula")) options[[name]] <- column_names(terms_of(options[[name]]))
  }
  if (!inherits(options[["time"]], "formula")) {
    return(options)
  }
  formula <- options[["time"]]
  terms <- terms_of(formula)
  stratified <- vapply(terms, is_call_to, logical(1), "strata")
  sides <- list(
    covariates = column_names(terms[!stratified]),
    strata = column_names(unlist(lapply(terms[stratified], function(term) as.list(term)[-1])))
  )
  for (name in names(sides)[lengths(sides) > 0]) {
    if (!name %in% known) {
      input_error(owner, "() takes no ", name, ", so leave them out of the formula. ~ 1 stands for no terms.")
    }
    if (!is.null(options[[name]])) {
      input_error("Give the ", name, " in the formula or as ", name, " =, not both.")
    }
    options[[name]] <- sides[[name]]
  }
  formula[[length(formula)]] <- 1
  options$time <- if (length(formula) == 3) formula
  options
}

# The terms that + joins on the right side.
terms_of <- function(formula) {
  split <- function(side) {
    if (is_call_to(side, "+")) {
      unlist(lapply(as.list(side)[-1], split))
    } else if (!identical(side, 1)) {
      list(side)
    }
  }
  as.list(split(formula[[length(formula)]]))
}

is_call_to <- function(code, name) is.call(code) && sub("^survival::", "", deparse1(code[[1]])) == name

column_names <- function(terms) {
  for (term in terms) {
    if (!is.symbol(term) || identical(term, quote(.))) {
      input_error(
        "A formula's right side takes column names joined by +, not ", deparse1(term),
        ". Add that to the clinical table as a column of its own."
      )
    }
  }
  vapply(terms, as.character, character(1))
}

# The code that gives the time and the event, or NULL if the left side is not a call of Surv.
surv_arguments <- function(formula) {
  if (!is_call_to(formula[[2]], "Surv")) {
    return(NULL)
  }
  usage <- function(time, event) NULL
  parts <- tryCatch(as.list(match.call(usage, formula[[2]]))[-1], error = function(error) NULL)
  if (length(parts) != 2) {
    input_error("Only right-censored follow-up can be used: Surv(time, event).")
  }
  parts
}

# Surv(time, event) names the follow-up that a cohort already has.
is_own_follow_up <- function(time) {
  inherits(time, "formula") && identical(surv_arguments(time), list(time = quote(time), event = quote(event)))
}

# The `time`, `event` and `clinical` that say the same as the formula in `outcome$time`.
formula_outcome <- function(outcome, data) {
  formula <- outcome$time
  if (!is.null(outcome$event)) {
    input_error("The formula holds the event, so give other options by name, as in clinical = patients.")
  }
  parts <- surv_arguments(formula) %||% list(time = formula[[2]])
  table <- formula_table(data, outcome$clinical)
  source <- table %||% data$values
  columns <- if (is.data.frame(source)) names(source)
  in_file <- is.character(source)
  is_column <- vapply(parts, function(code) is.symbol(code) & (in_file | deparse1(code) %in% columns), NA)
  if (all(is_column)) {
    return(c(lapply(parts, as.character), list(clinical = outcome$clinical)))
  }
  if (is.null(outcome$clinical) && !any(all.vars(formula[[2]]) %in% columns)) {
    return(lapply(parts, evaluated, NULL, formula))
  }
  for (part in names(parts)[!is_column]) {
    table[[paste0("formula_", part)]] <- computed_column(parts[[part]], table, formula)
    parts[[part]] <- paste0("formula_", part)
  }
  c(lapply(parts, as.character), list(clinical = table))
}

formula_table <- function(data, clinical) {
  if (inherits(data$values, c("pf_cohort", "pf_result"))) {
    data$samples <- cohort_in(data$values)$samples
  }
  clinical_table(data, clinical)
}

# A vector from outside the table could be in the order of its rows or in that of the samples.
computed_column <- function(code, table, formula) {
  if (!any(all.vars(code) %in% names(table))) {
    input_error(
      "The formula's ", deparse1(code), " must be a column of the clinical table. ",
      "To compute it from columns, give that table as a data frame, with clinical =."
    )
  }
  evaluated(code, table, formula)
}

evaluated <- function(code, table, formula) {
  tryCatch(eval(code, table, environment(formula)), error = function(error) {
    input_error("The formula's ", deparse1(code), " can't be found: ", conditionMessage(error))
  })
}

# In a Cox model's formula, a term may be a gene. With none, a signature's genes are used if x holds one.
formula_genes <- function(options, cohort) {
  terms <- options[["covariates"]]
  genes <- setdiff(intersect(terms, rownames(cohort)), names(cohort$samples))
  options$covariates <- setdiff(terms, genes)
  genes <- c(options[["genes"]], genes)
  has_signature <- inherits(options$x, "pf_result") && !is.null(options$x[["signature"]])
  if (length(genes) > 0 || !has_signature) options$genes <- I(as.character(genes))
  options
}
