from .base import Selector as Selector
from .gated import GatedSelector as GatedSelector
from .gene_list import GeneListSelector as GeneListSelector
from .lasso import LassoSelector as LassoSelector
from .selection_layer import SelectionLayerSelector as SelectionLayerSelector
from .swt_cnn import SwtCnnSelector as SwtCnnSelector
from .univariate import UnivariateSelector as UnivariateSelector
from .wavelet_cnn import WaveletCnnSelector as WaveletCnnSelector
