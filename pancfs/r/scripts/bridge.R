# What every call goes through. Each function in this folder takes plain vectors and matrices and
# returns a named list of them. None takes a user's text as code, as a formula or as a column name.

library(methods)
library(utils)
library(stats)

# The value of `expression`, and the text of the warnings that it gave.
with_warnings <- function(expression) {
  seen <- character()
  value <- withCallingHandlers(expression, warning = function(w) {
    seen <<- union(seen, conditionMessage(w))
    tryInvokeRestart("muffleWarning")
  })
  list(value = value, warnings = seen)
}

.answer <- function(name, arguments) {
  tryCatch(
    {
      # Pass the arguments by name: a call that held the data would be slow to record or to print.
      symbols <- sapply(names(arguments), as.name, simplify = FALSE)
      frame <- list2env(arguments, parent = globalenv())
      result <- with_warnings(suppressMessages(do.call(name, symbols, envir = frame)))
      c(as.list(result$value), list(warnings = result$warnings))
    },
    error = function(e) list(error = conditionMessage(e))
  )
}

package_versions <- function(names) {
  version_of <- function(name) {
    if (nzchar(system.file(package = name))) as.character(packageVersion(name)) else NA_character_
  }
  list(version = vapply(names, version_of, ""))
}

load_packages <- function(names) {
  list(loaded = vapply(names, requireNamespace, TRUE, quietly = TRUE))
}
