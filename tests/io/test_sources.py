import tarfile

import numpy as np
import pandas as pd
import pytest

import pancfs as pf

QUANTIFIERS = {
    "salmon": ("quant.sf", ["Name", "Length", "EffectiveLength", "TPM", "NumReads"]),
    "RSEM": ("rsem.genes.results", ["gene_id", "length", "expected_count", "TPM", "FPKM"]),
    "kallisto": ("abundance.tsv", ["target_id", "length", "est_counts", "tpm", "eff_length"]),
}


def assert_holds(adata, values, source):
    pd.testing.assert_frame_equal(
        adata.to_df().T,
        values.astype("float32"),
        check_names=False,
        check_index_type=False,
        check_column_type=False,
    )
    assert adata.uns["pancfs"]["source"] == source


@pytest.mark.parametrize("tool", QUANTIFIERS)
@pytest.mark.parametrize("pattern", ["{}/{}", "{}/out/{}"])
def test_a_file_for_each_sample(values, tool, pattern, tmp_path):
    name, header = QUANTIFIERS[tool]
    for seed, sample in enumerate(values):
        path = tmp_path / pattern.format(sample, name)
        path.parent.mkdir(parents=True)
        table = pd.DataFrame(dict(zip(header, [values.index, 900, 50, values[sample], 7], strict=True)))
        (table.sample(frac=1, random_state=seed) if seed else table).to_csv(path, sep="\t", index=False)
    assert_holds(pf.read(tmp_path), values, tool)
    for one in (pf.read(path), pf.read(table.reset_index(drop=True))):
        assert one.uns["pancfs"]["units"] == "linear"
        np.testing.assert_allclose(one[:, values.index].X, [values[sample]], rtol=1e-6)


def test_measures_are_never_samples(values):
    with pytest.raises(pf.InputError, match="TPM would be read as samples"):
        pf.read(values.assign(TPM=3.5))


def test_icgc_specimens_join_by_donor(tmp_path):
    rows = [(f"DO{n}", f"SA{n}", f"G{g}", 1e-5, 10 * n + g + 1) for n in range(4) for g in range(5)]
    header = ["icgc_donor_id", "icgc_sample_id", "gene_id", "normalized_read_count", "raw_read_count"]
    pd.DataFrame(rows, columns=header).to_csv(tmp_path / "e.tsv.gz", sep="\t", index=False)
    donors = pd.DataFrame({"icgc_donor_id": ["DO3", "DO2", "DO1", "DO0"], "age": [53, 52, 51, 50]})
    adata = pf.read(tmp_path / "e.tsv.gz", donors)
    assert adata.to_df().loc["SA2", "G3"] == 24
    assert adata.obs.loc["SA2", ["patient", "age"]].tolist() == ["DO2", 52]


def test_gct(values, tmp_path):
    path = tmp_path / "e.gct"
    table = values.copy()
    table.insert(0, "Description", "na")
    path.write_text("#1.2\n8\t12\n" + table.to_csv(sep="\t"))
    assert_holds(pf.read(path), values, "GCT")
    table.insert(1, "rank", range(8))
    facts = pd.DataFrame([["na", "na", *range(12)], ["na", "na", *"ab" * 6]], ["X1", "arm"], table.columns)
    path.write_text("#1.3\n8\t12\t2\t2\n" + pd.concat([facts, table]).to_csv(sep="\t", index_label="id"))
    adata = pf.read(path)
    assert_holds(adata, values, "GCT")
    assert adata.obs[["X1", "arm"]].iloc[3].tolist() == [3, "b"]


@pytest.mark.parametrize("kinds", [["normalized_count"], ["scaled_estimate", "raw_count"]])
def test_firehose(values, kinds, tmp_path):
    lines = [["Hybridization REF", *values.columns.repeat(len(kinds))], ["gene_id", *kinds * 12]]
    for gene, row in values.iterrows():
        lines.append([gene, *(cell for value in row for cell in [0.1, value][-len(kinds) :])])
    (tmp_path / "e.txt").write_text("\n".join("\t".join(map(str, line)) for line in lines))
    assert_holds(pf.read(tmp_path / "e.txt"), values, "Firehose")


def test_geo_facts_are_unpacked(values, tmp_path):
    cells = [f"os_days: {100 * n + 100}; os_event: {n % 2}; arm (0: a; 1: b): 1" for n in range(12)]
    lines = [["!Sample_geo_accession", *values.columns], ["!Sample_characteristics_ch1", *cells]]
    (tmp_path / "s.txt").write_text(
        "".join("\t".join(line) + "\n" for line in lines) + values.to_csv(sep="\t")
    )
    saved = pd.DataFrame({"status": "Public on Jan 01 2020", "characteristics_ch1": cells}, values.columns)
    for adata in (pf.read(tmp_path / "s.txt"), pf.read(values, saved)):
        assert adata.obs["time"].tolist() == list(range(100, 1300, 100))
        assert adata.obs["event"].tolist() == [0, 1] * 6
        assert (adata.obs["arm (0: a; 1: b)"] == 1).all()


def test_gdc_visits(values, tmp_path):
    folder, cases = tmp_path / "download", values.columns.str[:12]
    folder.mkdir()
    pd.DataFrame({"cases.submitter_id": cases, "age": 60}).to_csv(
        folder / "clinical.tsv", sep="\t", index=False
    )
    days = [*range(900, 912), *["'--"] * 12, *[95] * 12]
    visits = pd.DataFrame({"cases.submitter_id": [*cases] * 3, "follow_ups.days_to_follow_up": days})
    visits.to_csv(folder / "follow_up.tsv", sep="\t", index=False)
    with tarfile.open(tmp_path / "clinical.tar.gz", "w:gz") as archive:
        archive.add(folder, "download")
    for given in (folder, folder / "clinical.tsv", tmp_path / "clinical.tar.gz"):
        assert pf.read(values, given).obs["days_to_follow_up"].tolist() == list(range(900, 912))
