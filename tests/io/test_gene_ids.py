import numpy as np
import pandas as pd
import pytest

import pancfs as pf
from pancfs import r
from pancfs.data.gene_ids import id_kind
from pancfs.data.record import Record
from pancfs.omics.gene_matching import find_genes

SYMBOLS = [f"GENE{number}" for number in range(30)]
IDS = [f"ENSG9{number:010d}.4" for number in range(30)]


def cohort(names, seed=0, **var):
    rng = np.random.default_rng(seed)
    samples = [f"s{seed}_{number}" for number in range(60)]
    values = rng.normal(8, 1, (30, 60))
    days = rng.exponential(500 * np.exp(8 - values[0])) + 1
    clinical = pd.DataFrame({"id": samples, "os_days": days, "os_event": rng.random(60) < 0.8})
    adata = pf.read(pd.DataFrame(values, names, samples), clinical)
    adata.var = adata.var.assign(**var)
    return adata


def signature_of(adata):
    return pf.get.signature(pf.tl.signature(adata, method="univariate", n_genes=3, copy=True))


@pytest.fixture
def no_r(monkeypatch):
    monkeypatch.setattr(r, "has", lambda *packages: False)


def test_kinds_of_id():
    kinds = {"TP53": "gene symbols", IDS[0]: "Ensembl IDs", "7157": "Entrez IDs", "1007_s_at": "probe IDs"}
    assert {name: id_kind(pd.Index([name])) for name in kinds} == kinds


@pytest.mark.parametrize(
    "text",
    [
        "1_at\tA\n2_at\tA\n3_at\tB\n4_at\tB\n4_at\tC\n",
        "symbol,probe\nA,1_at\nA,2_at\nB,3_at\nB /// C,4_at\nNA,5_at\n",
        "^PLATFORM = GPL0\n#ID = probe\n!platform_table_begin\nID\tGene title\tGene symbol\n1_at\ta b\tA\n"
        "2_at\ta b\tA///A\n3_at\tb c\tB\n4_at\tc d\tB///C\n5_at\t\t\n!platform_table_end\n",
        "ID\tgene_assignment\n1_at\tNM_1 // A // a /// NM_2 // A // a\n2_at\tNM_1 // A // a\n"
        "3_at\tNM_3 // B // b\n4_at\tNM_3 // B // b /// NM_4 // C // c\n5_at\t---\n",
    ],
)
def test_probes_collapse_under_a_gene_map(tmp_path, text):
    (tmp_path / "map.txt").write_text(text)
    table = pd.DataFrame({"s1": [1.5, 2.5, 3.5, 4.5, 5.5], "s2": 6.5}, [f"{n}_at" for n in range(1, 6)])
    adata = pf.read(table, gene_map=tmp_path / "map.txt")
    assert adata.to_df().loc["s1"].to_dict() == {"A": 2, "B": 3.5, "5_at": 5.5}
    assert adata.var["original_id"].tolist() == ["1_at", "3_at", "5_at"]
    assert [step.dropped for step in Record.of(adata).steps] == [1, 0, 1]
    adata.write_h5ad(tmp_path / "a.h5ad")


def test_a_map_gives_biotypes_and_must_fit():
    table = pd.DataFrame(np.arange(60).reshape(30, 2) + 0.5, IDS, ["s1", "s2"]) / 4
    gene_map = pd.DataFrame({"hgnc_symbol": SYMBOLS, "gene_biotype": "lncRNA"}, [name[:-2] for name in IDS])
    adata = pf.read(table, gene_map=gene_map)
    assert adata.var["gene_type"].to_dict() == dict.fromkeys(SYMBOLS, "lncRNA")
    assert pf.read(table.set_axis(SYMBOLS), gene_map=gene_map).var_names.tolist() == SYMBOLS
    with pytest.raises(pf.InputError, match="gene_map= needs a column of the Ensembl IDs"):
        pf.read(table, gene_map=pd.DataFrame({"id": ["1", "2"], "symbol": ["A", "B"]}))


def test_a_files_own_names_match_without_r(no_r):
    training = cohort(SYMBOLS)
    signature, expected = signature_of(training), cohort(SYMBOLS, 1)
    for other in (
        cohort(IDS, 1, gene_name=SYMBOLS),
        cohort([f"{number + 1}|{symbol}" for number, symbol in enumerate(SYMBOLS)], 1),
        cohort(list(map("|".join, zip(IDS, SYMBOLS, strict=True))), 1),
    ):
        pd.testing.assert_series_equal(signature.predict(other), signature.predict(expected))
        np.testing.assert_array_equal(*(pf.pp.combine({"a": training, "b": b}).X for b in (other, expected)))
        pf.tl.signature(training, method="univariate", n_genes=3, measurable_in=[other])
        assert pf.get.signature(training).genes == signature.genes
        pf.tl.km_scan(other, ["GENE0"], n_random=0)
        assert other.uns["km_scan"]["table"].index.tolist() == [other.var_names[0]]


def test_probes_with_a_name_column_are_averaged_for_scoring(no_r):
    signature, new = signature_of(cohort(SYMBOLS)), cohort(SYMBOLS, 1).to_df().T
    probes = pd.concat([new - 0.5, new + 0.5]).set_axis([f"{n}_at" for n in range(60)])
    adata = pf.read(probes)
    adata.var["Gene Symbol"] = SYMBOLS * 2
    np.testing.assert_allclose(signature.predict(adata), signature.predict(new), atol=1e-4)


def test_other_kinds_of_id_are_named(no_r):
    training, other = cohort(SYMBOLS), cohort(IDS, 1)
    for attempt in (
        lambda: signature_of(training).predict(other),
        lambda: pf.pp.combine({"a": training, "b": other}),
        lambda: pf.tl.km_scan(other, "GENE0"),
        lambda: pf.tl.validate(training, method="univariate", baselines=[], external={"b": other}),
    ):
        with pytest.raises(pf.InputError, match=r"kinds of gene ID differ.*ENSG9.*gene_map="):
            attempt()


def test_bioconductor_matches_ids_and_old_symbols():
    if not r.has("org.Hs.eg.db"):
        pytest.skip("needs org.Hs.eg.db")
    wanted = pd.Index(["TP53", "KRAS", "CDKN2A"])
    assert find_genes(wanted, pd.Index(["3845", "7157", "1"])).tolist() == [1, 0, -1]
    assert find_genes(wanted, pd.Index(["ENSG00000141510.18", "ENSG00000133703"])).tolist() == [0, 1, -1]
    assert find_genes(wanted, pd.Index(["KRAS2", "A1BG"])).tolist() == [-1, 0, -1]
    # HTT was also a name of the serotonin transporter.
    assert find_genes(pd.Index(["SLC6A4"]), pd.Index(["HTT"])).tolist() == [-1]


def test_rows_called_na_and_dates():
    table = pd.DataFrame({"s1": [1, 2, 3], "s2": [4, 5, 6]})
    assert pf.read(table.set_axis(["NA", "A", "NA"])).var_names.tolist() == ["A"]
    assert pf.read(table.set_axis(["NA", "A", "B"])).n_vars == 3
    with pytest.warns(pf.PancfsWarning, match="into dates: 3/1/2020"):
        assert pf.read(table.set_axis(["3/1/2020", "3/1/2020", "B"])).n_vars == 3


def test_the_training_files_own_names_go_with_the_signature(no_r):
    training, new = cohort(IDS, gene_name=SYMBOLS), cohort(SYMBOLS, 1)
    signature = pf.Signature.from_json(signature_of(training).to_json())
    pd.testing.assert_series_equal(signature.predict(new), signature.predict(cohort(IDS, 1)))
    pf.tl.validate(training, method="univariate", baselines=[], external={"new": new})
    pf.tl.signature(training, method="gene_list", genes=["GENE0", "GENE7"])
    assert sorted(pf.get.signature(training).genes) == [IDS[0], IDS[7]]
