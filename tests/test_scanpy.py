"""Every kind of AnnData gives the same results, in every ``pp`` and ``tl`` function."""

import inspect
from functools import cache
from typing import NamedTuple

import anndata
import numpy as np
import pandas as pd
import pytest
import scanpy as sc
from scipy import sparse

import pancfs as pf
from pancfs.data.normalization import dense

GENES = [f"GENE{number:05d}" for number in range(1, 61)]
SETS = {"first": GENES[:20], "odd": GENES[::2], "last": GENES[30:]}
FORMULA = pf.Signature.from_formula({GENES[0]: 0.5, GENES[1]: -0.3})
UNIVARIATE = {"method": "univariate", "n_genes": 3}
TWO_FOLDS = {"baselines": [], "cv": [(np.arange(30), np.arange(30, 60)), (np.arange(30, 60), np.arange(30))]}


class Case(NamedTuple):
    """A call, the fields that it documents, and the step that comes before it."""

    options: dict
    writes: set
    after: str | None = None


CASES = {
    "pp.normalize": Case({}, {"X", "layers.counts", "uns.log1p", "uns.pancfs", "varm.pancfs_log"}),
    "pp.label_survival": Case({}, {"obs.prognosis", "uns.prognosis"}),
    "pp.wavelet_denoise": Case({}, {"layers.wavelet", "var.wavelet_position", "uns.wavelet"}),
    "tl.cohort_check": Case({}, {"uns.cohort_check"}),
    "tl.cox": Case({"genes": GENES[:2], "covariates": "age"}, {"uns.cox"}),
    "tl.deg": Case({}, {"uns.deg"}),
    "tl.dmp": Case({"engine": "limma"}, {"uns.dmp"}),
    "tl.enrich": Case({"genes": GENES[:12], "gene_sets": SETS, "min_size": 3}, {"uns.enrich"}),
    "tl.evaluate": Case({"signature": FORMULA, "covariates": "age"}, {"uns.validation"}),
    "tl.key_genes": Case({}, {"var.key_gene", "uns.key_genes"}, "tl.deg"),
    "tl.km_scan": Case({"genes": GENES[:2], "n_random": 0}, {"uns.km_scan"}),
    "tl.rank_genes_groups": Case({}, {"uns.rank_genes_groups", "obs.rank_genes_groups_group"}, "tl.select"),
    "tl.reference_genes": Case({}, {"uns.reference_genes"}),
    "tl.score": Case(
        {"years": [1]}, {"obs.risk", "obs.risk_group", "obs.risk_survival_1y", "uns.risk"}, "tl.signature"
    ),
    "tl.select": Case({}, {"uns.ranking"}),
    "tl.signature": Case(UNIVARIATE, {"uns.signature", "uns.ranking"}),
    "tl.table_one": Case({"groupby": "sex", "columns": ["age"]}, {"uns.table_one"}),
    "tl.validate": Case(UNIVARIATE | TWO_FOLDS, {"uns.validation", "obs.held_out_risk"}),
}
NEED_R = ("tl.cox", "tl.deg", "tl.dmp", "tl.key_genes")


def function(name):
    module, attribute = name.split(".")
    return getattr(getattr(pf, module), attribute)


def cases(option=None):
    """Run a test for each function, or for each that takes ``option``."""
    names = [
        name for name in CASES if option is None or option in inspect.signature(function(name)).parameters
    ]
    return pytest.mark.parametrize(
        "name", [pytest.param(it, marks=[pytest.mark.r] * (it in NEED_R)) for it in names]
    )


def call(name, adata, **options):
    return function(name)(adata, **CASES[name].options, **options)


def cohort(rng=0):
    return pf.datasets.simulate(n_tumors=60, n_normals=6, n_genes=60, n_planted=6, rng=rng)


@cache
def _before(name):
    if name == "tl.dmp":
        return pf.datasets.simulate_methylation(cohort(), n_probes=60)
    return _after(CASES[name].after) if CASES[name].after else cohort()


@cache
def _after(name):
    return call(name, _before(name), copy=True)


def before(name):
    return _before(name).copy()


def fields(adata):
    """Everything in an AnnData by name, with each result's parts under one name."""
    found = {"X": dense(adata), **{f"layers.{key}": dense(adata, key) for key in adata.layers if key}}
    for part in ("obs", "var", "obsm", "varm", "uns"):
        found |= {f"{part}.{key}": value for key, value in getattr(adata, part).items()}
    return found


def same(a, b):
    if isinstance(a, dict):
        return a.keys() == b.keys() and all(same(a[key], b[key]) for key in a)
    if isinstance(a, pd.DataFrame):
        return same(a.index, b.index) and same(dict(a.items()), dict(b.items()))
    a, b = np.asarray(a), np.asarray(b)
    if a.dtype.names:
        return same(pd.DataFrame(a), pd.DataFrame(b))
    if a.dtype.kind == "f":
        return a.shape == b.shape and np.allclose(a, b, rtol=1e-4, atol=1e-6, equal_nan=True)
    return np.array_equal(a.astype(str), b.astype(str))


def changed(old, new):
    return {
        key
        for key in old.keys() | new.keys()
        if key not in old or key not in new or not same(old[key], new[key])
    }


def results(name, adata, *, without=("params", "flow", "record", "candidates")):
    """The documented fields, less the parts that record how they were asked for."""
    found = {key: value for key, value in fields(adata).items() if key in CASES[name].writes}
    return {
        key: {part: it for part, it in value.items() if part not in without}
        if isinstance(value, dict)
        else value
        for key, value in found.items()
    }


def with_x(adata, convert):
    adata.X = convert(adata.X)
    return adata


def backed(adata, path):
    adata.write_h5ad(path)
    return anndata.read_h5ad(path, backed="r")


def padded(adata):
    """The data with further samples and genes after them, and the slice that gives them back."""
    rows, columns = np.r_[: adata.n_obs, :3], np.r_[: adata.n_vars, :3]
    obs, var = adata.obs.iloc[rows], adata.var.iloc[columns]
    return anndata.AnnData(
        adata.X[np.ix_(rows, columns)],
        obs=obs.set_axis([*adata.obs_names, "a", "b", "c"]),
        var=var.set_axis([*adata.var_names, "A", "B", "C"]),
        obsm={key: value[rows] for key, value in adata.obsm.items()},
        uns=adata.uns,
    ), np.s_[: adata.n_obs, : adata.n_vars]


def sliced(adata, path=None):
    whole, part = padded(adata)
    return (whole if path is None else backed(with_x(whole, sparse.csr_matrix), path))[part]


def aggregated(adata):
    adata.layers["sum"], adata.X = adata.X, None
    return adata


KINDS = {
    "csr": lambda adata, path: with_x(adata, sparse.csr_matrix),
    "csc": lambda adata, path: with_x(adata, sparse.csc_array),
    "float64": lambda adata, path: with_x(adata, lambda x: np.asfortranarray(x, np.float64)),
    "backed": backed,
    "backed sparse": lambda adata, path: backed(with_x(adata, sparse.csc_matrix), path),
    "sliced": lambda adata, path: sliced(adata),
    "backed and sliced": sliced,
    "no X": lambda adata, path: aggregated(adata),
}


def test_the_table_holds_every_function():
    public = {f"{module}.{name}" for module in ("pp", "tl") for name in getattr(pf, module).__all__}
    assert public == {*CASES, "pp.combine"}


@cases()
@pytest.mark.parametrize("kind", KINDS)
def test_every_kind_of_anndata_gives_the_same_result(name, kind, tmp_path):
    adata = KINDS[kind](before(name), tmp_path / "data.h5ad")
    on_disk = [path.read_bytes() for path in tmp_path.iterdir()]
    assert call(name, adata) is None
    assert not changed(results(name, _after(name), without=()), results(name, adata, without=()))
    assert on_disk == [path.read_bytes() for path in tmp_path.iterdir()]


@pytest.mark.parametrize("kind", KINDS)
def test_every_kind_of_anndata_can_be_combined_and_read(kind, tmp_path):
    expected = pf.pp.combine({"a": cohort(), "b": cohort(1)})
    adata = KINDS[kind](cohort(), tmp_path / "data.h5ad")
    assert not changed(fields(expected), fields(pf.pp.combine({"a": adata, "b": cohort(1)})))
    np.testing.assert_array_equal(pf.read(adata).X, cohort().X)


def test_combine_takes_a_layer_and_a_mask():
    parts = {"a": cohort(), "b": cohort(1)}
    expected = pf.pp.combine(parts)[:, parts["a"].var["planted"].to_numpy()]
    for part in parts.values():
        part.layers["raw"], part.X = part.X, part.X[::-1]
    pooled = pf.pp.combine(parts, layer="raw", mask_var="planted", key_added="study")
    np.testing.assert_array_equal(pooled.X, expected.X)
    assert set(pooled.obs["study"]) == {"a", "b"}


@cases()
def test_only_the_documented_fields_change(name):
    whole, part = padded(before(name))
    untouched, view = fields(whole.copy()), whole[part]
    copied = call(name, view, copy=True)
    assert view.is_view and not changed(fields(before(name)), fields(view))
    assert changed(fields(before(name)), fields(copied)) - {"varm.pancfs_counts"} == CASES[name].writes
    call(name, view)
    assert not changed(untouched, fields(whole))


@cases("layer")
def test_a_layer_gives_what_x_would(name):
    adata = before(name)
    adata.layers["other"], adata.X = sparse.csr_matrix(adata.X), adata.X[::-1].copy()
    call(name, adata, layer="other")
    assert not changed(results(name, _after(name)), results(name, adata))


@cases("mask_var")
def test_a_mask_gives_what_the_genes_alone_would(name):
    adata = before(name)
    if name not in ("tl.deg", "tl.dmp"):  # on the log scale, no library size depends on the genes
        pf.pp.normalize(adata)
    adata.var["wanted"] = mask = np.arange(adata.n_vars) < 45
    by_name, by_array = (call(name, adata, mask_var=it, copy=True) for it in ("wanted", mask))
    assert not changed(fields(by_name), fields(by_array))
    if name == "tl.deg":  # edgeR still scales by all the genes
        assert set(pf.get.deg(by_name).index) == set(pf.get.deg(_after(name)).index) & set(GENES[:45])
    else:
        alone = call(name, adata[:, mask], copy=True)
        assert not changed(results(name, alone), results(name, by_name[:, mask].copy()))


@cases("key_added")
def test_key_added_names_every_field(name):
    old, new = fields(before(name)), fields(call(name, before(name), key_added="mine", copy=True))
    written = changed(old, new)
    assert len(written) == len(CASES[name].writes)
    assert all(key.partition(".")[2].startswith("mine") for key in written)


@cases()
def test_results_survive_an_h5ad_file(name, tmp_path):
    _after(name).copy().write_h5ad(tmp_path / "result.h5ad")
    assert not changed(fields(_after(name)), fields(anndata.read_h5ad(tmp_path / "result.h5ad")))


PLOTS = {
    "pp.wavelet_denoise": ["wavelet_decomposition"],
    "tl.cohort_check": ["cohort_check"],
    "tl.cox": ["cox"],
    "tl.deg": ["volcano"],
    "tl.dmp": ["volcano"],
    "tl.enrich": ["enrich"],
    "tl.km_scan": ["km_scan"],
    "tl.select": ["ranking"],
    "tl.signature": ["signature", "km_genes"],
    "tl.validate": ["validation", "kaplan_meier", "roc", "selection_frequency"],
}
GETTERS = {"tl.select": "ranking", "tl.signature": "stand_ins", "tl.validate": "validation"}


@cases()
def test_results_read_back_can_be_fetched_and_drawn(name, tmp_path):
    adata = backed(_after(name).copy(), tmp_path / "result.h5ad")
    if get := getattr(pf.get, GETTERS.get(name, name[3:]), None):
        pd.testing.assert_frame_equal(get(adata), get(_after(name)))
    for plot in PLOTS.get(name, ()):
        assert getattr(pf.pl, plot)(adata).figure.axes


def test_a_signature_read_back_is_validated_and_scores_alike(tmp_path):
    adata = pf.pp.normalize(cohort(), copy=True)
    pf.tl.signature(adata, mask_var=np.arange(60) < 45, **UNIVARIATE)
    again = backed(adata.copy(), tmp_path / "signature.h5ad")
    for each in (adata, again):
        pf.tl.validate(each, **TWO_FOLDS)  # would warn, if it took the data for others
        pf.tl.score(each)
    assert again.uns["validation"]["params"]["signature_key"] == "signature"
    assert not changed(fields(adata), fields(again))


@pytest.mark.parametrize("base", [None, 2, 10])
@pytest.mark.parametrize("start", [lambda it: it, pf.read, lambda it: with_x(it, sparse.csr_matrix)])
def test_scanpys_own_normalisation_is_understood(base, start):
    adata = start(cohort())
    sc.pp.normalize_total(adata, target_sum=1e6)
    sc.pp.log1p(adata, base=base)
    pf.tl.select(adata, method="univariate")
    expected = pf.get.ranking(pf.tl.select(cohort(), method="univariate", copy=True))
    np.testing.assert_allclose(pf.get.ranking(adata)["coef"][expected.index], expected["coef"], atol=1e-4)
    pf.pp.normalize(adata)
    np.testing.assert_allclose(adata.X, _after("pp.normalize").X, rtol=1e-5)


def test_scanpys_normalisation_replaces_an_earlier_one():
    adata = pf.pp.normalize(cohort(), copy=True)
    adata.X = adata.layers["counts"].copy()
    del adata.uns["log1p"]
    sc.pp.normalize_total(adata, target_sum=100)
    sc.pp.log1p(adata)
    pf.tl.select(adata, method="univariate")
    assert len(pf.get.ranking(adata)) == adata.n_vars  # the filter at 1 CPM is not for this scale
