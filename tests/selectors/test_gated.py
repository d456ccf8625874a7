import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

import pancfs as pf
from pancfs.data.outcomes import Survival


def test_planted_genes_rank_first_in_their_direction_and_fill_the_signature(fitted):
    top = pf.get.ranking(fitted).head(10)
    truth = fitted.var.loc[top.index]
    assert truth["planted"].sum() >= 8
    assert (top["direction"] == truth["direction"])[truth["planted"]].all()
    assert fitted.var.loc[pf.get.signature(fitted).genes, "planted"].sum() >= 5
    assert pf.get.ranking(fitted).query("in_signature")["rank"].max() <= 200


def test_two_seeds_choose_nearly_the_same_genes(fitted):
    again = pf.tl.signature(fitted, rng=1, copy=True)
    assert len({*pf.get.signature(fitted).genes} & {*pf.get.signature(again).genes}) >= 8


def test_each_of_three_classes_has_its_marker_found():
    labels = np.arange(60) % 3
    x = np.random.default_rng(0).normal(size=(60, 100))
    x[np.arange(60), 10 * labels] += 3
    selector = pf.selectors.GatedSelector().fit(x, labels)
    assert set(selector.order_[:3]) == {0, 10, 20}
    assert (selector.predict(x).argmax(axis=1) == labels).mean() > 0.9


def test_u_shaped_effects_need_the_nonlinear_setting():
    random = np.random.default_rng(0)
    x = random.normal(size=(400, 200))
    outcome = Survival.of(
        random.exponential(size=400) / np.exp(0.4 * (x[:, :3] ** 2).sum(axis=1)), np.ones(400)
    )
    assert set(pf.selectors.GatedSelector(nonlinear=True).fit(x, outcome).order_[:3]) == {0, 1, 2}


def test_a_constant_gene_scores_zero():
    x = np.random.default_rng(0).normal(size=(60, 100))
    x[:, 5] = 7.3
    scores = pf.selectors.GatedSelector().fit(x, np.arange(60) % 2).scores_
    assert scores[5] == 0
    assert np.isfinite(scores).all()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"method": "magic"}, "no method 'magic'"),
        ({"trials": 5}, "gated has no setting trials"),
        ({"nonlinear": "many"}, "nonlinear must be true or false"),
        ({"dropout": 0.1}, "no longer has the setting dropout"),
        ({"n_genes": 0}, "n_genes must be"),
        ({"rng": -1}, "seed"),
        ({"groupby": "nothing"}, "no column 'nothing'"),
        ({"mask_var": np.zeros(200, bool)}, "keeps none"),
    ],
)
def test_bad_options_are_named(small, options, message):
    with pytest.raises(pf.InputError, match=message):
        pf.tl.select(small, **options)


def test_tumour_markers_replicate_as_well_as_a_t_tests(data):
    first, second = (
        pf.read(data / name / "expression.tsv.gz", clinical=data / name / "clinical.tsv")
        for name in ("gse130688", "gse211398")
    )
    values = pf.pp.normalize(second, copy=True).to_df()
    auc = {}
    for method in ("univariate", "gated"):
        pf.tl.select(first, method=method, groupby="tissue", mask_var=first.var_names.isin(second.var_names))
        top = pf.get.ranking(first)["direction"].head(50)
        auc[method] = np.mean(
            [roc_auc_score(second.obs["tissue"] == "tumor", values[it] * top[it]) for it in top.index]
        )
    assert auc["gated"] > auc["univariate"] - 0.01
    assert set(top) == {1, -1}
