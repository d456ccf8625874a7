import re
from collections.abc import Iterable
from typing import Unpack

import numpy as np
import pandas as pd
from anndata import AnnData

from pancfs._utils.errors import InputError, some, warn
from pancfs._utils.options import takes
from pancfs.data.cells import refuse_unassigned_cells
from pancfs.data.design import GENE_OPTIONS, SURVIVAL_OPTIONS, DataOptions, Design
from pancfs.data.eligibility import joined_twins
from pancfs.data.names import column, header_key
from pancfs.data.outcomes import Classes
from pancfs.data.samples import patient_ids
from pancfs.data.tissue import tissue_rank
from pancfs.omics.association import fisher_test, rank_test
from pancfs.results.fingerprint import Fingerprint
from pancfs.results.kinds import (
    TableOne,
)
from pancfs.results.storage import writable

MOST_DEFAULT_LEVELS, MOST_LEVELS = 12, 50
# Words that mark a column as an identifier, or as follow-up, whose censoring these tests would ignore.
_NOT_BASELINE = re.compile(
    r"^(patient|sample|status)$"
    r"|(^|_)(id|barcode|time|event|os|dss|dfs|dfi|pfs|pfi|rfs|vital|death|survival|follow(up)?)(_|$)"
)


@takes(DataOptions, without=[*SURVIVAL_OPTIONS[:-1], "batch_key", *GENE_OPTIONS])
def table_one(
    adata: AnnData,
    *,
    groupby: str,
    columns: str | Iterable[str] | None = None,
    key_added: str = "table_one",
    copy: bool = False,
    **options: Unpack[DataOptions],
) -> AnnData | None:
    """Compare the patients of two or more groups, as a paper's first table does.

    Each patient counts once in a group, by their primary tumour sample. Numbers get Mann–Whitney's
    test (Kruskal–Wallis's for three or more groups). Text, categories and 0/1 flags get Fisher's
    exact test. The p-values are not adjusted for the number of variables.

    Parameters
    ----------
    adata
        Samples with clinical columns in ``obs``.
    groupby
        The ``obs`` column that forms the groups. Samples with no group are left out.
    columns
        The ``obs`` columns to describe. By default, every one that varies, except identifiers, follow-up,
        dates, and text with over 12 levels.
    {DataOptions}
    key_added, copy
        Where in ``uns`` the result goes, and whether to write to a copy and return that.

    Returns
    -------
    ``None``, or the copy. ``uns[key_added]`` holds ``params`` and ``table``: ``variable``, ``level``, a
    column for each group, and the variable's ``pvalue`` and ``test``. A cell is a count with its share of the
    known values, or a median with its quartiles. Missing values are counted apart, and not tested.

    Examples
    --------
    >>> adata = pf.datasets.simulate(n_tumors=100, n_genes=200)
    >>> pf.tl.table_one(adata, groupby="sex", columns=["age", "stage"])
    >>> pf.get.table_one(adata)
    """
    adata = writable(adata, copy=copy)
    design = Design.resolve(adata, groupby=groupby, **options)
    obs = _patients(adata, design, groupby)
    groups = Classes.of(obs[groupby])
    if len(groups.names) > MOST_DEFAULT_LEVELS:
        raise InputError(
            f"{groupby!r} has {len(groups.names)} values; the table takes up to {MOST_DEFAULT_LEVELS} groups."
        )
    if columns is None:
        names = [name for name in obs if name != groupby and _is_baseline(obs[name])]
    else:
        names = [columns] if isinstance(columns, str) else list(dict.fromkeys(columns))
    if not names:
        raise InputError(f"There is no clinical column to describe. Name some of: {some(obs.columns, 20)}.")

    rows = [row for name in names for row in _describe(column(obs, name, "columns"), groups)]
    # An h5ad file can't hold a slash in a column's name, so a look-alike stands in.
    headers = [
        f"{name.replace('/', '∕')} (n = {n})" for name, n in zip(groups.names, groups.sizes, strict=True)
    ]
    table = pd.DataFrame(rows, columns=["variable", "level", *headers, "pvalue", "test"])
    fingerprint = Fingerprint.of_table(adata.obs, [groupby, *names])
    TableOne(params={"columns": names}, design=design, fingerprint=fingerprint, table=table).store(
        adata, key_added
    )
    return adata if copy else None


def _patients(adata: AnnData, design: Design, groupby: str) -> pd.DataFrame:
    """One row for each patient of each group."""
    obs = adata.obs
    patients = patient_ids(obs, design.patient)
    refuse_unassigned_cells(obs, patients)
    rows = np.lexsort((obs.index.to_numpy(str), tissue_rank(obs, design.tissue)))
    labels = column(obs, groupby, "groupby").iloc[rows]
    members = pd.DataFrame({"patient": patients[rows], "group": labels.to_numpy()}, rows)
    members = members.dropna().drop_duplicates()
    rows = members.index.to_numpy()
    members = members.assign(
        patient=joined_twins(adata, design.layer, patients, rows, None)[rows]
    ).drop_duplicates()
    if shared := members["patient"].duplicated().sum():
        warn(f"{shared} patients are in several groups of {groupby!r}; the tests assume that none is.")
    return obs.iloc[members.index]


def _is_number(values: pd.Series) -> bool:
    return pd.api.types.is_numeric_dtype(values) and not values.dropna().isin([0, 1]).all()


def _is_baseline(values: pd.Series) -> bool:
    if _NOT_BASELINE.search(header_key(values.name)) or values.dtype.kind in "mM":
        return False
    levels = values.nunique()
    return levels > 1 and (_is_number(values) or levels <= min(MOST_DEFAULT_LEVELS, values.count() - 1))


def _describe(values: pd.Series, groups: Classes) -> list[list[object]]:
    """The table's rows for one variable."""
    known = values.notna().to_numpy()
    codes, count = groups.codes[known], len(groups.names)
    if _is_number(values):
        numbers = values[known].to_numpy(np.float64)
        if np.isinf(numbers).any():
            raise InputError(f"The column {values.name!r} holds infinite values. Set them to missing.")
        parts = [numbers[codes == code] for code in range(count)]
        test, pvalue = rank_test(parts)
        lines = [("median [IQR]", [_quartiles(part) for part in parts])]
    else:
        positions, levels = pd.factorize(values[known], sort=True)
        if len(levels) > MOST_LEVELS:
            raise InputError(
                f"The column {values.name!r} has {len(levels)} different values that are not numbers. "
                f"Make it numeric, or merge it into at most {MOST_LEVELS} levels."
            )
        counts = np.bincount(positions * count + codes, minlength=len(levels) * count).reshape(-1, count)
        test, pvalue = fisher_test(counts)
        shares = counts / np.maximum(counts.sum(axis=0), 1)
        lines = [
            (_text(level), [f"{n} ({share:.0%})" for n, share in zip(counts[row], shares[row], strict=True)])
            for row, level in enumerate(levels)
        ]
    if not known.all():
        lines.append(("missing", [str(n) for n in np.bincount(groups.codes[~known], minlength=count)]))
    return [[str(values.name), level, *cells, pvalue, test] for level, cells in lines]


def _quartiles(numbers: np.ndarray) -> str:
    if not len(numbers):
        return "none"
    median, low, high = map(_text, np.quantile(numbers, [0.5, 0.25, 0.75]))
    return f"{median} [{low}, {high}]"


def _text(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.0f}" if abs(value) >= 1000 else f"{value:.4g}"
    return str(value)
