needs_python()

tumours <- clinical$tissue == "tumor"
days <- clinical$os_days
died <- clinical$os_event
shuffled <- rev(seq_along(days))
ids <- colnames(counts)
named <- function(x) stats::setNames(x, ids)

test_that("every kind of container gives the same signature", {
  dge <- edgeR::DGEList(counts, samples = clinical)
  assays <- list(other = counts * 0, counts = counts)
  se <- SummarizedExperiment::SummarizedExperiment(assays, colData = clinical)
  se$os <- survival::Surv(days, died)
  se$treatments <- as.list(days)
  whole <- counts
  storage.mode(whole) <- "integer"
  with_names <- data.frame(symbol = rownames(counts), Length = 1000, counts, row.names = NULL)
  fits <- list(
    fit_on(whole, clinical = clinical[shuffled, ]),
    fit_on(t(counts), clinical = clinical),
    fit_on(with_names[rev(seq_len(nrow(counts))), ], clinical = cbind(id = rownames(clinical), clinical)),
    fit_on(dge),
    fit_on(se, "os_days", "os_event"),
    fit_on(se, "os"),
    fit_on(se, survival::Surv(days, died))
  )
  for (other in fits) expect_equal(coef(other), coef(fit))
})

test_that("every way to give the follow-up means the same", {
  expected <- list(time = days, event = died)
  outcome <- function(...) as.list(read(counts, ...)$samples[c("time", "event")])
  expect_equal(outcome(days, died == 1), expected)
  expect_equal(outcome(days, died + 1), expected)
  expect_equal(outcome(days, factor(ifelse(died == 1, "Dead", "Alive"))), expected)
  expect_equal(outcome(days, ifelse(died == 1, "1:DECEASED", "0:LIVING")), expected)
  expect_equal(outcome(as.difftime(days / 7, units = "weeks"), died), expected)
  expect_equal(outcome(survival::Surv(days / 365.25, died), time_unit = "years"), expected)
  expect_equal(outcome(named(days)[shuffled], named(died)), expected)
  expect_equal(outcome(survival::Surv(named(days), named(died))[shuffled]), expected)
  expect_equal(outcome(survival::Surv(named(days), named(died)[shuffled])), expected)
})

test_that("follow-up that could be joined wrongly is refused", {
  expect_refusal(pf_read(counts, days[-1], died[-1]), "85 values and no names")
  expect_refusal(pf_read(counts, days, died, clinical = clinical), "must name its columns")
  expect_refusal(pf_read(counts, named(days)[-1], named(died)[-2]), "same samples")
  expect_refusal(pf_read(counts, survival::Surv(days / 30, died)), "time_unit")
  expect_refusal(pf_read(counts, days), "vectors of one length")
  expect_refusal(pf_read(counts, clinical), "clinical =")
  expect_refusal(pf_read(counts, survival::Surv(days * 0, days + 1, died)), "right-censored")
  numbered <- counts
  colnames(numbered) <- paste0("X", seq_along(days))
  expect_refusal(pf_read(numbered, clinical = data.frame(os_days = days, os_event = died)), "ID")
})

test_that("Python's checks reach R", {
  expect_message(pf_read(counts, replace(days, 2, -1), died), "negative or impossible times left out: 1")
  expect_refusal(pf_read(counts, days, replace(died, 1, 7)), "7")
  expect_refusal(pf_read(counts, clinical = data.frame(clinical[1], time = days, event = died)), "time_unit")
  expect_refusal(pf_read(replace(counts, 3, Inf)), "GENE00003 is infinite")
  expect_refusal(pf_read(replace(counts, 3, "oops")), "oops")
  expect_refusal(pf_read(cbind(counts, empty = 0)), "no reads.*empty")
  expect_refusal(pf_read(unname(counts)), "row names")
  expect_refusal(pf_read(data.frame(counts, row.names = NULL)), "no gene names")
  expect_refusal(pf_signature(counts, days, died * 0), "0 events|no events")
  expect_refusal(pf_deg(log2(edgeR::cpm(counts) + 1), clinical = clinical), "counts")
  expect_refusal(pf_validate(fit, external = list(same = cohort)), "also in")
  expect_refusal(pf_validate(fit, external = cohort), "a name for each")
  damaged <- counts
  rownames(damaged)[1] <- "1-Mar"
  expect_warning(read(damaged), "1-Mar", class = "pancfs_warning")
  expect_message(pf_read(counts, days, died), "Median follow-up.*read counts")
})

test_that("missing outcomes are left out and counted", {
  flow <- fit_on(counts[, tumours], replace(days[tumours], 1:2, NA), replace(died[tumours], 3, NA))$flow
  expect_equal(sum(flow$dropped[flow$axis == "samples"]), 3)
})

test_that("names and columns come back unchanged", {
  genes <- c("HLA-DRB1", "HLA.DRB1", "5S_rRNA", "time", "NA", "A1BG|1", "<script>", "=cmd()", "TNF-\u03b1")
  odd <- counts
  rownames(odd)[seq_along(genes)] <- genes
  colnames(odd) <- sprintf("%04d", seq_len(ncol(odd)))
  table <- data.frame(
    sample = paste0("X", colnames(odd)), clinical, row.names = NULL,
    site = factor(rep(c("t\u00eate", "body"), 43), c("t\u00eate", "body")), smoker = c(TRUE, FALSE)
  )
  table$age[1] <- NA
  back <- read(odd, clinical = table)
  expect_identical(as.matrix(back), odd)
  expect_identical(back$samples$site, table$site)
  expect_identical(back$samples$smoker, table$smoker)
  expect_equal(back$samples$age, table$age)
  expect_setequal(rownames(quiet(pf_select(back, method = "univariate"))$table), rownames(odd))
  terms <- names(coef(quiet(pf_cox(back, genes = genes, covariates = "site"))))
  expect_identical(terms[seq_along(genes)], genes)
  expect_match(terms[length(terms)], "^site.*body")
})

test_that("any table survives the way to Python and back", {
  set.seed(1)
  for (n in c(1, 2, 17)) {
    gaps <- function(x) replace(x, stats::runif(n) < 0.3 & seq_len(n) > 1, NA)
    small <- cohort[, seq_len(n)]
    small$samples <- data.frame(
      number = gaps(stats::rnorm(n)), whole = sample(n), flag = stats::runif(n) < 0.5,
      text = gaps(sample(c("NA", "", "\u00e9", "1"), n, TRUE)),
      grade = gaps(ordered(sample(3, n, TRUE), 3:1)), row.names = colnames(small)
    )
    expect_identical(quiet(pf_normalize(small))$samples, small$samples)
  }
})

test_that("a cohort can be cut and edited", {
  part <- cohort[c(5, 2), tumours]
  expect_identical(as.matrix(part), counts[c(5, 2), tumours])
  expect_refusal(cohort["absent", ], "not in the cohort")
  rownames(part$genes) <- c("a", "b")
  expect_refusal(as.matrix(part), "row names")
})
