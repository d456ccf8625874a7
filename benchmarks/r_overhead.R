# The R side of r_overhead.py, which runs it. Arguments: the library, the number of repeats, the methods.
arguments <- commandArgs(TRUE)
library(pancfs, lib.loc = arguments[1])
methods <- arguments[-(1:2)]

simulated <- pf_simulate(n_tumors = 178, n_normals = 0, n_genes = 20000, seed = 0)
counts <- as.matrix(simulated)
outcome <- simulated$samples
fit <- function(method) pf_signature(counts, outcome$time, outcome$event, method = method, seed = 0)

report <- function(name, call) {
  suppressMessages(call())
  times <- replicate(as.integer(arguments[2]), system.time(suppressMessages(call())))
  cat(name, median(times["elapsed", ]), median(times["user.self", ] + times["sys.self", ]), "\n")
}

cat("R ", format(getRversion()), ", reticulate ", format(packageVersion("reticulate")), "\n", sep = "")
for (method in methods) report(method, function() fit(method))
signature <- suppressMessages(fit(methods[1]))
report("predict", function() predict(signature, counts))
