"""The methods. Each is a selector and a builder, and a new one is one more line here."""

from typing import Any, NamedTuple

from pancfs import selectors
from pancfs._utils.errors import InputError
from pancfs.signature.builders import Builder, distil, own, stepwise


class Method(NamedTuple):
    """A selector's class name in ``pancfs.selectors``, and the builder for survival."""

    selector: str
    builder: Builder

    @property
    def selector_class(self) -> Any:
        return getattr(selectors, self.selector)


METHODS = {
    "gated": Method("GatedSelector", distil),
    "selection_layer": Method("SelectionLayerSelector", stepwise),
    "wavelet_cnn": Method("WaveletCnnSelector", stepwise),
    "swt_cnn": Method("SwtCnnSelector", stepwise),
    "lasso": Method("LassoSelector", own),
    "univariate": Method("UnivariateSelector", stepwise),
    "gene_list": Method("GeneListSelector", own),
}


def method_named(name: str) -> Method:
    if name not in METHODS:
        raise InputError(f"There is no method {name!r}. Choose from: {', '.join(METHODS)}.")
    return METHODS[name]
