import numpy as np
from anndata import AnnData

from pancfs._utils.errors import InputError
from pancfs._utils.seeds import Rng, resolve_seed
from pancfs.data.design import Mask, gene_mask
from pancfs.data.normalization import log_values
from pancfs.results.kinds import Denoised
from pancfs.results.storage import writable
from pancfs.wavelets.bases import check_basis
from pancfs.wavelets.order import GeneOrder, arrange, order_from_var
from pancfs.wavelets.transform import approximation, check_level, distortion, filled

LEVELS_SHOWN = 5


def wavelet_denoise(
    adata: AnnData,
    wavelet: str = "bior1.5",
    *,
    level: int = 2,
    gene_order: GeneOrder = "name",
    layer: str | None = None,
    mask_var: Mask | None = None,
    rng: Rng = 0,
    key_added: str = "wavelet",
    copy: bool = False,
) -> AnnData | None:
    """Keep the low-frequency part of each sample's log expression, by a stationary wavelet transform.

    The transform runs along the genes, so each value becomes a blend of its neighbours in ``gene_order``.
    ``method="wavelet_cnn"`` does its own transform: call this to look at it, or to choose the level.

    Parameters
    ----------
    adata
        Samples × genes. Counts and linear values are put on the log2 scale first.
    wavelet
        One of ``pf.wavelets.BASES``.
    level
        Each further level blends twice as many neighbours.
    gene_order
        ``"name"``, ``"shuffled"``, a column of ``var`` to sort by, or a sequence of gene names.
    layer
        Take the values from this layer instead of ``X``.
    mask_var
        Transform only these genes: a boolean array, or the name of such a column of ``var``.
    rng
        Decides a shuffled order.
    key_added
        Names the fields written.
    copy
        Return a changed copy, and leave ``adata`` as it is.

    Returns
    -------
    The copy, if ``copy``. Writes:

    ``layers[key_added]``
        The approximation, on the input's log scale and in the order of ``var``. A missing value stays
        missing; its neighbours see the gene's mean. Genes outside ``mask_var`` are NaN.
    ``var[key_added + "_position"]``
        Each gene's place along the signal; -1 outside ``mask_var``.
    ``uns[key_added]``
        ``params``, and in ``table`` the ``rmse`` and the ``distortion`` (the squared error as a share of a
        profile's variance) at each level up to 5, or up to ``level``.

    Examples
    --------
    >>> adata = pf.datasets.simulate(n_tumors=100, n_genes=200)
    >>> pf.pp.wavelet_denoise(adata, level=2)
    >>> adata.uns["wavelet"]["table"]
    """
    check_basis(wavelet)
    check_level(level)
    if key_added == layer:
        raise InputError(
            f"The result would replace its own input, layers[{layer!r}]. Choose another key_added."
        )
    adata = writable(adata, copy=copy)
    seed = resolve_seed(rng)
    columns = np.flatnonzero(gene_mask(adata, mask_var))
    order = columns[arrange(adata.var_names[columns], order_from_var(adata.var, gene_order), seed)]
    position = np.full(adata.n_vars, -1)
    position[order] = np.arange(len(order))
    values, _ = log_values(adata, layer)
    signal = filled(values.take(order, axis=1))
    smooth = approximation(signal, wavelet, level).take(position, axis=1)
    smooth[np.isnan(values) | (position < 0)] = np.nan
    named = gene_order if isinstance(gene_order, str) else "given"
    Denoised(
        params={"wavelet": wavelet, "level": level, "gene_order": named, "layer": layer, "seed": seed},
        table=distortion(signal, wavelet, range(1, max(level, LEVELS_SHOWN) + 1)),
    ).store(adata, key_added, {f"layers/{key_added}": smooth, f"var/{key_added}_position": position})
    return adata if copy else None
