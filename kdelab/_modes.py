"""The local maxima of a Gaussian estimate.

Both searches use the mean-shift step m(x) = Σᵢ φᵢ (xᵢ − x) / Σᵢ φᵢ, which is h² ∇ log p̂(x). On
the line, every mode is bracketed by a change in its sign. In d dimensions, points follow it uphill.
"""

import numpy as np
import scipy
from scipy.optimize.elementwise import find_root

from ._fast import Kernel, mean_shift
from ._groups import cell_means, cells
from ._sample import Sample
from ._types import Array

# Lengths are in bandwidths.
_NODES = 8  # to a bandwidth, on the line
_FLAT = 1e-7  # a smaller slope, or relative difference in height, is no feature
_SETTLED, _ROUGHLY_SETTLED = 1e-10, 1e-4  # the first is within 10⁻³ even of a peak like −x⁴
_LONGEST_LEAP = 0.5  # so that a point seldom leaps over a valley
_MOST_STEPS = 300
_NUDGE = 0.01  # takes a start off a saddle, where symmetry would hold it
_SAME_PATH = 0.25  # points in one cell of this side go on as one
_COARSE_CELL = 0.5  # merging the samples in such cells narrows each bump by only 1%
_CLIMBING_TERMS = 4e8  # starts × samples: about a second for each step
_FEWEST_STARTS = 500
_NEIGHBOURS = 16  # enough to link up the points on a flat top
_SHALLOW = 0.9  # of a top: a deeper dip is no mere bend in a ridge
_FARTHEST = 1e150  # the square of this does not overflow


@np.errstate(over="ignore")
def modes(kernel: Kernel, sample: Sample) -> Array:
    """The modes as rows (m, d), in no particular order."""
    if sample.d == 1:
        return _on_line(kernel, sample)[:, None]
    scaled = np.clip((sample.values - sample.middle) / kernel.h, -_FARTHEST, _FARTHEST)
    found = _in_space(Kernel(kernel.window, np.ones(sample.d)), Sample(scaled, sample.weights))
    return np.asarray(sample.middle + kernel.h * found)


def _on_line(kernel: Kernel, sample: Sample) -> Array:
    domain, h, reach = sample.domain, kernel.h[0], kernel.reach[0]
    images = domain.images(sample.values[:, 0], reach)
    felt = (domain.low - reach <= images) & (images <= domain.high + reach)
    unfolded = Sample(images[felt, None], np.broadcast_to(sample.masses, images.shape)[felt])

    def slope(u: Array, origin: Array | float) -> Array:
        x = domain.fold(origin + h * u) if domain.periodic else origin + h * u
        return mean_shift(kernel, x.reshape(-1, 1), unfolded)[1].reshape(x.shape)

    # A bump is concave only within h of its sample, so every mode is that near to one.
    middle = sample.middle[0]
    occupied = np.unique(np.floor((unfolded.values - middle) / h))
    u = np.unique(occupied[:, None] + np.arange(-_NODES - 1, 2 * _NODES + 2) / _NODES)
    u = np.unique(u.clip((domain.low - middle) / h, (domain.high - middle) / h))
    slopes = slope(u, middle)
    turns = _turning_points(u, slopes)  # the slope may cross zero and return between two nodes
    u, order = np.unique(np.append(u, turns), return_index=True)
    slopes = np.append(slopes, slope(turns, middle))[order]
    x, rising = middle + h * u[np.abs(slopes) > _FLAT], slopes[np.abs(slopes) > _FLAT] > 0
    if not len(x):  # flat all over
        return np.array([domain.low + domain.length / 2 if np.isfinite(domain.length) else middle])
    if domain.periodic:
        x, rising = np.append(x, x[0] + domain.length), np.append(rising, rising[0])
    tops = rising[:-1] & ~rising[1:]
    left, gaps = x[:-1][tops], np.diff(x)[tops] / h
    roots = find_root(slope, (0, gaps), args=(left,), tolerances={"xatol": _FLAT})
    found = left + h * np.where(roots.success & (gaps < 1), roots.x, gaps / 2)  # or a flat top
    at_walls = [w for w in domain.walls if (rising[-1] if w == domain.high else not rising[0])]
    return domain.fold(np.append(found, at_walls))


def _turning_points(u: Array, slopes: Array) -> Array:
    """Where a spline through the slopes turns. It is taken over the nodes' ranks, to close gaps."""
    ranks = np.arange(len(u))
    turns = scipy.interpolate.CubicSpline(ranks, slopes).derivative().roots(extrapolate=False)
    return np.asarray(np.interp(turns[np.isfinite(turns)], ranks, u))


def _in_space(kernel: Kernel, sample: Sample) -> Array:
    """Climb from every occupied cell on a coarse copy of the sample, then on the sample itself."""
    rng = np.random.default_rng(0)
    coarse, starts = cell_means(sample, _COARSE_CELL), cell_means(sample, 1)
    count = min(max(int(_CLIMBING_TERMS / coarse.n), _FEWEST_STARTS), starts.n)
    x = starts.values[rng.choice(starts.n, count, replace=False, p=starts.masses)]
    x = _climb(kernel, x + rng.normal(0, _NUDGE, x.shape), coarse, rough=True)
    return _one_for_each_top(kernel, _climb(kernel, x, sample, rough=False), sample)


def _climb(kernel: Kernel, x: Array, sample: Sample, rough: bool) -> Array:
    """Mean shift, with each step lengthened by the secant rule of Barzilai and Borwein."""
    tolerance = _ROUGHLY_SETTLED if rough else _SETTLED
    arrived, steps, stretch = [], mean_shift(kernel, x, sample, rough)[1], np.ones(len(x))
    for _ in range(_MOST_STEPS):
        sizes = np.linalg.norm(steps, axis=1)
        moving = (np.abs(steps) > tolerance + np.spacing(np.abs(x))).any(axis=1)
        arrived.append(x[~moving])
        go = np.flatnonzero(moving)[cells(x[moving], _SAME_PATH)[0]]
        leaps = steps[go] * np.minimum(stretch[go], _LONGEST_LEAP / sizes[go]).clip(min=1)[:, None]
        x, before = x[go] + leaps, steps[go]
        if not len(x):
            break
        steps = mean_shift(kernel, x, sample, rough)[1]
        bends = np.vecdot(leaps, before - steps)
        stretch = np.divide(
            np.vecdot(leaps, leaps), bends, np.full(len(x), np.inf), where=bends > 0
        )
    x = np.concatenate([*arrived, x])
    return x[cells(x, _SAME_PATH)[0]]


def _one_for_each_top(kernel: Kernel, x: Array, sample: Sample) -> Array:
    """Join neighbours of one height that have no dip between them, and keep the most central."""
    heights = mean_shift(kernel, x, sample)[0]
    found = scipy.spatial.KDTree(x).query(x, range(1, min(len(x), _NEIGHBOURS) + 1))
    distances, others = np.asarray(found[0]), np.asarray(found[1])
    level = np.isclose(heights[:, None], heights[others], rtol=_FLAT, atol=0)
    pairs = np.nonzero(level)[0], others[level]
    # Not coo_array, whose 64-bit indices the graph routines of SciPy 1.15 refuse.
    links = scipy.sparse.coo_matrix((distances[level], pairs), (len(x), len(x)))
    i, j = scipy.sparse.csgraph.minimum_spanning_tree(links).nonzero()
    between = (x[i] + x[j]) / 2
    joined = mean_shift(kernel, between, sample)[0] > _SHALLOW * heights[i]
    i, j, between = i[joined], j[joined], between[joined]
    for _ in range(5):  # a ridge may curve away from the chord: step back onto it
        reached, steps = mean_shift(kernel, between, sample)
        between += steps
    links = scipy.sparse.coo_matrix((reached > (1 - _FLAT) * heights[i], (i, j)), links.shape)
    count, tops = scipy.sparse.csgraph.connected_components(links.tocsr() > 0, directed=False)
    centres = np.column_stack([scipy.ndimage.mean(column, tops, range(count)) for column in x.T])
    order = np.argsort(np.linalg.norm(x - centres[tops], axis=1))
    return np.asarray(x[order[np.unique(tops[order], return_index=True)[1]]])
