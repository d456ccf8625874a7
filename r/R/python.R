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
    kind <- c(InputError = "pancfs_input_error", RUnavailableError = "pancfs_setup_error")[reply$kind]
    fail(reply$error, kind[!is.na(kind)])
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
  if (!reticulate::py_available() && !nzchar(Sys.getenv("RETICULATE_PYTHON"))) {
    if (file.exists(python_in(default_folder()))) {
      reticulate::use_python(python_in(default_folder()), required = FALSE)
    }
    # Left alone, reticulate would download a Python of its own, which has no pancfs.
    switches <- c(RETICULATE_USE_MANAGED_VENV = "no", RETICULATE_MINICONDA_ENABLED = "FALSE")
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

shared_library_advice <- paste(
  "R needs a Python with a shared library: python.org's and conda-forge's have one, Debian's and Ubuntu's",
  "need the package python3-dev, and pyenv's need PYTHON_CONFIGURE_OPTS=--enable-shared."
)

default_folder <- function() file.path(tools::R_user_dir("pancfs", "data"), "python")

python_in <- function(folder) {
  file.path(folder, if (.Platform$OS.type == "windows") "Scripts/python.exe" else "bin/python")
}

#' Install the Python half of pancfs
#'
#' Builds a virtual environment, and installs the Python package in it with TensorFlow and the other
#' dependencies (about 3 GB). Call it once, and again to update. To use an environment of your own instead,
#' set the environment variable `RETICULATE_PYTHON` to its interpreter before the first analysis.
#'
#' @param source The folder of the pancfs repository, a wheel, or the repository's git URL, which may end
#'   in `@tag`.
#' @param python Python 3.11, 3.12 or 3.13, built with a shared library.
#' @param folder Where the environment goes. Only the default is found without `RETICULATE_PYTHON`.
#' @param r_steps Also install rpy2, by which Python runs edgeR, limma, glmnet and survival. It needs a C
#'   compiler. Without it, signatures and their validation still work.
#' @return The path of the environment's interpreter, invisibly.
#' @examples
#' \dontrun{
#' pf_install("~/src/pancfs")
#' }
#' @export
pf_install <- function(source, python = "python3", folder = NULL, r_steps = TRUE) {
  wanted <- requirement(source, if (r_steps) "[r]" else "")
  libraries <- library_path(check_python(python))
  env <- if (.Platform$OS.type == "unix") paste0("LD_LIBRARY_PATH=", shQuote(libraries)) else character()
  folder <- path.expand(folder %||% default_folder())
  run <- function(command, ...) {
    if (system2(command, shQuote(c(...)), env = env) != 0) {
      setup_error("This failed, for the reason above: ", paste(c(command, ...), collapse = " "))
    }
  }
  run(python, "-m", "venv", folder)
  # rpy2 is compiled against one R, so a build cached for another must not be reused.
  run(python_in(folder), "-m", "pip", "install", "--no-cache-dir", wanted)
  message("Installed in ", folder, ".", if (reticulate::py_available()) " Restart R to use it.")
  invisible(python_in(folder))
}

# pip would look a bare name up in its index, where "pancfs" is not this package.
requirement <- function(source, extras) {
  if (file.exists(source)) {
    return(paste0(normalizePath(source), extras))
  }
  url <- sub("^(git@[^:/]+):", "ssh://\\1/", source)
  if (!grepl("^[a-z+]+://", url)) {
    input_error("source must be the pancfs folder, a wheel or a git URL, and there is no '", source, "'.")
  }
  paste0("pancfs", extras, " @ ", if (!grepl("^git[+]|[.](whl|zip|gz)$", url)) "git+", url)
}

# Returns the folder of its libraries.
check_python <- function(python) {
  if (!nzchar(Sys.which(python))) {
    setup_error("There is no '", python, "'. Install Python 3.11, 3.12 or 3.13, and give it as python =.")
  }
  script <- system.file("describe_python.py", package = "pancfs")
  facts <- system2(python, shQuote(script), stdout = TRUE)
  if (!facts[1] %in% c("3.11", "3.12", "3.13")) {
    setup_error(python, " is Python ", facts[1], ". Give 3.11, 3.12 or 3.13 as python =.")
  }
  if (facts[2] != "True") {
    setup_error(python, " has no shared library. ", shared_library_advice)
  }
  facts[3]
}

#' Check the installation
#'
#' Trains a small network, and looks for each R package that an analysis can use.
#'
#' @return A data frame: each `part`, whether it is `required`, whether it is `ok`, and its version or
#'   the fix.
#' @examples
#' \dontrun{
#' pf_doctor()
#' }
#' @export
pf_doctor <- function() python_call("doctor")

#' Show every option of an analysis or a plot
#'
#' Prints the Python documentation, whose options pass through `...` under the same names. `rng` is `seed`
#' in R, `obs` is a cohort's `$samples`, `var` its `$genes`, and the parts of `uns[key]` are the result's.
#'
#' @param name Such as `"tl.signature"`, `"pp.normalize"`, `"pl.volcano"` or `"run"`.
#' @return The text, invisibly.
#' @examples
#' \dontrun{
#' pf_help("tl.validate")
#' }
#' @export
pf_help <- function(name) {
  text <- python_call("help", list(name = name))
  writeLines(text)
  invisible(text)
}
