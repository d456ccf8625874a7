from ._simulate import simulate as simulate
from ._simulate_methylation import simulate_methylation as simulate_methylation
from ._tcga import tcga as tcga
