"""Scanpy's plots and pseudobulks, single cells, and scikit-learn's pipelines."""

import anndata
import numpy as np
import pandas as pd
import pytest
import scanpy as sc
from scipy import sparse, stats
from sklearn.base import BaseEstimator, clone
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import pancfs as pf
from pancfs.survival.concordance import harrell_c
from pancfs.survival.cox import fit_cox

CLINICAL = ["patient", "time", "event", "sex", "age"]


def cohort(n_normals=6):
    return pf.datasets.simulate(n_tumors=60, n_normals=n_normals, n_genes=60, n_planted=6)


def exported(groupby=None, method="univariate", **options):
    adata = pf.pp.normalize(cohort(), copy=True)
    adata.obs["number"] = np.arange(adata.n_obs) % 2
    pf.tl.select(adata, method=method, groupby=groupby, **options)
    pf.tl.rank_genes_groups(adata)
    return adata


def test_two_classes_are_exported_as_scanpy_would_rank_them():
    adata = exported("tissue", reference="tumor")
    sc.tl.rank_genes_groups(adata, "tissue", method="t-test", key_added="theirs")
    for group in ("tumor", "normal"):
        ours, theirs = (
            sc.get.rank_genes_groups_df(adata, group, key=key) for key in ("rank_genes_groups", "theirs")
        )
        assert ours["names"].tolist() == theirs["names"].tolist()
        columns = ["scores", "pvals", "pvals_adj"]
        np.testing.assert_allclose(ours[columns], theirs[columns], rtol=5e-3)
        assert (np.sign(ours["logfoldchanges"]) == np.sign(ours["scores"])).all()


def test_each_of_several_classes_leads_with_genes_highest_in_it():
    adata = exported("stage")
    adata = adata[adata.obs["tissue"] == "tumor"]  # a patient's normal sample adds nothing to their stage
    means = adata.to_df().groupby(adata.obs["stage"], observed=True).mean()
    for stage in means.index:
        table = sc.get.rank_genes_groups_df(adata, stage)
        assert table["scores"].is_monotonic_decreasing and table["logfoldchanges"][0] > 0
        assert means[table["names"][0]].idxmax() == stage
        assert sorted(table["names"]) == sorted(adata.var_names)


def test_survival_is_exported_by_direction_and_no_p_value_is_invented():
    adata = exported(method="gated")
    pf.tl.rank_genes_groups(adata, horizon=365)
    ranking, table = pf.get.ranking(adata), sc.get.rank_genes_groups_df(adata, None)
    for group, direction in (("poor", 1), ("good", -1)):
        expected = ranking.index[ranking["direction"] == direction].tolist()
        assert table.loc[table["group"] == group, "names"].tolist()[: len(expected)] == expected
    assert table[["pvals", "pvals_adj"]].isna().all(axis=None)
    pf.pp.label_survival(adata, horizon=365)
    assert (
        adata.obs["rank_genes_groups_group"]
        .cat.remove_categories("unlabelled")
        .equals(adata.obs["prognosis"])
    )


@pytest.mark.parametrize("groupby", [None, "tissue", "number"])
def test_scanpy_draws_a_ranking_read_back_from_a_file(groupby, tmp_path):
    exported(groupby).write_h5ad(tmp_path / "ranked.h5ad")
    adata = anndata.read_h5ad(tmp_path / "ranked.h5ad")
    best = pf.get.ranking(adata).index[0]
    sc.pp.pca(adata, n_comps=5)  # for the dendrogram
    axes = sc.pl.rank_genes_groups(adata, n_genes=2, show=False)
    assert best in {text.get_text() for ax in axes for text in ax.texts}
    for plot, part in (("dotplot", "mainplot_ax"), ("matrixplot", "mainplot_ax"), ("heatmap", "heatmap_ax")):
        axes = getattr(sc.pl, f"rank_genes_groups_{plot}")(adata, n_genes=2, show=False)
        assert best in {label.get_text() for label in axes[part].get_xticklabels()}


def test_scanpy_colours_by_the_values_of_a_ranking_of_some_genes():
    adata = exported("tissue", mask_var=np.arange(60) < 40)
    table = sc.get.rank_genes_groups_df(adata, "tumor").set_index("names")
    assert (table["scores"][adata.var_names[40:]] == 0).all() and table["pvals"].count() == 40
    plot = sc.pl.rank_genes_groups_matrixplot(
        adata, n_genes=2, values_to_plot="logfoldchanges", dendrogram=False, return_fig=True
    )
    means = adata.to_df().groupby(adata.obs["tissue"], observed=True).mean()[plot.values_df.columns]
    np.testing.assert_allclose(plot.values_df.loc["tumor"], means.diff().loc["tumor"], rtol=1e-4)


@pytest.mark.filterwarnings("ignore:set_ticklabels")  # scanpy's own
@pytest.mark.parametrize(("groupby", "group"), [(None, "poor"), ("tissue", "tumor")])
def test_scanpy_draws_violins(groupby, group):
    adata = exported(groupby)
    (ax,) = sc.pl.rank_genes_groups_violin(adata, group, n_genes=2, show=False)
    expected = sc.get.rank_genes_groups_df(adata, group)["names"][:2].tolist()
    assert [label.get_text() for label in ax.get_xticklabels()] == expected


@pytest.mark.parametrize(
    ("groupby", "options", "message"),
    [
        (None, {"key": "absent"}, "Run pf.tl.select"),
        (None, {"key": "cohort_check"}, "not a result of pf.tl.select"),
        (None, {"key_added": "ranking"}, "replace its own input"),
        (None, {"horizon": -1}, "above 0"),
        (None, {"horizon": 1e6}, "Choose another horizon"),
        ("tissue", {"horizon": 365}, "is for survival"),
    ],
)
def test_the_exporter_refuses_bad_input(groupby, options, message):
    adata = pf.tl.cohort_check(exported(groupby), copy=True)
    with pytest.raises(pf.InputError, match=message):
        pf.tl.rank_genes_groups(adata, **options)


def test_scores_colour_a_umap():
    adata = pf.tl.signature(cohort(), method="univariate", n_genes=3, copy=True)
    pf.tl.score(adata)
    adata.obsm["X_umap"] = adata.X[:, :2]
    risk, _ = sc.pl.umap(adata, color=["risk", "risk_group"], show=False)
    np.testing.assert_allclose(np.sort(risk.collections[0].get_array()), np.sort(adata.obs["risk"]))


def cells_of(bulk, each):
    """Each patient's reads, dealt out to cells of two types."""
    counts = np.random.default_rng(0).multinomial(bulk.X.astype(int), np.full(each, 1 / each))
    obs = bulk.obs[CLINICAL].iloc[np.repeat(np.arange(bulk.n_obs), each)]
    obs = obs.set_axis([f"cell{number}" for number in range(len(obs))])
    obs["cell_type"] = pd.Categorical(np.resize(["ductal", "stellate"], len(obs)))
    values = sparse.csr_matrix(counts.transpose(0, 2, 1).reshape(len(obs), -1), dtype=np.float32)
    return anndata.AnnData(values, obs=obs, var=bulk.var[[]])


def ranked(adata, **options):
    return pf.get.ranking(pf.tl.select(adata, method="univariate", copy=True, **options))


@pytest.mark.parametrize("route", ["by", "join", "read", "normalize"])
def test_summed_cells_give_what_the_bulk_gives(route):
    bulk = cohort(0)
    cells, clinical = cells_of(bulk, 4), bulk.obs[CLINICAL].set_index("patient")
    by = ["patient", "time", "event"] if route in ("by", "normalize") else "patient"
    summed = sc.get.aggregate(cells, by=by, func=["sum", "count_nonzero"] if route == "join" else "sum")
    if route == "join":
        summed.obs = summed.obs.join(clinical, on="patient")
    elif route == "read":
        summed = pf.read(summed, clinical=clinical, time_unit="days")
    elif route == "normalize":
        pf.pp.normalize(summed)
        np.testing.assert_array_equal(summed.layers["counts"], bulk.X)
        pd.testing.assert_frame_equal(
            ranked(pf.read(summed)), ranked(bulk), atol=1e-5, check_index_type=False
        )
    pd.testing.assert_frame_equal(ranked(summed), ranked(bulk), atol=1e-5, check_index_type=False)


def test_an_empty_x_with_no_obvious_layer_asks_for_one():
    summed = sc.get.aggregate(cells_of(cohort(0), 4), by=["patient", "sex"], func=["mean", "count_nonzero"])
    with pytest.raises(pf.InputError, match=r"layer=.*mean"):
        ranked(summed, groupby="sex")


def test_cell_types_are_analysed_one_at_a_time_or_compared():
    cells = cells_of(cohort(0), 4)
    summed = sc.get.aggregate(cells, by=["patient", "cell_type", "time", "event", "sex"], func="sum")
    for options in ({}, {"groupby": "sex"}):
        with pytest.raises(pf.InputError, match="several values of 'cell_type'"):
            ranked(summed, **options)
    ductal = sc.get.aggregate(cells[cells.obs["cell_type"] == "ductal"], by=CLINICAL[:3], func="sum")
    pd.testing.assert_frame_equal(ranked(summed[summed.obs["cell_type"] == "ductal"]), ranked(ductal))
    assert ranked(summed, groupby="cell_type")["padj"].min() > 0.05  # the two types were dealt alike


BY_SEX = {"groupby": "sex", "reference": "female"}
ANALYSES = {
    "label_survival": pf.pp.label_survival,
    "combine": lambda adata: pf.pp.combine({"a": adata, "b": cohort()}),
    "select": pf.tl.select,
    "select by class": lambda adata: pf.tl.select(adata, **BY_SEX),
    "signature": pf.tl.signature,
    "validate": pf.tl.validate,
    "validate by class": lambda adata: pf.tl.validate(adata, **BY_SEX),
    "cohort_check": pf.tl.cohort_check,
    "km_scan": pf.tl.km_scan,
    "cox": lambda adata: pf.tl.cox(adata, "GENE00001"),
    "deg": lambda adata: pf.tl.deg(adata, **BY_SEX),
    "dmp": lambda adata: pf.tl.dmp(adata, **BY_SEX),
}


@pytest.fixture(scope="module", params=["many", "few", "barcodes", "samples"])
def cells(request):
    """Cells that name their patients, many or few of each, and cells that don't."""
    cells = cells_of(cohort(0)[:20], 4 if request.param == "few" else 24)
    if request.param == "barcodes":
        cells.obs_names = [
            "".join(it) + "-1" for it in np.random.default_rng(0).choice(list("ACGT"), (480, 16))
        ]
        del cells.obs["patient"]
    elif request.param == "samples":
        cells.obs = cells.obs.rename(columns={"patient": "orig.ident"})
    return cells


@pytest.mark.parametrize("name", ANALYSES)
def test_cells_are_refused(cells, name):
    with pytest.raises(pf.InputError, match=r"scanpy\.get\.aggregate"):
        ANALYSES[name](cells)


def test_the_patient_table_counts_patients_or_refuses(cells):
    if "patient" in cells.obs:
        table = pf.get.table_one(pf.tl.table_one(cells, groupby="sex", columns="age", copy=True))
        ages = [group for _, group in cohort(0)[:20].obs.groupby("sex", observed=True)["age"]]
        assert table.columns[2] == f"female (n = {len(ages[0])})"
        assert table["pvalue"][0] == pytest.approx(stats.mannwhitneyu(*ages).pvalue, abs=0.05)
    else:
        with pytest.raises(pf.InputError, match=r"scanpy\.get\.aggregate"):
            pf.tl.table_one(cells, groupby="sex")


@pytest.mark.parametrize(
    ("analysis", "options", "key"),
    [
        (pf.tl.select, {"method": "univariate"}, "ranking"),
        (pf.tl.select, {"method": "univariate", **BY_SEX}, "ranking"),
        (pf.tl.km_scan, {"genes": "GENE00001", "n_random": 0}, "km_scan"),
        pytest.param(pf.tl.cox, {"genes": "GENE00001"}, "cox", marks=pytest.mark.r),
        pytest.param(pf.tl.deg, BY_SEX, "deg", marks=pytest.mark.r),
    ],
)
def test_further_rows_of_a_patient_add_no_evidence(analysis, options, key):
    bulk = cohort(0)
    repeated = anndata.concat([bulk] * 3, index_unique="-")
    once, thrice = (analysis(it, copy=True, **options).uns[key] for it in (bulk, repeated))
    pd.testing.assert_frame_equal(once["table"], thrice["table"], atol=1e-5)
    assert thrice["flow"].query("axis == 'samples'")["dropped"].sum() == 120


class CoxModel(BaseEstimator):
    def fit(self, X, y):
        self.coef_ = fit_cox(X, pf.Survival.of(y["time"], y["event"]), ridge=1.0).coef
        return self

    def score(self, X, y):
        return harrell_c(X @ self.coef_, pf.Survival.of(y["time"], y["event"])).value


SELECTORS = {
    "GatedSelector": {},
    "GeneListSelector": {"genes": ("GENE00001", "GENE00002", "GENE00003")},
    "LassoSelector": {"n_folds": 3},
    "SelectionLayerSelector": {"trials": 2, "epochs": 5, "hidden": 8, "top_n": 5},
    "SwtCnnSelector": {"repeats": 1, "epochs": 2, "filters": 2, "horizon": 500},
    "UnivariateSelector": {},
    "WaveletCnnSelector": {"repeats": 1, "epochs": 2, "horizon": 500},
}


@pytest.mark.parametrize(
    "name",
    [
        pytest.param(name, marks=[pytest.mark.r] * (name == "LassoSelector"))
        for name in pf.selectors.__all__
        if name != "Selector"
    ],
)
def test_every_selector_works_in_a_pipeline(name):
    adata = pf.pp.normalize(cohort(0), copy=True)
    x, y = adata.to_df(), adata.obs[["time", "event"]]
    selector = getattr(pf.selectors, name)(n_genes=3, **SELECTORS[name])
    pipeline = clone(make_pipeline(selector, StandardScaler(), CoxModel())).fit(x, y)
    best = pipeline[0].table_["score"].nlargest(3).index
    assert set(pipeline[:-1].get_feature_names_out()) == set(best)
    np.testing.assert_array_equal(pipeline[0].transform(x), x.loc[:, x.columns.isin(best)])


@pytest.mark.parametrize("selector", ["UnivariateSelector", "GatedSelector"])
def test_selectors_are_tuned_and_scored_by_scikit_learn(selector):
    selector = getattr(pf.selectors, selector)(n_genes=3)
    adata = pf.pp.normalize(cohort(30), copy=True)
    classify = make_pipeline(selector, LogisticRegression())
    assert cross_val_score(classify, adata.X, adata.obs["tissue"], cv=3).mean() > 0.95

    tumours = adata[adata.obs["tissue"] == "tumor"]
    grid = {f"{type(selector).__name__.lower()}__n_genes": [2, 5]}
    search = GridSearchCV(make_pipeline(selector, StandardScaler(), CoxModel()), grid, cv=2)
    search.fit(tumours.to_df(), tumours.obs[["time", "event"]])
    assert search.best_score_ > 0.55
    assert adata.var["planted"][search.best_estimator_[0].get_feature_names_out()].any()
