from . import datasets as datasets
from . import get as get
from . import nn as nn
from . import pl as pl
from . import pp as pp
from . import selectors as selectors
from . import tl as tl
from . import wavelets as wavelets
from .core.errors import InputError as InputError
from .core.errors import PancfsError as PancfsError
from .core.errors import PancfsWarning as PancfsWarning
from .core.outcomes import Survival as Survival
from .core.parallel import workers as workers
from .io import read as read
from .nn.layers import FeatureSelection as FeatureSelection
from .reporting.doctor import doctor as doctor
from .reporting.report import report as report
from .reporting.selection import select as select
from .reporting.studies import demo as demo
from .reporting.studies import run as run
from .signature.model import Signature as Signature
from .signature.recipe import Recipe as Recipe

__version__: str
