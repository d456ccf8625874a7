# Where Python comes from.

shared_library_advice <- paste(
  "R needs a Python with a shared library: python.org's and conda-forge's have one, Debian's and Ubuntu's",
  "need the package python3-dev, and pyenv's need PYTHON_CONFIGURE_OPTS=--enable-shared."
)

default_folder <- function() file.path(tools::R_user_dir("pancfs", "data"), "python")

python_in <- function(folder) {
  file.path(folder, if (.Platform$OS.type == "windows") "Scripts/python.exe" else "bin/python")
}

# What pf_install() asked reticulate for. A package index may not have pancfs, so this names its source.
requirement_file <- function() file.path(tools::R_user_dir("pancfs", "config"), "requirement.txt")

has_py_require <- function() "py_require" %in% getNamespaceExports("reticulate")

python_range <- function() sprintf(">=%s,<=%s.99", python_versions[1], rev(python_versions)[1])

# Whether there was one to declare. reticulate acts on it only if the user has chosen no Python.
declare_requirement <- function() {
  if (!has_py_require() || !file.exists(requirement_file())) {
    return(FALSE)
  }
  py_require <- getExportedValue("reticulate", "py_require")
  py_require(readLines(requirement_file(), encoding = "UTF-8"), python_version = python_range())
  TRUE
}

# Tell reticulate what pf_install() made. Returns the environment variables to hold while Python starts.
offer_python <- function() {
  if (declare_requirement()) {
    return(c(RETICULATE_CHECK_REQUIRED_PACKAGES = "false")) # it would report "pancfs @ source" as missing
  }
  chosen <- nzchar(Sys.getenv(c("RETICULATE_PYTHON", "RETICULATE_PYTHON_ENV", "VIRTUAL_ENV")))
  if (!any(chosen) && file.exists(python_in(default_folder()))) {
    reticulate::use_python(python_in(default_folder()), required = FALSE)
  }
  # Left alone, reticulate would download a Python of its own, which has no pancfs.
  c(RETICULATE_USE_MANAGED_VENV = "no", RETICULATE_MINICONDA_ENABLED = "FALSE")
}

.onLoad <- function(libname, pkgname) {
  if (!reticulate::py_available()) declare_requirement() # another package may start Python first
}

#' Install the Python half of pancfs
#'
#' Installs the Python package and its dependencies (about 3 GB). Call it once, and again to update.
#'
#' With reticulate 1.41 or later you need no Python: reticulate fetches one, and each later session declares
#' `source` with `reticulate::py_require()`, so a folder or wheel must stay where it is. With an older
#' reticulate, or given `python` or `folder`, it builds a virtual environment.
#'
#' A Python that you have chosen always comes first: one named by `RETICULATE_PYTHON`, an activated virtual
#' environment, or one given to `reticulate::use_python()`.
#'
#' @param source The folder of the pancfs repository, a wheel, or the repository's git URL, which may end
#'   in `@tag`.
#' @param python The Python from which to build a virtual environment. It needs a shared library.
#' @param folder Where that environment goes. Only the default is found without `RETICULATE_PYTHON`.
#' @param r_steps Also install rpy2, by which Python runs edgeR, limma, glmnet and survival. It needs a C
#'   compiler. Without it, signatures and their validation still work.
#' @return The path of the environment's interpreter, invisibly.
#' @examples
#' \dontrun{
#' pf_install("~/src/pancfs")
#' }
#' @export
pf_install <- function(source, python = NULL, folder = NULL, r_steps = TRUE) {
  wanted <- requirement(source, if (r_steps) "[r]" else "")
  managed <- has_py_require() && is.null(python) && is.null(folder)
  installed <- if (managed) install_managed(wanted) else install_venv(wanted, python %||% "python3", folder)
  message("Installed for ", installed, ".", if (reticulate::py_available()) " Restart R to use it.")
  invisible(installed)
}

# In a process of its own, since this session may have another Python.
install_managed <- function(wanted) {
  script <- system.file("install_managed.R", package = "pancfs")
  answer <- tempfile()
  arguments <- c(script, wanted, python_range(), answer, .libPaths())
  if (system2(file.path(R.home("bin"), "Rscript"), shQuote(arguments)) != 0) {
    setup_error("reticulate could not install ", wanted, ", for the reason above.")
  }
  dir.create(dirname(requirement_file()), showWarnings = FALSE, recursive = TRUE)
  writeLines(enc2utf8(wanted), requirement_file(), useBytes = TRUE)
  readLines(answer)
}

install_venv <- function(wanted, python, folder) {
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
  if (folder == path.expand(default_folder())) unlink(requirement_file())
  python_in(folder)
}

# pip would look a bare name up in its index, where "pancfs" is not this package.
requirement <- function(source, extras) {
  if (file.exists(source)) {
    path <- utils::URLencode(sub("^/?", "/", normalizePath(source, "/")), repeated = TRUE)
    return(paste0("pancfs", extras, " @ file://", gsub("#", "%23", path, fixed = TRUE)))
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
    setup_error("There is no '", python, "'. Give one of these versions: ", toString(python_versions))
  }
  script <- system.file("describe_python.py", package = "pancfs")
  facts <- system2(python, shQuote(script), stdout = TRUE)
  if (!facts[1] %in% python_versions) {
    setup_error(python, " is Python ", facts[1], ". Give one of these versions: ", toString(python_versions))
  }
  if (facts[2] != "True") {
    setup_error(python, " has no shared library. ", shared_library_advice)
  }
  facts[3]
}
