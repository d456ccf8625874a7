"""The methods. Each is one record here, and no other code knows it by name.

Nothing heavy is imported, so that the command line can list them.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pkgutil import resolve_name
from typing import TYPE_CHECKING

from pancfs._utils.errors import InputError

if TYPE_CHECKING:
    from pancfs.selectors.base import Selector
    from pancfs.signature.builders import Builder

DEFAULT_METHOD, DEFAULT_BASELINE = "gated", "lasso"
MORI = "Mori et al. (2021). Scientific Reports 11:16521. doi:10.1038/s41598-021-95969-6"
TANG = "Tang et al. (2021). BioMed Research International 2021:7865856. doi:10.1155/2021/7865856"
STEPWISE = (
    "univariate Cox screening of the top 200 genes, forward stepwise Cox regression and removal of genes "
    "that were not significant in the multivariable model, each at p < 0.05"
)


@dataclass(frozen=True, kw_only=True)
class Method:
    """A way to rank genes and to build a risk formula from the ranking.

    Attributes
    ----------
    selector, builder
        A ``Selector`` class, and a function of ``builders``; or their import paths.
    ranked_by, built_by
        The ends of the Methods section's sentences "Genes were ranked by …" and "… was built by …".
    citations, survival_citations
        What to cite, and what more where the outcome is survival.
    fold_settings
        The settings that take the place of costly defaults inside folds.
    counted
        The setting that counts the units of its progress bar, if a whole study can share that bar.
    fast
        Whether a validation runs it in ten repeats of the folds by default, and not in two.
    quick
        Whether a validation also calibrates it, and tries other sizes, inside the folds by default.
    own_size
        Whether the selector's own coefficients are the model, which then has as many genes as it chose.
    given_genes
        The setting that lists the genes, if the method does not choose them.
    libraries
        Python packages that it needs, beyond NumPy and its like.
    borrows
        Whether it can use outside evidence.
    retired
        Settings that earlier releases stored, and that mean nothing any more.
    baselines, enrichment
        What a whole study adds by default: further comparators, and a test of GO enrichment.
    """

    name: str
    label: str
    selector: "str | type[Selector]"
    builder: "str | Builder" = "pancfs.signature.builders:stepwise"
    ranked_by: str
    built_by: str = STEPWISE
    citations: tuple[str, ...] = ()
    survival_citations: tuple[str, ...] = ()
    fold_settings: Mapping[str, int] = field(default_factory=dict)
    counted: str | None = None
    fast: bool = False
    quick: bool = False
    own_size: bool = False
    given_genes: str | None = None
    libraries: tuple[str, ...] = ()
    borrows: bool = False
    retired: tuple[str, ...] = ()
    baselines: tuple[str, ...] = ()
    enrichment: bool = False

    @property
    def selector_class(self) -> "type[Selector]":
        return resolve_name(self.selector) if isinstance(self.selector, str) else self.selector

    @property
    def build(self) -> "Builder":
        return resolve_name(self.builder) if isinstance(self.builder, str) else self.builder


METHODS: dict[str, Method] = {}


def register(method: Method) -> None:
    METHODS[method.name] = method


def method_named(name: str) -> Method:
    if name not in METHODS:
        raise InputError(f"There is no method {name!r}. Choose from: {', '.join(METHODS)}.")
    return METHODS[name]


register(
    Method(
        name="gated",
        label="gated",
        selector="pancfs.selectors:GatedSelector",
        builder="pancfs.signature.builders:distil",
        ranked_by="their association with the outcome and with a gated ridge model of all genes",
        built_by="forward ridge regression of that model's output on the top genes",
        fast=True,
        quick=True,
        borrows=True,
        retired=("members", "hidden", "dropout", "epochs", "step_size", "gate_step"),
    )
)
register(
    Method(
        name="selection_layer",
        label="selection_layer",
        selector="pancfs.selectors:SelectionLayerSelector",
        ranked_by="how often their weight in a neural network's selection layer was among the largest",
        built_by=f"{STEPWISE} (this step is added by pancfs, and is not part of Mori et al.'s method)",
        citations=(MORI,),
        libraries=("tensorflow",),
        fold_settings={"trials": 16},
        counted="trials",
    )
)
register(
    Method(
        name="wavelet_cnn",
        label="wavelet_cnn",
        selector="pancfs.selectors:WaveletCnnSelector",
        ranked_by="a convolutional network trained on wavelet-smoothed profiles",
        citations=(TANG,),
        libraries=("tensorflow",),
        fold_settings={"repeats": 10, "min_class_size": 3},
        baselines=("swt_cnn",),
        enrichment=True,
    )
)
register(
    Method(
        name="swt_cnn",
        label="swt_cnn",
        selector="pancfs.selectors:SwtCnnSelector",
        ranked_by="a one-block convolutional network trained on wavelet-smoothed profiles (SWT-CNN)",
        citations=("Zhao et al. (2020). BMC Bioinformatics 21:195.",),
        libraries=("tensorflow",),
        fold_settings={"repeats": 3, "min_class_size": 3},
    )
)
register(
    Method(
        name="lasso",
        label="LASSO",
        selector="pancfs.selectors:LassoSelector",
        builder="pancfs.signature.builders:own",
        ranked_by="LASSO (glmnet, cross-validated, at lambda.min)",
        built_by="taking LASSO's coefficients",
        citations=(
            "Friedman J, Hastie T, Tibshirani R (2010). Regularization paths for generalized linear "
            "models via coordinate descent. Journal of Statistical Software 33(1):1–22. "
            "doi:10.18637/jss.v033.i01",
        ),
        survival_citations=(
            "Simon N, Friedman J, Hastie T, Tibshirani R (2011). Regularization paths "
            "for Cox's proportional hazards model via coordinate descent. Journal of Statistical Software "
            "39(5):1–13. doi:10.18637/jss.v039.i05",
        ),
        own_size=True,
    )
)
register(
    Method(
        name="univariate",
        fast=True,
        label="univariate",
        selector="pancfs.selectors:UnivariateSelector",
        ranked_by="a test of each gene alone",
    )
)
register(
    Method(
        name="gene_list",
        fast=True,
        label="gene_list",
        selector="pancfs.selectors:GeneListSelector",
        builder="pancfs.signature.builders:own",
        ranked_by="their coefficients in a ridge Cox model of a given list",
        built_by="taking that model's coefficients",
        own_size=True,
        given_genes="genes",
    )
)
