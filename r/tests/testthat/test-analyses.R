needs_python()

test_that("every Python analysis has an R function", {
  pancfs <- reticulate::import("pancfs")
  analyses <- unlist(c(pancfs$pp$`__all__`, pancfs$tl$`__all__`, pancfs$datasets$`__all__`))
  expect_gt(length(analyses), 15)
  expect_equal(setdiff(paste0("pf_", analyses), getNamespaceExports("pancfs")), character())
  expect_output(pf_help("tl.validate"), "baselines")
})

test_that("a signature finds planted genes, and predicts by its formula", {
  expect_true(names(coef(fit))[1] %in% planted)
  new <- as.matrix(other)
  logged <- log2(edgeR::cpm(new) + 1)
  risk <- quiet(predict(fit, new))
  expect_equal(risk, colSums(logged[names(coef(fit)), ] * coef(fit)), tolerance = 1e-5)
  expect_equal(unname(quiet(predict(fit, new[, 7]))), unname(risk[7]))
  expect_equal(quiet(predict(fit, edgeR::DGEList(new))), risk)
  expect_equal(predict(fit), quiet(predict(fit, counts)))
  everything <- predict(fit, other, type = "all", years = 2)
  expect_named(everything, c("risk", "risk_group", "survival_2y", "scaling"))
  expect_equal(pf_score(other, fit)$cohort$samples$risk, unname(risk))
  expect_refusal(predict(fit, logged[rownames(logged) != names(coef(fit))[1], ]), names(coef(fit))[1])
  expect_refusal(predict(fit, logged + 9, units = "log"), "rescale")
  expect_output(print(fit), "risk =")
})

test_that("validation takes rivals, cohorts and folds", {
  halves <- split(colnames(cohort)[1:80], 1:2)
  checked <- quiet(pf_validate(
    fit_on(cohort, key_added = "mine", measurable_in = as.matrix(other)),
    baselines = character(), gene_lists = list(one = planted[1]), external = list(second = other),
    covariates = "age", cv = list(halves, rev(halves))
  ))
  expect_setequal(checked$table$cohort, c("held-out", "apparent", "second"))
  expect_true(all(c("univariate", "one", "clinical") %in% checked$table$method))
  expect_setequal(with(checked$scores, sample[cohort == "held-out" & fold == 0]), halves[[2]])
  expect_equal(coef(checked), coef(fit))
  expect_output(print(checked), "held-out")
  expect_output(print(summary(checked)), "differences")
  expect_refusal(pf_validate(fit, cv = list(list(1:40, 41:80))), "sample names")
})

test_that("Cox models are survival's own, and draw", {
  model <- quiet(pf_cox(pf_score(fit), genes = "risk", covariates = "age"))
  patients <- subset(model$cohort$samples, tissue == "tumor")
  expected <- survival::coxph(survival::Surv(time, event) ~ risk + age, patients)
  expect_equal(coef(model)[["age"]], coef(expected)[["age"]], tolerance = 1e-5)
  expect_figure(model)
})

test_that("the omics steps feed one another", {
  degs <- quiet(pf_deg(edgeR::DGEList(counts, samples = clinical), key_added = "tumour"))
  truth <- cohort$genes[rownames(degs$table), "true_log2fc"]
  expect_gt(stats::cor(degs$table$log2fc, truth), 0.8)
  dmps <- quiet(pf_dmp(pf_simulate_methylation(cohort, n_probes = 400, seed = 0), engine = "limma"))
  key <- quiet(pf_key_genes(degs, dmps))
  expect_gt(mean(planted %in% rownames(key$table)), 0.5)
  expect_true(all(names(coef(fit_on(key, mask_var = "key_gene"))) %in% rownames(key$table)))
  genes <- rownames(cohort)
  sets <- list(true = genes[cohort$genes$true_deg], first = genes[1:50], one = planted[1])
  enriched <- quiet(pf_enrich(degs, gene_sets = sets))
  expect_equal(enriched$table$ID[1], "true")
  expect_identical(pf_get(key, "tumour")$table, degs$table)
  for (result in list(degs, dmps, key, enriched)) expect_figure(result)
})

test_that("the other analyses run and draw", {
  expect_equal(as.matrix(quiet(pf_normalize(counts))), log2(edgeR::cpm(counts) + 1), tolerance = 1e-5)
  labelled <- quiet(pf_label_survival(other, horizon = 400))
  expect_equal(sum(labelled$table$prognosis %in% "poor"), with(other$samples, sum(time <= 400 & event == 1)))
  expect_true("age" %in% quiet(pf_table_one(labelled, groupby = "prognosis"))$table$variable)
  expect_equal(dim(quiet(pf_combine(list(a = cohort, b = other)))), c(200, 140))
  smooth <- quiet(pf_wavelet_denoise(other, level = 1))
  expect_equal(dim(as.matrix(smooth$cohort, "wavelet")), dim(other))
  scan <- quiet(pf_km_scan(cohort, genes = planted[1], n_random = 10))
  expect_equal(rownames(scan$table), planted[1])
  for (result in list(smooth, scan, quiet(pf_cohort_check(other, n_genes = 3)))) {
    expect_figure(result)
    expect_output(print(summary(result)), "table")
  }
  file <- tempfile(fileext = ".pdf")
  drawn(scan$cohort, "km_scan", save = file)
  expect_equal(readChar(file, 4), "%PDF")
  expect_refusal(drawn(scan, "nothing"), "The plots are: .*volcano")
})

test_that("a misspelt option is named", {
  expect_refusal(pf_deg(cohort, alpah = 0.1), "pf_deg.. has no option 'alpah'. Did you mean 'alpha'")
  expect_refusal(pf_signature(counts, clinicl = clinical), "Did you mean 'clinical'")
  expect_refusal(pf_signature(cohort, time_units = "days"), "Did you mean 'time_unit'")
  expect_refusal(pf_signature(cohort, random_state = 1), "Did you mean 'seed'")
  expect_refusal(pf_signature(cohort, trials = 5), "selection_layer")
  expect_refusal(pf_read(counts, unit = "counts", tisue = "all"), "Did you mean 'tissue'")
  expect_refusal(plot(fit, fig_size = c(3, 3)), "Did you mean 'figsize'")
  expect_refusal(predict(fit, counts, rescaled = "cohort"), "Did you mean 'rescale'")
  expect_refusal(pf_run(cohort), "needs the argument out")
  expect_refusal(pf_deg(cohort, "tissue"), "by its name")
})
