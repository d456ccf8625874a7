"""The tables of an external cohort, against R on the same scores."""

import io

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import pancfs as pf
from pancfs.results.validation import Validation

pytestmark = pytest.mark.r
RATIO = ["hazard_ratio", "low", "high", "pvalue"]
PRELUDE = """library(survival); d <- read.csv("d.csv", na.strings = "")
out <- function(...) cat(sprintf("%.15g", as.numeric(c(...))), "\\n")
d$z <- as.numeric(scale(d$score))
d$arm <- relevel(factor(d$arm), "b")
cox <- function(terms, data = d) coxph(as.formula(paste("Surv(time, event) ~", terms, "+ strata(stratum)")),
  data, model = TRUE, control = coxph.control(eps = 1e-11, toler.chol = 1e-13))
ratio <- function(fit, i = 1) c(summary(fit)$conf.int[i, c(1, 3, 4)], summary(fit)$coefficients[i, 5])
"""


def untidy(seed):
    """Simulated patients with tied times and missing covariates."""
    adata, random = pf.datasets.simulate(160, 0, 200, 10, rng=seed), np.random.default_rng(seed)
    pf.pp.normalize(adata)
    adata.obs["time"] = np.ceil(adata.obs["time"] / 60) * 60
    adata.obs["age"] = adata.obs["age"].mask(random.random(160) < 0.1)
    adata.obs["arm"] = random.choice(np.array(["a", "b", "c", None]), 160, p=[0.22, 0.45, 0.25, 0.08])
    adata.obs["purity"] = random.random(160) - 0.1 * adata.obsm["true_risk"][:, 0]
    return adata


@pytest.fixture(scope="module", params=["one stratum", "two strata"])
def study(request):
    training, other = untidy(0), untidy(1)
    if request.param == "two strata":
        other = pf.pp.combine({"first": other, "second": untidy(2)})
    pf.tl.validate(
        training,
        baselines=[],
        covariates=["age", "arm"],
        programs=["purity", "arm"],
        horizons=[0.5, 1, 2],
        external={"B": other},
        n_repeats=1,
    )
    validated = Validation.load(training, "validation")
    rows = validated.rows("B").join(other.obs[["age", "arm", "purity"]], on="sample")
    assert rows["stratum"].nunique() == (2 if request.param == "two strata" else 1)
    return validated, rows


@pytest.fixture
def in_r(rscript, tmp_path):
    def run(rows, code):
        rows.astype({"event": int, "high": int}).to_csv(tmp_path / "d.csv")
        return np.loadtxt(io.StringIO(rscript(PRELUDE + code).replace("NA", "nan")))

    return run


def test_cox_tables_and_their_tests(study, in_r):
    validated, rows = study
    expected = in_r(
        rows,
        """whole <- na.omit(d[c("time", "event", "stratum", "z", "age", "arm")])
        test <- anova(cox("age + arm", whole), cox("z + age + arm", whole))
        for (terms in c("z", "age", "arm", "z + age + arm")) {
          fit <- cox(terms)
          for (i in seq_along(coef(fit))) out(
            ratio(fit, i), cox.zph(fit, terms = FALSE)$table[i, "p"], fit$n, fit$nevent,
            if (terms == "z + age + arm" && i == 1) unlist(test[2, c(2, 4)]) else c(NA, NA))
        }""",
    )
    table = validated.part(validated.independence, "B")
    assert table["term"].tolist() == ["score, per SD", "age", "arm: a vs b", "arm: c vs b"] * 2
    columns = [*RATIO, "ph_pvalue", "n", "events", "lr_statistic", "lr_pvalue"]
    assert_allclose(table[columns], expected, rtol=1e-6)


def test_subgroups_and_interactions(study, in_r):
    validated, rows = study
    expected = in_r(
        rows,
        """for (g in list(factor(d$age > median(d$age, na.rm = TRUE)), factor(as.character(d$arm)))) {
          d$g <- g
          fit <- cox("z * g")
          i <- grep(":", names(coef(fit)))
          wald <- coef(fit)[i] %*% solve(vcov(fit)[i, i], coef(fit)[i])
          for (level in levels(g)) {
            within <- cox("z", d[which(g == level), ])
            out(ratio(within), within$n, within$nevent, pchisq(wald, length(i), lower.tail = FALSE))
          }
        }""",
    )
    table = validated.part(validated.subgroups, "B")
    assert_allclose(table[[*RATIO, "n", "events", "interaction_pvalue"]], expected, rtol=1e-6)


def test_programs(study, in_r):
    validated, rows = study
    expected = in_r(
        rows,
        """out(cor(d$z, d$purity), ratio(cox("z + purity")))
        out(sqrt(summary(lm(z ~ arm, d))$r.squared), ratio(cox("z + arm")))""",
    )
    assert expected[0, 0] < 0
    assert_allclose(validated.part(validated.programs, "B")[["correlation", *RATIO]], expected, rtol=1e-6)


def test_medians_and_the_log_rank_test(study, in_r):
    validated, rows = study
    expected = in_r(
        rows,
        """middle <- function(y) summary(survfit(y ~ 1))$table["median"]
        p <- survdiff(Surv(time, event) ~ high + strata(stratum), d)$pvalue
        for (g in list(d, d[d$high == 0, ], d[d$high == 1, ])) out(
          nrow(g), sum(g$event), middle(Surv(g$time, g$event)), middle(Surv(g$time, 1 - g$event)),
          if (nrow(g) == nrow(d)) p else NA)""",
    )
    assert_allclose(validated.part(validated.groups, "B").iloc[:, 2:], expected, rtol=1e-6)


@pytest.mark.r("riskRegression")
def test_auc_and_brier_of_the_genes_and_the_clinical_models(study, in_r):
    validated, _ = study
    methods = ["gated", "clinical", "combined"]
    expected = in_r(
        pd.concat(validated.rows("B", method) for method in methods).assign(arm="b"),
        """suppressMessages(library(riskRegression))
        for (m in unique(d$method)) for (y in c(0.5, 1, 2)) {
          e <- d[d$method == m, ]
          s <- Score(list(e[[paste0("risk_", y, "y")]]), Surv(time, event) ~ 1, e, times = y * 365.25,
            null.model = FALSE)
          out(s$AUC$score[, c("AUC", "lower", "upper")], s$Brier$score[, c("Brier", "lower", "upper")])
        }""",
    )
    found = [
        [end for kind in ("auc", "brier") for end in validated.estimate(f"{kind}_{horizon}", "B", method)[:3]]
        for method in methods
        for horizon in ("0.5y", "1y", "2y")
    ]
    assert_allclose(found, expected, rtol=1e-6)
