# Starting Python, and the one path by which it is called.

session <- new.env(parent = emptyenv())

# Call `name`, a function of pancfs/r/calls.py (without its r_) or of pancfs itself.
python_call <- function(name, arguments = list()) {
  arguments <- encode(keywords(arguments))
  reply <- python()$call(name, arguments)
  for (line in reply$messages) {
    message(condition(paste0(line, "\n"), c("pancfs_message", "message")))
  }
  for (line in reply$warnings) {
    warning(condition(line, c("pancfs_warning", "warning")))
  }
  if (!is.null(reply$error)) {
    classes <- c(InputError = "pancfs_input_error", RUnavailableError = "pancfs_setup_error")
    fail(reply$error, classes[names(classes) %in% reply$kinds])
  }
  decode(reply$value, lent = unlist(arguments$values[arguments$names == "adata"], FALSE)$matrices)
}

condition <- function(text, class) {
  Encoding(text) <- "UTF-8"
  structure(list(message = text, call = NULL), class = c(unname(class), "condition"))
}

fail <- function(text, class) stop(condition(text, c(class, "pancfs_error", "error")))

input_error <- function(...) fail(paste0(...), "pancfs_input_error")

setup_error <- function(...) fail(paste0(...), "pancfs_setup_error")

python <- function() {
  if (is.null(session$module)) {
    session$module <- tryCatch(start_python(), error = function(error) {
      used <- if (reticulate::py_available()) reticulate::py_config()$python else "Python"
      setup_error(
        "Could not load pancfs in ", used, ": ", trimws(conditionMessage(error)), "\n",
        "Run pf_install(\"<the pancfs folder or git URL>\"), or set RETICULATE_PYTHON to a Python that has ",
        "pancfs. Then restart R. ", shared_library_advice
      )
    })
  }
  session$module
}

start_python <- function() {
  if (!reticulate::py_available()) {
    switches <- offer_python()
    switches <- switches[!nzchar(Sys.getenv(names(switches)))]
    on.exit(Sys.unsetenv(names(switches)))
    for (name in names(switches)) do.call(Sys.setenv, as.list(switches[name]))
  }
  module <- reticulate::import("pancfs.r.calls")
  # For Python's child processes: its workers, and the R that runs edgeR with this session's packages.
  reticulate::import("os", convert = FALSE)$environ$update(list(
    LD_LIBRARY_PATH = library_path(reticulate::import("sysconfig")$get_config_var("LIBDIR")),
    R_LIBS = paste(.libPaths(), collapse = .Platform$path.sep)
  ))
  reg.finalizer(session, function(session) if (reticulate::py_available()) module$finish(), onexit = TRUE)
  module
}

# R puts the system's libraries first, so a Python built elsewhere would load the system's libpython.
library_path <- function(python_libraries) {
  paste(setdiff(c(python_libraries, Sys.getenv("LD_LIBRARY_PATH")), ""), collapse = ":")
}

#' Check the installation
#'
#' `pf_available()` says whether R can load the Python half of pancfs. `pf_doctor()` also trains a small
#' network, and looks for each R package that an analysis can use.
#'
#' @return `pf_available()` gives `TRUE` or `FALSE`. `pf_doctor()` gives a data frame: each `part`, whether it
#'   is `required`, whether it is `ok`, and its version or the fix.
#' @examples
#' pf_available()
#' \donttest{
#' if (pf_available()) pf_doctor()
#' }
#' @export
pf_doctor <- function() python_call("doctor")

#' @rdname pf_doctor
#' @export
pf_available <- function() tryCatch(!is.null(python()), pancfs_setup_error = function(error) FALSE)

#' Show the Python documentation of a function
#'
#' Each R function also has a help page of its own, such as [pf_validate()].
#'
#' @param name Such as `"tl.signature"`, `"pp.normalize"`, `"pl.volcano"` or `"run"`.
#' @return The text, invisibly.
#' @examplesIf pf_available()
#' pf_help("pp.normalize")
#' @export
pf_help <- function(name) {
  text <- python_call("help", list(name = name))
  writeLines(text)
  invisible(text)
}
