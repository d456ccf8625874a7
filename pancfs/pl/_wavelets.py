from itertools import pairwise

import numpy as np
from anndata import AnnData
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from pancfs._utils.errors import InputError, some
from pancfs._utils.files import PathLike
from pancfs.data.normalization import log_values
from pancfs.pl._style import GREY, HIGH, LOW, PALETTE, Size, panels
from pancfs.results.kinds import Denoised, Ranking
from pancfs.wavelets.transform import approximation, filled


def wavelet_decomposition(
    adata: AnnData,
    sample: str | None = None,
    *,
    n_genes: int = 200,
    key: str = "wavelet",
    figsize: Size | None = None,
    save: PathLike | None = None,
) -> Figure:
    """One profile with its approximation, what each level removes, and the cohort's distortion by level.

    Parameters
    ----------
    adata
        After ``pf.pp.wavelet_denoise``.
    sample
        The sample to draw; by default the first.
    n_genes
        How many genes are drawn, from the start of the signal.
    key
        The ``key_added`` of ``pf.pp.wavelet_denoise``.
    figsize, save
        The figure's size in inches, and a file to write it to.

    Returns
    -------
    The matplotlib figure. With ``save``, the figure is also written to that file.

    Examples
    --------
    With ``adata`` from the example of :func:`pancfs.pp.wavelet_denoise`:

    >>> figure = pf.pl.wavelet_decomposition(adata)
    """
    denoised = Denoised.load(adata, key)
    params, errors = denoised.params, denoised.table["distortion"]
    wavelet, level = params["wavelet"], int(params["level"])
    sample = adata.obs_names[0] if sample is None else sample
    if sample not in adata.obs_names:
        raise InputError(f"There is no sample {sample!r}. The samples are: {some(adata.obs_names)}.")
    position = adata.var[f"{key}_position"].to_numpy()
    order = np.argsort(position)[(position < 0).sum() :]  # -1 marks a gene outside mask_var
    profile = filled(log_values(adata, params.get("layer"))[0])[adata.obs_names.get_loc(sample), order]
    stages = [profile[:n_genes], *(approximation(profile, wavelet, k + 1)[:n_genes] for k in range(level))]

    with panels(level + 2, figsize, save, each=(7.5, 1.7), columns=1) as (figure, (top, *middle, bottom)):
        top.plot(stages[0], color=GREY, linewidth=0.7, label="Measured")
        top.plot(stages[-1], color=HIGH, linewidth=1.4, label=f"Kept at level {level}")
        top.set_title(f"{sample}, {wavelet}", loc="left")
        top.set(ylabel="Log expression", xmargin=0.01)
        top.legend(loc="lower right", bbox_to_anchor=(1, 1), ncols=2, borderaxespad=0)
        for k, (ax, (finer, coarser)) in enumerate(zip(middle, pairwise(stages), strict=True), 1):
            ax.sharex(top)
            ax.plot(finer - coarser, color=LOW, linewidth=0.7)
            ax.set(ylabel=f"Removed\nby level {k}", xmargin=0.01)
        middle[-1].set_xlabel(f"Position along the genes (order: {params['gene_order']})")
        bottom.plot(errors.index, errors, "o-", color=GREY)
        bottom.plot(level, errors[level], "o", color=HIGH, markersize=8)
        bottom.set(xlabel="Level", ylabel="Distortion,\nall samples", xticks=errors.index, ymargin=0.15)
        bottom.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
        figure.align_ylabels()
    return figure


def basis_comparison(
    adata: AnnData, *, key: str = "ranking", figsize: Size | None = None, save: PathLike | None = None
) -> Figure:
    """The 56 bases of ``wavelet="scan"``: held-out C with its 95% interval, apparent AUCs and gene counts.

    Parameters
    ----------
    adata
        After ``pf.tl.signature`` or ``pf.tl.select`` with ``method="wavelet_cnn", wavelet="scan"``.
    key
        Where the ranking is stored.
    figsize, save
        The figure's size in inches, and a file to write it to.

    Returns
    -------
    The matplotlib figure. With ``save``, the figure is also written to that file.

    Examples
    --------
    The settings are tiny, so that it ends in seconds. For real work, keep the defaults.

    >>> adata = pf.datasets.simulate(n_tumors=100, n_genes=200)
    >>> pf.tl.select(adata, method="wavelet_cnn", wavelet="scan", n_genes=2, repeats=1, epochs=1)
    >>> figure = pf.pl.basis_comparison(adata)
    """
    result = Ranking.current(adata, key).details
    if "bases" not in result:
        raise InputError(
            f"uns[{key!r}] holds no 'bases' table. Run pf.tl.signature with method='wavelet_cnn' and "
            "wavelet='scan'."
        )
    bases = result["bases"].sort_values(["held_out_c", "n_genes"], ascending=[False, True])
    rows, chosen = np.arange(len(bases)), bases.index == result["wavelet"]

    with panels(3, figsize, save, each=(2.7, 8.6)) as (figure, (held_out, apparent, size)):
        c, margin = bases["held_out_c"], 1.96 * bases["held_out_c_se"]
        held_out.axvline(0.5, color="black", linewidth=0.7, linestyle=":")
        held_out.hlines(rows, (c - margin).clip(0), (c + margin).clip(upper=1), color=GREY, linewidth=0.7)
        held_out.scatter(c, rows, s=16, c=np.where(chosen, HIGH, "black"), zorder=3)
        held_out.set_xlabel(f"Held-out C ({result['n_held_out']} patients)")
        held_out.set_title(f"Chosen: {result['wavelet']}", loc="left", color=HIGH)
        for years, marker, color in ((3, "o", LOW), (5, "s", PALETTE[2])):
            auc = bases[f"apparent_auc_{years}y"]
            label = f"{years} years" + (": too few patients" if auc.isna().all() else "")
            apparent.scatter(auc, rows, s=14, marker=marker, color=color, label=label)
        apparent.legend(loc="lower left", bbox_to_anchor=(0, 1), borderaxespad=0, handletextpad=0)
        apparent.set(xlabel="Apparent AUC", xlim=(0.48, 1.02))
        size.barh(rows, bases["n_genes"], color=np.where(chosen, HIGH, GREY))
        size.set_xlabel("Genes in the model")
        size.xaxis.set_major_locator(MaxNLocator(5, integer=True))
        for ax in (held_out, apparent, size):
            ax.set(ylim=(len(bases), -1), yticks=[])
        held_out.set_yticks(rows, bases.index, fontsize=8)
    return figure
