"""Choose the cheapest way to Σᵢ wᵢ φ((x − xᵢ)/h) that keeps the accuracy contract.

Each sum comes with a noise level. Above it, the sum's relative error is under 1%.
"""

import numpy as np

from .._sample import Sample
from .._types import Array
from .direct import Kernel, direct_sum
from .grids import can_interpolate, interpolated_sum
from .lattice import lattice_pays, lattice_sum
from .nearby import patches, within

SMALL_JOB = 10**5  # terms; up to here every one of them is summed
_UNDERFLOW_NOISE = 1e-280  # terms that underflowed cannot add up to a hundredth of this
_COUNTING_NOISE = 1e-10  # of a difference between two running totals of weights
_TRUNCATION_NOISE = 1e-13  # with a thousand times φ(reach), well above all that is out of reach


def is_small(x: Array, sample: Sample) -> bool:
    """Whether the direct sum is as quick as anything that must first sort or bin the samples."""
    return len(x) * sample.n <= SMALL_JOB or len(x) <= 2


def kernel_sum(
    kernel: Kernel, x: Array, sample: Sample, exact: bool, cumulative: bool = False
) -> tuple[Array, Array]:
    """The sum of heights, or with `cumulative` of areas, at each x; and its noise level."""
    window = kernel.window
    noise = np.full(len(x), _UNDERFLOW_NOISE)
    if exact or is_small(x, sample):
        return direct_sum(kernel.areas if cumulative else kernel.heights, x, sample), noise
    if window.flat and sample.d == 1 and not cumulative:
        ordered = sample.sorted()
        first, last = within(ordered.values[:, 0], x[:, 0], kernel.reach)
        mass = ordered.mass_before[last] - ordered.mass_before[first]
        return window(0.0) * mass, noise + _COUNTING_NOISE
    if window.reach < max(np.abs(window.support)):
        noise += 1e3 * window(window.reach) + _TRUNCATION_NOISE
    low, high = sample.extent
    if sample.d == 1 and lattice_pays(kernel, high[0] - low[0], len(x), sample.n):
        sums, error = lattice_sum(kernel, x, sample, cumulative)
        return sums, noise + error
    return _patch_by_patch(kernel, x, sample, cumulative, noise)


def _patch_by_patch(
    kernel: Kernel, x: Array, sample: Sample, cumulative: bool, noise: Array
) -> tuple[Array, Array]:
    """Give a table to each patch where that beats the direct sum, so that outliers stay cheap."""
    window = kernel.window
    has_tables = (sample.d == 1 and window.resolution) or (sample.d == 2 and window.smooth)

    def table_pays(points: Array, samples: int) -> bool:
        if sample.d == 1:
            return lattice_pays(kernel, np.ptp(points), len(points), samples)
        return can_interpolate(kernel, points, samples)

    sample = sample.sorted() if cumulative else sample
    sums, passed = np.zeros(len(x)), np.full(len(x), -1)
    for points, rows in patches(x, sample, kernel.reach, table_pays if has_tables else None):
        near = sample.rows(rows)
        if has_tables and table_pays(x[points], near.n):
            if sample.d == 1:
                sums[points], error = lattice_sum(kernel, x[points], near, cumulative)
            else:
                sums[points], error = interpolated_sum(kernel, x[points], near)
            noise[points] += error
        elif cumulative:
            sums[points] = direct_sum(kernel.areas, x[points], near)
        else:
            sums[points] = kernel.rough_sum(x[points], near)
        passed[points] = rows[0]
    if cumulative:  # add the bumps that lie wholly to the left
        passed[passed < 0] = np.searchsorted(sample.values[:, 0], x[passed < 0, 0])
        sums += sample.mass_before[passed]
    return sums, noise
