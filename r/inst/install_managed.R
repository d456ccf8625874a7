# Have reticulate build its environment for a requirement and a range of Python versions, and write the
# interpreter's path to a file. The further arguments are the R libraries.
arguments <- commandArgs(TRUE)
.libPaths(arguments[-(1:3)])
Sys.setenv(RETICULATE_PYTHON = "managed", RETICULATE_CHECK_REQUIRED_PACKAGES = "false")
reticulate::py_require(arguments[1], python_version = arguments[2])
invisible(reticulate::import("pancfs"))
writeLines(reticulate::py_config()$python, arguments[3])
