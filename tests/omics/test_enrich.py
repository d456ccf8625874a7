import io
import threading
from fractions import Fraction
from http.server import BaseHTTPRequestHandler, HTTPServer
from math import comb

import anndata
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import pancfs as pf
from pancfs import r
from pancfs._utils.errors import InputError, PancfsError, PancfsWarning
from pancfs.results.kinds import Deg, Ranking

GENES = [f"G{i}" for i in range(300)]


def ranked(genes):
    ranking = pd.DataFrame({"score": -np.arange(len(genes))}, genes)
    adata = anndata.AnnData(var=pd.DataFrame(index=[*genes, "UNTESTED"]))
    Ranking(params={}, table=ranking, flow=pd.DataFrame()).store(adata, "ranking")
    return adata


def enriched(adata, *genes, **options):
    pf.tl.enrich(adata, *genes, **options)
    return pf.get.enrich(adata).set_index("ID")


@pytest.fixture
def annotation():
    if not r.has("org.Hs.eg.db", "GO.db"):
        pytest.skip("org.Hs.eg.db and GO.db are not installed")


@pytest.mark.r
def test_p_values_equal_phypers(rscript, tmp_path):
    rng = np.random.default_rng(0)
    sets = {f"set{i}": rng.choice([*GENES, "UNTESTED"], rng.integers(3, 90)) for i in range(30)}
    sets |= {"top": GENES[:40], "small": [*GENES[:9], "UNTESTED"]}
    (tmp_path / "my.gmt").write_text(
        "".join("\t".join([name, "note", *s]) + "\n" for name, s in sets.items())
    )
    printed = rscript("""
        lines <- strsplit(readLines("my.gmt"), "\\t"); universe <- paste0("G", 0:299)
        sets <- setNames(lapply(lines, function(l) intersect(l[-(1:2)], universe)), sapply(lines, `[`, 1))
        sets <- sets[lengths(sets) >= 10]
        k <- sapply(sets, function(s) sum(s %in% universe[1:100]))
        p <- phyper(k - 1, lengths(sets), 300 - lengths(sets), 100, lower.tail = FALSE)
        write.csv(data.frame(k, p, p.adjust(p, "BH")))
    """)
    expected = pd.read_csv(io.StringIO(printed), index_col=0)
    adata = ranked(GENES)
    pf.tl.enrich(adata, gene_sets=tmp_path / "my.gmt")
    adata.write_h5ad(tmp_path / "a.h5ad")
    table = pf.get.enrich(anndata.read_h5ad(tmp_path / "a.h5ad")).set_index("ID")
    assert len(table) == len(expected) < len(sets)
    np.testing.assert_allclose(
        table.loc[expected.index, ["Count", "pvalue", "p.adjust"]], expected, rtol=1e-9
    )
    best = table.iloc[0][["source", "GeneRatio", "BgRatio", "geneID"]].tolist()
    assert best == ["my", "40/100", "40/300", "/".join(GENES[:40])]
    ax = pf.pl.enrich(adata, n_terms=3)
    assert [label.get_text() for label in ax.get_yticklabels()] == [*table.index[:3], "my"]
    assert ax.collections[0].get_offsets().tolist() == [[3, 1]]


@given(st.sets(st.integers(0, 39), min_size=1), st.sets(st.integers(0, 39), min_size=1, max_size=39))
def test_p_values_are_exact_tail_probabilities(members, chosen):
    sets = {"set": [f"g{i}" for i in members] + [GENES[min(members)]]}
    table = enriched(
        ranked(GENES), [GENES[i] for i in chosen], universe=GENES[:40], gene_sets=sets, min_size=1
    )
    m, n, k = len(members), len(chosen), len(members & chosen)
    tail = Fraction(sum(comb(m, i) * comb(40 - m, n - i) for i in range(k, min(m, n) + 1)), comb(40, n))
    assert table.loc["set", ["Count", "pvalue"]].tolist() == [k, pytest.approx(float(tail), rel=1e-9)]


def test_the_universe_follows_the_result():
    adata, sets = ranked(GENES), {"a": GENES[:20], "b": GENES[10:60]}
    assert enriched(adata, gene_sets=sets, annotated_only=True, n_top=15).loc["a", "BgRatio"] == "20/60"
    degs = pd.DataFrame({"log2fc": 2.0, "padj": 0.01, "significant": np.arange(90) < 12}, GENES[:90])
    Deg(params={}, table=degs, flow=pd.DataFrame()).store(adata, "deg")
    pf.tl.key_genes(adata)
    for key in ("deg", "key_genes"):
        assert enriched(adata, key, gene_sets=sets).loc["a", ["GeneRatio", "BgRatio"]].tolist() == [
            "12/12",
            "20/90",
        ]
    with pytest.warns(PancfsWarning, match="not in the universe: TYPO"):
        assert enriched(adata, ["G1", "TYPO"], gene_sets=sets).loc["a", "BgRatio"] == "20/301"
    pf.tl.enrich(long := ranked([f"G{i}" for i in range(4000)]), gene_sets=sets)
    assert long.uns["enrich"]["params"]["n_genes"] == 1000


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"gene_sets": "GO"}, "neither a GMT file"),
        ({"gene_sets": {"a": ["ENSG1"]}}, "0 are in any set"),
        ({"gene_sets": {"a": GENES}, "n_top": 300}, "not all"),
        ({"gene_sets": {"a": GENES}, "genes": "deg"}, "no result"),
    ],
)
def test_bad_input(options, message):
    with pytest.raises(InputError, match=message):
        pf.tl.enrich(ranked(GENES), **options)


@pytest.mark.r
def test_go_and_the_old_kegg_map_equal_bioconductors_own_look_up(annotation, rscript):
    printed = rscript("""
        suppressMessages(library(org.Hs.eg.db))
        for (ids in list(get("GO:0005581", org.Hs.egGO2ALLEGS), get("05212", org.Hs.egPATH2EG)))
          cat(unlist(mget(unique(ids), org.Hs.egSYMBOL)), "\\n")
    """)
    collagens, pancreatic = (set(line.split()) for line in printed.splitlines())
    respelled = {"KRAS": "ENSG00000133703.14", "TP53": "7157", "SMAD4": "SMAD4|4089", "COL2A1": "SEDC"}
    genes = [respelled.get(gene, gene) for gene in sorted(collagens | pancreatic)]
    table = enriched(ranked([*genes, "ALB"]), gene_sets=["GO:CC", "KEGG-2011"], n_top=len(genes))
    for name, expected in ("GO:0005581", collagens), ("hsa05212", pancreatic):
        assert set(table.loc[name, "geneID"].split("/")) == {respelled.get(gene, gene) for gene in expected}
    assert table.loc["GO:0005581", "Description"] == "collagen trimer"
    assert "2011" in table.loc["hsa05212", "Description"]


@pytest.mark.r
def test_kegg_is_fetched_once_and_a_bad_reply_is_not_cached(annotation, tmp_path, monkeypatch):
    pages = {
        "/list/pathway/hsa": "hsa00001\tMade up - Homo sapiens (human)\n",
        "/link/pathway/hsa": "<html>\n",
    }

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.end_headers()
            self.wfile.write(pages[self.path].encode())

        def log_message(self, *_):
            pass

    monkeypatch.setenv("PANCFS_CACHE", str(tmp_path))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    adata = ranked(["KRAS", "TP53", "ALB", "INS", "MET", "ACTB"])
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        options = {"gene_sets": "KEGG", "kegg_url": f"http://127.0.0.1:{server.server_port}", "min_size": 1}
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            with pytest.raises(PancfsError, match="KEGG-2011"):
                pf.tl.enrich(adata, **options)
            pages["/link/pathway/hsa"] = "".join(f"hsa:{i}\tpath:hsa00001\n" for i in (3845, 7157, 4233, 1))
            fetched = enriched(adata, **options)
            pages.clear()
            pd.testing.assert_frame_equal(enriched(adata, **options), fetched)
        finally:
            server.shutdown()
    assert fetched.loc["hsa00001", ["Description", "BgRatio", "geneID"]].tolist() == [
        "Made up",
        "3/6",
        "KRAS/TP53",
    ]
