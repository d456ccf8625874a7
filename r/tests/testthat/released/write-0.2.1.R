# How 0.2.1.rds was written, by pancfs 0.2.1 (121fe1e), from simulated data.
library(pancfs)
cohort <- pf_simulate(n_tumors = 70, n_genes = 60, n_planted = 8, seed = 0)
result <- pf_validate(pf_signature(cohort, seed = 0), covariates = "age", seed = 0)
saveRDS(result, "0.2.1.rds", compress = "xz")
