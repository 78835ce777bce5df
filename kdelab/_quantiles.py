"""Inverting an estimate's distribution function."""

import numpy as np

from ._fast import Kernel, distribution
from ._fast.sums import is_small
from ._sample import Sample
from ._types import Array

_RANK_SLACK = 1e-9  # a running total of masses is not more wrong than this, relatively
_EXTREME, _EXTREME_REACHES = 1e-6, 25  # a level so near 0 or 1 may lie this far beyond the data
_EXACT_TOLERANCE, _FAST_TOLERANCE = 1e-15, 1e-10  # relative to the level


def quantiles(kernel: Kernel, q: Array, sample: Sample, exact: bool) -> Array:
    """The x at which the area to the left is q, for levels in [0, 1]."""
    from scipy.optimize.elementwise import find_root  # slow to import, and rarely needed

    sample, domain, h = sample.sorted(), sample.domain, kernel.h[0]
    values = sample.values[:, 0]
    below, above = (-np.inf, np.inf) if domain.periodic else kernel.window.support
    if domain.walls:  # a reflection can send a bump's tail either way
        below, above = min(below, -above), max(above, -below)
    ends = np.clip([values[0] + h * below, values[-1] + h * above], domain.low, domain.high)
    x = np.where(q == 0, ends[0], ends[1])
    inner = (q > 0) & (q < 1)
    levels = q[inner]
    # Smoothing moves probability by at most the window's reach, so the data bracket the answer.
    ranks = np.outer([1 - _RANK_SLACK, 1 + _RANK_SLACK], levels)
    origin, last = values[np.searchsorted(sample.mass_before[1:], ranks).clip(max=sample.n - 1)]
    reaches = np.where(np.minimum(levels, 1 - levels) < _EXTREME, _EXTREME_REACHES, 1.01)
    margin = domain.length if domain.periodic else reaches * kernel.reach

    def excess(u: Array, origin: Array, level: Array) -> Array:
        points = (origin + h * u).clip(domain.low, domain.high)
        areas = distribution(kernel, points[:, None], sample, exact)
        return np.asarray(np.where(points == domain.high, 1, areas) / level - 1)

    tolerance = _EXACT_TOLERANCE if exact or is_small(levels, sample) else _FAST_TOLERANCE
    found = find_root(
        excess,
        (-margin / h, (last - origin + margin) / h),
        args=(origin, levels),
        tolerances={"xatol": 10 * _EXACT_TOLERANCE, "fatol": tolerance},
    )
    # A level within rounding of 1 is never reached: the bracket's upper end stands for it.
    x[inner] = np.clip(origin + h * np.where(found.success, found.x, found.bracket[1]), *ends)
    return np.asarray(x)
