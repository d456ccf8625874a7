from collections.abc import Sequence

from anndata import AnnData

from pancfs import get
from pancfs._utils.files import PathLike
from pancfs.results.storage import store, writable
from pancfs.signature.model import YEARS, Signature
from pancfs.signature.new_data import Rescale


def score(
    adata: AnnData,
    signature: Signature | PathLike | None = None,
    *,
    rescale: Rescale = None,
    years: Sequence[float] = YEARS,
    layer: str | None = None,
    key_added: str = "risk",
    copy: bool = False,
) -> AnnData | None:
    """Score every sample with a signature. Scores of its own training patients are apparent, not held-out.

    Parameters
    ----------
    signature
        A signature or its file. By default, the one that :func:`signature` stored in ``adata``.
    rescale
        ``"cohort"`` for another platform: each gene is scaled by this cohort's own tumours.
    years
        The horizons of the survival probabilities.

    Returns
    -------
    The copy, if ``copy``. Writes ``obs[key_added]`` (higher means worse), ``obs[f"{key_added}_group"]``,
    ``obs[f"{key_added}_survival_1y"]`` and so on, and the ``params`` in ``uns[key_added]``.
    """
    adata = writable(adata, copy=copy)
    if signature is None:
        signature = get.signature(adata)
    elif not isinstance(signature, Signature):
        signature = Signature.load(signature)
    for name, column in signature.score(adata, rescale=rescale, layer=layer, years=years).items():
        adata.obs[key_added + f"_{name}".removeprefix("_risk")] = column.array
    store(adata, key_added, params={"formula": signature.formula(), "rescale": rescale, "layer": layer})
    return adata if copy else None
