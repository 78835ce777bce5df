"""Sums over only those samples that are near enough to matter."""

import math
from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from .._blocks import BLOCK, MOST_TERMS, check_work
from .._sample import Sample
from .._types import Array, Indices
from ..windows import edges
from .direct import Kernel, direct_sum

_WIDEST_PATCH = 1000  # radii; across more, differences from one corner would lose their digits
_PROBES = 50  # points that estimate the size of a job


def within(values: Array, x: Array, radius: Array | float) -> tuple[Indices, Indices]:
    """For each x, the slice of the sorted values that lie within the radius."""
    low, high = edges(x, radius)
    return np.searchsorted(values, low, "left"), np.searchsorted(values, high, "right")


def patches(
    x: Array, sample: Sample, radius: Array, is_cheap: Callable[[Array, int], bool] | None = None
) -> Iterator[tuple[Indices, Indices]]:
    """Groups of points, each with the rows in its reach: halve their box until few are waste.

    `radius` is (d,) or (M, d). A patch that `is_cheap` by some other method is not halved, and
    points that have no row in reach are in none.
    """
    radius = np.broadcast_to(radius, x.shape)
    lows, highs = (np.ascontiguousarray(end.T) for end in edges(x, radius))
    centres, columns = np.ascontiguousarray(x.T), np.ascontiguousarray(sample.values.T)

    def in_reach(points: Indices, rows: Indices) -> Indices:
        for column, low, high in zip(columns, lows, highs, strict=True):
            candidates = column[rows]
            rows = rows[(low[points].min() <= candidates) & (candidates <= high[points].max())]
        return rows

    all_points, all_rows = np.arange(len(x)), np.arange(sample.n)
    if x.size * sample.n > MOST_TERMS and is_cheap is None:
        probes = all_points[:: len(x) // _PROBES + 1, None]
        check_work(x.size * float(np.mean([len(in_reach(probe, all_rows)) for probe in probes])))
    pending = [(all_points, all_rows)] if len(x) else []
    while pending:
        points, rows = pending.pop()
        rows = in_reach(points, rows)
        if not len(rows):
            continue
        box = centres.take(points, axis=1)
        sides = np.ptp(box, axis=1) / radius[points[0]]
        is_small = len(points) * len(rows) <= BLOCK and sides.max() < _WIDEST_PATCH
        # The more axes there are, the fewer samples does halving one of them leave out.
        if is_small or sides.max() <= sample.d / 2 or (is_cheap and is_cheap(box.T, len(rows))):
            yield points, rows
        else:
            order = np.argpartition(box[sides.argmax()], len(points) // 2)
            pending += [(half, rows) for half in np.split(points[order], [len(points) // 2])]


def mean_shift(
    kernel: Kernel, x: Array, sample: Sample, rough: bool = False
) -> tuple[Array, Array]:
    """Σᵢ wᵢ φᵢ at each x, and the step Σᵢ wᵢ φᵢ (xᵢ − x) / Σᵢ wᵢ φᵢ in bandwidths (0 if none)."""
    # A heavy sample is felt from further off, beside a light one.
    contrast = math.log(sample.masses.max() / sample.masses.min())
    radius = math.sqrt(kernel.window.reach**2 + 2 * contrast) * kernel.h
    add_up = kernel.rough_sum if rough else partial(direct_sum, kernel.heights)
    sums, steps = np.zeros(len(x)), np.zeros(x.shape)
    for points, rows in patches(x, sample, radius):
        near, origin = sample.rows(rows), x[points[0]]
        moments = np.column_stack([np.ones(near.n), (near.values - origin) / kernel.h])
        totals = add_up(x[points], near, near.masses[:, None] * moments)
        sums[points] = totals[:, 0]
        steps[points] = totals[:, 1:] - totals[:, :1] * (x[points] - origin) / kernel.h
    return sums, np.divide(steps, sums[:, None], out=steps, where=sums[:, None] > 0)
