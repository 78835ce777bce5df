"""Least-squares cross-validation (chapter 6)."""

import math
from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from .._checks import read_positive, read_sample, shaped
from .._fast.pairs import CellAverage, PairList, PairTables, with_counted_edge
from .._fast.planes import exact_scores
from .._sample import Sample
from .._types import Array, Bounds, Floats, NanPolicy, Period
from ..windows import Window, gaussian, read_window
from ._arguments import require_spread
from ._search import minimise, scan
from ._ties import Untied, unless_misled
from .multivariate_lscv import lscv_widths

MOST_PAIRS = 130_000  # listed one by one: those of 500 samples. More are binned.
WIDEST = 4  # spans of the data: the best h for two samples is 1.3 spans, and for more it is less
SHORTLIST = 16  # of the box's widths, whose scores are counted exactly


def cv_score(pairs: PairList, window: Window, h: Array) -> Array:
    """The least-squares cross-validation score, CV(h) = ∫p̂² − (2/N) Σᵢ p̂₋ᵢ(xᵢ).

    Both terms are means over pairs of samples, with φ̄ the window convolved with itself. This is
    the pairs formula of chapter 6::

        CV(h) = 1/(N²V) ΣᵢΣⱼ φ̄((xᵢ − xⱼ)/h) − 2/(N(N − 1)V) Σᵢ Σ_{j≠i} φ((xᵢ − xⱼ)/h)

    Each sum is a dot product with the pairs' weights. `own` holds 1/N² for each pair with i = j,
    and `others` 2/N² for each with i < j, which stands for (j, i) too. h has one bandwidth for each
    axis, and a stack of them, (..., d), gives a stack of scores.
    """
    n, volume = pairs.n, h.prod(axis=-1)
    u = pairs.differences / h[..., None, :]
    integral_of_square = window.convolved(u).prod(axis=-1) @ (pairs.others + pairs.own)
    left_out = window(u).prod(axis=-1) @ pairs.others * n / (n - 1)  # 1/N² to 1/(N(N − 1))
    return np.asarray((integral_of_square - 2 * left_out) / volume)


def all_pairs(sample: Sample, reach: float) -> PairList:
    """Every difference xᵢ − xⱼ, and its weight wᵢwⱼ, which is 1/N² if the samples weigh the same.

    With bounds or a period, xⱼ is also paired with the images of xᵢ: its reflections in the
    boundaries, or its copies a whole period away.
    """
    x, w = sample.values, sample.masses
    i, j = np.triu_indices(sample.n)
    images = sample.domain.images(x, reach)
    others = np.where(i < j, 2 * w[i] * w[j], 0)  # (i, j) stands for (j, i) too
    own = np.where(i == j, w[i] * w[j], 0)
    return PairList(
        differences=(images[:, i] - x[j]).reshape(-1, sample.d),
        others=np.tile(others, len(images)),
        own=np.tile(own, len(images)),
        n=sample.effective_size,
    )


def lscv_score(
    data: ArrayLike,
    h: ArrayLike,
    window: str | Window = "gaussian",
    *,
    weights: ArrayLike | None = None,
    bounds: Bounds = None,
    period: Period = None,
    nan_policy: NanPolicy = "raise",
) -> Floats:
    """The criterion CV(h) = ∫p̂² − (2/N) Σᵢ p̂₋ᵢ(xᵢ), whose mean is MISE(h) − ∫p².

    It is the pairs formula of chapter 6, and an array of bandwidths gives an array of scores. With
    weights that sum to 1, wᵢwⱼ replaces 1/N² and wᵢwⱼ/(1 − Σw²) replaces 1/(N(N − 1)). With bounds
    or a period, p̂ is the reflected or wrapped estimate. The sums are exact for up to 500 samples
    (fewer with those options); beyond that, distances are binned. In d dimensions they are always
    exact, and h of shape (..., d) gives (...).

    Examples
    --------
    >>> float(lscv_score([0, 1], h=4, window="box"))
    -0.28125
    """
    sample, window = read_sample(data, weights, bounds, nan_policy, period), read_window(window)
    sample = require_spread(sample, window)
    widths, d = read_positive(h, "h"), sample.d
    if d > 1 and widths.shape[-1:] not in ((), (d,)):
        raise ValueError(
            f"The data have {d} dimensions, so h must be one number or have shape (..., {d}), "
            f"with one width for each axis, not {widths.shape}."
        )
    stack = widths[..., None] if d == 1 else widths * np.ones(d)  # (..., d)
    return shaped(_scores(sample, window, stack.reshape(-1, d)), stack.shape[:-1])


def _scores(sample: Sample, window: Window, widths: Array) -> Array:
    """CV for each row of widths: from a list of all pairs if they are few, and else from _fast."""
    reach, scores = 2 * window.reach * widths.max(initial=0), np.empty(len(widths))
    images = len(sample.domain.images(np.zeros(0), reach))
    is_small = images * sample.d * sample.n**2 / 2 <= MOST_PAIRS
    if sample.d > 1 and (window.flat or not is_small):  # the box's edges need care
        return exact_scores(sample, widths, window)
    source = all_pairs(sample, reach) if is_small else PairTables(sample)
    cells = 64 if window.smooth else 512  # to a width: the score is then good to about 10⁻⁴
    for k, h in enumerate(widths):
        pairs = source if isinstance(source, PairList) else source.near(h[0], cells, window)
        if window.flat:
            pairs = with_counted_edge(pairs, sample.sorted(), window, h)
        scores[k] = _table_score(window, pairs, h)[0] if pairs.step else cv_score(pairs, window, h)
    return scores


def _table_score(window: Window, pairs: PairList, widths: Array) -> Array:
    h = widths[:, None]
    return cv_score(pairs, window if window.smooth else CellAverage(window, pairs, h), h)


def lscv(
    data: ArrayLike,
    window: str | Window = "gaussian",
    *,
    weights: ArrayLike | None = None,
    bounds: Bounds = None,
    period: Period = None,
    nan_policy: NanPolicy = "raise",
) -> float | Array:
    """The bandwidth at the deepest local minimum of `lscv_score`.

    Notes
    -----
    The box's score jumps, so it gets the best bandwidth on the grid range × 2^(k/24), for whole k.
    Between two bounds, or on a circle, the flat estimate can be best, and then h = high − low.

    Ties can send the score to −∞ as h → 0, which is no real minimum. So the search stops at
    half the step of rounded data, or half the gap between heaps, and returns that if it has met no
    minimum. If counting copies once and setting spikes aside, as `auto` does, changes h by over a
    factor of 1.5, that h is returned. On tied data, other windows take the Gaussian's h, rescaled.

    In d dimensions there is one bandwidth for each axis, and the rule for ties holds along each.
    The limit is 20,000/d rows for the Gaussian window and 5,000/d for the others. Beyond two
    dimensions the search covers two axes at a time, and may miss a deeper minimum.

    Examples
    --------
    >>> from kdelab import datasets
    >>> round(lscv(datasets.faithful()["eruptions"]), 3)
    0.103
    """
    return _lscv(read_sample(data, weights, bounds, nan_policy, period), read_window(window))


def _lscv(sample: Sample, window: Window) -> float | Array:
    sample = require_spread(sample, window)
    if sample.d > 1:
        return lscv_widths(sample, window, partial(unless_misled, partial(_best_width, gaussian)))
    return unless_misled(partial(_best_width, window), sample)


def _best_width(window: Window, untied: Untied) -> float:
    # A window with corners has a false minimum wherever they meet the distance between two ties.
    if not window.smooth and (untied.step or math.isfinite(untied.widest)):
        return window.equivalent_width(_best_width(gaussian, untied))
    tables, score = untied.tables, partial(_table_score, window)
    low = untied.finest / window.spread
    high = min(WIDEST * tables.span / window.spread, tables.sample.domain.length, untied.widest)
    if not window.flat:
        return minimise(score, tables, low, high, window)
    widths, scores = scan(score, tables, low, high, window)
    shortlist = widths[np.argsort(scores)[:SHORTLIST]]
    return float(shortlist[np.argmin(_scores(tables.sample, window, shortlist[:, None]))])
