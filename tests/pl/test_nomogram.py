from dataclasses import replace
from itertools import combinations

import numpy as np
import pandas as pd
import pytest

import pancfs as pf
from pancfs.data.normalization import log_values


@pytest.fixture(scope="module")
def cohort():
    adata = pf.datasets.simulate(110, 0, 200, 10)
    rng = np.random.default_rng(0)
    adata.obs["age"] = rng.normal(65, 9, 110).round()
    adata.obs["site"] = rng.choice(["head of the pancreas", "body", "tail", "$x^2$"], 110)
    pf.tl.signature(adata, covariates=["age", "site"])
    return adata


def rulers(ax):
    """Each ruler's labels and their places, from the drawing alone."""
    return {
        name.get_text(): {text.get_text(): text.xy[0] for text in ax.texts if text.xy[1] == y}
        for y, name in zip(ax.get_yticks(), ax.get_yticklabels(), strict=True)
    }


def line(ruler, transform=float):
    """The straight line from a ruler's values to their places."""
    values = [transform(label.replace("−", "-")) for label in ruler]
    return np.polynomial.Polynomial.fit(values, list(ruler.values()), 1).convert()


def survival_at(drawn, total, year):
    log_hazard = line(drawn[f"{year}-year survival"], lambda label: np.log(-np.log(float(label[:-1]) / 100)))
    place = line(drawn["Total points"])(total)
    return np.exp(-np.exp((place - log_hazard.coef[0]) / log_hazard.coef[1]))


def test_the_genes_points_give_the_survival_of_score(cohort):
    signature = replace(pf.get.signature(cohort), clinical=None)
    drawn = rulers(pf.pl.nomogram(signature))
    values = pd.DataFrame(log_values(cohort)[0], columns=cohort.var_names).astype(float)
    total = sum(line(drawn[gene])(values[gene].to_numpy()) for gene in signature.genes)
    for year in (1, 3):
        expected = signature.score(cohort)[f"survival_{year}y"]
        np.testing.assert_allclose(survival_at(drawn, total, year), expected, atol=1e-6)


def test_the_covariates_points_give_the_genes_and_clinical_survival(cohort):
    drawn, scores = rulers(pf.pl.nomogram(cohort)), pf.get.signature(cohort).score(cohort)
    total = line(drawn["Gene score"])(scores["risk"].to_numpy()) + line(drawn["Age"])(
        cohort.obs["age"].values
    )
    total += [drawn["Site"][site] for site in cohort.obs["site"]]
    np.testing.assert_allclose(survival_at(drawn, total, 3), scores["combined_survival_3y"], atol=1e-6)


@pytest.mark.parametrize("figsize", [None, (5, 6)])
def test_no_labels_overlap_and_the_title_says_what_it_is(cohort, figsize):
    ax = pf.pl.nomogram(cohort, figsize=figsize)
    ax.figure.draw_without_rendering()
    boxes = [text.get_window_extent() for text in [*ax.texts, *ax.get_yticklabels()]]
    assert not any(first.overlaps(second) for first, second in combinations(boxes, 2))
    assert "not a clinical test" in ax.get_title("left")
    assert pf.get.signature(cohort).endpoint in ax.get_title("left").lower()


def test_what_has_no_survival_is_left_out_or_refused(cohort):
    assert "90-year survival" not in rulers(pf.pl.nomogram(cohort, years=[1, 90]))
    with pytest.raises(pf.InputError, match="follow-up supports none"):
        pf.pl.nomogram(cohort, years=[90])
    with pytest.raises(pf.InputError, match="no baseline hazard"):
        pf.pl.nomogram(pf.Signature.from_formula({"MET": 0.5}))
    signature = pf.get.signature(cohort)
    with pytest.raises(pf.InputError, match="no usable signal"):
        pf.pl.nomogram(replace(signature, clinical=None, calibration=replace(signature.calibration, slope=0)))
