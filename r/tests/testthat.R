library(testthat)
library(pancfs)

test_check("pancfs", stop_on_warning = TRUE)
