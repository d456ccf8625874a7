# One Cox model with Efron ties. `diverges` marks the coefficients that have no finite estimate.
cox_model <- function(x, time, event, stratum) {
  strata <- survival::strata
  y <- survival::Surv(time, event)
  model <- if (any(stratum != stratum[1])) y ~ x + strata(stratum) else y ~ x
  fit <- tryCatch(
    survival::coxph(model, x = TRUE, iter.max = 40),
    error = function(e) if (!grepl("infinite|overflow|NaN", conditionMessage(e))) stop(e)
  )
  untested <- rep(NA_real_, ncol(x) + 1)
  if (is.null(fit)) { # the coefficients grew until they overflowed
    return(list(coef = untested[-1], se = untested[-1], diverges = rep(TRUE, ncol(x)), ph_pvalue = untested))
  }
  beta <- coef(fit)

  # At a true maximum another Newton step is nil. Under separation it stays as long as the first ones.
  score <- colSums(as.matrix(residuals(fit, "score")), na.rm = TRUE)
  step <- abs(drop(fit$var %*% score)) * apply(x, 2, function(values) diff(range(values)))
  settled <- step < 0.1 & abs(beta) * apply(x, 2, sd) < 15 & diag(fit$var) > 0

  # The last row is the global test. With a singular model there is no test.
  ph <- tryCatch(
    survival::cox.zph(fit, terms = FALSE)$table[, "p"],
    error = function(e) NULL
  )
  if (length(ph) != ncol(x) + 1) ph <- untested
  list(coef = beta, se = sqrt(diag(fit$var)), diverges = !(settled %in% TRUE), ph_pvalue = ph)
}
