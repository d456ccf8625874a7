from . import datasets as datasets
from . import get as get
from . import nn as nn
from . import pl as pl
from . import pp as pp
from . import selectors as selectors
from . import tl as tl
from . import wavelets as wavelets
from ._utils.errors import InputError as InputError
from ._utils.errors import PancfsError as PancfsError
from ._utils.errors import PancfsWarning as PancfsWarning
from ._utils.parallel import workers as workers
from .data.outcomes import Survival as Survival
from .io import read as read
from .nn.layers import FeatureSelection as FeatureSelection
from .reporting import report as report
from .reporting.calculator import calculator as calculator
from .reporting.submission import submission as submission
from .signature.model import Signature as Signature
from .signature.recipe import Recipe as Recipe
from .study.checking import check as check
from .study.doctor import doctor as doctor
from .study.evaluation import evaluate as evaluate
from .study.selection import select as select
from .study.studies import demo as demo
from .study.studies import run as run

__version__: str
