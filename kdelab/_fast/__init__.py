"""Quicker ways to the numbers that the plain formulas give. Chapter 13 explains the ideas.

Nothing here is needed to understand an estimate, and tests hold all of it to the formulas.
`estimates` is the way in. `direct` sums every term, in blocks and on several `threads`. `nearby`
leaves out the samples that are beyond the window's reach, `lattice` bins dense samples and
convolves, and `sums` chooses between them. `tails` keeps logarithms accurate far from the data.
`grids`, `pairs` and `neighbours` serve grids, sums over pairs of samples, and `KNN`.
"""

from .direct import Kernel
from .estimates import (
    LARGEST_LOG_VOLUME,
    density,
    distribution,
    log_density,
    loo_log_density,
)
from .nearby import mean_shift

__all__ = [
    "LARGEST_LOG_VOLUME",
    "Kernel",
    "density",
    "distribution",
    "log_density",
    "loo_log_density",
    "mean_shift",
]
