# Time one call from R, up to six times. After each, print the clock and the seconds that it took.
# Arguments: the cohort to load as x, code to set up, the call, what to keep (Python only), the cohort's
# size, and the seconds above which a call is not repeated.
arguments <- commandArgs(TRUE)
library(pancfs)
n <- as.integer(arguments[5])
p <- as.integer(arguments[6])
load <- function(name) readRDS(paste0(name, ".rds"))
external <- function() list(other = load("other"))
x <- if (nzchar(arguments[1])) load(arguments[1])
pdf(NULL)
set.seed(0)
invisible(eval(parse(text = arguments[2])))
times <- c()
while (length(times) < 2 || (length(times) < 6 && sum(times[-1]) < 0.3)) {
  start <- Sys.time()
  suppressMessages(suppressWarnings(eval(parse(text = arguments[3]))))
  times <- c(times, as.double(Sys.time() - start, units = "secs"))
  cat("TIME", sprintf("%.3f", as.double(Sys.time())), times[length(times)], "\n")
  flush(stdout())
  if (times[1] > as.double(arguments[7])) break
}
