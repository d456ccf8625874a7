# cv.glmnet at its defaults, on the given folds. `y` is the event indicator, or class codes.
# Returns `coef` (genes x classes) at lambda.min; and for each gene the step at which it first enters
# the path (Inf if never) with its largest coefficient there.
lasso <- function(x, y, family, foldid, time = NULL, strata = NULL) {
  genes <- seq_len(ncol(x))
  if (ncol(x) == 1) x <- cbind(x, 0) # glmnet refuses one column, and ignores a constant one
  if (family == "cox") {
    y <- survival::Surv(time, y)
    if (!is.null(strata)) y <- glmnet::stratifySurv(y, strata)
  } else {
    y <- factor(y)
  }
  cross_validate <- function(...) {
    if (family == "cox" && "cox.ties" %in% names(formals(glmnet::glmnet))) {
      glmnet::cv.glmnet(x, y, family = family, foldid = foldid, cox.ties = "breslow", ...)
    } else {
      glmnet::cv.glmnet(x, y, family = family, foldid = foldid, ...)
    }
  }
  # Most of a Cox path's time goes on its overfitted end. So try the first 50 of the default 100 lambdas,
  # and take the whole path unless the best of those is followed by at least 15 worse ones.
  short <- family == "cox" && nrow(x) < ncol(x)
  if (short) cv <- cross_validate(nlambda = 50, lambda.min.ratio = 0.01^(49 / 99))
  if (!short || match(cv$lambda.min, cv$glmnet.fit$lambda) > 35) cv <- cross_validate()
  fit <- cv$glmnet.fit
  paths <- if (is.list(fit$beta)) fit$beta else list(fit$beta)
  best <- match(cv$lambda.min, fit$lambda)

  cells <- do.call(rbind, lapply(paths, function(path) as.data.frame(Matrix::summary(path))))
  cells <- cells[cells$x != 0, ]
  cells <- cells[order(cells$j, -abs(cells$x)), ]
  first <- cells[match(genes, cells$i), ]
  list(
    coef = do.call(cbind, lapply(paths, function(path) path[genes, best])),
    entry = ifelse(is.na(first$j), Inf, as.numeric(first$j)),
    entry_coef = ifelse(is.na(first$x), 0, first$x),
    lambda = cv$lambda.min
  )
}
