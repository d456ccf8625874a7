from ._simulate import simulate as simulate
from ._tcga import tcga as tcga
