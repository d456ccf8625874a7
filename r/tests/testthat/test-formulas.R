needs_python()

test_that("a formula gives the follow-up, wherever its variables are", {
  expected <- list(time = clinical$os_days, event = clinical$os_event)
  outcome <- function(...) as.list(read(...)$samples[c("time", "event")])
  table <- transform(clinical, status = ifelse(os_event == 1, "Dead", "Alive"))[rev(rownames(clinical)), ]
  expect_equal(outcome(counts, Surv(os_days, status) ~ 1, clinical = table), expected)
  by_name <- Surv(event = status == "Dead", time = os_days) ~ 1
  expect_equal(outcome(counts, by_name, clinical = table), expected)
  in_weeks <- survival::Surv(os_days / 7, status) ~ 1
  expect_equal(outcome(counts, in_weeks, clinical = table, time_unit = "weeks"), expected)
  expect_refusal(pf_read(counts, Surv(os_days / 5, status) ~ 1, clinical = table), "time_unit")
  file <- tempfile(fileext = ".csv")
  utils::write.csv(cbind(sample = rownames(table), table), file, row.names = FALSE)
  expect_equal(outcome(counts, Surv(os_days, status) ~ 1, clinical = file), expected)
  days <- clinical$os_days
  died <- clinical$os_event
  expect_equal(outcome(counts, Surv(days, died) ~ 1), expected)
  expect_refusal(pf_read(counts, Surv(days, died) ~ 1, clinical = table), "days must be a column")
  se <- SummarizedExperiment::SummarizedExperiment(list(counts = counts), colData = clinical)
  se$os <- survival::Surv(days, died)
  expect_equal(outcome(se, os ~ 1), expected)
  expect_equal(outcome(se, Surv(os_days, os_event == 1) ~ 1), expected)
})

test_that("a formula may change a cohort's follow-up", {
  early <- with(cohort$samples, as.numeric(event == 1 & time < 500))
  changed <- read(cohort, Surv(time, event == 1 & time < 500) ~ 1, time_unit = "days")
  expect_equal(changed$samples$event, early)
})

test_that("a formula's right side gives the covariates", {
  by_formula <- fit_on(counts, Surv(os_days, os_event) ~ age + stage, clinical = clinical)
  expect_identical(by_formula$signature$json, fit_on(cohort, covariates = c("age", "stage"))$signature$json)
  expect_false(identical(by_formula$signature$json, fit$signature$json))
  expect_identical(fit_on(cohort, covariates = ~ age + stage)$signature$json, by_formula$signature$json)
})

test_that("a Cox model's formula means what it does to coxph", {
  strata <- survival::strata
  model <- quiet(pf_cox(other, Surv(time, event) ~ GENE00001 + age + strata(stage)))
  gene <- scale(log2(edgeR::cpm(as.matrix(other)) + 1)["GENE00001", ])
  expected <- survival::coxph(survival::Surv(time, event) ~ gene + age + strata(stage), other$samples)
  expect_equal(unname(coef(model)), unname(coef(expected)), tolerance = 0.01)
  expect_named(coef(quiet(pf_cox(other, Surv(time, event) ~ age))), "age")
  expect_named(coef(quiet(pf_cox(fit, Surv(time, event) ~ age))), c(names(coef(fit)), "age"))
})

test_that("a formula that can't be honoured is refused", {
  expect_refusal(pf_signature(cohort, Surv(time, event) ~ age * stage), "not age \\* stage")
  expect_refusal(pf_signature(cohort, Surv(time, event) ~ log(age)), "column of its own")
  expect_refusal(pf_signature(cohort, Surv(time, event) ~ .), "column names")
  expect_refusal(pf_signature(cohort, Surv(time, event) ~ strata(stage)), "takes no strata")
  expect_refusal(pf_select(cohort, Surv(time, event) ~ age), "takes no covariates")
  expect_refusal(pf_signature(cohort, Surv(time, event) ~ age, covariates = "stage"), "not both")
  expect_refusal(pf_signature(cohort, Surv(age, time, event) ~ 1), "right-censored")
  expect_refusal(pf_signature(cohort, Surv(time, absent) ~ 1), "absent")
  expect_refusal(pf_signature(Surv(time, event) ~ age, cohort), "data first")
})
