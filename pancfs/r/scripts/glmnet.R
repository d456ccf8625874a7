# glmnet's path over `count` lambdas, the last being `ratio` times the first. `y` is the event indicator, or
# class codes. Returns `lambda`, `coef` (genes x lambdas x classes) and `intercept` (classes x lambdas).
lasso_path <- function(x, y, family, count, ratio, time = NULL, strata = NULL) {
  genes <- seq_len(ncol(x))
  if (ncol(x) == 1) x <- cbind(x, 0) # glmnet refuses one column, and ignores a constant one
  path <- function(y, ...) glmnet::glmnet(x, y, family = family, nlambda = count, lambda.min.ratio = ratio, ...)
  fit <- if (family == "cox") cox_path(path, time, y, strata) else path(factor(y))
  paths <- if (is.list(fit$beta)) fit$beta else list(fit$beta)
  cells <- unlist(lapply(paths, function(beta) as.matrix(beta)[genes, ]), use.names = FALSE)
  list(
    lambda = fit$lambda,
    coef = array(cells, c(length(genes), length(fit$lambda), length(paths))),
    intercept = matrix(if (is.null(fit$a0)) 0 else fit$a0, length(paths), length(fit$lambda))
  )
}

# Breslow's ties on every version. `time` holds ranks, and `strata` counts from 0.
cox_path <- function(path, time, event, strata) {
  y <- survival::Surv(time, event)
  if (any(strata > 0)) y <- glmnet::stratifySurv(y, strata)
  if ("cox.ties" %in% names(formals(glmnet::glmnet))) {
    return(path(y, cox.ties = "breslow"))
  }
  # glmnet 4 fits strata in plain R, which is very slow. Its compiled code gives the same likelihood
  # if each stratum comes after the last in time, with a hazard too small to count in the earlier risk sets.
  gap <- min(25, 320 / max(strata)) # more in all would overflow
  if (gap < 15 || all(strata == 0)) {
    return(path(y))
  }
  path(survival::Surv(time + strata * max(time), event), offset = -gap * strata)
}
