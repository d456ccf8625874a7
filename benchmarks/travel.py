"""How a signature travels: adapted to another cohort's platform, and given data on a wrong scale.

python benchmarks/travel.py adapt     # real pairs of cohorts
python benchmarks/travel.py scales    # held-out patients, and wrong scales simulated from them
"""

import argparse
import logging
import warnings

import numpy as np
import pandas as pd
from panel_data import WIDE, load

import pancfs as pf

REFERENCE_TUMOURS, PATIENTS_ALONE = 40, 40
COHORTS = (
    *("tcga_paad", "icgc_paca_ca", "pdac_pcsi", "tcga_acc", "bladder_imvigor210", "breast_gse25066"),
    *("colorectal_gse17536", "dlbcl_lenz_rchop", "melanoma_liu", "tcga_blca", "tcga_lgg", "tcga_luad"),
)


def fit(adata, **options):
    return pf.get.signature(pf.tl.signature(adata, copy=True, **options))


def is_high(signature, values, **options):
    """Each patient's group, or NaN for all of them if the data are refused."""
    try:
        return (signature.predict(values, **options) > signature.cutoff).to_numpy(float)
    except pf.InputError:
        return np.full(len(values), np.nan)


def one_at_a_time(signature, values, **options):
    return np.concatenate([is_high(signature, values.iloc[[row]], **options) for row in range(len(values))])


def adapt():
    rows = {}
    for task in (task for task in WIDE if ">" in task):
        first, second = map(load, task.split(">"))
        if second.n_obs < REFERENCE_TUMOURS + 20:
            continue
        shared = first.var_names.intersection(second.var_names[second.X.std(axis=0) > 0])
        signature = fit(first[:, shared].copy())
        values = second[:, shared].to_df().sample(frac=1, random_state=0)
        expected = is_high(signature, values, rescale="cohort", units="log")[REFERENCE_TUMOURS:]
        local = signature.adapt(values[:REFERENCE_TUMOURS], units="log")
        found = one_at_a_time(local, values[REFERENCE_TUMOURS:])
        rows[task] = {
            "patients": len(found),
            "same group": np.mean(found == expected),
            "refused": np.isnan(found).mean(),
        }
    return pd.DataFrame(rows).T


def wrong_scales(values, signature):
    """Simulated from log2 values. All but the last two keep every gene."""
    linear, genes = 2**values - 1, signature.genes
    along = values.copy()
    along[genes] += signature.coefficients * signature.model.spread / (signature.coefficients**2).sum()
    panel = linear[genes].clip(lower=0)
    return {
        "right scale": values,
        "Ct": 35 - values,
        "natural log": values * np.log(2),
        "log10": values * np.log10(2),
        "FPKM for TPM": np.log2(linear.clip(lower=0) / 2.5 + 1),
        "2 log2 units up": values + 2,
        "1 SD along the risk": along,
        "panel, counts": (panel * 20).round(),
        "panel, own CPM": np.log2(panel.div(panel.sum(axis=1), axis=0) * 1e6 + 1),
    }


def scales():
    """Each case's share of patients who are refused, and who are scored into the wrong group."""
    rows = []
    for name in COHORTS:
        adata = load(name)
        order = np.random.default_rng(0).permutation(adata.n_obs)
        held_out, training = np.split(order, [adata.n_obs // 3])
        signature, values = fit(adata[training].copy()), adata[held_out].to_df()
        truth = signature.model.risk(values[signature.genes].to_numpy()) > signature.cutoff
        centred = np.abs(values.mean()).median() < 1  # z-scores have no linear scale to get wrong
        for case, data in ({"right scale": values} if centred else wrong_scales(values, signature)).items():
            units = "counts" if case == "panel, counts" else "log"
            alone = data if case == "right scale" else data[:PATIENTS_ALONE]
            for way, found in (
                ("one patient", one_at_a_time(signature, alone, units=units)),
                ("cohort", is_high(signature, data, units=units)),
            ):
                moved = found == ~truth[: len(found)]
                rows.append((case, way, name, len(found), np.isnan(found).sum(), moved.sum(), moved.mean()))
    table = pd.DataFrame(rows, columns=["case", "way", "cohort", "patients", "refused", "moved", "share"])
    cases = table.groupby(["case", "way"], sort=False)
    totals = cases[["patients", "refused", "moved"]].sum()
    shares = totals[["refused", "moved"]].div(totals["patients"], axis=0)
    return shares.assign(patients=totals["patients"], most_moved=cases["share"].max())


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", choices=["adapt", "scales"])
    logging.disable(logging.INFO)
    warnings.simplefilter("ignore", pf.PancfsWarning)
    print({"adapt": adapt, "scales": scales}[parser.parse_args().table]().round(3).to_string())
