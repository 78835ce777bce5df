"""Sums on a grid in several dimensions, where a product window makes them matrix products."""

import math
from collections.abc import Sequence
from functools import reduce

import numpy as np
import scipy

from .._blocks import BLOCK, blocks, check_work
from .._sample import Sample
from .._types import EPS, Array
from .direct import UNDERFLOW, Kernel
from .lattice import BINNING_VARIANCE, linear_bins, sharpened
from .nearby import within

_RESOLUTION = 16  # cells to h: at worst 6.5·10⁻⁴ of the peak, for rounded data on the nodes
_WIDEST_LATTICE = 200  # bandwidths along each axis: 82 MB
_BINNING_PAYS = 20_000  # samples
_NODES_IN_BAND = 32  # so few nodes reach only a narrow band of the lattice
_TINY = 1e-100  # products of smaller heights underflow, which is slow
_SMALL_GRID = 10**6  # terms; up to here every one of them is summed
_PRODUCT_SPEED = 20  # terms of a matrix product in the time of one value of a window
_TILE_SAMPLES = 1024  # neighbouring samples whose bumps are added by one matrix product
_SPLINE_RESOLUTION = 6  # nodes to h, at which cubic splines are as accurate as the binning
_SPLINE_MARGIN = 6  # bandwidths, so that the table's peak includes whatever can blur its points
_SPLINE_NOISE = 1e-4  # of that peak
_SPLINE_POINTS, _SPLINE_TERMS = 1000, 2e7  # a table repays its making from so many of each
_FINEST_DIGIT = 1e-5  # of h: coarser floats could not hold the table's nodes


@np.errstate(over="ignore")  # a distance may be infinitely many bandwidths
def grid_sum(kernel: Kernel, axes: Sequence[Array], sample: Sample, exact: bool) -> Array:
    """The sum at every combination of the axes' nodes."""
    sums = np.zeros([len(nodes) for nodes in axes])
    exact = exact or sums.size * sample.n <= _SMALL_GRID
    if not exact and kernel.window.smooth and sample.d == 2 and sample.n > _BINNING_PAYS:
        sides = _WIDEST_LATTICE * kernel.h
        if (np.ptp(sample.extent, axis=0) <= sides).all():
            return _binned_sum(kernel, axes, sample)
        inside = np.asarray((np.abs(sample.values - sample.middle) <= sides / 2).all(axis=1))
        if inside.any():
            sums, sample = _binned_sum(kernel, axes, sample.rows(inside)), sample.rows(~inside)
    _add_products(sums, kernel, axes, sample, exact)
    sums[sums < UNDERFLOW] = 0
    return sums


def _binned_sum(kernel: Kernel, axes: Sequence[Array], sample: Sample) -> Array:
    low, step = sample.extent[0], kernel.h / _RESOLUTION
    sums = linear_bins(sample, step)
    for axis, nodes in enumerate(axes):
        lattice = step[axis] * np.arange(-1.0, len(sums) + 1)[:, None]
        moved = np.empty((len(nodes), sums.shape[1]))
        reach = kernel.reach[axis]
        for band in blocks(len(nodes), budget=_NODES_IN_BAND):
            x = nodes[band] - low[axis]
            first, last = np.searchsorted(lattice[1:-1, 0], [x[0] - reach, x[-1] + reach])
            heights = kernel.axis(axis).heights(x[:, None, None], lattice[first : last + 2])
            heights[heights < _TINY] = 0
            moved[band] = sharpened(heights, BINNING_VARIANCE) @ sums[first:last]
        sums = moved.T
    return np.maximum(sums, 0)


def _add_products(
    sums: Array, kernel: Kernel, axes: Sequence[Array], sample: Sample, exact: bool
) -> None:
    """Add each sample's bump, taking the samples in blocks that reach nearly the same nodes."""
    reach, samples = np.full(len(axes), np.inf) if exact else kernel.reach, sample.values
    tiles, reached = np.zeros(sample.n, dtype=np.uint16), np.ones(sample.n)
    tile_count = min(len(samples) / _TILE_SAMPLES, np.iinfo(tiles.dtype).max)
    per_axis = max(int(tile_count ** (1 / len(axes))), 1)
    for axis, nodes in enumerate(axes):
        first, last = within(nodes, samples[:, axis], reach[axis])
        tiles = tiles * per_axis + (first * per_axis // (len(nodes) + 1)).astype(np.uint16)
        reached *= last - first
    check_work(reached.sum() / _PRODUCT_SPEED)
    order = np.flatnonzero(reached)
    order = order[np.argsort(tiles[order], kind="stable")]
    half = len(axes) // 2
    longest = max(math.prod(sums.shape[:half]), math.prod(sums.shape[half:]))
    for tile in blocks(len(order), longest, min(64 * BLOCK, _TILE_SAMPLES * longest)):
        rows = order[tile]
        patch, factors = [], []
        for axis, nodes in enumerate(axes):
            column = samples[rows, axis]
            first, last = within(nodes, np.array([column.min(), column.max()]), reach[axis])
            patch.append(slice(first[0], last[1]))
            factors.append(kernel.axis(axis).heights(nodes[patch[-1], None, None], column[:, None]))
        left, right = (reduce(_all_products, part) for part in (factors[:half], factors[half:]))
        block = sums[tuple(patch)]
        block += ((left * sample.masses[rows]) @ right.T).reshape(block.shape)


def _all_products(first: Array, second: Array) -> Array:
    return (first[:, None] * second).reshape(-1, first.shape[1])


def can_interpolate(kernel: Kernel, x: Array, samples: int) -> bool:
    """Whether `interpolated_sum` suits these points, and beats the direct sum."""
    if len(x) <= _SPLINE_POINTS or len(x) * samples <= _SPLINE_TERMS:
        return False
    low, high = Sample(x).extent
    fits = high - low + 2 * kernel.reach <= _WIDEST_LATTICE * kernel.h
    return bool((fits & (EPS * np.maximum(-low, high) < _FINEST_DIGIT * kernel.h)).all())


def interpolated_sum(kernel: Kernel, x: Array, sample: Sample) -> tuple[Array, float]:
    """A sum at points in the plane, by cubic splines through a grid; and its noise level."""
    (low, high), step = Sample(x).extent, kernel.h / _SPLINE_RESOLUTION
    margin = _SPLINE_MARGIN * _SPLINE_RESOLUTION
    counts = ((high - low) / step).astype(int) + 2 * margin + 1
    axes = [low[k] + step[k] * (np.arange(count) - margin) for k, count in enumerate(counts)]
    table = grid_sum(kernel, axes, sample, exact=False)
    sums = scipy.ndimage.map_coordinates(table, ((x - low) / step + margin).T, mode="nearest")
    return np.maximum(sums, 0), _SPLINE_NOISE * float(table.max())
