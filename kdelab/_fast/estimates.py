"""The estimate's density, logarithm and distribution, for jobs of any size.

Points are finite rows (M, d) inside the sample's domain, and each is summed over its images.
With `exact`, every term is summed.
"""

import math
from collections.abc import Iterator

import numpy as np

from .._blocks import blocks, check_work
from .._sample import Sample
from .._types import Array, Indices
from .direct import Kernel, direct_log_sum
from .sums import is_small, kernel_sum
from .tails import tail_log_sum

_MOST_IMAGES = 2**20  # at a time, to bound the memory
_LIGHTEST = 1e-11  # the bump of a lighter sample would be lost in a lattice's noise
LARGEST_LOG_VOLUME = 100  # beyond it the sum or the volume may underflow, where p̂ does not
_FAST_TERMS = 10  # about what a fast sum costs at each point


def _over_images(
    kernel: Kernel, x: Array, sample: Sample, exact: bool, cumulative: bool = False
) -> Iterator[tuple[slice, Array, Array, Array]]:
    """Slices of the points, their images (k, points, d), and the sums and noise (k, points)."""
    reach = kernel.reach[0]
    count = len(sample.domain.images(x[:0], reach))
    check_work(len(x) * count * (sample.values.size if exact else _FAST_TERMS))
    # Each batch bins the samples again, so very many samples call for larger batches.
    for points in blocks(len(x), count, max(_MOST_IMAGES, sample.n)):
        images = sample.domain.images(x[points], reach)
        sums, noise = kernel_sum(kernel, images.reshape(-1, sample.d), sample, exact, cumulative)
        yield points, images, sums.reshape(count, -1), noise.reshape(count, -1)


@np.errstate(over="ignore")  # a distance may be infinitely many bandwidths
def density(kernel: Kernel, x: Array, sample: Sample, exact: bool = False) -> Array:
    """p̂(x)."""
    too_light = sample.weights is not None and sample.weights.min() < _LIGHTEST
    if too_light or (sample.d > 1 and abs(np.log(kernel.h).sum()) > LARGEST_LOG_VOLUME):
        return np.exp(log_density(kernel, x, sample, exact))
    totals = np.empty(len(x))
    for points, _, sums, _ in _over_images(kernel, x, sample, exact):
        totals[points] = sums.sum(axis=0)
    return totals / float(kernel.h.prod())


@np.errstate(over="ignore")
def distribution(kernel: Kernel, x: Array, sample: Sample, exact: bool = False) -> Array:
    """The area under a 1-D p̂ to the left of each x."""
    domain = sample.domain
    x = np.append(x, [[domain.low]], axis=0) if domain.periodic else x
    areas = np.empty(len(x))
    for points, _, sums, _ in _over_images(kernel, x, sample, exact, cumulative=True):
        if domain.walls:
            sums = np.subtract(*np.split(sums, 2))  # a reflection runs backwards
        areas[points] = sums.sum(axis=0)
    if domain.periodic:
        areas = areas[:-1] - areas[-1]
    elif domain.walls and math.isinf(domain.low):
        areas += 1  # far to the left, the reflection has passed every sample
    return areas.clip(0, 1)


@np.errstate(over="ignore")
def log_density(
    kernel: Kernel, x: Array, sample: Sample, exact: bool = False, skip: Indices | None = None
) -> Array:
    """log p̂(x), less the term of sample skip[j] at point j. Small sums are done again with care."""
    logs = np.empty(len(x))
    for points, images, sums, noise in _over_images(kernel, x, sample, exact):
        left_out = np.full(sums.shape, -1 if skip is None else skip[points])
        if skip is not None:
            own = kernel.heights(images, sample.values[left_out]) * sample.masses[left_out]
            sums, noise = sums - own, noise + own / 4  # the difference must not cancel
        totals = sums.sum(axis=0)
        in_tail = totals <= noise.sum(axis=0)
        logs[points] = np.log(totals, where=~in_tail, out=totals)
        if in_tail.any():
            far = images[:, in_tail].reshape(-1, sample.d)
            log_sum = direct_log_sum if exact or is_small(far, sample) else tail_log_sum
            tails = log_sum(kernel, far, sample, left_out[:, in_tail].ravel())
            logs[points][in_tail] = np.logaddexp.reduce(tails.reshape(len(images), -1))
    return logs - float(np.log(kernel.h).sum())


def loo_log_density(
    kernel: Kernel, sample: Sample, exact: bool = False, rows: Indices | None = None
) -> Array:
    """log p̂₋ᵢ(xᵢ) for each row of the sample, or for some `rows`."""
    skip = np.arange(sample.n) if rows is None else rows
    others = 1 - sample.masses
    heaviest = np.argmax(sample.masses)
    others[heaviest] = np.delete(sample.masses, heaviest).sum()  # 1 − w may cancel
    return log_density(kernel, sample.values[skip], sample, exact, skip) - np.log(others[skip])
