# The examples of the generated help pages, each under the name of its function. R CMD check runs them.

## pf_read
simulated <- pf_simulate(n_tumors = 60, n_genes = 100, seed = 0)
counts <- as.matrix(simulated)
patients <- with(simulated$samples, data.frame(sample = colnames(counts), tissue, os_days = time, event))
pf_read(counts, Surv(os_days, event) ~ 1, clinical = patients)

## pf_check
pf_check(pf_simulate(n_tumors = 60, n_genes = 100, seed = 0))

## pf_simulate
pf_simulate(n_tumors = 60, n_genes = 100, seed = 1)

## pf_simulate_methylation
pf_simulate_methylation(pf_simulate(n_tumors = 30, n_genes = 100), n_probes = 300)

## pf_signature
cohort <- pf_simulate(n_tumors = 80, n_genes = 100, seed = 0)
fit <- pf_signature(cohort, Surv(time, event) ~ age, n_genes = 5, seed = 0)
coef(fit)

## pf_select
pf_select(pf_simulate(n_tumors = 80, n_genes = 100, seed = 0), seed = 0)

## pf_validate
fit <- pf_signature(pf_simulate(n_tumors = 80, n_genes = 100, seed = 0), n_genes = 5, seed = 0)
summary(pf_validate(fit, baselines = "univariate", n_repeats = 2, seed = 0))

## pf_evaluate
cohort <- pf_simulate(n_tumors = 80, n_genes = 100, seed = 0)
tested <- pf_evaluate(cohort, c(GENE00001 = 0.5, GENE00002 = -0.3), Surv(time, event) ~ age, seed = 0)
pf_get_independence(tested)

## pf_from_formula
pf_from_formula(c(MET = 0.5, AREG = -0.3))

## pf_adapt
fit <- pf_signature(pf_simulate(n_tumors = 80, n_genes = 100, seed = 0), n_genes = 5, seed = 0)
array <- log2(as.matrix(pf_simulate(n_tumors = 40, n_normals = 0, n_genes = 100, seed = 1)) + 1) + 3
predict(pf_adapt(fit, array, assay = "our array"), array[, 1])

## pf_score
fit <- pf_signature(pf_simulate(n_tumors = 80, n_genes = 100, seed = 0), n_genes = 5, seed = 0)
pf_score(pf_simulate(n_tumors = 20, n_genes = 100, seed = 1), fit, years = 2)

## pf_calculator
fit <- pf_signature(pf_simulate(n_tumors = 80, n_genes = 100, seed = 0), n_genes = 5, seed = 0)
pf_calculator(fit, tempfile(fileext = ".html"))

## pf_report
ranked <- pf_select(pf_simulate(n_tumors = 80, n_genes = 100, seed = 0), seed = 0)
pf_report(ranked, tempfile(fileext = ".html"), title = "A simulated cohort")

## pf_run
cohort <- pf_simulate(n_tumors = 80, n_genes = 100, seed = 0)
\donttest{
pf_run(cohort, Surv(time, event) ~ age + stage, out = tempfile(), n_repeats = 2, seed = 0)
}

## pf_run_evaluate
cohort <- pf_simulate(n_tumors = 80, n_genes = 100, seed = 0)
\donttest{
pf_run_evaluate(cohort, c(GENE00001 = 0.5, GENE00002 = -0.3), out = tempfile(), seed = 0)
}

## pf_run_select
cohort <- pf_simulate(n_tumors = 80, n_genes = 100, seed = 0)
\donttest{
pf_run_select(cohort, horizon = 365, out = tempfile(), seed = 0)
}

## pf_cox
cohort <- pf_simulate(n_tumors = 80, n_genes = 100, seed = 0)
\donttest{
pf_cox(cohort, Surv(time, event) ~ GENE00001 + age)
}

## pf_km_scan
pf_km_scan(pf_simulate(n_tumors = 80, n_genes = 100, seed = 0), genes = "GENE00001", n_random = 20)

## pf_cohort_check
pf_cohort_check(pf_simulate(n_tumors = 80, n_genes = 100, seed = 0))

## pf_label_survival
pf_label_survival(pf_simulate(n_tumors = 80, n_genes = 100, seed = 0), horizon = 365)

## pf_table_one
pf_table_one(pf_simulate(n_tumors = 80, n_genes = 100, seed = 0), groupby = "stage", columns = "age")

## pf_deg
\donttest{
pf_deg(pf_simulate(n_tumors = 30, n_normals = 6, n_genes = 200, seed = 0))
}

## pf_reference_genes
pf_reference_genes(pf_simulate(n_tumors = 80, n_genes = 300, seed = 0))

## pf_normalize
as.matrix(pf_normalize(pf_simulate(n_tumors = 20, n_genes = 100, seed = 0)))[1:3, 1:3]

## pf_combine
first <- pf_simulate(n_tumors = 40, n_genes = 100, seed = 1)
pf_combine(list(first = first, second = pf_simulate(n_tumors = 40, n_genes = 100, seed = 2)))
