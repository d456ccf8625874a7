"""The plots of rankings, signatures and validations, on simulated cohorts: each draws the stored figures."""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import zscore
from statsmodels.duration.survfunc import SurvfuncRight, survdiff

import pancfs as pf
from pancfs.pl._roc import _mean

QUICK = {"method": "univariate", "n_genes": 4, "n_jobs": 1}


def cohort(size, seed):
    return pf.datasets.simulate(size, 0, 200, rng=seed)


@pytest.fixture(scope="module")
def adata():
    adata = cohort(150, 0)
    pf.tl.signature(adata, n_permutations=3, **QUICK)
    pf.tl.validate(
        adata,
        baselines=[],
        gene_lists={"mine": list(adata.var_names[:5])},
        covariates=["age"],
        external={"B": cohort(90, 1), "C": cohort(90, 2)},
        programs={"own": list(adata.var_names[:6])},
        subgroups=["age", "sex"],
        horizons=[1, 3, 5],
        n_random=15,
        n_jobs=1,
    )
    return adata


def figure_of(adata, metric, cohort="held-out", method="univariate"):
    table = pf.get.validation(adata).set_index(["method", "cohort", "metric"])
    return table.loc[(method, cohort, metric)]


def predictions(adata, cohort="held-out"):
    scores = adata.uns["validation"]["scores"]
    return scores[(scores["method"] == "univariate") & (scores["cohort"] == cohort) & (scores["repeat"] == 0)]


def bars(ax):
    return pd.Series([bar.get_width() for bar in ax.patches], [it.get_text() for it in ax.get_yticklabels()])


def area(line):
    return np.trapezoid(line.get_ydata(), line.get_xdata())


@pytest.mark.parametrize("name", ["held-out", "B", "apparent"])
def test_each_roc_curve_encloses_the_tables_auc(adata, name):
    table = pf.get.validation(adata).query("cohort == @name and metric.str.startswith('auc')").dropna()
    figure = pf.pl.roc(adata, cohort=name)
    assert len(figure.axes) == table["metric"].nunique() > 0
    for ax, (_, rows) in zip(figure.axes, table.groupby("metric"), strict=True):
        assert [area(line) for line in ax.lines[:-1]] == pytest.approx(list(rows["estimate"]))
        assert name.lower() in ax.get_title("left").lower()


@pytest.mark.parametrize("count", [2, 3])
def test_class_roc_encloses_the_tables_auc(count):
    adata = cohort(60, 3)
    adata.obs["kind"] = np.resize(list("abc"[:count]), 60)
    pf.tl.validate(adata, groupby="kind", baselines=[], **QUICK)
    assert area(pf.pl.roc(adata).axes[0].lines[0]) == pytest.approx(figure_of(adata, "auc")["estimate"])
    with pytest.raises(pf.InputError, match="class labels"):
        pf.pl.kaplan_meier(adata)


@given(
    st.lists(st.lists(st.tuples(st.integers(0, 3), st.integers(0, 3)), max_size=8), min_size=1, max_size=4)
)
def test_averaging_curves_keeps_the_mean_area(walks):
    points = [np.cumsum([(0, 0), *walk, (1, 1)], axis=0) for walk in walks]
    curves = [tuple((it / it[-1]).T) for it in points]
    x, y = _mean(curves)
    assert np.trapezoid(y, x) == pytest.approx(np.mean([np.trapezoid(y, x) for x, y in curves]))


def test_kaplan_meier_counts_each_patient_once_and_gives_no_p(adata):
    ax, rows = pf.pl.kaplan_meier(adata), predictions(adata)
    assert [it.get_text() for it in ax.get_legend().get_texts()] == [
        f"Low risk (n = {(~rows['high']).sum()})",
        f"High risk (n = {rows['high'].sum()})",
    ]
    assert rows["sample"].is_unique and "first of 10 repeats" in ax.get_title("left")
    text = " ".join(it.get_text() for it in ax.texts)
    assert f"Hazard ratio {figure_of(adata, 'hazard_ratio')['estimate']:.2f}" in text
    assert "Number at risk" in text and "p =" not in text
    assert pf.pl.kaplan_meier(adata, cohort="apparent").get_title("left") == "Apparent"


def test_an_external_curve_has_its_test_and_medians_and_ends_with_ten_patients(adata):
    ax, rows = pf.pl.kaplan_meier(adata, cohort="B"), predictions(adata, "B")
    text = " ".join(each.get_text() for each in ax.texts)
    pvalue = survdiff(rows["time"], rows["event"], rows["high"])[1]
    assert ("log-rank p < 0.001" if pvalue < 0.001 else f"log-rank p = {pvalue:#.2g}") in text
    high = rows[rows["high"]]
    assert (
        f"high risk {SurvfuncRight(high['time'], high['event']).quantile(0.5) / 30.4375:.1f} months" in text
    )
    days = {"Months": 30.4375, "Years": 365.25}[ax.get_xlabel()]
    assert (rows["time"] >= ax.get_xlim()[1] / 1.03 * days - 1e-6).sum() == 10


def squares(ax):
    """Each drawn ratio, by its row's label."""
    labels = [label.get_text() for label in ax.get_yticklabels()]
    points = [line.get_xydata()[0] for line in ax.lines if line.get_marker() == "s"]
    return [(labels[int(row)], ratio) for ratio, row in points]


def test_the_scores_forests_draw_their_tables(adata):
    stored = adata.uns["validation"]
    ratios = stored["independence"].query("cohort == 'B'").set_index(["model", "term"])["hazard_ratio"]
    assert squares(pf.pl.score_cox(adata, cohort="B")) == [
        ("Risk score, per SD", ratios["multivariable", "score, per SD"]),
        ("age", ratios["multivariable", "age"]),
    ]

    ax, rows = pf.pl.subgroups(adata, cohort="B"), stored["subgroups"].query("cohort == 'B'")
    levels = [(f"{row.level} ({row.events}/{row.n})", row.hazard_ratio) for row in rows.dropna().itertuples()]
    assert squares(ax) == [("All patients", ratios["univariate", "score, per SD"]), *levels] and levels
    tests = [text.get_text() for text in ax.texts if "Interaction" in text.get_text()]
    assert tests == [f"Interaction p = {p:#.2g}" for p in rows["interaction_pvalue"].unique()]

    after = [ratio for label, ratio in squares(pf.pl.programs(adata)) if label == "After own"]
    assert after == list(stored["programs"].query("program == 'own'")["hazard_ratio"]) and len(after) == 3


def test_the_heatmap_orders_patients_by_held_out_risk(adata):
    outcomes, ax = pf.pl.heatmap(adata).axes
    scores = adata.uns["validation"]["scores"].query("method == 'univariate' and cohort == 'held-out'")
    order = scores.groupby("sample", observed=True)["score"].mean().sort_values(kind="stable").index
    genes = [label.get_text() for label in ax.get_yticklabels()]
    assert sorted(genes) == sorted(pf.get.signature(adata).genes)
    logged = pf.pp.normalize(adata, copy=True).to_df().loc[order, genes]
    assert np.asarray(ax.images[0].get_array()) == pytest.approx(zscore(logged.to_numpy()).T, abs=1e-4)
    obs = adata.obs.loc[order]
    died = np.flatnonzero(obs["event"])
    assert outcomes.lines[0].get_xydata() == pytest.approx(np.c_[died, obs["time"].iloc[died] / 365.25])


def test_km_genes_splits_at_medians_and_refuses_other_data(adata):
    axes = pf.pl.km_genes(adata).axes
    names = ["Risk score", *pf.get.signature(adata).genes]
    assert [ax.get_title("left") for ax in axes] == [f"{name}, apparent" for name in names]
    assert {ax.get_legend().get_texts()[1].get_text() for ax in axes} == {"High (n = 75)"}
    with pytest.raises(pf.InputError, match="data have changed"):
        pf.pl.km_genes(adata[:100])


def test_gene_bars(adata):
    signature, ranking = pf.get.signature(adata), pf.get.ranking(adata)
    ax = pf.pl.ranking(adata, n_genes=7)
    assert bars(ax).to_dict() == pytest.approx(ranking["score"].head(7).to_dict())
    assert sum(it.get_text().startswith("q ") for it in ax.texts) == 7

    logged = pf.pp.normalize(adata, copy=True).to_df()[signature.genes]
    per_sd = signature.coefficients * logged.std(ddof=0)
    assert bars(pf.pl.signature(adata)).to_dict() == pytest.approx(per_sd.to_dict(), rel=0.01)

    chosen = adata.uns["validation"]["chosen"].query("method == 'univariate'")["gene"].tolist()
    drawn = bars(pf.pl.selection_frequency(adata))
    assert set(signature.genes) <= set(drawn.index)
    assert drawn.to_dict() == {gene: chosen.count(gene) for gene in drawn.index}


def test_validation_and_forest_draw_the_table(adata, tmp_path):
    table = pf.get.validation(adata)
    _, ax = plt.subplots()
    assert pf.pl.validation(adata, ax=ax, save=tmp_path / "c.pdf") is ax
    dots = [line.get_xdata()[0] for line in ax.lines if line.get_marker() == "o"]
    assert sorted(dots) == sorted(table.query("metric == 'c_index'")["estimate"])
    assert (tmp_path / "c.pdf").read_bytes().startswith(b"%PDF")

    ax = pf.pl.forest(adata)
    names = ["held-out", "B", "C", "external (pooled)", "apparent"]
    assert [ratio for _, ratio in squares(ax)] == [
        figure_of(adata, "hazard_ratio", name)["estimate"] for name in names
    ]
    assert ax.get_yticklabels()[3].get_text() == "External, pooled"


def test_left_out_cohorts_get_their_own_patients():
    pooled = pf.pp.combine({"Z": cohort(60, 4), "A": cohort(80, 5)})
    pf.tl.validate(pooled, baselines=[], **QUICK)
    for name, size in {"Z": 60, "A": 80}.items():
        labels = pf.pl.kaplan_meier(pooled, cohort=name).get_legend().get_texts()
        assert sum(int(it.get_text().split("= ")[1][:-1]) for it in labels) == size
    assert pf.pl.forest(pooled).get_yticklabels()[2].get_text() == "Held-out, pooled"
    with pytest.raises(pf.InputError, match="calibration=True"):
        pf.pl.calibration(pooled)
    with pytest.raises(pf.InputError, match="covariates="):
        pf.pl.score_cox(pooled)


def test_calibration_and_net_benefit_equal_plain_counts_without_censoring(adata):
    adata = adata.copy()
    scores = adata.uns["validation"]["scores"]
    adata.uns["validation"]["scores"] = scores[scores["repeat"] == 0].assign(event=True)
    rows = predictions(adata).sort_values("risk_1y")
    risk, died = rows["risk_1y"].to_numpy(), rows["time"].to_numpy() <= 365.25

    points = pf.pl.calibration(adata, years=1).axes[0].lines[1].get_xydata()
    assert points == pytest.approx(np.column_stack([it.reshape(5, 30).mean(axis=1) for it in (risk, died)]))

    model, clinical, combined, everyone, _ = pf.pl.decision_curve(adata, years=1).axes[0].lines
    first = scores.query("cohort == 'held-out' and repeat == 0").set_index(["method", "sample"])["risk_1y"]
    alone, both = (first[method][rows["sample"]].to_numpy() for method in ("clinical", "combined"))
    for line, chances in ((model, risk), (clinical, alone), (combined, both), (everyone, np.ones(150))):
        counted = [np.mean((chances >= it) * np.where(died, 1, -it / (1 - it))) for it in line.get_xdata()]
        assert line.get_ydata() == pytest.approx(counted)


def test_nulls_and_size_curve(adata):
    (ax, outside, _), null = pf.pl.nulls(adata).axes, adata.uns["validation"]["nulls"]["random_genes"]
    assert outside.lines[0].get_xdata()[0] == figure_of(adata, "c_index", "B")["estimate"]
    assert sum(bar.get_height() for bar in ax.patches) == 15
    assert ax.lines[0].get_xdata()[0] == null["observed"]

    with pytest.raises(pf.InputError, match="gated"):
        pf.pl.size_curve(adata)
    sized = adata.copy()
    sizes = pd.DataFrame({"n_genes": [1, 5], "estimate": [0.55, 0.6], "low": 0.5, "high": 0.7})
    sized.uns["validation"]["sizes"] = sizes
    assert pf.pl.size_curve(sized).lines[0].get_xydata().tolist() == [[1, 0.55], [5, 0.6]]


@pytest.mark.parametrize(
    ("plot", "options", "message"),
    [
        ("roc", {"cohort": "D"}, "held-out, B, C"),
        ("roc", {"years": 2}, "1, 3, 5"),
        ("roc", {"years": "3"}, "1, 3, 5"),
        ("roc", {"cohort": "B", "years": 5}, "at risk|followed"),
        ("forest", {"method": "lasso"}, "method must be"),
        ("selection_frequency", {"method": "clinical"}, "no gene"),
        ("validation", {"metric": "hazard_ratio"}, "c_index"),
        ("ranking", {"n_genes": 0}, "n_genes"),
        ("score_cox", {"cohort": "apparent"}, "held-out, B, C"),
        ("heatmap", {"n_genes": 0}, "n_genes"),
        ("nulls", {"key": "absent"}, "pf.tl.validate"),
    ],
)
def test_bad_options_are_named(adata, plot, options, message):
    with pytest.raises(pf.InputError, match=message):
        getattr(pf.pl, plot)(adata, **options)
    assert not plt.get_fignums()
