from collections.abc import Sequence

from anndata import AnnData

from pancfs._utils.errors import InputError
from pancfs._utils.files import PathLike
from pancfs.data.design import Design
from pancfs.data.eligibility import eligible_samples
from pancfs.data.outcomes import Survival
from pancfs.data.reference import StatedUnits
from pancfs.results.kinds import FittedSignature, Score
from pancfs.results.storage import writable
from pancfs.signature.model import YEARS, Signature
from pancfs.signature.new_data import Rescale


def score(
    adata: AnnData,
    signature: Signature | PathLike | None = None,
    *,
    rescale: Rescale = None,
    years: Sequence[float] = YEARS,
    layer: str | None = None,
    units: StatedUnits | None = None,
    reference_genes: str | Sequence[str] | None = None,
    key_added: str = "risk",
    copy: bool = False,
) -> AnnData | None:
    """Score every sample with a signature. Scores of its own training patients are apparent, not held-out.

    Parameters
    ----------
    adata
        The samples to score. They need no follow-up.
    signature
        A signature or its file. By default, the one that :func:`signature` stored in ``adata``.
    rescale
        ``"cohort"`` for another platform: each gene is scaled by this cohort's own tumours.
        ``"none"`` states that the assay is that of training, though the mix of patients differs.
    years
        The horizons of the survival probabilities.
    layer
        Take the values from this layer. A stored signature uses the one that it was fitted on.
    units, reference_genes
        As in ``pf.read``. The units must be stated if too few genes are given to verify them.
    key_added
        The name of the new ``obs`` column, and the start of the other columns' names.
    copy
        Return a changed copy, and leave ``adata`` as it is.

    Returns
    -------
    The copy, if ``copy``. Writes ``obs[key_added]`` (higher means worse), ``obs[f"{key_added}_group"]``,
    ``obs[f"{key_added}_survival_1y"]`` and so on, and the ``params`` in ``uns[key_added]``, which say
    whether the scores are ``apparent``, and their ``scaling``. With a clinical model and its covariates,
    ``obs[f"{key_added}_combined_risk"]`` and so on are added. A column of your own is never overwritten.

    Examples
    --------
    With ``adata`` from the example of :func:`pancfs.tl.signature`:

    >>> new = pf.datasets.simulate(n_tumors=30, n_normals=0, n_genes=200, rng=1)
    >>> pf.tl.score(new, pf.get.signature(adata))
    >>> new.obs[["risk", "risk_group", "risk_survival_1y"]].head()
    """
    adata = writable(adata, copy=copy)
    if signature is None:
        signature = FittedSignature.load(adata, "signature").signature
    elif not isinstance(signature, Signature):
        signature = Signature.load(signature)
    stored = FittedSignature.all_in(adata).values()
    own = next((fitted for fitted in stored if fitted.signature.formula() == signature.formula()), None)
    if own is not None and own.design is not None:
        layer = layer or own.design.layer

    scores = signature.score(
        adata, rescale=rescale, layer=layer, years=years, units=units, reference_genes=reference_genes
    )
    scaling = scores.pop("scaling").iloc[0]
    params = {
        "formula": signature.formula(),
        "endpoint": signature.endpoint,
        "rescale": rescale,
        "scaling": scaling,
    }
    Score(
        params={**params, "layer": layer, "apparent": own is not None or _trained_on(signature, adata)}
    ).store(
        adata,
        key_added,
        {
            f"obs/{key_added}" + f"_{name}".removeprefix("_risk"): column.array
            for name, column in scores.items()
        },
    )
    return adata if copy else None


def _trained_on(signature: Signature, adata: AnnData) -> bool:
    try:
        outcome = eligible_samples(adata, Design.resolve(adata, endpoint=signature.endpoint)).outcome
    except InputError:  # new patients need no follow-up
        return False
    return isinstance(outcome, Survival) and signature.was_fitted_on(outcome)
