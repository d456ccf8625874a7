import io

import anndata
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import pancfs as pf
from pancfs._utils.errors import InputError, RUnavailableError

pytestmark = pytest.mark.r
GENES = ["HLA-DRB1", "HLA.DRB1", "time", 'x); stop("run")']


def simulated(n=120, seed=0):
    rng = np.random.default_rng(seed)
    x = rng.normal(6, 1.5, (n, 4)).astype(np.float32)
    obs = pd.DataFrame(
        {
            "time": 30 * np.ceil(30 * rng.exponential(np.exp(-0.5 * (x[:, 0] - 6)))),
            "event": (rng.random(n) < 0.75) * 1,
            "age ~ (y)": np.where(np.arange(n) < 7, np.nan, rng.normal(60, 9, n)),
            "stage": [*rng.choice(["I", "II", "III"], n - 3), *["[Not Available]"] * 3],
            "site": rng.choice(["a", "b"], n),
        },
        [f"s{i:03}" for i in range(n)],
    )
    return anndata.AnnData(x, obs, pd.DataFrame(index=GENES))


def fitted(adata, *genes, model="multivariable", **options):
    pf.tl.cox(adata, *genes, **options)
    return pf.get.cox(adata).query("model == @model").set_index("term")


def test_models_equal_a_direct_script(rscript, tmp_path):
    adata = simulated()
    frame = adata.obs.set_axis(["t", "e", "age", "stage", "site"], axis=1)
    frame.join(adata.to_df().astype(float).set_axis(list("ABCD"), axis=1)).to_csv(tmp_path / "d.csv")
    printed = rscript("""
        library(survival); d <- read.csv("d.csv", na.strings = c("", "[Not Available]"))
        for (gene in LETTERS[1:4]) d[[gene]] <- drop(scale(d[[gene]]))
        d$stage <- relevel(factor(d$stage), names(which.max(table(d$stage))))
        terms <- c(LETTERS[1:4], "age", "stage")
        rows <- lapply(c(terms, paste(terms, collapse = "+")), function(term) {
          fit <- coxph(as.formula(paste("Surv(t, e) ~ strata(site) +", term)), d); s <- summary(fit)
          cbind(s$coefficients[, 1], s$conf.int[, -2, drop = FALSE], s$coefficients[, 5],
                head(cox.zph(fit, terms = FALSE)$table[, "p"], -1), fit$n, fit$nevent)
        })
        write.table(do.call(rbind, rows), row.names = FALSE, col.names = FALSE)
    """)
    pf.tl.cox(adata, GENES, covariates=["age ~ (y)", "stage"], strata="site")
    adata.write_h5ad(tmp_path / "a.h5ad")
    table = pf.get.cox(anndata.read_h5ad(tmp_path / "a.h5ad"))
    columns = ["coef", "hazard_ratio", "low", "high", "pvalue", "ph_pvalue", "n", "events"]
    np.testing.assert_allclose(table[columns], np.loadtxt(io.StringIO(printed)), rtol=1e-6)
    commonest = adata.obs["stage"].mode()[0]
    stages = [f"stage: {level} vs {commonest}" for level in ("I", "II", "III") if level != commonest]
    assert list(table["term"]) == [*GENES, "age ~ (y)", *stages] * 2
    assert list(table["missing"]) == [0] * 4 + [7, 3, 3] + [10] * 7
    assert set(table["flag"]) == {""} and not table["apparent"].any()


def test_separation_is_flagged_and_shows_no_ratio():
    adata = simulated()
    adata.obs["perfect"] = -adata.obs["time"].rank(method="first")
    adata.obs["time"] = -30 * adata.obs["perfect"]
    adata.obs["died"] = adata.obs["event"].map({0: "no", 1: "yes"})
    alone = fitted(adata, ["perfect", "HLA-DRB1"], covariates="died", model="univariate")
    assert alone["flag"].to_dict() == {
        "HLA-DRB1": "",
        "perfect": "separation",
        "died: no vs yes": "separation",
    }
    assert alone.iloc[1:][["coef", "hazard_ratio", "low", "high", "pvalue"]].isna().all(axis=None)
    adata.X[:, 1] = 5 * adata.obs["event"] + adata.X[:, 2] / 10
    assert list(fitted(adata, GENES[1])["flag"]) == ["separation"]
    together = fitted(adata, ["HLA-DRB1"], covariates="died")
    assert list(together["flag"]) == ["", "separation"] and together["low"].iloc[0] > 1
    texts = [text.get_text() for text in pf.pl.cox(adata).texts]
    assert texts[1].split() == ["not", "estimable", "separation"]
    assert texts[0].startswith(f"{together['hazard_ratio'].iloc[0]:.2f} (")


def test_collinear_constant_and_empty_terms_are_flagged():
    adata = simulated()
    adata.obs["twin"] = 2 * adata.X[:, 1].astype(float) + 1
    adata.obs["near"] = adata.X[:, 2] + 0.1 * adata.X[:, 3]
    adata.obs["one"], adata.obs["none"] = "same", np.nan
    table = fitted(adata, GENES[:3], covariates=["twin", "near", "one"])
    assert list(table["flag"]) == ["", *["collinear"] * 4, "constant"]
    assert list(table["hazard_ratio"].notna()) == [True, False, True, False, True, False]
    without = fitted(adata, GENES[:3], covariates="near")
    assert table["coef"].iloc[0] == pytest.approx(without["coef"].iloc[0])
    assert list(fitted(adata, [], covariates="none")["flag"]) == ["too few events"]
    assert set(fitted(simulated(n=16), GENES)["flag"]) == {"few events per term"}


@settings(max_examples=8)
@given(st.integers(0, 1000), st.floats(1e-3, 1e6))
def test_row_order_and_a_covariates_unit_change_no_p_value(seed, unit):
    adata = simulated(60, seed)
    other = adata[np.random.default_rng(seed).permutation(60)].copy()
    other.obs["age ~ (y)"] *= unit
    tables = [fitted(each, GENES[0], covariates="age ~ (y)") for each in (adata, other)]
    np.testing.assert_allclose(tables[0]["pvalue"], tables[1]["pvalue"], rtol=1e-5)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "run pf.tl.signature first"),
        ({"genes": []}, "from 1 to"),
        ({"genes": ["TP53"]}, "neither genes nor columns of obs: TP53"),
        ({"genes": [], "covariates": "event"}, "can't also be terms"),
        ({"genes": [], "covariates": "weight"}, "no column 'weight'"),
        ({"genes": [], "covariates": "id"}, "120 levels"),
    ],
)
def test_bad_input(options, message):
    adata = simulated()
    adata.obs["id"] = adata.obs_names
    with pytest.raises(InputError, match=message):
        pf.tl.cox(adata, **options)


def test_a_signatures_genes_and_score_are_labelled_apparent():
    adata = simulated()
    pf.tl.signature(adata, method="univariate", n_genes=2)
    assert list(fitted(adata).index) == list(pf.get.signature(adata).genes)
    assert "apparent" in pf.pl.cox(adata).get_title("left")
    pf.tl.score(adata, pf.get.signature(adata))
    assert fitted(adata, "risk", covariates="site")["apparent"].all()
    assert not fitted(adata, [], covariates="site")["apparent"].any()


def test_without_r_the_error_names_the_step(monkeypatch):
    monkeypatch.setenv("PANCFS_NO_R", "1")
    with pytest.raises(RUnavailableError, match=r"pf\.tl\.cox needs R"):
        pf.tl.cox(simulated(), GENES)
