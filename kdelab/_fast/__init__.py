"""Quicker ways to the numbers that the plain formulas give. Chapter 13 explains the ideas.

Nothing here is needed to understand an estimate, and tests hold all of it to the formulas.
`estimates` is the way in. `direct` sums every term, in blocks and on several `threads`. `nearby`
leaves out the samples that are beyond the window's reach, `lattice` bins dense samples and
convolves, and `sums` chooses between them. `tails` keeps logarithms accurate far from the data.
`grids`, `pairs` and `neighbours` serve grids, sums over pairs of samples, and `KNN`.
"""

from .direct import Kernel as Kernel
from .estimates import density as density
from .estimates import distribution as distribution
from .estimates import log_density as log_density
from .estimates import loo_log_density as loo_log_density
from .grids import grid_sum as grid_sum
from .nearby import mean_shift as mean_shift
