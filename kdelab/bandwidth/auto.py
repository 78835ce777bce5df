"""The default bandwidth: cross-validate cautiously, then minimise that estimate's exact MISE.

MISE is the mean integrated squared error, E∫(p̂ − p)², and R(φ) = ∫φ².
"""

from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from .._checks import read_sample
from .._fast.pairs import PairList
from .._sample import Sample
from .._types import Array, Bounds, NanPolicy, Period
from ..windows import Window, gaussian, read_window
from ._arguments import require_spread
from ._search import minimise, refine
from ._ties import untie
from .cross_validation import cv_score
from .multivariate import LikelihoodSearch
from .rules import normal_reference, standard_deviation

WIDENING = 2 ** (1 / 5)  # the best h grows as the fifth root of the variance term
FAR_FROM_AN_END = 3  # bandwidths: a Gaussian bump has 0.1% of its mass beyond that


def auto(
    data: ArrayLike,
    window: str | Window = "gaussian",
    *,
    weights: ArrayLike | None = None,
    bounds: Bounds = None,
    period: Period = None,
    nan_policy: NanPolicy = "raise",
) -> float | Array:
    """The default bandwidth: near the best on smooth and spiky densities, and safe on tied data.

    It is found for the Gaussian window, and rescaled for any other. In one dimension (chapter 7):

    1. Only while h is chosen, count repeated samples once, and leave out up to three spikes or
       tight clumps, such as many zeros. Set a floor and a ceiling for h.
    2. g minimises CV(g) + R(φ)/(Ng): least-squares cross-validation with its variance term counted
       twice. That steadies it, but makes g too wide by about 2^(1/5).
    3. h minimises the exact MISE between g/2 and 2g, taking as the truth a pilot estimate of
       bandwidth b = g/2^(1/5). If there is no minimum there, h is g.

    The floor is the largest of three lengths: the distance within which a typical sample has
    ⅓N^0.6 neighbours, half the step of rounded data, and half the gap between heaps (favourite
    round values). The ceiling is the normal reference 1.06 s N^(−1/5), unless a boundary or the
    period lets the estimate be flatter.

    In several dimensions (chapter 11), squared error would fit the densest cluster and be too
    narrow elsewhere. So the bandwidths maximise the leave-one-out likelihood instead:

    1. Count repeated rows once. Of more than 1,500 rows, use a fixed subset of n.
    2. Leave each row out together with its near-copies, and limit the influence of an outlier.
    3. Fit one bandwidth in units of each column's spread. Then let the axes differ, at a penalty,
       between a floor that ties set and the normal reference.
    4. Scale the result to all N rows, by (n/N)^(1/(d+4)).

    Examples
    --------
    >>> from kdelab import datasets
    >>> round(auto(datasets.galaxies()["velocity"]), -1)
    710.0
    """
    return _auto(read_sample(data, weights, bounds, nan_policy, period), read_window(window))


def _auto(sample: Sample, window: Window) -> float | Array:
    if sample.d > 1:
        return window.equivalent_width(multivariate_search(sample, window).widths(), sample.d)
    return float(window.equivalent_width(univariate_auto(require_spread(sample, window))))


def multivariate_search(sample: Sample, window: Window = gaussian) -> LikelihoodSearch:
    """The four steps in several dimensions. A column with ties gets its floor from the 1-D rule."""
    return LikelihoodSearch(require_spread(sample, window), for_one_column=univariate_auto)


def univariate_auto(sample: Sample) -> float:
    """The three steps in one dimension, for the Gaussian window."""
    # 1. What is left of the sample, as tables of the distances between its pairs.
    untied = untie(sample)
    floor = untied.resolution
    ceiling = min(_ceiling(untied.tables.sample), untied.widest)  # `widest` keeps spikes in view
    ceiling = max(ceiling, floor)
    # 2. Cautious cross-validation.
    g = minimise(cautious_cv, untied.tables, floor, ceiling)
    # 3. The best bandwidth, if the pilot were the truth.
    mise = partial(pilot_mise, untied.tables.near(g), g / WIDENING)
    minimum = refine(mise, g / 2, 2 * g)
    h = minimum.h if minimum else g
    return float(np.clip(h, floor, ceiling))


def _ceiling(sample: Sample) -> float:
    """The normal reference, unless reflection or wrapping can make the density smoother."""
    (low,), (high,) = sample.extent
    domain = sample.domain
    reference = normal_reference(sample.effective_size) * standard_deviation(sample)
    if min(low - domain.low, domain.high - high) > FAR_FROM_AN_END * reference:
        return reference
    return float(min(2 * (high - low), domain.length))


def cautious_cv(pairs: PairList, h: Array) -> Array:
    """CV(h) with its variance term, R(φ)/(Nh), added once more."""
    return cv_score(pairs, gaussian, h[:, None]) + _variance_term(pairs, h)


def pilot_mise(pairs: PairList, pilot: float, h: Array) -> Array:
    """MISE(h) − ∫p² = R(φ)/(Nh) + (1 − 1/N) Ω(2h² + 2b²) − 2 Ω(h² + 2b²), for a pilot of width b.

    The pilot is a normal mixture, so this is exact. Ω(v) is the mean, over all pairs of samples, of
    the N(0, v) density at xᵢ − xⱼ.
    """

    def omega(relative_variance: Array) -> Array:  # v/b², since v itself could overflow
        deviation = pilot * np.sqrt(relative_variance)
        return pairs.total(gaussian, deviation) / deviation

    ratio = (h / pilot) ** 2
    square = (1 - 1 / pairs.n) * omega(2 * ratio + 2)
    return _variance_term(pairs, h) + square - 2 * omega(ratio + 2)


def _variance_term(pairs: PairList, h: Array) -> Array:
    """R(φ)/(Nh), and more where a sample overlaps its own copies beyond a boundary."""
    return pairs.diagonal().total(gaussian.convolved, h) / h
