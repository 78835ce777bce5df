"""The logarithms of sums that are too small for a fast method to get their digits right."""

import math

import numpy as np
import scipy

from .._groups import cell_means
from .._sample import Sample
from .._types import Array, Indices
from .direct import Kernel, direct_log_sum
from .nearby import patches
from .neighbours import radii_on_line

_NEGLIGIBLE = 10  # the samples that are left out add less than e⁻¹⁰ of what the nearest one does
_FARTHEST = 1e150  # bandwidths; the square of this does not overflow
_MOST_TREE_AXES = 4  # in more dimensions nearly every sample is near enough to matter
_MANY_POINTS = 200  # building a tree, or merging, takes as long as the direct sum at so many
# Across a cell of width c, at distance r, log φ changes by rc. Putting the cell's samples at their
# mean changes the logarithm of their sum by at most (rc)²/8 (Hoeffding's lemma): here, by 0.005.
_CELL_TIMES_DISTANCE = 0.2


def tail_log_sum(kernel: Kernel, x: Array, sample: Sample, skip: Indices) -> Array:
    """What `direct_log_sum` gives, from only the samples that are nearly as near as the nearest."""
    if sample.d > _MOST_TREE_AXES or (sample.d > 1 and len(x) < _MANY_POINTS):
        return direct_log_sum(kernel, x, sample, skip)
    leaves_out = bool(skip.max() >= 0)
    radius = _radius(kernel, x, sample, k=2 if leaves_out else 1)
    can_merge = sample.d == 1 and kernel.window.smooth and not leaves_out
    logs = np.full(len(x), -np.inf)
    for points, rows in patches(x, sample, np.outer(radius, kernel.h)):
        near = sample.rows(rows)
        own = np.where(np.isin(skip[points], rows), np.searchsorted(rows, skip[points]), -1)
        if can_merge and len(points) > _MANY_POINTS:
            near = cell_means(near, _CELL_TIMES_DISTANCE * kernel.h[0] / radius[points].max())
        logs[points] = direct_log_sum(kernel, x[points], near, own)
    return logs


def _radius(kernel: Kernel, x: Array, sample: Sample, k: int) -> Array:
    """In bandwidths, how far off a sample can matter beside the k-th nearest."""
    power = kernel.window.tail_power
    if power is None:
        return np.full(len(x), min(np.abs(kernel.window.support).max(), _FARTHEST))
    if sample.d == 1:
        nearest = radii_on_line(x, sample, k) / kernel.h
    else:
        rows, points = (np.clip(a / kernel.h, -_FARTHEST, _FARTHEST) for a in (sample.values, x))
        found = scipy.spatial.KDTree(rows, balanced_tree=False).query(points, [k], p=power)[1]
        nearest = np.linalg.norm((x - sample.values[np.ravel(found)]) / kernel.h, power, axis=1)
    drop = _NEGLIGIBLE - math.log(sample.masses.min())
    return np.asarray((np.minimum(nearest, _FARTHEST) ** power + power * drop) ** (1 / power))
