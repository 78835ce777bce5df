"""Confidence bands for the true density, in three steps.

1. Remove the bias. With the Gaussian window it is about ½h²p″(x), which is half a second
   difference, so p̃(x) = 2p̂(x) − ½p̂(x − h) − ½p̂(x + h). Near a boundary the factors change.
2. p̃(x) is an average over the samples, so their scatter gives its variance. Copies of a sample
   add rows but no evidence, and multiply the variance by their number.
3. Keep every p that is within z standard errors of p̃, allowing for the fact that a higher p
   has a larger error. So the band does not collapse where there are no samples.

So each point has a window of its own, ψ(u) = Σⱼ aⱼ φ(u − SHIFTS[j]), cut off at the ends of the
domain. For M points, the `factors` aⱼ are an array (3, M), and the `ends` an array (2, M).
Lengths are in units of h, and densities in units of 1/h, until the last step.
"""

import math
from dataclasses import replace
from itertools import product
from numbers import Real

import numpy as np
import scipy
from numpy.typing import ArrayLike

from ._checks import read_points, read_share, shaped
from ._fast import Kernel, density
from ._images import LINE, Domain
from ._sample import Sample
from ._types import Array, Floats
from .bandwidth._arguments import cut_open
from .bandwidth._ties import FEW, SHARP, SURE, distinct_starts, untie
from .windows import gaussian, read_window

SHIFTS = np.array([-1.0, 0.0, 1.0])
_FAR = 12.0  # bandwidths; a Gaussian does not feel a boundary or a neighbour beyond this
_FINEST = 0.7  # steps of rounding: at this h, the comb of ties ripples p̃ by under 0.1%
_FEWEST = 10  # samples: with fewer, the band is so wide that ties do not matter
_WIDEST = 1 / 5  # of a period or an interval, so that the three bumps stay distinct


@np.errstate(over="ignore")  # a distance may be infinitely many bandwidths
def confidence_band(
    kernel: Kernel, sample: Sample, exact: bool, x: ArrayLike, level: float, simultaneous: bool
) -> tuple[Floats, Floats]:
    """The lower and upper edge at x, for the one-dimensional estimate of this sample."""
    if not isinstance(level, Real):
        raise ValueError(f"level must be one number between 0 and 1, such as 0.95; not {level!r}.")
    risk = 1 - float(read_share(level, "level"))
    window, domain = read_window(kernel.window, symmetric=True), sample.domain
    # The band is about p, so any window will do: take the Gaussian that is equally noisy.
    h = min(kernel.h[0] * gaussian.roughness / window.roughness, _WIDEST * domain.length)
    copies = _design_effect(sample, h)
    points, shape = read_points(x, sample.layout)
    inside, points = domain.admit(points)
    edges = np.zeros((2, len(inside)))
    if inside.any():
        nodes, where = np.unique(points[:, 0], return_inverse=True)
        line = LINE if domain.periodic else domain  # a circle has no ends
        ends = (np.subtract.outer([line.low, line.high], nodes) / h).clip(-_FAR, _FAR)
        factors = _factors(ends)
        roughness = _overlap(factors, factors, ends)  # R(ψ) = ∫ψ²
        centre, variance, weight = _debiased(sample, nodes, h, factors, exact)
        turns = _turns(factors / np.sqrt(roughness), ends, nodes, h, domain) if simultaneous else 0
        z = _critical_value(risk, turns)
        lower, upper = _interval(centre, copies * variance, copies * weight, roughness, z)
        edges[:, inside] = lower[where] / h, upper[where] / h
    return shaped(edges[0], shape), shaped(edges[1], shape)


def _design_effect(sample: Sample, h: float) -> float:
    """How many rows are worth one independent sample. Ties that no density explains are refused."""
    sample = cut_open(sample.sorted()) if sample.domain.periodic else sample.sorted()
    x = sample.values[:, 0]
    starts = distinct_starts(x)
    if len(starts) == 1 or sample.effective_size < _FEWEST:
        return 1.0
    untied = untie(sample)
    if h < _FINEST * untied.step:
        raise ValueError(
            f"The data are rounded or heaped to a step of about {untied.step:.3g}, too coarse for "
            "a band at this bandwidth. Use unrounded values, or scipy.stats.binomtest for the "
            "share of each value. If the density changes little over several steps, a bandwidth "
            "as large as the step will do."
        )
    counts = np.diff(starts, append=sample.n)
    value, rival = x[starts[counts.argmax()]], np.sort(counts)[-min(FEW + 1, len(counts))]
    noise = math.sqrt(np.count_nonzero(np.abs(x - value) < h))
    if counts.max() > max(SHARP * rival, rival + SURE * noise):
        raise ValueError(
            f"{counts.max():,} of the samples equal {value:g}, and such a spike has no density for "
            "a band to hold. Leave them out, and report their share separately."
        )
    rest = untied.tables.sample  # it has fewer rows if there were copies, exact or noisy
    return max(sample.effective_size / rest.effective_size, 1) if rest.n < sample.n else 1.0


def _factors(ends: Array) -> Array:
    """The aⱼ for which ∫ψ = 1 and ∫uψ = ∫u²ψ = 0: ψ then reproduces any parabola."""
    low, high = ends[..., None]
    left, right = gaussian(low - SHIFTS), gaussian(high - SHIFTS)
    # The three moments of each of the three bumps, between the ends.
    area = gaussian.cdf(high - SHIFTS) - gaussian.cdf(low - SHIFTS)
    first = SHIFTS * area + left - right
    second = SHIFTS * first + area + low * left - high * right
    return np.asarray(np.linalg.solve(np.stack([area, first, second], axis=1), [1, 0, 0]).T)


def _overlap(a: Array, b: Array, ends: Array, gap: Array | float = 0.0) -> Array:
    """∫ψ(u) χ(u − gap) du between the ends, where ψ has the factors a and χ has b.

    φ(u − s) φ(u − t) is (φ∗φ)(s − t) times a normal density of variance ½, centred at (s + t)/2.
    """
    total = np.zeros(ends.shape[1])
    for j, k in product(range(3), repeat=2):
        s, t = SHIFTS[j], SHIFTS[k] + gap
        to_low, to_high = gaussian.cdf(math.sqrt(2) * (ends - (s + t) / 2))
        total += a[j] * b[k] * gaussian.convolved(s - t) * (to_high - to_low)
    return total


def _debiased(
    sample: Sample, x: Array, h: float, a: Array, exact: bool
) -> tuple[Array, Array, Array]:
    """p̃ = Σwᵢψᵢ, its variance Σwᵢ²(ψᵢ − p̃)², and the weight that one more sample would have.

    `a` holds the factors of ψ at each x.
    """

    def bumps(sample: Sample, shifts: Array, width: float = 1.0) -> Array:
        nodes = np.add.outer(h * shifts, x)
        kernel = Kernel(gaussian, np.array([width * h]))
        heights = density(kernel, sample.domain.fold(nodes.reshape(-1, 1)), sample, exact)
        return h * heights.reshape(nodes.shape)

    size = sample.effective_size
    if sample.domain.walls:  # the factors allow for the bounds, so nothing is reflected
        sample = replace(sample, domain=LINE)
    squared = sample
    if sample.weights is not None:
        squared = replace(sample, weights=(size * sample.weights**2).clip(np.finfo(float).tiny))
    plain = bumps(sample, SHIFTS)
    heavy = plain if squared is sample else bumps(squared, SHIFTS)
    # ψ² is a sum of products of two bumps, which are narrower bumps midway: see `_overlap`.
    narrow = bumps(squared, np.linspace(-1, 1, 5), math.sqrt(0.5))
    square = np.zeros(len(x))
    for j, k in product(range(3), repeat=2):
        square += a[j] * a[k] * gaussian.convolved(SHIFTS[j] - SHIFTS[k]) * narrow[j + k]
    centre = (a * plain).sum(axis=0)
    variance = (square - 2 * centre * (a * heavy).sum(axis=0) + centre**2) / size
    imagined = gaussian(0) / size  # one typical sample at x, which decides where there is no other
    weight = (heavy[1] + imagined) / (plain[1] + imagined) / size
    return centre.clip(min=0), variance.clip(min=0), weight


def _interval(
    centre: Array, variance: Array, weight: Array, roughness: Array, z: float
) -> tuple[Array, Array]:
    """The least and the greatest p that lie within z standard errors of p̃.

    A higher p would have given more variance, v(p) = weight (R(ψ) p − p²), so the upper edge solves
    (p − p̃)² = z² [variance + v(p) − v(p̃)], as Wilson's interval for a proportion does. A lower p
    need not have given less: samples beside x make p̃ vary even where p(x) = 0.
    """
    variance = variance + (weight * centre) ** 2  # the next sample might have been far from x
    leading = 1 + z**2 * weight
    shift = z**2 * weight * (roughness / 2 - centre) / leading
    upper = centre + shift + np.sqrt(shift**2 + z**2 * variance / leading)
    return np.maximum(centre - z * np.sqrt(variance), 0), upper


def _turns(factors: Array, ends: Array, x: Array, h: float, domain: Domain) -> Array:
    """The angle between the errors at neighbouring points: its cosine is their correlation.

    The factors are scaled to make ∫ψ² = 1, so that the overlap of two windows is that correlation.
    """
    # Close the chain into a ring, and open it at its widest gap: on a line, the way back round.
    gaps = np.diff(x, append=x[0] + domain.length if domain.periodic else math.inf) / h
    correlations = _overlap(factors, np.roll(factors, -1, axis=1), ends, gaps.clip(max=_FAR))
    return np.delete(np.arccos(correlations.clip(-1, 1)), gaps.argmax())


def _critical_value(risk: float, turns: Array | float) -> float:
    """The z that a chain of standard normal errors stays within, but for at most this risk.

    To fail, it must start outside ±z or step outside. A step that turns by the angle θ does so
    with probability at most θ exp(−z²/2)/π, and never more than that of being outside.
    """

    def excess(z: float) -> float:
        outside = 2 * gaussian.cdf(-z)
        steps = np.minimum(turns * math.exp(-(z**2) / 2) / math.pi, outside)
        return float(outside + steps.sum() - risk)

    return float(scipy.optimize.brentq(excess, 0, 40))
